"""Count and draw the genomes on the shortest DCJ paths between two.

Each component is a ring (see `components`), whose genomes on the way a Catalan number C counts. A
joining and a cutting path at distances i and j may also exchange ends. Laid end to end, in either
direction, they are one ring with C(i + j + 1) genomes. Some of those mix no extremities of the two
paths, and are counted already: all C(i + 1) C(j + 1) of the separate paths, except those in which
the first has not closed and the second has opened, which have four telomeres. A mixed genome shows
its pair and its direction. So the count is a sum over matchings, as that of the scenarios is.
"""

import math
from collections import defaultdict
from fractions import Fraction
from functools import cached_property

import numpy as np
from attrs import frozen

from rearrange.breakpoint_graph import Between, catalan, draw_noncrossing, log_catalan
from rearrange.kernels import inlined, kernel
from rearrange.plugin import Arrangement, Floats, Ints, Random
from rearrange_dcj.components import CUTTING, Components, components_of
from rearrange_dcj.pairwise.even_paths import UNMATCHED, EvenPaths, MatchingProblem
from rearrange_dcj.pairwise.matching_table import (
    MatchingTable,
    draw_matchings,
    matching_table,
    table_entries,
)

_MOST_EXACT_ENTRIES = 2000
_SECONDS_PER_ENTRY = 6e-8


def mixing_gains(first: Ints, second: Ints) -> Floats:
    """For paths at each two distances, the mixed genomes over those of the separate paths."""
    i, j = first[:, None], second[None, :]
    together = np.exp(log_catalan(i + j + 1) - log_catalan(i + 1) - log_catalan(j + 1))
    table: Floats = 2 * (together - 1 + 3 * i / (4 * i + 2) * 3 * j / (4 * j + 2))
    return table


def _exact_gain(i: int, j: int) -> Fraction:
    unsorted = (catalan(i + 1) - catalan(i)) * (catalan(j + 1) - catalan(j))
    return 2 * (Fraction(catalan(i + j + 1) + unsorted, catalan(i + 1) * catalan(j + 1)) - 1)


@frozen(slots=False)
class MixingPaths(EvenPaths):
    """Even paths whose matchings count genomes, and not scenarios."""

    @cached_property
    def gains(self) -> Floats:
        return mixing_gains(np.array(self.rows.distances), np.array(self.columns.distances))


class GenomesBetween(Between):
    """The genomes between two, with any chromosomes."""

    def __init__(self, first: Ints, second: Ints) -> None:
        self._first = first
        self._pair = pair = MatchingProblem.of(
            components_of(Arrangement(first), Arrangement(second))
        )
        self._paths = MixingPaths(pair.paths.rows, pair.paths.columns)
        self.score = pair.components.distance
        self.entries = table_entries(self._paths)
        self.estimate_cost = _SECONDS_PER_ENTRY * self.entries

    @cached_property
    def _table(self) -> MatchingTable:
        return matching_table(self._paths)

    def count(self) -> int | None:
        rows, columns = self._paths.rows, self._paths.columns
        if self.entries > _MOST_EXACT_ENTRIES and columns.size:
            return None
        weights = defaultdict(Fraction, {columns.counts: Fraction(1)})  # By the free columns.
        for i in np.repeat(rows.distances, rows.counts).tolist():
            gains = [_exact_gain(i, j) for j in columns.distances]
            for free, weight in list(weights.items()):
                for c, left in enumerate(free):
                    if left:
                        weights[*free[:c], left - 1, *free[c + 1 :]] += weight * left * gains[c]
        separate = math.prod(catalan(d + 1) for d in self._pair.components.distances.tolist())
        return int(separate * sum(weights.values()))

    def estimate(self, effort: int, rng: Random) -> float:
        """The count, to the precision of floats."""
        matchings = self._table.logs[0, -1] if len(self._pair.columns) else 0
        return float(log_catalan(self._pair.components.distances + 1).sum() + matchings)

    def rows(self, n: int, rng: Random) -> Ints:
        pair, genomes = self._pair, np.tile(self._first, (n, 1))
        mates = np.full((n, len(pair.components.starts)), UNMATCHED)
        if len(pair.columns):
            matchings = np.empty((n, len(pair.rows)), np.int32)
            draw_matchings(self._table, matchings, rng)
            draw, row = np.nonzero(matchings != UNMATCHED)
            one, other = pair.rows[row], pair.columns[matchings[draw, row]]
            mates[draw, one], mates[draw, other] = other, one
        _draw(pair.components, mates, genomes, rng)
        return genomes


@kernel
def _draw(components: Components, mates: Ints, genomes: Ints, rng: Random) -> None:
    slots, starts, distances, shapes, _, _ = components
    ring = np.empty((len(slots), 2), np.int32)
    takes, stack = np.empty(len(slots), np.int64), np.empty(len(slots), np.int64)
    for draw in range(len(genomes)):
        for own in range(len(starts)):
            mate, alone = mates[draw, own], distances[own] + 1
            if mate != UNMATCHED and shapes[own] == CUTTING:
                continue
            size = alone + (0 if mate == UNMATCHED else distances[mate])
            for k in range(alone):
                ring[k, 0], ring[k, 1] = slots[starts[own] + k, 0], slots[starts[own] + k, 1]
            backward = int(rng.random() < 0.5)
            for k in range(size - alone):
                slot = starts[mate] + (size - alone - 1 - k if backward else k)
                ring[alone + k, 0], ring[alone + k, 1] = (
                    slots[slot, backward],
                    slots[slot, 1 - backward],
                )
            draw_noncrossing(size, takes, stack, rng)
            while mate != UNMATCHED and not _mixes(ring, takes, alone, size):
                draw_noncrossing(size, takes, stack, rng)
            for k in range(size):
                x, y = ring[k, 0], ring[takes[k], 1]
                if x >= 0:
                    genomes[draw, x] = y
                if y >= 0:
                    genomes[draw, y] = x


@inlined
def _mixes(ring: Ints, takes: Ints, alone: int, size: int) -> bool:
    """Whether an adjacency joins the first `alone` slots to the others."""
    mixes = False
    for k in range(size):
        mixes |= (k < alone) != (takes[k] < alone) and min(ring[k, 0], ring[takes[k], 1]) >= 0
    return mixes
