"""The posterior under any model, on inputs so small that every genome can be listed."""

from rearrange import costs
from rearrange.arrays import Random
from rearrange.errors import Declined, OverBudget
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.posterior import PosteriorSampler
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Solutions
from rearrange.interfaces.target import Posterior

_GENOMES = 10_000, 150_000
"""How many are listed if another method follows, and if none does."""
_FEW_BLOCKS, _MOST_BLOCKS = 6, 16


class Matrix(PosteriorSampler):
    """The posterior under any model, from the matrix of all moves. For up to about six blocks."""

    name = "matrix"
    guarantee = "chain"
    priority = 60

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        """List the genomes. With equal rates, the draws are then independent."""
        target = problem.target
        assert isinstance(target, Posterior)
        by_kind = target.rates == "by-kind" and len(problem.model.kinds) > 1
        if target.sites != "blocks":
            raise Declined("It knows only the sites that the blocks show. Give --sites blocks.")
        if len(problem.blocks) > _MOST_BLOCKS:
            raise Declined(
                f"It lists every genome, which takes about {_FEW_BLOCKS} blocks, and there are "
                f"{len(problem.blocks):,}. `rearrange models` lists other models."
            )
        if not budget.insist and (by_kind or len(problem.blocks) > _FEW_BLOCKS):
            raise OverBudget("Another method is likely to be faster.")
        from rearrange.samplers.posterior.listed import EqualRates, RatesByKind
        from rearrange.samplers.posterior.matrix import MoveMatrix

        matrix = MoveMatrix(problem, budget, budget.allows(*_GENOMES))
        seconds = len(problem.tree) * costs.pruning(int(matrix.degrees.sum()), target.prior_mean)
        if seconds > budget.allows(*costs.SEARCH_BUDGET_IF_LISTABLE) / (100 if by_kind else 1):
            raise OverBudget(
                "Summing over the histories is past the budget. Lower --prior-mean or raise "
                "--effort." + " --rates equal is far quicker." * by_kind
            )
        return (RatesByKind if by_kind else EqualRates)(matrix, target.prior_mean)
