"""Histories on strips, for kernels that replay them and walk along chromosomes.

An adjacency that no operation of a batch touches is in all its genomes, the reference included. So
the reference is cut at the extremities that are touched, and each strip between acts as one block.
The cost of a walk then follows the number of operations, not that of blocks.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import START, TELOMERE, Floats, Ints
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.scenarios import partners_at


class Strips(NamedTuple):
    """The size of each strip. Strip `s` has the ends `2s` and `2s + 1`, left and right."""

    blocks: Ints
    weights: Floats


class Edge(NamedTuple):
    """The scenarios of a batch on one edge, with the ends of strips for extremities."""

    starts: Ints
    """The partners in the parent: a row for each draw, or one for all."""
    operations: Ints
    """By draw and step, for all edges."""
    steps: Ints
    """By draw: this edge's first step, and the one after its last."""
    strips: Strips
    genomes: Ints
    """Workspace: the partners before an operation, and after it."""


def strip_bounds(draws: Draws, reference: Layout) -> Ints:
    """The place on the reference where each strip begins, and where the last one ends."""
    assert draws.flat is not None
    entries = reference.entries
    touched = np.zeros(2 * len(entries) + 2, bool)
    touched[draws.flat.ravel()] = True
    begins = np.append(touched[entries], True)
    begins[reference.genome.bounds] = True
    begins[1:] |= touched[entries ^ 1]
    return np.flatnonzero(begins)


def edges(problem: Problem, draws: Draws, reference: Layout, bounds: Ints) -> Iterator[Edge]:
    """Each edge on which some draw has an operation."""
    assert draws.operations is not None
    entries = reference.entries
    ends = np.column_stack([entries[bounds[:-1]], entries[bounds[1:] - 1] ^ 1]).ravel()
    renamed = np.zeros(2 * len(entries) + 2, np.int32)
    renamed[ends], renamed[[START, TELOMERE]] = np.arange(len(ends)), (START, TELOMERE)
    strips = Strips(np.diff(bounds), np.add.reduceat(reference.weights, bounds[:-1]))
    operations, genomes = renamed.take(draws.operations), np.empty((2, len(ends)), np.int32)
    stops = np.cumsum(draws.lengths, axis=1, dtype=np.int64)
    for edge in np.flatnonzero(draws.lengths.any(axis=0)):
        starts = partners_at(problem, draws, problem.tree.parents[edge + 1]).take(ends, axis=1)
        steps = np.column_stack([stops[:, edge] - draws.lengths[:, edge], stops[:, edge]])
        yield Edge(renamed.take(starts), operations, steps, strips, genomes)


def replay_cost(problem: Problem, draws: Draws, reference: Layout) -> float:
    """The nominal seconds to replay one draw, with a walk for each operation."""
    longest, blocks = int(np.diff(reference.genome.bounds).max()), len(problem.blocks)
    return costs.replaying(float(draws.totals.mean()), longest, blocks * len(problem.tree))
