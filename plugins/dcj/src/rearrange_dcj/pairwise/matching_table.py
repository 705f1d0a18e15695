"""Draw matchings independently, in proportion to their weights.

The table holds, for each row and each state of the free columns, the logarithm of the total weight
of the ways to match that row and the later ones. A draw goes through the rows and reads its choices
from the table. The table costs rows x states x classes once, and a draw rows x classes.
"""

from typing import NamedTuple

import numpy as np

from rearrange.kernels import internal_inlined, kernel, weighted
from rearrange.plugin import Floats, Ints, Random, current
from rearrange_dcj.pairwise.even_paths import UNMATCHED, EvenPaths, next_state, take

_ENTRIES_PER_CALL = 1_000_000


class MatchingTable(NamedTuple):
    """The table, and what is needed to read it."""

    logs: Floats
    """By row and state."""
    gains: Floats
    """By row and class of columns."""
    counts: Ints
    strides: Ints


def table_entries(paths: EvenPaths) -> int:
    """The size of the table."""
    return (paths.rows.size + 1) * paths.columns.states


def matching_table(paths: EvenPaths) -> MatchingTable:
    """Fill the table, from the last row to the first."""
    rows, states = paths.rows.size, paths.columns.states
    counts, gains = np.array(paths.columns.counts), paths.gains[paths.rows.classes]
    table = MatchingTable(np.zeros((rows + 1, states)), gains, counts, paths.columns.strides)
    free = np.zeros_like(counts)
    for begin in range(0, rows * (states - 1), _ENTRIES_PER_CALL):
        current().check()
        _fill(table, begin, min(begin + _ENTRIES_PER_CALL, rows * (states - 1)), free)
    return table


@kernel
def _fill(table: MatchingTable, begin: int, end: int, free: Ints) -> None:
    """Compute a range of entries. State 0, with no free column, needs no work."""
    logs, counts = table.logs, table.counts
    odds = np.empty(len(counts) + 1)
    for entry in range(begin, end):
        done, earlier = divmod(entry, logs.shape[1] - 1)
        row, state = len(logs) - 2 - done, earlier + 1
        if state == 1:
            free[:] = 0
        next_state(free, counts)
        logs[row, state] = logs[row + 1, state] + np.log(_choices(table, row, state, free, odds))


@internal_inlined
def _choices(table: MatchingTable, row: int, state: int, free: Ints, odds: Floats) -> float:
    """Fill in the odds that the row takes a column of each class, or none. Returns their sum."""
    logs, gains, _, strides = table
    total = odds[len(free)] = 1.0
    for c in range(len(free)):
        odds[c] = 0.0
        if free[c]:
            left = np.exp(logs[row + 1, state - strides[c]] - logs[row + 1, state])
            odds[c] = free[c] * gains[row, c] * left
            total += odds[c]
    return total


@kernel
def draw_matchings(table: MatchingTable, matchings: Ints, rng: Random) -> None:
    """Fill each row of `matchings` with one draw."""
    counts = table.counts
    odds, firsts = np.empty(len(counts) + 1), np.cumsum(counts) - counts
    pool = np.arange(counts.sum())  # The free columns of each class come first in its part.
    for draw in range(len(matchings)):
        free, state = counts.copy(), table.logs.shape[1] - 1
        for row in range(matchings.shape[1]):
            c = weighted(odds, len(odds), _choices(table, row, state, free, odds), rng)
            matchings[draw, row] = UNMATCHED
            if c < len(counts):
                matchings[draw, row] = take(pool, firsts[c], free[c], rng)
                free[c] -= 1
                state -= table.strides[c]
