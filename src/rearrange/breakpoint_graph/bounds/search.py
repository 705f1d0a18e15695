"""Raise a lower bound one step at a time, by a branch and bound on the ancestors' adjacencies.

The bound at a node is the DCJ bound after `reductions`, which on close genomes is nearly always
the exact DCJ score. Under DCJ the search keeps those decisions and branches on one vertex that is
left. Under reversals they do not hold, so it takes them back and branches on an obstacle of the
labeling that they gave: either some adjacency of it is the first to change, or all stay. Then an
extra circle ends the branch, and a hurdle adds 1 to the bound of all that lies below.

The branches cover every labeling whichever vertices are chosen. The work grows by a factor of
about fifteen with each step.
"""

import numpy as np

from rearrange import costs
from rearrange.arrays import Ints
from rearrange.breakpoint_graph.bounds.branches import (
    Relaxation,
    complete,
    list_branches,
    reduced_bound,
)
from rearrange.breakpoint_graph.bounds.graph import LEFT, WORK, decide, undo
from rearrange.breakpoint_graph.bounds.obstacles import (
    CIRCLE,
    KIND,
    NONE,
    SIZE,
    Obstacles,
    choose_obstacle,
)
from rearrange.breakpoint_graph.bounds.tours import ColouredTree
from rearrange.errors import OverBudget
from rearrange.interfaces.budget import Budget

_DEEPEST, _MOST_BRANCHES = 300, 2_000_000


class Refutation:
    """Proves that no labeling reaches a score, within a limit on the work."""

    def __init__(self, tree: ColouredTree, budget: Budget) -> None:
        """Under reversals, the graph must have no decisions."""
        self._tree, self._budget = tree, budget
        graph, size = tree.graph, len(tree.graph.mates)
        self._stop = 0.0

        def integers(*shape: int) -> Ints:
            return np.zeros(shape, np.int32)

        self._relaxed = Relaxation(
            integers(size), integers(size), integers(size), integers(size, 2)
        )
        self._branches = integers(min(graph.width**2, _MOST_BRANCHES), 2)
        self._obstacles = Obstacles(
            leaves=graph.mates.copy(),
            counted=np.zeros((size, 3), np.bool_),
            chosen=integers(graph.width),
            about=integers(3),
            trial=integers(graph.width),
            order=integers(size // 2),
            position=integers(graph.width),
            reach=integers(graph.width),
            seen=np.zeros(size, np.bool_),
            whole=np.zeros(len(graph.caps), np.bool_),
        )

    def refutes(self, score: int, seconds: float) -> bool:
        """Whether so many nominal seconds prove that every labeling scores more than this."""
        self._stop = self._tree.graph.tally[WORK] + seconds / costs.BOUND_STEP
        try:
            return self._refuted(score, 0)
        except OverBudget:
            return False

    def _refuted(self, score: int, depth: int) -> bool:
        """The same for those that keep the decisions, with the counted hurdles left out."""
        tree, graph = self._tree, self._tree.graph
        self._budget.check()
        graph.tally[WORK] += int(costs.BOUND_NODE / costs.BOUND_STEP)
        if graph.tally[WORK] > self._stop or depth > _DEEPEST:
            raise OverBudget("the search for a proof needs more work than its budget allows.")
        left = int(graph.tally[LEFT])
        try:
            bound = reduced_bound(graph, tree.reductions, tree.components)
            if bound > score:
                return True
            unruled = graph.vertices[: graph.tally[LEFT]][-1:].copy()
            kept = left if graph.one_circle else int(graph.tally[LEFT])
            reached = complete(graph, tree.reductions, self._relaxed, kept)
            vertices, kind = self._obstacle()
            if kind == NONE and reached <= score:
                return False
            return self._branch(unruled if kind == NONE else vertices, kind, score, bound, depth)
        finally:
            undo(graph, left)

    def _obstacle(self) -> tuple[Ints, int]:
        found, relaxed = self._obstacles, self._relaxed
        if not self._tree.graph.one_circle:
            return found.chosen[:0], NONE
        choose_obstacle(self._tree.graph, relaxed.partner, relaxed.margins, found)
        return found.chosen[: found.about[SIZE]].copy(), int(found.about[KIND])

    def _branch(self, vertices: Ints, kind: int, score: int, bound: int, depth: int) -> bool:
        """Refute each first change to the adjacencies of these vertices, and then no change."""
        tree, graph, relaxed = self._tree, self._tree.graph, self._relaxed
        partners = relaxed.partner[vertices]
        is_open = graph.place[vertices] < graph.tally[LEFT]
        if np.count_nonzero(is_open) * graph.width > len(self._branches):
            raise OverBudget("the search for a proof has too many branches.")
        count = list_branches(
            graph,
            tree.reductions,
            tree.components,
            relaxed,
            vertices[is_open],
            score,
            score - bound,
            self._branches,
        )
        branches = self._branches[:count].tolist()[::-1]
        for vertex, partner in zip(
            vertices[is_open].tolist(), partners[is_open].tolist(), strict=True
        ):
            if not branches and (kind == CIRCLE or (kind != NONE and bound == score)):
                return True
            left = int(graph.tally[LEFT])
            while branches and branches[-1][0] == vertex:
                decide(graph, vertex, branches.pop()[1])
                if not self._refuted(score, depth + 1):
                    return False
                undo(graph, left)
            decide(graph, vertex, partner)
        if kind in (CIRCLE, NONE):
            return kind == CIRCLE or self._refuted(score, depth + 1)
        hurdle = np.append(vertices, partners)
        self._obstacles.counted[hurdle, kind] = True
        try:
            return self._refuted(score - 1, depth + 1)
        finally:
            self._obstacles.counted[hurdle, kind] = False
