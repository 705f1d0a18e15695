"""Uniform scenarios from a finished table.

Each part takes a sorting reversal in proportion to the scenarios that begin with it, and falls into
smaller parts. The times of the steps are shuffled once and dealt out to the parts, which
interleaves them uniformly.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.kernels import below, borrowing, copy_into, inlined, kernel
from rearrange.plugin import Ints, Random
from rearrange_reversal.diagram import (
    extract,
    flip,
    name_move,
    pair_code,
    pair_of,
    reverse,
)
from rearrange_reversal.pairwise.parts import Parts, find_parts, lift
from rearrange_reversal.pairwise.table import Room, Table, blank_room, list_candidates, log_weight


class _Hand(NamedTuple):
    """The parts that one draw has yet to sort, and the times that they will use."""

    points: Ints
    mate: Ints
    spare: Ints
    times: Ints
    stack: Ints
    """Rows: where a part's positions begin and end, and where its times do."""


@kernel
def draw_moves(parts: Parts, table: Table, gaps: int, steps: int, moves: Ints, rng: Random) -> None:
    """Fill `moves`, whose axes are draw, step and extremity, with uniform scenarios."""
    room, distance = blank_room(gaps, steps), moves.shape[1]
    rows = np.empty((3, len(parts.mate)), np.int32)
    times, stack = np.empty(distance, np.int32), np.empty((distance, 4), np.int64)
    hand = _Hand(rows[0], rows[1], rows[2], times, stack)
    for draw in range(len(moves)):
        _draw(parts, table, room, hand, moves[draw], rng)


@borrowing
def _draw(parts: Parts, table: Table, room: Room, hand: _Hand, moves: Ints, rng: Random) -> None:
    """Deal the times out at random. Each part makes its next move at the earliest of its own."""
    times, stack = hand.times, hand.stack
    for time in range(len(times)):
        other = below(time + 1, rng)
        times[time] = times[other]
        times[other] = time
    copy_into(hand.points, parts.points)
    copy_into(hand.mate, parts.mate)
    dealt = 0
    for part in range(len(parts.begins)):
        _push(stack[part], parts.begins[part], parts.ends[part], dealt, parts.distances[part])
        dealt += parts.distances[part]
    top = len(parts.begins)
    while top:
        top -= 1
        begin, end, first, last = stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3]
        _swap_earliest(times[first:last])
        if end - begin == 4:
            name_move(hand.points[begin:end], 0, 1, moves[times[first]])
            continue
        left, right = pair_of(_choose(hand.mate[begin:end], table, room, rng))
        name_move(hand.points[begin:end], left, right, moves[times[first]])
        flip(hand.points[begin:end], left, right)
        reverse(hand.mate[begin:end], left, right)
        top += _push_parts(begin, end, first + 1, room, hand, stack[top:])


@inlined
def _swap_earliest(times: Ints) -> None:
    """Bring the least to the front by one exchange, which leaves the rest in uniform order."""
    earliest = 0
    for index in range(len(times)):
        earliest = index if times[index] < times[earliest] else earliest
    times[0], times[earliest] = times[earliest], times[0]


@inlined
def _push(row: Ints, begin: int, end: int, first: int, distance: int) -> None:
    row[0], row[1], row[2], row[3] = begin, end, first, first + distance


@borrowing
def _push_parts(begin: int, end: int, first: int, room: Room, hand: _Hand, rows: Ints) -> int:
    """Put the parts of a stretch of the hand in its place, and stack them."""
    mate, points = room.mate[: end - begin], hand.spare[: end - begin]
    copy_into(mate, hand.mate[begin:end])
    copy_into(points, hand.points[begin:end])
    _, parts = find_parts(mate, room.bench)
    for part in range(parts):
        distance = lift(points, mate, part, room.bench, hand.points[begin:], hand.mate[begin:])
        end = begin + 2 * (room.bench.bounds[part + 1] - room.bench.bounds[part])
        _push(rows[part], begin, end, first, distance)
        begin, first = end, first + distance
    return parts


@borrowing
def _choose(mate: Ints, table: Table, room: Room, rng: Random) -> int:
    """A sorting reversal, in proportion to the scenarios that begin with it."""
    bench = room.bench
    found, distance = list_candidates(mate, bench, room.codes, room.widths)
    whole = log_weight(mate, room.rings, table)
    share, chosen = rng.random() * distance, 0
    for code in room.codes[:found]:
        left, right = pair_of(code)
        reverse(mate, left, right)
        after, parts = find_parts(mate, bench)
        if after < distance:
            term = -whole
            for part in range(parts):
                members = bench.members[bench.bounds[part] : bench.bounds[part + 1]]
                if len(members) > 2:
                    extract(mate, members, bench.rank, bench.piece)
                    term += log_weight(bench.piece[: 2 * len(members)], room.rings, table)
            share, chosen = share - room.widths[left] * room.widths[right] * math.exp(term), code
        reverse(mate, left, right)
        if share < 0:
            break
    left, right = pair_of(chosen)
    return pair_code(left + below(room.widths[left], rng), right + below(room.widths[right], rng))
