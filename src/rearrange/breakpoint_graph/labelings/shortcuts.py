"""Add switches where walks on the library are slow.

Relinking keeps the smallest steps. A way made of those may pass through labelings of little weight,
or need rare surroundings. So several walks are compared, and wherever they keep apart, the clusters
in which their draws differ become switches: each joins two variants that walks do visit.
"""

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.labelings.library import Library
from rearrange.breakpoint_graph.labelings.relinking import (
    CLUSTERS,
    EXTREMITY,
    GROUPS,
    NODE,
    PAIRS,
    RISE,
    STEP,
)
from rearrange.breakpoint_graph.labelings.space import LabelingSpace

_ROUNDS, _DRAWS, _SWEEPS, _PAIRINGS = 4, 30, 4, 100
_APART = 0.7
"""The difference in an adjacency's share of two walks' draws from which its site is slow."""


def add_shortcuts(space: LabelingSpace, library: Library, starts: list[Ints], rng: Random) -> None:
    """The starts all have the best score. They are left as they are."""
    walkers = [start.copy() for start in starts]
    sites = np.unique(np.fromiter(library.adjacencies, np.int64) >> 32)
    for _ in range(_ROUNDS):
        draws = np.array([_draws(space, library, walker, sites, rng) for walker in walkers])
        shares = np.array([(draws == own[-1]).mean(axis=1) for own in draws])
        slow = sites[(np.ptp(shares, axis=1) >= _APART).any(axis=0)]
        if not len(slow):
            return
        for _ in range(_PAIRINGS):
            pair = rng.choice(len(walkers), 2, replace=False)
            one, other = (walkers[number].copy() for number in pair)
            one.ravel()[sites], other.ravel()[sites] = draws[pair, rng.integers(_DRAWS, size=2)]
            _add_between(space, library, one, other, slow)


def _draws(space: LabelingSpace, library: Library, walker: Ints, sites: Ints, rng: Random) -> Ints:
    rows = []
    for _ in range(_DRAWS):
        space.walk(walker, library.moves, _SWEEPS, rng, stops_if_better=False)
        rows.append(walker.ravel()[sites])
    return np.array(rows)


def _add_between(
    space: LabelingSpace, library: Library, one: Ints, other: Ints, slow: Ints
) -> None:
    for kind in (CLUSTERS, PAIRS, GROUPS):
        journal = space.approach(one, other, kind)
        if journal[:, RISE].any():
            return
        is_slow = np.isin(
            journal[:, NODE].astype(np.int64) * space.width + journal[:, EXTREMITY], slow
        )
        library.add(journal[np.isin(journal[:, STEP], journal[is_slow, STEP])], are_exchanges=False)
