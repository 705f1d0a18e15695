"""Fast stretches for the core's window chain.

A window is sorted as a pair of its own, from the genome before it to the genome after it. Unless
hurdles can be merged, that pair needs only the black edges in which the two differ.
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
from rearrange.plugin import Array, Budget, Floats, Ints, Random, Stretches
from rearrange_reversal import costs
from rearrange_reversal.layout import flip, pair_code, pair_of, perform, reverse
from rearrange_reversal.pairwise.compact import CompactPair
from rearrange_reversal.replaying import rejoin
from rearrange_reversal.steps import StepWorkspace, list_steps, step_workspace


class ReversalStretches(Stretches):
    """A row of a scenario is a move."""

    def __init__(self, compact: CompactPair, width: int | None, budget: Budget) -> None:
        self.compact, self.distance = compact, compact.outlook.distance
        widest = np.array([max(1, min(width or self.distance, self.distance))])
        compact.check_cost(self.seconds(widest)[0], budget)

    def seconds(self, widths: Ints) -> Floats:
        listings = 2 * (1 - 1 / widths) * self.compact.listing_seconds(widths)
        return self.distance * (listings + costs.WINDOW_EDGE * self.compact.graph.edges)

    def first(self, rng: Random) -> Array:
        from rearrange_reversal.pairwise.sorting import sorting_moves

        moves = sorting_moves(self.compact.graph, rng)
        if self.distance and self.seconds(np.array([self.distance]))[0] < costs.SCATTERING:
            moves, _ = self.redraw(moves, np.array([0, self.distance]), rng)
        return moves

    def redraw(self, scenario: Array, bounds: Ints, rng: Random) -> tuple[Array, Floats]:
        outlook, edges = self.compact.outlook, self.compact.graph.edges
        return _redraw(scenario, bounds, edges, outlook.most_steps + 1, outlook.penalty > 1, rng)

    def operations(self, scenarios: Array) -> Ints:
        return self.compact.operations(scenarios)


class _Pair(NamedTuple):
    """A window's own graph."""

    points: Ints
    mate: Ints


@kernel
def _redraw(
    moves: Ints, bounds: Ints, edges: int, capacity: int, whole: bool, rng: Random
) -> tuple[Ints, Floats]:
    proposal, gains = moves.copy(), np.zeros(len(bounds) - 1)
    workspace, codes, rows = (
        step_workspace(edges),
        np.empty(capacity, np.int64),
        np.empty((7, 2 * edges), np.int32),
    )
    points, ahead, where = rows[0], rows[1], rows[2]
    for point in range(2 * edges):
        points[point], ahead[point] = point, point ^ 1
    for window in range(len(gains)):
        begin, end = bounds[window], bounds[window + 1]
        for step in range(begin, end):
            rejoin(ahead, moves[step])
        size = _draw_pair(points, ahead, whole, where, _Pair(rows[3], rows[4]))
        old, new = _Pair(rows[3, :size], rows[4, :size]), _Pair(rows[5, :size], rows[6, :size])
        copy_into(new.points, old.points)
        copy_into(new.mate, old.mate)
        gains[window] = _gain(
            old, moves[begin:end], new, proposal[begin:end], workspace, codes, rng
        )
        for step in range(begin, end):
            left, right = pair_of(_code_of(moves[step], points))
            flip(points, left, right)
    return proposal, gains


@internal
def _draw_pair(points: Ints, ahead: Ints, whole: bool, where: Ints, pair: _Pair) -> int:
    """The graph from an order of points to the adjacencies `ahead`. Returns its size."""
    size = 0
    for position in range(0, len(points), 2):
        x, y = points[position], points[position + 1]
        if whole or ahead[x] != y:
            pair.points[size], pair.points[size + 1], where[x], where[y] = x, y, size, size + 1
            size += 2
    for position in range(size):
        pair.mate[position] = where[ahead[pair.points[position]]]
    return size


@internal
def _gain(
    old: _Pair,
    moves: Ints,
    new: _Pair,
    proposal: Ints,
    workspace: StepWorkspace,
    codes: Ints,
    rng: Random,
) -> float:
    """Follow the old stretch and draw a new one. The first and last step counts cancel."""
    gain = 0.0
    for step in range(len(moves)):
        count = list_steps(new.mate, workspace, codes)
        perform(new.points, new.mate, codes[below(count, rng)], proposal[step])
        if 0 < step < len(moves) - 1:
            gain += math.log(count / list_steps(old.mate, workspace, codes))
        left, right = pair_of(_code_of(moves[step], old.points))
        flip(old.points, left, right)
        reverse(old.mate, left, right)
    return gain


@internal_inlined
def _code_of(move: Ints, points: Ints) -> int:
    """The black edges of a move."""
    a, c, left, right = move[0], move[2], 0, 0
    for position in range(len(points)):
        left |= position if points[position] == a else 0
        right |= position if points[position] == c else 0
    return pair_code(min(left, right) >> 1, max(left, right) >> 1)
