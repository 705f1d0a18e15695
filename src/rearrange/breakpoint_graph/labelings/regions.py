"""Where the chain works next, and how hot it is there.

A region depends on the guide and on chance, never on the state of the chain. A cold one is a
scatter of sites, for single exchanges between equally good labelings. A hot one is grown around one
site, and its heat is such that about one extra operation is present at a time.
"""

from typing import Any

import numpy as np

from rearrange.arrays import Random
from rearrange.breakpoint_graph.labelings.walk import LARGEST_REGION, Graph, Guide, Region
from rearrange.kernels import below, borrowing, borrowing_inlined

PROPOSAL_WORK = 12
"""The work of one proposal, in steps along a strand."""

_SMALLEST_REGION, _COLD_REGION = 6, 32
_COOLEST, _HOTTEST = 0.4, 2.5
"""The range of the heat, times the size of the region."""
_COLD_TRIES, _HOT_TRIES, _PATIENCE = 8, 2, 6
"""For each site of the region."""
_DEEP = 15
"""A few regions have much longer and hotter excursions, for the high barriers: a tenth of the hot
ones in a small problem, and fewer in a large one, where such excursions seldom return."""


@borrowing_inlined
def _between(low: float, high: float, rng: Random) -> float:
    """A number whose logarithm is uniform."""
    return float(low * (high / low) ** rng.random())


@borrowing_inlined
def _seed(guide: Guide, lively_share: float, rng: Random) -> tuple[int, int]:
    """A site that has been seen to change, or one where the genomes disagree, or rarely any."""
    width = guide.partners.shape[1]
    if len(guide.lively) and rng.random() < lively_share:
        site = guide.lively[below(len(guide.lively), rng)]
    elif len(guide.seeds) and rng.random() < 0.95:
        site = guide.seeds[below(len(guide.seeds), rng)]
    else:
        site = guide.ancestors[below(len(guide.ancestors), rng)] * width + below(width, rng)
    return site // width, site % width


@borrowing_inlined
def _beside(graph: Graph, guide: Guide, node: int, x: int, rng: Random) -> tuple[int, int]:
    """A site next to this one: along the tree, along an adjacency, or from telomere to telomere."""
    degree = graph.first[node + 1] - graph.first[node]
    other = graph.neighbours[graph.first[node] + below(degree, rng)]
    kind = rng.random()
    if kind < 0.3 and graph.free[other]:
        return other, x
    partner = guide.partners[node if kind > 0.75 else other, x]
    if partner >= 0:
        return node, partner
    width = guide.partners.shape[1]
    begin = np.searchsorted(guide.tips, node * width)
    count = np.searchsorted(guide.tips, (node + 1) * width) - begin
    return node, guide.tips[begin + below(count, rng)] % width if count else x


@borrowing_inlined
def _scatter(region: Region, now: Any, guide: Guide, rng: Random) -> None:
    now.size = min(_COLD_REGION, len(region.nodes), 2 + len(guide.lively))
    for index in range(now.size):
        region.nodes[index], region.extremities[index] = _seed(guide, 0.9, rng)
        region.copies[region.extremities[index]] += 1
    now.heat, now.patience, now.tries = 0.5, 1, _COLD_TRIES * now.size
    now.work += PROPOSAL_WORK * now.size


@borrowing_inlined
def _grow(region: Region, now: Any, graph: Graph, guide: Guide, rng: Random) -> None:
    now.size = min(int(_between(_SMALLEST_REGION, LARGEST_REGION, rng)), len(region.nodes))
    node, x = _seed(guide, 0.7, rng)
    for index in range(now.size):
        region.nodes[index], region.extremities[index] = node, x
        region.copies[x] += 1
        for _ in range(4):
            member = below(index + 1, rng)
            node, x = _beside(graph, guide, region.nodes[member], region.extremities[member], rng)
            if region.copies[x] == 0 or node != region.nodes[member]:
                break
    now.heat = min(_between(_COOLEST, _HOTTEST, rng) / now.size, 0.7)
    # No length is ruled out, so that every labeling can be reached.
    now.patience = int(_PATIENCE * now.size / (1 - rng.random()) ** 0.25)
    now.tries = _HOT_TRIES * now.size
    if not now.searching and rng.random() * (150 + len(guide.seeds)) < _DEEP:
        now.heat, now.patience, now.tries = min(3 * now.heat, 0.7), 12 * now.patience, now.size
    now.work += 4 * PROPOSAL_WORK * now.size


@borrowing
def open_region(region: Region, now: Any, graph: Graph, guide: Guide, rng: Random) -> None:
    """Choose the next region, its heat, and the number and length of its excursions."""
    for index in range(now.size):
        region.copies[region.extremities[index]] = 0
    if rng.random() < now.cold:
        _scatter(region, now, guide, rng)
    else:
        _grow(region, now, graph, guide, rng)
