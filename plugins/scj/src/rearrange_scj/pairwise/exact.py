"""The scenarios between two genomes: the valid orders of the cuts and joins between them."""

import numpy as np

from rearrange.plugin import Arrangement, Draws, Independent, Random
from rearrange_scj.labelings.changes import ABSENT, CONSTANTS, PRESENT, Changes, blank
from rearrange_scj.model import differences


class Scenarios(Independent):
    """The exact count, and independent uniform draws."""

    def __init__(self, source: Arrangement, target: Arrangement) -> None:
        sides, pairs = differences(source, target)
        self.score = len(sides)
        self.cost = 1e-7 * (self.score + 1)
        edge, more, less = (np.full(self.score, value) for value in (0, PRESENT, ABSENT))
        self._changes = Changes(1, edge, sides, pairs, more, less)

    def count(self) -> int:
        from rearrange_scj.pairwise.zigzag import shares, whole

        return whole(shares(self._changes.pair, self._changes.edge, 1)[0], self.score)

    def draw(self, n: int, rng: Random) -> Draws:
        return Draws.of_pair(self._changes.scenarios(blank(CONSTANTS, n), rng))
