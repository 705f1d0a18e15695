"""Propose reversals in proportion to the DCJ scenarios that they leave.

With u as in `rearrange.theory.cycles`, splitting a cycle of L black edges at *lag* k, into k and L
- k, multiplies the DCJ count by a factor proportional to u(k - 1) u(L - k - 1) / u(L - 1): the
split's *mass*. Most mass lies at the smallest lags. Those are summed exactly, in one pass. The
rest, the *tail*, are taken to be equally often reversals, and a weight corrects for that once a lag
is drawn. So a step costs linear time, where summing over all pairs of black edges would take
quadratic time.

A genome is held as its cycles of two or more black edges, one after another. For each black edge,
in the order of the cycle, an *entry* is the position at which the cycle enters it.
"""

from typing import NamedTuple

import numpy as np

from rearrange.breakpoint_graph import log_u
from rearrange.kernels import below, copy_into, internal, internal_inlined
from rearrange.plugin import Array, Floats, Ints, Random
from rearrange_reversal.distance import Records
from rearrange_reversal.layout import mirror, pair_code

CYCLE = np.dtype([("length", np.int64), ("mass", np.float64)])
MOST_EDGES = 2**15 - 1
"""Four counters of 16 bits share one integer."""

_LAGS = 3
_TALLIES = np.array(
    [
        sum(((bits ^ bits >> lag) & 1) << 16 * lag for lag in range(1, _LAGS + 1)) + (bits & 1)
        for bits in range(2 << _LAGS)
    ]
)
"""From the directions of four black edges in a row: the last, and which lags are splits."""


class SplitMasses(NamedTuple):
    """The masses of splits, by the length of the cycle."""

    u: Floats
    """u(L - 1) / e^L, which stays within the range of a float."""
    masses: Floats
    """Column k: the mass for each black edge whose split at lag k is a reversal. Column 0: the mean
    mass of a split in the tail."""


def split_masses(edges: int) -> SplitMasses:
    """The masses for cycles of up to so many black edges."""
    lengths = np.arange(edges + _LAGS + 1)
    u = np.exp(log_u(np.maximum(lengths - 1, 0)) - lengths)
    masses = np.zeros((len(lengths), _LAGS + 1))
    for lag in range(1, _LAGS + 1):
        long = lengths[2 * lag :]
        masses[long, lag] = u[lag] * u[long - lag] / u[long] / np.where(long == 2 * lag, 2, 1)
    long = lengths[2 * _LAGS + 2 :]
    tail = long - 1 - long * masses[long].sum(axis=1)  # All of a cycle's masses sum to L - 1.
    masses[long, 0] = tail / (long * (long - 2 * _LAGS - 1) / 2)
    return SplitMasses(u, masses)


@internal_inlined
def _splits_by_lag(entries: Ints) -> tuple[int, int, int, int]:
    """How many splits of a cycle are reversals: in the tail, and at the lags 1, 2 and 3."""
    length = len(entries)
    bits = (entries[length - 3] & 1) << 2 | (entries[length - 2] & 1) << 1 | entries[length - 1] & 1
    tally = 0
    for index in range(length):
        bits = 2 * bits + (entries[index] & 1)
        tally += _TALLIES[np.uint64(bits & 15)]
    backward, one, two, three = (
        tally & 0xFFFF,
        tally >> 16 & 0xFFFF,
        tally >> 32 & 0xFFFF,
        tally >> 48,
    )
    return backward * (length - backward) - one - two - three, one, two, three


@internal
def weigh_cycles(entries: Ints, cycles: Array, masses: Floats) -> float:
    """Fill in the mass of each cycle's reversals, and return the sum."""
    total, begin = 0.0, 0
    for cycle in cycles:
        length = cycle.length
        if length == 2:
            cycle.mass = (entries[begin] ^ entries[begin + 1]) & 1
        else:
            tail, one, two, three = _splits_by_lag(entries[begin : begin + length])
            row = masses[length]
            cycle.mass = tail * row[0] + one * row[1] + two * row[2] + three * row[3]
        total, begin = total + cycle.mass, begin + length
    return total


