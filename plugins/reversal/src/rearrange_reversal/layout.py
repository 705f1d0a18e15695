"""The breakpoint graph of two genomes, drawn over a line of points.

The points are the source's extremities from left to right, between two frame points: `START` and
`TELOMERE` for a linear chromosome, and the two ends of block 1 for a circle. Positions `2g` and `2g
+ 1` are the sides of *black edge* `g`, an adjacency of the source. Each adjacency of the target is
a grey edge, and `mate[p]` is the position at the other end of the grey edge from `p`. The grey
edges alone decide which reversals sort, and the source is sorted when every grey edge spans one
black edge.

A reversal is a pair of black edges, `left < right`. It mirrors the positions between them. As a
*move* it is four extremities `a, b, c, d`: it cuts `ab` and `cd`, and joins `ac` and `bd`.
"""

from typing import NamedTuple

import numpy as np

from rearrange.kernels import internal, internal_inlined, kernel
from rearrange.plugin import START, TELOMERE, Arrangement, Ints


class BreakpointGraph(NamedTuple):
    """The extremity at each position, and the grey edges."""

    points: Ints
    mate: Ints

    @property
    def edges(self) -> int:
        """The number of adjacencies of the source, a linear chromosome's two ends included."""
        return len(self.mate) // 2

    def copy(self) -> "BreakpointGraph":
        """A graph that can be changed without changing this one."""
        return BreakpointGraph(self.points.copy(), self.mate.copy())


def graph_of(source: Arrangement, target: Arrangement) -> BreakpointGraph:
    """The graph of two genomes with one chromosome each."""
    return BreakpointGraph(*_drawn(source.partners, target.partners))


@kernel
def _drawn(source: Ints, target: Ints) -> tuple[Ints, Ints]:
    size = len(source) + 2
    points, where, mate = (
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.int32),
    )
    size = lay_out(source, points, where)
    draw_grey_edges(target, where, mate)
    return points[:size], mate[:size]


@internal
def lay_out(partners: Ints, points: Ints, where: Ints) -> int:
    """Fill `points`, and `where` with the position of each extremity. Returns how many there are.

    Both need two more entries than `partners`: the last two of `where` are those of the frame,
    `where[START]` and `where[TELOMERE]`.
    """
    before, entry, size = 1, partners[1], len(partners)
    for extremity in range(len(partners)):
        if partners[extremity] == START:
            before, entry, size = START, extremity, len(partners) + 2
            break
    for position in range(0, size, 2):
        points[position], points[position + 1] = before, entry
        where[before], where[entry] = position, position + 1
        before = entry ^ 1
        entry = partners[max(before, 0)]
    return size


@internal
def draw_grey_edges(target: Ints, where: Ints, mate: Ints) -> None:
    """Fill `mate` with the adjacencies of `target`, given where the extremities are."""
    for extremity in range(len(target)):
        here, there = where[extremity], where[target[extremity]]
        mate[here] = there
        if target[extremity] < 0:
            mate[there] = here


@internal_inlined
def pair_code(left: int, right: int) -> int:
    """A reversal as one number. The codes sort as the pairs do."""
    return left << 32 | right


@internal_inlined
def pair_of(code: int) -> tuple[int, int]:
    """The black edges of a reversal, from its code."""
    return code >> 32, code & 0xFFFFFFFF


@internal_inlined
def mirror(positions: Ints, left: int, right: int) -> None:
    """Move each of these positions to where a reversal takes it."""
    first, last = np.int32(2 * left + 1), np.int32(2 * right)
    for index in range(len(positions)):
        position = positions[index]
        inside = (position >= first) & (position <= last)
        positions[index] = np.int32(first + last - position) if inside else position


@internal_inlined
def flip(values: Ints, left: int, right: int) -> None:
    """Reverse the entries at the positions between two black edges."""
    inside = values[2 * left + 1 : 2 * right + 1]
    for index in range(right - left):
        other = np.uint64(len(inside) - 1 - index)
        inside[index], inside[other] = inside[other], inside[index]


@internal
def reverse(mate: Ints, left: int, right: int) -> None:
    """Apply a reversal to the grey edges. Applying it again undoes it."""
    mirror(mate, left, right)
    flip(mate, left, right)


@internal_inlined
def name_move(points: Ints, left: int, right: int, move: Ints) -> None:
    """Write a reversal as a move."""
    move[0], move[1] = points[2 * left], points[2 * left + 1]
    move[2], move[3] = points[2 * right], points[2 * right + 1]


@internal
def perform(points: Ints, mate: Ints, code: int, move: Ints) -> None:
    """Apply a reversal to a graph, and write it as a move."""
    left, right = pair_of(code)
    name_move(points, left, right, move)
    flip(points, left, right)
    reverse(mate, left, right)


@internal
def extract(mate: Ints, members: Ints, rank: Ints, own_mate: Ints) -> None:
    """Fill `own_mate` with the grey edges on some ascending black edges, which no grey edge leaves.

    `rank` is filled with each member's place among them.
    """
    for place in range(len(members)):
        rank[members[place]] = place
    for position in range(2 * len(members)):
        other = mate[2 * members[position >> 1] + (position & 1)]
        own_mate[position] = 2 * rank[other >> 1] + (other & 1)


@internal
def group(labels: Ints, members: Ints, bounds: Ints) -> int:
    """Sort black edges by label, where a label is the first black edge that has it, or -1 for a
    black edge to skip.

    Group `k` is `members[bounds[k] : bounds[k + 1]]`, ascending. Returns the number of groups.
    """
    for edge in range(len(labels)):
        bounds[edge + 1] = 0
        if labels[edge] >= 0:
            bounds[labels[edge] + 1] += 1
    bounds[0] = placed = groups = 0
    for edge in range(len(labels)):
        if labels[edge] == edge:
            placed, bounds[edge + 1] = placed + bounds[edge + 1], placed
        if labels[edge] >= 0:
            members[bounds[labels[edge] + 1]] = edge
            bounds[labels[edge] + 1] += 1
    for edge in range(len(labels)):
        if labels[edge] == edge:
            groups += 1
            bounds[groups] = bounds[edge + 1]
    return groups


@kernel
def operations_of(moves: Ints) -> Ints:
    """Rows of moves as the core's operations, each written in the one way that `between` does."""
    operations = np.empty((len(moves), 2, 2, 2), np.int32)
    for row in range(len(moves)):
        a, b, c, d = moves[row, 0], moves[row, 1], moves[row, 2], moves[row, 3]
        for side in range(2):
            one, other = _written(a, b), _written(c, d)
            if one[0] == TELOMERE or TELOMERE < other[0] < one[0]:
                one, other = other, one
            operations[row, side, 0, 0], operations[row, side, 0, 1] = one
            operations[row, side, 1, 0], operations[row, side, 1, 1] = other
            b, c = c, b
    return operations


@internal_inlined
def _written(x: int, y: int) -> tuple[int, int]:
    low, high = min(x, y), max(x, y)
    if low == TELOMERE:
        return low, low
    return (high, low) if low == START else (low, high)
