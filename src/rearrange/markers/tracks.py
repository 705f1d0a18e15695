"""The order of single-copy markers in a genome, and the runs in which two genomes agree."""

from typing import NamedTuple, Self

import numpy as np

from rearrange.arrays import Bools, Ints

ABSENT = -(2**30)
_NEAR = 3
"""How far apart a marker's neighbour may be in another genome, with strays between the two."""


class Track(NamedTuple):
    """Markers, numbered from 0, in their order along a genome."""

    markers: Ints
    sequences: Ints
    """The number of each one's sequence. It never decreases."""

    def keeping(self, kept: Bools) -> Self:
        """Without the markers whose numbers are not marked."""
        stays = kept[self.markers]
        return type(self)(self.markers[stays], self.sequences[stays])

    def has(self, size: int) -> Bools:
        """Which of `size` markers it holds."""
        held = np.zeros(size, bool)
        held[self.markers] = True
        return held

    def places(self, size: int) -> Ints:
        """Each marker's place, or `ABSENT`. Places on different sequences are never near."""
        places = np.full(size, ABSENT, np.int64)
        places[self.markers] = np.arange(len(self.markers)) + 2 * _NEAR * self.sequences
        return places


def are_near(first: Ints, second: Ints) -> Bools:
    """Whether places are neighbours, or would be without a stray or two."""
    near: Bools = np.abs(first - second) <= _NEAR
    return near


def collinear(one: Track, other: Track, least: int, size: int) -> Bools:
    """The markers that lie in a run of `least` or more, in the same order in both genomes.

    Runs are dropped from the shortest up, so that those which a stray has parted join again before
    they are judged. A marker that one genome lacks counts towards the run that it lies in.
    """
    kept = one.has(size) & other.has(size)
    if least < 2:
        return kept
    lacking = np.zeros((2, size), np.int64)
    for row, track in zip(lacking, (one, other), strict=True):
        row[track.markers] = np.cumsum(~kept[track.markers])
    kept[_lonely(one.keeping(kept), other.keeping(kept), size)] = False
    bound = 1
    while bound < least and kept.any():
        bound = min(bound + max(1, bound // 3), least)
        markers, sequences = one.keeping(kept)
        steps = np.diff(other.keeping(kept).places(size)[markers])
        firsts = np.flatnonzero(np.append(True, (np.abs(steps) != 1) | (np.diff(sequences) != 0)))
        lengths = np.diff(firsts, append=len(markers))
        within = lacking[:, markers[firsts + lengths - 1]] - lacking[:, markers[firsts]]
        kept[markers] = np.repeat(lengths + np.abs(within).max(axis=0) >= bound, lengths)
    return kept


def _lonely(one: Track, other: Track, size: int) -> Ints:
    """The markers that keep none of their four nearest neighbours near."""
    places = other.places(size)[one.markers]
    accompanied = np.zeros(len(places), bool)
    for step in (1, 2):
        near = are_near(places[step:], places[:-step])
        near &= one.sequences[step:] == one.sequences[:-step]
        accompanied[step:] |= near
        accompanied[:-step] |= near
    return one.markers[~accompanied]
