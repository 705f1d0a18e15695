"""The work at one node of the search: relax, and list the other partners that are worth a visit.

Most partners are ruled out unvisited by the margins of `reductions`. A labeling that keeps the
search's decisions, and lacks a decision of the rules, scores at least the bound plus that margin.
"""

from typing import NamedTuple

from rearrange.arrays import TELOMERE, Ints
from rearrange.breakpoint_graph.bounds.graph import (
    LEFT,
    WORK,
    TourComponents,
    TreeGraph,
    decide,
    is_left,
    least_quarters,
    undo,
)
from rearrange.breakpoint_graph.bounds.reductions import Reductions, ladder_margin, reduce
from rearrange.kernels import borrowing, borrowing_inlined


class Relaxation(NamedTuple):
    """A complete labeling: the decisions so far, those of the rules, and greedy ones."""

    partner: Ints
    margins: Ints
    """0 for the greedy decisions."""
    place: Ints
    """Higher for the vertices that were decided earlier."""
    leads: Ints
    """Workspace: for each vertex, the mate with the best margin and that margin."""


@borrowing
def reduced_bound(graph: TreeGraph, reductions: Reductions, components: TourComponents) -> int:
    """Apply the rules, and give a lower bound on the DCJ score."""
    reduce(graph, reductions)
    return (least_quarters(graph, components) + 3) // 4


@borrowing
def complete(graph: TreeGraph, reductions: Reductions, relaxed: Relaxation, left: int) -> int:
    """Decide the rest greedily, note the labeling, and undo until `left`. Gives its DCJ score."""
    unruled = graph.tally[LEFT]
    while graph.tally[LEFT]:
        vertex = graph.vertices[graph.tally[LEFT] - 1]
        decide(graph, vertex, _greedy_partner(graph, vertex))
    score = (graph.total - graph.earned[0] + 1) // 2
    noted = len(graph.vertices) if graph.one_circle else left
    graph.tally[WORK] += noted // 2
    for place in range(noted):
        vertex = graph.vertices[place]
        relaxed.partner[vertex], relaxed.place[vertex] = graph.partner[vertex], place
        relaxed.margins[vertex] = reductions.margins[vertex] if place >= unruled else 0
    undo(graph, left)
    return int(score)


@borrowing_inlined
def _greedy_partner(graph: TreeGraph, vertex: int) -> int:
    """A mate in its own ancestor, in two colours if possible, or else any vertex there."""
    mates, node, partner = graph.mates, graph.node[vertex], TELOMERE
    for colour in range(3):
        mate = mates[vertex, colour]
        if graph.node[mate] == node and (partner < 0 or mate == mates[vertex, (colour + 1) % 3]):
            partner = mate
    for place in range(graph.tally[LEFT] - 1 if partner < 0 else 0):
        graph.tally[WORK] += 1
        if graph.node[graph.vertices[place]] == node:
            return int(graph.vertices[place])
    return int(partner)


@borrowing
def list_branches(
    graph: TreeGraph,
    reductions: Reductions,
    components: TourComponents,
    relaxed: Relaxation,
    vertices: Ints,
    most: int,
    slack: int,
    branches: Ints,
) -> int:
    """Fill rows (vertex, partner): the first of some undecided vertices to leave the relaxed
    labeling, and its new partner. Those with a DCJ bound above `most` are left out.

    The vertices are in order of ancestor, and `slack` is `most` less the present bound. Returns
    the number of rows. The rules are applied once for all trials at an ancestor, sparing the
    vertices on trial, so that each trial has only a small graph left.
    """
    left, count, end = graph.tally[LEFT], 0, 0
    while end < len(vertices):
        begin = end
        while end < len(vertices) and graph.node[vertices[end]] == graph.node[vertices[begin]]:
            end += 1
        own, rows = vertices[begin:end], branches[count:]
        for vertex in vertices[:begin]:
            decide(graph, vertex, relaxed.partner[vertex])
        rows = rows[: _past_first_margins(graph, relaxed, own, slack, rows)]
        if len(rows):
            _reduce_around(graph, reductions, relaxed, own, rows)
            rows = rows[: _past_leads(graph, reductions, relaxed.leads, slack, rows)]
        if len(rows):
            _reduce_around(graph, reductions, relaxed, own, rows)
            count += _past_bound(graph, reductions, components, relaxed, own, most, rows)
        undo(graph, left)
    return count


