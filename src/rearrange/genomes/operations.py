"""Operations as arrays.

An operation cuts some pairs of extremities and then joins others. It is an int32 array of shape
`(2, width, 2)`: cuts, then joins. A pair with one negative member is a telomere, and a pair with
two is padding. Scenarios and batches put further axes in front.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from rearrange.arrays import START, TELOMERE, Ints
from rearrange.errors import a_few
from rearrange.genomes.arrangement import Arrangement

CUT, JOIN = 0, 1


def between(before: Ints, after: Ints) -> Ints:
    """The operations that lead from each row of partners in `before` to the row in `after`."""
    sides = np.stack(np.broadcast_arrays(before, after), axis=1)
    changed = (before != after)[:, None, :]
    named_here = (sides > np.arange(sides.shape[2])) | (sides == START)
    row, side, extremity = np.nonzero(changed & named_here)
    group = 2 * row + side
    slot = np.arange(len(group)) - np.searchsorted(group, group)
    width = int(slot.max(initial=0)) + 1
    operations = np.full((len(sides), 2, width, 2), TELOMERE, np.int32)
    operations[row, side, slot, 0] = extremity
    operations[row, side, slot, 1] = sides[row, side, extremity]
    return operations


def along(genomes: Sequence[Arrangement]) -> Ints:
    """The scenario that passes through these genomes."""
    partners = np.array([genome.partners for genome in genomes])
    return between(partners[:-1], partners[1:])


def through(start: Arrangement, genomes: Ints) -> Ints:
    """The scenarios through a batch of partners, with the axes scenario and step in front."""
    before = np.roll(genomes, 1, axis=1)
    before[:, :1] = start.partners
    size = genomes.shape[2]
    operations = between(before.reshape(-1, size), genomes.reshape(-1, size))
    return operations.reshape(*genomes.shape[:2], *operations.shape[1:])


def difference(before: Arrangement, after: Arrangement) -> str:
    """What turns one genome into another, as in `cut 1h-2t, join 1h-2h`."""
    old, new = set(before.adjacencies), set(after.adjacencies)
    parts = [
        f"{verb} {a_few([f'{_extremity(x)}-{_extremity(y)}' for x, y in sorted(pairs)], 4)}"
        for verb, pairs in (("cut", old - new), ("join", new - old))
        if pairs
    ]
    return "; ".join(parts) or ("no change" if before == after else "read from the other end")


def _extremity(number: int) -> str:
    return f"{number // 2 + 1}{'th'[number % 2]}"


def replay(start: Arrangement, scenario: Ints) -> Iterator[Arrangement]:
    """The genome after each operation of a scenario."""
    for cut, join in scenario.tolist():
        start = start.rejoined(cut, join)
        yield start


def applied(start: Arrangement, scenario: Ints) -> Arrangement:
    """The genome at the end of a scenario. The last cut or join of each extremity decides."""
    partners = scenario[..., ::-1].copy()
    partners[:, CUT] = TELOMERE
    extremities, from_end = np.unique(scenario.ravel()[::-1], return_index=True)
    result = start.partners.copy()
    result[extremities[extremities >= 0]] = partners.ravel()[::-1][from_end[extremities >= 0]]
    return Arrangement(result)


def widened(parts: Sequence[Ints]) -> list[Ints]:
    """Arrays of operations, padded to one width so that they can be joined."""
    width = max(part.shape[-2] for part in parts)
    return [
        part
        if part.shape[-2] == width
        else np.pad(
            part,
            [(0, 0)] * (part.ndim - 2) + [(0, width - part.shape[-2]), (0, 0)],
            constant_values=TELOMERE,
        )
        for part in parts
    ]


def adjacency_codes(operations: Ints) -> Ints:
    """One number per pair, the same however the pair is written: `x << 32 | y` for an adjacency
    with `x < y`, and -1 for anything else."""
    first, second = operations[..., 0].astype(np.int64), operations[..., 1].astype(np.int64)
    low, high = np.minimum(first, second), np.maximum(first, second)
    return np.where(low >= 0, low << 32 | high, -1)


def in_time_order(operations: Ints, times: np.ndarray) -> Ints:
    """Sort each scenario of a batch by the times of its operations."""
    draws, steps = times.shape
    order = np.argsort(times, axis=1) + steps * np.arange(draws)[:, None]
    ordered: Ints = operations.reshape(draws * steps, *operations.shape[2:]).take(order, axis=0)
    return ordered


def by_edge(scenario: Ints, lengths: Ints) -> list[Ints]:
    """Split the operations of one solution into those of each edge."""
    return [scenario[begin:end] for begin, end in pairwise([0, *np.cumsum(lengths).tolist()])]
