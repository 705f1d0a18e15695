"""The sampler `tempered`, less what is particular to a model. It loads no compiled code."""

from abc import abstractmethod
from typing import TYPE_CHECKING

from attrs import Attribute, evolve, field, frozen

from rearrange.arrays import Random
from rearrange.errors import InputError, OverBudget
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler, Solutions

if TYPE_CHECKING:
    from rearrange.breakpoint_graph.labelings.rules import Rules

_MOST_BLOCKS = 5_000_000


def _check_searches(sampler: object, option: "Attribute[int]", value: int) -> None:
    if not 1 <= value <= 64:
        raise InputError(f"The option {option.name} must be from 1 to 64, not {value}.")


@frozen
class TemperedSearch(Sampler):
    """Independent searches for the best score, then draws among the solutions that they find."""

    name = "tempered"
    problems = ("median", "median-scenario", "labeling", "tree-scenario")
    guarantee = "chain"
    counts = ("estimate",)
    priority = 20

    searches: int = field(
        default=4,
        validator=_check_searches,
        metadata={"help": "The number of independent searches, whose agreement is the evidence."},
    )

    @abstractmethod
    def rules(self, problem: Problem) -> "Rules":
        """What the model adds to the shared method."""

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange.breakpoint_graph.labelings.preparing import Preparation

        limit = max(_MOST_BLOCKS, budget.allows(_MOST_BLOCKS))
        if len(problem.tree) * len(problem.blocks) > limit:
            raise OverBudget(f"blocks times tree nodes is more than {limit:,}.")
        # A copy of the problem has its own entries in the cache of edges.
        rules = self.rules(evolve(problem))
        with budget.in_force():
            return Preparation(rules, self.searches, rng).solutions(rng)
