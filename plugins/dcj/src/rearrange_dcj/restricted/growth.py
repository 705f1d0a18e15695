"""Grow many restricted scenarios side by side: sequential Monte Carlo, one part after another.

A particle holds the unsorted cycles of its part, with each matched pair of paths laid end to end as
one (see `pairwise.scenarios`). Splitting a cycle of L slots at *lag* k, into k and L - k,
multiplies the DCJ count by u(k - 1) u(L - k - 1) / u(L - 1) over the distance left: the split's
*mass*. A particle's weight is multiplied by that, over the chance of drawing the split. The product
over a scenario is the same for all, so the chances affect only the variance.

A step draws a cycle by the odds of its splits at lag 1, then a lag by its mass, and then a split at
that lag by its odds. If any split of a cycle is allowed then one at lag 1 is, so all can be drawn.

Parts interleave by events, and a transposition is one event. So the j-th of a part at distance d,
the J-th of a pair at distance D, takes the factor (d - j + 1) / (D - J + 1).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rearrange.kernels import copy_into, internal, internal_inlined, resample
from rearrange.plugin import Array, Floats, Ints, Random
from rearrange_dcj.restricted.locations import exchange, remove
from rearrange_dcj.restricted.odds import SURE, WHOLE, odds_of, pick, slope_for, weigh

LOCATION, END, MASS, ODDS = range(4)
"""The rows of a particle's entries. Each cycle has an entry for each slot, and then its first
location again, with a mass of 0. `END` is the place of the slot's y among the source's slots, which
stays with the slot. `MASS` is (L - 1) / L, in units of `WHOLE`."""

X_CAP, Y_CAP = 1 << 28, 1 << 29
"""Flags on an end: the slot has a cap of a matched pair of paths. The two caps must not meet."""
RETURNS = 1 << 30
"""A flag on the first end of a choice: this is the second half of a transposition."""

PARTICLE = np.dtype(
    [
        ("log_weight", np.float64),
        ("log_look_ahead", np.float64),
        ("log_debt", np.float64),  # What the caps are expected to cost, for each step left.
        ("odds", np.int64),  # The sum of the row `ODDS`.
        ("size", np.int32),
        ("ring", np.int32),  # The number of points on the ring that is out, or 0.
        ("part_events", np.int32),  # d - j.
        ("events", np.int32),  # D - J.
    ]
)


class ParticleArrays(NamedTuple):
    """The first axis is the particle, or the step and then the particle."""

    records: Array
    entries: Ints
    choices: Ints
    """The ends of the two slots of each split."""
    parents: Ints
    scores: Floats
    families: Ints
    """The first row has the particles with relatives side by side. Three more are workspace."""


@internal
def advance(particles: ParticleArrays, step: int, left: int, u: Floats, rng: Random) -> None:
    """Resample, and let each living particle take a step, with `left` to go in its part."""
    _resample(particles, particles.parents[step], rng)
    for index, record in enumerate(particles.records):
        if record.log_weight > -np.inf:
            entries = particles.entries[index]
            factor = _split(record, entries, left, u, particles.choices[step, index], rng)
            record.log_weight += math.log(factor / left)
            look_ahead(record, entries, left - 1)


@internal
def _resample(particles: ParticleArrays, parents: Ints, rng: Random) -> None:
    """Relatives are resampled side by side, so that rounding never wipes out a large family."""
    records, entries, _, _, scores, families = particles
    order, sources, firsts, regrouped = families[0], families[1], families[2], families[3]
    for place, index in enumerate(order):
        scores[place], firsts[place] = records[index].log_weight + records[index].log_look_ahead, 0
        parents[index] = index
    log_mean = resample(scores, sources, rng)
    if math.isnan(log_mean):
        return
    for place, index in enumerate(order):
        parents[index] = parent = order[sources[place]]
        firsts[sources[place]] += 1
        if parent != index:
            records[index] = records[parent]
            for row in range(4):
                copy_into(entries[index, row], entries[parent, row, : records[parent].size])
        records[index].log_weight = log_mean - records[index].log_look_ahead
    total = 0
    for place in range(len(order)):
        firsts[place], total = total, total + firsts[place]
    for place, index in enumerate(order):
        regrouped[firsts[sources[place]]] = index
        firsts[sources[place]] += 1
    copy_into(order, regrouped)


@internal_inlined
def look_ahead(record: Any, entries: Ints, left: int) -> None:
    """Fill in the odds of the next step, and guess what share of the DCJ scenarios is allowed."""
    record.log_look_ahead = 0.0
    if left:
        locations, slope = entries[LOCATION, : record.size], slope_for(record, left)
        record.odds, penalty = weigh(locations, entries[MASS], entries[ODDS], slope)
        record.log_look_ahead = math.log(record.odds / (SURE * WHOLE * left)) - penalty
        record.log_look_ahead -= record.log_debt * left


@internal_inlined
def close_cycle(entries: Ints, begin: int, length: int) -> int:
    """Give a cycle its masses and its last entry. Returns the place after that."""
    mass = WHOLE - WHOLE // length
    for place in range(begin, begin + length):
        entries[MASS, np.uint32(place)] = mass
    entries[LOCATION, begin + length], entries[MASS, begin + length] = entries[LOCATION, begin], 0
    return begin + length + 1


@internal_inlined
def _split(record: Any, entries: Ints, left: int, u: Floats, choice: Ints, rng: Random) -> float:
    """Draw a split and make it. Returns its mass over its chance."""
    masses, ends = entries[MASS], entries[END]
    begin = end = first = pick(entries[ODDS, : record.size], int(rng.random() * record.odds))
    while begin and masses[begin - 1]:
        begin -= 1
    while masses[end]:
        end += 1
    length, lag = end - begin, 1 if end - begin < 4 else _draw_lag(end - begin, u, rng)
    factor = record.odds * (length - 1) / (length * entries[ODDS, first])
    if lag > 1:
        slope = slope_for(record, left)
        first, share = _redraw_at_lag(entries, begin, length, lag, slope, rng)
        factor = record.odds * (length - 1) / length * share
    second = first + lag - length * (first + lag >= end)
    first, second = min(first, second), max(first, second)
    caps = ends[first] ^ ends[second]
    if factor == 0 or caps >= X_CAP | Y_CAP:
        return 0.0
    choice[0], choice[1] = ends[first] | RETURNS * (record.ring > 0), ends[second]
    ends[first], ends[second] = ends[first] ^ (caps & Y_CAP), ends[second] ^ (caps & Y_CAP)
    locations = entries[LOCATION, : record.size]
    record.ring = exchange(locations, locations[first], locations[second], record.ring)
    if record.ring:
        factor *= record.part_events / record.events
        record.part_events, record.events = record.part_events - 1, record.events - 1
    _divide(record, entries, begin, end, first + 1, second + 1)
    return float(factor)


@internal_inlined
def _draw_lag(length: int, u: Floats, rng: Random) -> int:
    """The masses of all splits of a cycle sum to its distance."""
    share, lag = rng.random() * (length - 1) / length * u[length], 1
    while 2 * (lag + 1) <= length and (share := share - u[lag] * u[length - lag]) >= 0:
        lag += 1
    return lag


@internal
def _redraw_at_lag(
    entries: Ints, begin: int, length: int, lag: int, slope: int, rng: Random
) -> tuple[int, float]:
    """A split's first entry, and the cycle's odds at this lag over those at lag 1 and its own."""
    locations, odds = entries[LOCATION, begin:], entries[ODDS, begin:]
    before = after = 0
    for place in range(length):
        before += odds[place]
        other = place + lag - length * (place + lag >= length)
        odds[place] = odds_of(locations[place], locations[np.uint32(other)], slope)
        after += odds[place]
    if not after:
        return begin, 0.0
    place = pick(odds[:length], int(rng.random() * after))
    return begin + place, after / (before * odds[place])


@internal_inlined
def _divide(record: Any, entries: Ints, begin: int, end: int, cut: int, stop: int) -> None:
    """Make the entries from `cut` to `stop` a cycle of their own, and drop cycles of one slot."""
    inner, outer, size = stop - cut, end - begin - (stop - cut), record.size
    locations = entries[LOCATION, :size]
    if inner == 1:
        record.ring = remove(locations, locations[cut], record.ring)
    else:
        for row in (LOCATION, END):
            copy_into(entries[row, size:], entries[row, cut:stop])
    if outer == 1:
        record.ring = remove(entries[LOCATION, : size + inner], locations[begin], record.ring)
        cut, stop = begin, end + 1
    if inner > 1:
        size = close_cycle(entries, size, inner)
    for row in (LOCATION, END, MASS):
        copy_into(entries[row, cut:], entries[row, stop:size])
    record.size = size - (stop - cut)
    if outer > 1:
        close_cycle(entries, begin, outer)
