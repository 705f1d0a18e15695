"""Which genomes are most alike in marker order, so that each is compared with just a few."""

from collections.abc import Sequence

import numpy as np

from rearrange.arrays import Floats, Ints
from rearrange.markers.tracks import ABSENT, Track, are_near

_MOST_ADJACENCIES = 4000


def dissimilarities(tracks: Sequence[Track], size: int) -> Floats:
    """For every two genomes, the share of telling adjacencies that one has and the other breaks.

    An adjacency is telling if the fullest genome and another differ on it. A genome is infinitely
    far from itself.
    """
    pivot = max(tracks, key=lambda track: len(track.markers))
    found = [_broken(a, b, size) for track in tracks for a, b in ((track, pivot), (pivot, track))]
    codes = np.unique(np.concatenate(found))
    first, second = np.divmod(codes[:: len(codes) // _MOST_ADJACENCIES + 1], size)
    states = np.empty((len(tracks), len(first)), np.float32)
    for row, track in zip(states, tracks, strict=True):
        places = track.places(size)
        known = np.minimum(places[first], places[second]) > ABSENT
        row[:] = known * np.where(are_near(places[first], places[second]), 1, -1)
    both = np.abs(states) @ np.abs(states).T
    shares: Floats = (both - states @ states.T + 1) / (2 * both + 2)
    np.fill_diagonal(shares, np.inf)
    return shares


def _broken(track: Track, other: Track, size: int) -> Ints:
    """The adjacencies of one genome that the other breaks, each as one number."""
    markers, sequences = track.keeping(other.has(size))
    places = other.places(size)[markers]
    at = np.flatnonzero(~are_near(places[:-1], places[1:]) & (np.diff(sequences) == 0))
    left, right = markers[at].astype(np.int64), markers[at + 1]
    codes: Ints = np.minimum(left, right) * size + np.maximum(left, right)
    return codes


def nearest_first(apart: Floats, genome: int) -> list[int]:
    """The other genomes, from the most alike to the least."""
    order: list[int] = np.argsort(apart[genome], kind="stable")[:-1].tolist()
    return order


def spanning_pairs(apart: Floats) -> list[tuple[int, int]]:
    """The edges of a minimum spanning tree (Prim). Any two groups of genomes meet in one."""
    outside = np.arange(len(apart)) > 0
    distances, partners, pairs = apart[0].copy(), np.zeros(len(apart), int), []
    while outside.any():
        genome = int(np.argmin(np.where(outside, distances, np.inf)))
        pairs.append((int(partners[genome]), genome))
        outside[genome] = False
        partners[apart[genome] < distances] = genome
        distances = np.minimum(distances, apart[genome])
    return pairs
