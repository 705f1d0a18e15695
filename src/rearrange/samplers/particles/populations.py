"""The populations of one proposal: their size, their estimates, and a uniform stream of draws.

Drawing one particle from each population would be slightly biased, as it ignores that some
populations weigh more than others. Here each particle is instead repeated in proportion to its own
weight, rounded at random, and populations follow one another without end. Every scenario has the
same expected weight in a population, so in the long run the stream spends the same time on each, at
any population size. (This is the self-regenerative chain of Sahu and Zhigljavsky. It does the work
of a Metropolis step between populations, and wastes none of them.)

Relatives stand next to each other in the stream, so that thinning parts them and the diagnostics
see what is left.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Ints, Random, log_mean
from rearrange.errors import OverBudget
from rearrange.interfaces.budget import Budget
from rearrange.samplers.particles.proposal import Proposal

_FEWEST = 8
_DRAWS_PER_POPULATION = 10
"""How many independent draws a population should be worth."""
_PARTICLES_PER_STEP = 0.45
"""The length of a step of the stream, in units of the particles that are worth one draw."""
_POPULATION_BYTES = 250e6
_CACHED_BYTES = 2e6
_MOST_LOG_COPIES = 30.0
"""More steps than any run takes, and far from overflow."""


class Stream(NamedTuple):
    """The scenarios of the latest population, and the place among their copies."""

    choices: Array
    ends: Ints
    """The running total of their copies."""
    place: int

    @property
    def scenario(self) -> Array:
        """The choices of the scenario at the current place."""
        row: Array = self.choices[self.ends.searchsorted(self.place, side="right")]
        return row


class Populations:
    """A proposal, with the size of its populations and the weight that earns a step."""

    def __init__(self, proposal: Proposal, size: int | None, budget: Budget, rng: Random) -> None:
        self.proposal = proposal
        most = budget.effort * min(
            costs.POPULATION_BUDGET / proposal.particle_seconds,
            _POPULATION_BYTES / proposal.particle_bytes,
        )
        if size and size * proposal.particle_bytes > budget.allows(4 * _POPULATION_BYTES):
            raise OverBudget(f"{size:,} particles take too much memory. --effort raises the limit.")
        if most < _FEWEST:
            raise proposal.refusal()
        log_weight, per_draw = self._warm_up(int(most), rng)
        self.size = size or int(
            min(most, max(proposal.usual_size, _DRAWS_PER_POPULATION * per_draw))
        )
        per_step = min(_PARTICLES_PER_STEP * per_draw, self.size)
        self.log_step = log_weight + math.log(per_step)
        """The weight that earns one step of the stream."""
        self.estimate_seconds = costs.POPULATION_CALL + self.size * proposal.particle_seconds
        self.step_seconds = self.estimate_seconds * per_step / self.size

    def _warm_up(self, most: int, rng: Random) -> tuple[float, float]:
        """The logarithm of the mean weight, and how many particles are worth one draw.

        The latter is the size times the variance of the logarithm of a population's estimate,
        drawn a little towards its value on random genomes, since a few runs measure it poorly.
        """
        proposal = self.proposal
        typical = 2 * math.sqrt(proposal.distance)
        size = min(most, max(_FEWEST, int(1.5 * typical)))
        while True:
            each = 2 * costs.POPULATION_CALL + size * proposal.particle_seconds
            runs = int(np.clip(costs.POPULATION_WARM_UP / each, 6, 40))
            logs = np.array([proposal.estimate(size, rng) for _ in range(runs)])
            alive = logs[np.isfinite(logs)]
            variance = alive.var(ddof=1) + 4 * (1 - len(alive) / runs) if len(alive) > 2 else 8
            if variance < 1.5 or size == most:
                if not len(alive):
                    raise proposal.refusal()
                per_draw = (runs * size * float(variance) + 3 * typical) / (runs + 3)
                return log_mean(logs), 1 + per_draw
            size = min(most, round(size * min(1.5 * variance, 8)))

    def estimate(self, effort: int, rng: Random) -> float:
        """The log of the mean weight of `effort` populations, joined while they fit in cache."""
        joined = max(1, _CACHED_BYTES // (self.size * self.proposal.particle_bytes))
        runs = math.ceil(effort / joined)
        size = self.size * effort // runs
        return log_mean([self.proposal.estimate(size, rng) for _ in range(runs)])

    def stream_at(self, place: int, rng: Random) -> Stream:
        """A new stream, after so many steps."""
        while True:
            population = self.proposal.grow(self.size, rng)
            shares = np.exp(np.minimum(population.log_weights - self.log_step, _MOST_LOG_COPIES))
            running = (np.cumsum(shares) + rng.random()).astype(np.int64)
            if place < running[-1]:
                break
            place -= int(running[-1])
        copies = running - np.concatenate([[0], running[:-1]])
        chosen = np.flatnonzero(copies)
        choices, order = population.lineages(chosen)
        return Stream(choices[order], np.cumsum(copies[chosen[order]]), place)

    def advanced(self, stream: Stream, steps: int, rng: Random) -> Stream:
        """The stream after some more steps."""
        place, length = stream.place + steps, int(stream.ends[-1])
        return (
            stream._replace(place=place) if place < length else self.stream_at(place - length, rng)
        )
