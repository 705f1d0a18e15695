"""An unbiased estimate of the total weight of the matchings, by sequential importance sampling.

The paths of the smaller side choose in turn, and a matching's weight over the probability of
choosing it is the estimate. Any choice with positive odds leaves it unbiased; good odds make it
precise. A free path is offered at its gain, times the chance that the later choosers would have
left it free. Those chances come from a mean-field fit, which scales the matrix of gains as
Sinkhorn's method does. One matching costs paths x classes.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rearrange.kernels import kernel, weighted
from rearrange.plugin import Floats, Ints, Random
from rearrange_dcj.pairwise.even_paths import UNMATCHED, EvenPaths, take

_ROUNDS, _SETTLED = 100, 0.01


class MeanField(NamedTuple):
    """The fit. Matrices have a row for each class of choosers, and a column for each other."""

    choosers: Ints
    """The class of each path of the smaller side."""
    counts: Ints
    """The number of paths in each class of the other side."""
    gains: Floats
    chances: Floats
    """The chance that one chooser takes some path of a class."""
    spare: Floats
    """How many paths of each class stay unmatched, on average."""


@lru_cache(maxsize=1024)
def mean_field(paths: EvenPaths) -> MeanField:
    """Fit x and y, each class's chance to stay unmatched, so that two paths match with the chance
    x gain y."""
    small, large, gains = paths.rows, paths.columns, paths.gains
    if small.size > large.size:
        small, large, gains = large, small, gains.T
    choosing, counts, surplus = (
        np.array(small.counts),
        np.array(large.counts),
        large.size - small.size,
    )
    y = np.ones(len(counts))
    for _ in range(_ROUNDS):
        earlier, x = y, 1 / (1 + gains @ (counts * y))
        y = 1 / (1 + (choosing * x) @ gains)
        # Trading x for y barely changes the fit, so alternating alone settles that slowly. The
        # numbers left unmatched must differ by the surplus, which settles it at once.
        left, spare = choosing @ x, counts @ y
        y *= (surplus + math.sqrt(surplus**2 + 4 * left * spare)) / (2 * spare)
        if np.abs(y / earlier - 1).max() < _SETTLED:
            break
    odds = gains * (counts * y)
    chances = np.ascontiguousarray(odds / (1 + odds.sum(axis=1, keepdims=True)))
    return MeanField(small.classes, counts, np.ascontiguousarray(gains), chances, counts * y)


@kernel
def weigh_matchings(fit: MeanField, logs: Floats, taken: Ints, rng: Random) -> None:
    """Fill `logs` with the logarithms of independent estimates, and `taken` with their matchings:
    for each path of the smaller side, the number of its path on the other, or `UNMATCHED`."""
    choosers, counts, gains, chances, spare = fit
    classes = len(counts)
    odds, all_wanted, firsts = np.ones(classes + 1), np.zeros(classes), np.cumsum(counts) - counts
    order, pool = np.arange(len(choosers)), np.arange(counts.sum())
    for chooser in choosers:
        for c in range(classes):
            all_wanted[c] += chances[chooser, c]
    for draw in range(len(logs)):
        free, wanted = counts.copy(), all_wanted.copy()
        logs[draw] = 0
        for turn in range(len(order)):
            path = take(order, 0, len(order) - turn, rng)
            chooser, total = choosers[path], 1.0
            for c in range(classes):
                wanted[c] = max(wanted[c] - chances[chooser, c], 0)
                odds[c] = free[c] * gains[chooser, c] * spare[c] / (spare[c] + wanted[c])
                total += odds[c]
            c = weighted(odds, classes + 1, total, rng)
            taken[draw, path] = UNMATCHED
            if c < classes:
                total *= (spare[c] + wanted[c]) / spare[c]
                taken[draw, path] = take(pool, firsts[c], free[c], rng)
                free[c] -= 1
            logs[draw] += np.log(total)
