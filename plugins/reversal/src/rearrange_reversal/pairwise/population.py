"""Grow many scenarios of one part side by side: sequential Monte Carlo.

Each particle draws its next reversal from the guide, and its weight is multiplied by what that
reversal contributes to the DCJ count, over the chance of drawing it. Weighted like this, a particle
that ends sorted stands for the same number of scenarios whichever scenario it took. A particle that
leaves a bad component cannot end sorted, and dies later by itself.

While hurdles remain, a step cuts or merges them with about the chance that the next step of a
uniform scenario does: the share of the distance that is locked in bad components.

Resampling favours particles by their weight times their *promise*, and then divides the promise
out, so that it changes the variance and not the mean. Particles with different penalties are never
compared. The mean weight at the end is an unbiased estimate of scenarios / (distance! prod u).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rearrange.kernels import borrowing, inlined, kernel
from rearrange.plugin import Array, Floats, Ints, Random
from rearrange_reversal.diagram import copy_into
from rearrange_reversal.distance import blank_survey
from rearrange_reversal.hurdles import blank_slots
from rearrange_reversal.pairwise.clearing import Room, clear, inspect
from rearrange_reversal.pairwise.guide import (
    CYCLE,
    Guide,
    read_cycles,
    split_some_cycle,
    weigh_cycles,
    write_chords,
)

_PARTICLE = np.dtype(
    [
        ("log_weight", np.float64),
        ("log_promise", np.float64),
        ("log_hurdles", np.float64),  # About how much the hurdles multiply the DCJ count.
        ("mass", np.float64),
        ("cycles", np.int32),
        ("penalty", np.int32),
        ("locked", np.int64),  # The distance in bad components, at the last inspection.
    ]
)
_FORESIGHT = 1.5
"""The promise is the share of DCJ mass that belongs to reversals, to this power."""
_RESAMPLE_BELOW = 0.9
"""The effective share of the particles."""


class Population(NamedTuple):
    """The first axis is the particle, or the step and then the particle."""

    particles: Array
    entries: Ints
    cycles: Array
    codes: Ints
    """The reversal that each particle made."""
    parents: Ints
    """The particle that it was copied from just before."""


def blank_population(size: int, gaps: int, distance: int) -> Population:
    """Room for so many particles."""
    return Population(
        np.empty(size, _PARTICLE),
        np.empty((size, 2 * gaps), np.int32),
        np.empty((size, gaps // 2 + 1), CYCLE),
        np.empty((distance, size), np.int64),
        np.empty((distance, size), np.int32),
    )


@kernel
def grow(
    start: Ints, herd: Population, guide: Guide, room_for: int, begin: int, end: int, rng: Random
) -> None:
    """Take the steps from `begin` to `end`. `room_for` bounds the number of cuts and merges."""
    gaps, (distance, size) = len(start) // 2, herd.codes.shape
    clearing, surveys = np.empty(room_for, np.int64), (blank_survey(gaps), blank_survey(gaps))
    room = Room(start.copy(), surveys[0], surveys[1], blank_slots(gaps), clearing, np.empty(gaps))
    members, weights = np.empty((2, size), np.int32), np.empty(size)
    if begin == 0:
        _begin(herd, guide, room)
    for step in range(begin, end):
        _resample(herd, herd.parents[step], members[0], members[1], weights, rng)
        _step(herd, step, distance - step, guide, room, rng)


@borrowing
def _begin(herd: Population, guide: Guide, room: Room) -> None:
    first, distance = herd.particles[0], len(herd.codes)
    first.log_weight = 0.0
    inspect(first, distance, room.mate, room.survey, room.ease)
    first.cycles = read_cycles(room.mate, room.survey, herd.entries[0], herd.cycles[0])
    _weigh(first, herd.entries[0], herd.cycles[0], distance, guide.masses)
    for other in range(1, len(herd.particles)):
        _copy(herd, other, other - 1)


@borrowing
def _step(herd: Population, step: int, left: int, guide: Guide, room: Room, rng: Random) -> None:
    """Move each living particle, which has `left` steps to go."""
    for index in range(len(herd.particles)):
        particle, entries, cycles = herd.particles[index], herd.entries[index], herd.cycles[index]
        if particle.log_weight == -np.inf:
            continue
        clearing = min(particle.locked / left, 0.9) if particle.mass > 0 else 1.0
        if particle.penalty and rng.random() < clearing:
            write_chords(entries, cycles[: particle.cycles], room.mate)
            code, factor = clear(particle, left, guide.u, room, rng)
            particle.cycles = read_cycles(room.mate, room.survey, entries, cycles)
            factor /= clearing
        else:
            code, particle.cycles, factor = split_some_cycle(
                entries, cycles, particle.cycles, particle.mass, guide, rng
            )
            factor *= particle.mass / (1 - clearing)
        herd.codes[step, index] = code
        particle.log_weight += math.log(factor / left)
        if left > 1:
            _weigh(particle, entries, cycles, left - 1, guide.masses)


@inlined
def _weigh(particle: Any, entries: Ints, cycles: Array, left: int, masses: Floats) -> None:
    particle.mass = weigh_cycles(entries, cycles[: particle.cycles], masses)
    particle.log_promise = particle.log_hurdles
    if particle.penalty:  # As if half of the mass in the bad components were that of reversals.
        particle.log_promise += _FORESIGHT * math.log((particle.mass + particle.locked / 2) / left)
    elif particle.mass > 0:
        particle.log_promise += _FORESIGHT * math.log(particle.mass / left)
    else:
        particle.log_weight = -np.inf


@borrowing
def _copy(herd: Population, new: int, old: int) -> None:
    herd.particles[new] = herd.particles[old]
    size = 0
    for index in range(herd.particles[old].cycles):
        herd.cycles[new, index] = herd.cycles[old, index]
        size += herd.cycles[old, index].length
    copy_into(herd.entries[new], herd.entries[old, :size])


@borrowing
def _resample(
    herd: Population, parents: Ints, members: Ints, copies: Ints, weights: Floats, rng: Random
) -> None:
    """Resample the particles of each penalty among themselves. The dead join the nearest."""
    particles, lowest, highest = herd.particles, np.iinfo(np.int32).max, 0
    for index in range(len(particles)):
        parents[index] = index
        if particles[index].log_weight > -np.inf:
            penalty = particles[index].penalty
            lowest, highest = min(lowest, penalty), max(highest, penalty)
    for penalty in range(lowest, highest + 1):
        count = 0
        for index in range(len(particles)):
            members[count] = index
            count += penalty == min(max(particles[index].penalty, lowest), highest)
        log_mean = _offspring(particles, members[:count], copies, weights, rng)
        if not math.isnan(log_mean):
            _breed(herd, members[:count], copies, log_mean, parents)


@borrowing
def _offspring(
    particles: Array, members: Ints, copies: Ints, weights: Floats, rng: Random
) -> float:
    """Systematic resampling. Returns the log of the mean promised weight, or NaN to do nothing."""
    count, largest = len(members), -np.inf
    for place in range(count):
        weights[place] = (
            particles[members[place]].log_weight + particles[members[place]].log_promise
        )
        largest = max(largest, weights[place])
    total = squares = 0.0
    for place in range(count):
        weights[place] = math.exp(weights[place] - largest)
        total, squares = total + weights[place], squares + weights[place] ** 2
    if not total**2 < _RESAMPLE_BELOW * count * squares:
        return np.nan
    offset, running, placed = rng.random(), 0.0, 0
    for place in range(count):
        running += weights[place]
        copies[place] = min(int(running / total * count + offset), count) - placed
        placed += copies[place]
    return largest + math.log(total / count)


@inlined
def _breed(herd: Population, members: Ints, copies: Ints, log_mean: float, parents: Ints) -> None:
    """Survivors stay where they are, and their copies take the places of the rest."""
    free = 0
    for place in range(len(members)):
        old = members[place]
        if copies[place]:
            herd.particles[old].log_weight = log_mean - herd.particles[old].log_promise
        for _ in range(1, copies[place]):
            while copies[free]:
                free += 1
            _copy(herd, members[free], old)
            parents[members[free]], free = old, free + 1


@kernel
def lineages(herd: Population, chosen: Ints) -> tuple[Ints, Ints]:
    """The scenarios of some finished particles, and the first particle that each descends from."""
    distance = len(herd.codes)
    codes, founders = np.empty((len(chosen), distance), np.int64), chosen.copy()
    for step in range(distance - 1, -1, -1):
        for row in range(len(chosen)):
            codes[row, step] = herd.codes[step, founders[row]]
            founders[row] = herd.parents[step, founders[row]]
    return codes, founders
