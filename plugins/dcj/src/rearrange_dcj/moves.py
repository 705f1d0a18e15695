"""All the operations that a genome allows, and random walks on them.

Two extremities name an operation: make them adjacent, and join the partners that they leave; or cut
them apart, if they are adjacent already. An operation on two adjacencies has two such names, of
which the one with the smallest extremity counts. A uniform operation so takes constant time.
"""

import numpy as np

from rearrange.kernels import below, inlined, kernel
from rearrange.plugin import TELOMERE, Ints, Random
from rearrange_dcj.components import write_operation


@kernel
def moves_at(partners: Ints, x: int) -> Ints:
    """The genomes after each operation that `x` and a larger extremity name."""
    genomes = np.empty((len(partners) - x, len(partners)), np.int32)
    count = 0
    for y in range(x + 1, len(partners)):
        if _is_name(partners, x, y):
            for extremity, partner in enumerate(partners):
                genomes[count, extremity] = partner
            _apply(genomes[count], x, y)
            count += 1
    return genomes[:count]


@kernel
def wander(partners: Ints, operations: Ints, rng: Random) -> None:
    """Fill `operations` with a random walk from `partners`, which follows it."""
    step = 0
    while step < len(operations):
        x, y = below(len(partners), rng), below(len(partners), rng)
        if x < y and _is_name(partners, x, y):
            if partners[x] == y:
                write_operation(operations, step, x, y, TELOMERE, TELOMERE)
            else:
                write_operation(operations, step, x, partners[x], partners[y], y)
            _apply(partners, x, y)
            step += 1


@inlined
def _is_name(partners: Ints, x: int, y: int) -> bool:
    left = min(partners[x], partners[y])
    return bool(left < 0 or x <= left)


@inlined
def _apply(partners: Ints, x: int, y: int) -> None:
    left_by_x, left_by_y = partners[x], partners[y]
    if left_by_x == y:
        partners[x] = partners[y] = TELOMERE
        return
    partners[x], partners[y] = y, x
    if left_by_x >= 0:
        partners[left_by_x] = left_by_y
    if left_by_y >= 0:
        partners[left_by_y] = left_by_x
