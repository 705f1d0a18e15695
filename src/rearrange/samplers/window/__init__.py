"""The sampler `window`, for any model, and the base of its compiled versions."""

from typing import ClassVar

from attrs import field, frozen, validators

from rearrange.arrays import Random
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler, Solutions
from rearrange.samplers.window.chain import Stretches, WindowChain
from rearrange.samplers.window.steps import EstimatingChain, FromSteps

__all__ = ["GeneralWindow", "Stretches", "Window"]


@frozen
class Window(Sampler):
    """Redraw stretches of the scenario from uniform optimal steps (Metropolis-Hastings)."""

    name = "window"
    problems = ("pairwise",)
    guarantee = "chain"
    priority: ClassVar[int | None] = 1

    width: int | None = field(
        default=None,
        validator=validators.optional(validators.ge(2)),
        metadata={"help": "The steps in each window. By default it varies, up to all of them."},
    )

    def stretches(self, problem: Problem, budget: Budget) -> Stretches:
        """Override this to make the chain fast for one model."""
        return FromSteps(problem.model, *problem.pair, budget)

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        return WindowChain(self.stretches(problem, budget), self.width)


@frozen
class GeneralWindow(Window):
    """Redraw stretches of the scenario from uniform optimal steps (Metropolis-Hastings)."""

    counts = ("estimate",)

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> WindowChain:
        """The chain, which also estimates the count."""
        return EstimatingChain(FromSteps(problem.model, *problem.pair, budget), self.width)
