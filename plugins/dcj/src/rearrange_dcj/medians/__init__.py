"""Exact medians under the model `dcj`."""

from collections.abc import Sequence

from attrs import frozen

from rearrange.breakpoint_graph import BranchAndBound, Solver
from rearrange.plugin import Arrangement, Budget


@frozen
class Branch(BranchAndBound):
    """Branch and bound: proves the optimum and finds every optimal DCJ median."""

    models = ("dcj",)

    def solver(self, genomes: Sequence[Arrangement], budget: Budget) -> Solver:
        from rearrange_dcj.medians.solver import DCJSolver

        return DCJSolver(genomes, budget)
