"""How many operations each branch has, and how many events of each kind."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from rearrange.arrays import Array, Ints
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Marginals
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Estimates, Key
from rearrange.statistics.history import gaps_by_side, history, history_cost, owners
from rearrange.statistics.moments import counted
from rearrange.statistics.root import joined_branches, root_branch


class Branches(Statistic):
    """The number of operations on each branch."""

    name = "branches"
    columns = ("branch", "parent")
    in_summary = True

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        return np.arange(1, len(problem.tree)), draws.lengths

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        tree = problem.tree
        return [Column(tree.names, codes), Column(tree.names, np.array(tree.parents)[codes])]

    def completed(
        self, problem: Problem, estimates: Estimates, marginals: Marginals | None
    ) -> Estimates:
        if problem.is_parsimony and not problem.ancestors:
            return estimates.with_exact(estimates.mean)
        return estimates.with_exact(marginals.lengths) if marginals else estimates


class AcrossTheRoot(Statistic):
    """The number of operations on the two branches of an undetermined root together."""

    name = "root_branch"
    columns = ("outgroup", "ingroup")
    in_summary = True

    def applies(self, problem: Problem) -> bool:
        return root_branch(problem) is not None

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        names = tuple(problem.tree.names[node] for node in root_branch(problem) or ())
        return [names], draws.lengths[:, _root_edges(problem)].sum(axis=1, keepdims=True)

    def completed(
        self, problem: Problem, estimates: Estimates, marginals: Marginals | None
    ) -> Estimates:
        if marginals:
            return estimates.with_exact(marginals.lengths[_root_edges(problem)].sum(keepdims=True))
        return estimates


def _root_edges(problem: Problem) -> Ints:
    return np.array([child - 1 for child in problem.tree.children[0]])


class Kinds(Statistic):
    """The number of events of each kind, in a whole history."""

    name = "kinds"
    columns: ClassVar[tuple[str, ...]] = ("kind",)
    in_summary = True

    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios and len(problem.model.kinds) > 1

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        events = history(problem, draws)
        return counted(events.draw, events.kind, len(draws))

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        return [Column(problem.model.kinds, codes)]

    def cost(self, problem: Problem, draws: Draws) -> float:
        return history_cost(problem, draws)


class BranchKinds(Kinds):
    """The number of events of each kind, on each branch."""

    name = "branch_kinds"
    columns = ("branch", "kind")

    def applies(self, problem: Problem) -> bool:
        return super().applies(problem) and len(problem.tree) > 2

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        events = history(problem, draws)
        return counted(
            events.draw, events.node * len(problem.model.kinds) + events.kind, len(draws)
        )

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        nodes, kinds = np.divmod(codes, len(problem.model.kinds))
        return [Column(problem.tree.names, nodes), Column(problem.model.kinds, kinds)]


class ScaffoldEnds(Statistic):
    """For each fragmented genome, the operations that only stand for the gaps in its assembly."""

    name = "scaffold_ends"
    columns = ("genome",)
    in_summary = True

    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios and bool(problem.fragmented)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        (draw, node), gaps = owners(draws), np.array(gaps_by_side(problem, draws))
        sides, rows = np.nonzero(gaps)
        return counted(
            draw[rows], np.array(joined_branches(problem))[sides, node[rows]], len(draws)
        )

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        return [Column(problem.tree.names, codes)]
