"""The kinds of DCJ, and how to tell them from the two sites that an operation breaks.

A *site* is an adjacency, a telomere with its cap, or the two caps of an empty chromosome, which a
fission uses. Its *code* holds its chromosome, its direction along it, and three flags. The kind of
an operation is then one look-up.
"""

from itertools import product

import numpy as np

from rearrange.arrays import Ints

KINDS = (
    "inversion",
    "reciprocal translocation",
    "terminal translocation",
    "fusion",
    "fission",
    "excision",
    "integration",
    "circularisation",
    "linearisation",
)
INVERSION, RECIPROCAL, TERMINAL, FUSION, FISSION = range(5)
EXCISION, INTEGRATION, CIRCULARISATION, LINEARISATION, NO_MOVE = range(5, 10)

IDLE_RECIPROCAL, IDLE_TERMINAL, HALF_RECIPROCAL = range(10, 13)
"""For proposals: translocations that bring no chromosome of the goal together, or just one."""

DEGREES = np.array([2, 2, 1, 0, 1, 2, 2, 0, 1])
"""By kind: the power of the number of sites with which its number of moves grows."""

ANY, LINEAR, CIRCLE = range(3)
"""Which genomes are regular: all, those without a ring, or those that are one circle."""

FIRST_CAP, SECOND_CAP, RING = 1, 2, 4
EMPTY_SITE = FIRST_CAP | SECOND_CAP


def _kind(flipped: int, relation: int, one: int, other: int) -> int:
    """The kind that joins the first ends of two sites, and their second ends. `relation` is 0 if
    they run the same way on one chromosome, 1 if they run opposite ways, and 2 on two."""
    caps, other_caps, ring = one & EMPTY_SITE, other & EMPTY_SITE, (one | other) & RING
    if EMPTY_SITE in (caps, other_caps):
        cuts = flipped and not (caps and other_caps)
        return (LINEARISATION if ring else FISSION) if cuts else NO_MOVE
    if caps and other_caps:
        if (caps == other_caps) == flipped:
            return NO_MOVE
        return FUSION if relation == 2 else CIRCULARISATION
    if relation < 2:
        return INVERSION if relation == flipped else EXCISION
    return INTEGRATION if ring else TERMINAL if caps or other_caps else RECIPROCAL


KIND_OF: Ints = np.array([_kind(*key) for key in product(range(2), range(3), range(8), range(8))])
"""Flat, by the arguments of `_kind`."""
