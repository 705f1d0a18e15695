"""The triangle bound on a partly chosen median, and what each further choice takes from it.

Two colours split the graph into alternating cycles and paths. Together those two genomes earn at
most a half for each vertex, two for each cycle and `_BONUS` for each path: no choice raises that
sum plus what is earned, as `loss` shows case by case, and at the end the sum is 0. At the start
this is the triangle inequality. Each genome is paired with the next, round a ring, so the total
over the pairs bounds twice the halves that can be earned.

One pass over the graph gives the bound. After it, the loss of any choice takes constant time per
genome, so most branches are cut without being entered.
"""

from typing import NamedTuple

import numpy as np

from rearrange.arrays import Ints
from rearrange.breakpoint_graph.medians.graph import LEFT, WORK, MedianGraph
from rearrange.kernels import borrowing, inlined

# A path ends in the pair's first colour (0, 1) or its second (2, 3), at a telomere of that genome
# (0, 2) or of the median (1, 3).
_FIRST_LOOSE, _SECOND_LOOSE, CYCLE = 1, 3, 4
_BONUS = np.array([[0, 1, 1, 0], [1, 0, 0, -1], [1, 0, 0, 1], [0, -1, 1, 0]])


class AlternatingComponents(NamedTuple):
    """The alternating cycles and paths. The first axis of each array is the pair of genomes."""

    sides: Ints
    """For each vertex: twice the number of its component, plus the parity of its position."""
    ends: Ints
    """For each side: the kind of end that lies beyond the first colour, or `CYCLE`."""
    sizes: Ints
    """For each component: its number of vertices."""


def blank_components(graph: MedianGraph) -> AlternatingComponents:
    """Arrays for `upper_bound` to fill."""
    size, pairs = len(graph.mates), graph.mates.shape[1] - 1
    sides, ends, sizes = (np.empty((pairs, n), np.int32) for n in (size, 2 * size, size))
    return AlternatingComponents(sides, ends, sizes)


@borrowing
def upper_bound(graph: MedianGraph, components: AlternatingComponents) -> int:
    """Find the components, and return twice the most halves that are still to be earned."""
    mates, vertices, left = graph.mates, graph.vertices, graph.tally[LEFT]
    sides, ends, sizes = components
    pairs = len(sides)
    graph.tally[WORK] += pairs * left
    total = pairs * left
    for pair in range(pairs):
        following = (pair + 1) % pairs
        for place in range(left):
            sides[pair, vertices[place]] = -1
        for place in range(left):
            start = vertices[place]
            if sides[pair, start] >= 0:
                continue
            size = 1
            sides[pair, start] = 2 * start
            for way in range(2):
                turn, parity = way, 1
                vertex = mates[start, following if turn else pair]
                while vertex >= 0 and vertex != start:
                    sides[pair, vertex] = 2 * start + parity
                    size, turn, parity = size + 1, turn ^ 1, parity ^ 1
                    vertex = mates[vertex, following if turn else pair]
                if vertex == start:
                    ends[pair, 2 * start] = ends[pair, 2 * start + 1] = CYCLE
                    break
                ends[pair, 2 * start + way] = 2 * turn - 1 - vertex
            sizes[pair, start] = size
            one, other = ends[pair, 2 * start], ends[pair, 2 * start + 1]
            total += 2 if one == CYCLE else _BONUS[one, other]
    return int(total)


@inlined
def loss(components: AlternatingComponents, vertex: int, partner: int) -> int:
    """How much a choice lowers the `upper_bound` plus twice the halves earned."""
    sides, ends = components.sides, components.ends
    total = 0
    for pair in range(len(sides)):
        side = sides[pair, vertex]
        first, second = ends[pair, side], ends[pair, side ^ 1]
        if partner < 0:
            if first == CYCLE:
                total += 4
            else:
                total += 1 + _BONUS[first, second]
                total -= _BONUS[first, _FIRST_LOOSE] + _BONUS[second, _SECOND_LOOSE]
            continue
        facing = sides[pair, partner]
        if facing == side:  # A stretch of the component turns round.
            total += 2
        elif facing != side ^ 1:  # Otherwise a cycle splits off, at no loss.
            third, fourth = ends[pair, facing], ends[pair, facing ^ 1]
            if first == CYCLE or third == CYCLE:
                total += 4
            else:  # Two paths exchange ends.
                total += 2 + _BONUS[first, second] + _BONUS[third, fourth]
                total -= _BONUS[first, third] + _BONUS[second, fourth]
    return total
