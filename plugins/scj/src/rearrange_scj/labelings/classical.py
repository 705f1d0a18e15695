"""The two classical algorithms of small parsimony, for use from Python."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

import rearrange
from rearrange.plugin import TELOMERE, Arrangement, Budget, Genome, InputError, Tree, a_few
from rearrange_scj.labelings.components import EliminationPlan
from rearrange_scj.labelings.exact import Eliminated
from rearrange_scj.labelings.parsimony import optimal_labelings
from rearrange_scj.model import SCJ


def fitch(
    genomes: Mapping[str, Genome], tree: Tree | None = None, *, shared_blocks: bool = False
) -> dict[str, Genome]:
    """The canonical optimal labeling of Feijão and Meidanis: a genome for each ancestor, by name.

    It is Fitch's algorithm on each adjacency, with absence chosen at the root on a tie. Without a
    tree it is the median that has the adjacencies of more than half of the genomes.
    """
    kind = "median" if tree is None else "labeling"
    problem = rearrange.pose(
        genomes, model=SCJ(), tree=tree, problem=kind, shared_blocks=shared_blocks
    )
    optimal = optimal_labelings(problem.tree, problem.known, Budget())
    (labeling,) = optimal.ancestors.labelings(optimal.choices.fitch()).dense()
    return {
        problem.tree.names[node]: Genome.from_arrangement(Arrangement(partners), problem.blocks)
        for node, partners in zip(problem.ancestors, labeling, strict=True)
    }


class Patterns(NamedTuple):
    """All the most parsimonious histories of one adjacency."""

    score: int
    """The least number of cuts and joins."""
    patterns: int
    """How many sets of ancestors can have the adjacency at that score."""
    support: dict[str, float]
    """For each ancestor, the share of those sets that it is in."""


def sankoff_rousseau(tree: Tree, present: Collection[str]) -> Patterns:
    """Sankoff and Rousseau's algorithm for one adjacency that just the named leaves have.

    It finds the optimal patterns that Fitch's algorithm misses too. Conflicts with other
    adjacencies are not considered; the sampler `exact` does that.
    """
    tree = tree.named()
    if len(tree) < 2:
        raise InputError("The tree needs at least one edge.")
    if strangers := set(present) - {tree.names[leaf] for leaf in tree.leaves}:
        raise InputError(f"The tree has no leaf named {a_few(sorted(strangers))}.")
    # One block is a circle or is not, so it has one adjacency to gain or lose.
    circle = Arrangement.from_permutation([1], circular=True)
    line = circle.rejoined(cut=circle.adjacencies)
    known = {leaf: circle if tree.names[leaf] in present else line for leaf in tree.leaves}
    budget = Budget()
    optimal = optimal_labelings(tree, known, budget)
    solutions = Eliminated(optimal, EliminationPlan(optimal.choices, budget).uniform(budget))
    marginals = solutions.marginals()
    support = (optimal.ancestors.base[:, 0] != TELOMERE).astype(np.float64)
    support[marginals.adjacencies[:, 0]] = marginals.support
    names = [name for node, name in enumerate(tree.names) if node not in known]
    return Patterns(
        optimal.score, solutions.count(), dict(zip(names, support.tolist(), strict=True))
    )
