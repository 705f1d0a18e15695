"""The chain that adds or removes one adjacency of some ancestors, weighted by its scenarios.

Miklós and Smith showed that it can mix torpidly: the factorials reward a median near any one
genome, and the medians between two such modes weigh exponentially less.
"""

from typing import NamedTuple

import numpy as np

from rearrange.plugin import Array, Bools, Budget, Chain, Draws, Floats, OverBudget, Random
from rearrange_scj import costs
from rearrange_scj.labelings.changes import CONSTANTS, blank
from rearrange_scj.labelings.components import DrawOrder
from rearrange_scj.labelings.flipping import FlipIndex, run
from rearrange_scj.labelings.mixture import Mixture
from rearrange_scj.labelings.rooting import PinnedRoot
from rearrange_scj.pairwise.zigzag import shares, whole

_NO_PARTNERS = np.zeros((0, 0), np.bool_)
_SPREAD = 3.0
_SWEEPS_TO_SETTLE = 10
_SECONDS_PER_CALL = 0.05


class Tilt(NamedTuple):
    """One term of a mixture: weights exp(field . bits), with the means to draw by them."""

    field: Floats
    mixture: Mixture
    orders: list[DrawOrder]
    """One for each group of variables that can be drawn."""

    @property
    def drawn(self) -> Bools:
        """The variables that `draw` sets."""
        drawn: Bools = np.any([order.drawn for order in self.orders], axis=0)
        return drawn

    def draw(self, n: int, rng: Random) -> Bools:
        """Rows of bits."""
        bits = self.orders[0].draw(n, rng)
        for order in self.orders[1:]:
            bits |= order.draw(n, rng)
        return np.ascontiguousarray(bits.T)


class Swept(NamedTuple):
    """What some sweeps saw."""

    log_ratio: float
    """The mean on the way, which is the log weight of an annealing."""
    gains: Floats
    """For each variable: what being 1 added to log W, summed over its tries; and their number."""


class FlipChain(Chain[Bools]):
    """Each step tries to flip one variable. Scenarios are drawn for the labelings that are kept."""

    def __init__(self, pinned: PinnedRoot, budget: Budget) -> None:
        self.pinned = pinned
        self.lookup = FlipIndex.of(pinned)
        self.size = self.sweep = pinned.choices.size
        self.score = pinned.optimal.score
        changes = pinned.choices.changes
        lengths = changes.least + pinned.spare
        if self.size == CONSTANTS and lengths.max() <= 2:
            (share,) = shares(changes.ends, np.zeros(len(changes), np.int64), 1)
            self.unique = whole(share, *lengths.tolist()) == 1
        self.sweep_cost = costs.FLIP * max(self.size, len(changes.uncertain) / 4)
        walked = np.bincount(changes.strand)[changes.strand[~changes.certain]].sum()
        self.sweep_cost += costs.WALKED_OPERATION * float(walked)
        if self.sweep_cost > budget.effort * costs.SWEEP_BUDGET:
            raise OverBudget("The genomes differ by so much that a chain would barely move.")
        self.call_cost = costs.flip_call(len(changes))
        self.cost = self.sweep_cost / self.size
        self.level = Tilt(np.zeros(self.size), Mixture.plain(self.size), [])
        """No tilt, so that beta 1 is the target."""

    def field(self, log_lengths: Floats) -> Floats:
        """The field under which each operation multiplies the weight by its edge's length."""
        changes = self.pinned.choices.changes
        gain = log_lengths[changes.edge]
        field = np.bincount(changes.more, gain, self.size)
        field = field - np.bincount(changes.less, gain, self.size)
        return np.where(np.arange(self.size) < CONSTANTS, 0.0, field)

    def sweeps(self, bits: Bools, tilt: Tilt, betas: Floats, rng: Random) -> Swept:
        """Make a sweep at each inverse temperature, with swaps if the tilt has draws."""
        gains = np.zeros((2, self.size))
        total, at_once = 0.0, max(1, int(_SECONDS_PER_CALL / self.sweep_cost))
        for done in range(0, len(betas), at_once):
            Budget().check()
            tries = self.size // 4 if tilt.orders else self.size
            ratios, more = self._run(bits, tilt, betas[done : done + at_once], tries, rng)
            total += ratios[done > 0 :].sum()
            gains += more
        return Swept(total / (len(betas) + 1), gains)

    def _run(
        self, bits: Bools, tilt: Tilt, betas: Floats, tries: int, rng: Random
    ) -> tuple[Floats, Floats]:
        partners, shared = _NO_PARTNERS, _NO_PARTNERS.ravel()
        if tilt.orders:
            partners, shared = tilt.draw(len(betas), rng), tilt.drawn
        field, mixture, _ = tilt
        terms = mixture.terms(bits) if len(mixture.counts) else mixture.offsets
        return run(self.lookup, bits, field, mixture, terms, betas, tries, partners, shared, rng)

    def start(self, number: int, rng: Random) -> Bools:
        """A labeling with some random edges nearly as short, and others as long, as can be."""
        bits = blank(self.size, 1)[:, 0]
        field = self.field(rng.normal(0, _SPREAD, len(self.pinned.spare)))
        self.sweeps(bits, self.level._replace(field=field), np.zeros(_SWEEPS_TO_SETTLE), rng)
        return bits

    def advance(self, state: Bools, steps: int, rng: Random) -> Bools:
        self._run(state, self.level, np.ones(1), steps, rng)
        return state

    def observe(self, state: Bools) -> Array:
        return state.copy()

    def collect(self, observations: Array, rng: Random) -> Draws:
        return self.pinned.draws(observations.T, rng)
