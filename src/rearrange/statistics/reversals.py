"""The sizes and positions of reversals, on a reference genome.

An adjacency that no operation of a history touches is in all its genomes, the reference included.
So the reference is cut at the extremities that are touched, and the histories are replayed on the
strips between. The cost per operation then follows the number of operations, not that of blocks.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rearrange.arrays import START, TELOMERE, Array, Floats, Ints
from rearrange.genomes.operations import CUT, JOIN
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Key
from rearrange.statistics.moments import counted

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
    shape, bounds = draws.operations.shape[:2], _strip_bounds(draws.operations, reference)
    cover = np.zeros((len(draws), len(bounds) - 1), np.int32)
    result = Reversals(np.zeros(shape, np.int32), np.zeros(shape), cover, bounds)
    if not _may_reverse(draws):
        return result
    from rearrange.statistics.segments import Found, Strips, measure_edge

    entries = reference.entries
    ends = np.column_stack([entries[bounds[:-1]], entries[bounds[1:] - 1] ^ 1]).ravel()
    renamed = np.zeros(2 * len(entries) + 2, np.int32)
    renamed[ends], renamed[[START, TELOMERE]] = np.arange(len(ends)), (START, TELOMERE)
    strips = Strips(np.diff(bounds), np.add.reduceat(reference.weights, bounds[:-1]))
    operations, scratch = renamed.take(draws.operations), np.empty((2, len(ends)), np.int32)
    stops = np.cumsum(draws.lengths, axis=1, dtype=np.int64)
    positions = {node: position for position, node in enumerate(problem.ancestors)}
    for edge in np.flatnonzero(draws.lengths.any(axis=0)):
        parent = problem.tree.parents[edge + 1]
        if draws.labelings and parent in positions:
            genomes = draws.labelings.ancestor(positions[parent])
        else:
            genomes = problem.known[parent].partners[None]
        steps = np.column_stack([stops[:, edge] - draws.lengths[:, edge], stops[:, edge]])
        starts = renamed.take(genomes[:, ends])
        measure_edge(starts, operations, steps, strips, Found(*result[:3]), scratch)
    return result


def _strip_bounds(operations: Ints, reference: Layout) -> Ints:
    entries = reference.entries
    touched = np.zeros(2 * len(entries) + 2, bool)
    touched[operations.ravel()] = True
    begins = np.append(touched[entries], True)
    begins[reference.genome.bounds] = True
    begins[1:] |= touched[entries ^ 1]
    return np.flatnonzero(begins)


class _OfReversals(Statistic):
    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios

    def cost(self, problem: Problem, draws: Draws) -> float:
        steps, blocks = int(draws.lengths[0].sum()), len(problem.blocks)
        if not _may_reverse(draws[:1]):
            return 0.0
        walk = min(2 * steps, int(np.diff(self.reference.genome.bounds).max()))
        return steps * (1e-7 + 3e-9 * walk) + 5e-9 * blocks * len(problem.tree)

    def _by_size(self, found: Reversals, sizes: Ints) -> tuple[Ints, Array]:
        rows, steps = np.nonzero(found.blocks)
        return counted(rows, sizes[rows, steps], len(sizes))


class ReversalTotals(_OfReversals):
    """How many reversals a history has, and their sizes added up."""

    name = "reversals"
    columns = ("measure",)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        found = reversals(problem, draws, self.reference)
        keys = [("reversals",), ("blocks reversed",), ("base pairs reversed",)]
        keys = keys[: 2 + self.reference.has_coordinates] if found.blocks.any() else []
        sums = [each.sum(axis=1) for each in (found.blocks > 0, found.blocks, found.base_pairs)]
        return keys, np.column_stack(sums)[:, : len(keys)]


class ReversalSizes(_OfReversals):
    """How many reversals of a history have each size in blocks."""

    name = "reversal_sizes"
    columns = ("blocks",)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        found = reversals(problem, draws, self.reference)
        return self._by_size(found, found.blocks)


class ReversalLengths(_OfReversals):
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


class ReversalPositions(_OfReversals):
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
