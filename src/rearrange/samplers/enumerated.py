"""Count and draw solutions, given a list of all optimal labelings.

With scenarios, a labeling's weight is the product of its edges' scenario counts. If all of those
are within reach, the sum is exact and so are the draws. Otherwise a Metropolis chain proposes
uniform labelings and accepts by unbiased estimates of their weights. It keeps the estimate of the
current labeling, which makes its target exact (the pseudo-marginal argument).
"""

import math
from bisect import bisect_right
from itertools import accumulate
from random import Random as BigRandom

import numpy as np
from attrs import define, evolve

from rearrange.arrays import Array, Ints, Random
from rearrange.errors import Declined
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Independent, Solutions
from rearrange.samplers.edges import Edge, edge_solutions, edges_of, scenarios_on

_EDGE_SECONDS = 5e-4


def listed(
    problem: Problem,
    labelings: Ints | Labelings,
    budget: Budget,
    rng: Random,
    lower_bound: int | None = None,
) -> Solutions:
    """The solutions of a problem whose optimal labelings are all given, each once.

    An array has the axes labeling, ancestor and extremity.
    """
    if not isinstance(labelings, Labelings):
        labelings = Labelings.from_dense(labelings)
    known = _List(problem, labelings, lower_bound)
    if not problem.has_scenarios:
        return _Summed(known, None)
    with budget.in_force():
        weights = _exact_weights(known, budget)
    return _Weighed(known) if weights is None else _Summed(known, list(accumulate(weights)))


@define
class _List:
    problem: Problem
    labelings: Labelings
    lower_bound: int | None

    def __len__(self) -> int:
        return len(self.labelings.values)

    def take(self, rows: Ints | list[int]) -> Labelings:
        return evolve(self.labelings, values=self.labelings.values[rows])

    def edges(self, row: int) -> list[Edge]:
        return edges_of(self.problem, self.take([row]).dense()[0])

    def lengths(self, row: int) -> list[int]:
        return [self.problem.model.distance(*edge) for edge in self.edges(row)]

    def draws(self, rows: Ints, rng: Random) -> Draws:
        if self.problem.has_scenarios:
            return scenarios_on(self.problem, self.take(rows), rng)
        distinct, inverse = np.unique(rows, return_inverse=True)
        lengths = np.array([self.lengths(row) for row in distinct], np.int32)
        return Draws(lengths[inverse], self.take(rows))


def _exact_weights(known: _List, budget: Budget) -> list[int] | None:
    """The number of scenarios of each labeling, or None if that is out of reach."""
    if len(known) * (len(known.problem.tree) - 1) > budget.allows(20, 200) / _EDGE_SECONDS:
        return None
    counts: dict[Edge, int] = {}
    weights = []
    for row in range(len(known)):
        edges = known.edges(row)
        for edge in edges:
            if edge not in counts:
                budget.check()
                solutions = edge_solutions(known.problem, *edge)
                count = solutions.count() if isinstance(solutions, Independent) else None
                if count is None:
                    return None
                counts[edge] = count
        weights.append(math.prod(counts[edge] for edge in edges))
    return weights


class _OnList(Solutions):
    def __init__(self, known: _List) -> None:
        self.known = known
        self.score = sum(known.lengths(0))

    @property
    def lower_bound(self) -> int:
        return self.score if self.known.lower_bound is None else self.known.lower_bound


class _Summed(_OnList, Independent):
    def __init__(self, known: _List, running_total: list[int] | None) -> None:
        super().__init__(known)
        self.running_total = running_total
        edges = len(known.problem.tree) - 1
        self.cost = edges * (_EDGE_SECONDS if running_total else 1e-5) * min(1, len(known) / 100)
        self.cost += 1e-6 * self.score + 1e-6

    def count(self) -> int:
        return self.running_total[-1] if self.running_total else len(self.known)

    def draw(self, n: int, rng: Random) -> Draws:
        if not self.running_total:
            return self.known.draws(rng.integers(len(self.known), size=n), rng)
        big = BigRandom(rng.bytes(16))
        rows = [bisect_right(self.running_total, big.randrange(self.count())) for _ in range(n)]
        return self.known.draws(np.array(rows), rng)


class _Weighed(_OnList, Chain[tuple[int, float]]):
    """The state is a row of the list and the logarithm of its estimated weight."""

    def __init__(self, known: _List) -> None:
        super().__init__(known)
        edges = [edge_solutions(known.problem, *edge) for edge in known.edges(0)]
        self.cost = sum(_EDGE_SECONDS + (edge.estimate_cost or 0) for edge in edges)
        self.estimate_cost = self.cost
        self.start(0, np.random.default_rng(0))  # Declines now if the edges cannot be counted.

    def start(self, number: int, rng: Random) -> tuple[int, float]:
        row, total = int(rng.integers(len(self.known))), 0.0
        for edge in self.known.edges(row):
            solutions = edge_solutions(self.known.problem, *edge)
            if (count := solutions.count()) is not None:
                total += math.log(count)
            elif solutions.estimate_cost is not None:
                total += solutions.estimate(1, rng)
            else:
                raise Declined("the scenarios on an edge can be neither counted nor estimated.")
        return row, total

    def advance(self, state: tuple[int, float], steps: int, rng: Random) -> tuple[int, float]:
        for _ in range(steps):
            proposed = self.start(0, rng)
            if proposed[1] >= state[1] - rng.exponential():
                state = proposed
        return state

    def observe(self, state: tuple[int, float]) -> Array:
        return np.array(state[0])

    def collect(self, observations: Array, rng: Random) -> Draws:
        return self.known.draws(observations, rng)

    def estimate(self, effort: int, rng: Random) -> float:
        weights = [self.start(0, rng)[1] for _ in range(effort)]
        return float(np.logaddexp.reduce(weights)) + math.log(len(self.known) / effort)
