"""Optimal labelings and medians, counted exactly and drawn independently."""

import numpy as np

from rearrange.plugin import Draws, Independent, Marginals, Random
from rearrange_scj.labelings.choices import Space
from rearrange_scj.labelings.components import Uniform


class Eliminated(Independent):
    """The labelings of a problem that has no wide piece."""

    def __init__(self, space: Space, uniform: Uniform) -> None:
        self._space, self._uniform = space, uniform
        self.score = space.score
        self.cost = space.cost + 1e-8 * space.choices.size

    def count(self) -> int:
        return self._uniform.total

    def draw(self, n: int, rng: Random) -> Draws:
        return self._space.draws(self._uniform.schedule.draw(n, rng))

    def marginals(self) -> Marginals:
        shares = self._uniform.marginals
        changes, ancestors = self._space.choices.changes, self._space.ancestors
        made = shares[changes.more] - shares[changes.less]
        lengths = np.bincount(changes.edge, made, changes.edges).astype(np.float64)
        return Marginals(lengths, ancestors.places, shares[ancestors.variable])
