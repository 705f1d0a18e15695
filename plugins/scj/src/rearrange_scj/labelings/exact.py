"""Optimal labelings and medians, counted exactly and drawn independently."""

import numpy as np

from rearrange.plugin import Draws, Independent, Marginals, Random
from rearrange_scj import costs
from rearrange_scj.labelings.choices import OptimalLabelings
from rearrange_scj.labelings.components import Uniform


class Eliminated(Independent):
    """The labelings of a problem that has no wide component."""

    def __init__(self, optimal: OptimalLabelings, uniform: Uniform) -> None:
        self._optimal, self._uniform = optimal, uniform
        self.score = optimal.score
        self.cost = optimal.cost + costs.ENTRY * optimal.choices.size

    def count(self) -> int:
        return self._uniform.total

    def draw(self, n: int, rng: Random) -> Draws:
        return self._optimal.draws(self._uniform.order.draw(n, rng))

    def marginals(self) -> Marginals:
        shares = self._uniform.marginals
        changes, ancestors = self._optimal.choices.changes, self._optimal.ancestors
        made = shares[changes.more] - shares[changes.less]
        lengths = np.bincount(changes.edge, made, changes.edges).astype(np.float64)
        return Marginals(lengths, ancestors.places, shares[ancestors.variable])
