"""Refuse markers whose order says nothing, and say whether their linkage still does."""

from collections.abc import Iterable, Sequence

import numpy as np

from rearrange.errors import InputError, a_few
from rearrange.markers.tracks import Track, collinear

_RUN = 3
_LEAST_IN_RUNS = 0.4
"""Below this share, blocks would be the exception, and their order would be mostly chance."""
_LEAST_LINKED = 0.5


def check_order(
    names: Sequence[str], tracks: Sequence[Track], pairs: Iterable[tuple[int, int]], size: int
) -> None:
    """Raise `InputError` if two of these related genomes have few markers in the same order."""
    shares = {}
    for one, other in pairs:
        shared = int((tracks[one].has(size) & tracks[other].has(size)).sum())
        in_runs = int(collinear(tracks[one], tracks[other], _RUN, size).sum())
        if in_runs < _LEAST_IN_RUNS * shared:
            shares[one, other] = in_runs / shared
    if not shares:
        return
    one, other = min(shares, key=shares.__getitem__)
    between = a_few(
        (f"{names[a]} and {names[b]} ({share:.0%})" for (a, b), share in shares.items()), 3
    )
    text = f"Gene order is lost: few markers lie in runs of {_RUN} or more between {between}."
    linked, groups = _linkage(tracks[one], tracks[other], size)
    scattered = [names[g] for g in (one, other) if _is_scattered(tracks[g])]
    if scattered:
        text += (
            f" Most markers of {a_few(scattered)} are on sequences with too few to have an order."
        )
    elif linked >= _LEAST_LINKED:
        text += (
            f" Only linkage survives: {linked:.0%} of the markers of {names[one]} and "
            f"{names[other]} stay together, in {groups} pairs of sequences."
        )
    raise InputError(
        f"{text} A history from the few blocks that remain would mislead. Choose closer genomes "
        "with --pick, or use a method for linkage groups."
    )


def _linkage(one: Track, other: Track, size: int) -> tuple[float, int]:
    """The share of markers on pairs of sequences that have far more in common than by chance, and
    the number of such pairs."""
    one, other = one.keeping(other.has(size)), other.keeping(one.has(size))
    ours, theirs = (track.sequences[np.argsort(track.markers)] for track in (one, other))
    (rows, columns), counts = np.unique([ours, theirs], axis=1, return_counts=True)
    chance = np.bincount(ours)[rows] * np.bincount(theirs)[columns] / len(ours)
    linked = counts > chance + 4 * np.sqrt(chance) + 3
    return float(counts[linked].sum() / len(ours)), int(linked.sum())


def _is_scattered(track: Track) -> bool:
    return bool(np.median(np.bincount(track.sequences)[track.sequences]) <= _RUN)
