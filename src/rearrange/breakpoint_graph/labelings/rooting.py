"""With scenarios, a root with two children needs no chain.

Its two scenarios, the first read backwards, are one shortest scenario between the children, and the
root may be any of the d + 1 genomes along that. So the chain leaves the root out and weighs that
edge by d + 1, and each draw puts the root back at a uniform step. A chain would need about d^2
sweeps to carry it from one child to the other.
"""

import numpy as np

from rearrange.arrays import Random
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.problem import Problem


def has_passing_root(problem: Problem) -> bool:
    """Whether the root is only a step of a scenario between its children."""
    return problem.has_scenarios and len(problem.tree.children[0]) == 2


def with_root(problem: Problem, draws: Draws, rng: Random) -> Draws:
    """From draws whose root copies its first child, those with the root at a uniform step."""
    assert draws.labelings is not None and draws.operations is not None
    labelings, lengths, operations = draws.labelings.dense(), draws.lengths, draws.operations
    second = problem.tree.children[0][1] - 1
    for row, steps in enumerate(rng.integers(lengths[:, second] + 1)):
        begin = lengths[row, :second].sum()
        passed = operations[row, begin : begin + steps]
        root = Arrangement(labelings[row, 0])
        for cut, join in passed.tolist():
            root = root.rejoined(cut, join)
        labelings[row, 0] = root.partners
        undone = passed[::-1, ::-1]
        operations[row, : begin + steps] = np.concatenate([undone, operations[row, :begin]])
        lengths[row, 0] = steps
        lengths[row, second] -= steps
    return Draws(lengths, Labelings.from_dense(labelings), operations)
