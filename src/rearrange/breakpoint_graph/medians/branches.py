"""The choices at one vertex after which a median can still reach its goal, and what they leave.

A graph's *spare* is the number of operations by which its best completion beats the goal. A choice
is kept only if the search for one median confirms it. So the shortcuts of that search decide
whether a median exists, never which.
"""

import numpy as np

from rearrange.arrays import Ints
from rearrange.breakpoint_graph.medians.bound import loss, upper_bound
from rearrange.breakpoint_graph.medians.graph import (
    CHOSEN,
    EARNED,
    LEFT,
    WORK,
    MedianGraph,
    choose,
    closes_early,
    commonest,
    follow_majority,
    is_left,
    undo,
    wide,
)
from rearrange.breakpoint_graph.medians.optimum import MedianSearch
from rearrange.breakpoint_graph.medians.reductions import simplify
from rearrange.breakpoint_graph.medians.search import (
    UNDECIDED,
    YES,
    SearchWorkspace,
    reach,
    tightest,
)
from rearrange.kernels import borrowing, kernel

_SHORT, _UNTRIED = -1, -2
"""In place of a spare: the choice cannot reach the goal, or that is not known yet."""


@borrowing
def _try_partners(
    graph: MedianGraph,
    workspace: SearchWorkspace,
    vertex: int,
    partners: Ints,
    goal: int,
    spare: int,
    spares: Ints,
    stop: int,
) -> int:
    """Replace each `_UNTRIED` in `spares` by the spare after giving the vertex that partner."""
    tally = graph.tally
    mate, lead = commonest(graph.mates, vertex)
    slack = upper_bound(graph, workspace.components) - 2 * (goal - tally[EARNED])
    tally[WORK] += len(partners) * graph.mates.shape[1]
    for index in range(len(partners)):
        partner = wide(partners[index])
        if spares[index] != _UNTRIED:
            continue
        taken = partner == vertex or (partner >= 0 and not is_left(graph, partner))
        if taken or closes_early(graph, vertex, partner):
            spares[index] = _SHORT
        elif lead >= 0 and partner == mate:
            spares[index] = spare
        elif lead > spare or loss(workspace.components, vertex, partner) > slack:
            spares[index] = _SHORT
    depth = tally[CHOSEN]
    for index in range(len(partners)):
        extra = spare - max(lead, 0)
        while spares[index] == _UNTRIED:
            if tally[WORK] > stop:
                return UNDECIDED
            choose(graph, vertex, wide(partners[index]))
            answer = reach(graph, workspace, goal + 2 * extra, wide(0), stop)
            undo(graph, depth)
            if answer == UNDECIDED:
                return UNDECIDED
            if answer == YES:
                spares[index] = extra
            elif extra == 0:
                spares[index] = _SHORT
            extra -= 1
    return YES


@borrowing
def knot(graph: MedianGraph, workspace: SearchWorkspace, best: int) -> tuple[int, int]:
    """Where the search would first branch, and its slack there if the best median earns `best`."""
    depth = graph.tally[CHOSEN]
    simplify(graph, wide(-1), False)
    slack = upper_bound(graph, workspace.components) - 2 * (best - graph.tally[EARNED])
    vertex = tightest(graph, workspace.components, slack)
    undo(graph, depth)
    return vertex, slack


def viable(
    search: MedianSearch, graph: MedianGraph, vertex: int, partners: Ints, goal: int, spare: int
) -> dict[int, int]:
    """Those of the partners after which the goal is in reach, each with the spare it leaves."""
    spares = np.full(len(partners), _UNTRIED, np.int32)
    while search.run(_try_partners, graph, vertex, partners, goal, spare, spares) == UNDECIDED:
        pass
    kept = spares != _SHORT
    return dict(zip(partners[kept].tolist(), spares[kept].tolist(), strict=True))


def snapshot_of(graph: MedianGraph) -> Ints:
    """The snapshot of a graph in which nothing is chosen."""
    return np.column_stack([np.arange(len(graph.mates), dtype=np.int32), graph.mates])


@borrowing
def restore(graph: MedianGraph, snapshot: Ints) -> None:
    """Make the graph that of a snapshot: a row (vertex, its mates) for each vertex that is left."""
    mates, vertices, places, tally = graph.mates, graph.vertices, graph.places, graph.tally
    for place in range(tally[LEFT]):
        places[vertices[place]] = len(mates)
    for place in range(len(snapshot)):
        vertex = snapshot[place, 0]
        vertices[place], places[vertex] = vertex, place
        for colour in range(mates.shape[1]):
            mates[vertex, colour] = snapshot[place, 1 + colour]
    tally[LEFT], tally[CHOSEN], tally[EARNED] = len(snapshot), 0, 0


@kernel
def descend(
    graph: MedianGraph, snapshot: Ints, vertex: int, partner: int, spare: int, usual: Ints
) -> tuple[int, Ints, Ints]:
    """Give a vertex of the restored snapshot this partner, and make the choices that follow.

    Returns the halves earned, or -1 at a dead end; the snapshot of what is left; and a row
    (vertex, partner) for each choice that differs from the `usual` partner.
    """
    choose(graph, vertex, partner)
    alive = follow_majority(graph, spare)
    earned = graph.tally[EARNED] if alive else -1
    left = np.empty((graph.tally[LEFT], snapshot.shape[1]), np.int32)
    row = 0
    for other in snapshot[:, 0]:
        if is_left(graph, other):
            left[row, 0] = other
            for colour in range(graph.mates.shape[1]):
                left[row, 1 + colour] = graph.mates[other, colour]
            row += 1
    changes = np.empty((graph.tally[CHOSEN], 2), np.int32)
    row = 0
    for choice in graph.choices[: len(changes)]:
        if usual[choice[0]] != choice[1]:
            changes[row, 0], changes[row, 1] = choice[0], choice[1]
            row += 1
    undo(graph, wide(0))
    return earned, left, changes[:row]
