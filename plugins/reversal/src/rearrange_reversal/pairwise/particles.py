"""Estimate the count, and draw scenarios, from populations of particles.

Parts sort independently. So each large one has populations of its own, the small ones come from an
exact table, and the product of the parts' unbiased estimates is unbiased. A draw is the current
scenario of each large part and a fresh one of the small parts, interleaved uniformly.
"""

import math
from contextlib import suppress

import numpy as np
from attrs import evolve

from rearrange.breakpoint_graph import log_u
from rearrange.plugin import (
    Array,
    Budget,
    Draws,
    OverBudget,
    ParticleChain,
    Population,
    Proposal,
    Random,
    in_time_order,
)
from rearrange_reversal import costs
from rearrange_reversal.distance import blank_records, examine
from rearrange_reversal.layout import BreakpointGraph, operations_of
from rearrange_reversal.pairwise.exact import Tabled
from rearrange_reversal.pairwise.growth import blank_arrays, grow
from rearrange_reversal.pairwise.parts import Parts
from rearrange_reversal.pairwise.splits import MOST_EDGES, split_masses
from rearrange_reversal.replaying import named_moves
from rearrange_reversal.steps import outlook_of

_MOST_CLEARING = 20_000_000


class PartProposal(Proposal):
    """Populations for one part. Weights estimate scenarios / distance!."""

    def __init__(self, graph: BreakpointGraph, budget: Budget) -> None:
        self.graph, edges, outlook = graph, graph.edges, outlook_of(graph.mate)
        self.distance = outlook.distance
        self.clearing = outlook.most_steps if outlook.penalty else 0
        self.particle_seconds = costs.particle(self.distance, edges, outlook.penalty, self.clearing)
        self.particle_bytes = 16 * edges + 12 * self.distance + 64
        if edges > MOST_EDGES or self.clearing > budget.allows(_MOST_CLEARING):
            raise self.refusal()
        self.tables, records = split_masses(edges), blank_records(edges)
        examine(graph.mate, records)
        self.log_scale = float(log_u(records["length"][np.unique(records["cycle"])] - 1).sum())

    def grow(self, size: int, rng: Random) -> Population:
        arrays = blank_arrays(size, self.graph.edges, self.distance)
        for begin, end in self.stretches(size):
            grow(self.graph.mate, arrays, self.tables, self.clearing, begin, end, rng)
        log_weights = arrays.particles["log_weight"] + self.log_scale
        return Population(log_weights, arrays.codes, arrays.parents)


class ReversalParticles(ParticleChain):
    """Particles for the large parts, and a table for the small ones."""

    def __init__(
        self, parts: Parts, size: int | None, tabled: int, budget: Budget, rng: Random
    ) -> None:
        self.small = _small_parts(parts, tabled, budget)
        large = np.arange(
            len(self.small.parts.distances) if self.small else 0, len(parts.distances)
        )
        self.large = [PartProposal(each, budget) for each in parts.chosen(large[::-1]).graphs()]
        super().__init__(self.large, size, budget, rng)
        self.score = int(parts.distances.sum())
        self.unique = self.score < 2
        self.log_factor = math.lgamma(self.score + 1) + (self.small.log_weight if self.small else 0)

    def collect(self, observations: Array, rng: Random) -> Draws:
        """Name the reversals, add the small parts, and interleave them all uniformly."""
        n, ends = len(observations), np.cumsum([part.distance for part in self.large], dtype=int)
        batches = [
            named_moves(part.graph.points, np.ascontiguousarray(codes))
            for part, codes in zip(self.large, np.hsplit(observations, ends)[:-1], strict=True)
        ]
        batches.append(self.small.moves(n, rng) if self.small else np.zeros((n, 0, 4), np.int32))
        times = np.hstack([np.sort(rng.random(own_mate.shape[:2]), axis=1) for own_mate in batches])
        moves = in_time_order(np.hstack(batches), times).reshape(-1, 4)
        return Draws.of_pair(operations_of(moves).reshape(n, self.score, 2, 2, 2))


def _small_parts(parts: Parts, tabled: int, budget: Budget) -> Tabled | None:
    """A table for the parts up to some distance, but not for the largest of all."""
    for most in (tabled, tabled // 2):
        if count := int(np.searchsorted(parts.distances[:-1], most, side="right")):
            with suppress(OverBudget):
                return Tabled(parts.chosen(np.arange(count)), evolve(budget, insist=False))
    return None
