"""Estimate the count, and draw scenarios, from populations of particles.

Parts sort independently. So each large one has populations of its own, the small ones come from an
exact table, and the product of the parts' unbiased estimates is unbiased. A draw is the current
scenario of each large part's stream and a fresh one of the small parts, interleaved uniformly.
"""

import math
from contextlib import suppress

import numpy as np
from attrs import evolve

from rearrange.plugin import Array, Budget, Chain, Draws, OverBudget, Random, in_time_order
from rearrange_reversal.diagram import operations_of
from rearrange_reversal.pairwise.exact import Tabled
from rearrange_reversal.pairwise.parts import Parts
from rearrange_reversal.pairwise.swarm import Stream, Swarm
from rearrange_reversal.replaying import named_moves


class ParticleChain(Chain[list[Stream]]):
    """The state is a stream for each large part."""

    sweep = 2

    def __init__(
        self, parts: Parts, size: int | None, tabled: int, budget: Budget, rng: Random
    ) -> None:
        self.score = int(parts.distances.sum())
        self.unique = self.score < 2
        self.small = _small_parts(parts, tabled, budget)
        large = np.arange(
            len(self.small.parts.distances) if self.small else 0, len(parts.distances)
        )
        self.swarms = [
            Swarm(each, size, budget, rng) for each in parts.chosen(large[::-1]).diagrams()
        ]
        self.cost = 1e-6 + sum(swarm.step_seconds for swarm in self.swarms)
        self.estimate_cost = 1e-6 + sum(swarm.estimate_seconds for swarm in self.swarms)

    def estimate(self, effort: int, rng: Random) -> float:
        known = math.lgamma(self.score + 1) + (self.small.log_weight if self.small else 0)
        return known + sum(swarm.estimate(effort, rng) for swarm in self.swarms)

    def start(self, number: int, rng: Random) -> list[Stream]:
        return [swarm.stream_at(0, rng) for swarm in self.swarms]

    def advance(self, state: list[Stream], steps: int, rng: Random) -> list[Stream]:
        pairs = zip(self.swarms, state, strict=True)
        return [swarm.advanced(stream, steps, rng) for swarm, stream in pairs]

    def observe(self, state: list[Stream]) -> Array:
        return np.concatenate([np.zeros(0, np.int64), *(stream.scenario for stream in state)])

    def collect(self, observations: Array, rng: Random) -> Draws:
        """Name the reversals, add the small parts, and interleave them all uniformly."""
        n, ends = len(observations), np.cumsum([swarm.distance for swarm in self.swarms], dtype=int)
        pieces = [
            named_moves(swarm.diagram.points, np.ascontiguousarray(codes))
            for swarm, codes in zip(self.swarms, np.hsplit(observations, ends)[:-1], strict=True)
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
