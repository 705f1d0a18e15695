"""The scenarios within a batch of draws, and what the model says about their operations."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Ints
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem


class EdgeScenarios(NamedTuple):
    """Scenarios of one length, on one edge, from one genome."""

    edge: int
    start: Arrangement
    where: tuple[Ints, Ints]
    """The index into `Draws.operations` that gives them as a batch."""


def edge_scenarios(problem: Problem, draws: Draws) -> Iterator[EdgeScenarios]:
    """Every scenario of a batch that has an operation, in groups."""
    begins = np.cumsum(draws.lengths, axis=1) - draws.lengths
    for edge, (parent, _) in enumerate(problem.tree.edges):
        for start, rows, length in _groups(problem, draws, edge, parent):
            steps = begins[rows, edge, None] + np.arange(length)
            yield EdgeScenarios(edge, start, (rows[:, None], steps))


def _groups(
    problem: Problem, draws: Draws, edge: int, node: int
) -> Iterator[tuple[Arrangement, Ints, int]]:
    """Each genome at a node and length above 0 on an edge, with the draws that have both."""
    lengths = draws.lengths[:, edge]
    if not lengths.any():
        return
    genomes, groups = partners_at(problem, draws, node), defaultdict(list)
    for row, length in enumerate(lengths.tolist()):
        if length:
            groups[genomes[row].tobytes() if len(genomes) > 1 else b"", length].append(row)
    for (_, length), rows in groups.items():
        genome = problem.known.get(node) or Arrangement(genomes[rows[0] % len(genomes)])
        yield genome, np.array(rows), length


def partners_at(problem: Problem, draws: Draws, node: int) -> Ints:
    """The genome at a node: a row of partners for each draw, or one row if it is known."""
    if node in problem.known:
        return problem.known[node].partners[None]
    assert draws.labelings is not None
    return draws.labelings.ancestor(bisect_left(problem.ancestors, node))


def operation_kinds(problem: Problem, draws: Draws) -> Ints:
    """Each operation's position in the model's `kinds`, with the axes draw and step.

    After the end of a shorter draw, it is -1.
    """
    assert draws.operations is not None
    kinds = np.full(draws.operations.shape[:2], -1, np.int16)
    for _, start, where in edge_scenarios(problem, draws):
        kinds[where] = problem.model.classify(start, draws.operations[where])
    return kinds


def kinds_backwards(problem: Problem, draws: Draws, node: int) -> Ints:
    """For each of `Draws.flat` on the edge to a node: the kind of the operation that undoes it."""
    assert draws.flat is not None
    kinds = np.full(len(draws.flat), -1, np.int16)
    lasts = draws.offsets[:-1] + draws.lengths[:, :node].sum(axis=1) - 1
    for end, rows, length in _groups(problem, draws, node - 1, node):
        steps = lasts[rows, None] - np.arange(length)
        kinds[steps] = problem.model.classify(end, draws.flat[steps, ::-1].copy())
    return kinds


def operation_spans(problem: Problem, draws: Draws) -> Ints | None:
    """Each operation's first and last position, or None if the model has no spans."""
    assert draws.operations is not None
    spans = np.zeros((*draws.operations.shape[:2], 2), np.int32)
    for _, start, where in edge_scenarios(problem, draws):
        if (found := problem.model.spans(start, draws.operations[where])) is None:
            return None
        spans[where] = found
    return spans
