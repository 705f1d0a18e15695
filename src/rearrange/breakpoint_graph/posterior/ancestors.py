"""Propose another genome for an ancestor.

The genome takes a short Metropolis walk under a cheap stand-in for the posterior: for each of its
edges, the weight of the shortest DCJ scenarios. The walk is reversible for the stand-in, so the
ratio of the stand-in corrects for it (Liu's surrogate transitions). Most operations lengthen the
tree, and are turned down here without a scenario being drawn.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from rearrange.arrays import TELOMERE, Floats, Ints, Random
from rearrange.breakpoint_graph.posterior.karyotype import rejoin
from rearrange.jit import internal, internal_inlined

_DISPUTED = 0.9
"""The share of operations that start from an extremity on which the neighbours differ."""
_TOWARDS, _TO_TELOMERE = 0.8, 0.15
"""The shares that sort towards a neighbour, and that join to a telomere. The rest are uniform."""
_HOPS = 5


class Surroundings(NamedTuple):
    """The neighbours of one ancestor, which stand still while it walks."""

    genomes: Ints
    log_chances: Floats
    """By neighbour: the logarithm of the expected number of times that one DCJ is on the way."""
    log_trees: Floats
    """By size k: the logarithm of k^(k-2) / (k-1)!."""
    lists: Ints
    """Four rows of workspace, by extremity."""

    @classmethod
    def empty(cls, neighbours: int, extremities: int) -> "Surroundings":
        """With room for so many."""
        sizes = np.arange(extremities + 2).clip(1)
        log_trees = (sizes - 2) * np.log(sizes) - gammaln(sizes)
        genomes, lists = (np.zeros((rows, extremities), np.int64) for rows in (neighbours, 4))
        return cls(genomes, np.zeros(neighbours), log_trees, lists)


@internal
def wander(
    genome: Ints,
    twin: Ints,
    around: Surroundings,
    steps: int,
    sharpness: float,
    reference: Ints,
    tilt: float,
    rng: Random,
) -> float:
    """Move `genome` and its `twin`, which may be itself, where they agree. Gives the gain in the
    logarithm of the stand-in, which has a `tilt` towards `reference`."""
    genomes = around.genomes
    disputed, telomeres, flags = around.lists[0], around.lists[1], around.lists[2]
    extremities, disputes, ends = len(genome), 0, 0
    for x in range(extremities):
        low = high = genomes[0, x]
        for node in range(1, len(genomes)):
            low, high = min(low, genomes[node, x]), max(high, genomes[node, x])
        disputed[disputes], telomeres[ends], flags[x] = x, x, (low != high) + 2 * (low < 0)
        disputes, ends = disputes + (low != high), ends + (low < 0)
    gain = 0.0
    for _ in range(steps):
        x = int(rng.random() * extremities)
        if disputes and rng.random() < _DISPUTED:
            x = disputed[int(rng.random() * disputes)]
        way, y = rng.random(), x
        if way < _TOWARDS:
            far = genomes[int(rng.random() * len(genomes))]
            y = _reached(genome, far, x, int(-math.log2(1 - rng.random())))
        elif way > _TOWARDS + _TO_TELOMERE:
            y = int(rng.random() * (extremities + 1)) - 1
        elif ends:
            y = telomeres[int(rng.random() * ends)]
        if y == x or y == genome[x]:
            continue
        a, b, c, d = x, genome[x], y, genome[y] if y >= 0 else TELOMERE
        if twin[a] != b or (c >= 0 and twin[c] != d):
            continue
        change = pull = 0.0
        for side in range(2):  # Apply the operation, then undo it.
            sign = 2 * side - 1
            change += sign * sharpness * _log_weight(genome, around, (a, b, c, d))
            pull += sign * math.log(_chance(genome, around, disputes, ends, (a, b, c, d)))
            for z in (a, b, c, d):
                change -= sign * tilt * (z >= 0 and genome[z] != reference[z])
            rejoin(genome, a, b, c, d)
            b, c = c, b
        if math.log(1 - rng.random()) < change + pull:
            rejoin(genome, a, b, c, d)
            rejoin(twin, a, b, c, d)
            gain += change
    return gain


@internal
def _reached(genome: Ints, far: Ints, x: int, hops: int) -> int:
    """What `x` must be joined to for a cycle of `hops` + 1 sites, or `x` if there is nothing."""
    y = far[x]
    for _ in range(hops):
        if y < 0 or genome[y] < 0:
            return x
        y = far[genome[y]]
    return int(y) if hops < _HOPS else x


@internal
def _chance(
    genome: Ints, around: Surroundings, disputes: int, ends: int, step: tuple[int, int, int, int]
) -> float:
    """How likely an operation is proposed, from any of its extremities."""
    a, b, c, d = step
    flags, total, cuts = around.lists[2], 0.0, max(a, b) < 0 or max(c, d) < 0
    for x, y in ((a, c), (c, a), (b, d), (d, b)):
        if x < 0 or (y < 0 and not cuts):
            continue
        chance = (1 - _TOWARDS - _TO_TELOMERE) / (len(genome) + 1)
        if y >= 0 and flags[y] & 2:
            chance += _TO_TELOMERE / ends
        for node in range(len(around.genomes)):
            z, share = around.genomes[node, x], _TOWARDS / len(around.genomes)
            for _ in range(_HOPS):
                share /= 2
                chance += share * (z == y)
                if z < 0 or genome[z] < 0:
                    break
                z = around.genomes[node, genome[z]]
        start = (1 - _DISPUTED * (disputes > 0)) / len(genome)
        total += chance * (start + _DISPUTED / disputes if flags[x] & 1 else start)
    return total


@internal
def _log_weight(genome: Ints, around: Surroundings, step: tuple[int, int, int, int]) -> float:
    """The part of the stand-in that comes from the components of these extremities."""
    total, seen = 0.0, around.lists[3]
    for index in range(len(around.genomes)):
        far = around.genomes[index]
        for x in step:
            if x >= 0:
                seen[x] = 0
        for x in step:
            if x >= 0 and not seen[x]:
                size = _component_size(genome, far, x, seen)
                total += around.log_trees[size] + (size - 1) * around.log_chances[index]
    return total


@internal_inlined
def _component_size(genome: Ints, far: Ints, start: int, seen: Ints) -> int:
    """The number of sites in the component of `start`, whose extremities are marked as seen."""
    extremities = 1
    seen[start] = 1
    for side in range(2):
        x, turn = far[start] if side else genome[start], side
        while x >= 0:
            if x == start:
                return extremities // 2
            seen[np.uint64(x)], extremities, turn = 1, extremities + 1, 1 - turn
            x = far[np.uint64(x)] if turn else genome[np.uint64(x)]
    return extremities // 2 + 1