@borrowing
def _past_first_margins(
    graph: TreeGraph, relaxed: Relaxation, vertices: Ints, slack: int, rows: Ints
) -> int:
    """The rules leave an adjacency alone until they reach the first of its two vertices."""
    left, count = graph.tally[LEFT], 0
    for vertex in vertices:
        begin = graph.node[vertex] * graph.width
        for other in range(begin, begin + graph.width):
            partner = TELOMERE if other == vertex else other
            first = vertex if relaxed.place[vertex] > relaxed.place[other] else other
            if not is_left(graph, other) or relaxed.margins[first] > slack:
                continue
            if partner != relaxed.partner[vertex] and not (graph.one_circle and other == vertex):
                rows[count, 0], rows[count, 1] = vertex, partner
                count += 1
        graph.tally[WORK] += graph.width // 2
        decide(graph, vertex, relaxed.partner[vertex])
    undo(graph, left)
    return count


@borrowing
def _reduce_around(
    graph: TreeGraph, reductions: Reductions, relaxed: Relaxation, vertices: Ints, rows: Ints
) -> None:
    for spared in True, False:
        for vertex in vertices:
            reductions.spared[vertex] = spared
            reductions.spared[_or_self(relaxed.partner[vertex], vertex)] = spared
        for row in range(len(rows)):
            reductions.spared[_or_self(rows[row, 1], rows[row, 0])] = spared
        if spared:
            reduce(graph, reductions)


@borrowing_inlined
def _or_self(partner: int, vertex: int) -> int:
    return vertex if partner == TELOMERE else partner


@borrowing
def _past_leads(
    graph: TreeGraph, reductions: Reductions, leads: Ints, slack: int, rows: Ints
) -> int:
    """Keep the rows that take neither vertex from a mate whose margin is above the slack."""
    for vertex in graph.vertices[: graph.tally[LEFT]]:
        leads[vertex, 1] = 0
        for colour in range(3 if graph.node[vertex] == graph.node[rows[0, 0]] else 0):
            mate = graph.mates[vertex, colour]
            if graph.node[mate] == graph.node[vertex]:
                margin = ladder_margin(graph, reductions, vertex, colour)[0]
                if margin > leads[vertex, 1]:
                    leads[vertex, 0], leads[vertex, 1] = mate, margin
    count = 0
    for row in range(len(rows)):
        vertex, partner = rows[row, 0], rows[row, 1]
        other = _or_self(partner, vertex)
        if (leads[vertex, 1] <= slack or leads[vertex, 0] == other) and (
            leads[other, 1] <= slack or leads[other, 0] == vertex
        ):
            rows[count, 0], rows[count, 1] = vertex, partner
            count += 1
    return count


@borrowing
def _past_bound(
    graph: TreeGraph,
    reductions: Reductions,
    components: TourComponents,
    relaxed: Relaxation,
    vertices: Ints,
    most: int,
    rows: Ints,
) -> int:
    """Keep the rows after which the bound is at most `most`."""
    count = row = 0
    for vertex in vertices:
        left = graph.tally[LEFT]
        while row < len(rows) and rows[row, 0] == vertex:
            decide(graph, vertex, rows[row, 1])
            if reduced_bound(graph, reductions, components) <= most:
                rows[count, 0], rows[count, 1] = vertex, rows[row, 1]
                count += 1
            undo(graph, left)
            row += 1
        decide(graph, vertex, relaxed.partner[vertex])
    return count
