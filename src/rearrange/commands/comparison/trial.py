"""Run one sampler, and keep what is needed to judge it. Whatever it does, there is a row."""

import os
import sys
import traceback
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from rearrange import clock
from rearrange.commands.comparison.evidence import Trial, examined
from rearrange.commands.comparison.rows import Row, Status
from rearrange.commands.comparison.timing import LEAST_SECONDS, timed, within
from rearrange.discovery.registry import options_of
from rearrange.engine.choosing import Choice, can_draw, choose
from rearrange.engine.counting import Counter, can_count
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.workers import Workers, apart
from rearrange.errors import Declined, InputError, OutOfTime
from rearrange.interfaces.budget import current
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Improved, Sampler
from rearrange.results.counts import Count

_PREPARING, _WARMING_UP, _COUNTING = 8, 7, 1.5
"""The time allowed for each stage, as a multiple of the time for drawing."""

_HUNG_SECONDS = 300
_PRECISION = 0.1


@frozen
class Terms:
    """What is the same for every sampler."""

    seconds: float
    seed: int
    isolated: bool
    """Whether each sampler gets a process of its own."""

    def allowance(self, stage: float) -> float:
        """The seconds for a stage other than drawing."""
        return stage * max(self.seconds, LEAST_SECONDS)


def run_trial(terms: Terms, problem: Problem, sampler: Sampler) -> Trial:
    """The trial of one sampler. It raises only if the whole comparison is out of time."""
    if not terms.isolated:
        return _guarded(terms, problem, sampler)
    try:
        with within(_HUNG_SECONDS + 30 * terms.seconds):
            return apart(_in_own_process, terms, problem, sampler)
    except BrokenExecutor:
        return failure(problem, sampler, "crashed", "Its process died.")
    except OutOfTime:
        current().check()
        return failure(problem, sampler, "timed out", "It ignored its time limit, and was stopped.")


def failure(problem: Problem, sampler: Sampler | None, status: Status, reason: str) -> Trial:
    """The trial of a sampler, or of a whole model, that gave nothing."""
    row = Row(problem.model.name, sampler.name if sampler else None, problem.kind, status, reason)
    return Trial(evolve(row, options=_options(sampler)) if sampler else row)


def _options(sampler: Sampler) -> str:
    values = {name: getattr(sampler, each.name) for name, each in options_of(sampler).items()}
    return ", ".join(
        f"{name}={values[name]}"
        for name, each in options_of(sampler).items()
        if isinstance(values[name], int | float | str) and values[name] != each.default
    )


def crash(error: BaseException) -> str:
    """An exception, and where it was raised."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(last.filename).name}, line {last.lineno})"


def _in_own_process(terms: Terms, problem: Problem, sampler: Sampler) -> Trial:
    sys.stdout = sys.stderr  # Standard output is for results, whatever a sampler prints.
    os.dup2(2, 1)
    return _guarded(terms, problem, sampler)


def _guarded(terms: Terms, problem: Problem, sampler: Sampler) -> Trial:
    try:
        return _performed(terms, problem, sampler)
    except (Declined, InputError) as error:
        return failure(problem, sampler, "declined", str(error))
    except OutOfTime:
        current().check()
        allowed = terms.allowance(_PREPARING)
        reason = f"It had no draw after {allowed:.3g} s. A larger --seconds allows more."
        return failure(problem, sampler, "timed out", reason)
    except (Exception, SystemExit) as error:
        return failure(problem, sampler, "crashed", crash(error))


def _performed(terms: Terms, problem: Problem, sampler: Sampler) -> Trial:
    began = clock.now()
    with within(terms.allowance(_PREPARING)):
        rng = stream(terms.seed, Purpose.PREPARE)
        if sampler.takes(problem):
            solutions = sampler.prepare(problem, current(), rng)
        else:  # Known ancestors cut the tree.
            solutions = choose(problem, [sampler], current(), rng, lambda _: True).solutions
    choice = Choice(sampler, solutions, False)
    trial = failure(problem, sampler, "counted", "It counts, and makes no draws.")
    trial = Trial(evolve(trial.row, setup_seconds=clock.now() - began))
    if can_draw(solutions):
        run = timed(problem, choice, terms.seed, terms.seconds, terms.allowance(_WARMING_UP))
        choice = run.attempt.choice
        trial = examined(problem, evolve(trial.row, setup_seconds=run.ready - began), run)
    solutions = choice.solutions
    row = evolve(trial.row, remarks=(*solutions.remarks, *solutions.doubts))
    if problem.is_parsimony:
        row = evolve(row, score=int(solutions.score), lower_bound=int(solutions.lower_bound))
        row = evolve(row, count=_counted(terms, problem, choice))
    return evolve(trial, row=row, rank=trial.rank if sampler.priority is None else sampler.priority)


def _counted(terms: Terms, problem: Problem, choice: Choice) -> Count | None:
    """The sampler's own count at its score, if it has one in time."""
    with suppress(OutOfTime, Declined, Improved), within(terms.allowance(_COUNTING)):
        if can_count(choice.solutions):
            return Counter(problem, terms.seed, _PRECISION, Workers(), False).of(choice)
    return None
