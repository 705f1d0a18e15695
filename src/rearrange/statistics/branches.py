"""How many operations each branch has, and of which kinds."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

import numpy as np

from rearrange.arrays import Array, Ints
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Marginals
from rearrange.interfaces.scenarios import operation_kinds
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Estimates
from rearrange.statistics.moments import counted


class Branches(Statistic):
    """The number of operations on each branch."""

    name = "branches"
    columns = ("branch", "parent")

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        return np.arange(1, len(problem.tree)), draws.lengths

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        tree = problem.tree
        return [Column(tree.names, codes), Column(tree.names, np.array(tree.parents)[codes])]

    def completed(
        self, problem: Problem, estimates: Estimates, marginals: Marginals | None
    ) -> Estimates:
        if (
            not problem.ancestors
            and problem.is_parsimony
            and (estimates.low == estimates.high).all()
        ):
            return estimates.with_exact(estimates.mean)
        return estimates.with_exact(marginals.lengths) if marginals else estimates


_kinds = lru_cache(maxsize=1)(operation_kinds)


def _owners(draws: Draws) -> Ints:
    """The draw that each operation belongs to."""
    return np.repeat(np.arange(len(draws)), draws.totals)


class Kinds(Statistic):
    """The number of operations of each kind, in a whole history."""

    name = "kinds"
    columns: ClassVar[tuple[str, ...]] = ("kind",)

    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios and len(problem.model.kinds) > 1

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        kinds = _kinds(problem, draws)
        return counted(_owners(draws), kinds[kinds >= 0], len(draws))

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        return [Column(problem.model.kinds, codes)]

    def cost(self, problem: Problem, draws: Draws) -> float:
        per_branch = 2e-5 + 1e-8 * len(problem.blocks) if problem.ancestors else 0
        return 1.5e-7 * int(draws.lengths[0].sum()) + per_branch * len(problem.tree)


class BranchKinds(Kinds):
    """The number of operations of each kind, on each branch."""

    name = "branch_kinds"
    columns = ("branch", "kind")

    def applies(self, problem: Problem) -> bool:
        return super().applies(problem) and len(problem.tree) > 2

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        kinds = _kinds(problem, draws)
        nodes = np.repeat(np.tile(np.arange(1, len(problem.tree)), len(draws)), draws.lengths.flat)
        codes = nodes * len(problem.model.kinds) + kinds[kinds >= 0]
        return counted(_owners(draws), codes, len(draws))

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        nodes, kinds = np.divmod(codes, len(problem.model.kinds))
        return [Column(problem.tree.names, nodes), Column(problem.model.kinds, kinds)]
