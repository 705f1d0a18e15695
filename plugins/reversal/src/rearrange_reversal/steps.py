"""All sorting reversals, in about quadratic time.

Two black edges that one cycle passes in opposite directions make a *split*. A split sorts unless it
raises the penalty, which it can only do by leaving an unoriented component (Siepel). Testing that
takes linear time, so only *suspects* are tested, usually no more of them than there are black
edges. (Swenson, Badr and Sankoff first reached quadratic time by searching for the unsafe splits.)

If the component stays in one piece, it turns unoriented only when the split flips exactly its
backward blocks. If it falls apart, some grey edges that are consecutive in the target come to fill
an interval that holds one of the two black edges. Before the split, those grey edges then touch
exactly two black edges on one side only: the black edges of the split. One pass over all runs of
consecutive grey edges finds them all.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.kernels import internal, internal_inlined, kernel
from rearrange.plugin import Ints
from rearrange_reversal.distance import (
    Records,
    blank_records,
    count_hurdles,
    examine,
    graph_distance,
)
from rearrange_reversal.hurdles import Slots, blank_slots, link_cycles, list_clearing
from rearrange_reversal.layout import extract, group, name_move, pair_code, pair_of, reverse


class StepWorkspace(NamedTuple):
    """A workspace to take a graph apart and to try reversals on it."""

    records: Records
    trial: Records
    slots: Slots
    labels: Ints
    members: Ints
    bounds: Ints
    rank: Ints
    own_mate: Ints
    tour: Ints


@kernel
def step_workspace(edges: int) -> StepWorkspace:
    """A workspace for graphs of up to so many black edges."""
    rows = np.empty((6, 2 * edges + 2), np.int32)
    records, trial, slots = blank_records(edges), blank_records(edges), blank_slots(edges)
    return StepWorkspace(
        records, trial, slots, rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]
    )


class Outlook(NamedTuple):
    """What it takes to list the steps of a graph, now or at any later point of a scenario."""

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
    """Size a graph up, in linear time."""
    edges = len(mate) // 2
    records = blank_records(edges)
    cycle_splits, penalty, runs = examine(mate, records)
    backward, sizes = np.zeros(edges, np.int64), np.zeros(edges, np.int64)
    for edge in range(edges):
        backward[records[edge].cycle] += records[edge].direction
        sizes[records[edge].component] += 1
    pairs = splits = work = 0
    for edge in range(edges):
        if records[edge].cycle == edge:
            length = records[edge].length
            pairs += length * (length - 1) // 2
            splits += backward[edge] * (length - backward[edge])
            work += sizes[edge] ** 2
    fortress = count_hurdles(records, runs)[0] < penalty
    most_steps = edges * (edges - 1) // 2 if runs > 1 else pairs
    return Outlook(cycle_splits + penalty, penalty, fortress, most_steps, splits, work)


@kernel
def sorting_codes(mate: Ints, capacity: int) -> Ints:
    """The sorting reversals. If there are `capacity` of them, there may be more."""
    codes = np.empty(capacity, np.int64)
    return codes[: list_steps(mate, step_workspace(len(mate) // 2), codes)]


@kernel
def moves_of(points: Ints, codes: Ints) -> Ints:
    """Reversals of one genome, as rows of moves."""
    moves = np.empty((len(codes), 4), np.int32)
    for row in range(len(codes)):
        left, right = pair_of(codes[row])
        name_move(points, left, right, moves[row])
    return moves


@internal
def list_steps(mate: Ints, workspace: StepWorkspace, codes: Ints) -> int:
    """Fill `codes`, which has room for every split, with the sorting reversals, and count them."""
    records = workspace.records[: len(mate) // 2]
    splits, penalty, runs = examine(mate, records)
    link_cycles(records)
    for edge in range(len(records)):
        workspace.labels[edge] = records[edge].component if mate[2 * edge] != 2 * edge + 1 else -1
    found = 0
    for number in range(
        group(workspace.labels[: len(records)], workspace.members, workspace.bounds)
    ):
        members = workspace.members[workspace.bounds[number] : workspace.bounds[number + 1]]
        listed = codes[found : found + list_splits(members, records, codes[found:])]
        # A split of three black edges leaves no unoriented component.
        if len(members) > 3 and len(listed):
            own_mate = workspace.own_mate[: 2 * len(members)]
            extract(mate, members, workspace.rank, own_mate)
            _mark_suspects(
                own_mate, members, workspace.tour[: len(own_mate)], workspace.labels, listed
            )
            with_hurdles = splits + penalty if penalty else 0
            found += _keep_sorting(
                mate, with_hurdles, own_mate, workspace.rank, workspace.trial, listed
            )
        else:
            found += len(listed)
    if penalty:
        found += list_clearing(records, runs, workspace.slots, workspace.trial, codes[found:])
    return found


@internal
def list_splits(members: Ints, records: Records, codes: Ints) -> int:
    """Fill `codes` with the splits from these black edges, in order. Needs `link_cycles`."""
    found = 0
    for left in members:
        right, direction = records[left].link, records[left].direction
        while right >= 0 and found < len(codes):
            other = records[np.uint32(right)]
            codes[np.uint64(found)] = pair_code(left, right)
            found, right = found + (other.direction ^ direction), other.link
    return found


@internal
def _mark_suspects(own_mate: Ints, members: Ints, tour: Ints, across: Ints, codes: Ints) -> None:
    """Negate the splits of one component that might leave an unoriented one.

    `tour` gets the positions in the order of the target, and `across` the step of the tour at the
    other side of each position's black edge.
    """
    if len(codes) <= len(members):
        for index in range(len(codes)):
            codes[index] = -codes[index]
        return
    position, lowest, highest = 0, len(own_mate), 0
    for step in range(len(own_mate)):
        tour[step], across[position ^ 1] = position, step
        if (position ^ step) & 1:  # An end of a backward block.
            lowest, highest = min(lowest, position), max(highest, position)
        position = position - 1 + 2 * (position & 1) if step & 1 else own_mate[position]
    _mark(codes, pair_code(members[lowest >> 1], members[highest >> 1]))
    for begin in range(0, len(own_mate), 2):
        _mark_closers(begin, tour, across, members, codes)


@internal_inlined
def _mark_closers(begin: int, tour: Ints, across: Ints, members: Ints, codes: Ints) -> None:
    """Grow a run of grey edges, keeping the number, sum and sum of squares of its lone sides."""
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


@internal
def _mark(codes: Ints, code: int) -> None:
    low, high = 0, len(codes) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if abs(codes[middle]) < code else (low, middle)
    if codes[low] == code:
        codes[low] = -code


@internal
def _keep_sorting(
    mate: Ints, with_hurdles: int, own_mate: Ints, rank: Ints, trial: Records, codes: Ints
) -> int:
    """Drop the suspects that do not sort. `with_hurdles` is the distance, or 0 without any."""
    alone, kept = graph_distance(own_mate, trial), 0
    for code in codes:
        codes[kept] = abs(code)
        left, right = pair_of(-code)
        kept += (
            code > 0
            or distance_after(own_mate, pair_code(rank[left], rank[right]), trial) < alone
            # A new unoriented component is harmless if it replaces a hurdle or lies between two.
            or (with_hurdles > 0 and distance_after(mate, -code, trial) < with_hurdles)
        )
    return kept


@internal
def distance_after(mate: Ints, code: int, records: Records) -> int:
    """The distance that a reversal would leave."""
    left, right = pair_of(code)
    reverse(mate, left, right)
    distance = graph_distance(mate, records)
    reverse(mate, left, right)
    return distance
