"""Populations for one part: their size, their estimates, and an exactly uniform stream of draws.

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

from rearrange.breakpoint_graph.cycles import log_u
from rearrange.breakpoint_graph.logarithms import log_mean
from rearrange.plugin import Budget, Floats, Ints, OverBudget, Random, current
from rearrange_reversal.diagram import Diagram
from rearrange_reversal.distance import blank_survey, examine
from rearrange_reversal.pairwise.guide import MOST_GAPS, guide_for
from rearrange_reversal.pairwise.population import Population, blank_population, grow, lineages
from rearrange_reversal.steps import outlook_of

_FEWEST, _USUAL = 8, 64
_DRAWS_PER_POPULATION = 10
"""How many independent draws a population should be worth."""
_PARTICLES_PER_STEP = 0.45
"""The length of a step of the stream, in units of the particles that are worth one draw."""
_POPULATION_SECONDS, _POPULATION_BYTES = 3.0, 250e6
_CACHED_BYTES = 2e6
_PILOT_SECONDS, _CALL_SECONDS = 0.1, 0.1
_MOST_CLEARING = 20_000_000
_MOST_LOG_COPIES = 30.0
"""More steps than any run takes, and far from overflow."""


class Stream(NamedTuple):
    """The scenarios of the latest population, and the place among their copies."""

    codes: Ints
    ends: Ints
    """The running total of their copies."""
    place: int

    @property
    def scenario(self) -> Ints:
        """The reversals of the scenario at the current place."""
        row: Ints = self.codes[self.ends.searchsorted(self.place, side="right")]
        return row


class Swarm:
    """The source of populations for one part. Weights estimate scenarios / distance!."""

    def __init__(self, diagram: Diagram, size: int | None, budget: Budget, rng: Random) -> None:
        self.diagram, gaps, outlook = diagram, diagram.gaps, outlook_of(diagram.mate)
        self.distance = outlook.distance
        self.clearing = outlook.most_steps if outlook.penalty else 0
        self.particle_seconds = self.distance * (1.5e-7 + 1.5e-9 * gaps)
        self.particle_seconds += outlook.penalty * (5e-9 * self.clearing + 5e-8 * gaps)
        self.particle_bytes = 16 * gaps + 12 * self.distance + 64
        most = budget.effort * min(
            _POPULATION_SECONDS / self.particle_seconds, _POPULATION_BYTES / self.particle_bytes
        )
        if size and size * self.particle_bytes > budget.allows(4 * _POPULATION_BYTES):
            raise OverBudget(f"{size:,} particles take too much memory. --effort raises the limit.")
        if gaps > MOST_GAPS or most < _FEWEST or self.clearing > budget.allows(_MOST_CLEARING):
            raise self._refusal()
        self.guide, survey = guide_for(gaps), blank_survey(gaps)
        examine(diagram.mate, survey)
        self.log_scale = float(log_u(survey["length"][np.unique(survey["cycle"])] - 1).sum())
        log_weight, per_draw = self._pilot(int(most), rng)
        self.size = size or int(min(most, max(_USUAL, _DRAWS_PER_POPULATION * per_draw)))
        per_step = min(_PARTICLES_PER_STEP * per_draw, self.size)
        self.log_step = log_weight + math.log(per_step)
        """The weight that earns one step of the stream."""
        self.estimate_seconds = 1e-4 + self.size * self.particle_seconds
        self.step_seconds = self.estimate_seconds * per_step / self.size

    def _refusal(self) -> OverBudget:
        return OverBudget(
            f"{self.distance:,} reversals are entangled, which is past the reach of a population. "
            "--effort raises the limit."
        )

    def _pilot(self, most: int, rng: Random) -> tuple[float, float]:
        """The logarithm of the mean weight, and how many particles are worth one draw.

        The latter is the size times the variance of the logarithm of a population's estimate,
        drawn a little towards its value on random genomes, since a few runs measure it poorly.
        """
        typical = 2 * math.sqrt(self.distance)
        size = min(most, max(_FEWEST, int(1.5 * typical)))
        while True:
            runs = int(np.clip(_PILOT_SECONDS / (2e-4 + size * self.particle_seconds), 6, 40))
            logs = np.array([log_mean(self._grown(size, rng)[1]) for _ in range(runs)])
            alive = logs[np.isfinite(logs)]
            variance = alive.var(ddof=1) + 4 * (1 - len(alive) / runs) if len(alive) > 2 else 8
            if variance < 1.5 or size == most:
                if not len(alive):
                    raise self._refusal()
                per_draw = (runs * size * float(variance) + 3 * typical) / (runs + 3)
                return log_mean(logs), 1 + per_draw
            size = min(most, round(size * min(1.5 * variance, 8)))

    def _grown(self, size: int, rng: Random) -> tuple[Population, Floats]:
        herd = blank_population(size, self.diagram.gaps, self.distance)
        stretch = math.ceil(self.distance * _CALL_SECONDS / (size * self.particle_seconds))
        for begin in range(0, self.distance, stretch):
            current().check()
            end = min(begin + stretch, self.distance)
            grow(self.diagram.mate, herd, self.guide, self.clearing, begin, end, rng)
        return herd, herd.particles["log_weight"] + self.log_scale

    def estimate(self, effort: int, rng: Random) -> float:
        """The log of the mean weight of `effort` populations, joined while they fit in cache."""
        runs = math.ceil(effort / max(1, _CACHED_BYTES // (self.size * self.particle_bytes)))
        size = self.size * effort // runs
        return log_mean([log_mean(self._grown(size, rng)[1]) for _ in range(runs)])

    def stream_at(self, place: int, rng: Random) -> Stream:
        """A new stream, after so many steps."""
        while True:
            herd, log_weights = self._grown(self.size, rng)
            shares = np.exp(np.minimum(log_weights - self.log_step, _MOST_LOG_COPIES))
            running = (np.cumsum(shares) + rng.random()).astype(np.int64)
            if place < running[-1]:
                break
            place -= int(running[-1])
        copies = running - np.concatenate([[0], running[:-1]])
        chosen = np.flatnonzero(copies)
        codes, founders = lineages(herd, chosen)
        order = np.argsort(founders, kind="stable")
        return Stream(codes[order], np.cumsum(copies[chosen[order]]), place)

    def advanced(self, stream: Stream, steps: int, rng: Random) -> Stream:
        """The stream after some more steps."""
        place, length = stream.place + steps, int(stream.ends[-1])
        return (
            stream._replace(place=place) if place < length else self.stream_at(place - length, rng)
        )
