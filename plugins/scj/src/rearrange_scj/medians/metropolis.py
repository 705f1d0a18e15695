"""The chain that adds or removes one adjacency of a median, weighted by its scenarios.

Miklós and Smith showed that it can mix torpidly: the factorials reward a median near any one
genome, and the medians between two such peaks weigh exponentially less.
"""

from typing import NamedTuple

import numpy as np

from rearrange.plugin import Array, Bools, Budget, Chain, Draws, Floats, OverBudget, Random
from rearrange_scj.labelings.changes import CONSTANTS, blank
from rearrange_scj.labelings.components import Schedule
from rearrange_scj.labelings.flipping import Web, run
from rearrange_scj.labelings.rooting import Pinned
from rearrange_scj.pairwise.zigzag import shares, whole

_FLIP_COST, _WALK_COST = 2e-7, 4e-9
_MILLISECONDS_PER_SWEEP = 1000
_NO_PARTNERS = np.zeros((0, 0), np.bool_)
_SPREAD = 3.0
_SWEEPS_TO_SETTLE = 10


class Swept(NamedTuple):
    """What some sweeps saw."""

    gap: float
    """The mean gap on the way, which is the log weight of an annealing."""
    gains: Floats
    """For each variable: what being 1 added to log W, summed over its tries; and their number."""


class FlipChain(Chain[Bools]):
    """Each step tries to flip one variable. Scenarios are drawn for the labelings that are kept."""

    def __init__(self, pinned: Pinned, budget: Budget) -> None:
        self.pinned = pinned
        self.web = Web.of(pinned)
        self.size = self.sweep = pinned.choices.size
        self.score = pinned.space.score
        changes = pinned.choices.changes
        lengths = changes.least + pinned.spare
        if self.size == CONSTANTS and lengths.max() <= 2:
            (share,) = shares(changes.ends, np.zeros(len(changes), np.int64), 1)
            self.unique = whole(share, *lengths.tolist()) == 1
        self.sweep_cost = _FLIP_COST * max(self.size, len(changes.uncertain) / 4)
        walked = np.bincount(changes.strand)[changes.strand[~changes.certain]].sum()
        self.sweep_cost += _WALK_COST * float(walked)
        if 1000 * self.sweep_cost > budget.allows(_MILLISECONDS_PER_SWEEP):
            raise OverBudget("The genomes differ by so much that a chain would barely move.")
        self.call_cost = 2e-5 + 3e-8 * len(changes)
        self.cost = self.sweep_cost / self.size

    def field(self, log_lengths: Floats) -> Floats:
        """The field under which each operation multiplies the weight by its edge's length."""
        changes = self.pinned.choices.changes
        pull = log_lengths[changes.edge]
        field = np.bincount(changes.more, pull, self.size) - np.bincount(
            changes.less, pull, self.size
        )
        return np.where(np.arange(self.size) < CONSTANTS, 0.0, field)

    def sweeps(
        self,
        bits: Bools,
        field: Floats,
        heats: Floats,
        rng: Random,
        tilted: Schedule | None = None,
    ) -> Swept:
        """Make a sweep at each heat, with swaps if there are draws at this field to swap with."""
        gains = np.zeros((2, self.size))
        total, at_once = 0.0, max(1, int(0.05 / self.sweep_cost))
        for done in range(0, len(heats), at_once):
            Budget().check()
            some = heats[done : done + at_once]
            partners, shared, tries = _NO_PARTNERS, _NO_PARTNERS.ravel(), self.size
            if tilted:
                partners = np.ascontiguousarray(tilted.draw(len(some), rng).T)
                shared, tries = tilted.drawn, self.size // 4
            gaps, more = run(self.web, bits, field, some, tries, partners, shared, rng)
            total += gaps[done > 0 :].sum()
            gains += more
        return Swept(total / (len(heats) + 1), gains)

    def start(self, number: int, rng: Random) -> Bools:
        """A labeling with some random edges nearly as short, and others as long, as can be."""
        bits = blank(self.size, 1)[:, 0]
        field = self.field(rng.normal(0, _SPREAD, len(self.pinned.spare)))
        self.sweeps(bits, field, np.zeros(_SWEEPS_TO_SETTLE), rng)
        return bits

    def advance(self, state: Bools, steps: int, rng: Random) -> Bools:
        level, alone = np.zeros(self.size), _NO_PARTNERS
        run(self.web, state, level, np.ones(1), steps, alone, alone.ravel(), rng)
        return state

    def observe(self, state: Bools) -> Array:
        return state.copy()

    def collect(self, observations: Array, rng: Random) -> Draws:
        return self.pinned.draws(observations.T, rng)
