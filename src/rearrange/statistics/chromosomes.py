"""Which blocks share a chromosome, in each ancestor of each draw of a batch.

The adjacencies that no draw of the batch changes join the blocks into contigs, once. Most are whole
chromosomes. A draw only joins the others, the open ones, so it costs in proportion to what varies.
"""

from functools import lru_cache

import numpy as np
from attrs import frozen

from rearrange.arrays import TELOMERE, Ints
from rearrange.interfaces.draws import Labelings


@frozen(eq=False)
class Chromosomes:
    """The chromosomes of a batch."""

    contigs: Ints
    """By ancestor and block: the contig. The open ones have the lowest numbers."""
    owners: Ints
    """By contig: the position of its ancestor."""
    joined: Ints
    """By draw and open contig: the chromosome, numbered through all draws."""
    numbers: Ints
    """By draw and ancestor: how many chromosomes there are."""
    circles: Ints
    """By draw and ancestor: how many of them are circular."""

    def holding(self, contigs: Ints) -> Ints:
        """By draw, a number for each of these contigs. Those on one chromosome have the same."""
        is_open = contigs < self.joined.shape[1]
        numbers = np.tile(-1 - contigs, (len(self.joined), 1))
        numbers[:, is_open] = self.joined[:, contigs[is_open]]
        return numbers


@lru_cache(maxsize=1)
def chromosomes(labelings: Labelings) -> Chromosomes:
    """Find the chromosomes of every ancestor in every draw."""
    base, sites, values = labelings.base, labelings.sites, labelings.values
    (ancestors, width), draws = base.shape, len(values)
    fixed = base.ravel().copy()
    fixed[sites] = TELOMERE
    ends = np.flatnonzero(fixed >= 0)
    contigs = _components(base.size // 2, ends >> 1, (ends - ends % width + fixed[ends]) >> 1)
    is_open = np.bincount(contigs[sites >> 1], None, contigs.max() + 1) > 0
    contigs, count = np.argsort(np.argsort(~is_open, kind="stable"))[contigs], int(is_open.sum())
    owners = np.empty(len(is_open), np.int64)
    owners[contigs] = np.arange(len(contigs)) // (width // 2)

    rows, columns = np.nonzero(values > sites % width)
    partners = (sites - sites % width)[columns] + values[rows, columns]
    links = (rows * count + contigs[side >> 1] for side in (sites[columns], partners))
    joined = _components(draws * count, *links).reshape(draws, count)

    def by_genome(genomes: Ints) -> Ints:
        return np.bincount(genomes, None, draws * ancestors).reshape(draws, ancestors)

    genomes = np.empty(joined.max(initial=-1) + 1, np.int64)
    genomes[joined] = np.arange(draws)[:, None] * ancestors + owners[:count]
    numbers = by_genome(genomes) + np.bincount(owners[count:], None, ancestors)
    rows, columns = np.nonzero(values < 0)
    telomeres = by_genome(rows * ancestors + sites[columns] // width)
    telomeres += (fixed < 0).reshape(base.shape).sum(axis=1) - np.bincount(
        sites // width, None, ancestors
    )
    return Chromosomes(
        contigs.reshape(ancestors, -1), owners, joined, numbers, numbers - telomeres // 2
    )


def _components(nodes: int, first: Ints, second: Ints) -> Ints:
    """The connected component of each node of a graph, given the two ends of each edge."""
    from scipy.sparse import coo_array, csgraph

    if not len(first):
        return np.arange(nodes)
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(nodes, nodes))
    labels: Ints = csgraph.connected_components(graph, directed=False)[1]
    return labels
