"""A set of genomes as the paths through an acyclic graph: counted and indexed without a list."""

from itertools import pairwise
from random import Random as BigRandom
from typing import NamedTuple

import numpy as np

from rearrange.arrays import TELOMERE, Array, Ints, Random
from rearrange.interfaces.draws import Labelings


class Arcs(NamedTuple):
    """Paths run from node 0, through ever higher nodes, to the number after the last node."""

    firsts: Ints
    """Node `v` has the arcs from `firsts[v]` to before `firsts[v + 1]`."""
    targets: Ints
    changes: Ints
    """Rows (extremity, partner)."""
    bounds: Ints
    """Arc `a` makes the changes from `bounds[a]` to before `bounds[a + 1]`."""


class DecisionDiagram:
    """One genome for each path: `base` with the changes on the path's arcs."""

    def __init__(self, base: Ints, arcs: Arcs) -> None:
        self.base, self._arcs = base, arcs
        self.sites = np.unique(arcs.changes[arcs.changes >= 0])
        """The extremities whose partners may differ from those in `base`."""
        targets, nodes = arcs.targets.tolist(), len(arcs.firsts) - 1
        paths = [0] * nodes + [1]
        for node, (first, last) in reversed(list(enumerate(pairwise(arcs.firsts.tolist())))):
            paths[node] = sum(paths[target] for target in targets[first:last])
        self.count = paths[0]
        kind = np.int64 if sum(paths) < 2**63 else object
        # The paths to the end that begin with an earlier arc.
        self._before = np.array([0, *(paths[target] for target in targets)], kind).cumsum()

    def ranked(self, ranks: Array) -> Labelings:
        """The genomes with these numbers, from 0, each as the labeling of one ancestor."""
        firsts, targets, changes, bounds = self._arcs
        values = np.tile(self.base[self.sites], (len(ranks), 1))
        rows, nodes = np.arange(len(ranks)), np.zeros(len(ranks), np.int64)
        ranks = ranks.astype(self._before.dtype)
        while (going := nodes < len(firsts) - 1).any():
            rows, ranks = rows[going], ranks[going] + self._before[firsts[nodes[going]]]
            taken = np.searchsorted(self._before, ranks, side="right") - 1
            ranks, nodes = ranks - self._before[taken], targets[taken]
            sizes = bounds[taken + 1] - bounds[taken]
            made = np.repeat(bounds[taken + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
            changed, (one, other) = np.repeat(rows, sizes), changes[made].T
            values[changed, np.searchsorted(self.sites, one)] = other
            joined = other != TELOMERE
            values[changed[joined], np.searchsorted(self.sites, other[joined])] = one[joined]
        return Labelings(self.base[None], self.sites, values)

    def draw(self, n: int, rng: Random) -> Labelings:
        """Independent, exactly uniform genomes."""
        if self.count < 2**63:
            return self.ranked(rng.integers(self.count, size=n))
        big = BigRandom(rng.bytes(16))
        return self.ranked(np.array([big.randrange(self.count) for _ in range(n)], object))
