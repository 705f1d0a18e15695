"""Draws and a count estimate for scenarios on a tree whose labelings cannot be summed.

The weight of a labeling holds a factorial for each edge. Near lengths t, one more operation on an
edge multiplies that by about t, so the weight is nearly a *tilted* one, exp(field . bits), which
variable elimination counts and draws exactly. What is left over is mild, and short annealing
(Neal's annealed importance sampling) corrects it.

The factorials give each group of components several modes, each with its own tilt. A labeling is
shared out among the combinations of modes, in proportion to the chances that their tilts give it.

- An estimate draws a combination, anneals to weigh its share, and divides by its chance.
- The chain makes single flips, swaps parts with exact tilted draws, and jumps: it anneals back to
  its own combination's tilt, takes a fresh draw at another, and anneals forward, with a Metropolis
  test on the two weights.

Both are right whatever modes are found. But a missed mode is seen too rarely to count, so the
result has doubts unless the climbs show that little is missed.
"""

import math

import numpy as np

from rearrange.plugin import Bools, Budget, Floats, Ints, Random, log_mean
from rearrange_scj import costs
from rearrange_scj.labelings.combinations import Combinations, Factor, factorial_factors
from rearrange_scj.labelings.components import EliminationPlan
from rearrange_scj.labelings.flip_chain import FlipChain
from rearrange_scj.labelings.gibbs import WideComponents
from rearrange_scj.labelings.modes import Climbs
from rearrange_scj.labelings.rooting import PinnedRoot
from rearrange_scj.labelings.tilts import Tilts

_TRIALS, _MOST_STAGES, _FITS = 12, 1024, 3
_ROUNDS = 12
"""The sweeps in one step of the chain."""
_FLAT_SHARE, _FLATTENING = 0.1, 3
"""So many combinations are drawn by that root of their weights, in case the fit misjudges some."""
_JUDGED, _RARE_SHARE, _HELD_SHARE = 200, 0.2, 0.7
_WIDE_APART = 1.5
_RIDGE = 0.1


