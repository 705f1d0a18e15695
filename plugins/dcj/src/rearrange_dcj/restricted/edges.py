"""The restricted scenarios on one edge of a tree: counted if that is cheap, and else grown.

A root with two children lies on their edge, at any regular genome. A scenario of e events has e + 1
of those.
"""

import math

import numpy as np

from rearrange.breakpoint_graph import Grown, log_interleaved_scenarios
from rearrange.plugin import Arrangement, Ints, Population, Random, in_time_order, log_mean
from rearrange_dcj import costs
from rearrange_dcj.components import components_of
from rearrange_dcj.restricted.proposal import RestrictedProposal

_PARTICLES = 8
"""In a population, at an effort of 1."""


class GrownScenarios(Grown):
    """An estimate and a scenario from one population."""

    def __init__(self, first: Ints, second: Ints, has_root: bool) -> None:
        source = Arrangement(first)
        components = components_of(source, Arrangement(second))
        self._proposal, self._has_root = RestrictedProposal(source, components), has_root
        self._log_factor = log_interleaved_scenarios(components.distances)
        self.score = components.distance
        self.estimate_cost = _PARTICLES * self._proposal.particle_seconds
        self.most_effort = math.ceil(costs.EDGE_BYTES / _PARTICLES / self._proposal.particle_bytes)

    def estimate(self, effort: int, rng: Random) -> float:
        return self._log_factor + log_mean(self._population(effort, rng).log_weights)

    def drawn(self, effort: int, growing: Random, n: int, rng: Random) -> Ints:
        population = self._population(effort, growing)
        weights = np.exp(population.log_weights - population.log_weights.max())
        choices, _ = population.lineages(rng.choice(len(weights), n, p=weights / weights.sum()))
        return in_time_order(*self._proposal.timed(choices, np.ones(n), rng))

    def _population(self, effort: int, rng: Random) -> Population:
        population, events = self._proposal.grow_with_events(_PARTICLES * effort, rng)
        if self._has_root:
            population.log_weights[:] += np.log1p(events)
        return population
