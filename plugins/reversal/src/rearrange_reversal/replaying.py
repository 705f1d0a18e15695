"""Follow given or random reversals along a chromosome."""

import numpy as np

from rearrange.kernels import below, copy_into, internal_inlined, kernel
from rearrange.plugin import CUT, TELOMERE, Ints, Random
from rearrange_reversal.layout import (
    flip,
    lay_out,
    mirror,
    name_move,
    pair_of,
)


@kernel
def laid_out(partners: Ints) -> tuple[Ints, Ints]:
    """A genome's points, and the position of each extremity."""
    points, where = np.empty(len(partners) + 2, np.int32), np.empty(len(partners) + 2, np.int32)
    return points[: lay_out(partners, points, where)], where


@kernel
def named_moves(points: Ints, scenarios: Ints) -> Ints:
    """Scenarios from one order of points, given as rows of codes, as moves."""
    draws, steps = scenarios.shape
    moves, order = np.empty((draws, steps, 4), np.int32), np.empty(len(points), np.int32)
    for draw in range(draws):
        copy_into(order, points)
        for step in range(steps):
            left, right = pair_of(scenarios[draw, step])
            name_move(order, left, right, moves[draw, step])
            flip(order, left, right)
    return moves


@internal_inlined
def rejoin(partners: Ints, move: Ints) -> None:
    """Make a move on a table of partners."""
    a, b, c, d = move[0], move[1], move[2], move[3]
    partners[a], partners[c], partners[b], partners[d] = c, a, d, b


@kernel
def random_moves(points: Ints, steps: int, rng: Random) -> Ints:
    """Apply uniform reversals to the points, and return them as moves."""
    moves, edges = np.empty((steps, 4), np.int32), len(points) // 2
    for step in range(steps):
        one, other = below(edges, rng), below(edges - 1, rng)
        left, right = (one, other + 1) if other >= one else (other, one)
        name_move(points, left, right, moves[step])
        flip(points, left, right)
    return moves


@kernel
def edges_cut(where: Ints, scenarios: Ints) -> Ints:
    """The two black edges of each reversal in a batch of scenarios, in the genome of its moment.

    Only one point of each cut is followed, so the cost does not grow with the number of blocks.
    """
    draws, steps, _, width, _ = scenarios.shape
    edges, positions = np.empty((draws, steps, 2), np.int32), np.empty(2 * steps, np.int32)
    for draw in range(draws):
        for step in range(steps):
            positions[2 * step + 1] = where[TELOMERE]  # Operations need not name that cut.
            named = 0
            for slot in range(width):
                x = max(scenarios[draw, step, CUT, slot, 0], scenarios[draw, step, CUT, slot, 1])
                if x >= 0 and named < 2:
                    positions[2 * step + named] = where[x]
                    named += 1
        for step in range(steps):
            one, other = positions[2 * step] >> 1, positions[2 * step + 1] >> 1
            left, right = min(one, other), max(one, other)
            edges[draw, step, 0], edges[draw, step, 1] = left, right
            mirror(positions[2 * step + 2 :], left, right)
    return edges
