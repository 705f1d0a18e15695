"""The breakpoint graph of a whole binary tree, contracted one adjacency at a time.

A *vertex* is one extremity of one ancestor. The tree's edges have three colours, all different at
each ancestor. In each colour, a vertex has a *mate*: the other end of its alternating path in the
breakpoint graph of that tree edge, through the adjacencies that are known or decided. A path that
ends at a telomere has a *cap* for a mate, which says on which side of the tree edge that is.

A labeling *earns* two halves for each cycle, and one for each path between the two sides. Its DCJ
score is `TreeGraph.total` less that, over two. `upper_bound` is the triangle inequality along the
paths of two colours, which run from leaf to leaf; docs/methods/bounds.md has the proof.
"""

from typing import NamedTuple

from rearrange.arrays import TELOMERE, Ints
from rearrange.kernels import borrowing, borrowing_inlined

LEFT, WORK = 0, 1
CYCLE, NO_NODE = 2, -1


class TreeGraph(NamedTuple):
    """Vertex `v` is extremity `v % width` of ancestor `v // width`."""

    width: int
    one_circle: bool
    """Whether each genome must be one circle, so that there are no telomeres."""
    total: int
    """What a labeling would earn if no edge had an operation."""
    mates: Ints
    """With axes vertex and colour. The caps are -1 and -2."""
    node: Ints
    """Each vertex's ancestor, and then `NO_NODE` twice, so that a cap can index it."""
    caps: Ints
    """The cap on each ancestor's own side."""
    partner: Ints
    """For each decided vertex: its partner, or `TELOMERE`."""
    vertices: Ints
    """The `tally[LEFT]` undecided vertices, and then the decided ones, latest first."""
    place: Ints
    """Where each vertex is in `vertices`."""
    earned: Ints
    """The halves earned, by the number of vertices left."""
    tally: Ints


class TourComponents(NamedTuple):
    """The cycles and paths of two colours, each named after one of its vertices."""

    sides: Ints
    """For each vertex: twice the name of its component, plus the parity of its position."""
    ends: Ints
    """For each side: `CYCLE`, or the `end_kind` of the end that lies beyond the first colour."""


@borrowing_inlined
def is_left(graph: TreeGraph, vertex: int) -> bool:
    """Whether this is an undecided vertex, and not a decided one or a cap."""
    return vertex >= 0 and bool(graph.place[vertex] < graph.tally[LEFT])


@borrowing_inlined
def _remove(graph: TreeGraph, vertex: int, partner: int) -> None:
    last = graph.tally[LEFT] = graph.tally[LEFT] - 1
    other, place = graph.vertices[last], graph.place[vertex]
    graph.vertices[place], graph.place[other] = other, place
    graph.vertices[last], graph.place[vertex] = vertex, last
    graph.partner[vertex] = partner


@borrowing_inlined
def decide(graph: TreeGraph, vertex: int, partner: int) -> None:
    """Give a vertex a partner in its own ancestor, or make it a `TELOMERE`."""
    mates, earned = graph.mates, graph.earned[graph.tally[LEFT]]
    for colour in range(3):
        one = mates[vertex, colour]
        other = graph.caps[graph.node[vertex]] if partner == TELOMERE else mates[partner, colour]
        if other == vertex:
            earned += 2
            continue
        earned += one < 0 and other < 0 and one != other
        if one >= 0:
            mates[one, colour] = other
        if other >= 0:
            mates[other, colour] = one
    _remove(graph, vertex, partner)
    if partner != TELOMERE:
        _remove(graph, partner, vertex)
    graph.earned[graph.tally[LEFT]] = earned
    graph.tally[WORK] += 4


@borrowing
def undo(graph: TreeGraph, left: int) -> None:
    """Take back the latest decisions, until so many vertices are left."""
    for place in range(graph.tally[LEFT], left):
        vertex = graph.vertices[place]
        for colour in range(3):
            if graph.mates[vertex, colour] >= 0:
                graph.mates[graph.mates[vertex, colour], colour] = vertex
    graph.tally[LEFT] = left


@borrowing_inlined
def end_kind(cap: int, is_second_colour: int) -> int:
    """0 or 1: towards which end of the path through the tree the cap's side lies."""
    return (cap ^ is_second_colour) & 1


@borrowing
def upper_bound(graph: TreeGraph, without: int, components: TourComponents) -> int:
    """The most halves still to be earned in the two other colours. Finds their components."""
    mates, left = graph.mates, graph.tally[LEFT]
    sides, ends = components
    first, second = (without + 1) % 3, (without + 2) % 3
    graph.tally[WORK] += left
    for place in range(left):
        sides[graph.vertices[place]] = -1
    total = left
    for place in range(left):
        start = graph.vertices[place]
        if sides[start] >= 0:
            continue
        sides[start] = 2 * start
        for way in range(2):
            turn, parity = way, 1
            vertex = mates[start, second if turn else first]
            while vertex >= 0 and vertex != start:
                sides[vertex] = 2 * start + parity
                turn, parity = turn ^ 1, parity ^ 1
                vertex = mates[vertex, second if turn else first]
            if vertex == start:
                ends[2 * start] = ends[2 * start + 1] = CYCLE
                break
            ends[2 * start + way] = end_kind(vertex, turn)
        total += 2 if ends[2 * start] == CYCLE else ends[2 * start] ^ ends[2 * start + 1]
    return int(total)


@borrowing
def least_quarters(graph: TreeGraph, components: TourComponents) -> int:
    """Four times a lower bound on the DCJ score of the labelings that keep the decisions."""
    quarters = 2 * (graph.total - graph.earned[graph.tally[LEFT]])
    for without in range(3):
        quarters -= upper_bound(graph, without, components)
    return int(quarters)
