"""Put a root with two children back into solutions with scenarios.

Its two scenarios, the first read backwards, are one shortest scenario between the children, and the
root may be any of the d + 1 genomes along that. Where a model allows only some of them as
ancestors, the scenario and the step are drawn again until the root is one of those.
"""

import numpy as np

from rearrange.arrays import Random
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import applied
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.problem import Problem
from rearrange.samplers.edges import edge_scenarios


def with_root(problem: Problem, draws: Draws, rng: Random, is_weighed: bool = False) -> Draws:
    """From draws whose root copies its first child, those with the root at a uniform step. A
    scenario that `is_weighed` by its number of allowed steps already is not drawn again."""
    assert draws.labelings is not None and draws.operations is not None
    labelings, lengths, operations = draws.labelings.dense(), draws.lengths, draws.operations
    second = problem.tree.children[0][1] - 1
    for row in range(len(draws)):
        begin, first = lengths[row, :second].sum(), Arrangement(labelings[row, 0].copy())
        scenario = operations[row, begin : begin + lengths[row, second]]
        steps = int(rng.integers(len(scenario) + 1))
        while not problem.model.may_be_ancestor(root := applied(first, scenario[:steps])):
            if not is_weighed:
                scenario[:] = edge_scenarios(problem, (first, applied(first, scenario)), 1, rng)[0]
            steps = int(rng.integers(len(scenario) + 1))
        labelings[row, 0] = root.partners
        undone = scenario[:steps][::-1, ::-1]
        operations[row, : begin + steps] = np.concatenate([undone, operations[row, :begin]])
        lengths[row, 0] = steps
        lengths[row, second] -= steps
    return Draws(lengths, Labelings.from_dense(labelings), operations)
