"""Exact medians under the model `reversal`."""

from collections.abc import Sequence

from attrs import frozen

from rearrange.breakpoint_graph import BranchAndBound, Solver
from rearrange.plugin import Arrangement, Budget


@frozen
class Branch(BranchAndBound):
    """Branch and bound: proves the optimum and finds every optimal reversal median."""

    models = ("reversal",)

    def solver(self, genomes: Sequence[Arrangement], budget: Budget) -> Solver:
        from rearrange_reversal.medians.solver import ReversalSolver

        return ReversalSolver(genomes, budget)
