"""Which blocks share a chromosome, in each ancestor of each draw of a batch.

The adjacencies that no draw of the batch changes join the blocks into contigs, once. A draw then
only joins contigs, so it costs in proportion to what varies, and not to the number of blocks.
"""

from functools import lru_cache

import numpy as np
from attrs import frozen

from rearrange.arrays import TELOMERE, Floats, Ints
from rearrange.interfaces.draws import Labelings
from rearrange.interfaces.reference import Layout

MOST_ASSOCIATED = 256
"""Associations are between the longest sequences of the reference, since pairs are many."""


@frozen(eq=False)
class Chromosomes:
    """The chromosomes of a batch, numbered through all its draws and ancestors."""

    contigs: Ints
    """By ancestor and block: the contig."""
    of_contig: Ints
    """By draw and contig: the chromosome."""
    draw: Ints
    """By chromosome."""
    ancestor: Ints
    """By chromosome: a position among the ancestors."""
    numbers: Ints
    """By draw and ancestor: how many chromosomes there are."""
    circles: Ints
    """By draw and ancestor: how many of them are circular."""


@lru_cache(maxsize=1)
def chromosomes(labelings: Labelings) -> Chromosomes:
    """Find the chromosomes of every ancestor in every draw."""
    base, sites, values = labelings.base, labelings.sites, labelings.values
    (ancestors, width), draws = base.shape, len(values)
    fixed = base.ravel().copy()
    fixed[sites] = TELOMERE
    ends = np.flatnonzero(fixed >= 0)
    count, contigs = _components(
        base.size // 2, ends >> 1, (ends - ends % width + fixed[ends]) >> 1
    )
    owners = np.empty(count, np.int32)
    owners[contigs] = np.arange(len(contigs)) // (width // 2)

    rows, columns = np.nonzero(values > sites % width)
    partners = (sites - sites % width)[columns] + values[rows, columns]
    joined = (rows * count + contigs[side >> 1] for side in (sites[columns], partners))
    total, labels = _components(draws * count, *joined)
    of_contig = labels.reshape(draws, count)
    draw, ancestor = np.empty((2, total), np.int32)
    draw[of_contig], ancestor[of_contig] = np.arange(draws)[:, None], owners

    def by_genome(rows: Ints, positions: Ints) -> Ints:
        return np.bincount(rows * ancestors + positions, None, draws * ancestors).reshape(draws, -1)

    rows, columns = np.nonzero(values < 0)
    always = (fixed < 0).reshape(base.shape).sum(axis=1) - np.bincount(
        sites // width, None, ancestors
    )
    telomeres = always + by_genome(rows, sites[columns] // width)
    numbers = by_genome(draw, ancestor)
    contigs = contigs.reshape(ancestors, -1)
    return Chromosomes(contigs, of_contig, draw, ancestor, numbers, numbers - telomeres // 2)


def _components(nodes: int, first: Ints, second: Ints) -> tuple[int, Ints]:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(first)), (first, second)), shape=(nodes, nodes))
    count, labels = csgraph.connected_components(graph, directed=False)
    return count, labels


@lru_cache(maxsize=1)
def associations(found: Chromosomes, reference: Layout) -> tuple[Ints, Floats]:
    """Each pair of sequences of the reference that have blocks on one chromosome of an ancestor.

    Gives the codes that occur, `(ancestor * sequences + first) * sequences + second`, and a row for
    each draw with the length of the smaller of the two parts, or 0. Where several chromosomes have
    both, the greatest counts.
    """
    from scipy.sparse import csr_array

    (draws, contigs), sequences = found.of_contig.shape, len(reference.sizes)
    sequence_of = reference.genome.sequence_of[reference.places]
    longest = np.argsort(-reference.sizes, kind="stable")[:MOST_ASSOCIATED]
    blocks = np.flatnonzero(np.isin(sequence_of, longest))

    def incidence(
        values: Floats | float, rows: Ints, columns: Ints, shape: tuple[int, int]
    ) -> csr_array:
        cells, *where = (each.ravel() for each in np.broadcast_arrays(values, rows, columns))
        return csr_array((cells, where), shape=shape)

    lengths = np.maximum(reference.weights[reference.places[blocks]], 1)
    holds = incidence(1.0, found.of_contig, np.arange(contigs), (len(found.draw), contigs))
    holds = holds @ incidence(
        lengths, found.contigs[:, blocks], sequence_of[blocks], (contigs, sequences)
    )
    holds.sort_indices()
    chromosome = np.repeat(np.arange(len(found.draw)), np.diff(holds.indptr))
    later = holds.indptr[chromosome + 1] - np.arange(holds.nnz) - 1
    first = np.repeat(np.arange(holds.nnz), later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
    owners = found.ancestor[chromosome[first]].astype(np.int64)
    pairs = (owners * sequences + holds.indices[first]) * sequences + holds.indices[second]
    codes, columns = np.unique(pairs, return_inverse=True)
    smaller = np.zeros((draws, len(codes)))
    where = found.draw[chromosome[first]], columns
    np.maximum.at(smaller, where, np.minimum(holds.data[first], holds.data[second]))
    return codes, smaller
