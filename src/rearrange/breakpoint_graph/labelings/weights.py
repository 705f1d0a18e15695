"""A quick approximation of an edge's weight, from the cycles and paths of its breakpoint graph.

An edge weighs its number of scenarios or, if a root was left out of it, the number of genomes that
the root may have. Under DCJ both are a product over the cycles and paths, times the total weight of
the matchings between even paths that exchange ends (Miklós and Tannier). That total is replaced by
its mean-field value here. The samplers correct for the difference, so it affects only their speed.
"""

import math
from typing import NamedTuple

from rearrange.arrays import Bools, Floats, Ints
from rearrange.jit import internal

LONGEST = 31
"""Paths at a greater distance are tallied with those at this one."""

_ROUNDS = 3


class Weights(NamedTuple):
    """What the approximation is made of."""

    weighed: Bools
    """Whether each edge has a weight."""
    shifts: Ints
    """If not 0, the edge's weight has the factor gamma(length + shift)."""
    log_factors: Floats
    """The factor of a cycle or path, by its distance."""
    gains: Floats
    """The factor of a matched pair of even paths, by their distances."""


@internal
def log_matchings(paths: Ints, gains: Floats, classes: Ints, fit: Floats) -> float:
    """Fit each class's odds of being matched, by scaling the gains as Sinkhorn's method does.

    `paths[2 * distance + side]` tallies the even paths. `classes` and `fit` are workspace.
    """
    size, surplus = 0, 0
    free, odds = fit[0], fit[1]
    for place in range(2 * LONGEST + 2):
        if paths[place]:
            classes[size], free[size] = place, paths[place]
            surplus += paths[place] if place & 1 else -paths[place]
            size += 1
    scale = 1.0
    for turn in range(2 * _ROUNDS):
        side, left, spare = turn & 1, 0.0, 0.0
        for own in range(size):
            if classes[own] & 1 == side:
                offered = 0.0
                for other in range(size):
                    if classes[other] & 1 != side:
                        offered += gains[classes[own] >> 1, classes[other] >> 1] * free[other]
                odds[own] = scale * offered
                free[own] = paths[classes[own]] / (1 + odds[own])
                spare += free[own]
            else:
                left += free[own]
        if left == 0 or spare == 0:
            return 0.0
        # The numbers left unmatched differ by the surplus, which settles the slowest direction.
        scale = (surplus + math.sqrt(surplus**2 + 4 * left * spare)) / (2 * spare) if side else 1.0
    total = 0.0
    for own in range(size):
        total += paths[classes[own]] * math.log1p(odds[own])
        if classes[own] & 1:
            total -= free[own] * odds[own]
    return total
