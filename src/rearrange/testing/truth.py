"""What a sampler is held to: exhaustive search, or on a larger input a trusted sampler."""

from collections.abc import Callable
from contextlib import suppress
from typing import Self, TypeVar

import numpy as np
from attrs import frozen

from rearrange.engine.choosing import Choice, candidates, choose, improving
from rearrange.errors import Declined, InputError, OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import current
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler, Solutions
from rearrange.testing.definitions import Exhaustive
from rearrange.testing.verdicts import CheckFailed

Result = TypeVar("Result")
Method = str | Sampler | None


def prepare(
    problem: Problem, sampler: Method, seed: int, suits: Callable[[Solutions], bool]
) -> Choice:
    """The sampler, or the one that `auto` takes, prepared from a seed."""
    rng = np.random.default_rng(seed)
    return choose(problem, candidates(problem, sampler), current(), rng, suits)


def settled(work: Callable[[Solutions], Result], choice: Choice) -> Result:
    """The result of some work, once the method meets no better score during it."""
    (result,) = improving(choice, lambda best: [work(best.solutions)])
    return result


def exact_rival(problem: Problem, tested: Sampler) -> Choice | None:
    """Another installed sampler that solves the problem exactly, if there is one."""
    exact = [s for s in candidates(problem) if s.guarantee == "exact" and s.name != tested.name]
    with suppress(Declined):
        return choose(problem, exact, current(), np.random.default_rng(0), _has_count)
    return None


@frozen(eq=False)
class Truth:
    """What is known about the solutions of a problem."""

    problem: Problem
    source: str
    score: int | None = None
    count: int | None = None
    exhaustive: Exhaustive | None = None
    trusted: Choice | None = None

    @classmethod
    def of(cls, problem: Problem, tested: Sampler, against: Method) -> Self:
        """By `against`, or else by the first that can: exhaustive search, another exact sampler,
        and for the score of a pair, the distance."""
        if against is not None:
            choice = prepare(problem, against, 0, lambda _: True)
            if not _has_count(choice.solutions):
                raise InputError(f"'{choice.sampler.name}' has no exact count to check against.")
            return cls._trusting(problem, choice)
        with suppress(OverBudget):
            found = Exhaustive(problem)
            return cls(problem, "exhaustive search", found.score, found.count, found)
        if rival := exact_rival(problem, tested):
            return cls._trusting(problem, rival)
        with suppress(OverBudget):
            if problem.kind == "pairwise":
                return cls(problem, "`distance`", problem.model.distance(*problem.pair))
        return cls(problem, "nothing")

    @classmethod
    def _trusting(cls, problem: Problem, choice: Choice) -> Self:
        found = choice.solutions
        return cls(problem, f"'{choice.sampler.name}'", found.score, found.count(), None, choice)

    def distance(self, source: Arrangement, target: Arrangement) -> float:
        """By the definition where that can be had."""
        return (self.exhaustive or self.problem.model).distance(source, target)

    def check_score(self, solutions: Solutions) -> None:
        """The score is the optimum, and the lower bound is no higher."""
        score = solutions.score if self.score is None else self.score
        if solutions.score != score or solutions.lower_bound > score:
            raise CheckFailed(
                f"The score is {solutions.score}, with the lower bound {solutions.lower_bound}"
                + f", and {self.source} finds {score}" * (self.score is not None)
                + ".",
                "Set `score` to the least total number of operations, and keep `lower_bound` at "
                "or below it.",
            )


def _has_count(solutions: Solutions) -> bool:
    return solutions.count() is not None and solutions.lower_bound >= solutions.score
