"""One DCJ at one ancestor, and what it does to the DCJ distance of an edge.

An exchange turns the pairs `x old` and `new spare` into `x new` and `old spare`. Any member but
`x` may be a telomere's missing partner, which covers fusions and fissions.

Without those two pairs, the breakpoint graph of an edge has a path from each of the four members,
which leads to another member or to a telomere. The distance of the edge is the number of the
neighbour's adjacencies, less the cycles, plus the paths with two of the neighbour's telomeres
(Bergeron, Mixtacki and Stoye's formula, rearranged). So one to four paths give the change, several
times as fast as `rewriting` does.
"""

from typing import NamedTuple

from rearrange.arrays import Bools, Ints, Random
from rearrange.breakpoint_graph.labelings.topology import Topology
from rearrange.jit import internal, internal_inlined, wide

_OWN_END, _OTHER_END = -3, -4
"""How a path ends: at a telomere of the ancestor, or at one of its neighbour."""


class Exchange(NamedTuple):
    """The extremity `x` leaves `old` for `new`, and `spare` leaves `new` for `old`."""

    x: int
    old: int
    new: int
    spare: int


@internal_inlined
def joining(labeling: Ints, node: int, x: int, new: int) -> Exchange:
    """The exchange that gives `x` a new partner, or makes it a telomere."""
    spare = labeling[node, new] if new >= 0 else new
    return Exchange(x, wide(labeling[node, x]), new, wide(spare))


@internal_inlined
def _fits(labeling: Ints, node: int, move: Exchange) -> bool:
    """Whether the node has the two pairs that the exchange takes apart."""
    if labeling[node, move.x] != move.old:
        return False
    return bool(move.new < 0 or labeling[node, move.new] == move.spare)


@internal_inlined
def write(move: Exchange, node: int, changes: Ints, size: int) -> int:
    """Append the exchange to the first `size` changes, and return their new number."""
    x, old, new, spare = move
    for site, partner in ((x, new), (new, x), (old, spare), (spare, old)):
        if site >= 0:
            changes[size, 0], changes[size, 1], changes[size, 2] = node, site, partner
            size += 1
    return size


@internal_inlined
def _far_end(labeling: Ints, node: int, other: int, move: Exchange, at: int) -> int:
    while at >= 0:
        at = labeling[other, at]
        if at < 0:
            return _OTHER_END
        if (at == move.x) | (at == move.old) | (at == move.new) | (at == move.spare):
            return int(at)
        at = labeling[node, at]
    return _OWN_END


@internal_inlined
def rise_to(labeling: Ints, node: int, other: int, move: Exchange) -> int:
    """How much the exchange at `node` raises its DCJ distance from `other`."""
    from_x = _far_end(labeling, node, other, move, move.x)
    if from_x >= 0:
        return (from_x == move.old) - (from_x == move.new)
    from_old = _far_end(labeling, node, other, move, move.old)
    if from_old >= 0:
        return -int(from_old == move.spare)
    from_new = _far_end(labeling, node, other, move, move.new)
    if from_new >= 0:
        return 1
    from_spare = _far_end(labeling, node, other, move, move.spare)
    first = (from_x == _OTHER_END) - (from_spare == _OTHER_END)
    return first * ((from_new == _OTHER_END) - (from_old == _OTHER_END))


@internal
def list_pivots(
    labeling: Ints, topology: Topology, node: int, is_wide: bool, listed: Ints, marks: Bools
) -> int:
    """List and mark the extremities whose partner half of the neighbours lack or, if wide, any.

    An exchange that takes apart an adjacency of most neighbours raises the DCJ distances.
    """
    begin, end = topology.first[node], topology.first[node + 1]
    size, least, own = 0, 1 if is_wide else (end - begin + 1) // 2, labeling[node]
    listed[:] = 0
    for slot in range(begin, end):
        other = labeling[topology.neighbours[slot]]
        for x in range(len(own)):
            listed[x] += other[x] != own[x]
    for x in range(len(own)):
        marks[x] = listed[x] >= least
        listed[size] = x
        size += marks[x]
    return size


@internal
def rise_around(labeling: Ints, topology: Topology, node: int, move: Exchange) -> int:
    """How much the exchange raises the DCJ distances from all the neighbours."""
    rise = 0
    for slot in range(topology.first[node], topology.first[node + 1]):
        rise += rise_to(labeling, node, topology.neighbours[slot], move)
    return rise


@internal_inlined
def spread(
    labeling: Ints,
    topology: Topology,
    node: int,
    move: Exchange,
    chance: float,
    members: Ints,
    rng: Random,
) -> tuple[int, int]:
    """Pass the exchange on, each time with some chance, to the neighbours that it fits.

    Lists the ancestors that make it, each with the one that passed it on. Returns their number, and
    the rise of the DCJ distances around them.
    """
    members[0, 0] = members[0, 1] = node
    count, done, rise = 1, 0, 0
    while done < count:
        member, before = members[done, 0], members[done, 1]
        done += 1
        for slot in range(topology.first[member], topology.first[member + 1]):
            other = topology.neighbours[slot]
            if other == before:
                continue
            may_join = chance > 0 and other < topology.ancestors and _fits(labeling, other, move)
            if may_join and rng.random() < chance:
                members[count, 0], members[count, 1] = other, member
                count += 1
            else:
                rise += rise_to(labeling, member, other, move)
    return count, rise


@internal
def write_all(move: Exchange, members: Ints, changes: Ints) -> int:
    """Write the changes of an exchange that has spread, and return their number."""
    size = wide(0)
    for member in range(len(members)):
        size = write(move, members[member, 0], changes, size)
    return size
