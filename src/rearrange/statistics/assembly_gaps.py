"""Tell inversions from translocations on the branch of a fragmented genome.

A scenario may break a chromosome into its scaffolds first, and an inversion across the break then
looks like a translocation. The gaps are the assembly's and came last, so such operations are
classified on the chromosomes that were never broken.
"""

from functools import lru_cache

import numpy as np

from rearrange.arrays import Ints
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.scenarios import partners_at
from rearrange.statistics.root import root_branch

_EXCHANGES = ("inversion", "reciprocal translocation", "terminal translocation")
"""The kinds that a gap turns into each other. Each is undone by one of its own kind."""


def across_gaps(problem: Problem, draws: Draws, kinds: Ints) -> Ints:
    """The `kinds` of `Draws.flat`, as they would be if the assemblies had no gaps."""
    if not problem.fragmented or not set(_EXCHANGES) <= set(problem.model.kinds):
        return kinds
    exchanges = [problem.model.kinds.index(kind) for kind in _EXCHANGES]
    closed = _closed_kinds(problem, draws)
    return np.where(np.isin(kinds, exchanges) & np.isin(closed, exchanges), closed, kinds)


@lru_cache(maxsize=1)
def _closed_kinds(problem: Problem, draws: Draws) -> Ints:
    """The kinds on each branch of a fragmented genome, followed towards it, and -1 elsewhere."""
    from rearrange.statistics.gap_closing import with_gaps_closed

    assert draws.flat is not None
    kinds = np.full(len(draws.flat), -1, np.int16)
    firsts = draws.offsets[:-1, None] + np.cumsum(draws.lengths, axis=1) - draws.lengths
    for origin, legs in _ways(problem):
        starts = partners_at(problem, draws, origin)
        for row in range(len(draws)):
            steps, parts = [], []
            for edge, way in legs:
                steps.append((firsts[row, edge] + np.arange(draws.lengths[row, edge]))[::way])
                parts.append(draws.flat[steps[-1], ::way])
            if len(scenario := np.concatenate(parts)):
                start = Arrangement(np.ascontiguousarray(starts[row % len(starts)]))
                closed = with_gaps_closed(start.partners, scenario)
                kinds[np.concatenate(steps)] = problem.model.classify(start, closed[None])[0]
    return kinds


def _ways(problem: Problem) -> list[tuple[int, list[tuple[int, int]]]]:
    """For each branch with a fragmented end: the other end, and the edges from there, each with
    1 if it is followed from parent to child and -1 if against that."""
    root = root_branch(problem)
    branches = [
        (parent, node, [(node - 1, 1)])
        for parent, node in problem.tree.edges
        if not (root and parent == 0)
    ]
    if root:
        legs = [(root.outgroup - 1, -1), (root.ingroup - 1, 1)]
        branches.append((root.outgroup, root.ingroup, legs))
    return [
        (begin, legs) if end in problem.fragmented else (end, [(e, -way) for e, way in legs[::-1]])
        for begin, end, legs in branches
        if begin in problem.fragmented or end in problem.fragmented
    ]
