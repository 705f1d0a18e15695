"""Two ways to propose labelings, each reversible for weights that are near the true ones."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.exploration import Exploration
from rearrange.breakpoint_graph.labelings.islands import Islands
from rearrange.breakpoint_graph.labelings.pools import WeightedPools
from rearrange.breakpoint_graph.labelings.search import BetterScore
from rearrange.breakpoint_graph.labelings.shortcuts import add_shortcuts

_SWEEPS_TO_START, _WALKERS = 30, 12
_LEAST_STAGES, _STAGES_PER_SITE, _STAGES_PER_CALL = 200, 0.5, 50
_JUMPING = 0.1
"""The chance of a jump between islands, at each sweep."""


class Proposed(NamedTuple):
    """A labeling, and the logarithm of the approximate weight of each of its edges."""

    labeling: Ints
    log_weights: Floats


class LabelingProposal(ABC):
    """Costs are in nominal seconds."""

    cost: float
    estimate_cost: float
    doubts: tuple[str, ...] = ()

    @abstractmethod
    def start(self, number: int, rng: Random) -> Proposed:
        """Where chain `number` starts."""

    @abstractmethod
    def following(self, labeling: Ints, sweeps: int, rng: Random) -> Proposed:
        """A labeling to follow this one. May raise `BetterScore`."""

    @abstractmethod
    def estimate(self, effort: int, rng: Random) -> tuple[float, Proposed]:
        """The logarithm of an unbiased estimate of the total approximate weight, and a labeling
        for which it is an importance weight."""


class FromPools(LabelingProposal):
    """Independent draws."""

    def __init__(self, pools: WeightedPools) -> None:
        self._pools = pools
        self.cost = self.estimate_cost = costs.POOLED_EDGE * (3 + len(pools.log_weights))

    def start(self, number: int, rng: Random) -> Proposed:
        choices, logs = self._pools.draw(1, rng)
        return Proposed(self._pools.pools.labelings(choices)[0], logs[0])

    def following(self, labeling: Ints, sweeps: int, rng: Random) -> Proposed:
        return self.start(0, rng)

    def estimate(self, effort: int, rng: Random) -> tuple[float, Proposed]:
        return self._pools.log_total, self.start(0, rng)


class OnLibrary(LabelingProposal):
    """Sweeps of the Metropolis chain. The total weight comes from annealed importance sampling:
    each site that differs from a reference multiplies the weight by z, which rises from 0 to 1."""

    def __init__(self, exploration: Exploration, stops_if_better: bool, rng: Random) -> None:
        pooled, self._stops_if_better = exploration.pooled, stops_if_better
        self._space, self._score = pooled.space, pooled.score
        starts = [pooled.labeling, *exploration.far]
        add_shortcuts(pooled.space, pooled.library, (starts * _WALKERS)[:_WALKERS], rng)
        self._moves, before = pooled.library.moves, self._space.seconds
        home = self._walked(pooled.labeling.copy(), _SWEEPS_TO_START, rng)
        self.cost = (self._space.seconds - before) / _SWEEPS_TO_START
        self._stages = max(_LEAST_STAGES, int(_STAGES_PER_SITE * self._moves.pivots))
        far = [self._walked(each.copy(), _SWEEPS_TO_START, rng) for each in exploration.far]
        self._islands = Islands(self._space, self._moves, [home, *far], rng)
        self._islands.weigh(lambda start, effort: self._annealed(start, effort, rng)[0], rng)
        self.doubts = self._islands.doubts
        self.estimate_cost = len(self._islands.shares) * self._stages * self.cost / 2

    def start(self, number: int, rng: Random) -> Proposed:
        starts = self._islands.starts
        return self.following(starts[number % len(starts)], _SWEEPS_TO_START, rng)

    def following(self, labeling: Ints, sweeps: int, rng: Random) -> Proposed:
        labeling = labeling.copy()
        if len(self._islands.shares) > 1 and (since := int(rng.geometric(_JUMPING))) <= sweeps:
            self._islands.jump(labeling, rng)
            sweeps = since
        return Proposed(self._walked(labeling, sweeps, rng), self._space.log_weights)

    def _walked(self, labeling: Ints, sweeps: int, rng: Random) -> Ints:
        stops = self._stops_if_better
        if (
            self._space.walk(labeling, self._moves, sweeps, rng, stops_if_better=stops)
            < self._score
        ):
            raise BetterScore(labeling)
        return labeling

    def estimate(self, effort: int, rng: Random) -> tuple[float, Proposed]:
        ends = [self._annealed(island.labeling, effort, rng) for island in self._islands.islands]
        logs = np.array([log for log, _ in ends])
        total = float(np.logaddexp.reduce(logs))
        return total, ends[rng.choice(len(ends), p=np.exp(logs - total))][1]

    def _annealed(self, reference: Ints, effort: int, rng: Random) -> tuple[float, Proposed]:
        turns, space = np.arange(1, effort * self._stages + 1), self._space
        tilts = 0.5 * np.log(turns / len(turns)) + np.log1p(-np.exp(-turns / 8))
        # The first z is so small that the reference has all the weight, to the last digit.
        tilts = np.concatenate([tilts[0] - 4 * np.arange(6, 0, -1), tilts, [0]])
        labeling, steps = self._walked(reference.copy(), 0, rng), len(self._moves.schedule) // 2 + 1
        total = float(space.log_weights.sum())
        for first in range(0, len(tilts) - 1, _STAGES_PER_CALL):
            some = tilts[first : first + _STAGES_PER_CALL + 1]
            total += space.log_importance(labeling, reference, self._moves, some, steps, rng)
        return total, Proposed(labeling, space.log_weights)
