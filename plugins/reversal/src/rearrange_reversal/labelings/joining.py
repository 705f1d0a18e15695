"""Make one chromosome of each ancestor that another model chose."""

import numpy as np

from rearrange.plugin import Arrangement, Ints, Problem


def single_chromosomes(problem: Problem, labeling: Ints, circular: bool) -> Ints:
    """From the leaves up, join each ancestor's pieces as its children do, where that is possible,
    and then in any order."""
    at = problem.labelled(labeling)
    for node in reversed(problem.ancestors):
        hints = [at[child].partners for child in problem.tree.children[node]]
        at[node] = Arrangement.from_permutation(_joined(at[node], hints), circular)
    return np.array([at[node].partners for node in problem.ancestors])


def _joined(genome: Arrangement, hints: list[Ints]) -> list[int]:
    partners = genome.partners.copy()
    far_end = {}
    for blocks, _ in genome.chromosomes:
        first = 2 * abs(blocks[0]) - 2 + (blocks[0] < 0)
        last = 2 * abs(blocks[-1]) - 2 + (blocks[-1] > 0)
        far_end[first], far_end[last] = last, first
        partners[first] = partners[last] = -1
    for hint in hints:
        for x in list(far_end):
            y = int(hint[x])
            if x in far_end and y in far_end and far_end[x] != y:
                partners[x], partners[y] = y, x
                first, last = far_end.pop(x), far_end.pop(y)
                far_end[first], far_end[last] = last, first
    return [block for blocks, _ in Arrangement(partners).chromosomes for block in blocks]
