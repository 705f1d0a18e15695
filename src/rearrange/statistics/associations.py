"""Associations: two sequences of the reference that have blocks on one chromosome of an ancestor.

A chromosome with blocks of k sequences has k(k-1)/2 of them, and most chromosomes are in many
draws. So they are listed once for each distinct chromosome, and a draw adds up those that it has.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from rearrange.arrays import Array, Floats, Ints
from rearrange.interfaces.reference import Layout
from rearrange.statistics.chromosomes import Chromosomes

MOST_SEQUENCES = 256
"""Only the longest sequences of a fragmented reference take part."""


@lru_cache(maxsize=1)
def associations(found: Chromosomes, reference: Layout) -> tuple[Ints, Floats]:
    """The codes that occur, `(ancestor * sequences + first) * sequences + second`, and their
    lengths in each draw: the smaller of the two parts, added up over the chromosomes with both."""
    contigs, sequences = len(found.owners), len(reference.sizes)
    sequence_of = reference.genome.sequence_of[reference.places]
    longest = np.argsort(-reference.sizes, kind="stable")[:MOST_SEQUENCES]
    blocks = np.flatnonzero(np.isin(sequence_of, longest))
    lengths = np.maximum(reference.weights[reference.places[blocks]], 1)
    parts = _sparse(lengths, found.contigs[:, blocks], sequence_of[blocks], (contigs, sequences))

    members, present = _distinct(found.joined)
    whole = np.arange(found.joined.shape[1], contigs)
    members.resize(members.shape[0], contigs)
    owners = found.owners[np.append(members.indices[members.indptr[:-1]], whole)]
    holds = _stacked(members @ parts, parts[whole])
    chromosome, first, second = _pairs(holds.indptr)
    pairs = (owners[chromosome] * sequences + holds.indices[first]) * sequences + holds.indices[
        second
    ]
    codes, columns = np.unique(pairs, return_inverse=True)
    smaller = np.minimum(holds.data[first], holds.data[second])
    has = _sparse(smaller, chromosome, columns, (len(owners), len(codes)))
    varying = members.shape[0]
    return codes, (present @ has[:varying]).toarray() + has[varying:].sum(axis=0)


def _distinct(joined: Ints) -> tuple[Any, Any]:
    """The distinct chromosomes that open contigs make: the contigs of each, and those of each draw.

    They are told apart by the sum of a random number for each contig.
    """
    draws, contigs = joined.shape
    sums = np.zeros(joined.max(initial=-1) + 1, np.uint64)
    numbers = np.random.default_rng(0).integers(2**64, size=contigs, dtype=np.uint64)
    np.add.at(sums, joined.ravel(), np.tile(numbers, draws))
    _, examples, distinct = np.unique(sums, return_index=True, return_inverse=True)
    draw = np.empty(len(sums), np.int64)
    draw[joined] = np.arange(draws)[:, None]
    members = _sparse(1.0, joined, np.arange(contigs), (len(sums), contigs))[examples]
    return members, _sparse(1.0, draw, distinct, (draws, len(examples)))


def _pairs(bounds: Ints) -> tuple[Ints, Ints, Ints]:
    """Each two positions that lie between the same two bounds, after the number of that row."""
    rows = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    later = bounds[rows + 1] - np.arange(len(rows)) - 1
    first = np.repeat(np.arange(len(rows)), later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
    return rows[first], first, second


def _sparse(values: Array | float, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array

    cells, *where = (each.ravel() for each in np.broadcast_arrays(values, rows, columns))
    return csr_array((cells, where), shape=shape)


def _stacked(*parts: Any) -> Any:
    from scipy.sparse import vstack

    return vstack(parts, "csr").sorted_indices()
