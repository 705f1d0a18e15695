"""Grow the pools until no move leads out of them, or until they are too large.

Each new genome is followed up at once, from the labeling in which it was found, so that rare ones
are found as surely as common ones. Labelings that the recurrence puts together are then tried too.
"""

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.labelings.pools import Pools, WeightedPools
from rearrange.breakpoint_graph.labelings.relinking import AFTER, EXTREMITY, NODE, RISE, STEP
from rearrange.breakpoint_graph.labelings.search import Search
from rearrange.interfaces.budget import current

_MOST_GENOMES, _MOST_ENTRIES = 2500, 10_000_000
_MOST_COMPARED_ENTRIES = 300_000_000
_WALKS, _TRIALS = 3, (8, 128)


def closed_pools(search: Search, met: list[Ints], rng: Random) -> Pools | None:
    """The pools, or None if they are too large. The search takes any better score that appears."""
    score, pools = search.score, Pools(search.space)
    waiting = [labeling for labeling in [search.labeling.copy(), *met] if pools.add(labeling)]
    size = 0
    while size < pools.sizes.sum():
        size = pools.sizes.sum() if pools.genomes else 0
        while waiting:
            for labeling in _around(search, waiting.pop(), rng):
                if search.score < score:
                    return closed_pools(search, [], rng)
                if pools.add(labeling):
                    waiting.append(labeling)
            if not _fits(pools):
                return None
        is_better = pools.solve() < score
        uniform = WeightedPools(pools, [np.zeros(len(pairs.upper)) for pairs in pools.pairs])
        trials = int(np.clip(2 * pools.sizes.max(), *_TRIALS))
        choices, _ = uniform.draw(trials, rng, pools.best_start if is_better else None)
        waiting = list(pools.labelings(choices))
        if is_better:
            search.relink(waiting[0])
            return closed_pools(search, [], rng)
    return pools


def _fits(pools: Pools) -> bool:
    sizes, width, budget = pools.sizes, pools.space.width, current()
    extra, compared = (sizes - 1).sum(), (sizes[pools.space.topology.ends].prod(axis=1) - 1).sum()
    most = max(1.0, budget.effort)
    return bool(
        extra <= most * min(_MOST_GENOMES, _MOST_ENTRIES // width)
        and compared * width <= most * _MOST_COMPARED_ENTRIES
    )


def _around(search: Search, labeling: Ints, rng: Random) -> list[Ints]:
    """The labelings one exchange away, and a few that the library leads to."""
    space, found = search.space, []
    journal = space.scan(labeling, rng)
    search.library.add(journal, are_exchanges=True)
    steps = np.split(journal, np.flatnonzero(np.diff(journal[:, STEP])) + 1) if len(journal) else []
    for step in steps:
        found.append(labeling.copy())
        found[-1][step[:, NODE], step[:, EXTREMITY]] = step[:, AFTER]
        if step[0, RISE] < 0:
            search.relink(found[-1])
            return found
    for _ in range(_WALKS):
        found.append(labeling.copy())
        if space.walk(found[-1], search.library.moves, 1, rng, weighed=False) < search.score:
            search.relink(found[-1])
            break
    return found
