"""Chain markers that are neighbours in every genome, and find which way each chain points.

A chain becomes a block if each genome has enough of its markers to place it and turn it: two, or
one with a strand. Without strands, one will also do for a chain too short to have turned alone,
which points as it does in the genome's relatives. The others are dropped, from the shortest up,
and the rest are chained again.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Bools, Ints
from rearrange.interfaces.budget import current
from rearrange.markers.tracks import Track


class Chains(NamedTuple):
    """Markers in the order of the first genome, cut into chains."""

    markers: Ints
    firsts: Ints
    """Where each chain begins in `markers`."""
    directions: Ints
    """For each genome and chain: 1, -1, or 0 where the genome's own markers cannot tell."""

    @property
    def lengths(self) -> Ints:
        """The number of markers in each chain."""
        return np.diff(self.firsts, append=len(self.markers))


def chained(tracks: Sequence[Track], kept: Bools, own: Bools, strands: Ints, least: int) -> Chains:
    """The blocks of genomes that all hold the `kept` markers.

    `own` says which markers each genome really has there, and `strands` on which strand, or 0.
    If `least` is 1, one marker can be a block, and is one if it has turned round alone.
    """
    kept, bound = kept.copy(), 1
    while kept.any():
        chains = _chains([track.keeping(kept) for track in tracks], own, strands, least)
        weak = ~chains.directions.all(axis=0) | ((chains.lengths == 1) & (least > 1))
        if not weak.any():
            return chains
        bound = max(bound, int(chains.lengths[weak].min()))
        kept[chains.markers] = ~np.repeat(weak & (chains.lengths <= bound), chains.lengths)
        bound += bound // 2
    empty = np.zeros(0, np.int64)
    return Chains(empty, empty, np.zeros((len(tracks), 0), np.int8))


def _chains(tracks: Sequence[Track], own: Bools, strands: Ints, least: int) -> Chains:
    current().check()
    markers = tracks[0].markers
    steps = np.array(
        [np.diff(track.places(own.shape[1])[markers]).clip(-2, 2) for track in tracks], np.int8
    )
    steps = np.pad(steps, ((0, 0), (0, 1)))
    ends = (np.abs(steps) != 1).any(axis=0)
    own, strands = own[:, markers], strands[:, markers]
    if least == 1:
        inner = ~ends | ~np.roll(ends, 1)
        senses = strands * np.where(ends, np.roll(steps, 1, axis=1), steps)
        turned = inner & (senses > 0).any(axis=0) & (senses < 0).any(axis=0)
        ends |= turned | np.roll(turned, -1)
    firsts = np.flatnonzero(np.roll(ends, 1))
    lengths = np.diff(firsts, append=len(markers))
    counts = np.add.reduceat(own, firsts, axis=1, dtype=np.int32)
    is_ordered = counts > 1
    by_order = steps[:, firsts] * is_ordered
    # A marker's strand when its chain points forward: as most genomes have it, or as the first.
    forward = np.sign((strands * np.repeat(by_order, lengths, axis=1)).sum(axis=0))
    forward = np.where(np.repeat(lengths == 1, lengths), strands[0], forward).astype(np.int8)
    by_strand = np.sign(np.add.reduceat(strands * forward, firsts, axis=1, dtype=np.int32))
    # Where a strand is at odds with the markers that were put in, those are on the wrong side.
    by_strand *= (lengths == 1) | (by_strand == steps[:, firsts])
    is_short = (
        (counts == 1) & (lengths > 1) & (lengths <= least) & ~strands.any(axis=1, keepdims=True)
    )
    return Chains(markers, firsts, np.where(is_ordered | is_short, steps[:, firsts], by_strand))
