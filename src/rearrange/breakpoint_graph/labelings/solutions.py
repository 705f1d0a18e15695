"""Draws and counts among the labelings that were found.

Where the pools hold them all and every edge can be counted, draws are independent. Otherwise a
chain takes proposals that are reversible for approximate weights, and accepts by the ratio of the
true weights to those. Where an edge can only be estimated, the estimate is kept with the state (the
pseudo-marginal argument), so the target stays exact.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Floats, Ints, Random, log_mean
from rearrange.breakpoint_graph.labelings.growing import GrownEdges
from rearrange.breakpoint_graph.labelings.pools import WeightedPools
from rearrange.breakpoint_graph.labelings.proposals import LabelingProposal, Proposed
from rearrange.breakpoint_graph.labelings.search import BetterScore
from rearrange.breakpoint_graph.labelings.weighing import Weighing
from rearrange.errors import Declined
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.sampler import Chain, Improved, Independent, Solutions

_MOST_SWEEPS, _MOST_TRIES = 12, 100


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
        self.cost = costs.pooled_draw(len(pools.log_weights), score, pairs)

    def draw(self, n: int, rng: Random) -> Draws:
        return self._weighing.draws(self._pools.pools.labelings(self._pools.draw(n, rng)[0]), rng)


class ChainState(NamedTuple):
    """A labeling and, for each weighed edge, the logarithm of its weight over the approximation,
    and the seed of its population, if it has one."""

    labeling: Ints
    errors: Floats
    seeds: Ints


class Corrected(Found, Chain[ChainState]):
    """A step is a proposal, and a test on the true weights."""

    warm_up_seconds = costs.LABELING_WARM_UP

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
        self.score, self.doubts = score, proposal.doubts
        first = proposal.start(0, rng)
        self._shape, self._all = first.labeling.shape, np.arange(len(self._ends))
        pairs = first.labeling[self._ends[:1]]
        is_grown = any(weighing.rules.grown(pair[0], pair[1], False) for pair in pairs)
        self._grown = GrownEdges(weighing.space, first.labeling, rng) if is_grown else None
        self._weighed(first, rng)  # Declines now, if ever.
        test = self._grown.seconds if self._grown else weighing.seconds(first.labeling)
        # A proposal is worth about as much work as the test that follows it.
        self._sweeps = int(np.clip(test / proposal.cost, 2, _MOST_SWEEPS))
        self.cost = test + self._sweeps * proposal.cost
        self.estimate_cost = proposal.estimate_cost + test

    def _errors(self, proposed: Proposed, which: Ints, rng: Random) -> tuple[Floats, Ints]:
        edges, seeds = self._weighing.weighed[which], np.zeros(len(which), np.int32)
        if self._grown:
            seeds = rng.integers(2**31, size=len(which), dtype=np.int32)
            logs = self._grown.log_weights(proposed.labeling, edges, seeds)
        else:
            logs = self._weighing.log_weights(proposed.labeling, edges, rng)
        return logs - proposed.log_weights[edges], seeds

    def _weighed(self, proposed: Proposed, rng: Random) -> ChainState:
        """A first state, in which no estimate is zero."""
        errors, seeds = self._errors(proposed, self._all, rng)
        for _ in range(_MOST_TRIES):
            if not len(dead := np.flatnonzero(np.isinf(errors))):
                return ChainState(proposed.labeling, errors, seeds)
            errors[dead], seeds[dead] = self._errors(proposed, dead, rng)
        raise Declined("the estimates for an edge are nearly all zero.")

    def start(self, number: int, rng: Random) -> ChainState:
        try:
            first = self._proposal.start(number, rng)
        except BetterScore as better:
            raise Improved(self._resumed(better.labeling, rng)) from None
        return self._weighed(first, rng)

    def advance(self, state: ChainState, steps: int, rng: Random) -> ChainState:
        try:
            if not len(self._ends):
                following = self._proposal.following(state.labeling, steps * self._sweeps, rng)
                return state._replace(labeling=following.labeling)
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
        errors, seeds = state.errors.copy(), state.seeds.copy()
        errors[changed], seeds[changed] = self._errors(proposed, np.flatnonzero(changed), rng)
        is_accepted = (errors - state.errors).sum() >= -rng.exponential()
        return ChainState(proposed.labeling, errors, seeds) if is_accepted else state

    def observe(self, state: ChainState) -> Array:
        return np.append(state.labeling, state.seeds)

    def collect(self, observations: Array, rng: Random) -> Draws:
        flat, seeds = np.hsplit(observations, [math.prod(self._shape)])
        labelings = flat.reshape(len(flat), *self._shape)
        if self._grown:
            return self._grown.draws(labelings, seeds, rng)
        return self._weighing.draws(labelings, rng)

    def estimate(self, effort: int, rng: Random) -> float:
        total, proposed = self._proposal.estimate(effort, rng)
        errors = [self._errors(proposed, self._all, rng)[0].sum()]
        for _ in range(effort - 1 if len(self._ends) else 0):
            try:
                proposed = self._proposal.following(proposed.labeling, self._sweeps, rng)
            except BetterScore as better:
                raise Improved(self._resumed(better.labeling, rng)) from None
            errors.append(self._errors(proposed, self._all, rng)[0].sum())
        return total + log_mean(errors)
