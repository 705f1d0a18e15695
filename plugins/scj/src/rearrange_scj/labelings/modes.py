"""Find the edge lengths around which a tree's scenarios gather, and a field that imitates each.

Short chains climb from extreme starts. Distant parts of a tree fall into their modes separately, so
the tree's modes multiply, and no list could hold them. Instead the components are sorted into
*groups*, each by the edge whose length differs most among the climbs, and each group gets the modes
that the climbs show for it. Every climb is then a search in every group.

Lengths are compared by their square roots, because a factorial makes a mode about as wide as a
Poisson distribution. Nothing here affects what is sampled or estimated, only how fast.
"""

from typing import NamedTuple

import numpy as np

from rearrange.plugin import Bools, Budget, Floats, Ints, Random
from rearrange_scj import costs
from rearrange_scj.connectivity import component_labels, grouped
from rearrange_scj.labelings.changes import CONSTANTS
from rearrange_scj.labelings.flip_chain import FlipChain

_FEWEST_CLIMBS, _MOST_CLIMBS = 4, 96
_SWEEPS_TO_CLIMB, _DRAWS, _SWEEPS_PER_DRAW = 24, 12, 3
_APART = 0.8
"""Modes differ if the root of an edge's length does by this much; a Poisson deviation is 0.5."""
_TOGETHER = 0.9
"""Edges whose lengths are correlated as much as this among the climbs make one group."""


class Mode(NamedTuple):
    """One place where a group's variables gather."""

    climbs: list[int]
    """Those that reached it."""
    shifts: Floats
    """For each edge, what the group adds to its length here, beyond the mean of all climbs."""


class Climbs:
    """Where some short chains ended. The first axis of each array is the climb."""

    def __init__(self, chain: FlipChain, budget: Budget, rng: Random) -> None:
        self._chain, self._changes = chain, chain.pinned.choices.changes.uncertain
        each = (_SWEEPS_TO_CLIMB + _DRAWS * _SWEEPS_PER_DRAW) * chain.sweep_cost
        affordable = budget.allows(costs.CLIMB_BUDGET / (each + _DRAWS * chain.call_cost))
        self.count = min(max(affordable, _FEWEST_CLIMBS), max(budget.allows(_MOST_CLIMBS), 16))
        self.presence = np.zeros((self.count, chain.size))
        self._gains = np.zeros((self.count, 2, chain.size))
        for climb in range(self.count):
            bits = chain.start(climb, rng)
            chain.sweeps(bits, chain.level, np.ones(_SWEEPS_TO_CLIMB), rng)
            for _ in range(_DRAWS):
                swept = chain.sweeps(bits, chain.level, np.ones(_SWEEPS_PER_DRAW), rng)
                self._gains[climb] += swept.gains
                self.presence[climb] += bits / _DRAWS
        fixed = chain.pinned.choices.changes.least + chain.pinned.spare
        self.lengths = fixed + self._added(np.ones(chain.size, np.bool_))

    def groups(self, labels: Ints) -> Ints:
        """A group for each variable, the same within a component. Group 0 moves no edge much."""
        roots = np.sqrt(self.lengths + 0.5)
        spread = np.ptp(roots, axis=0)
        moving = np.flatnonzero(spread >= _APART)
        moving = moving[np.argsort(spread[moving])]
        rank = np.zeros(len(spread), np.int64)
        rank[moving] = 1 + np.arange(len(moving))
        of_component = np.zeros(len(labels), np.int64)
        owner = labels[np.maximum(self._changes.more, self._changes.less)]
        np.maximum.at(of_component, owner, rank[self._changes.edge])
        alike = np.abs(np.corrcoef(roots[:, moving].T)) >= _TOGETHER if len(moving) > 1 else [[]]
        merged = component_labels(len(moving) + 1, 1 + np.argwhere(alike))
        groups: Ints = merged[of_component[labels]]
        groups[:CONSTANTS] = 0
        return groups

    def modes(self, among: Bools, apart: float = _APART) -> list[Mode]:
        """The modes of some variables, the most often reached first."""
        added = self._added(among)
        shifts = added - added.mean(axis=0)
        roots = np.sqrt(np.maximum(self.lengths.mean(axis=0) + shifts, 0) + 0.5)
        centres, which = roots[:1].copy(), np.zeros(self.count, np.int64)
        for climb in range(1, self.count):
            distances = np.abs(centres - roots[climb]).max(axis=1)
            which[climb] = distances.argmin() if distances.min() < apart else len(centres)
            if which[climb] == len(centres):
                centres = np.vstack([centres, roots[climb]])
            members = np.flatnonzero(which[: climb + 1] == which[climb])
            centres[which[climb]] = roots[members].mean(axis=0)
        found = sorted(grouped(which).values(), key=len, reverse=True)
        return [Mode(climbs.tolist(), shifts[climbs].mean(axis=0)) for climbs in found]

    def field(self, mode: Mode) -> Floats:
        """For each variable, about what setting it adds to the log of the number of scenarios."""
        gained, tries = self._gains[mode.climbs].sum(axis=0)
        # The factorials alone count as one try, for the variables that were never free to flip.
        factorials = self._chain.field(np.log(self.lengths[mode.climbs].mean(axis=0) + 0.5))
        field: Floats = (factorials + gained) / (1 + tries)
        return field

    def _added(self, among: Bools) -> Floats:
        """The mean number of operations that some variables put on each edge."""
        own = self._changes[among[np.maximum(self._changes.more, self._changes.less)]]
        made = self.presence[:, own.more] - self.presence[:, own.less]
        return np.array([np.bincount(own.edge, row, own.edges) for row in made], np.float64)
