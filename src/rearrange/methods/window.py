"""Window resampling: a Metropolis-Hastings chain on the scenarios of a pair, for any model.

A window is a stretch of the scenario. It is redrawn between its two end genomes, each step uniform
among the optimal next steps. A stretch is therefore proposed with the reciprocal of the product of
its step counts, and accepting with the new product over the old makes the uniform distribution
stationary. The idea is that of Miklós, and of Larget, Simon and Kadane.

One step of the chain cuts the whole scenario into windows, at places that do not depend on it, and
tries each. A window keeps its end genomes, so the tries are independent and run as one batch.

Only windows of the full length are sure to reach every scenario, and even with those the chain can
mix torpidly (Miklós, Mélykúti and Swenson).
"""

import math
from abc import ABC, abstractmethod
from functools import lru_cache
from itertools import islice, pairwise
from typing import ClassVar

import numpy as np
from attrs import field, frozen, validators

from rearrange.arrangement import Arrangement
from rearrange.arrays import Array, Floats, Ints, Random
from rearrange.budget import Budget, current
from rearrange.draws import Draws
from rearrange.errors import OverBudget
from rearrange.model import Model
from rearrange.operations import between
from rearrange.problem import Problem
from rearrange.sampler import Chain, Sampler, Solutions

_TAIL = 1.5
"""By default, a window has at least k steps with probability (2 / k) ** _TAIL."""

_SWEEP_SECONDS = 30
_MOVE_SECONDS = 4e-5


class Stretches(ABC):
    """How windows are redrawn. A scenario is an array with one row for each step."""

    distance: int

    @abstractmethod
    def seconds(self, widths: Ints) -> Floats:
        """Roughly how long `redraw` takes with windows of each of these widths."""

    @abstractmethod
    def first(self, rng: Random) -> Array:
        """A random scenario."""

    @abstractmethod
    def redraw(self, scenario: Array, bounds: Ints, rng: Random) -> tuple[Array, Floats]:
        """A scenario with every window `bounds[w] : bounds[w + 1]` redrawn, and for each window
        the logarithm of the product of the step counts along it, new over old."""

    @abstractmethod
    def operations(self, scenarios: Array) -> Ints:
        """A batch of scenarios as operations."""


@frozen
class Window(Sampler):
    """Redraw stretches of the scenario from uniform optimal steps (Metropolis-Hastings)."""

    name = "window"
    problems = ("pairwise",)
    guarantee = "chain"
    priority: ClassVar[int | None] = 1

    width: int | None = field(
        default=None,
        validator=validators.optional(validators.ge(2)),
        metadata={"help": "The steps in each window. By default it varies, up to all of them."},
    )

    def stretches(self, problem: Problem, budget: Budget) -> Stretches:
        """Override this to make the chain fast for one model."""
        return _FromSteps(problem.model, *problem.pair, budget)

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        return _WindowChain(self.stretches(problem, budget), self.width)


class _WindowChain(Chain[Array]):
    def __init__(self, stretches: Stretches, width: int | None) -> None:
        self.stretches, self.width, self.score = stretches, width, stretches.distance
        self.unique = self.score < 2
        widths = np.arange(2, max(self.score, 2) + 1)
        at_least = (2 / widths) ** _TAIL if width is None else (widths <= width).astype(float)
        chances = at_least - np.append(at_least[1:], 0)
        self.cost = 3e-5 + float(chances @ stretches.seconds(widths))
        self.sweep = max(1, self.score // (width or 4))
        if width is not None and width < self.score:
            self.remarks = (
                f"Windows of {width} of the {self.score} steps may not reach every scenario.",
            )

    def start(self, number: int, rng: Random) -> Array:
        return self.stretches.first(rng)

    def advance(self, state: Array, steps: int, rng: Random) -> Array:
        for _ in range(0 if self.unique else steps):
            bounds = self._bounds(rng)
            proposal, gains = self.stretches.redraw(state, bounds, rng)
            accepted = gains >= -rng.standard_exponential(len(gains))
            rows = accepted.repeat(bounds[1:] - bounds[:-1])
            state[rows] = proposal[rows]
        return state

    def _bounds(self, rng: Random) -> Ints:
        width = self.width or int(2 / (1 - rng.random()) ** (1 / _TAIL))
        if width >= self.score:
            return np.array([0, self.score])
        bounds = np.arange(-int(rng.random() * width), self.score + width, width)
        bounds[0], bounds[-1] = 0, self.score
        return bounds

    def observe(self, state: Array) -> Array:
        return state.copy()

    def collect(self, observations: Array, rng: Random) -> Draws:
        return Draws.of_pair(self.stretches.operations(observations))


class _FromSteps(Stretches):
    """Stretches for any model, from its `steps`. A row is the genome after the step."""

    def __init__(
        self, model: Model, source: Arrangement, target: Arrangement, budget: Budget
    ) -> None:
        self.model, self.source, self.target = model, source, target
        self.distance = model.distance(source, target)
        self.step_seconds = 1e-4 + 1e-6 * source.size
        most = budget.allows(_SWEEP_SECONDS) / (2 * self.distance + 1)
        if type(model).steps is Model.steps:  # Then every move is tried at every step.
            each = _MOVE_SECONDS * (1 + source.size / 30)
            for _ in islice(model.moves(source), int(most / each) + 1):
                budget.check()
                self.step_seconds += each
        if self.step_seconds > most:
            raise OverBudget(
                "listing the optimal steps along one scenario takes too long. The model needs a "
                "fast `steps`, or --effort raises the limit."
            )

    def seconds(self, widths: Ints) -> Floats:
        return 2 * self.distance * (1 - 1 / widths) * self.step_seconds

    def first(self, rng: Random) -> Array:
        rows = np.empty((self.distance, len(self.source.partners)), np.int32)
        self._fill(rows, self.source, self.target, rng)
        return rows

    def redraw(self, scenario: Array, bounds: Ints, rng: Random) -> tuple[Array, Floats]:
        genomes = [self.source, *map(Arrangement, scenario.copy())]
        proposal, gains = np.empty_like(scenario), np.zeros(len(bounds) - 1)
        for window, (begin, end) in enumerate(pairwise(bounds.tolist())):
            gains[window] = self._fill(proposal[begin:end], genomes[begin], genomes[end], rng)
            for genome in genomes[begin : end - 1]:
                gains[window] -= math.log(len(_steps(self.model, genome, genomes[end])))
        return proposal, gains

    def _fill(self, rows: Array, genome: Arrangement, end: Arrangement, rng: Random) -> float:
        """Draw the genomes of a stretch. Returns the log of the product of its step counts."""
        total = 0.0
        for row in rows[:-1]:
            steps = _steps(self.model, genome, end)
            genome = genome.rejoined(*steps[int(rng.random() * len(steps))].tolist())
            row[:], total = genome.partners, total + math.log(len(steps))
        rows[-1:] = end.partners
        return total

    def operations(self, scenarios: Array) -> Ints:
        before = np.roll(scenarios, 1, axis=1)
        before[:, :1] = self.source.partners
        size = scenarios.shape[2]
        operations = between(before.reshape(-1, size), scenarios.reshape(-1, size))
        return operations.reshape(*scenarios.shape[:2], *operations.shape[1:])


def _steps(model: Model, source: Arrangement, target: Arrangement) -> Ints:
    current().check()
    return (_remembered if source.size <= 30 else _remembered.__wrapped__)(model, source, target)


@lru_cache(maxsize=20_000)
def _remembered(model: Model, source: Arrangement, target: Arrangement) -> Ints:
    return model.steps(source, target)
