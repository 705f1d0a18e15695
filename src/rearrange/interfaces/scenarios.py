"""The scenarios within a batch of draws, and what the model says about their operations."""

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
    position = {node: row for row, node in enumerate(problem.ancestors)}
    for edge, (parent, _) in enumerate(problem.tree.edges):
        for start, rows in _starts(problem, draws, parent, position.get(parent)):
            for length in np.unique(draws.lengths[rows, edge]):
                if length:
                    same = rows[draws.lengths[rows, edge] == length]
                    steps = begins[same, edge, None] + np.arange(length)
                    yield EdgeScenarios(edge, start, (same[:, None], steps))


def _starts(
    problem: Problem, draws: Draws, node: int, position: int | None
) -> Iterator[tuple[Arrangement, Ints]]:
    """Each genome that a node has in the batch, and the draws in which it has it."""
    if position is None:
        yield problem.known[node], np.arange(len(draws))
        return
    assert draws.labelings is not None
    genomes = draws.labelings.ancestor(position)
    groups: dict[Arrangement, list[int]] = defaultdict(list)
    for row, partners in enumerate(genomes):
        groups[Arrangement(partners)].append(row)
    for genome, rows in groups.items():
        yield genome, np.array(rows)


def operation_kinds(problem: Problem, draws: Draws) -> Ints:
    """Each operation's position in the model's `kinds`, with the axes draw and step.

    After the end of a shorter draw, it is -1.
    """
    assert draws.operations is not None
    kinds = np.full(draws.operations.shape[:2], -1, np.int16)
    for _, start, where in edge_scenarios(problem, draws):
        kinds[where] = problem.model.classify(start, draws.operations[where])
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
