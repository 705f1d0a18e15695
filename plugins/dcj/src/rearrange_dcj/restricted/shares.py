"""A quick guess at the share of an edge's DCJ scenarios that are restricted ones.

The chain on labelings proposes by this guess and corrects for it, so it affects only the speed. It
is asked at every move, and so looks only at breakpoints and the adjacencies of the other genome
between them: the *links*. A link is blocked if making it would cut out a ring, and costs more the
nearer its ends lie (see `odds`). A part whose links are all blocked needs a transposition for about
every three breakpoints. Each of those costs about the distance, since its halves must be
neighbours. The constants are a least-squares fit to long runs of particles on real trees.
"""

import math

import numpy as np

from rearrange.kernels import callback, internal_inlined, kernel
from rearrange.plugin import Ints

_PER_TRANSPOSITION, _PER_LOG_BREAKPOINTS = 0.6, -0.86
_PER_BLOCKED, _RANKS = -3.9, 6
_BEGIN, _END, _IS_FREE = range(3)


@internal_inlined
def _lay_out(source: Ints, target: Ints, points: Ints, where: Ints, chromosomes: Ints) -> int:
    """List the two sides of each breakpoint of the source, in order, and return their number."""
    size, is_circle = 0, True
    for turn in range(len(source) + 1):  # The last turn is for a circle.
        first = turn if turn < len(source) else 0
        if not (source[first] < 0 and where[first] < 0 if turn < len(source) else is_circle):
            continue
        is_circle, entry = False, first
        if source[first] < 0 <= target[first]:
            points[size], points[size + 1], chromosomes[size >> 1], size = -1, first, turn, size + 2
        while True:
            end = np.uint32(entry ^ 1)
            entry = source[end]
            points[size], points[size + 1], chromosomes[size >> 1] = end, entry, turn
            size += 2 * (entry != target[end])
            if entry < 0 or entry == first:
                where[end] = 0  # Its chromosome is not read again from this end.
                break
    for place in range(size):
        where[points[place]] = place
    return size


@internal_inlined
def _link(source: Ints, target: Ints, points: Ints, where: Ints, mates: Ints) -> None:
    """A cap links to the far end of its path, and an end of a cutting path to itself."""
    for place, point in enumerate(points):
        mates[place] = where[target[point]] if point >= 0 and target[point] >= 0 else place
    for place, point in enumerate(points):
        if point < 0:
            end = points[place ^ 1]
            while target[end] >= 0 and source[target[end]] >= 0:
                end = source[target[end]]
            other = where[end] if target[end] < 0 else where[target[end]] ^ 1
            mates[place], mates[other] = other, place


@kernel
def _from_one_end(source: Ints, target: Ints) -> float:
    """One scan, with a stack of the parts that have begun and not ended."""
    room = 2 * len(source) + 2
    space, costs = np.empty(6 * room, np.int32), np.empty(room)
    points, where, chromosomes = space[:room], space[room : 2 * room], space[2 * room : 3 * room]
    for extremity in range(len(source)):
        where[extremity] = -1
    size = _lay_out(source, target, points, where, chromosomes)
    mates, stack, counts = space[3 * room : 4 * room], space[4 * room :], chromosomes[room // 2 :]
    _link(source, target, points[:size], where, mates)
    transposition = _PER_TRANSPOSITION + _PER_LOG_BREAKPOINTS * math.log(size / 2 + 1)
    top, total = 0, 0.0
    for rank in range(size >> 1):
        begin, end, is_free, cost, count = rank, rank, 0, 0.0, 1
        for place in (2 * rank, 2 * rank + 1):
            other = mates[place]
            begin, end = min(begin, other >> 1), max(end, other >> 1)
            if (place ^ other) & 1 and chromosomes[other >> 1] == chromosomes[rank]:
                cost += _PER_BLOCKED / 2 / (abs((other >> 1) - rank) + _RANKS)
            else:
                is_free = 1
        lowest, begin = begin, rank
        while begin > lowest:
            top -= 1
            begin, end = stack[3 * top + _BEGIN], max(end, stack[3 * top + _END])
            is_free |= stack[3 * top + _IS_FREE]
            cost, count = cost + costs[top], count + counts[top]
        if end == rank:
            total += cost if is_free else transposition * ((count + 1) // 3)
        else:
            stack[3 * top + _BEGIN], stack[3 * top + _END] = begin, end
            stack[3 * top + _IS_FREE], costs[top], counts[top] = is_free, cost, count
            top += 1
    return total


@callback("float64(int32[::1], int32[::1])")
def log_share(first: Ints, second: Ints) -> float:
    """The logarithm of the guess."""
    return (_from_one_end(first, second) + _from_one_end(second, first)) / 2
