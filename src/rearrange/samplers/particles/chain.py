"""Estimate a pair's count, and draw its scenarios, from populations of particles."""

from collections.abc import Sequence

import numpy as np

from rearrange.arrays import Array, Random
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.sampler import Chain
from rearrange.samplers.particles.populations import Populations, Stream
from rearrange.samplers.particles.proposal import Proposal


class ParticleChain(Chain[list[Stream]]):
    """A chain whose target is uniform, and unbiased estimates, from one or more proposals.

    Several proposals stand for components that sort independently, so their estimates multiply. An
    observation is the choices along one lineage of each, in a row. If that is not a scenario
    already, override `collect`.
    """

    sweep = 2

    log_factor = 0.0
    """The logarithm of the count over the product of the proposals' mean weights."""

    def __init__(
        self, proposals: Sequence[Proposal], size: int | None, budget: Budget, rng: Random
    ) -> None:
        """Without a `size`, a short warm-up chooses one for each proposal."""
        self.score = sum(proposal.distance for proposal in proposals)
        self._sources = [Populations(proposal, size, budget, rng) for proposal in proposals]
        self.cost = 1e-6 + sum(source.step_seconds for source in self._sources)
        self.estimate_cost = 1e-6 + sum(source.estimate_seconds for source in self._sources)

    def estimate(self, effort: int, rng: Random) -> float:
        """The product of an estimate from each proposal."""
        return self.log_factor + sum(source.estimate(effort, rng) for source in self._sources)

    def start(self, number: int, rng: Random) -> list[Stream]:
        """A new stream of each proposal."""
        return [source.stream_at(0, rng) for source in self._sources]

    def advance(self, state: list[Stream], steps: int, rng: Random) -> list[Stream]:
        """Move along each stream."""
        pairs = zip(self._sources, state, strict=True)
        return [source.advanced(stream, steps, rng) for source, stream in pairs]

    def observe(self, state: list[Stream]) -> Array:
        """The choices of each stream's current scenario."""
        return np.concatenate([stream.scenario for stream in state] or [np.zeros(0, np.int64)])
