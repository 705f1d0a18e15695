"""Propose the cuts and merges of a particle that has hurdles.

Every sorting cut and merge can be drawn, and the particle's weight is divided by the chance, so the
choice of chances affects only the variance. They follow the DCJ count that the reversal leaves,
over a rough factor by which each hurdle multiplies the number of scenarios. The reciprocal of that
factor is the hurdle's *ease*.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rearrange.kernels import borrowing, inlined
from rearrange.plugin import Floats, Ints, Random
from rearrange_reversal.diagram import pair_of, reverse
from rearrange_reversal.distance import Survey, examine
from rearrange_reversal.hurdles import Slots, link_cycles, list_clearing


class Room(NamedTuple):
    """Scratch arrays, with a record or two entries for each gap."""

    mate: Ints
    survey: Survey
    trial: Survey
    slots: Slots
    clearing: Ints
    ease: Floats
    """For each gap: the reciprocal of the factor for the hurdle that it lies in, or 1."""


@borrowing
def inspect(particle: Any, left: int, mate: Ints, survey: Survey, ease: Floats) -> int:
    """Remove a particle that has lost its way, and size up its hurdles. Returns the runs, or 0.

    A hurdle's factor is the length of its cycles, on average over its gaps.
    """
    splits, penalty, runs = examine(mate, survey)
    if splits + penalty != left:
        particle.log_weight = -np.inf
        return 0
    particle.penalty, particle.locked, particle.log_hurdles = penalty, penalty, 0.0
    if penalty:
        for gap in range(len(survey)):
            survey[gap].link, ease[gap] = 0, 0.0
        for gap in range(len(survey)):
            component = survey[gap].component
            if not survey[component].good:
                particle.locked += survey[gap].cycle != gap
                survey[component].link += 1
                ease[component] += survey[survey[gap].cycle].length
        for gap in range(len(survey)):
            is_hurdle = survey[gap].link > 0 and survey[gap].runs == 1
            ease[gap] = survey[gap].link / ease[gap] if is_hurdle else 1.0
            particle.log_hurdles -= math.log(ease[gap]) if is_hurdle else 0.0
    return runs


@borrowing
def clear(particle: Any, left: int, u: Floats, room: Room, rng: Random) -> tuple[int, float]:
    """Make a sorting cut or merge in `room.mate`. Returns its code and its mass over its chance."""
    survey, slots = room.survey, room.slots
    runs = inspect(particle, left, room.mate, survey, room.ease)
    if not runs:
        return 0, 0.0
    link_cycles(survey)
    codes = room.clearing[: list_clearing(survey, runs, slots, room.trial, room.clearing)]
    _spread_ease(survey, runs, slots, room.ease)
    chosen, factor = _draw_clearing(codes, survey, u, room.ease, rng)
    reverse(room.mate, pair_of(chosen)[0], pair_of(chosen)[1])
    inspect(particle, left - 1, room.mate, survey, room.ease)
    return chosen, factor


@borrowing
def _draw_clearing(
    codes: Ints, survey: Survey, u: Floats, ease: Floats, rng: Random
) -> tuple[int, float]:
    """Draw in proportion to mass times ease, with merges damped.

    A merge uses up a hurdle that other merges could have used, which matters more the more merges
    there are. The damping x solves cuts * x + merges * x^2 = cuts, as for the terms of a matching.
    """
    cuts = merges = 0.0
    for code in codes:
        mass, eased, merging = _clearing_mass(code, survey, u, ease)
        cuts, merges = cuts + mass * eased * (not merging), merges + mass * eased * merging
    damping = 2 / (1 + math.sqrt(1 + 4 * merges / cuts)) if cuts else 1.0
    total = cuts + merges * damping
    share, chosen, eased = rng.random() * total, 0, 1.0
    for code in codes:
        if share >= 0:
            mass, eased, merging = _clearing_mass(code, survey, u, ease)
            eased *= damping if merging else 1.0
            share, chosen = share - mass * eased, code
    return chosen, total / eased


@inlined
def _spread_ease(survey: Survey, runs: int, slots: Slots, ease: Floats) -> None:
    """Copy each hurdle's ease from its first gap to every gap in it."""
    for slot in range(2 * runs + 1):
        if slots[slot].hurdle >= 0:
            hurdle = survey[min(slot >> 1, runs - 1)].word
            for gap in range(slots[slot].begin, slots[slot + 1].begin):
                ease[gap] = ease[hurdle]


@inlined
def _clearing_mass(code: int, survey: Survey, u: Floats, ease: Floats) -> tuple[float, float, bool]:
    """The factor by which a cut or a merge changes the product of u, its ease, and which it is.

    A merge leaves one more split to make, and about half of all splits are reversals.
    """
    left, right = pair_of(code)
    if survey[left].cycle == survey[right].cycle:
        return 1.0, ease[left], False
    one, other = survey[survey[left].cycle].length, survey[survey[right].cycle].length
    return u[one + other] / (u[one] * u[other]), ease[left] * ease[right] / 2, True
