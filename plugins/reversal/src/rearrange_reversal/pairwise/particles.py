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
from rearrange_reversal.diagram import Diagram, operations_of
from rearrange_reversal.distance import blank_survey, examine
from rearrange_reversal.pairwise.exact import Tabled
from rearrange_reversal.pairwise.guide import MOST_GAPS, guide_for
from rearrange_reversal.pairwise.parts import Parts
from rearrange_reversal.pairwise.population import blank_arrays, grow
from rearrange_reversal.replaying import named_moves
from rearrange_reversal.steps import outlook_of

_MOST_CLEARING = 20_000_000


class PartProposal(Proposal):
    """Populations for one part. Weights estimate scenarios / distance!."""

    def __init__(self, diagram: Diagram, budget: Budget) -> None:
        self.diagram, gaps, outlook = diagram, diagram.gaps, outlook_of(diagram.mate)
        self.distance = outlook.distance
        self.clearing = outlook.most_steps if outlook.penalty else 0
        self.particle_seconds = self.distance * (1.5e-7 + 1.5e-9 * gaps)
        self.particle_seconds += outlook.penalty * (5e-9 * self.clearing + 5e-8 * gaps)
        self.particle_bytes = 16 * gaps + 12 * self.distance + 64
        if gaps > MOST_GAPS or self.clearing > budget.allows(_MOST_CLEARING):
            raise self.refusal()
        self.guide, survey = guide_for(gaps), blank_survey(gaps)
        examine(diagram.mate, survey)
        self.log_scale = float(log_u(survey["length"][np.unique(survey["cycle"])] - 1).sum())

    def grow(self, size: int, rng: Random) -> Population:
        arrays = blank_arrays(size, self.diagram.gaps, self.distance)
        for begin, end in self.stretches(size):
            grow(self.diagram.mate, arrays, self.guide, self.clearing, begin, end, rng)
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
        self.large = [PartProposal(each, budget) for each in parts.chosen(large[::-1]).diagrams()]
        super().__init__(self.large, size, budget, rng)
        self.score = int(parts.distances.sum())
        self.unique = self.score < 2
        self.log_factor = math.lgamma(self.score + 1) + (self.small.log_weight if self.small else 0)

    def collect(self, observations: Array, rng: Random) -> Draws:
        """Name the reversals, add the small parts, and interleave them all uniformly."""
        n, ends = len(observations), np.cumsum([part.distance for part in self.large], dtype=int)
        pieces = [
            named_moves(part.diagram.points, np.ascontiguousarray(codes))
            for part, codes in zip(self.large, np.hsplit(observations, ends)[:-1], strict=True)
        ]
        pieces.append(self.small.moves(n, rng) if self.small else np.zeros((n, 0, 4), np.int32))
        times = np.hstack([np.sort(rng.random(piece.shape[:2]), axis=1) for piece in pieces])
        moves = in_time_order(np.hstack(pieces), times).reshape(-1, 4)
        return Draws.of_pair(operations_of(moves).reshape(n, self.score, 2, 2, 2))


def _small_parts(parts: Parts, tabled: int, budget: Budget) -> Tabled | None:
    """A table for the parts up to some distance, but not for the largest of all."""
    for most in (tabled, tabled // 2):
        if count := int(np.searchsorted(parts.distances[:-1], most, side="right")):
            with suppress(OverBudget):
                return Tabled(parts.chosen(np.arange(count)), evolve(budget, insist=False))
    return None
