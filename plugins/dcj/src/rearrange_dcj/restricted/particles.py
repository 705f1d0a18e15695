"""Estimate the count of a pair's restricted scenarios, and draw them, by particles.

The small parts come from the exact table. If those have N_s scenarios of s events, a particle of e
events stands for the sum of N_s C(s + e, e) scenarios of the pair. A draw takes s by its term, and
then the whole time as `exact` does.
"""

import math
from contextlib import suppress

import numpy as np
from attrs import evolve
from scipy.special import gammaln

from rearrange.breakpoint_graph import log_interleaved_scenarios
from rearrange.plugin import (
    Arrangement,
    Array,
    Budget,
    Draws,
    Floats,
    Ints,
    OverBudget,
    ParticleChain,
    Population,
    Random,
    in_time_order,
)
from rearrange_dcj.components import components_of
from rearrange_dcj.restricted.exact import ExactRestricted
from rearrange_dcj.restricted.growth import RETURNS
from rearrange_dcj.restricted.parts import parts_of
from rearrange_dcj.restricted.proposal import RestrictedProposal


class _BesideTable(RestrictedProposal):
    """Populations for the large parts, whose weights take in the small ones."""

    def __init__(self, source: Arrangement, target: Arrangement, small: ExactRestricted) -> None:
        counts = {events: math.log(count) for events, count in small.by_events.items() if count}
        self.sizes, self._logs = np.array(list(counts)), np.array(list(counts.values()))
        self._usual = int(self.sizes[self._logs.argmax()])
        super().__init__(source, components_of(source, target), self._usual)

    def log_terms(self, events: Ints) -> Floats:
        """For each number of events in the large parts: the terms of the sum."""
        terms: Floats = self._logs + _log_interleavings(events[:, None], self.sizes)
        return terms

    def grow(self, size: int, rng: Random) -> Population:
        population, events = self.grow_with_events(size, rng)
        distinct, inverse = np.unique(events, return_inverse=True)
        logs = np.logaddexp.reduce(self.log_terms(distinct), axis=1)
        logs += _log_interleavings(self.components.distance, self._usual)
        population.log_weights[:] += (logs - _log_interleavings(distinct, self._usual))[inverse]
        return population


class RestrictedParticles(ParticleChain):
    """The chain of populations for one pair."""

    def __init__(
        self,
        pair: tuple[Arrangement, Arrangement],
        size: int | None,
        tabled: int,
        budget: Budget,
        rng: Random,
    ) -> None:
        rest, self._small = _small_parts(*pair, tabled, budget)
        self._large = _BesideTable(rest, pair[1], self._small)
        super().__init__([self._large], size, budget, rng)
        self.score = self._large.components.distance + self._small.score
        self.unique = self.score < 2
        self.log_factor = log_interleaved_scenarios(self._large.components.distances)

    def collect(self, observations: Array, rng: Random) -> Draws:
        large = self._large
        events = large.components.distance - (observations[:, :, 0] >= RETURNS).sum(axis=1)
        terms = large.log_terms(events)
        events += large.sizes[(terms + rng.gumbel(size=terms.shape)).argmax(axis=1)]
        spans = rng.gamma(events + 1)
        operations, times = self._small.timed(spans, rng)
        more, their_times = large.timed(observations, spans, rng)
        return Draws.of_pair(
            in_time_order(np.hstack([operations, more]), np.hstack([times, their_times]))
        )


def _log_interleavings(one: Ints | int, other: Ints | int) -> Floats:
    logs: Floats = gammaln(one + other + 1) - gammaln(one + 1) - gammaln(other + 1)
    return logs


def _small_parts(
    source: Arrangement, target: Arrangement, tabled: int, budget: Budget
) -> tuple[Arrangement, ExactRestricted]:
    """The source with its small parts sorted, and the table of those. The largest is not one."""
    components = components_of(source, target)
    parts = parts_of(source, components)
    distances = parts.distances(components)
    for most in (tabled, tabled // 2):
        is_small = distances[parts.of_components] <= min(most, distances.max(initial=0) - 1)
        own = np.zeros(len(source.partners) + 1, bool)
        own[components.slots] = is_small[parts.owners, None]
        small, rest = (
            Arrangement(np.where(kept, source.partners, target.partners))
            for kept in (own[:-1], ~own[:-1])
        )
        with suppress(OverBudget):
            return rest, ExactRestricted(small, target, evolve(budget, insist=False))
    return source, ExactRestricted(target, target, budget)
