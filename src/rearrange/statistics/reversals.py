"""The sizes and positions of reversals, on a reference genome."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Array, Floats, Ints
from rearrange.genomes.operations import CUT, JOIN
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Key
from rearrange.statistics.moments import counted
from rearrange.statistics.strips import edges, replay_cost, strip_bounds

BASE_PAIR_BINS = np.array(
    [0, *(step * 10**power for power in range(15) for step in (10, 16, 25, 40, 63))]
)
"""Five bins to each power of ten."""


class Reversals(NamedTuple):
    """What a batch of draws reverses. The first axis is the draw."""

    blocks: Ints
    """By step: the size in blocks, or 0 for another kind of operation."""
    base_pairs: Floats
    """By step: the size in base pairs, if the reference has coordinates."""
    cover: Ints
    """By strip: how many reversals hold it."""
    bounds: Ints
    """The place on the reference where each strip begins, and where the last one ends."""


def _may_reverse(draws: Draws) -> bool:
    """Whether some operation both cuts and joins."""
    assert draws.operations is not None
    named = np.maximum(draws.operations[..., 0], draws.operations[..., 1]) >= 0
    return bool(np.any(named[:, :, CUT].any(axis=2) & named[:, :, JOIN].any(axis=2)))


@lru_cache(maxsize=1)
def reversals(problem: Problem, draws: Draws, reference: Layout) -> Reversals:
    """Measure every operation of a batch."""
    assert draws.operations is not None
    shape, bounds = draws.operations.shape[:2], strip_bounds(draws, reference)
    cover = np.zeros((len(draws), len(bounds) - 1), np.int32)
    found = Reversals(np.zeros(shape, np.int32), np.zeros(shape), cover, bounds)
    if _may_reverse(draws):
        from rearrange.statistics.segments import measure_reversals

        for edge in edges(problem, draws, reference, bounds):
            measure_reversals(edge, found.blocks, found.base_pairs, found.cover)
    return found


class OfReversals(Statistic):
    """A statistic for which the scenarios are replayed to find their reversals."""

    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios

    def cost(self, problem: Problem, draws: Draws) -> float:
        if not _may_reverse(draws[:1]):
            return 0.0
        return replay_cost(problem, draws, self.reference)

    def _by_size(self, found: Reversals, sizes: Ints) -> tuple[Ints, Array]:
        rows, steps = np.nonzero(found.blocks)
        return counted(rows, sizes[rows, steps], len(sizes))


class ReversalTotals(OfReversals):
    """How many reversals a history has, and their sizes added up."""

    name = "reversals"
    columns = ("measure",)
    in_summary = True

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        found = reversals(problem, draws, self.reference)
        keys = [("reversals",), ("blocks reversed",), ("base pairs reversed",)]
        keys = keys[: 2 + self.reference.has_coordinates] if found.blocks.any() else []
        sums = [each.sum(axis=1) for each in (found.blocks > 0, found.blocks, found.base_pairs)]
        return keys, np.column_stack(sums)[:, : len(keys)]


class ReversalSizes(OfReversals):
    """How many reversals of a history have each size in blocks."""

    name = "reversal_sizes"
    columns = ("blocks",)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        found = reversals(problem, draws, self.reference)
        return self._by_size(found, found.blocks)


class ReversalLengths(OfReversals):
    """How many reversals of a history have a size in each range of base pairs."""

    name = "reversal_lengths"
    columns = ("from_bp", "below_bp")

    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios and self.reference.has_coordinates

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        found = reversals(problem, draws, self.reference)
        return self._by_size(found, np.searchsorted(BASE_PAIR_BINS, found.base_pairs, "right") - 1)

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        return [Column(BASE_PAIR_BINS.tolist(), codes + side) for side in (0, 1)]


class ReversalPositions(OfReversals):
    """How many reversals of a history hold each block of the reference genome."""

    name = "reversal_positions"
    columns = ("sequence", "start", "end", "position", "block")

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        found = reversals(problem, draws, self.reference)
        strips = np.repeat(np.arange(len(found.bounds) - 1), np.diff(found.bounds))
        places = np.flatnonzero(found.cover.max(axis=0)[strips])
        return places, found.cover[:, strips[places]]

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column | None]:
        genome = self.reference.genome
        return [
            *self.reference.located(codes, self.reference.spans[codes]),
            Column.of(codes + 1 - genome.bounds[genome.sequence_of[codes]]),
            Column(genome.blocks, np.abs(genome.order[codes]) - 1),
        ]
