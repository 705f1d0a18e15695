"""How likely a particle is to draw each split, and how promising it looks.

These guesses affect only the variance. A split that makes a ring needs the very next step to return
it, which happens about as often as the ring's share of the slots. Such a split is *blocked*, and it
stays so until an operation falls between its two slots. So the fewer lie there, the more of the DCJ
scenarios it spoils.
"""

from typing import Any

import numpy as np

from rearrange.kernels import internal, internal_inlined
from rearrange.plugin import Ints
from rearrange_dcj.restricted.locations import makes_ring, returns_ring

SURE, WHOLE = 256, 240
"""The units of odds and of masses. Their products over a part sum to less than 2^31."""

_PENALTY = 0.7
"""A blocked split at lag 1, with its slots s ranks apart, costs this over s + 1 in log weight."""
_PENALTY_UNITS = 1024
_RETURNING = -1
_CHUNK = 32


@internal_inlined
def slope_for(record: Any, left: int) -> int:
    """The odds of cutting out a ring of 64 points, or `_RETURNING` if a ring is out."""
    if record.ring:
        return _RETURNING
    return int(32 * SURE * record.part_events / (record.events * left))


@internal_inlined
def odds_of(one: int, other: int, slope: int) -> Any:
    """The odds of the split of the slots at two locations, apart from its mass."""
    if slope == _RETURNING:
        return np.int32(SURE if returns_ring(one, other) else 0)
    ring = np.int32(np.int32(np.int32(slope) * _points_between(one, other)) >> 6)
    return np.int32(min(ring, np.int32(SURE // 2)) + 1 if makes_ring(one, other) else SURE)


@internal_inlined
def _points_between(one: int, other: int) -> Any:
    return np.int32(np.int32(max(one, other) - min(one, other)) & 0xFFFF)


@internal
def weigh(locations: Ints, masses: Ints, odds: Ints, slope: int) -> tuple[int, float]:
    """Fill in the odds of each split at lag 1. Returns their sum, and the penalty.

    The sums are of 32-bit integers, so that the loop runs in vectors.
    """
    total = penalty = np.int32(0)
    following, scale = locations[1:], np.float32(2 * _PENALTY * _PENALTY_UNITS)
    for index in range(len(following)):
        one, other, mass = locations[index], following[index], masses[index]
        odds[index] = own = np.int32(mass * odds_of(one, other, slope))
        total = np.int32(total + own)
        cost = np.int32(scale / (np.float32(_points_between(one, other)) + np.float32(2)))
        penalty = np.int32(penalty + (cost if makes_ring(one, other) & (mass > 0) else 0))
    odds[len(following)] = 0
    return int(total), float(penalty) / _PENALTY_UNITS


@internal_inlined
def pick(odds: Ints, share: int) -> int:
    """The first place at which the running total of the odds passes `share`."""
    place = 0
    while place + _CHUNK < len(odds):
        chunk, total = odds[place:], np.int32(0)
        for index in range(_CHUNK):
            total = np.int32(total + chunk[index])
        if total > share:
            break
        place, share = place + _CHUNK, share - int(total)
    while share >= odds[np.uint32(place)]:
        place, share = place + 1, share - odds[np.uint32(place)]
    return place
