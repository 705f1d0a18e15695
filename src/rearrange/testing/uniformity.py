"""A test of uniformity whose false-alarm rate holds for any number of draws and solutions.

The statistic is a Bayes factor: the probability of the draws under a mixture of Dirichlet
distributions, over their probability under the uniform one. For independent uniform draws its
mean is exactly 1, so by Markov's inequality it passes 1/p with probability at most p. Unlike the
chi-square test, this needs no least number of draws per solution.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from rearrange.arrays import Ints
from rearrange.errors import InputError
from rearrange.genomes.operations import by_edge, replay
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.testing.definitions import History

FALSE_ALARM = 1e-6
"""The greatest chance that one of the kit's tests rejects independent uniform draws."""

_CONCENTRATIONS = 4.0 ** np.arange(-3, 9)


def uniformity(frequencies: Iterable[int], solutions: int) -> float:
    """A p-value for draws being independent and uniform on this many solutions.

    `frequencies` says how often each solution was drawn; those never drawn may be left out.
    For such draws, a value of p or less has a probability of at most p.
    """
    seen = [frequency for frequency in frequencies if frequency]
    if len(seen) > solutions:
        return 0.0
    if not seen:
        raise InputError("There are no draws to test.")
    earlier = np.arange(sum(seen))
    repeats = earlier - np.repeat(np.cumsum(seen) - seen, seen)
    logs = [
        np.log1p(repeats / prior).sum() - np.log1p(earlier * (1 / solutions) / prior).sum()
        for prior in _CONCENTRATIONS
    ]
    return float(np.exp(min(0.0, np.log(len(logs)) - np.logaddexp.reduce(logs))))


def tally(problem: Problem, draws: Draws) -> Counter[History]:
    """How often each solution was drawn."""
    frequencies: Counter[History] = Counter()
    for row, frequency in zip(*distinct(draws), strict=True):
        frequencies[history(problem, draws, row)] += int(frequency)
    return frequencies


def distinct(draws: Draws) -> tuple[Ints, Ints]:
    """The first draw that is written in each way, and how many are written so."""
    parts = [draws.lengths]
    if draws.labelings:
        parts.append(draws.labelings.values)
    if draws.operations is not None:
        pairs = np.sort(draws.operations).astype(np.int32).view(np.int64)[..., 0]
        parts.append(np.sort(pairs).view(np.int32).reshape(len(draws), -1))
    rows = np.ascontiguousarray(np.hstack(parts))
    keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, frequencies = np.unique(keys, return_index=True, return_counts=True)
    return first, frequencies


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
