"""The labelings of one tree under one model, and the means to run a chain on them."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import ClassVar, Self

import numpy as np
from attrs import frozen

from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.labelings.walk import FRESH, KEPT, Graph, Guide, Walk
from rearrange.breakpoint_graph.medians.sampler import BranchAndBound
from rearrange.interfaces.budget import current
from rearrange.interfaces.problem import Problem

SECONDS_PER_WORK = 5e-9
_WORK_PER_CALL = 20_000_000
_COLD = 0.4


class Rules(ABC):
    """What a model supplies. The chain holds genomes in a form of the model's choice, as rows of
    partners without `START`."""

    linear: ClassVar[bool]
    """True if any chromosomes are allowed, and False if a row must be one circle."""
    starts_from: ClassVar[str]
    """The model whose optimal labelings start the search."""
    medians: ClassVar[BranchAndBound]

    def rows(self, genomes: Ints) -> Ints:
        """The chain's form of some rows of partners."""
        return genomes

    def genomes(self, rows: Ints) -> Ints:
        """The inverse of `rows`, with any axes in front."""
        return rows

    def repaired(self, problem: Problem, labeling: Ints) -> Ints:
        """Genomes of this model that are close to the ancestors chosen under `starts_from`."""
        return labeling

    @abstractmethod
    def measure(self, walk: Walk, graph: Graph) -> None:
        """Fill in the fresh measures of the stale edges."""

    @abstractmethod
    def drive(self, walk: Walk, graph: Graph, guide: Guide, rng: Random) -> None:
        """Measure and judge candidates until there are none; see `excursions`."""


@frozen(eq=False)
class Space:
    """Labelings here have a row for every node, leaves included."""

    rules: Rules
    graph: Graph
    stand_ins: Ints
    """For each node, the one whose genome it has: itself, unless it is left out of the graph."""

    @classmethod
    def of(cls, problem: Problem, rules: Rules, left_out: Collection[int] = ()) -> Self:
        """The ancestors that are left out copy their first child. None has three neighbours."""
        tree = problem.tree
        stand_ins = np.arange(len(tree))
        for node in sorted(left_out, reverse=True):
            stand_ins[node] = stand_ins[tree.children[node][0]]
        ends = stand_ins[np.array(tree.edges)]
        free = stand_ins == np.arange(len(tree))
        free[list(problem.known)] = False
        return cls(rules, Graph.of(ends[ends[:, 0] != ends[:, 1]], free, rules.linear), stand_ins)

    def walk_at(self, labeling: Ints, weighted: bool = False, searching: bool = False) -> Walk:
        """A chain that stands at this labeling, with every edge measured."""
        walk = Walk.at(labeling, self.graph)
        now, measures = walk.now[0], walk.measures
        now["weighted"], now["searching"], now["cold"] = weighted, searching, _COLD
        self.rules.measure(walk, self.graph)
        measures.excess[KEPT] = measures.excess[FRESH]
        measures.weights[KEPT] = measures.weights[FRESH]
        now["score"], now["excess"] = measures.distances.sum(), measures.excess[KEPT].sum()
        return walk

    def run(self, walk: Walk, guide: Guide, regions: int, rng: Random) -> None:
        """Make the excursions of so many regions."""
        now = walk.now[0]
        now["regions"] = regions if len(guide.ancestors) else 0
        while now["regions"] or now["tries"]:
            current().check()
            now["pause"] = now["work"] + _WORK_PER_CALL
            self.rules.drive(walk, self.graph, guide, rng)
