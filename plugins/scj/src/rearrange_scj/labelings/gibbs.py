"""Gibbs sampling of labelings: on all of a problem, or on the components too wide to eliminate.

The chain is irreducible on any tree, because taking one adjacency to its smallest pattern never
makes a conflict, and every step can be undone.

A wide component is counted by sequential Monte Carlo. Its adjacencies are let in one at a time; a
particle is weighted by the number of patterns that the new one can take, and then draws one. The
product of the mean weights is an unbiased estimate.
"""

import math
from itertools import pairwise

import numpy as np

from rearrange.plugin import Array, Bools, Budget, Chain, Draws, Floats, Ints, Random, log_mean
from rearrange_scj import costs
from rearrange_scj.labelings.changes import CONSTANTS, blank
from rearrange_scj.labelings.choices import Choices, OptimalLabelings
from rearrange_scj.labelings.components import Uniform
from rearrange_scj.labelings.patterns import Forest, extend, redraw

_CROWDED = 1000.0
_PARTICLES, _MOST_PARTICLES = 32, 1024
_STEPS_AT_ONCE = 2_000_000


class WideComponents:
    """Some components of a formula, with the means to walk on them and to estimate their count."""

    def __init__(self, choices: Choices, components: list[Ints]) -> None:
        self.variables = np.concatenate(components)
        self.forest = Forest.of(choices, components)
        self.groups = len(self.forest.groups) - 1
        sizes = [len(members) for members in components]
        self._bounds = np.searchsorted(self.forest.groups, np.cumsum([0, *sizes])).tolist()
        self.estimate_cost = costs.wide_estimate(self.groups, sizes)

    def estimate(self, effort: int, rng: Random) -> tuple[float, Bools]:
        """The log of an unbiased estimate of the count, and a solution that it weighs."""
        particles = min(_PARTICLES * effort, _MOST_PARTICLES)
        rows = np.zeros((particles, len(self.variables)), np.bool_)
        solution = np.zeros(len(self.variables), np.bool_)
        log_count = 0.0
        for first, last in pairwise(self._bounds):
            own = slice(self.forest.groups[first], self.forest.groups[last])
            logs, ends = [], []
            for _ in range(math.ceil(_PARTICLES * effort / particles)):
                rows[:, own] = False
                weights = self._grow(rows, first, last, rng)
                logs.append(log_mean(weights))
                ends.append(rows[_resampled(weights, 1, rng)[0], own].copy())
            log_count += log_mean(logs)
            solution[own] = ends[_resampled(np.array(logs), 1, rng)[0]]
        return log_count, solution

    def _grow(self, rows: Bools, first: int, last: int, rng: Random) -> Floats:
        """Fill one component of each row, and return the rows' log weights."""
        ways = np.empty((len(self.variables), 3))
        logs = np.zeros(len(rows))
        for group in range(first, last):
            Budget().check()
            weights = np.exp(logs - logs.max())
            if weights.sum() ** 2 < len(rows) / 2 * (weights**2).sum():
                own = slice(self.forest.groups[first], self.forest.groups[group])
                rows[:, own] = rows[_resampled(logs, len(rows), rng), own]
                logs[:] = log_mean(logs)
                grown = group - first
                for some in np.array_split(rows, 1 + rows[:, own].size // _STEPS_AT_ONCE):
                    Budget().check()
                    redraw(self.forest, some, first, grown, grown, 1.0, rng)
            logs += extend(self.forest, rows, group, ways, rng)
        return logs


def _resampled(logs: Floats, n: int, rng: Random) -> Ints:
    """`n` positions, each expected in proportion to its weight, by systematic resampling."""
    cumulative = np.cumsum(np.exp(logs - logs.max()))
    points: Floats = (rng.random() + np.arange(n)) / n * cumulative[-1]
    return np.minimum(np.searchsorted(cumulative, points, side="right"), len(logs) - 1)


class GibbsChain(Chain[Bools]):
    """Each step redraws one adjacency, chosen uniformly among `among`."""

    def __init__(self, optimal: OptimalLabelings, wide: WideComponents, among: int) -> None:
        self._optimal, self._wide = optimal, wide
        self.score = optimal.score
        self.sweep = max(among, 1)
        self.cost = costs.ENTRY + costs.GIBBS_VARIABLE * len(wide.variables) / self.sweep
        self.unique = optimal.choices.size == CONSTANTS

    def start(self, number: int, rng: Random) -> Bools:
        """The Fitch labeling, the one with fewest adjacencies, then random crowded ones."""
        if number == 0:
            return self._optimal.choices.fitch()[:, 0].take(self._wide.variables)
        state = np.zeros(len(self._wide.variables), np.bool_)
        if number > 1:
            groups = self._wide.groups
            redraw(self._wide.forest, state[None], 0, groups, 4 * groups, _CROWDED, rng)
        return state

    def advance(self, state: Bools, steps: int, rng: Random) -> Bools:
        redraw(self._wide.forest, state[None], 0, self.sweep, steps, 1.0, rng)
        return state

    def observe(self, state: Bools) -> Array:
        return state.copy()

    def collect(self, observations: Array, rng: Random) -> Draws:
        bits = self._elsewhere(len(observations), rng)
        bits[self._wide.variables] = observations.T
        return self._optimal.draws(bits)

    def _elsewhere(self, n: int, rng: Random) -> Bools:
        return blank(self._optimal.choices.size, n)


class PartlyEliminated(GibbsChain):
    """Gibbs on the wide components, and exact draws on the rest."""

    def __init__(self, optimal: OptimalLabelings, wide: WideComponents, uniform: Uniform) -> None:
        super().__init__(optimal, wide, wide.groups)
        self._uniform = uniform
        self.estimate_cost = wide.estimate_cost
        self.remarks = (
            f"{len(wide.variables):,} of the {optimal.choices.size - CONSTANTS:,} free choices lie "
            "in components too wide for variable elimination. Those are drawn by Gibbs sampling "
            "and their count is estimated; the rest are exact. A larger --effort allows more.",
        )

    def estimate(self, effort: int, rng: Random) -> float:
        return math.log(self._uniform.total) + self._wide.estimate(effort, rng)[0]

    def _elsewhere(self, n: int, rng: Random) -> Bools:
        return self._uniform.order.draw(n, rng)
