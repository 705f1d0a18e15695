"""Tell which draws are the same solution, however their operations are written."""

from collections import Counter

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.discovery.derived import Derived
from rearrange.genomes.operations import by_edge, replay
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.testing.definitions import History


def tally(problem: Problem, draws: Draws) -> Counter[History]:
    """How often each solution was drawn."""
    firsts, writings = distinct(draws)
    frequencies: Counter[History] = Counter()
    for row, frequency in zip(firsts, np.bincount(writings).tolist(), strict=True):
        frequencies[history(problem, draws, row)] += frequency
    return frequencies


def numbered(problem: Problem, draws: Draws) -> Ints:
    """For each draw, a number from 0 that only draws of the same solution share."""
    firsts, writings = distinct(draws)
    known: dict[History, int] = {}
    numbers = [known.setdefault(history(problem, draws, row), len(known)) for row in firsts]
    solutions: Ints = np.array(numbers)[writings]
    return solutions


def unweighted(problem: Problem, draws: Draws, rng: Random) -> Draws:
    """Of a pair's scenarios that follow a model's weights, a random part that is uniform."""
    model, (firsts, writings) = problem.model, distinct(draws)
    assert isinstance(model, Derived)
    assert draws.operations is not None
    weights = np.ones(len(firsts))
    for place, row in enumerate(firsts):
        (way,) = history(problem, draws, row)
        genomes = np.array([genome.partners for genome in way])[:-1]
        weights[place] = model.weigh(genomes, draws.operations[row, :, None]).prod()
    return draws[np.flatnonzero(rng.random(len(draws)) * weights[writings] <= weights.min())]


def distinct(draws: Draws) -> tuple[Ints, Ints]:
    """The first draw that is written in each way, and the way in which each draw is written."""
    parts = [draws.lengths]
    if draws.labelings:
        parts.append(draws.labelings.values)
    if draws.operations is not None:
        pairs = np.sort(draws.operations).astype(np.int32).view(np.int64)[..., 0]
        parts.append(np.sort(pairs).view(np.int32).reshape(len(draws), -1))
    rows = np.ascontiguousarray(np.hstack(parts))
    keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, firsts, writings = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, writings


def history(problem: Problem, draws: Draws, row: int) -> History:
    """The genomes along each edge of one draw."""
    labelings = draws[row : row + 1].labelings
    genomes = problem.labelled(labelings.dense()[0]) if labelings else problem.known
    if draws.operations is None:
        return tuple((genomes[parent], genomes[node]) for parent, node in problem.tree.edges)
    scenarios = by_edge(draws.operations[row], draws.lengths[row])
    return tuple(
        (genomes[parent], *replay(genomes[parent], scenario))
        for (parent, _), scenario in zip(problem.tree.edges, scenarios, strict=True)
    )
