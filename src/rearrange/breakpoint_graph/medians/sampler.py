"""The sampler `branch`, less what is particular to a model. It loads no compiled code."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from rearrange.arrays import Random
from rearrange.errors import OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler, Solutions

# Nominal seconds: as one of several methods, and as the only one.
_TO_PROVE = 5, 60
_TO_LIST = 30, 300
_MOST_BLOCKS = 10_000_000
_MOST_LISTED_ENTRIES = 30_000_000


class Median(NamedTuple):
    """The best median found. It is proved optimal if its score equals the lower bound."""

    genome: Arrangement
    score: int
    lower_bound: int


def check_listable(entries: int, budget: Budget) -> None:
    """Raise `OverBudget` if a list of medians with this many entries is too large."""
    if entries > budget.allows(_MOST_LISTED_ENTRIES):
        raise OverBudget("the medians are too many to list.")


class Solver(ABC):
    """The medians of some genomes under one model. Work is limited in nominal seconds."""

    @abstractmethod
    def best(self, seconds: float) -> Median:
        """One optimal median or, if the work runs out, the best found and a proved bound."""

    @abstractmethod
    def solutions(self, problem: Problem, score: int, seconds: float, rng: Random) -> Solutions:
        """All solutions, once `best` has proved the score. May raise `OverBudget`."""


class BranchAndBound(Sampler):
    """Proves the optimum and finds every optimal median."""

    name = "branch"
    problems = ("median", "median-scenario")
    guarantee = "exact"
    counts = ("exact",)
    priority = 100

    @abstractmethod
    def solver(self, genomes: Sequence[Arrangement], budget: Budget) -> Solver:
        """The model's solver for these genomes."""

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        solver = self._solver_for(problem, budget)
        median = solver.best(_seconds(budget, *_TO_PROVE))
        if median.lower_bound < median.score:
            raise OverBudget(
                f"the optimum is between {median.lower_bound} and {median.score}, "
                "and finding it needs more work than the budget allows."
            )
        try:
            return solver.solutions(problem, median.score, _seconds(budget, *_TO_LIST), rng)
        except OverBudget as reason:
            raise OverBudget(f"the optimum is {median.score}, but {reason}") from None

    def best_median(self, problem: Problem, budget: Budget) -> Median:
        """What this sampler reaches under `auto`, for a method that takes over from it."""
        return self._solver_for(problem, budget).best(budget.effort * _TO_PROVE[0])

    def _solver_for(self, problem: Problem, budget: Budget) -> Solver:
        if len(problem.genomes) * len(problem.blocks) > _MOST_BLOCKS * max(1, budget.effort):
            raise OverBudget("there are too many genomes and blocks for a branch and bound.")
        return self.solver(list(problem.known.values()), budget)


def _seconds(budget: Budget, usual: float, insisting: float) -> float:
    return budget.effort * (insisting if budget.insist else usual)
