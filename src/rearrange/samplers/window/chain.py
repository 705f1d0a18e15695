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

from abc import ABC, abstractmethod

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Floats, Ints, Random
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.sampler import Chain

_TAIL = 1.5
"""By default, a window has at least k steps with probability (2 / k) ** _TAIL."""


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


class WindowChain(Chain[Array]):
    """Unless `width` is given, a share `whole` of the steps redraw the whole scenario."""

    def __init__(self, stretches: Stretches, width: int | None, whole: float = 0) -> None:
        self.stretches, self.width, self.score = stretches, width, stretches.distance
        self._whole = 0 if width else whole
        self.unique = self.score < 2
        widths = np.arange(2, max(self.score, 2) + 1)
        at_least = (2 / widths) ** _TAIL if width is None else (widths <= width).astype(float)
        at_least += self._whole * (1 - at_least)
        chances = at_least - np.append(at_least[1:], 0)
        self.cost = costs.WINDOW_STEP + float(chances @ stretches.seconds(widths))
        self.sweep = max(1, int((1 - self._whole) * self.score) // (width or 4))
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
        if width >= self.score or (self._whole and rng.random() < self._whole):
            return np.array([0, self.score])
        bounds = np.arange(-int(rng.random() * width), self.score + width, width)
        bounds[0], bounds[-1] = 0, self.score
        return bounds

    def observe(self, state: Array) -> Array:
        return state.copy()

    def collect(self, observations: Array, rng: Random) -> Draws:
        return Draws.of_pair(self.stretches.operations(observations))
