"""All the operations that a genome allows, and random walks on them.

Two extremities name an operation: make them adjacent, and join the partners that they leave; or cut
them apart, if they are adjacent already. An operation on two adjacencies has two such names, of
which the one with the smallest extremity counts. A uniform operation so takes constant time.
"""

import numpy as np

from rearrange.kernels import below, inlined, kernel, rejoin
from rearrange.plugin import CUT, JOIN, TELOMERE, Ints, Random
from rearrange_dcj.components import write_operation


@kernel
def moves_at(partners: Ints, x: int) -> Ints:
    """The genomes after each operation that `x` and a larger extremity name."""
    genomes = np.empty((len(partners) - x, len(partners)), np.int32)
    operation, count = np.empty((1, 2, 2, 2), np.int32), 0
    for y in range(x + 1, len(partners)):
        if is_name(partners, x, y):
            for extremity, partner in enumerate(partners):
                genomes[count, extremity] = partner
            apply_named(genomes[count], x, y, operation, 0)
            count += 1
    return genomes[:count]


@kernel
def wander(partners: Ints, operations: Ints, rng: Random) -> None:
    """Fill `operations` with a random walk from `partners`, which follows it."""
    for step in range(len(operations)):
        apply_random(partners, operations, step, rng)


@inlined
def apply_random(partners: Ints, operations: Ints, row: int, rng: Random) -> None:
    """Make a uniform operation, and record it."""
    x = y = 0
    while not (x < y and is_name(partners, x, y)):
        x, y = below(len(partners), rng), below(len(partners), rng)
    apply_named(partners, x, y, operations, row)


@inlined
def is_name(partners: Ints, x: int, y: int) -> bool:
    """Whether `x` and the larger `y` are the name that counts for their operation."""
    left = min(partners[x], partners[y])
    return bool(left < 0 or x <= left)


@inlined
def apply_named(partners: Ints, x: int, y: int, operations: Ints, row: int) -> None:
    """Make the operation that two extremities name, and record it."""
    if partners[x] == y:
        write_operation(operations, row, x, y, TELOMERE, TELOMERE)
    else:
        write_operation(operations, row, x, partners[x], partners[y], y)
    rejoin(partners, operations, row, CUT, JOIN)
