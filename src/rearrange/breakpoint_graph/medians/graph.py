"""The multiple breakpoint graph of a median problem, which shrinks as the median is chosen.

The vertices are extremities, and each genome is a matching of its own colour. The DCJ distance
from a median to a genome is the number of blocks, less 1 for each cycle that the two form and 1/2
for each path from a telomere of one to a telomere of the other. We count these in *halves*, so a
best median is one that earns the most halves.

Choosing an adjacency removes its two vertices and links their mates, colour by colour (Caprara).
What is left is a smaller problem of the same kind, whatever choices led to it. A removed vertex
keeps its own mates, so that a choice is undone in constant time per genome.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from rearrange.arrays import TELOMERE, Ints
from rearrange.kernels import borrowing, inlined

LOOSE = -2
"""The mate of a vertex whose path ends at a telomere of the median, not of the genome."""

LEFT, CHOSEN, EARNED, WORK = range(4)

wide = cast(Callable[[Any], int], np.int64)
"""One integer type for arguments, so that each kernel is compiled once."""


class MedianGraph(NamedTuple):
    """A partly chosen median."""

    mates: Ints
    """For each vertex, its mate in each genome. A last column holds the other end of its fragment
    of the median if that must be one circle, and `TELOMERE` if not."""
    vertices: Ints
    """A permutation that begins with the vertices that are left."""
    places: Ints
    """The inverse of `vertices`."""
    choices: Ints
    """A row (vertex, partner, halves earned before) for each choice so far."""
    tally: Ints
    """The numbers of vertices `LEFT`, choices `CHOSEN` and halves `EARNED`, and the `WORK` done."""
    linear: bool
    """Whether the median may have telomeres."""


def graph_of(mates: Ints, linear: bool) -> MedianGraph:
    """A graph in which nothing is chosen."""
    size = len(mates)
    vertices = np.arange(size, dtype=np.int32)
    choices = np.empty((size, 3), np.int64)
    tally = np.array([size, 0, 0, 0], np.int64)
    return MedianGraph(
        np.array(mates, np.int32, order="C"), vertices, vertices.copy(), choices, tally, linear
    )


@inlined
def is_left(graph: MedianGraph, vertex: int) -> bool:
    """Whether the vertex has no partner yet."""
    return bool(graph.places[vertex] < graph.tally[LEFT])


@inlined
def closes_early(graph: MedianGraph, vertex: int, partner: int) -> bool:
    """Whether this adjacency would close a circle that lacks some blocks, where that is barred."""
    return bool((partner >= 0) & (graph.mates[vertex, -1] == partner) & (graph.tally[LEFT] > 2))


@inlined
def commonest(mates: Ints, vertex: int) -> tuple[int, int]:
    """A mate of the vertex and its *lead*: the genomes that have it, less those that do not.

    If the lead of any mate is positive, that is the one. A median that lacks the adjacency gains
    it by one operation, which takes it a step nearer to each genome that has the adjacency and at
    most a step from each other. So such a median is at least the lead away from optimal.
    """
    genomes = mates.shape[1] - 1
    mate, votes = TELOMERE, 0
    for colour in range(genomes):
        if votes == 0:
            mate = mates[vertex, colour]
        votes += 1 if mates[vertex, colour] == mate else -1
    lead = 0
    for colour in range(genomes):
        lead += 1 if mates[vertex, colour] == mate else -1
    return mate, lead if mate >= 0 else -genomes


@inlined
def _remove(graph: MedianGraph, vertex: int) -> None:
    graph.tally[LEFT] -= 1
    last, place = graph.tally[LEFT], graph.places[vertex]
    moved = graph.vertices[last]
    graph.vertices[place], graph.places[moved] = moved, place
    graph.vertices[last], graph.places[vertex] = vertex, last


@borrowing
def choose(graph: MedianGraph, vertex: int, partner: int) -> None:
    """Give the median an adjacency, or a telomere if the partner is `TELOMERE`."""
    mates, tally, choices = graph.mates, graph.tally, graph.choices
    row = tally[CHOSEN]
    choices[row, 0], choices[row, 1], choices[row, 2] = vertex, partner, tally[EARNED]
    tally[CHOSEN] += 1
    tally[WORK] += 4 * mates.shape[1]
    _remove(graph, vertex)
    if partner >= 0:
        _remove(graph, partner)
    for colour in range(mates.shape[1]):
        scored = colour < mates.shape[1] - 1
        near = mates[vertex, colour]
        far = mates[partner, colour] if partner >= 0 else LOOSE
        if partner >= 0 and near == partner:
            tally[EARNED] += 2 * scored
            continue
        if near >= 0:
            mates[near, colour] = far
        if far >= 0:
            mates[far, colour] = near
        if near < 0 and far < 0 and near != far:
            tally[EARNED] += scored


@borrowing
def undo(graph: MedianGraph, keep: int) -> None:
    """Take back all but the first `keep` choices."""
    mates, tally, choices = graph.mates, graph.tally, graph.choices
    for row in range(tally[CHOSEN] - 1, keep - 1, -1):
        for vertex in (choices[row, 0], choices[row, 1]):
            if vertex >= 0:
                tally[LEFT] += 1
                for colour in range(mates.shape[1]):
                    if mates[vertex, colour] >= 0:
                        mates[mates[vertex, colour], colour] = vertex
        tally[EARNED] = choices[row, 2]
    tally[CHOSEN] = keep


@borrowing
def follow_majority(graph: MedianGraph, spare: int) -> bool:
    """Choose the adjacencies that every median within `spare` operations of the optimum has.

    False if they close a circle too early, so that no such median is one circle.
    """
    tally = graph.tally
    before = -1
    while before != tally[CHOSEN]:
        before = tally[CHOSEN]
        tally[WORK] += tally[LEFT] * graph.mates.shape[1]
        for place in range(tally[LEFT] - 1, -1, -1):
            if place < tally[LEFT]:
                vertex = wide(graph.vertices[place])
                mate, lead = commonest(graph.mates, vertex)
                if lead > spare:
                    if closes_early(graph, vertex, mate):
                        return False
                    choose(graph, vertex, mate)
    return True


def renamed(vertices: Ints, names: Ints) -> Ints:
    """The names of some vertices. `TELOMERE` stays as it is."""
    return np.where(vertices >= 0, names[vertices], TELOMERE)


def write_choices(graph: MedianGraph, names: Ints, partners: Ints) -> None:
    """Enter the choices so far in a row of partners. Vertex `v` is the extremity `names[v]`."""
    vertex, partner, _ = graph.choices[: graph.tally[CHOSEN]].T
    joined = partner >= 0
    partners[names[vertex]] = renamed(partner, names)
    partners[names[partner[joined]]] = names[vertex[joined]]


def renumbered(graph: MedianGraph, order: Ints) -> MedianGraph:
    """A fresh graph on the vertices that are left, numbered as `order` lists them."""
    numbers = np.empty(len(graph.mates) + 2, np.int32)
    numbers[order] = np.arange(len(order))
    numbers[[LOOSE, TELOMERE]] = LOOSE, TELOMERE
    return graph_of(numbers[graph.mates[order]], graph.linear)
