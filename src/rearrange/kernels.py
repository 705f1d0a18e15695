"""The public API for compiled code. It loads numba, so import it only where kernels live."""

from rearrange.arrays import Floats, Random
from rearrange.jit import borrowing, borrowing_inlined, inlined, kernel

__all__ = ["below", "borrowing", "borrowing_inlined", "inlined", "kernel", "weighted"]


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
