"""All sorting reversals, in about quadratic time.

Two gaps that one cycle passes in opposite directions make a *split*. A split sorts unless it raises
the penalty, which it can only do by leaving a bad component (Siepel). Testing that takes linear
time, so only *suspects* are tested, usually no more of them than there are gaps. (Swenson, Badr and
Sankoff first reached quadratic time by searching for the unsafe splits.)

If the component stays in one piece, it turns bad only when the split flips exactly its backward
blocks. If it falls apart, some chords that are consecutive in the target come to fill an interval
that holds one of the two gaps. Before the split, those chords then touch exactly two gaps on one
side only: the gaps of the split. One pass over all runs of consecutive chords finds them all.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.kernels import borrowing, inlined, kernel
from rearrange.plugin import Ints
from rearrange_reversal.diagram import extract, group, name_move, pair_code, pair_of, reverse
from rearrange_reversal.distance import (
    Survey,
    blank_survey,
    count_hurdles,
    diagram_distance,
    examine,
)
from rearrange_reversal.hurdles import Slots, blank_slots, link_cycles, list_clearing


class Bench(NamedTuple):
    """Room to take a diagram apart and to try reversals on it."""

    survey: Survey
    trial: Survey
    slots: Slots
    labels: Ints
    members: Ints
    bounds: Ints
    rank: Ints
    piece: Ints
    tour: Ints


@kernel
def blank_bench(gaps: int) -> Bench:
    """A bench for diagrams of up to so many gaps."""
    rows = np.empty((6, 2 * gaps + 2), np.int32)
    survey, trial, slots = blank_survey(gaps), blank_survey(gaps), blank_slots(gaps)
    return Bench(survey, trial, slots, rows[0], rows[1], rows[2], rows[3], rows[4], rows[5])


class Outlook(NamedTuple):
    """What it takes to list the steps of a diagram, now or at any later point of a scenario."""

    distance: int
    penalty: int
    fortress: bool
    most_steps: int
    """An upper bound on the number of candidates."""
    splits: int
    """The number of splits now."""
    work: int
    """The sum of the squared sizes of the components."""


@kernel
def outlook_of(mate: Ints) -> Outlook:
    """Size a diagram up, in linear time."""
    gaps = len(mate) // 2
    survey = blank_survey(gaps)
    cycle_splits, penalty, runs = examine(mate, survey)
    backward, sizes = np.zeros(gaps, np.int64), np.zeros(gaps, np.int64)
    for gap in range(gaps):
        backward[survey[gap].cycle] += survey[gap].direction
        sizes[survey[gap].component] += 1
    pairs = splits = work = 0
    for gap in range(gaps):
        if survey[gap].cycle == gap:
            length = survey[gap].length
            pairs += length * (length - 1) // 2
            splits += backward[gap] * (length - backward[gap])
            work += sizes[gap] ** 2
    fortress = count_hurdles(survey, runs)[0] < penalty
    most_steps = gaps * (gaps - 1) // 2 if runs > 1 else pairs
    return Outlook(cycle_splits + penalty, penalty, fortress, most_steps, splits, work)


@kernel
def sorting_codes(mate: Ints, room: int) -> Ints:
    """The sorting reversals. If there are `room` of them, there may be more."""
    codes = np.empty(room, np.int64)
    return codes[: list_steps(mate, blank_bench(len(mate) // 2), codes)]


@kernel
def moves_of(points: Ints, codes: Ints) -> Ints:
    """Reversals of one genome, as rows of moves."""
    moves = np.empty((len(codes), 4), np.int32)
    for row in range(len(codes)):
        left, right = pair_of(codes[row])
        name_move(points, left, right, moves[row])
    return moves


@borrowing
def list_steps(mate: Ints, bench: Bench, codes: Ints) -> int:
    """Fill `codes`, which has room for every split, with the sorting reversals, and count them."""
    survey = bench.survey[: len(mate) // 2]
    splits, penalty, runs = examine(mate, survey)
    link_cycles(survey)
    for gap in range(len(survey)):
        bench.labels[gap] = survey[gap].component if mate[2 * gap] != 2 * gap + 1 else -1
    found = 0
    for number in range(group(bench.labels[: len(survey)], bench.members, bench.bounds)):
        members = bench.members[bench.bounds[number] : bench.bounds[number + 1]]
        listed = codes[found : found + list_splits(members, survey, codes[found:])]
        if len(members) > 3 and len(listed):  # A split of three gaps leaves no bad component.
            piece = bench.piece[: 2 * len(members)]
            extract(mate, members, bench.rank, piece)
            _mark_suspects(piece, members, bench.tour[: len(piece)], bench.labels, listed)
            with_hurdles = splits + penalty if penalty else 0
            found += _keep_sorting(mate, with_hurdles, piece, bench.rank, bench.trial, listed)
        else:
            found += len(listed)
    if penalty:
        found += list_clearing(survey, runs, bench.slots, bench.trial, codes[found:])
    return found


@borrowing
def list_splits(members: Ints, survey: Survey, codes: Ints) -> int:
    """Fill `codes` with the splits that begin at these gaps, in order. Needs `link_cycles`."""
    found = 0
    for left in members:
        right, direction = survey[left].link, survey[left].direction
        while right >= 0 and found < len(codes):
            other = survey[np.uint32(right)]
            codes[np.uint64(found)] = pair_code(left, right)
            found, right = found + (other.direction ^ direction), other.link
    return found


@borrowing
def _mark_suspects(piece: Ints, members: Ints, tour: Ints, across: Ints, codes: Ints) -> None:
    """Negate the splits of one component that might leave a bad one.

    `tour` gets the positions in the order of the target, and `across` the step of the tour at the
    other side of each position's gap.
    """
    if len(codes) <= len(members):
        for index in range(len(codes)):
            codes[index] = -codes[index]
        return
    position, lowest, highest = 0, len(piece), 0
    for step in range(len(piece)):
        tour[step], across[position ^ 1] = position, step
        if (position ^ step) & 1:  # An end of a backward block.
            lowest, highest = min(lowest, position), max(highest, position)
        position = position - 1 + 2 * (position & 1) if step & 1 else piece[position]
    _mark(codes, pair_code(members[lowest >> 1], members[highest >> 1]))
    for begin in range(0, len(piece), 2):
        _mark_closers(begin, tour, across, members, codes)


@inlined
def _mark_closers(begin: int, tour: Ints, across: Ints, members: Ints, codes: Ints) -> None:
    """Grow a run of chords, keeping the number, sum and sum of squares of its lone gap sides."""
    lone = total = squares = 0
    for step in range(begin, len(tour)):
        position = tour[np.uint64(step)]
        other = across[np.uint32(position)]
        closes = 1 if (begin <= other) & (other < step) else 0
        side, sign = position ^ closes, 1 - 2 * closes
        lone, total, squares = lone + sign, total + sign * side, squares + sign * side * side
        if lone == 2 and not total & 1:
            apart = int(math.sqrt(2 * squares - total * total) + 0.5)
            _mark(codes, pair_code(members[(total - apart) >> 2], members[(total + apart) >> 2]))


@borrowing
def _mark(codes: Ints, code: int) -> None:
    low, high = 0, len(codes) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if abs(codes[middle]) < code else (low, middle)
    if codes[low] == code:
        codes[low] = -code


@borrowing
def _keep_sorting(
    mate: Ints, with_hurdles: int, piece: Ints, rank: Ints, trial: Survey, codes: Ints
) -> int:
    """Drop the suspects that do not sort. `with_hurdles` is the distance, or 0 without any."""
    alone, kept = diagram_distance(piece, trial), 0
    for code in codes:
        codes[kept] = abs(code)
        left, right = pair_of(-code)
        kept += (
            code > 0
            or distance_after(piece, pair_code(rank[left], rank[right]), trial) < alone
            # A new bad component is harmless if it replaces a hurdle or lies between two.
            or (with_hurdles > 0 and distance_after(mate, -code, trial) < with_hurdles)
        )
    return kept


@borrowing
def distance_after(mate: Ints, code: int, survey: Survey) -> int:
    """The distance that a reversal would leave."""
    left, right = pair_of(code)
    reverse(mate, left, right)
    distance = diagram_distance(mate, survey)
    reverse(mate, left, right)
    return distance
