"""Draws and counts among the labelings that were found.

Where the pools hold them all and every edge can be counted, draws are independent. Otherwise a
chain takes proposals that are reversible for approximate weights, and accepts by the ratio of the
true weights to those. Where an edge can only be estimated, the estimate is kept with the state (the
pseudo-marginal argument), so the target stays exact.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Array, Floats, Ints, Random, log_mean
from rearrange.breakpoint_graph.labelings.pools import WeightedPools
from rearrange.breakpoint_graph.labelings.proposals import BetterScore, LabelingProposal, Proposed
from rearrange.breakpoint_graph.labelings.weighing import EDGE_SECONDS, Weighing
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.sampler import Chain, Improved, Independent, Solutions

_MOST_SWEEPS = 12


class Found(Solutions):
    """Solutions whose score may not be the optimum."""

    proved: int = 0
    """A lower bound."""

    @property
    def lower_bound(self) -> int:
        return self.proved


class Pooled(Found, Independent):
    """Independent draws from the pools."""

    def __init__(self, pools: WeightedPools, total: int, weighing: Weighing, score: int) -> None:
        self._pools, self._weighing, self.at_least, self.score = pools, weighing, total, score
        pairs = sum(len(pools.log_weights[edge]) for edge in weighing.weighed.tolist())
        self.cost = (
            1e-5 * len(pools.log_weights) + 2e-6 * score + EDGE_SECONDS * min(pairs, 1000) / 100
        )

    def draw(self, n: int, rng: Random) -> Draws:
        return self._weighing.draws(self._pools.pools.labelings(self._pools.draw(n, rng)[0]), rng)


class ChainState(NamedTuple):
    """A labeling and, for each weighed edge, the logarithm of its weight over the approximation."""

    labeling: Ints
    errors: Floats


class Corrected(Found, Chain[ChainState]):
    """A step is a proposal, and a test on the true weights."""

    warm_up_seconds = 60

    def __init__(
        self,
        proposal: LabelingProposal,
        weighing: Weighing,
        score: int,
        resumed: Callable[[Ints, Random], Solutions],
        rng: Random,
    ) -> None:
        """`resumed` gives the solutions that follow from a better labeling."""
        self._proposal, self._weighing, self._resumed = proposal, weighing, resumed
        self._ends = weighing.space.topology.ends[weighing.weighed]
        self.score = score
        first = proposal.start(0, rng)
        self._errors(first, np.arange(len(self._ends)), rng)  # Declines now, if ever.
        test = weighing.seconds(first.labeling)
        # A proposal is worth about as much work as the test that follows it.
        self._sweeps = int(np.clip(test / proposal.cost, 2, _MOST_SWEEPS))
        self.cost = test + self._sweeps * proposal.cost
        self.estimate_cost = proposal.estimate_cost + test

    def _errors(self, proposed: Proposed, which: Ints, rng: Random) -> Floats:
        edges = self._weighing.weighed[which]
        logs = self._weighing.log_weights(proposed.labeling, edges, rng)
        errors: Floats = logs - proposed.log_weights[edges]
        return errors

    def start(self, number: int, rng: Random) -> ChainState:
        try:
            first = self._proposal.start(number, rng)
        except BetterScore as better:
            raise Improved(self._resumed(better.labeling, rng)) from None
        return ChainState(first.labeling, self._errors(first, np.arange(len(self._ends)), rng))

    def advance(self, state: ChainState, steps: int, rng: Random) -> ChainState:
        try:
            if not len(self._ends):
                following = self._proposal.following(state.labeling, steps * self._sweeps, rng)
                return ChainState(following.labeling, state.errors)
            for _ in range(steps):
                state = self._step(state, rng)
        except BetterScore as better:
            raise Improved(self._resumed(better.labeling, rng)) from None
        return state

    def _step(self, state: ChainState, rng: Random) -> ChainState:
        # Short proposals still pass where the approximation is too poor for long ones.
        sweeps = 1 + int(2 * self._sweeps * rng.random())
        proposed = self._proposal.following(state.labeling, sweeps, rng)
        changed = (proposed.labeling != state.labeling).any(axis=1)[self._ends].any(axis=1)
        # An estimate that came out high would hold its edge still, unless it is redrawn.
        changed[int(rng.random() * len(changed))] = True
        errors = state.errors.copy()
        errors[changed] = self._errors(proposed, np.flatnonzero(changed), rng)
        is_accepted = (errors - state.errors).sum() >= -rng.exponential()
        return ChainState(proposed.labeling, errors) if is_accepted else state

    def observe(self, state: ChainState) -> Array:
        return state.labeling.copy()

    def collect(self, observations: Array, rng: Random) -> Draws:
        return self._weighing.draws(observations, rng)

    def estimate(self, effort: int, rng: Random) -> float:
        total, proposed = self._proposal.estimate(effort, rng)
        errors = [self._errors(proposed, np.arange(len(self._ends)), rng).sum()]
        for _ in range(effort - 1 if len(self._ends) else 0):
            try:
                proposed = self._proposal.following(proposed.labeling, self._sweeps, rng)
            except BetterScore as better:
                raise Improved(self._resumed(better.labeling, rng)) from None
            errors.append(self._errors(proposed, np.arange(len(self._ends)), rng).sum())
        return total + log_mean(errors)
