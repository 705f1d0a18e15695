"""The regular genomes on the shortest paths between two: an estimate of their number, and draws.

Each particle starts as a uniform genome on the way, rings and all, whose components are independent
once the even paths are taken together. It puts their adjacencies in place, one component after
another. A particle that closes a ring dies, and a copy of a random survivor takes its place, with
its own components still to come. The product of the shares that survive is an unbiased estimate of
the share of regular genomes.
"""

import math

import numpy as np

from rearrange.breakpoint_graph import Grown
from rearrange.kernels import below, copy_into, internal_inlined, kernel
from rearrange.plugin import TELOMERE, Arrangement, Ints, Random
from rearrange_dcj import costs
from rearrange_dcj.components import JOINING, components_of
from rearrange_dcj.labelings.between import GenomesBetween

_PARTICLES = 16
"""In a population, at an effort of 1."""


class GrownRoots(Grown):
    """The genomes that a root may have between its two children."""

    def __init__(self, first: Ints, second: Ints, circular: bool, every: GenomesBetween) -> None:
        components = components_of(Arrangement(first), Arrangement(second))
        names = np.where(components.shapes >= JOINING, -1, np.arange(len(components.shapes)))
        owners = np.repeat(names, 2 * (components.distances + 1))[components.slots.ravel() >= 0]
        _, groups, sizes = np.unique(owners, return_inverse=True, return_counts=True)
        # A ring needs all its components, so those that come last meet most: the smallest.
        order = np.lexsort((groups, -sizes[groups]))
        self._ends = components.slots[components.slots >= 0][order]
        self._bounds = np.flatnonzero(np.diff(groups[order], prepend=-1, append=-1))
        self._first, self._circular, self._every = first, circular, every
        self.score = components.distance
        self.estimate_cost = _PARTICLES * costs.root_particle(len(first), len(self._ends))
        self.most_effort = math.ceil(costs.EDGE_BYTES / _PARTICLES / (3 * first.nbytes))

    def estimate(self, effort: int, rng: Random) -> float:
        return self._every.estimate(1, rng) + self._population(effort, rng)[0]

    def drawn(self, effort: int, growing: Random, n: int, rng: Random) -> Ints:
        _, genomes = self._population(effort, growing)
        return genomes[rng.integers(len(genomes), size=n)]

    def _population(self, effort: int, rng: Random) -> tuple[float, Ints]:
        genomes = self._every.rows(_PARTICLES * effort, rng)
        far = _far_ends(self._first, self._ends, self._circular)
        far = np.tile(far, (len(genomes), 1))
        return _weed(genomes, far, self._ends, self._bounds, rng), genomes


@kernel
def _far_ends(partners: Ints, ends: Ints, circular: bool) -> Ints:
    """For each of `ends`: the next one along the shared adjacencies, or `TELOMERE`.

    A circle is opened inside its first block, so that it is no ring.
    """
    far, varies = np.full(len(partners) + 1, TELOMERE, np.int32), np.zeros(len(partners), np.bool_)
    for end in ends:
        varies[end] = True
    for end in ends:
        entry = end
        while entry >= 2 * circular and not varies[entry ^ 1]:
            entry = partners[entry ^ 1]
        far[end] = entry ^ 1 if entry >= 2 * circular else TELOMERE
    return far


@kernel
def _weed(genomes: Ints, far: Ints, ends: Ints, bounds: Ints, rng: Random) -> float:
    """Make every genome regular, and return the logarithm of the estimated share."""
    size, log_share = len(genomes), 0.0
    order = np.empty(size, np.int64)  # The survivors from the front, and the dead from the back.
    for group in range(len(bounds) - 1):
        alive, dead = 0, size
        for index in range(size):
            if _joins(genomes[index], far[index], ends[bounds[group] : bounds[group + 1]]):
                order[alive], alive = index, alive + 1
            else:
                order[dead - 1], dead = index, dead - 1
        if not alive:
            return -np.inf
        log_share += math.log(alive / size)
        for index in order[alive:]:
            parent = order[below(alive, rng)]
            copy_into(far[index], far[parent])
            for end in ends[: bounds[group + 1]]:
                genomes[index, end] = genomes[parent, end]
    return log_share


@internal_inlined
def _joins(partners: Ints, far: Ints, ends: Ints) -> bool:
    """Put these ends' adjacencies in place, unless one closes a ring. `far[-1]` is spare."""
    for x in ends:
        y = partners[x]
        if y < 0:
            far[far[x]] = TELOMERE
        elif x < y:
            if far[x] == y:
                return False
            one, other = far[x], far[y]
            far[one], far[other] = other, one
    return True
