"""The chain that adds or removes one adjacency of a median, weighted by its scenarios.

Miklós and Smith showed that it can mix torpidly: the factorials reward a median near any one
genome, and the medians between two such peaks weigh exponentially less.
"""

import numpy as np

from rearrange.plugin import Array, Bools, Budget, Chain, Draws, Floats, Random
from rearrange_scj.changes import CONSTANTS, blank
from rearrange_scj.flipping import Web, flip
from rearrange_scj.rooting import Pinned
from rearrange_scj.zigzag import shares, whole

FLIP_COST = 2e-7
_SPREAD = 3.0
_SWEEPS_TO_SETTLE = 10


class FlipChain(Chain[Bools]):
    """Each step tries to flip one variable. Scenarios are drawn for the labelings that are kept."""

    def __init__(self, pinned: Pinned) -> None:
        self.pinned = pinned
        self.web = Web.of(pinned)
        self.size = self.sweep = pinned.choices.size
        self.score = pinned.space.score
        changes = pinned.choices.changes
        lengths = changes.least + pinned.spare
        if self.size == CONSTANTS and lengths.max() <= 2:
            (share,) = shares(changes.ends, np.zeros(len(changes), np.int64), 1)
            self.unique = whole(share, *lengths.tolist()) == 1
        self.flip_cost = self.cost = FLIP_COST * max(1, len(changes.uncertain) / self.size / 4)

    def field(self, log_lengths: Floats) -> Floats:
        """The field under which each operation multiplies the weight by its edge's length."""
        changes = self.pinned.choices.changes
        pull = log_lengths[changes.edge]
        field = np.bincount(changes.more, pull, self.size) - np.bincount(
            changes.less, pull, self.size
        )
        return np.where(np.arange(self.size) < CONSTANTS, 0.0, field)

    def sweeps(self, bits: Bools, field: Floats, heats: Floats, rng: Random) -> float:
        """Make a sweep of flips at each heat; return the mean of log W - field . x on the way."""
        total, at_once = 0.0, max(1, int(0.1 / (self.flip_cost * self.size)))
        for done in range(0, len(heats), at_once):
            Budget().check()
            gaps = flip(self.web, bits, field, heats[done : done + at_once], self.size, rng)
            total += gaps[done > 0 :].sum()
        return total / (len(heats) + 1)

    def start(self, number: int, rng: Random) -> Bools:
        """A labeling with some random edges nearly as short, and others as long, as can be."""
        bits = blank(self.size, 1)[:, 0]
        field = self.field(rng.normal(0, _SPREAD, len(self.pinned.spare)))
        self.sweeps(bits, field, np.zeros(_SWEEPS_TO_SETTLE), rng)
        return bits

    def advance(self, state: Bools, steps: int, rng: Random) -> Bools:
        flip(self.web, state, np.zeros(self.size), np.ones(1), steps, rng)
        return state

    def observe(self, state: Bools) -> Array:
        return state.copy()

    def collect(self, observations: Array, rng: Random) -> Draws:
        return self.pinned.draws(observations.T, rng)
