"""A quick guess at the share of an edge's DCJ scenarios that are restricted ones.

The chain on labelings proposes by this guess and corrects for it, so it affects only the speed. A
part whose splits all make rings needs a transposition for every two operations, and each of those
costs about the distance, since its halves must be neighbours. Elsewhere a blocked split costs
more the nearer its slots lie (see `odds`). The constants are a least-squares fit to long runs of
particles on the edges of mammalian and butterfly trees.
"""

import math

import numpy as np

from rearrange.kernels import callback, kernel
from rearrange.plugin import Ints
from rearrange_dcj.components import CUTTING, JOINING, rings
from rearrange_dcj.restricted.parts import taken_apart

_PER_TRANSPOSITION, _PER_LOG_DISTANCE = 0.27, -0.86
_PER_BLOCKED, _RANKS = -3.9, 6


@kernel
def _from_one_end(source: Ints, target: Ints) -> float:
    slots, starts, distances, shapes = rings(source, target)
    joins = cuts = False
    for shape in shapes:
        joins, cuts = joins or shape == JOINING, cuts or shape == CUTTING
    parts, _, _, chromosomes, positions = taken_apart(
        source, slots, starts, distances, shapes, joins and cuts
    )
    transposition = _PER_TRANSPOSITION + _PER_LOG_DISTANCE * math.log(len(slots) - len(starts) + 1)
    by_part = np.zeros((len(starts), 3))
    for own, start in enumerate(starts):
        before = start + distances[own]
        for slot in range(start, start + distances[own] + 1):
            apart = abs(positions[slot] - positions[before])
            if chromosomes[slot] == chromosomes[before] and not apart & 1:
                by_part[parts[own], 1] += _PER_BLOCKED / (apart / 2 + _RANKS)
            else:
                by_part[parts[own], 2] = True
            before = slot
        by_part[parts[own], 0] += transposition * distances[own] / 2
    total = 0.0
    for part in range(len(starts)):
        forced, blocked, is_oriented = by_part[part, 0], by_part[part, 1], by_part[part, 2]
        total += blocked if is_oriented else forced
    return total


@callback("float64(int32[::1], int32[::1])")
def log_share(first: Ints, second: Ints) -> float:
    """The logarithm of the guess."""
    return (_from_one_end(first, second) + _from_one_end(second, first)) / 2
