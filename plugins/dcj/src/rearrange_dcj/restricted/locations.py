"""Where the slots of a part lie, and how an operation moves them all in one pass.

A *location* is a chromosome in the upper 16 bits and a point in the lower. The slot of rank r on a
chromosome has the points 2r and 2r + 1, and its location is that of its x. So an operation on two
slots of a regular genome cuts out a ring just if their chromosomes and their lowest bits agree.

Each function is a loop of 32-bit sums and comparisons, which the compiler turns into vectors.
"""

import numpy as np

from rearrange.kernels import internal, internal_inlined
from rearrange.plugin import Ints

MOST_SLOTS = 2**14 - 1
"""A chromosome may extend by its whole length to either side of the middle point."""

_MIDDLE = 1 << 15
_RING = 0x7FFF << 16
"""The first location on the ring of an irregular genome."""


@internal_inlined
def makes_ring(one: int, other: int) -> bool:
    """Whether the operation on two slots of a regular genome cuts out a ring."""
    return bool(np.int32((one ^ other) & ~0xFFFE) == 0)


@internal_inlined
def returns_ring(one: int, other: int) -> bool:
    """Whether just one of two slots lies on the ring."""
    return bool((one >= _RING) != (other >= _RING))


@internal
def exchange(locations: Ints, one: int, other: int, ring: int) -> int:
    """Exchange the y of the slots at two locations. `ring` is the number of points on the ring, or
    0 in a regular genome. Returns that number afterwards."""
    low, high = min(one, other), max(one, other)
    if ring:
        _integrate(locations, high, low, ring)
    elif makes_ring(one, other):
        _excise(locations, low | 1, high & ~1)
        return (high & ~1) - (low & ~1)
    elif one >> 16 == other >> 16:
        _invert(locations, low | 1, high & ~1)
    else:
        _translocate(locations, one, other)
    return 0


@internal
def remove(locations: Ints, gone: int, ring: int) -> int:
    """Close up the ranks after a slot that is sorted. Returns the points left on the ring."""
    first, last = np.int32(gone | 1), np.int32(gone | 0xFFFF)
    for index in range(len(locations)):
        at = locations[index]
        locations[index] = at - 2 if (at > first) & (at <= last) else at
    return ring - 2 * (gone >= _RING)


@internal_inlined
def _invert(locations: Ints, first: int, last: int) -> None:
    low, high = np.int32(first), np.int32(last)
    for index in range(len(locations)):
        at = locations[index]
        locations[index] = np.int32(low - at + high) if (at >= low) & (at <= high) else at


@internal_inlined
def _translocate(locations: Ints, one: int, other: int) -> None:
    """Each chromosome is read anew, forward from the x of its slot, which lies at the middle."""
    a, b = np.int32(one), np.int32(other)
    middle_a, middle_b = np.int32(a & ~0xFFFF | _MIDDLE), np.int32(b & ~0xFFFF | _MIDDLE)
    for index in range(len(locations)):
        at = locations[index]
        on_a, on_b = np.uint32(at ^ a) < 0x10000, np.uint32(at ^ b) < 0x10000
        slot = a if on_a else b
        ahead = np.int32(slot - at) if slot & 1 else np.int32(at - slot)
        middle = middle_a if on_a == (ahead <= 0) else middle_b
        locations[index] = np.int32(middle + ahead) if on_a | on_b else at


@internal_inlined
def _excise(locations: Ints, first: int, last: int) -> None:
    for index in range(len(locations)):
        at = locations[index]
        if first <= at <= last:
            locations[index] = _RING + (at - first + 1) * (at != last)
        elif last < at <= last | 0xFFFF:
            locations[index] = at - (last - first + 1)


@internal_inlined
def _integrate(locations: Ints, on_ring: int, host: int, ring: int) -> None:
    """The ring comes to lie between the two points of the host's slot, from its own y to its x."""
    for index in range(len(locations)):
        at = locations[index]
        if at >= _RING:
            ahead = on_ring - at if on_ring & 1 else at - on_ring
            ahead += ring * (ahead <= 0)
            locations[index] = host + ring - ahead if host & 1 else host + ahead
        elif host | 1 <= at <= host | 0xFFFF:
            locations[index] = at + ring
