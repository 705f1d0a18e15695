"""DCJ medians, of any mix of linear and circular chromosomes.

The shared search counts DCJ distances, so its diagram of optimal genomes is the answer: it gives
the count and uniform draws, however many medians there are. Scenarios need a list of the medians,
because an edge's number of scenarios is no product over the regions of the genome.
"""

from collections.abc import Sequence

import numpy as np

from rearrange.breakpoint_graph import (
    DecisionDiagram,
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
    Draws,
    Independent,
    Ints,
    OverBudget,
    Problem,
    Random,
    Solutions,
    listed,
)
from rearrange_dcj.distance import distance


class DCJSolver(Solver):
    """The DCJ medians of some genomes."""

    def __init__(self, genomes: Sequence[Arrangement], budget: Budget) -> None:
        self._genomes = np.array([genome.partners for genome in genomes])
        self._search = MedianSearch(in_a_long_ring(self._genomes, distance), False, budget)

    def best(self, seconds: float) -> Median:
        search = self._search
        search.allow(seconds)
        try:
            return Median(Arrangement(search.optimum()), search.lower_bound, search.lower_bound)
        except OverBudget:
            guesses = search.guesses(False)
        scores = [sum(distance(guess, genome) for genome in self._genomes) for guess in guesses]
        return Median(Arrangement(guesses[np.argmin(scores)]), min(scores), search.lower_bound)

    def solutions(self, problem: Problem, score: int, seconds: float, rng: Random) -> Solutions:
        budget = self._search.budget
        self._search.allow(seconds)
        diagram = all_within(self._search, score)
        if not problem.has_scenarios:
            return _Medians(diagram, self._genomes, score)
        check_listable(diagram.count * (len(diagram.sites) + 10), budget)
        return listed(problem, diagram.ranked(np.arange(diagram.count)), budget, rng)


class _Medians(Independent):
    def __init__(self, diagram: DecisionDiagram, genomes: Ints, score: int) -> None:
        self.diagram, self.genomes, self.score = diagram, genomes, score
        self.cost = 1e-6 + 5e-9 * genomes.size + 1e-7 * len(diagram.sites)

    def count(self) -> int:
        return self.diagram.count

    def draw(self, n: int, rng: Random) -> Draws:
        medians = self.diagram.draw(n, rng)
        lengths = _lengths(medians.base[0].copy(), medians.sites, medians.values, self.genomes)
        return Draws(lengths, medians)


@kernel
def _lengths(median: Ints, sites: Ints, values: Ints, genomes: Ints) -> Ints:
    """The distance to each genome, with each row of values in turn at the median's sites."""
    lengths = np.empty((len(values), len(genomes)), np.int32)
    for row in range(len(values)):
        for column, site in enumerate(sites):
            median[site] = values[row, column]
        for leaf in range(len(genomes)):
            lengths[row, leaf] = distance(median, genomes[leaf])
    return lengths
