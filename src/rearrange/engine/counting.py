"""Count with the strongest method, or with the kind of method that was asked for."""

import logging
import math
from contextlib import suppress

from attrs import evolve, frozen

from rearrange.discovery.registry import registry
from rearrange.engine.choosing import Choice, choose, improving
from rearrange.engine.estimates import estimate_count
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.workers import Workers
from rearrange.errors import Declined, InputError, OutOfTime
from rearrange.interfaces.budget import current
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler, Solutions
from rearrange.results.counts import NOT_EXACT, OUT_OF_TIME, UNPROVED, UNSETTLED, UNSOUND, Count

METHODS = ("auto", "exact", "estimate")

ROUGH, _SIDE_EFFORT = 0.1, 0.2
"""The relative standard error of the count that goes with a sample, and its share of effort."""


def can_count(solutions: Solutions) -> bool:
    """Whether a prepared method has a count or an estimate."""
    return _is_exact(solutions) or _estimates(solutions) or solutions.at_least is not None


def _is_exact(solutions: Solutions) -> bool:
    return solutions.count() is not None


def _estimates(solutions: Solutions) -> bool:
    return solutions.estimate_cost is not None


def _is_inexact(solutions: Solutions) -> bool:
    return _estimates(solutions) or solutions.at_least is not None


def exact_count(problem: Problem) -> int:
    """The number of solutions. Raises `Declined` if no exact method can take the problem."""
    serving = registry().taking(problem)
    exact = [each for each in serving if "exact" in each.counts and each.priority is not None]
    choice = choose(problem, exact, current(), stream(0, Purpose.PREPARE), _is_exact)
    return int(choice.solutions.count() or 0)


def has_one_solution(problem: Problem) -> bool:
    """Whether an exact method finds just one solution."""
    if not problem.is_parsimony:
        return False
    with suppress(Declined):
        return exact_count(problem) == 1
    return False


@frozen
class Counter:
    """Counts the solutions of one problem, under the current budget."""

    problem: Problem
    seed: int
    precision: float
    workers: Workers
    shown: bool

    def count(self, method: str = "auto", samplers: list[Sampler] | None = None) -> Count:
        """Count by one of `METHODS`, with the given samplers or those that are installed."""
        if not self.problem.is_parsimony:
            raise InputError("Only most parsimonious solutions are counted. Drop the target.")
        if method not in METHODS:
            raise InputError(f"--method is one of {', '.join(METHODS)}, not '{method}'.")
        serving = samplers or registry().taking(self.problem)
        counting = [each for each in serving if samplers or each.counts]
        usual = [each for each in counting if samplers or each.priority is not None] or counting
        exact = [each for each in usual if "exact" in each.counts]
        # A model's own count is quicker and surer than an estimate that serves any model.
        own = [each for each in counting if each.models is not None] or counting
        estimating = [each for each in own if "estimate" in each.counts]
        budget, rng = current(), stream(self.seed, Purpose.PREPARE)
        shortfalls: tuple[str, ...] = ()
        choice = None
        if method == "exact":
            insisting = evolve(budget, insist=True)
            try:
                with budget.share(0.7 if estimating else 1).in_force():
                    choice = choose(self.problem, exact, insisting, rng, _is_exact)
            except OutOfTime:
                shortfalls = (OUT_OF_TIME, NOT_EXACT)
            except Declined:
                shortfalls = (NOT_EXACT,)
            usual = [each for each in usual if each in estimating] or usual
        elif method == "estimate":
            with suppress(Declined):
                choice = choose(self.problem, estimating, budget, rng, _is_inexact)
        choice = choice or choose(self.problem, usual, budget, rng, can_count)
        (result,) = improving(choice, lambda best: [self.of(best, estimated=method == "estimate")])
        if result.exact and method == "estimate":
            logging.getLogger("rearrange").info("No estimate is needed: the count is exact.")
        shortfalls = () if result.exact else shortfalls
        return evolve(result, shortfalls=tuple(dict.fromkeys(shortfalls + result.shortfalls)))

    def beside(self, choice: Choice) -> Count | None:
        """The count that goes with a sample: from its sampler, or else from another method."""
        if not self.problem.is_parsimony:
            return None
        with suppress(Declined, OutOfTime), current().share(0.3).in_force():
            if can_count(choice.solutions):
                with evolve(current(), effort=current().effort * _SIDE_EFFORT).in_force():
                    return self.of(choice)
            count = self.count()
            return count if count.score == choice.solutions.score else None
        return None

    def of(self, choice: Choice, estimated: bool = False) -> Count:
        """The count of a prepared method that has one. It may raise `Improved`."""
        solutions = choice.solutions
        exact = None if estimated and _estimates(solutions) else solutions.count()
        optimal = solutions.lower_bound >= solutions.score
        shortfalls = [UNPROVED] * (not optimal) + [UNSETTLED] * bool(solutions.doubts)
        if exact is not None:
            log10, interval = math.log10(exact), None
        else:
            log10 = low = high = least = math.log10(solutions.at_least or 1)
            if _estimates(solutions):
                found = estimate_count(
                    solutions, self.precision, self.seed, self.workers, self.shown
                )
                log10, low, high = (max(least, value / math.log(10)) for value in found[:3])
                shortfalls += [OUT_OF_TIME] * (not found.finished) + [UNSOUND] * (not found.sound)
            shortfalls += [OUT_OF_TIME] * choice.hurried
            unseen = -math.log10(1 - solutions.missing) if solutions.missing < 1 else math.inf
            interval = low, high + unseen
        return Count(
            self.problem.model.name,
            self.problem.kind,
            int(solutions.score),
            bool(optimal),
            int(solutions.lower_bound),
            exact is not None,
            None if exact is None else int(exact),
            log10,
            interval,
            choice.sampler.name,
            None if optimal and exact is not None else self.seed,
            self.problem.rooted,
            tuple(dict.fromkeys(shortfalls)),
            (*self.problem.notices, *solutions.remarks, *solutions.doubts),
            None if exact is not None else solutions.at_least,
        )