class Annealed(FlipChain):
    """A chain on all the scenarios of a problem, with an estimate of their number."""

    def __init__(
        self, pinned: PinnedRoot, plan: EliminationPlan, budget: Budget, rng: Random
    ) -> None:
        super().__init__(pinned, budget)
        self._wide = WideComponents(pinned.choices, plan.wide) if plan.wide else None
        self._narrow = np.ones(self.size, np.bool_)
        if self._wide:
            self._narrow[self._wide.variables] = False

        climbs = Climbs(self, budget, rng)
        self._tilts = Tilts(climbs, plan, self._narrow, budget)
        groups = self._tilts.groups
        shifts = [np.array([mode.shifts for mode in group.modes]) for group in groups]
        self._factorials, faithful = factorial_factors(shifts, climbs.lengths.mean(axis=0))
        self._weigh_modes([group.entropies for group in groups])
        self._stages = self._enough_stages(budget, rng)
        call_cost = self.call_cost + costs.TILTED_DRAW * (1 + len(groups))
        run_cost = self._stages * self.sweep_cost + call_cost
        if groups:
            self._fit(climbs.count, budget.allows(costs.TUNING_BUDGET / (_FITS * run_cost)), rng)

        self._jump_rate = min(1.0, 2 * _ROUNDS / self._stages) if groups else 0.0
        self.sweep = 1
        self.cost = _ROUNDS * self.sweep_cost + call_cost + 2 * self._jump_rate * run_cost
        self.estimate_cost = run_cost + (self._wide.estimate_cost if self._wide else 0)
        if self._wide and len(climbs.modes(~self._narrow, _WIDE_APART)) > 1:
            self._doubt("lie in components too wide to tilt")
        elif not (self._tilts.complete and faithful):
            self._doubt("are too many for the sampler to weigh")
        elif self._has_rare_modes(rng):
            self._doubt("are not all found: heavy ones were reached only once")

    def estimate(self, effort: int, rng: Random) -> float:
        runs = math.isqrt(effort)
        stages = self._stages * effort // runs
        logs = []
        for _ in range(runs):
            modes = self._draw_modes(rng)
            logs.append(self._weigh(modes, stages, runs, rng) - self._log_chance(modes))
        return log_mean(logs)

    def advance(self, state: Bools, steps: int, rng: Random) -> Bools:
        for _ in range(steps):
            modes = self._tilts.modes_of(state, rng)
            self.sweeps(state, self._tilts.at(modes), np.ones(_ROUNDS), rng)
            if rng.random() < self._jump_rate:
                state = self._jump(state, modes, self._draw_modes(rng), rng)
        return state

    def _doubt(self, reason: str) -> None:
        self.doubts = (
            f"The scenarios gather around several sets of edge lengths, which {reason}. A count "
            "can be too low, and the draws can miss a part. Try a larger --effort.",
        )

    def _weigh_modes(self, own: list[Floats]) -> None:
        """Draw combinations by the factorials, and these logarithms for each group's modes."""
        factors: list[Factor] = [*self._factorials, *(((g,), logs) for g, logs in enumerate(own))]
        counts = [len(logs) for logs in own]
        self._fitted = Combinations(counts, factors)
        self._flat = Combinations(counts, [(axes, logs / _FLATTENING) for axes, logs in factors])

    def _draw_modes(self, rng: Random) -> Ints:
        return (self._flat if rng.random() < _FLAT_SHARE else self._fitted).draw(rng)

    def _log_chance(self, modes: Ints) -> float:
        fitted = math.log1p(-_FLAT_SHARE) + self._fitted.log_chance(modes)
        return float(np.logaddexp(fitted, math.log(_FLAT_SHARE) + self._flat.log_chance(modes)))

    def _enough_stages(self, budget: Budget, rng: Random) -> int:
        """So many that the weights of one heavy combination agree."""
        most = min(budget.allows(costs.TUNING_BUDGET / (self.sweep_cost * _TRIALS)), _MOST_STAGES)
        modes, stages = self._fitted.draw(rng), 4
        while 4 * stages <= most:
            if np.var([self._weigh(modes, stages, 1, rng) for _ in range(_TRIALS)]) < 1:
                break
            stages *= 2
        return stages

    def _fit(self, climbs: int, affordable: int, rng: Random) -> None:
        """Correct each mode's entropy, by least squares on the weights of some combinations: first
        those that the climbs reached, and then draws from the fit so far."""
        groups, first = self._tilts.groups, self._fitted
        reached = np.zeros((climbs, len(groups)), np.int64)
        for number, group in enumerate(groups):
            for index, mode in enumerate(group.modes):
                reached[mode.climbs, number] = index
        tried = list(reached[sorted({c for g in groups for m in g.modes for c in m.climbs[:3]})])
        begins = np.cumsum([0, *(len(group.modes) for group in groups)])
        errors: list[float] = []
        for _ in range(_FITS):
            for modes in tried[len(errors) :]:
                errors.append(self._weigh(modes, self._stages, 1, rng) - first.log_chance(modes))
            uses = np.zeros((len(errors), begins[-1]))
            np.put_along_axis(uses, np.array(tried) + begins[:-1], 1, axis=1)
            uses -= uses.mean(axis=0)
            fit = np.linalg.solve(uses.T @ uses + _RIDGE * np.eye(begins[-1]), uses.T @ errors)
            own = np.split(fit, begins[1:-1])
            self._weigh_modes([g.entropies + more for g, more in zip(groups, own, strict=True)])
            runs = min(affordable, _TRIALS + 6 * begins[-1])
            tried += [self._fitted.draw(rng) for _ in range(runs)]

    def _has_rare_modes(self, rng: Random) -> bool:
        """Whether some group has much weight in modes that only one climb reached, and that hold
        a chain. One that is left at once is no sign of others, since annealing finds such ones."""
        drawn = np.array([self._fitted.draw(rng) for _ in range(_JUDGED)])
        for number, group in enumerate(self._tilts.groups):
            is_rare = np.array([len(mode.climbs) == 1 for mode in group.modes])
            rare = drawn[is_rare[drawn[:, number]]]
            if len(rare) > _RARE_SHARE * _JUDGED:
                held = [self._after_sweeps(modes, rng)[number] for modes in rare[: 2 * _TRIALS]]
                if is_rare[held].mean() > _HELD_SHARE:
                    return True
        return False

    def _after_sweeps(self, modes: Ints, rng: Random) -> Ints:
        bits = np.zeros(self.size, np.bool_)
        self._anneal(modes, bits, self._stages, rng)
        self.sweeps(bits, self.level, np.ones(5 * _ROUNDS), rng)
        return self._tilts.modes_of(bits, rng)

    def _betas(self, stages: int) -> Floats:
        return np.arange(1, stages + 1) / (stages + 1)

    def _anneal(self, modes: Ints, bits: Bools, stages: int, rng: Random) -> float:
        """Draw the narrow components at a tilt and anneal; return the log weight."""
        tilt = self._tilts.at(modes)
        np.copyto(bits, tilt.draw(1, rng)[0], where=self._narrow)
        return self.sweeps(bits, tilt, self._betas(stages), rng).log_ratio

    def _weigh(self, modes: Ints, stages: int, effort: int, rng: Random) -> float:
        """The log of an unbiased estimate of a combination's share of the count."""
        bits, log_wide = np.zeros(self.size, np.bool_), 0.0
        if self._wide:
            log_wide, bits[self._wide.variables] = self._wide.estimate(effort, rng)
        return log_wide + self._tilts.log_plain + self._anneal(modes, bits, stages, rng)

    def _jump(self, state: Bools, here: Ints, there: Ints, rng: Random) -> Bools:
        if np.array_equal(here, there):
            return state
        bits, backwards = state.copy(), self._betas(self._stages)[::-1].copy()
        old = self.sweeps(bits, self._tilts.at(here), backwards, rng).log_ratio
        new = self._anneal(there, bits, self._stages, rng)
        log_ratio = new - old + self._log_chance(here) - self._log_chance(there)
        return bits if -rng.exponential() < log_ratio else state
