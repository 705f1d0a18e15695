"""What a model gives to be sampled by particles."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Floats, Ints, Random, log_mean
from rearrange.errors import OverBudget
from rearrange.interfaces.budget import current

_GENERATIONS = 16


class Population(NamedTuple):
    """Particles that have taken all their steps. Every scenario must have the same expected weight,
    in the mean over the particles."""

    log_weights: Floats
    """By particle. One that met a dead end has minus infinity."""
    choices: Array
    """By step and particle: what it did, in any form and with any further axes."""
    parents: Ints
    """By step and particle: the particle that it was copied from just before that step."""

    def lineages(self, chosen: Ints) -> tuple[Array, Ints]:
        """The choices of some particles, a row for each, and an order with relatives together."""
        from rearrange.samplers.particles.lineages import lineages

        places = lineages(self.parents, chosen)
        choices = self.choices[np.arange(len(self.parents)), places]
        generations = places[:, :: 1 + len(self.parents) // _GENERATIONS]
        return choices, np.lexsort([chosen, *generations.T[::-1]])


class Proposal(ABC):
    """A way to grow scenarios at random, side by side, with weights that make up for the chances.

    The mean weight of a population is an unbiased estimate of the number of scenarios, up to the
    known factor in `ParticleChain.log_factor`.
    """

    distance: int
    """The number of operations in a scenario."""
    particle_seconds: float
    """The nominal cost of growing one particle to its end."""
    particle_bytes: int
    """The memory that one particle takes."""
    usual_size: int = 64
    """A population is no smaller, if the budget allows."""

    @abstractmethod
    def grow(self, size: int, rng: Random) -> Population:
        """A new population of `size` particles."""

    def estimate(self, size: int, rng: Random) -> float:
        """The logarithm of the mean weight of a new population."""
        return log_mean(self.grow(size, rng).log_weights)

    def refusal(self) -> OverBudget:
        """The error for a pair on which no population of a fit size lives to the end."""
        return OverBudget(
            f"{self.distance:,} operations are entangled, which is past the reach of a population. "
            "--effort raises the limit."
        )

    def stretches(self, size: int) -> Iterator[tuple[int, int]]:
        """Ranges of steps, each short enough for the time limit and Ctrl-C to take effect."""
        stretch = 1 + int(self.distance * costs.GROWTH_STRETCH / (size * self.particle_seconds))
        for begin in range(0, self.distance, stretch):
            current().check()
            yield begin, min(begin + stretch, self.distance)
