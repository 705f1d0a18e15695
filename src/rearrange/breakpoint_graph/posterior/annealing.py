"""An unbiased estimate of the likelihood, by annealed importance sampling (Neal).

It starts where the sum over histories is easy: the ancestors are those of one good labeling, and
every DCJ has the same weight. The edges are then independent, and the guide is nearly exact. The
weights are blended into the model's, and then the ancestors are let go.
"""

import math
from itertools import pairwise

import numpy as np
from attrs import evolve
from scipy.special import expit

from rearrange import costs
from rearrange.arrays import Random, log_mean
from rearrange.breakpoint_graph.posterior.history import History
from rearrange.breakpoint_graph.posterior.schedule import Schedule
from rearrange.breakpoint_graph.posterior.sites import resized
from rearrange.breakpoint_graph.posterior.stepping import Stepper
from rearrange.breakpoint_graph.posterior.updates import site_chances
from rearrange.breakpoint_graph.posterior.weighing import State, Weighing
from rearrange.breakpoint_graph.posterior.whole_edge import WholeEdge
from rearrange.interfaces.budget import current
from rearrange.samplers.posterior.priors import prior_rates

_STRONGEST_TILT = 8.0
"""At this tilt, labelings other than the reference weigh next to nothing."""
_TRIAL_STEPS, _PARTICLES = 100, 16


class Annealing:
    """The way from the easy sum to the likelihood."""

    STEPS = 80
    """For an effort of 1."""

    def __init__(
        self, weighing: Weighing, state: State, schedule: Schedule, cost: float, rng: Random
    ) -> None:
        """A short run at the easy end shows which sites and durations to propose. `state` has
        the reference labeling."""
        self._weighing, self._reference = weighing, state.history.genomes.copy()
        self._free = schedule.plan(costs.POSTERIOR_MOVES_SHARE * cost)
        self._fixed = schedule.without_ancestors().plan(costs.POSTERIOR_MOVES_SHARE * cost)
        stepper = Stepper(weighing, self._reference)
        lengths, chances = [], []
        for step in range(_TRIAL_STEPS):
            current().check()
            state = stepper.step(state, self._fixed, rng, blend=1.0)
            if step >= _TRIAL_STEPS // 4:
                lengths.append(state.history.lengths + 1)
                chances.append(site_chances(weighing, state, weighing.ledger(state, 1.0), 1.0))
        widened = np.mean(chances, axis=0) ** 0.8
        self._site_chances, self._like = widened / widened.sum(), state
        mean = np.mean(lengths, axis=0)
        spread = 1.2 + 1.5 * np.var(lengths, axis=0) / mean
        self._shapes, self._scales = mean / spread, spread / weighing.decay

    def estimate(self, effort: int, rng: Random) -> float:
        """The logarithm of one estimate."""
        weighing, steps = self._weighing, effort * self.STEPS
        state, log_weight = self._easy_start(effort * _PARTICLES, rng)
        if log_weight == -math.inf:
            return log_weight
        stepper, tilts = Stepper(weighing, self._reference), []
        if weighing.problem.ancestors:
            steps //= 2
            tilts = (_STRONGEST_TILT * np.linspace(1, 0, steps) ** 4).tolist()
        blends = [1.0, *expit(1.6 * np.sinh(np.linspace(2.7, -3.4, steps))).tolist(), 0.0]
        for blend, following in pairwise(blends):
            current().check()
            state = stepper.step(state, self._fixed, rng, blend=blend)
            own, plain = weighing.ledger(state, 0.0).weights, weighing.rates(state).plain
            ratios = (own + following * (plain - own)) / ((1 - blend) * own + blend * plain)
            if not ratios.all():
                return -math.inf
            log_weight += float(np.log(ratios).sum())
        for tilt, following in pairwise(tilts):
            current().check()
            state = stepper.step(state, self._free, rng, tilt=tilt)
            differing = np.count_nonzero(state.history.genomes != self._reference)
            log_weight += (tilt - following) * differing
        return log_weight

    def _easy_start(self, particles: int, rng: Random) -> tuple[State, float]:
        """A weighted draw at the easy end. Each edge takes one of its particles."""
        weighing, like = self._weighing, self._like
        sites = weighing.fixed_sites or weighing.grid.drawn(self._site_chances, rng)
        history = History(*(array.copy() for array in like.history))
        state = evolve(like, history=history, sizes=resized(like.sizes, sites, 1.0, rng))
        if weighing.by_kind:
            state.rates = prior_rates(len(state.rates), rng)
        log_weight = weighing.log_start(state)
        if not weighing.fixed_sites:
            log_weight -= weighing.grid.log_chance(self._site_chances, sites)
        rates, out = weighing.rates(state, 1.0), np.zeros_like(history.steps[0])
        whole = WholeEdge.of(state.sizes, rates, weighing.guide(state, rates), len(out))
        for edge, nodes in enumerate(weighing.problem.tree.edges):
            shape, scale, ends = (
                self._shapes[edge],
                self._scales[edge],
                self._reference[list(nodes)],
            )
            durations = rng.gamma(shape, scale, particles)
            logs = durations * (1 / scale - weighing.decay) - (shape - 1) * np.log(durations)
            logs += (
                math.lgamma(shape) + shape * math.log(scale) - math.log(weighing.target.prior_mean)
            )
            best = -math.inf
            for at, duration in enumerate(durations.tolist()):
                current().check()
                log_bridge, length = whole.fresh(ends[0], ends[1], duration, out, rng)
                logs[at] += log_bridge
                if (key := logs[at] + rng.gumbel()) > best:
                    best, history.steps[edge], history.lengths[edge] = key, out, length
            log_weight += log_mean(logs)
        return state, log_weight
