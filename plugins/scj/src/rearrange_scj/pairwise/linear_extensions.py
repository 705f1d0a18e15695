"""Uniform valid orders of cuts and joins, in linear time and without big numbers.

Give each operation a uniform time in [0, 1], on condition that each cut comes before the joins
beside it; sorting by time then gives a uniform valid order. Measure a cut's time from 0 and a
join's from 1, and the condition is x + y <= 1 for all neighbours. Marchal's generator of
alternating permutations draws such a sequence as a Markov chain with steps in proportion to
cos(pi y / 2). Its density is then off by r = cos(pi x_last / 2) / cos(pi x_first / 2). Reversing
half of the sequences makes that (r + 1 / r) / 2, which rejection removes; about 4 in 5 are kept.
A cycle must also close, which half do. We hold sin(pi x / 2)^2, which sorts as x does, so there
is no trigonometry left.
"""

import numpy as np

from rearrange.kernels import borrowing, kernel
from rearrange.plugin import CUT, Bools, Floats, Ints, Random

NOBODY = -1
_TIME_BITS = 46


@borrowing
def walk(first: int, end: int, side: Ints, ends: Ints, holder: Ints) -> tuple[int, int, int]:
    """Follow a component from an operation through one of its ends, as far as it goes.

    `holder[end, side]` is the cut or the join that is made at an end. The result is the number of
    operations passed, the last of them, and its far end.
    """
    passed, last = 0, first
    while True:
        following = holder[end, 1 - side[last]]
        if following in (NOBODY, first):
            return passed, last, end
        passed, last = passed + 1, following
        end = ends[last, 0] + ends[last, 1] - end


@borrowing
def _draw_alternating(sequence: Floats, size: int, cycle: bool, rng: Random) -> None:
    while True:
        sequence[0] = np.sin(np.pi / 2 * rng.random()) ** 2
        for index in range(1, size):
            sequence[index] = rng.random() ** 2 * (1 - sequence[index - 1])
        if size == 1:
            return
        first, last = 1 - sequence[0], 1 - sequence[size - 1]
        closes = not cycle or sequence[0] < last
        if closes and rng.random() * (first + last) < 2 * np.sqrt(first * last):
            break
    if rng.random() < 0.5:
        for index in range(size // 2):
            sequence[index], sequence[size - 1 - index] = (
                sequence[size - 1 - index],
                sequence[index],
            )


@borrowing
def _draw_times(
    side: Ints, ends: Ints, made: Ints, holder: Ints, sequence: Floats, times: Floats, rng: Random
) -> None:
    """Give a time to each operation in `made`. `holder` is empty before and after."""
    for row in made:
        holder[ends[row, 0], side[row]] = holder[ends[row, 1], side[row]] = row
    for first in made:
        if holder[ends[first, 0], side[first]] == NOBODY:
            continue
        _, row, end = walk(first, ends[first, 0], side, ends, holder)
        size = 1 + walk(row, ends[row, 0] + ends[row, 1] - end, side, ends, holder)[0]
        _draw_alternating(sequence, size, holder[end, 1 - side[row]] != NOBODY, rng)
        for index in range(size):
            times[row] = sequence[index] if side[row] == CUT else 1 - sequence[index]
            holder[ends[row, 0], side[row]] = holder[ends[row, 1], side[row]] = NOBODY
            end = ends[row, 0] + ends[row, 1] - end
            row = holder[end, 1 - side[row]]


@kernel
def _sort_keys(edge: Ints, side: Ints, ends: Ints, made: Ints, keys: Ints, rng: Random) -> None:
    holder = np.full((2 * len(side), 2), NOBODY)
    sequence, times = np.empty(len(side)), np.empty(len(side))
    for draw in range(len(made)):
        _draw_times(side, ends, made[draw], holder, sequence, times, rng)
        for index, row in enumerate(made[draw]):
            # The last bit puts a cut first if rounding ties it with a join.
            moment = int(times[row] * 2.0 ** (_TIME_BITS - 2)) << 1 | side[row]
            keys[draw, index] = edge[row] << _TIME_BITS | moment


def valid_orders(edge: Ints, side: Ints, ends: Ints, made: Bools, rng: Random) -> Ints:
    """For each column of `made`, its rows by edge, and within an edge in a uniform valid order."""
    draws = made.shape[1]
    rows = np.flatnonzero(made.T).reshape(draws, -1) - len(made) * np.arange(draws)[:, None]
    keys = np.empty(rows.shape, np.int64)
    _sort_keys(edge.astype(np.int64), side.astype(np.int64), ends, rows, keys, rng)
    return np.take_along_axis(rows, np.argsort(keys, axis=1), axis=1)
