"""Read block orders out of partner tables, in linear time.

Equal genomes read the same. Directed chromosomes come first, from their start; then the other
linear ones, from their smaller telomere; then circles, forward from their smallest block.
"""

import numpy as np

from rearrange.arrays import START, TELOMERE, Ints
from rearrange.jit import kernel

LINEAR_END = 1
CIRCULAR_END = 2


@kernel
def _walk(partners: Ints, order: Ints, ends: Ints, seen: Ints) -> None:
    placed = 0
    for sweep in range(3):
        for first in range(len(partners)):
            if seen[first >> 1] or (sweep < 2 and partners[first] != (START, TELOMERE)[sweep]):
                continue
            entry = first
            while entry >= 0 and not seen[entry >> 1]:
                seen[entry >> 1] = 1
                order[placed] = ((entry >> 1) + 1) * (1 - 2 * (entry & 1))
                placed += 1
                entry = partners[entry ^ 1]
            ends[placed - 1] = LINEAR_END if entry < 0 else CIRCULAR_END
            if placed == len(order):
                return


@kernel
def _walk_all(genomes: Ints, orders: Ints, ends: Ints, seen: Ints) -> None:
    for row in range(len(genomes)):
        _walk(genomes[row], orders[row], ends[row], seen[row])


def read_out(genomes: Ints) -> tuple[Ints, Ints]:
    """For rows of partners: the signed blocks in order, and the chromosome end after each, or 0."""
    shape = len(genomes), genomes.shape[1] // 2
    orders, ends = np.empty(shape, np.int32), np.zeros(shape, np.int8)
    _walk_all(np.ascontiguousarray(genomes), orders, ends, np.zeros(shape, np.int8))
    return orders, ends
