"""The public API for compiled code. It loads numba, so import it only where kernels live."""

import math

import numpy as np

from rearrange.arrays import TELOMERE, Array, Floats, Ints, Random
from rearrange.jit import (
    borrowing,
    borrowing_inlined,
    callback,
    inlined,
    internal,
    internal_inlined,
    kernel,
)

__all__ = [
    "below",
    "borrowing",
    "borrowing_inlined",
    "callback",
    "copy_into",
    "inlined",
    "internal",
    "internal_inlined",
    "kernel",
    "rejoin",
    "resample",
    "weighted",
]


@inlined
def below(bound: int, rng: Random) -> int:
    """A uniform integer in `range(bound)`, ten times as fast as `rng.integers` in a kernel.

    Each value's probability is within 2**-53 of `1 / bound`.
    """
    return int(rng.random() * bound)


@kernel
def weighted(weights: Floats, count: int, total: float, rng: Random) -> int:
    """An index below `count`, in proportion to its weight. `total` is the sum of those weights."""
    left = rng.random() * total
    chosen = 0
    for index in range(count):
        if weights[index] > 0:
            chosen = index
            left -= weights[index]
            if left < 0:
                break
    return chosen


@borrowing_inlined
def rejoin(partners: Ints, operations: Ints, row: int, old: int, new: int) -> None:
    """Apply one of some operations, from `CUT` to `JOIN`, or undo it, from `JOIN` to `CUT`."""
    for side in (old, new):
        for pair in range(operations.shape[2]):
            for end in range(2):
                x, y = operations[row, side, pair, end], operations[row, side, pair, 1 - end]
                if x >= 0:
                    partners[x] = y if side == new else TELOMERE


@inlined
def copy_into(destination: Array, values: Array) -> None:
    """`destination[: len(values)] = values`, without the checks and the temporary array."""
    for index in range(len(values)):
        destination[index] = values[index]


@borrowing
def resample(log_weights: Floats, parents: Ints, rng: Random) -> float:
    """Resample particles systematically, if fewer than 90% of them are effective.

    Particle `i` is to become a copy of `parents[i]`. Survivors stay where they are, so the copies
    can be made in place. Returns the log weight that each then has, or NaN if nothing is to change.
    `log_weights` is overwritten.
    """
    weights, count, largest = log_weights, len(log_weights), -np.inf
    for index in range(count):
        parents[index], largest = index, max(largest, log_weights[index])
    total = squares = 0.0
    for index in range(count):
        weights[index] = math.exp(log_weights[index] - largest)
        total, squares = total + weights[index], squares + weights[index] ** 2
    if not total**2 < 0.9 * count * squares:
        return np.nan
    copies, offset, running, placed = weights, rng.random(), 0.0, 0
    for index in range(count):
        running += weights[index]
        reached = min(int(running / total * count + offset), count)
        copies[index], placed = reached - placed, reached
    free = 0
    for index in range(count):
        for _ in range(1, int(copies[index])):
            while copies[free]:
                free += 1
            parents[free], free = index, free + 1
    return largest + math.log(total / count)
