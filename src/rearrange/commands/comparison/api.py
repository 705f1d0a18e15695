"""Decide which samplers to run on an input, run them, and have them judged."""

import logging
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from itertools import groupby
from typing import TypeVar, Unpack

from attrs import evolve

from rearrange.commands.api import Posing, posed
from rearrange.commands.comparison.comparison import Comparison, check_folder
from rearrange.commands.comparison.evidence import Trial
from rearrange.commands.comparison.judging import judged
from rearrange.commands.comparison.trial import Terms, crash, failure, run_trial
from rearrange.discovery.registry import check_declared, registry
from rearrange.engine.choosing import candidates, is_auto
from rearrange.engine.progress import progress as progress_bar
from rearrange.engine.seeds import settled
from rearrange.engine.workers import Workers, running
from rearrange.errors import InputError, OutOfTime, suggestion
from rearrange.formats.source import StrPath
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler
from rearrange.results.counts import OUT_OF_TIME

Part = TypeVar("Part", Model, Sampler)
Entry = tuple[Problem, Sampler] | Trial
"""A trial to run, or the row that stands in for it."""

_SECONDS = 1.0
_SECONDS_PER_ROW = 8
"""About what a row takes in all, as a multiple of its time for drawing."""


class _Unchosen(Model):
    """Takes any genomes, so that a fault of the input is told apart from a model's refusal."""

    name = "any model"

    def moves(self, genome: Arrangement) -> list[Arrangement]:
        return []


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
        is_posed = isinstance(genomes, Problem)
        problem = posed(genomes, None if is_posed else _Unchosen(), posing)
        usual = [problem.model] if is_posed else [offer.part for offer in registry().models]
        chosen = [registry().model(each) for each in _listed(model)] or usual
        entries = _entries(problem, chosen, _listed(sampler), every_model=not model)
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
    result = Comparison(tuple(rows), problem, seconds, seed, (OUT_OF_TIME,) * (not finished))
    if out is not None:
        result.write(out, overwrite)
    return result


def _listed(given: str | Part | Sequence[str | Part] | None) -> list[str | Part]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        return [] if given is None else [given]
    return list(given)


def _entries(
    problem: Problem, models: list[Model], samplers: list[str | Sampler], every_model: bool
) -> list[Entry]:
    """Each model's samplers in turn. A model that was not asked for, and has none, is left out."""
    problems = {model.name: evolve(problem, model=model) for model in models}
    for asked in samplers:
        if not any(_taking(each, [asked]) for each in problems.values()):
            known = [sampler.name for each in problems.values() for sampler in _taking(each, [])]
            name = asked if isinstance(asked, str) else asked.name
            raise InputError(
                f"There is no sampler '{name}' for {' or '.join(problems)} {problem.kind}. "
                + suggestion(name, known)
            )
    entries: list[Entry] = []
    said = set(problem.notices)
    for own in problems.values():
        taking = _taking(own, samplers)
        if taking and (refusal := _refusal(own, said)):
            entries.append(refusal)
        elif taking:
            entries += [(own, sampler) for sampler in taking]
        elif not every_model:
            entries.append(failure(own, None, "refused", "None of these samplers serves it."))
    return entries


def _taking(problem: Problem, asked: list[str | Sampler]) -> list[Sampler]:
    installed, found = registry().taking(problem), []
    for each in asked:
        if isinstance(each, str) and is_auto(each):
            found += [sampler for sampler in installed if sampler.priority is not None]
        elif isinstance(each, str):
            found += [one for one in installed if one.name.casefold() == each.casefold()]
        elif isinstance(each, Sampler):
            check_declared(each)
            found += [each] * each.takes(problem)
        else:
            raise InputError(f"A sampler is a name or an instance of Sampler, not {each!r}.")
    return list({id(each): each for each in found}.values()) if asked else installed


def _refusal(problem: Problem, said: set[str]) -> Trial | None:
    """The row of a model that cannot take the genomes. Notices not yet `said` are logged."""
    genomes = {problem.tree.names[node]: genome for node, genome in problem.genomes.items()}
    try:
        problem.model.check(genomes)
        for notice in problem.model.notices(genomes):
            if notice not in said:
                logging.getLogger("rearrange").warning("%s", notice)
                said.add(notice)
    except InputError as error:
        return failure(problem, None, "refused", str(error))
    except Exception as error:
        return failure(problem, None, "crashed", crash(error))
    return None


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
