"""Two ways to propose labelings, each reversible for weights that are near the true ones."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.pools import WeightedPools
from rearrange.breakpoint_graph.labelings.search import BetterScore as BetterScore
from rearrange.breakpoint_graph.labelings.search import Search

_SWEEPS_TO_START, _SWEEPS_TO_COST = 30, 8
_LEAST_STAGES, _STAGES_PER_SITE, _STAGES_PER_CALL = 200, 0.5, 50
_POOL_SECONDS = 1e-5


class Proposed(NamedTuple):
    """A labeling, and the logarithm of the approximate weight of each of its edges."""

    labeling: Ints
    log_weights: Floats


class LabelingProposal(ABC):
    """Costs are in nominal seconds."""

    cost: float
    estimate_cost: float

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
        self.cost = self.estimate_cost = _POOL_SECONDS * (3 + len(pools.log_weights))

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

    def __init__(
        self, search: Search, starts: list[Ints], stops_if_better: bool, rng: Random
    ) -> None:
        self._space, self._moves, self._score = search.space, search.library.moves, search.score
        self._stops_if_better, self._starts = stops_if_better, starts
        self._reference = self.following(search.labeling, _SWEEPS_TO_START, rng)
        before = self._space.seconds
        self.following(self._reference.labeling, _SWEEPS_TO_COST, rng)
        self.cost = (self._space.seconds - before) / _SWEEPS_TO_COST
        self._stages = max(_LEAST_STAGES, int(_STAGES_PER_SITE * self._moves.pivots))
        self.estimate_cost = self._stages * self.cost / 2

    def start(self, number: int, rng: Random) -> Proposed:
        """Near the end of a search, so that chains start apart wherever the searches did."""
        return self.following(self._starts[number % len(self._starts)], _SWEEPS_TO_START, rng)

    def following(self, labeling: Ints, sweeps: int, rng: Random) -> Proposed:
        labeling, space = labeling.copy(), self._space
        score = space.walk(
            labeling, self._moves, sweeps, rng, stops_if_better=self._stops_if_better
        )
        if score < self._score:
            raise BetterScore(labeling)
        return Proposed(labeling, space.log_weights)

    def estimate(self, effort: int, rng: Random) -> tuple[float, Proposed]:
        turns = np.arange(1, effort * self._stages + 1)
        tilts = 0.5 * np.log(turns / len(turns)) + np.log1p(-np.exp(-turns / 8))
        # The first z is so small that the reference has all the weight, to the last digit.
        tilts = np.concatenate([tilts[0] - 4 * np.arange(6, 0, -1), tilts, [0]])
        reference, steps = self._reference.labeling, len(self._moves.schedule) // 2 + 1
        labeling, total = reference.copy(), float(self._reference.log_weights.sum())
        for first in range(0, len(tilts) - 1, _STAGES_PER_CALL):
            some = tilts[first : first + _STAGES_PER_CALL + 1]
            total += self._space.log_importance(labeling, reference, self._moves, some, steps, rng)
        return total, Proposed(labeling, self._space.log_weights)
