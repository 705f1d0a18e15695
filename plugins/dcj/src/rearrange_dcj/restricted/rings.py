"""Find the rings of a genome, and walk at random so that each ring returns at once."""

import numpy as np

from rearrange.kernels import below, internal_inlined, kernel, rejoin
from rearrange.plugin import CUT, JOIN, Ints, Random
from rearrange_dcj.moves import apply_named, apply_random, is_name


@kernel
def is_regular(partners: Ints, circular: bool) -> bool:
    """Whether a genome is one circle or, if not `circular`, has linear chromosomes only."""
    passed = 0
    for first in range(1 if circular else len(partners)):
        if circular or partners[first] < 0:
            entry, passed = partners[first ^ 1], passed + 1
            while entry >= 0 and entry != first:
                entry, passed = partners[entry ^ 1], passed + 1
            if circular:
                return bool(entry == first and 2 * passed == len(partners))
    return passed == len(partners)  # Each linear chromosome is read from both of its ends.


@kernel
def wander(partners: Ints, circular: bool, operations: Ints, rng: Random) -> None:
    """Fill `operations` with a random walk from one regular genome to another.

    Each operation is uniform among the moves, and the last among those that make no ring.
    """
    ring, made_at = np.empty_like(partners), np.full(len(partners), -1)
    step = 0
    while step < len(operations):
        apply_random(partners, operations, step, rng)
        size = _ring_at(partners, operations[step, JOIN], ring)
        if size == (len(partners) if circular else 0):
            step += 1
        elif step + 1 == len(operations):
            rejoin(partners, operations, step, JOIN, CUT)
        else:
            if size:
                for extremity in ring[:size]:
                    made_at[extremity] = step
                x, y = _way_back(partners, circular, ring[:size], made_at, rng)
            else:  # The circle was cut open, and can only close again.
                x, y = operations[step, CUT, 0, 0], operations[step, CUT, 0, 1]
            apply_named(partners, x, y, operations, step + 1)
            step += 2


@internal_inlined
def _ring_at(partners: Ints, adjacencies: Ints, ring: Ints) -> int:
    """List the extremities of a ring through one of these adjacencies. Returns their number."""
    for pair in range(len(adjacencies)):
        entry, size = min(adjacencies[pair, 0], adjacencies[pair, 1]), 0
        while entry >= 0:
            ring[size], ring[size + 1] = entry, entry ^ 1
            entry, size = partners[entry ^ 1], size + 2
            if entry == ring[0]:
                return size
    return 0


@internal_inlined
def _way_back(
    partners: Ints, circular: bool, ring: Ints, made_at: Ints, rng: Random
) -> tuple[int, int]:
    """The name of a uniform operation that integrates the ring, or makes it a linear chromosome."""
    while True:
        x, y = ring[below(len(ring), rng)], below(len(partners), rng)
        if made_at[y] != made_at[x]:
            if is_name(partners, min(x, y), max(x, y)):
                return x, y
        elif not circular and partners[x] == y and x < y:
            return x, y
