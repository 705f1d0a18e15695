"""The total weight of all matchings, as an exact fraction.

A state s says how many of the m_c columns of each class c are matched. Let F[s] be the weight of
the matchings in that state, and G_r[s] that of those which leave a given one of the M_r rows of
class r unmatched. With t(r, c) = (m_c - s_c + 1) gain(r, c) G_r[s - e_c],

    s_c F[s] = sum over r of M_r t(r, c)     (some row takes a column of class c)
    G_r[s] = F[s] - sum over c of t(r, c)    (the given row takes one, or none)

The total is the sum of F. The work is states x row classes x column classes, however many rows
there are. It is done modulo several primes at a time, in floats, which the processor multiplies in
vectors; every value stays a whole number below 2^53, so nothing is rounded.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz

from rearrange.breakpoint_graph import MOST_BITS, PRIME_BITS, cycle_scenarios, from_residues
from rearrange.kernels import internal_inlined, kernel
from rearrange.plugin import Floats, Ints, current
from rearrange_dcj import costs
from rearrange_dcj.pairwise.even_paths import EvenPaths, Side, next_state
from rearrange_dcj.pairwise.exchanges import exact_gain

_TABLE_ENTRIES = 8_000_000
"""Fewer primes are taken at a time if G would be larger than this."""
_ENTRIES_PER_CALL = 4_000_000


class _Terms(NamedTuple):
    """The coefficients. A row of `taking` or `counting` is for one class c and one value of s_c,
    and has an entry for each class r and each prime."""

    taking: Floats
    """(m_c - s_c + 1) gain(r, c)."""
    counting: Floats
    """The same, times M_r / s_c."""
    primes: Floats
    """The prime of each entry."""
    counts: Ints
    strides: Ints


def seconds_to_sum(paths: EvenPaths) -> float:
    """The nominal work of `total_weight`."""
    rows, columns = paths.rows, paths.columns
    bits = sum(
        min(count, columns.size) * (distance * math.log2(distance + 1) + 16)
        for side in (rows, columns)
        for distance, count in zip(*side, strict=True)
    )
    if 3 * bits > MOST_BITS:  # The common denominator may be a few times as long as one term's.
        return math.inf
    per_prime = costs.modular_sum(columns.states, len(columns.counts))
    return bits / PRIME_BITS * len(rows.counts) * per_prime


@lru_cache(maxsize=4096)
def total_weight(paths: EvenPaths) -> fmpq:
    """The sum of the weights of all matchings, the empty one included."""
    rows, columns = paths.rows, paths.columns
    gains = []
    for i in rows.distances:
        current().check()
        gains.append([exact_gain(i, j) for j in columns.distances])
    denominator = _common_denominator(gains, rows, columns)
    flat = [gain for row in gains for gain in row]
    inputs = [*(gain.p for gain in flat), *(gain.q for gain in flat), denominator]
    # Letting each column choose a row regardless of the others overcounts.
    overcount = np.log2(1 + np.array(rows.counts) @ paths.gains) @ columns.counts
    bits = denominator.bit_length() + int(overcount) + 2
    lanes = min(max(_TABLE_ENTRIES // (columns.states * len(rows.counts)), 1), 16)
    return fmpq(from_residues(partial(_numerator, paths), inputs, bits, lanes), denominator)


def _common_denominator(gains: Sequence[Sequence[fmpq]], rows: Side, columns: Side) -> fmpz:
    """A small multiple of the denominator of every matching's weight.

    Most of a gain's denominator is its two paths' own numbers of scenarios, and a path is matched
    only once. That bound is the better for long paths, and the plain one for many short ones.
    """
    most = min(rows.size, columns.size)

    def product(factors: Sequence[fmpz], side: Side) -> fmpz:
        powers = (f ** min(count, most) for f, count in zip(factors, side.counts, strict=True))
        return math.prod(powers, start=fmpz(1))

    def clearing(table: Sequence[Sequence[fmpq]]) -> fmpz:
        by_row = [reduce(fmpz.lcm, (entry.q for entry in row)) for row in table]
        by_column = [reduce(fmpz.lcm, (e.q for e in column)) for column in zip(*table, strict=True)]
        return product(by_row, rows).gcd(product(by_column, columns))

    of_rows, of_columns = ([*map(cycle_scenarios, side.distances)] for side in (rows, columns))
    rest = [
        [gain * a * b for gain, b in zip(row, of_columns, strict=True)]
        for row, a in zip(gains, of_rows, strict=True)
    ]
    own = product(of_rows, rows) * product(of_columns, columns)
    return clearing(gains).gcd(own * clearing(rest))


def _numerator(paths: EvenPaths, residues: Ints, primes: Ints) -> Ints:
    """The total weight times its denominator, modulo each prime."""
    terms, states = _terms(paths, residues[:-1], primes), paths.columns.states
    width = len(terms.primes)
    table, total = np.empty((states, width), np.float32), np.ones(len(primes))
    table[0] = 1
    matched = np.zeros(len(terms.counts), np.int64)
    stretch = _ENTRIES_PER_CALL // width + 1
    for begin in range(1, states, stretch):
        current().check()
        _fill(terms, table, begin, min(begin + stretch, states), matched, total)
    numerator: Ints = total.astype(np.int64) * residues[-1] % primes
    return numerator


def _terms(paths: EvenPaths, residues: Ints, primes: Ints) -> _Terms:
    rows, columns = paths.rows, paths.columns
    above, below = np.split(residues, 2)
    gains = (above * _inverses(below, primes) % primes).reshape(len(rows.counts), -1, len(primes))
    counts, classes = np.array(columns.counts), columns.classes
    free = np.cumsum(counts)[classes] - np.arange(len(classes))
    matched = np.repeat((counts[classes] - free + 1)[:, None], len(primes), axis=1)
    taking = gains.swapaxes(0, 1)[classes] * free[:, None, None] % primes
    counting = taking * np.array(rows.counts)[:, None] % primes
    counting = counting * _inverses(matched, primes)[:, None] % primes
    return _Terms(
        taking.reshape(len(classes), -1).astype(float, order="C"),
        counting.reshape(len(classes), -1).astype(float, order="C"),
        np.tile(primes, len(rows.counts)).astype(float),
        counts,
        columns.strides,
    )


@kernel
def _inverses(residues: Ints, primes: Ints) -> Ints:
    """By Fermat's little theorem. Each column has its own prime."""
    inverses = np.empty_like(residues)
    for row in range(len(residues)):
        for lane, prime in enumerate(primes):
            power, square, exponent = 1, residues[row, lane], prime - 2
            while exponent:
                if exponent & 1:
                    power = power * square % prime
                square, exponent = square * square % prime, exponent >> 1
            inverses[row, lane] = power
    return inverses