@internal
def split_some_cycle(
    entries: Ints, cycles: Array, count: int, total: float, tables: SplitMasses, rng: Random
) -> tuple[int, int, float]:
    """Draw a reversal and make it. `entries` holds `count` cycles, whose masses sum to `total`.

    Returns its code, the new number of cycles, and the correction, which is 0 if it found none.
    """
    share, chosen, begin, passed = rng.random() * total, 0, 0, 0
    for index in range(count):
        if share >= 0 and cycles[index].mass > 0:
            chosen, begin, share = index, passed, share - cycles[index].mass
        passed += cycles[index].length
    length = cycles[chosen].length
    cycle = entries[begin : begin + length]
    lag, correction = _draw_lag(cycle, share + cycles[chosen].mass, tables, rng)
    if correction == 0:
        return 0, count, 0.0
    first = second = 0
    while not (cycle[first] ^ cycle[second]) & 1:
        first = below(length, rng)
        second = first + lag - length * (first + lag >= length)
    first, second = min(first, second), max(first, second)
    left, right = min(cycle[first], cycle[second]) >> 1, max(cycle[first], cycle[second]) >> 1
    mirror(entries[:passed], left, right)
    count = _divide(entries, passed, begin + first + 1, begin + second + 1, cycles, chosen, count)
    return pair_code(left, right), count, correction


@internal_inlined
def _draw_lag(cycle: Ints, share: float, tables: SplitMasses, rng: Random) -> tuple[int, float]:
    """A lag and its correction. `share` is uniform below the cycle's mass."""
    length, u = len(cycle), tables.u
    if length <= 3:
        return 1, 1.0
    splits, masses, lag = _splits_by_lag(cycle), tables.masses[length], 0
    for candidate in range(_LAGS + 1):
        if share >= 0 and splits[candidate] * masses[candidate] > 0:
            lag, share = candidate, share - splits[candidate] * masses[candidate]
    if lag:
        return lag, 1.0
    pairs = length * (length - 2 * _LAGS - 1) / 2
    share, lag = rng.random() * masses[0] * pairs / length * u[length], _LAGS + 1
    while 2 * (lag + 1) <= length and (share := share - u[lag] * u[length - lag]) >= 0:
        lag += 1
    found = _differing(cycle[lag:], cycle) + _differing(cycle[:lag], cycle[length - lag :])
    return lag, found / length * pairs / splits[0]


@internal_inlined
def _differing(some: Ints, others: Ints) -> int:
    found = 0
    for index in range(len(some)):
        found += (some[index] ^ others[index]) & 1
    return found


@internal_inlined
def _divide(
    entries: Ints, size: int, begin: int, end: int, cycles: Array, chosen: int, count: int
) -> int:
    """Make `entries[begin:end]` a cycle of its own, and drop cycles of one black edge.

    `entries` has room for twice the black edges.
    """
    inner, outer = end - begin, cycles[chosen].length - (end - begin)
    if inner > 1:
        copy_into(entries[size:], entries[begin:end])
        cycles[count].length, count, size = inner, count + 1, size + inner
    cycles[chosen].length = outer
    if outer == 1:
        begin, count = begin - 1, count - 1
        for index in range(chosen, count):
            cycles[index].length = cycles[index + 1].length
    copy_into(entries[begin:], entries[end:size])
    return count


@internal
def write_grey_edges(entries: Ints, cycles: Array, mate: Ints) -> None:
    """The graph that has these cycles."""
    for position in range(len(mate)):
        mate[position] = position ^ 1
    begin = 0
    for cycle in cycles:
        leaving = entries[begin + cycle.length - 1] ^ 1
        for entry in entries[begin : begin + cycle.length]:
            mate[np.uint32(entry)], mate[np.uint32(leaving)] = leaving, entry
            leaving = entry ^ 1
        begin += cycle.length


@internal
def read_cycles(mate: Ints, records: Records, entries: Ints, cycles: Array) -> int:
    """The reverse of `write_grey_edges`, for an examined graph. Returns the number of cycles."""
    count = size = 0
    for edge in range(len(mate) // 2):
        if records[edge].cycle == edge and records[edge].length > 1:
            cycles[count].length, count = records[edge].length, count + 1
            entry = 2 * edge
            for _ in range(records[edge].length):
                entries[size], size, entry = entry, size + 1, mate[entry ^ 1]
    return count
