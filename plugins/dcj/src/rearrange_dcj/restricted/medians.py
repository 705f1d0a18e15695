"""Restricted medians: the regular genomes with the least total DCJ distance.

The shared search lists all genomes within a total distance, and can keep to single circles. The
score rises from its optimum until a regular genome attains it. With scenarios, every edge must be
within reach of the exact table.
"""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from rearrange.breakpoint_graph import Median, MedianSearch, Solver, all_within, in_a_long_ring
from rearrange.kernels import kernel
from rearrange.plugin import (
    Arrangement,
    Bools,
    Budget,
    Independent,
    Ints,
    Labelings,
    OverBudget,
    Problem,
    Random,
    Solutions,
    listed,
)
from rearrange_dcj import costs
from rearrange_dcj.components import components_of
from rearrange_dcj.distance import distance
from rearrange_dcj.restricted.exact import forecast_seconds
from rearrange_dcj.restricted.parts import parts_of
from rearrange_dcj.restricted.rings import is_regular
from rearrange_dcj.restricted.table import too_entangled

_MOST_ENTRIES = 100_000_000
"""The genomes that are tried at one score, times their extremities."""


class RestrictedSolver(Solver):
    """The restricted medians of some regular genomes."""

    def __init__(self, genomes: Sequence[Arrangement], budget: Budget) -> None:
        self._genomes, self._budget = genomes, budget
        rows = np.array([genome.partners for genome in genomes])
        self._circular = bool(rows.min() >= 0)
        self._search = MedianSearch(in_a_long_ring(rows, distance), self._circular, budget)

    def best(self, seconds: float) -> Median:
        """Raises `OverBudget` if the work runs out."""
        self._search.allow(seconds)
        self._search.optimum()
        score = self._search.lower_bound
        while not len((medians := self._regular_within(score)).values):
            score += 1
        self._medians = medians
        first = evolve(medians, values=medians.values[:1]).dense()[0, 0]
        return Median(Arrangement(first), score, score)

    def solutions(self, problem: Problem, score: int, seconds: float, rng: Random) -> Solutions:
        if problem.has_scenarios:
            self._check_edges()
        solutions = listed(problem, self._medians, self._budget, rng)
        if not isinstance(solutions, Independent):
            raise too_entangled()
        return solutions

    def _regular_within(self, score: int) -> Labelings:
        diagram = all_within(self._search, score)
        if diagram.count * len(diagram.base) > self._budget.allows(_MOST_ENTRIES):
            raise OverBudget("the medians are too many to list.")
        every = diagram.ranked(np.arange(diagram.count))
        kept = _are_regular(diagram.base.copy(), every.sites, every.values, self._circular)
        return evolve(every, values=every.values[kept])

    def _check_edges(self) -> None:
        left = self._budget.effort * costs.TABLE_BUDGET[self._budget.insist]
        for row in range(len(self._medians.values)):
            median = evolve(self._medians, values=self._medians.values[[row]]).dense()[0, 0]
            for genome in self._genomes:
                components = components_of(genome, Arrangement(median))
                left -= forecast_seconds(components, parts_of(genome, components))
            if left < 0:
                raise too_entangled()


@kernel
def _are_regular(genome: Ints, sites: Ints, values: Ints, circular: bool) -> Bools:
    """Whether the genome is regular, with each row of values in turn at its sites."""
    regular = np.empty(len(values), np.bool_)
    for row in range(len(values)):
        for column, site in enumerate(sites):
            genome[site] = values[row, column]
        regular[row] = is_regular(genome, circular)
    return regular
