"""Bridges for a whole edge, from Python, and the move that changes the parameters with one.

Near saturation, the length, the sites and the rates each pin the others, though the data pin none.
A leap proposes all of them at once (particle marginal Metropolis-Hastings).
"""

import math
from typing import NamedTuple, Self

import numpy as np
from attrs import evolve

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior.bridge import Window, Workspace
from rearrange.breakpoint_graph.posterior.guide import Guide
from rearrange.breakpoint_graph.posterior.history import History
from rearrange.breakpoint_graph.posterior.karyotype import Rates
from rearrange.breakpoint_graph.posterior.particles import Particles, weigh
from rearrange.breakpoint_graph.posterior.sites import resized, scaled
from rearrange.breakpoint_graph.posterior.weighing import State, Weighing
from rearrange.samplers.posterior.priors import MOST_SITES, RATE_SHAPE

_LENGTH_STRIDE, _RATE_STRIDE = 0.25, 0.4
"""The greatest standard deviations of a leap, in logarithms."""
_SITES_PER_LENGTH = -2.0
"""Near saturation, the hidden sites go with about this power of the length."""


class WholeEdge(NamedTuple):
    """What `weigh` needs, for some parameters."""

    work: Workspace
    particles: Particles
    rates: Rates
    guide: Guide
    bridges: int

    @classmethod
    def of(cls, sizes: Ints, rates: Rates, guide: Guide, room: int, bridges: int = 1) -> Self:
        """With room for so many operations."""
        return cls(
            Workspace.empty(sizes), Particles.empty(2 * len(sizes), room), rates, guide, bridges
        )

    def fresh(
        self, start: Ints, goal: Ints, duration: float, out: Ints, rng: Random
    ) -> tuple[float, int]:
        """Write a scenario to `out`. Gives the logarithm of its weight, and its length."""
        return self._weighed(start, goal, out[:0], np.array([duration]), True, out, rng)

    def old(self, history: History, times: Floats, rng: Random) -> float:
        """The logarithm of the weight of a pair's scenario."""
        (start, goal), steps = history.genomes, history.steps[0]
        return self._weighed(start, goal, steps[: history.lengths[0]], times, False, steps, rng)[0]

    def _weighed(
        self,
        start: Ints,
        goal: Ints,
        steps: Ints,
        times: Floats,
        fresh: bool,
        out: Ints,
        rng: Random,
    ) -> tuple[float, int]:
        window = Window(
            start, goal, steps, times, times[-1], np.ones_like(start), np.arange(len(start))
        )
        return weigh(
            self.work, self.particles, self.bridges, window, self.rates, self.guide, fresh, out, rng
        )[:2]


def leap(weighing: Weighing, state: State, bridges: int, rng: Random) -> State:
    """One Metropolis-Hastings step on a pair's scenario and parameters together."""
    state.make_room()
    genomes, steps, lengths = state.history
    times = np.cumsum(1e-9 + rng.standard_exponential(lengths[0] + 1)) / weighing.decay
    stretch = _LENGTH_STRIDE * rng.normal()
    duration, new = times[-1] * math.exp(stretch), evolve(state)
    gain = stretch - weighing.decay * (duration - times[-1])
    if not weighing.fixed_sites:
        sites = scaled(state.sizes, _SITES_PER_LENGTH * stretch, rng)
        if sites > MOST_SITES:
            return state
        new.sizes = resized(state.sizes, sites, 0.0, rng)
        gain += _SITES_PER_LENGTH * stretch + weighing.log_start(new) - weighing.log_start(state)
    if weighing.by_kind:
        rates = state.rates * np.exp(
            _RATE_STRIDE * rng.random() * rng.normal(size=len(state.rates))
        )
        new.rates = rates / rates.sum()
        gain += RATE_SHAPE * float(np.log(new.rates / state.rates).sum())

    def whole(own: State) -> WholeEdge:
        rates = weighing.rates(own)
        return WholeEdge.of(own.sizes, rates, weighing.guide(own, rates), steps.shape[1], bridges)

    drafted = np.zeros_like(steps)
    log_weight, length = whole(new).fresh(genomes[0], genomes[1], duration, drafted[0], rng)
    if log_weight == -math.inf:
        return state
    gain += log_weight - whole(state).old(state.history, times, rng)
    new.history = History(genomes, drafted, np.array([length]))
    return new if -rng.standard_exponential() < gain else state
