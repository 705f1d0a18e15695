"""Give a genome the markers that it lacks, each beside its neighbour in the nearest relative.

Genomes with the same markers can be chained exactly. A marker that is put in never decides where a
block lies: a block without markers of the genome's own is dropped later.
"""

from collections.abc import Sequence

import numpy as np

from rearrange.arrays import Bools
from rearrange.markers.tracks import ABSENT, Track

_SURE_DONORS = 8


def filled(track: Track, donors: Sequence[Track], wanted: Bools) -> Track:
    """With each wanted marker that has a neighbour to go by. The `donors` are nearest first.

    A place is sure if the marker's neighbours on both sides in the donor are neighbours here too.
    If none of the nearest donors gives a sure place, the first that has the marker decides.
    """
    size = len(wanted)
    for donor in donors[:_SURE_DONORS]:
        track = _with_markers(track, donor, wanted & ~track.has(size) & donor.has(size), sure=True)
    pending = wanted & ~track.has(size)
    for donor in donors:
        if not pending.any():
            break
        offered = pending & donor.has(size)
        track = _with_markers(track, donor, offered, sure=False)
        pending &= ~offered
    return track


def _with_markers(track: Track, donor: Track, offered: Bools, sure: bool) -> Track:
    if not offered.any():
        return track
    size = len(offered)
    own = track.places(size)
    markers, sequences = donor.keeping(offered | (own > ABSENT))
    new, anchors = np.flatnonzero(offered[markers]), np.flatnonzero(~offered[markers])
    if not len(anchors):
        return track
    # For each new marker, the two anchors before it and the two after it on the donor's sequence.
    ranks = np.searchsorted(anchors, new) + np.arange(-2, 2)[:, None]
    around = anchors.take(ranks, mode="clip")
    exists = (ranks >= 0) & (ranks < len(anchors)) & (sequences[around] == sequences[new])
    places = np.where(exists, own[markers[around]], ABSENT)
    steps = np.diff(places, axis=0)
    before, across, after = np.where(np.abs(steps) == 1, steps, 0)
    follows = exists[1] & ((across != 0) | (before != 0) | (after == 0))
    direction = np.where(follows, np.where(across, across, before), after)
    anchor = np.where(follows, around[1], around[2])
    keys = own[markers[anchor]] + np.where(direction, direction, 1) * (new - anchor) / (
        2 * size + 2
    )
    placed = follows | exists[2]
    if sure:
        beyond = own[markers[anchor]] + direction * np.sign(new - anchor)
        at_both_ends = (exists[1] != exists[2]) & ~np.isin(beyond, own[track.markers])
        placed &= (across != 0) | at_both_ends
    sequence_of = np.zeros(size, track.sequences.dtype)
    sequence_of[track.markers] = track.sequences
    order = np.argsort(np.concatenate([own[track.markers], keys[placed]]), kind="stable")
    return Track(
        np.concatenate([track.markers, markers[new[placed]]])[order],
        np.concatenate([track.sequences, sequence_of[markers[anchor[placed]]]])[order],
    )
