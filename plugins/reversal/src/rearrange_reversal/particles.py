"""Estimate the count, and draw scenarios, from populations of particles.

Parts are independent, so each large one has populations of its own, the small ones come from an
exact table, and the product of the parts' unbiased estimates is unbiased.

One population is slightly biased as a source of draws. So the chain keeps a scenario together with
its population's estimate, grows a fresh population, and moves to a scenario of that one with the
ratio of the two estimates. That makes the target exactly uniform at any population size (particle
independent Metropolis-Hastings, by Andrieu, Doucet and Holenstein).
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rearrange.plugin import (
    Array,
    Budget,
    Chain,
    Draws,
    Ints,
    OverBudget,
    Random,
    current,
    in_time_order,
)
from rearrange.theory.cycles import log_u
from rearrange_reversal.diagram import Diagram, operations_of
from rearrange_reversal.distance import blank_survey, examine
from rearrange_reversal.guide import MOST_GAPS, guide_for
from rearrange_reversal.parts import Parts
from rearrange_reversal.population import blank_population, grow, harvest
from rearrange_reversal.replaying import named_moves
from rearrange_reversal.steps import outlook_of

_FEWEST = 8
_AIMED_VARIANCE = 0.5
"""Of the logarithm of a population's estimate. About there, draws are cheapest."""
_POPULATION_SECONDS, _POPULATION_BYTES = 3.0, 250e6
_CACHED_BYTES = 2e6
_PILOT_SECONDS, _CALL_SECONDS = 0.15, 0.1
_MOST_CLEARING = 20_000_000


class Grown(NamedTuple):
    """What one population gave."""

    log_weight: float
    """The logarithm of its estimate of scenarios / distance!; minus infinity if it died out."""
    codes: Ints


class Swarm:
    """The source of populations for one part."""

    def __init__(self, diagram: Diagram, size: int | None, budget: Budget, rng: Random) -> None:
        self.diagram, gaps, outlook = diagram, diagram.gaps, outlook_of(diagram.mate)
        self.distance = outlook.distance
        self.clearing = outlook.most_steps if outlook.penalty else 0
        self.particle_seconds = self.distance * (1.5e-7 + 2e-9 * gaps)
        self.particle_seconds += outlook.penalty * (5e-9 * self.clearing + 5e-8 * gaps)
        self.particle_bytes = 16 * gaps + 12 * self.distance + 64
        most = budget.effort * min(
            _POPULATION_SECONDS / self.particle_seconds, _POPULATION_BYTES / self.particle_bytes
        )
        if gaps > MOST_GAPS or most < _FEWEST or self.clearing > budget.allows(_MOST_CLEARING):
            raise OverBudget(
                f"{self.distance:,} reversals are entangled, which is past the reach of a "
                "population. --effort raises the limit."
            )
        if size and size * self.particle_bytes > budget.allows(4 * _POPULATION_BYTES):
            raise OverBudget(f"{size:,} particles take too much memory. --effort raises the limit.")
        self.guide = guide_for(gaps)
        survey = blank_survey(gaps)
        examine(diagram.mate, survey)
        self.log_scale = float(log_u(survey["length"][np.unique(survey["cycle"])] - 1).sum())
        self.size = size or self._tuned(int(most), rng)

    def _tuned(self, most: int, rng: Random) -> int:
        """The size at which estimates vary as aimed. Their variance falls as 1 / size."""
        size = min(most, max(_FEWEST, self.distance // 8))
        while size < most:
            runs = int(np.clip(_PILOT_SECONDS / (size * self.particle_seconds), 6, 48))
            logs = np.array([self.grown(size, rng).log_weight for _ in range(runs)])
            alive = logs[np.isfinite(logs)]
            variance = alive.var(ddof=1) + 4 * (1 - len(alive) / runs) if len(alive) > 2 else 4
            size = min(most, max(size, round(size * min(variance / _AIMED_VARIANCE, 8))))
            if variance < 3 * _AIMED_VARIANCE:
                break
        return size

    def grown(self, size: int, rng: Random) -> Grown:
        """Grow one population."""
        herd = blank_population(size, self.diagram.gaps, self.distance)
        stretch = math.ceil(self.distance * _CALL_SECONDS / (size * self.particle_seconds))
        for begin in range(0, self.distance, stretch):
            current().check()
            end = min(begin + stretch, self.distance)
            grow(self.diagram.mate, herd, self.guide, self.clearing, begin, end, rng)
        log_mean, codes = harvest(herd, rng)
        return Grown(self.log_scale + log_mean, codes)

    def estimate(self, effort: int, rng: Random) -> float:
        """The mean of a few populations, as large as the processor's cache holds well."""
        runs = math.ceil(effort / max(1, _CACHED_BYTES // (self.size * self.particle_bytes)))
        size = self.size * effort // runs
        logs = [self.grown(size, rng).log_weight for _ in range(runs)]
        return float(np.logaddexp.reduce(logs)) - math.log(runs)

    def first(self, rng: Random) -> Grown:
        """A scenario to start from, even if the population dies out."""
        grown = self.grown(self.size, rng)
        if grown.log_weight > -math.inf:
            return grown
        from rearrange_reversal.replaying import codes_of_moves
        from rearrange_reversal.sorting import sorting_moves

        moves = sorting_moves(self.diagram, rng)
        return Grown(-math.inf, codes_of_moves(self.diagram.points, moves))


class ParticleChain(Chain[list[Grown]]):
    """The state is what one population gave, for each large part."""

    def __init__(
        self, parts: Parts, size: int | None, tabled: int, budget: Budget, rng: Random
    ) -> None:
        self.score, self.small, small = int(parts.distances.sum()), None, 0
        for most in (tabled, tabled // 2):
            count = int(np.searchsorted(parts.distances[:-1], most, side="right"))
            if count and not self.small:
                from rearrange_reversal.exact import Tabled

                with suppress(OverBudget):
                    self.small, small = Tabled(parts.chosen(np.arange(count)), budget), count
        large = parts.chosen(np.arange(small, len(parts.distances))[::-1])
        self.swarms = [Swarm(diagram, size, budget, rng) for diagram in large.diagrams()]
        self.cost = 1e-6 + sum(5e-5 + swarm.size * swarm.particle_seconds for swarm in self.swarms)
        self.estimate_cost = self.cost
        self.sweep, self.unique = 8, self.score < 2

    def estimate(self, effort: int, rng: Random) -> float:
        known = math.lgamma(self.score + 1) + (self.small.log_weight if self.small else 0)
        return known + sum(swarm.estimate(effort, rng) for swarm in self.swarms)

    def start(self, number: int, rng: Random) -> list[Grown]:
        return [swarm.first(rng) for swarm in self.swarms]

    def advance(self, state: list[Grown], steps: int, rng: Random) -> list[Grown]:
        for _ in range(steps):
            for part, swarm in enumerate(self.swarms):
                fresh = swarm.grown(swarm.size, rng)
                if fresh.log_weight > state[part].log_weight - rng.standard_exponential():
                    state[part] = fresh
        return state

    def observe(self, state: list[Grown]) -> Array:
        return np.concatenate([np.zeros(0, np.int64), *(grown.codes for grown in state)])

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
