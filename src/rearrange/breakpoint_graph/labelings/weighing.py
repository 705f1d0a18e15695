"""The true weights of edges, and whole solutions for given labelings.

With scenarios, an edge weighs its number of scenarios. A root with two children is left out of the
labelings, since a chain would need about d^2 sweeps to carry it from one child to the other. Its
edge then weighs the number of ways to put the root back, and each draw takes one of them uniformly.
"""

import math
from contextlib import AbstractContextManager

import numpy as np
from attrs import evolve

from rearrange import costs
from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.growing import labeled, positive_estimate
from rearrange.breakpoint_graph.labelings.rooting import with_root
from rearrange.breakpoint_graph.labelings.rules import Between, Grown
from rearrange.breakpoint_graph.labelings.space import LabelingSpace
from rearrange.errors import Declined
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.sampler import Solutions
from rearrange.samplers.edges import scenarios_on

_REMEMBERED_BYTES = 20_000_000


class Weighing:
    """Exact counts of edges get the `share` of their usual budget."""

    def __init__(self, space: LabelingSpace, share: float) -> None:
        self.space, self.rules, self.problem = space, space.rules, space.rules.problem
        self.weighed = np.flatnonzero(space.weights.weighed)
        """The edges whose weight may not be 1."""
        self._effort = current().effort * share
        self._logs: dict[tuple[bool, bytes, bytes], float] = {}

    def _budget(self) -> AbstractContextManager[None]:
        current().check()
        return evolve(current(), effort=self._effort).in_force()

    def solutions(self, edge: int, upper: Ints, lower: Ints) -> Solutions:
        """What a weighed edge between these rows counts."""
        with self._budget():
            if edge != self.space.root_edge:
                return self.rules.scenarios(upper, lower)
            if self.problem.has_scenarios:
                return self.rules.rooted_scenarios(upper, lower)
            return self.rules.between(upper, lower)

    def log_weight(self, edge: int, upper: Ints, lower: Ints, rng: Random) -> float:
        """The logarithm of the weight, or of an unbiased estimate of it."""
        has_root = edge == self.space.root_edge
        if (log := self.rules.log_weight(upper, lower, has_root)) is not None:
            return log
        key = has_root, upper.tobytes(), lower.tobytes()
        if key not in self._logs:
            solutions = self.solutions(edge, upper, lower)
            with self._budget():
                if isinstance(solutions, Grown):
                    return positive_estimate(solutions, rng)
                if solutions.estimate_cost is not None:
                    return solutions.estimate(1, rng)
                if (count := solutions.count()) is None:
                    raise Declined("the scenarios on an edge can be neither counted nor estimated.")
            if len(self._logs) * (2 * upper.nbytes + 200) > _REMEMBERED_BYTES:
                self._logs.clear()
            self._logs[key] = math.log(count)
        return self._logs[key]

    def log_weights(self, labeling: Ints, edges: Ints, rng: Random) -> Floats:
        """`log_weight` for some edges of a labeling."""
        ends = zip(edges.tolist(), self.space.topology.ends[edges].tolist(), strict=True)
        return np.array([self.log_weight(e, labeling[u], labeling[v], rng) for e, (u, v) in ends])

    def seconds(self, labeling: Ints) -> float:
        """The nominal work of weighing all edges."""
        total = 0.0
        for edge in self.weighed.tolist():
            upper, lower = labeling[self.space.topology.ends[edge]]
            if self.rules.log_weight(upper, lower, edge == self.space.root_edge) is None:
                total += costs.WEIGHED_EDGE + (
                    self.solutions(edge, upper, lower).estimate_cost or 0
                )
            total += costs.QUICKLY_WEIGHED_EDGE
        return total

    def draws(self, labelings: Ints, rng: Random) -> Draws:
        """A uniform solution with each of these labelings."""
        problem, rules = self.problem, self.rules
        rows = labelings[:, self.space.numbers]
        with self._budget():
            if self.space.root_edge is not None and not problem.has_scenarios:
                self._put_roots(rows, rng)
            if not problem.has_scenarios:
                return labeled(self.rules, rows)
            ancestors = Labelings.from_dense(rules.genomes(rows[:, list(problem.ancestors)]))
            draws = scenarios_on(problem, ancestors, rng)
            return draws if self.space.root_edge is None else with_root(problem, draws, rng)

    def _put_roots(self, rows: Ints, rng: Random) -> None:
        children, uses = list(self.problem.tree.children[0]), dict[bytes, list[int]]()
        for number, row in enumerate(rows):
            uses.setdefault(row[children].tobytes(), []).append(number)
        for numbers in uses.values():
            current().check()
            between = self.rules.between(*rows[numbers[0], children])
            assert isinstance(between, Between)
            rows[numbers, 0] = between.rows(len(numbers), rng)
