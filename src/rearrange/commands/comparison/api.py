"""Run samplers on one input, and have them judged."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from itertools import groupby
from typing import Unpack

from attrs import evolve

from rearrange.commands.api import Posing
from rearrange.commands.comparison.comparison import Comparison, check_folder
from rearrange.commands.comparison.entries import Entry, planned
from rearrange.commands.comparison.evidence import Trial
from rearrange.commands.comparison.judging import judged
from rearrange.commands.comparison.trial import Terms, failure, run_trial
from rearrange.engine.choosing import candidates
from rearrange.engine.progress import progress as progress_bar
from rearrange.engine.seeds import settled
from rearrange.engine.workers import Workers, running
from rearrange.errors import InputError, OutOfTime
from rearrange.formats.source import StrPath
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler
from rearrange.results.counts import OUT_OF_TIME

_SECONDS = 1.0
_SECONDS_PER_ROW = 8
"""About what a row takes in all, as a multiple of its time for drawing."""


def compare(
    genomes: Mapping[str, Genome] | Problem,
    model: str | Model | Sequence[str | Model] | None = None,
    sampler: str | Sampler | Sequence[str | Sampler] | None = None,
    *,
    seconds: float | None = None,
    seed: int | None = None,
    max_time: float | None = None,
    effort: float = 1.0,
    jobs: int = 1,
    executor: Executor | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **posing: Unpack[Posing],
) -> Comparison:
    """Run samplers on one input for `seconds` each, by default 1, and flag those that look wrong.

    `model` and `sampler` are each a name, an object or a list of them: by default, all that are
    installed. A `Problem` brings its own model. With `out`, the report goes to that folder.
    """
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"--seconds must be a positive number, not {seconds}.")
    if out is not None:
        check_folder(out, overwrite)
    elif overwrite:
        raise InputError("--overwrite needs --out.")
    seed = settled(seed)
    with running(max_time, effort, jobs, executor) as workers:
        problem, entries = planned(genomes, model, sampler, posing)
        if seconds is None:
            rounds = max(1, math.ceil(sum(isinstance(each, tuple) for each in entries) / jobs))
            seconds = min(_SECONDS, (max_time or math.inf) / rounds / _SECONDS_PER_ROW)
        terms = Terms(seconds, seed, isolated=executor is None)
        trials, finished = _trials(entries, terms, workers, progress)
        problems = {each[0].model.name: each[0] for each in entries if isinstance(each, tuple)}
        rows = []
        for name, group in groupby(trials, lambda trial: trial.row.model):
            own = list(group)
            reference = _reference(problems[name], own, terms) if name in problems else []
            rows += judged(own + reference)[: len(own)]
    if problems:  # They have the target.
        problem = evolve(problem, target=next(iter(problems.values())).target)
    result = Comparison(tuple(rows), problem, seconds, seed, (OUT_OF_TIME,) * (not finished))
    if out is not None:
        result.write(out, overwrite)
    return result


def _trials(
    entries: list[Entry], terms: Terms, workers: Workers, shown: bool
) -> tuple[list[Trial], bool]:
    """A trial for each entry, and whether there was time for all."""
    tasks = [each for each in entries if isinstance(each, tuple)]
    done: list[Trial] = []
    _load_libraries()
    with progress_bar("Comparing", len(tasks), shown) as advance, suppress(OutOfTime):
        for trial in workers.map(run_trial, terms, tasks):
            done.append(trial)
            advance(1)
    late = [failure(*task, "timed out", "--max-time passed first.") for task in tasks[len(done) :]]
    results = iter(done + late)
    return [next(results) if isinstance(each, tuple) else each for each in entries], not late


def _load_libraries() -> None:
    """Forked processes inherit these, so that no sampler is timed on loading them."""
    import arviz_stats.base  # noqa: F401
    import flint  # noqa: F401

    assert Arrangement.from_permutation([1]).chromosomes  # The first kernel starts numba.


def _reference(problem: Problem, trials: list[Trial], terms: Terms) -> list[Trial]:
    """The trial of an exact sampler that was not asked for, if the others need one to be judged."""
    drawing = {trial.row.sampler for trial in trials if trial.row.draws}
    exact = [each for each in candidates(problem) if each.guarantee == "exact"]
    if not drawing or {each.name for each in exact} & drawing:
        return []
    tried = {trial.row.sampler for trial in trials}
    with suppress(OutOfTime):
        for sampler in exact:
            if (
                sampler.name not in tried
                and (trial := run_trial(terms, problem, sampler)).row.draws
            ):
                return [trial]
    return []
