"""Exchanges of partners at one ancestor: how they are proposed, and what they do to an edge.

An exchange turns the pairs `x old` and `new spare` into `x new` and `old spare`. Any member but
the pivot `x` may be a telomere's missing partner, which covers fusions and fissions. The exchange
`(x, new, old, spare)` undoes it.

Without those two pairs, the breakpoint graph of an edge has a *strand* from each of the four
members, which leads to another member or to a telomere. The distance of the edge is the number of
the neighbour's adjacencies, less the cycles, plus the paths with two of the neighbour's telomeres
(Bergeron, Mixtacki and Stoye's formula, rearranged). So the strands give the change in distance,
in time proportional to their length. They also give the chance of proposing the exchange and its
reverse, since most proposals follow a strand.
"""

from typing import NamedTuple

from rearrange.arrays import TELOMERE, Ints, Random
from rearrange.breakpoint_graph.labelings.walk import Graph, Region
from rearrange.kernels import below, borrowing_inlined

OWN_END, OTHER_END = -3, -4
"""How a strand ends: at a telomere of the ancestor, or at one of its neighbour."""

ALONG, NEARBY, ANYWHERE, FISSION = 0.7, 0.22, 0.02, 0.06
"""The shares of proposals that find their second pair along a strand, in the region, anywhere
in the genome, or have none."""


class Exchange(NamedTuple):
    """At `node`, the extremity `x` leaves `old` for `new`, and `spare` leaves `new` for `old`."""

    node: int
    x: int
    old: int
    new: int
    spare: int


@borrowing_inlined
def moved_to(move: Exchange, node: int) -> Exchange:
    """The same exchange at another node."""
    return Exchange(node, move.x, move.old, move.new, move.spare)


@borrowing_inlined
def fits(partners: Ints, move: Exchange) -> bool:
    """Whether the node has the two pairs that the exchange takes apart."""
    if partners[move.node, move.x] != move.old:
        return False
    if move.new >= 0:
        return bool(partners[move.node, move.new] == move.spare)
    return bool(move.spare < 0 or partners[move.node, move.spare] == move.new)


@borrowing_inlined
def _strand(partners: Ints, move: Exchange, other: int, at: int) -> tuple[int, int]:
    """Where the strand from `at` ends, and how many adjacencies of `other` it holds."""
    length = 0
    while at >= 0:
        at = partners[other, at]
        if at < 0:
            return OTHER_END, length
        length += 1
        if (at == move.x) | (at == move.old) | (at == move.new) | (at == move.spare):
            return at, length
        at = partners[move.node, at]
    return OWN_END, length


@borrowing_inlined
def change(partners: Ints, move: Exchange, other: int) -> tuple[int, int]:
    """The change in the distance to the genome in row `other`, and the steps walked to find it."""
    from_x, walked = _strand(partners, move, other, move.x)
    if from_x >= 0:
        return (from_x == move.old) - (from_x == move.new), walked
    from_old, more = _strand(partners, move, other, move.old)
    walked += more
    if from_old >= 0:
        return -int(from_old == move.spare), walked
    from_new, more = _strand(partners, move, other, move.new)
    walked += more
    if from_new >= 0:
        return 1, walked
    from_spare, more = _strand(partners, move, other, move.spare)
    first = (from_x == OTHER_END) - (from_spare == OTHER_END)
    return first * ((from_new == OTHER_END) - (from_old == OTHER_END)), walked + more


@borrowing_inlined
def _along(partners: Ints, node: int, other: int, start: int, reach: int) -> int:
    """The extremity after `reach` adjacencies of `other`; negative if the strand is shorter."""
    at, last = start, partners[node, start]
    while True:
        at = partners[other, at]
        if at < 0 or at == last:
            return TELOMERE
        reach -= 1
        if reach == 0:
            return int(at)
        at = partners[node, at]
        if at < 0:
            return TELOMERE


@borrowing_inlined
def proposed(
    partners: Ints, graph: Graph, region: Region, size: int, node: int, x: int, rng: Random
) -> Exchange:
    """A random exchange with the pivot `x`. If `new == old`, there is none."""
    old, found, choice = partners[node, x], TELOMERE, 0
    new, spare = old, x
    kind = rng.random()
    if kind < ALONG:
        degree = graph.first[node + 1] - graph.first[node]
        choice = int(kind / ALONG * 2 * degree)
        start = old if choice & 1 else x
        if start >= 0:
            other = graph.neighbours[graph.first[node] + (choice >> 1)]
            found = _along(partners, node, other, start, int(1 / (1 - rng.random())))
    elif kind < ALONG + NEARBY:
        choice = below(2 * size, rng)
        found = region.extremities[choice >> 1]
    elif kind < ALONG + NEARBY + ANYWHERE:
        choice = below(2 * partners.shape[1], rng)
        found = choice >> 1
    elif graph.linear:
        new = spare = TELOMERE
    if (found >= 0) & (found != x) & (found != old):
        new, spare = found, partners[node, found]
        if choice & 1:
            new, spare = spare, new
    return Exchange(node, x, old, new, spare)


@borrowing_inlined
def _blind_chance(region: Region, size: int, first: int, second: int) -> float:
    """The chance of picking this ordered pair without following a strand."""
    if first < 0 and second < 0:
        return FISSION
    nearby = (first >= 0) * region.copies[first] + (second >= 0) * region.copies[second]
    members = (first >= 0) + (second >= 0)
    return float(NEARBY * nearby / size + ANYWHERE * members / len(region.copies)) / 2


@borrowing_inlined
def hastings(
    partners: Ints, graph: Graph, region: Region, size: int, move: Exchange, members: Ints
) -> float:
    """The chance of proposing the reverse of an exchange, over that of proposing it.

    Neighbours among `members` make the exchange too, so no strand to them leads to it.
    """
    forth = _blind_chance(region, size, move.new, move.spare)
    back = _blind_chance(region, size, move.old, move.spare)
    begin, end = graph.first[move.node], graph.first[move.node + 1]
    share = ALONG / (2 * (end - begin))
    for slot in range(begin, end):
        other = graph.neighbours[slot]
        if other in members:
            continue
        reached, length = _strand(partners, move, other, move.x)
        if reached == move.new:
            forth += share / (length * (length + 1))
        elif reached == move.old:
            back += share / (length * (length + 1))
        reached, length = _strand(partners, move, other, move.spare)
        if reached == move.old:
            forth += share / (length * (length + 1))
        elif reached == move.new:
            back += share / (length * (length + 1))
    return back / forth
