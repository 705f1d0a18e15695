"""Find the edge lengths around which a tree's scenarios gather, and a field that imitates each.

Short chains climb from extreme starts, and those that end at like lengths have found one peak.
Lengths are compared by their square roots, because a factorial makes a peak about as wide as a
Poisson distribution. Nothing here affects what is sampled or estimated, only how fast.
"""

from typing import NamedTuple

import numpy as np

from rearrange.plugin import Bools, Budget, Floats, Random
from rearrange_scj.labelings.rooting import Pinned
from rearrange_scj.medians.metropolis import FlipChain

_SECONDS = 4
_FEWEST_STARTS, _MOST_STARTS = 4, 96
_SWEEPS_TO_CLIMB, _LOOKS, _SWEEPS_PER_LOOK = 24, 12, 3
_APART = 1.0
"""Peaks differ if the root of an edge's length does by this much: two Poisson deviations."""


class Peak(NamedTuple):
    """One place where the scenarios gather."""

    roots: Floats
    field: Floats
    """For each variable, about what setting it adds to the log of the number of scenarios."""


def root_lengths(pinned: Pinned, bits: Bools) -> Floats:
    """For each edge, the root of the factor that one operation makes to its factorial."""
    lengths = pinned.choices.changes.lengths(bits).mean(axis=0)
    roots: Floats = np.sqrt(lengths + pinned.spare + 0.5)
    return roots


def seek_peaks(chain: FlipChain, budget: Budget, rng: Random) -> list[Peak]:
    """The peaks that were reached, the most often reached first."""
    each = (_SWEEPS_TO_CLIMB + _LOOKS * _SWEEPS_PER_LOOK) * chain.sweep_cost
    affordable = budget.allows(_SECONDS / (each + _LOOKS * chain.call_cost))
    groups: list[tuple[list[Floats], Floats]] = []
    for number in range(min(max(affordable, _FEWEST_STARTS), _MOST_STARTS)):
        roots, gains = _climb(chain, chain.start(number, rng), rng)
        for reached, total in groups:
            if np.abs(np.mean(reached, axis=0) - roots).max() < _APART:
                reached.append(roots)
                total += gains
                break
        else:
            groups.append(([roots], gains))
    peaks = []
    for reached, (gained, tries) in sorted(groups, key=lambda group: -len(group[0])):
        roots = np.mean(reached, axis=0)
        # The factorials alone count as one try, for the variables that were never free to flip.
        peaks.append(Peak(roots, (chain.field(2 * np.log(roots)) + gained) / (1 + tries)))
    return peaks


def _climb(chain: FlipChain, bits: Bools, rng: Random) -> tuple[Floats, Floats]:
    level = np.zeros(chain.size)
    chain.sweeps(bits, level, np.ones(_SWEEPS_TO_CLIMB), rng)
    looks, gains = [], np.zeros((2, chain.size))
    for _ in range(_LOOKS):
        gains += chain.sweeps(bits, level, np.ones(_SWEEPS_PER_LOOK), rng).gains
        looks.append(bits.copy())
    return root_lengths(chain.pinned, np.array(looks).T), gains
