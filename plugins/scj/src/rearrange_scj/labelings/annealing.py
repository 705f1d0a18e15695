"""Draws and a count estimate for scenarios on a tree whose labelings cannot be summed.

The weight of a labeling holds a factorial for each edge. Near lengths t, one more operation on an
edge multiplies that by about t, so the weight is nearly a *tilted* one, exp(field . bits), which
variable elimination counts and draws exactly. What is left over is mild, and short annealing
(Neal's annealed importance sampling) corrects it.

The factorials can have several peaks, each with its own t. They are sought from many extreme
starts, and each labeling is shared out among those found, by nearness. Then:

- the count is the sum, over peaks, of an annealed estimate of the peak's share;
- the chain makes single flips, swaps parts with exact tilted draws, and jumps between peaks: it
  anneals back to one tilt, takes a fresh draw at another, and anneals forward, with a Metropolis
  test on the two weights.

Both are right whatever peaks are found; the peaks decide only how fast they converge.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.breakpoint_graph.logarithms import log_mean
from rearrange.plugin import Bools, Budget, Floats, Random
from rearrange_scj.labelings.components import Pieces, Schedule
from rearrange_scj.labelings.gibbs import Wide
from rearrange_scj.labelings.modes import root_lengths, seek_peaks
from rearrange_scj.labelings.rooting import Pinned
from rearrange_scj.medians.metropolis import FlipChain

_SECONDS_TO_TILT, _SECONDS_TO_TUNE = 10, 4
"""The nominal time for each part of the preparation."""
_MOST_PEAKS = 16
_TRIALS = 12
_LEAST_VISITS = 0.1
"""Beside the heaviest peak. A peak that seems light may only be hard to weigh."""
_ROUNDS = 12
"""The sweeps in one step of the chain."""


class _Tilt(NamedTuple):
    field: Floats
    log_total: float
    schedule: Schedule


class Annealed(FlipChain):
    """A chain on all the scenarios of a problem, with an estimate of their number."""

    def __init__(self, pinned: Pinned, pieces: Pieces, budget: Budget, rng: Random) -> None:
        super().__init__(pinned, budget)
        self._wide = Wide(pinned.choices, pieces.wide) if pieces.wide else None
        self._narrow = np.ones(self.size, np.bool_)
        if self._wide:
            self._narrow[self._wide.variables] = False

        found = seek_peaks(self, budget, rng)
        affordable = budget.allows(_SECONDS_TO_TILT / (4e-5 * self.size + 3e-7 * pieces.work))
        kept = found[: min(max(affordable, 1), _MOST_PEAKS)]
        self._roots = np.array([peak.roots for peak in kept])
        fields = [peak.field * self._narrow for peak in kept]
        self._tilts = [_Tilt(field, *pieces.tilted(field, budget)) for field in fields]
        self._stages, logs = self._tune(budget, rng)
        tempered = np.maximum((logs - logs.max()) / 2, math.log(_LEAST_VISITS))
        self._visits = np.exp(tempered)
        self._log_chances = tempered - np.logaddexp.reduce(tempered)
        """How often each peak is tried: by the root of its weight, so that light ones are seen."""
        self._jump_rate = min(1.0, 2 * _ROUNDS / self._stages) if len(fields) > 1 else 0.0

        run_cost = self._stages * self.sweep_cost + self.call_cost + 2e-4
        self.sweep = 1
        self.cost = _ROUNDS * self.sweep_cost + self.call_cost + 2e-4
        self.cost += 2 * self._jump_rate * run_cost
        self.estimate_cost = self._visits.sum() * (
            run_cost + (self._wide.estimate_cost if self._wide else 0)
        )
        if len(found) > len(fields):
            self.remarks = (
                f"The scenarios gather around at least {len(found)} different sets of edge "
                f"lengths, and the sampler jumps among {len(fields)} of them. Compare several "
                "seeds: an estimate can be too low, and chains can agree on a part of the whole.",
            )

    def estimate(self, effort: int, rng: Random) -> float:
        runs = math.isqrt(effort)
        stages = self._stages * effort // runs
        logs = []
        for peak, visits in enumerate(self._visits):
            # Light peaks get fewer runs, even less than one on average.
            for _ in range(int(runs * visits + rng.random())):
                logs.append(self._weigh(peak, stages, runs, rng) - math.log(runs * visits))
        return float(np.logaddexp.reduce(logs))

    def advance(self, state: Bools, steps: int, rng: Random) -> Bools:
        chances = np.exp(self._log_chances)
        for _ in range(steps):
            field, _, schedule = self._tilts[rng.choice(len(chances), p=chances)]
            self.sweeps(state, field, np.ones(_ROUNDS), rng, schedule)
            if rng.random() < self._jump_rate:
                state = self._jump(state, int(rng.choice(len(chances), p=chances)), rng)
        return state

    def _tune(self, budget: Budget, rng: Random) -> tuple[int, Floats]:
        """Enough stages for the heaviest peak's weights to agree, and each peak's log weight."""
        peaks = range(len(self._tilts))
        most = budget.allows(_SECONDS_TO_TUNE / (self.sweep_cost * _TRIALS * len(peaks)))
        stages = 4
        while True:
            logs = np.array(
                [[self._weigh(peak, stages, 1, rng) for _ in range(_TRIALS)] for peak in peaks]
            )
            means = np.array([log_mean(row) for row in logs])
            if logs[means.argmax()].var() < 1 or 4 * stages > min(most, 1024):
                return stages, means
            stages *= 2

    def _log_shares(self, bits: Bools) -> Floats:
        """How a labeling is shared out among the peaks."""
        if len(self._roots) == 1:
            return np.zeros(1)
        nearness = -2 * ((self._roots - root_lengths(self.pinned, bits[:, None])) ** 2).sum(axis=1)
        logs: Floats = nearness - np.logaddexp.reduce(nearness)
        return logs

    def _heats(self, stages: int) -> Floats:
        return np.arange(1, stages + 1) / (stages + 1)

    def _anneal(self, peak: int, bits: Bools, stages: int, rng: Random) -> float:
        """Draw the narrow pieces at a peak's tilt and anneal; return the log weight."""
        field, log_total, schedule = self._tilts[peak]
        np.copyto(bits, schedule.draw(1, rng)[:, 0], where=self._narrow)
        gap = self.sweeps(bits, field, self._heats(stages), rng, schedule).gap
        return log_total + gap + float(self._log_shares(bits)[peak])

    def _weigh(self, peak: int, stages: int, effort: int, rng: Random) -> float:
        """The log of an unbiased estimate of a peak's share of the count."""
        bits, log_wide = np.zeros(self.size, np.bool_), 0.0
        if self._wide:
            log_wide, bits[self._wide.variables] = self._wide.estimate(effort, rng)
        return log_wide + self._anneal(peak, bits, stages, rng)

    def _jump(self, state: Bools, there: int, rng: Random) -> Bools:
        shares = self._log_shares(state)
        here = int(rng.choice(len(shares), p=np.exp(shares)))
        if here == there:
            return state
        field, log_total, schedule = self._tilts[here]
        bits = state.copy()
        backwards = self._heats(self._stages)[::-1].copy()
        old = log_total + self.sweeps(bits, field, backwards, rng, schedule).gap + shares[here]
        new = self._anneal(there, bits, self._stages, rng)
        log_ratio = new - old + self._log_chances[here] - self._log_chances[there]
        return bits if -rng.exponential() < log_ratio else state
