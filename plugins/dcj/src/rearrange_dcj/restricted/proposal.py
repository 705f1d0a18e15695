"""Populations of restricted scenarios for a pair, and the operations of their lineages.

A particle draws a matching of the even paths when it reaches their part, as the estimate for plain
DCJ does. A part of one operation has one scenario, and takes no step.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.breakpoint_graph import log_u
from rearrange.kernels import borrowing, internal, kernel
from rearrange.plugin import (
    Arrangement,
    Floats,
    Ints,
    Population,
    Proposal,
    Random,
)
from rearrange_dcj import costs
from rearrange_dcj.components import CUTTING, Components, write_operation
from rearrange_dcj.pairwise.even_paths import UNMATCHED, MatchingProblem
from rearrange_dcj.pairwise.weight_estimate import mean_field, weigh_matchings
from rearrange_dcj.restricted.growth import (
    END,
    LOCATION,
    PARTICLE,
    RETURNS,
    X_CAP,
    Y_CAP,
    ParticleArrays,
    advance,
    close_cycle,
    look_ahead,
)
from rearrange_dcj.restricted.locations import MOST_SLOTS
from rearrange_dcj.restricted.parts import parts_of


class SortingPlan(NamedTuple):
    """The parts in the order in which they are sorted: the largest first."""

    starts: Ints
    distances: Ints
    shapes: Ints
    """These three are those of the components, part by part."""
    bounds: Ints
    """Where each part's components begin."""
    steps: Ints
    """The step at which each part begins."""
    locations: Ints
    """By slot."""
    u: Floats
    """By the number of slots L in a cycle: u(L - 1) / e^L."""


class Matchings(NamedTuple):
    """A matching of the even paths for each particle."""

    mates: Ints
    """By particle and component of the plan: its mate, or `UNMATCHED`. Empty if none can match."""
    log_weights: Floats
    log_debts: Floats


class RestrictedProposal(Proposal):
    """Populations for a whole pair. Weights estimate the restricted scenarios over the DCJ
    scenarios in which no paths exchange ends."""

    def __init__(self, source: Arrangement, components: Components, beside: int = 0) -> None:
        """With so many events `beside` them, a weight has the further factor
        C(beside + events, beside) / C(beside + distance, beside)."""
        self.components, self._beside = components, beside
        parts = parts_of(source, components)
        sizes = parts.distances(components)
        order = np.lexsort((parts.of_components, -sizes[parts.of_components]))
        bounds = np.flatnonzero(np.diff(parts.of_components[order], prepend=-1, append=-1))
        distances = components.distances[order]
        steps = np.concatenate([[0], np.cumsum(distances)])[bounds]
        self.distance = int(sizes[sizes > 1].sum())
        self.room = 3 * int(sizes.max(initial=0)) + 2 * int(distances.max(initial=0)) + 4
        lengths = np.arange(2 * distances.max(initial=0) + 2)
        self.plan = SortingPlan(
            components.starts[order],
            distances,
            components.shapes[order],
            bounds,
            steps,
            parts.chromosomes << 16 | parts.positions,
            np.exp(log_u(np.maximum(lengths - 1, 0)) - lengths),
        )
        if (np.diff(steps) + np.diff(bounds)).max(initial=0) > MOST_SLOTS:
            raise self.refusal()
        self.particle_seconds = costs.restricted_particle(sizes[sizes > 1])
        self.particle_bytes = 16 * self.room + 12 * self.distance + 64
        self._places = np.argsort(order)
        self._pair = MatchingProblem.of(components)
        self._fit = mean_field(self._pair.paths) if len(self._pair.columns) else None

    def grow(self, size: int, rng: Random) -> Population:
        return self.grow_with_events(size, rng)[0]

    def grow_with_events(self, size: int, rng: Random) -> tuple[Population, Ints]:
        """A population, and the number of events in each of its scenarios."""
        particles, matchings = self._blank(size), self._matchings(size, rng)
        for begin, end in self.stretches(size):
            _grow(self.plan, matchings, particles, begin, end, rng)
        records, _, choices, parents, _, _ = particles
        return Population(records["log_weight"], choices, parents), records["events"] - self._beside

    def _blank(self, size: int) -> ParticleArrays:
        records = np.zeros(size, PARTICLE)
        records["events"] = self.components.distance + self._beside
        return ParticleArrays(
            records,
            np.empty((size, 4, self.room), np.int32),
            np.empty((self.distance, size, 2), np.int32),
            np.empty((self.distance, size), np.int32),
            np.empty(size),
            np.tile(np.arange(size, dtype=np.int32), (4, 1)),
        )

    def _matchings(self, size: int, rng: Random) -> Matchings:
        """A matched pair is sorted as one cycle, in either direction. That cycle has more scenarios
        than the gain counts, by those in which the caps meet: a debt that the particle will pay."""
        mates = np.full((size, len(self._places) if self._fit else 0), UNMATCHED, np.int32)
        logs, debts = np.zeros(size), np.zeros(size)
        if self._fit:
            few, many = self._pair.rows, self._pair.columns
            few, many = (many, few) if len(few) > len(many) else (few, many)
            taken = np.empty((size, len(few)), np.int32)
            weigh_matchings(self._fit, logs, taken, rng)
            rows, columns = np.nonzero(taken != UNMATCHED)
            one, other = self._places[few[columns]], self._places[many[taken[rows, columns]]]
            mates[rows, one], mates[rows, other] = other, one
            i, j, u = self.plan.distances[one] + 1, self.plan.distances[other] + 1, self.plan.u
            classes = np.repeat(np.arange(len(self._fit.counts)), self._fit.counts)
            gains = self._fit.gains[self._fit.choosers[columns], classes[taken[rows, columns]]]
            debts += np.bincount(
                rows, np.log(2 * u[i + j - 1] / (np.e * u[i] * u[j] * gains)), size
            )
        return Matchings(mates, logs + debts, debts)

    def timed(self, choices: Ints, spans: Floats, rng: Random) -> tuple[Ints, Floats]:
        """The operations of some lineages, and uniform times from minus each span to 0."""
        n, distance = len(choices), self.components.distance
        operations, times = np.empty((n, distance, 2, 2, 2), np.int32), np.empty((n, distance))
        _replay(self.components.slots.ravel(), self.plan, choices, spans, operations, times, rng)
        return operations, times


