"""Choices that some optimal median is sure to share: the smallest adequate subgraphs (Xu, Sankoff).

Each rule has an exchange argument: a few operations give any median the choice, and leave its
score no worse. Other optimal medians may lack the choice, so the rules serve to find the score and
never to count.
"""

from rearrange.arrays import TELOMERE, Ints
from rearrange.breakpoint_graph.medians.graph import (
    CHOSEN,
    LEFT,
    WORK,
    MedianGraph,
    choose,
    closes_early,
    commonest,
    is_left,
    wide,
)
from rearrange.kernels import borrowing, inlined


@borrowing
def simplify(graph: MedianGraph, seen: int, one_circle: bool) -> None:
    """Make the safe choices beside each choice after the first `seen`. At -1, look everywhere."""
    mates, choices, tally = graph.mates, graph.choices, graph.tally
    columns = mates.shape[1]
    while seen < tally[CHOSEN]:
        for index in range((tally[LEFT] if seen < 0 else 2 * columns) - 1, -1, -1):
            vertex = wide(graph.vertices[index]) if seen < 0 else TELOMERE
            if seen >= 0:
                removed = choices[seen, index & 1]
                vertex = mates[removed, index >> 1] if removed >= 0 else TELOMERE
            if vertex >= 0 and is_left(graph, vertex):
                tally[WORK] += columns
                partner = _safe_partner(graph, vertex, one_circle)
                if partner != vertex:
                    choose(graph, vertex, partner)
        seen += 1


@inlined
def _safe_partner(graph: MedianGraph, vertex: int, one_circle: bool) -> int:
    """A partner that the vertex has in some optimal median, or the vertex if none is evident."""
    mates = graph.mates
    genomes = mates.shape[1] - 1
    mate, lead = commonest(mates, vertex)
    if lead >= 0:
        return vertex if one_circle and closes_early(graph, vertex, mate) else mate
    linked = False
    for colour in range(genomes):
        linked |= mates[vertex, colour] >= 0
    if not linked:  # Cutting the median here takes it further from no genome.
        return TELOMERE
    for colour in range(3 if genomes == 3 else 0):
        mate = mates[vertex, colour]
        if mate < 0:
            continue
        # Two vertices that one genome alone joins, and that are telomeres in the others: make
        # them telomeres, and join the partners that they had.
        if _ends_others(mates, vertex, colour) and _ends_others(mates, mate, colour):
            return TELOMERE
        if _is_rung(mates, vertex, colour, one_circle):
            return int(mate)
    return vertex


@inlined
def _ends_others(mates: Ints, vertex: int, colour: int) -> bool:
    second, third = mates[vertex, (colour + 1) % 3], mates[vertex, (colour + 2) % 3]
    return bool(second == TELOMERE and third == TELOMERE)


@inlined
def _is_rung(mates: Ints, vertex: int, colour: int, one_circle: bool) -> bool:
    """Whether an edge lies on a square with rails in a second colour and a far rung in the third.

    Taking this rung costs at most one operation in all. The far rung is then in two genomes of
    the three, so taking it gains one.
    """
    mate = mates[vertex, colour]
    for rails in range(3):
        near, far = mates[vertex, rails], mates[mate, rails]
        if rails != colour and min(near, far) >= 0 and mates[near, 3 - colour - rails] == far:
            beyond = mates[vertex, -1], mates[mate, -1]
            shut = beyond[0] == mate or mates[near, -1] == far
            if not (one_circle and (shut or beyond == (near, far) or beyond == (far, near))):
                return True
    return False
