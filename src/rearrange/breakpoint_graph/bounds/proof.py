"""The best lower bound that the budget allows, from the quickest method to the slowest."""

from collections.abc import Iterator
from contextlib import suppress

from rearrange import costs
from rearrange.arrays import Random
from rearrange.breakpoint_graph.bounds.branches import reduced_bound
from rearrange.breakpoint_graph.bounds.graph import LEFT, undo
from rearrange.breakpoint_graph.bounds.packing import packing_bound, tour_bound
from rearrange.breakpoint_graph.bounds.search import Refutation
from rearrange.breakpoint_graph.bounds.tours import ColouredTree
from rearrange.breakpoint_graph.medians.sampler import BranchAndBound
from rearrange.errors import OutOfTime
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import Problem

_MOST_TOURS = 64
_MOST_STEPS = 4
"""Further above the triangle bound than this, the search would never finish."""


def lower_bound(
    problem: Problem,
    medians: BranchAndBound,
    goal: int,
    budget: Budget,
    rng: Random,
    *,
    reversals: bool,
) -> int:
    """A bound on the score of any labeling. It stops at `goal`, or when the time runs out.

    The model's distance must be at least the DCJ distance. With `reversals`, every genome is one
    chromosome and the distance is at least the reversal distance.
    """
    best = tour_bound(problem)
    if 0 < best < goal and len(problem.tree.leaves) > 2:
        with suppress(OutOfTime):
            for _, bound in bounds(problem, medians, goal, budget, rng, reversals):
                if (best := max(best, bound)) >= goal:
                    break
    return best


def bounds(
    problem: Problem,
    medians: BranchAndBound,
    goal: int,
    budget: Budget,
    rng: Random,
    reversals: bool,
) -> Iterator[tuple[str, int]]:
    """Each bound as it is proved, with the name of its method."""
    tree = ColouredTree(problem, reversals)
    graph = tree.graph
    yield "reductions", (bound := reduced_bound(graph, tree.reductions, tree.components))
    if len(graph.mates) * len(graph.caps) <= budget.allows(costs.TURNED_VERTICES):
        tree.improve(budget)
        yield "reductions", (bound := reduced_bound(graph, tree.reductions, tree.components))
        triangle = bound
        if 0 < graph.tally[LEFT] * len(graph.caps) <= budget.allows(costs.TRACED_VERTICES):
            from rearrange.breakpoint_graph.bounds.detours import detour_bound

            for tours in 1, _MOST_TOURS:
                yield "detours", (bound := max(bound, detour_bound(tree, tours, budget, rng)))
        if reversals:
            undo(graph, len(graph.mates))
        refutation = Refutation(tree, budget)
        while bound <= triangle + _MOST_STEPS:
            is_last = reversals and bound + 1 == goal
            if not refutation.refutes(bound, budget.effort * costs.PROOF_BUDGET[is_last]):
                break
            yield "search", (bound := bound + 1)
    yield "packing", packing_bound(problem, medians, goal, budget, rng)
