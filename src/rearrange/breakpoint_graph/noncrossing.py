"""The genomes on the shortest DCJ paths of one cycle.

Write the cycle as a ring of slots, as in `splits`. A genome on the way joins the x of each slot to
the y of some slot, and these permutations are the noncrossing partitions of the ring: each
x takes the y of the member before it in its block. A Catalan number counts them.
"""

import math

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.jit import internal


def catalan(size: int) -> int:
    """The number of genomes on the way, for a ring of so many slots."""
    return math.comb(2 * size, size) // (size + 1)


def log_catalan(sizes: Ints) -> Floats:
    """The natural logarithm of `catalan` at each size."""
    steps = np.arange(sizes.max(initial=0))
    logs: Floats = np.append(0, np.cumsum(np.log((4 * steps + 2) / (steps + 2))))[sizes]
    return logs


@internal
def draw_noncrossing(size: int, takes: Ints, stack: Ints, rng: Random) -> None:
    """Fill `takes[:size]` with the slot whose y each x takes, in a uniform genome on the way.

    The x and y of the slots alternate round a circle, where a genome is a noncrossing matching, or
    a word of balanced brackets. The word is drawn from left to right, by the ballot numbers.
    """
    depth = 0
    for point in range(2 * size):
        left = 2 * size - point
        if rng.random() * 2 * left * (depth + 1) >= depth * (left + depth + 2):
            stack[depth], depth = point, depth + 1
        else:
            depth -= 1
            x, y = (stack[depth], point) if point & 1 else (point, stack[depth])
            takes[x >> 1] = y >> 1
