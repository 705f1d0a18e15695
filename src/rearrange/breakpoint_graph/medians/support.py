"""The support of a median problem: the partners that each vertex has in some wanted median.

Each pair of vertices is tried, at the cost of one search. Where those searches would be long, we
first split the problem at its hardest vertex, as the search itself does, and unite the supports of
the subproblems.
"""

from collections.abc import Iterator

import numpy as np

from rearrange.arrays import TELOMERE, Ints
from rearrange.breakpoint_graph.medians.branches import descend, knot, restore, snapshot_of, viable
from rearrange.breakpoint_graph.medians.graph import LEFT, MedianGraph, choose, graph_of
from rearrange.breakpoint_graph.medians.optimum import MedianSearch

Support = dict[int, dict[int, int]]
"""For each vertex and each partner that it can have: the most spare that is left after that."""

_SLACK_WORTH_SPLITTING = 8


def support_of(search: MedianSearch, graph: MedianGraph, goal: int, spare: int) -> Support:
    """The support. If the median must be one circle, it may hold a few partners too many."""
    support: Support = {vertex: {} for vertex in range(len(graph.mates))}
    for vertex, partner, left in _choices(search, graph, goal, spare):
        support[vertex][partner] = max(left, support[vertex].get(partner, 0))
        if partner != TELOMERE:
            support[partner][vertex] = support[vertex][partner]
    return support


def _choices(
    search: MedianSearch, whole: MedianGraph, goal: int, spare: int
) -> Iterator[tuple[int, int, int]]:
    """Each (vertex, partner, spare) of the support, some more than once."""
    graph = graph_of(whole.mates, whole.linear)
    itself = graph.vertices.copy()  # No vertex has this partner, so `descend` tells every choice.
    subproblems, seen = [(snapshot_of(graph), goal, spare)], set()
    while subproblems:
        snapshot, need, spare = subproblems.pop()
        restore(graph, snapshot)
        vertex, slack = knot(graph, search.workspace, need + 2 * spare)
        if slack < _SLACK_WORTH_SPLITTING:
            yield from _pair_by_pair(search, graph, snapshot[:, 0], need, spare)
            continue
        partners = _or_telomere(graph, snapshot[:, 0])
        for partner, extra in viable(search, graph, vertex, partners, need, spare).items():
            earned, left, made = descend(graph, snapshot, vertex, partner, extra, itself)
            search.spend(50 * snapshot.size)
            if earned >= 0:
                yield from ((one, other, extra) for one, other in made.tolist())
                if (key := (left.tobytes(), need - earned)) not in seen:
                    seen.add(key)
                    subproblems.append((left, need - earned, extra))


def _pair_by_pair(
    search: MedianSearch, graph: MedianGraph, vertices: Ints, goal: int, spare: int
) -> Iterator[tuple[int, int, int]]:
    offered: set[int] = set()
    for place, vertex in enumerate(vertices.tolist()):
        if graph.places[vertex] < graph.tally[LEFT]:
            later = _or_telomere(graph, vertices[place + 1 :])
            options = viable(search, graph, vertex, later, goal, spare)
            yield from ((vertex, partner, extra) for partner, extra in options.items())
            offered.update(options)
            if len(options) == 1 and vertex not in offered:
                ((partner, spare),) = options.items()
                choose(graph, vertex, partner)


def _or_telomere(graph: MedianGraph, vertices: Ints) -> Ints:
    return np.append(vertices, [TELOMERE] * graph.linear).astype(np.int32)
