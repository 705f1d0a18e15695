"""Follow given or random reversals along a chromosome."""

import numpy as np

from rearrange.kernels import below, borrowing, inlined, kernel
from rearrange.plugin import CUT, TELOMERE, Ints, Random
from rearrange_reversal.diagram import flip, lay_out, mirror, name_move, pair_code, pair_of


@kernel
def laid_out(partners: Ints) -> tuple[Ints, Ints]:
    """A genome's points, and the position of each extremity."""
    points, where = np.empty(len(partners) + 2, np.int32), np.empty(len(partners) + 2, np.int32)
    return points[: lay_out(partners, points, where)], where


@borrowing
def name_moves(points: Ints, codes: Ints, moves: Ints) -> None:
    """Apply reversals to the points one after another, and write them as moves."""
    for step in range(len(codes)):
        left, right = pair_of(codes[step])
        name_move(points, left, right, moves[step])
        flip(points, left, right)


@inlined
def any_pair(size: int, rng: Random) -> tuple[int, int]:
    """Two different numbers below `size`, uniformly, the smaller first."""
    one, other = below(size, rng), below(size - 1, rng)
    return (one, other + 1) if other >= one else (other, one)


@kernel
def random_moves(points: Ints, steps: int, rng: Random) -> Ints:
    """Apply uniform reversals to the points, and return them as moves."""
    codes, moves = np.empty(steps, np.int64), np.empty((steps, 4), np.int32)
    for step in range(steps):
        left, right = any_pair(len(points) // 2, rng)
        codes[step] = pair_code(left, right)
    name_moves(points, codes, moves)
    return moves


@kernel
def gaps_cut(where: Ints, scenarios: Ints) -> Ints:
    """The two gaps of each reversal in a batch of scenarios, in the genome of its moment.

    Only one point of each cut is followed, so the cost does not grow with the number of blocks.
    """
    draws, steps, _, width, _ = scenarios.shape
    gaps, positions = np.empty((draws, steps, 2), np.int32), np.empty(2 * steps, np.int32)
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
            gaps[draw, step, 0], gaps[draw, step, 1] = left, right
            mirror(positions[2 * step + 2 :], left, right)
    return gaps
