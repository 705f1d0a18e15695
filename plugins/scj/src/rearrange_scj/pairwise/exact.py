"""The scenarios between two genomes: the valid orders of the cuts and joins between them."""

import numpy as np

from rearrange.plugin import Arrangement, Draws, Independent, Random
from rearrange_scj import costs
from rearrange_scj.model import differences, operations


class PairScenarios(Independent):
    """The exact count, and independent uniform draws."""

    def __init__(self, source: Arrangement, target: Arrangement) -> None:
        self._sides, self._pairs = differences(source, target)
        self.score = len(self._sides)
        self.cost = costs.PAIR_OPERATION * (self.score + 1)
        self._edges = np.zeros(self.score, np.int64)

    def count(self) -> int:
        from rearrange_scj.pairwise.zigzag import shares, whole

        return whole(shares(self._pairs, self._edges, 1)[0], self.score)

    def draw(self, n: int, rng: Random) -> Draws:
        from rearrange_scj.pairwise.linear_extensions import valid_orders

        ends = np.unique(self._pairs.ravel(), return_inverse=True)[1].reshape(-1, 2)
        made = np.ones((len(self._sides), n), np.bool_)
        rows = valid_orders(self._edges, self._sides, ends, made, rng)
        return Draws.of_pair(operations(self._sides, self._pairs).take(rows, axis=0))
