"""The SCJ samplers. Each loads its algorithm only when it is used."""

from attrs import frozen

from rearrange.plugin import Budget, OverBudget, Problem, Random, Sampler, Solutions
from rearrange_scj.labelings import Eliminated
from rearrange_scj.pairs import Scenarios
from rearrange_scj.parsimony import optimal_labelings
from rearrange_scj.pieces import Pieces


@frozen
class Exact(Sampler):
    """Exact counts and independent draws, by zigzag numbers and variable elimination."""

    name = "exact"
    models = ("scj",)
    problems = ("pairwise", "median", "labeling")
    guarantee = "exact"
    counts = ("exact",)
    priority = 100

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        if problem.kind == "pairwise":
            return Scenarios(*problem.pair)
        space = optimal_labelings(problem.tree, problem.known, budget)
        pieces = Pieces(space.choices, budget)
        if pieces.wide:
            raise OverBudget("A piece of the problem is too wide for variable elimination.")
        return Eliminated(space, pieces)
