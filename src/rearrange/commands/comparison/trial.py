"""Run one sampler, and keep what is needed to judge it. Whatever it does, there is a row."""

import os
import sys
import traceback
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from attrs import evolve, frozen

from rearrange import clock
from rearrange.commands.comparison.evidence import Trial, examined
from rearrange.commands.comparison.rows import Row, Status
from rearrange.commands.comparison.timing import (
    LEAST_SECONDS,
    Source,
    chain_source,
    independent_source,
    timed,
    within,
)
from rearrange.engine.choosing import Choice, can_draw
from rearrange.engine.counting import Counter, can_count, has_one_solution
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.workers import Workers, apart
from rearrange.errors import Declined, InputError, OutOfTime
from rearrange.interfaces.budget import current
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Guarantee, Improved, Independent, Sampler, Solutions
from rearrange.results.counts import Count

_PREPARING, _BURNING_IN, _COUNTING = 8, 6, 1.5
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
    name = sampler.name if sampler else None
    return Trial(Row(problem.model.name, name, problem.kind, status, reason))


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
        solutions = sampler.prepare(problem, current(), stream(terms.seed, Purpose.PREPARE))
    while True:
        try:
            return _measured(terms, problem, Choice(sampler, solutions, False), began)
        except Improved as better:
            solutions = better.solutions
        if clock.now() - began > terms.allowance(_PREPARING + _BURNING_IN):
            reason = "It was still finding better scores. A larger --seconds allows more."
            return Trial(_begun(problem, sampler, solutions, "timed out", reason))


def _begun(
    problem: Problem, sampler: Sampler, solutions: Solutions, status: Status, reason: str
) -> Row:
    """A row with what is known before any draw."""
    return evolve(
        failure(problem, sampler, status, reason).row,
        score=int(solutions.score),
        lower_bound=int(solutions.lower_bound),
        remarks=tuple(solutions.remarks),
    )


def _measured(terms: Terms, problem: Problem, choice: Choice, began: float) -> Trial:
    sampler, solutions = choice.sampler, choice.solutions
    row = _begun(problem, sampler, solutions, "counted", "It counts, and makes no draws.")
    trial = Trial(evolve(row, setup_seconds=clock.now() - began))
    if can_draw(solutions):
        with within(terms.allowance(_PREPARING + _BURNING_IN)):
            source = _source(terms, problem, solutions)
        chain: Guarantee = "particles" if sampler.guarantee == "particles" else "chain"
        row = evolve(
            row, setup_seconds=clock.now() - began, guarantee=chain if source.pilot else "exact"
        )
        with within(terms.allowance(_PREPARING)):
            drawn = timed(source, terms.seconds)
        trial = examined(problem, row, drawn, source.pilot)
    row = evolve(trial.row, count=_counted(terms, problem, choice))
    return evolve(trial, row=row, rank=trial.rank if sampler.priority is None else sampler.priority)


def _source(terms: Terms, problem: Problem, solutions: Solutions) -> Source:
    if isinstance(solutions, Independent):
        return independent_source(solutions, terms.seed)
    assert isinstance(solutions, Chain)
    seconds = terms.allowance(_BURNING_IN)
    return chain_source(solutions, terms.seed, seconds, partial(has_one_solution, problem))


def _counted(terms: Terms, problem: Problem, choice: Choice) -> Count | None:
    """The sampler's own count, if it has one in time."""
    with suppress(OutOfTime, Declined), within(terms.allowance(_COUNTING)):
        if can_count(choice.solutions):
            return Counter(problem, terms.seed, _PRECISION, Workers(), False).of(choice)
    return None
