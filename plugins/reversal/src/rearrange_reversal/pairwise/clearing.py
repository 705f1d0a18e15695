"""Propose the cuts and merges of a particle that has hurdles.

Every sorting cut and merge can be drawn, and the particle's weight is divided by the chance, so the
choice of chances affects only the variance. They follow the DCJ count that the reversal leaves,
over a rough factor by which each hurdle multiplies the number of scenarios. The reciprocal of that
factor is the hurdle's *ease*.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rearrange.kernels import internal, internal_inlined
from rearrange.plugin import Floats, Ints, Random
from rearrange_reversal.distance import Records, examine
from rearrange_reversal.hurdles import Slots, link_cycles, list_clearing
from rearrange_reversal.layout import pair_of, reverse


class ClearingWorkspace(NamedTuple):
    """Scratch arrays, with a record or two entries for each black edge."""

    mate: Ints
    records: Records
    trial: Records
    slots: Slots
    clearing: Ints
    ease: Floats
    """For each black edge: the reciprocal of the factor for the hurdle that it lies in, or 1."""


@internal
def inspect(particle: Any, left: int, mate: Ints, records: Records, ease: Floats) -> int:
    """Remove a particle that has lost its way, and size up its hurdles. Returns the runs, or 0.

    A hurdle's factor is the length of its cycles, on average over its black edges.
    """
    splits, penalty, runs = examine(mate, records)
    if splits + penalty != left:
        particle.log_weight = -np.inf
        return 0
    particle.penalty, particle.locked, particle.log_hurdles = penalty, penalty, 0.0
    if penalty:
        for edge in range(len(records)):
            records[edge].link, ease[edge] = 0, 0.0
        for edge in range(len(records)):
            component = records[edge].component
            if not records[component].oriented:
                particle.locked += records[edge].cycle != edge
                records[component].link += 1
                ease[component] += records[records[edge].cycle].length
        for edge in range(len(records)):
            is_hurdle = records[edge].link > 0 and records[edge].runs == 1
            ease[edge] = records[edge].link / ease[edge] if is_hurdle else 1.0
            particle.log_hurdles -= math.log(ease[edge]) if is_hurdle else 0.0
    return runs


@internal
def clear(
    particle: Any, left: int, u: Floats, workspace: ClearingWorkspace, rng: Random
) -> tuple[int, float]:
    """Make a sorting cut or merge. Returns its code, and its mass over its chance."""
    records, slots = workspace.records, workspace.slots
    runs = inspect(particle, left, workspace.mate, records, workspace.ease)
    if not runs:
        return 0, 0.0
    link_cycles(records)
    codes = workspace.clearing[
        : list_clearing(records, runs, slots, workspace.trial, workspace.clearing)
    ]
    _spread_ease(records, runs, slots, workspace.ease)
    chosen, factor = _draw_clearing(codes, records, u, workspace.ease, rng)
    reverse(workspace.mate, pair_of(chosen)[0], pair_of(chosen)[1])
    inspect(particle, left - 1, workspace.mate, records, workspace.ease)
    return chosen, factor


@internal
def _draw_clearing(
    codes: Ints, records: Records, u: Floats, ease: Floats, rng: Random
) -> tuple[int, float]:
    """Draw in proportion to mass times ease, with merges damped.

    A merge uses up a hurdle that other merges could have used, which matters more the more merges
    there are. The damping x solves cuts * x + merges * x^2 = cuts, as for the terms of a matching.
    """
    cuts = merges = 0.0
    for code in codes:
        mass, eased, merging = _clearing_mass(code, records, u, ease)
        cuts, merges = cuts + mass * eased * (not merging), merges + mass * eased * merging
    damping = 2 / (1 + math.sqrt(1 + 4 * merges / cuts)) if cuts else 1.0
    total = cuts + merges * damping
    share, chosen, eased = rng.random() * total, 0, 1.0
    for code in codes:
        if share >= 0:
            mass, eased, merging = _clearing_mass(code, records, u, ease)
            eased *= damping if merging else 1.0
            share, chosen = share - mass * eased, code
    return chosen, total / eased


@internal_inlined
def _spread_ease(records: Records, runs: int, slots: Slots, ease: Floats) -> None:
    """Copy each hurdle's ease from its first black edge to every black edge in it."""
    for slot in range(2 * runs + 1):
        if slots[slot].hurdle >= 0:
            hurdle = records[min(slot >> 1, runs - 1)].word
            for edge in range(slots[slot].begin, slots[slot + 1].begin):
                ease[edge] = ease[hurdle]


@internal_inlined
def _clearing_mass(
    code: int, records: Records, u: Floats, ease: Floats
) -> tuple[float, float, bool]:
    """The factor by which a cut or a merge changes the product of u, its ease, and which it is.

    A merge leaves one more split to make, and about half of all splits are reversals.
    """
    left, right = pair_of(code)
    if records[left].cycle == records[right].cycle:
        return 1.0, ease[left], False
    one, other = records[records[left].cycle].length, records[records[right].cycle].length
    return u[one + other] / (u[one] * u[other]), ease[left] * ease[right] / 2, True
