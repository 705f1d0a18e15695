"""Optimal labelings and medians, counted exactly and drawn independently."""

import numpy as np

from rearrange.plugin import Draws, Independent, Marginals, Random
from rearrange_scj.choices import Space
from rearrange_scj.pieces import Pieces


class Eliminated(Independent):
    """The labelings of a problem in which every piece is solved."""

    def __init__(self, space: Space, pieces: Pieces) -> None:
        self._space, self._pieces = space, pieces
        self.score = space.score
        self.cost = space.cost + 1e-8 * pieces.size

    def count(self) -> int:
        return self._pieces.count()

    def draw(self, n: int, rng: Random) -> Draws:
        return self._space.draws(self._pieces.draw(n, rng))

    def marginals(self) -> Marginals:
        shares = self._pieces.marginals()
        changes, ancestors = self._space.choices.changes, self._space.ancestors
        made = shares[changes.more] - shares[changes.less]
        lengths = np.bincount(changes.edge, made, changes.edges).astype(np.float64)
        return Marginals(lengths, ancestors.places, shares[ancestors.variable])