@kernel
def _fill(terms: _Terms, table: Floats, begin: int, end: int, matched: Ints, total: Floats) -> None:
    """Compute G for a range of states, and add their F to `total`. `matched` follows the state.

    Coefficients are below 2^24 and values at most 2^23, so 63 products can be added exactly.
    """
    taking, counting, primes, counts, strides = terms
    width, lanes = len(primes), len(total)
    reciprocals, sums = 1 / primes, np.empty(width)
    for state in range(begin, end):
        lowest = next_state(matched, counts)
        row, before = counts[:lowest].sum(), state - strides[lowest]
        term = row + matched[lowest] - 1
        for k in range(width):
            sums[k] = _reduced(counting[term, k] * table[before, k], primes[k], reciprocals[k])
        for lane in range(lanes):
            weight = 0.0
            for k in range(lane, width, lanes):
                weight += sums[np.uint32(k)]
            total[lane] = _reduced(total[lane] + weight, primes[lane], reciprocals[lane])
            for k in range(lane, width, lanes):
                sums[np.uint32(k)] = weight
        for c in range(lowest, len(counts)):
            if matched[c]:
                term, before = row + matched[c] - 1, state - strides[c]
                for k in range(width):
                    sums[k] -= taking[term, k] * table[before, k]
            row += counts[c]
        for k in range(width):
            table[state, k] = _reduced(sums[k], primes[k], reciprocals[k])


@internal_inlined
def _reduced(value: float, prime: float, reciprocal: float) -> float:
    """The residue nearest to zero."""
    residue: float = value - prime * np.rint(value * reciprocal)
    return residue
