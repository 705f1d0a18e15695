"""Reversal medians: one chromosome, scored by the Hannenhalli-Pevzner distance.

A linear chromosome becomes a circle through one more block, which keeps every distance. Between
circles the reversal distance is at least the DCJ distance. So each median of score `s` is among
the single circles whose total DCJ distance is at most `s`. The shared search gives those, and we
measure each. The score rises from the DCJ optimum until one of them attains it.

The work grows by a factor of tens for each operation between the two optima.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from attrs import evolve

from rearrange.breakpoint_graph import (
    Median,
    MedianSearch,
    Solver,
    all_within,
    check_listable,
    in_a_long_ring,
)
from rearrange.kernels import kernel
from rearrange.plugin import (
    Arrangement,
    Budget,
    Ints,
    Labelings,
    OverBudget,
    Problem,
    Random,
    Solutions,
    listed,
)
from rearrange_reversal.distance import distance, one_distance, workspace
from rearrange_reversal.framing import closed, opened

_MOST_GUESSES = 8
_WORK_PER_BATCH = 20_000_000


class ReversalSolver(Solver):
    """The reversal medians of some genomes."""

    def __init__(self, genomes: Sequence[Arrangement], budget: Budget) -> None:
        rows = np.array([genome.partners for genome in genomes])
        self._linear = bool(rows[0].min() < 0)
        self._circles = in_a_long_ring(closed(rows) if self._linear else rows, one_distance)
        self._search = MedianSearch(self._circles, True, budget)
        self._circle, self._score = self._circles[0], self._total(self._circles[0])
        self._all: Labelings | None = None

    def best(self, seconds: float) -> Median:
        search, circles = self._search, self._circles
        search.allow(seconds)
        bound = -(-sum(one_distance(circles[i - 1], row) for i, row in enumerate(circles)) // 2)
        with suppress(OverBudget):
            search.optimum()
            bound = max(bound, search.lower_bound)
            while not self._attains(bound):
                bound += 1
        bound = max(bound, search.lower_bound)
        if self._score > bound:
            for guess in search.guesses(True):
                self._consider(guess)
        circle = opened(self._circle[:-2], len(self._circle) - 2) if self._linear else self._circle
        return Median(Arrangement(circle), self._score, bound)

    def solutions(self, problem: Problem, score: int, seconds: float, rng: Random) -> Solutions:
        self._search.allow(seconds)
        medians = self._all or self._with_score(score)
        medians = evolve(medians, base=self._circle[None])
        if self._linear:
            size = medians.base.shape[1] - 2
            inner = medians.sites < size
            base, values = opened(medians.base, size), opened(medians.values, size)
            medians = Labelings(base[:, :size], medians.sites[inner], values[:, inner])
        return listed(problem, medians, self._search.budget, rng)

    def _attains(self, bound: int) -> bool:
        """Whether some circle has this score, which none is below."""
        for guess in range(1, _MOST_GUESSES + 1):
            if self._score == bound or (circle := self._search.within(bound, guess)) is None:
                break
            self._consider(circle)
        if self._score > bound and len((medians := self._with_score(bound)).values):
            self._all = medians
        return self._score == bound

    def _with_score(self, score: int) -> Labelings:
        """Every circle with this score. The best of the others is remembered, too."""
        diagram = all_within(self._search, score)
        each = self._circles.size + 2 * len(diagram.sites) + 100
        self._search.spend(diagram.count * each)
        kept = [diagram.ranked(np.arange(0))]
        entries, batch = 0, _WORK_PER_BATCH // each + 1
        for first in range(0, diagram.count, batch):
            self._search.budget.check()
            circles = diagram.ranked(np.arange(first, min(first + batch, diagram.count)))
            scores = _totals(diagram.base.copy(), circles.sites, circles.values, self._circles)
            self._consider(evolve(circles, values=circles.values[[scores.argmin()]]).dense()[0, 0])
            kept.append(evolve(circles, values=circles.values[scores == score]))
            entries += kept[-1].values.size
            check_listable(entries, self._search.budget)
        return evolve(kept[0], values=np.concatenate([part.values for part in kept]))

    def _consider(self, circle: Ints) -> None:
        if (score := self._total(circle)) < self._score:
            self._circle, self._score = circle, score

    def _total(self, circle: Ints) -> int:
        return sum(one_distance(circle, genome) for genome in self._circles)


@kernel
def _totals(circle: Ints, sites: Ints, values: Ints, genomes: Ints) -> Ints:
    """The total distance to the genomes, with each row of values in turn at the circle's sites."""
    work = workspace(len(circle) // 2)
    totals = np.zeros(len(values), np.int64)
    for row in range(len(values)):
        for column, site in enumerate(sites):
            circle[site] = values[row, column]
        for leaf in range(len(genomes)):
            totals[row] += distance(circle, genomes[leaf], work)
    return totals
