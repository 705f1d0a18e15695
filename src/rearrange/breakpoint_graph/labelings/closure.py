"""Grow the pools until no move leads out of them, or until they are too large.

Each new genome is followed up at once, from the labeling in which it was found, so that rare ones
are found as surely as common ones. Labelings that the recurrence puts together are then tried too.
"""

from collections.abc import Iterator

import numpy as np

from rearrange import costs
from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.labelings.library import steps_of
from rearrange.breakpoint_graph.labelings.pools import Pools, WeightedPools
from rearrange.breakpoint_graph.labelings.relinking import AFTER, EXTREMITY, NODE, RISE
from rearrange.breakpoint_graph.labelings.search import BetterScore, Search, log_uniform
from rearrange.breakpoint_graph.labelings.topology import Karyotype
from rearrange.interfaces.budget import current

_MOST_GENOMES, _MOST_ENTRIES = 2500, 10_000_000
_MOST_COMPARED_ENTRIES, _MOST_WAITING_ENTRIES = 300_000_000, 20_000_000
_WALKS, _TRIALS = 3, (8, 128)
_PROBES, _HOT_SWEEPS, _COLD_SWEEPS, _TEMPERATURES = 16, 3, 10, (0.02, 0.5)
_BORROWS = 6


def closed_pools(search: Search, met: list[Ints], rng: Random) -> Pools | None:
    """The pools, or None if they are too large. The search takes any better score that appears."""
    while True:
        try:
            return _grown(search, [search.labeling.copy(), *met], rng)
        except BetterScore as better:
            search.relink(better.labeling)
            met = []


def _grown(search: Search, found: list[Ints], rng: Random) -> Pools | None:
    pools = Pools(search.space)
    until = search.space.seconds + max(1.0, current().effort) * costs.CLOSURE_BUDGET
    waiting = [labeling for labeling in found if pools.add(labeling)]
    while True:
        size = pools.sizes.sum() if pools.genomes else 0
        while waiting:
            for labeling in filter(pools.add, _around(search, waiting.pop(), rng)):
                waiting.append(labeling)
                if len(waiting) * labeling.size > _MOST_WAITING_ENTRIES:
                    return None
            if not _fits(pools) or search.space.seconds > until:
                return None
        is_better = pools.solve() < search.score
        uniform = WeightedPools(pools, [np.zeros(len(pairs.upper)) for pairs in pools.pairs])
        if is_better:
            raise BetterScore(pools.labelings(uniform.draw(1, rng, pools.best_start)[0])[0])
        if size < pools.sizes.sum():
            trials = int(np.clip(2 * pools.sizes.max(), *_TRIALS))
            waiting = list(pools.labelings(uniform.draw(trials, rng)[0]))
        elif not (waiting := _probed(search, uniform, rng)):
            return pools


def _probed(search: Search, uniform: WeightedPools, rng: Random) -> list[Ints]:
    """Heat and cool some labelings, until that pools a new genome. Small islands beside large ones
    are found this way, and moves that several ancestors must make together."""
    space, pools = search.space, uniform.pools
    until = space.seconds + current().effort * costs.probing(search.score)
    while space.ancestors and space.seconds < until:
        probes = pools.labelings(uniform.draw(_PROBES, rng)[0])
        heat = np.full(_HOT_SWEEPS, log_uniform(*_TEMPERATURES, rng))
        scores = space.anneal(probes, np.append(heat, np.zeros(_COLD_SWEEPS)), rng)
        if scores.min() < search.score:
            raise BetterScore(probes[scores.argmin()])
        found = list(probes[scores == search.score])
        if space.topology.karyotype != Karyotype.ANY:
            found += _borrowed(search, pools.labelings(uniform.draw(_BORROWS, rng)[0]), rng)
        if new := list(filter(pools.add, found)):
            for labeling in new:
                search.relink(labeling.copy())
            return new
    return []


def _borrowed(search: Search, labelings: Ints, rng: Random) -> list[Ints]:
    """Where `Search.borrow` leads from each of these."""
    for labeling in labelings:
        borrower = Search(search.space, labeling, search.library)
        borrower.borrow(rng)
        if borrower.score < search.score:
            raise BetterScore(labeling)
    return list(labelings)


def _fits(pools: Pools) -> bool:
    sizes, width, budget = pools.sizes, pools.space.width, current()
    extra, compared = (sizes - 1).sum(), (sizes[pools.space.topology.ends].prod(axis=1) - 1).sum()
    most = max(1.0, budget.effort)
    return bool(
        extra <= most * min(_MOST_GENOMES, _MOST_ENTRIES // width)
        and compared * width <= most * _MOST_COMPARED_ENTRIES
    )


def _around(search: Search, labeling: Ints, rng: Random) -> Iterator[Ints]:
    """The labelings one exchange away, and a few that the library leads to."""
    space = search.space
    journal = space.scan(labeling, rng.random() < 0.3, rng)
    search.library.add(journal, are_exchanges=True)
    for step in steps_of(journal):
        found = labeling.copy()
        found[step[:, NODE], step[:, EXTREMITY]] = step[:, AFTER]
        if step[0, RISE] < 0:
            raise BetterScore(found)
        yield found
    for _ in range(_WALKS):
        found = labeling.copy()
        if space.walk(found, search.library.moves, 1, rng, weighed=False) < search.score:
            raise BetterScore(found)
        yield found
