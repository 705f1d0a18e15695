"""Uniform scenarios from a finished table.

Each part takes a sorting reversal in proportion to the scenarios that begin with it, and falls into
smaller parts. The times of the steps are shuffled once and dealt out to the parts, which
interleaves them uniformly.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.kernels import (
    below,
    copy_into,
    internal,
    internal_inlined,
    kernel,
)
from rearrange.plugin import Ints, Random
from rearrange_reversal.layout import (
    extract,
    flip,
    name_move,
    pair_code,
    pair_of,
    reverse,
)
from rearrange_reversal.pairwise.parts import Parts, find_parts, lift
from rearrange_reversal.pairwise.table import (
    PartTable,
    TableWorkspace,
    list_candidates,
    log_weight,
    table_workspace,
)


class _Hand(NamedTuple):
    """The parts that one draw has yet to sort, and the times that they will use."""

    points: Ints
    mate: Ints
    spare: Ints
    times: Ints
    stack: Ints
    """Rows: where a part's positions begin and end, and where its times do."""


@kernel
def draw_moves(
    parts: Parts, table: PartTable, edges: int, steps: int, moves: Ints, rng: Random
) -> None:
    """Fill `moves`, whose axes are draw, step and extremity, with uniform scenarios."""
    scratch, distance = table_workspace(edges, steps), moves.shape[1]
    rows = np.empty((3, len(parts.mate)), np.int32)
    times, stack = np.empty(distance, np.int32), np.empty((distance, 4), np.int64)
    hand = _Hand(rows[0], rows[1], rows[2], times, stack)
    for draw in range(len(moves)):
        _draw(parts, table, scratch, hand, moves[draw], rng)


@internal
def _draw(
    parts: Parts, table: PartTable, scratch: TableWorkspace, hand: _Hand, moves: Ints, rng: Random
) -> None:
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
        left, right = pair_of(_choose(hand.mate[begin:end], table, scratch, rng))
        name_move(hand.points[begin:end], left, right, moves[times[first]])
        flip(hand.points[begin:end], left, right)
        reverse(hand.mate[begin:end], left, right)
        top += _push_parts(begin, end, first + 1, scratch, hand, stack[top:])


@internal_inlined
def _swap_earliest(times: Ints) -> None:
    """Bring the least to the front by one exchange, which leaves the rest in uniform order."""
    earliest = 0
    for index in range(len(times)):
        earliest = index if times[index] < times[earliest] else earliest
    times[0], times[earliest] = times[earliest], times[0]


@internal_inlined
def _push(row: Ints, begin: int, end: int, first: int, distance: int) -> None:
    row[0], row[1], row[2], row[3] = begin, end, first, first + distance


@internal
def _push_parts(
    begin: int, end: int, first: int, scratch: TableWorkspace, hand: _Hand, rows: Ints
) -> int:
    """Put the parts of a stretch of the hand in its place, and stack them."""
    mate, points = scratch.mate[: end - begin], hand.spare[: end - begin]
    copy_into(mate, hand.mate[begin:end])
    copy_into(points, hand.points[begin:end])
    _, parts = find_parts(mate, scratch.workspace)
    for part in range(parts):
        distance = lift(
            points, mate, part, scratch.workspace, hand.points[begin:], hand.mate[begin:]
        )
        end = begin + 2 * (scratch.workspace.bounds[part + 1] - scratch.workspace.bounds[part])
        _push(rows[part], begin, end, first, distance)
        begin, first = end, first + distance
    return parts


@internal
def _choose(mate: Ints, table: PartTable, scratch: TableWorkspace, rng: Random) -> int:
    """A sorting reversal, in proportion to the scenarios that begin with it."""
    workspace = scratch.workspace
    found, distance = list_candidates(mate, workspace, scratch.codes, scratch.widths)
    whole = log_weight(mate, scratch.rings, table)
    share, chosen = rng.random() * distance, 0
    for code in scratch.codes[:found]:
        left, right = pair_of(code)
        reverse(mate, left, right)
        after, parts = find_parts(mate, workspace)
        if after < distance:
            term = -whole
            for part in range(parts):
                members = workspace.members[workspace.bounds[part] : workspace.bounds[part + 1]]
                if len(members) > 2:
                    extract(mate, members, workspace.rank, workspace.own_mate)
                    term += log_weight(workspace.own_mate[: 2 * len(members)], scratch.rings, table)
            share, chosen = (
                share - scratch.widths[left] * scratch.widths[right] * math.exp(term),
                code,
            )
        reverse(mate, left, right)
        if share < 0:
            break
    left, right = pair_of(chosen)
    return pair_code(
        left + below(scratch.widths[left], rng), right + below(scratch.widths[right], rng)
    )