@borrowing
def _grow(
    plan: SortingPlan,
    matchings: Matchings,
    particles: ParticleArrays,
    begin: int,
    end: int,
    rng: Random,
) -> None:
    part = 0
    for step in range(begin, end):
        while plan.steps[part + 1] <= step:
            part += 1
        left = plan.steps[part + 1] - step
        if step == plan.steps[part]:
            for index in range(len(particles.records)):
                _begin_part(plan, part, matchings, particles, index, rng)
        advance(particles, step, left, plan.u, rng)


@internal
def _begin_part(
    plan: SortingPlan,
    part: int,
    matchings: Matchings,
    particles: ParticleArrays,
    index: int,
    rng: Random,
) -> None:
    record, entries, mates = (
        particles.records[index],
        particles.entries[index],
        matchings.mates[index],
    )
    distance, size, tied = plan.steps[part + 1] - plan.steps[part], 0, False
    for own in range(plan.bounds[part], plan.bounds[part + 1]):
        mate, length = mates[own] if len(mates) else UNMATCHED, plan.distances[own] + 1
        if plan.shapes[own] == CUTTING:
            tied = len(mates) > 0
            if mate != UNMATCHED:
                continue
        _lay(plan.locations, plan.starts[own], length, False, entries, size)
        if mate != UNMATCHED:
            entries[END, size] |= X_CAP
            entries[END, size + length - 1] |= Y_CAP
            backward = rng.random() < 0.5
            _lay(
                plan.locations,
                plan.starts[mate],
                plan.distances[mate],
                backward,
                entries,
                size + length,
            )
            length += plan.distances[mate]
        size = close_cycle(entries, size, length)
    record.size, record.part_events, record.ring, record.log_debt = size, distance, 0, 0.0
    if tied:
        record.log_weight += matchings.log_weights[index]
        record.log_debt = matchings.log_debts[index] / distance
    look_ahead(record, entries, distance)


@internal
def _lay(locations: Ints, start: int, count: int, backward: bool, entries: Ints, at: int) -> None:
    """Backwards, the x and the y of each slot change roles."""
    for k in range(count):
        slot = start + (count - 1 - k if backward else k)
        entries[LOCATION, at + k] = locations[slot] ^ backward
        entries[END, at + k] = 2 * slot + 1 - backward


@kernel
def _replay(
    source: Ints,
    plan: SortingPlan,
    choices: Ints,
    spans: Floats,
    operations: Ints,
    times: Floats,
    rng: Random,
) -> None:
    """Name each operation, and give the events of each part ascending uniform times."""
    ends = np.empty_like(source)
    for draw in range(len(choices)):
        for place, extremity in enumerate(source):
            ends[place] = extremity
        for part in range(len(plan.steps) - 1):
            begin, end, time = plan.steps[part], plan.steps[part + 1], 0.0
            for step in range(begin, end):
                a, returns = 2 * plan.starts[plan.bounds[part]] + 1, False
                b = a + 2
                if step < choices.shape[1]:
                    returns = choices[draw, step, 0] >= RETURNS
                    a, b = choices[draw, step, 0] % X_CAP, choices[draw, step, 1] % X_CAP
                write_operation(operations[draw], step, ends[a ^ 1], ends[a], ends[b ^ 1], ends[b])
                ends[a], ends[b] = ends[b], ends[a]
                time += 0.0 if returns else -math.log1p(-rng.random())
                times[draw, step] = time
            time -= math.log1p(-rng.random())
            for step in range(begin, end):
                times[draw, step] = spans[draw] * (times[draw, step] / time - 1)
                if step > begin and times[draw, step] <= times[draw, step - 1]:
                    times[draw, step] = np.nextafter(times[draw, step - 1], 2.0)
