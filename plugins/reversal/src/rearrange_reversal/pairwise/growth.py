"""Grow many scenarios of one part side by side: sequential Monte Carlo.

Each particle draws its next reversal from `splits`, and its weight is multiplied by what that
reversal contributes to the DCJ count, over the chance of drawing it. Weighted like this, a particle
that ends sorted stands for the same number of scenarios whichever scenario it took. A particle that
leaves an unoriented component cannot end sorted, and dies later by itself.

While hurdles remain, a step cuts or merges them with about the chance that the next step of a
uniform scenario does: the share of the distance that is locked in unoriented components.

Resampling favours particles by their weight times their *look-ahead weight*, and then divides that
out, so that it changes the variance and not the mean. Particles with different penalties are never
compared. The mean weight at the end is an unbiased estimate of scenarios / (distance! prod u).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rearrange.kernels import (
    copy_into,
    internal,
    internal_inlined,
    kernel,
    resample,
)
from rearrange.plugin import Array, Floats, Ints, Random
from rearrange_reversal.distance import blank_records
from rearrange_reversal.hurdles import blank_slots
from rearrange_reversal.pairwise.clearing import ClearingWorkspace, clear, inspect
from rearrange_reversal.pairwise.splits import (
    CYCLE,
    SplitMasses,
    read_cycles,
    split_some_cycle,
    weigh_cycles,
    write_grey_edges,
)

_PARTICLE = np.dtype(
    [
        ("log_weight", np.float64),
        ("log_look_ahead", np.float64),
        ("log_hurdles", np.float64),  # About how much the hurdles multiply the DCJ count.
        ("mass", np.float64),
        ("cycles", np.int32),
        ("penalty", np.int32),
        ("locked", np.int64),  # The distance in unoriented components, at the last inspection.
    ]
)
_FORESIGHT = 1.5
"""The look-ahead weight is the share of DCJ mass that belongs to reversals, to this power."""


class ParticleArrays(NamedTuple):
    """The first axis is the particle, or the step and then the particle."""

    particles: Array
    entries: Ints
    cycles: Array
    codes: Ints
    """The reversal that each particle made."""
    parents: Ints
    """The particle that it was copied from just before."""


def blank_arrays(size: int, edges: int, distance: int) -> ParticleArrays:
    """A workspace for so many particles."""
    return ParticleArrays(
        np.empty(size, _PARTICLE),
        np.empty((size, 2 * edges), np.int32),
        np.empty((size, edges // 2 + 1), CYCLE),
        np.empty((distance, size), np.int64),
        np.empty((distance, size), np.int32),
    )


@kernel
def grow(
    start: Ints,
    population: ParticleArrays,
    tables: SplitMasses,
    capacity: int,
    begin: int,
    end: int,
    rng: Random,
) -> None:
    """Take the steps from `begin` to `end`. `capacity` bounds the number of cuts and merges."""
    edges, (distance, size) = len(start) // 2, population.codes.shape
    clearing, both = np.empty(capacity, np.int64), (blank_records(edges), blank_records(edges))
    workspace = ClearingWorkspace(
        start.copy(), both[0], both[1], blank_slots(edges), clearing, np.empty(edges)
    )
    members, scores = np.empty((2, size), np.int32), np.empty(size)
    if begin == 0:
        _begin(population, tables, workspace)
    for step in range(begin, end):
        _resample(population, population.parents[step], members[0], members[1], scores, rng)
        _step(population, step, distance - step, tables, workspace, rng)


@internal
def _begin(population: ParticleArrays, tables: SplitMasses, workspace: ClearingWorkspace) -> None:
    first, distance = population.particles[0], len(population.codes)
    first.log_weight = 0.0
    inspect(first, distance, workspace.mate, workspace.records, workspace.ease)
    first.cycles = read_cycles(
        workspace.mate, workspace.records, population.entries[0], population.cycles[0]
    )
    _weigh(first, population.entries[0], population.cycles[0], distance, tables.masses)
    for other in range(1, len(population.particles)):
        _copy(population, other, other - 1)


@internal
def _step(
    population: ParticleArrays,
    step: int,
    left: int,
    tables: SplitMasses,
    workspace: ClearingWorkspace,
    rng: Random,
) -> None:
    """Move each living particle, which has `left` steps to go."""
    for index in range(len(population.particles)):
        particle, entries, cycles = (
            population.particles[index],
            population.entries[index],
            population.cycles[index],
        )
        if particle.log_weight == -np.inf:
            continue
        clearing = min(particle.locked / left, 0.9) if particle.mass > 0 else 1.0
        if particle.penalty and rng.random() < clearing:
            write_grey_edges(entries, cycles[: particle.cycles], workspace.mate)
            code, factor = clear(particle, left, tables.u, workspace, rng)
            particle.cycles = read_cycles(workspace.mate, workspace.records, entries, cycles)
            factor /= clearing
        else:
            code, particle.cycles, factor = split_some_cycle(
                entries, cycles, particle.cycles, particle.mass, tables, rng
            )
            factor *= particle.mass / (1 - clearing)
        population.codes[step, index] = code
        particle.log_weight += math.log(factor / left)
        if left > 1:
            _weigh(particle, entries, cycles, left - 1, tables.masses)


@internal_inlined
def _weigh(particle: Any, entries: Ints, cycles: Array, left: int, masses: Floats) -> None:
    particle.mass = weigh_cycles(entries, cycles[: particle.cycles], masses)
    particle.log_look_ahead = particle.log_hurdles
    # As if half of the mass in the unoriented components were that of reversals.
    if particle.penalty:
        particle.log_look_ahead += _FORESIGHT * math.log(
            (particle.mass + particle.locked / 2) / left
        )
    elif particle.mass > 0:
        particle.log_look_ahead += _FORESIGHT * math.log(particle.mass / left)
    else:
        particle.log_weight = -np.inf


@internal
def _copy(population: ParticleArrays, new: int, old: int) -> None:
    population.particles[new] = population.particles[old]
    size = 0
    for index in range(population.particles[old].cycles):
        population.cycles[new, index] = population.cycles[old, index]
        size += population.cycles[old, index].length
    copy_into(population.entries[new], population.entries[old, :size])


@internal
def _resample(
    population: ParticleArrays,
    parents: Ints,
    members: Ints,
    sources: Ints,
    scores: Floats,
    rng: Random,
) -> None:
    """Resample the particles of each penalty among themselves. The dead join the nearest."""
    particles, lowest, highest = population.particles, np.iinfo(np.int32).max, 0
    for index in range(len(particles)):
        parents[index] = index
        if particles[index].log_weight > -np.inf:
            penalty = particles[index].penalty
            lowest, highest = min(lowest, penalty), max(highest, penalty)
    for penalty in range(lowest, highest + 1):
        count = 0
        for index, particle in enumerate(particles):
            members[count], scores[count] = index, particle.log_weight + particle.log_look_ahead
            count += penalty == min(max(particle.penalty, lowest), highest)
        log_mean = resample(scores[:count], sources, rng)
        for place in range(0 if math.isnan(log_mean) else count):
            new, old = members[place], members[sources[place]]
            if new != old:
                _copy(population, new, old)
            particles[new].log_weight = log_mean - particles[new].log_look_ahead
            parents[new] = old
