"""Count and sample. The command line is a thin layer on these functions."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any, Literal, Unpack, cast

from rearrange.commands.posing import pose
from rearrange.commands.targets import Targeting
from rearrange.discovery.registry import options_of
from rearrange.engine.choosing import Choice, candidates, is_auto
from rearrange.engine.counting import ROUGH, Counter
from rearrange.engine.driver import Driver
from rearrange.engine.request import Request
from rearrange.engine.seeds import settled
from rearrange.engine.sinks import Discarding, Keeping, Measuring, Watcher, Watching
from rearrange.engine.workers import running
from rearrange.errors import InputError
from rearrange.formats.source import StrPath
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Improved, Sampler
from rearrange.report.samples import ReportedSamples
from rearrange.results.counts import Count
from rearrange.statistics.accumulator import for_a_summary
from rearrange.statistics.focus import Focus, Focusing


class Posing(Targeting, total=False):
    """The keywords that say which problem is meant. See `pose`."""

    tree: Tree | None
    problem: str | None
    pick: str | Sequence[str] | None
    shared_blocks: bool


class Sampling(Posing, Focusing, total=False):
    """The keywords that `sample` passes on."""


def posed(
    genomes: Mapping[str, Genome] | Problem, model: str | Model | None, posing: Posing
) -> Problem:
    """The problem that was given, or the one that the keywords pose."""
    if isinstance(genomes, Problem):
        if model or posing:
            raise InputError("A Problem is already posed. It takes no model, tree, pick or target.")
        return genomes
    if model is None:
        raise InputError("Name a model, as in model='scj'.")
    return pose(genomes, model, **posing)


def count(
    genomes: Mapping[str, Genome] | Problem,
    model: str | Model | None = None,
    *,
    method: str = "auto",
    sampler: str | Sampler | None = None,
    options: Mapping[str, object] | None = None,
    seed: int | None = None,
    precision: float = 0.025,
    max_time: float | None = None,
    effort: float = 1.0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: bool = False,
    **posing: Unpack[Posing],
) -> Count:
    """How many most parsimonious solutions there are.

    `method` is `auto`, `exact` or `estimate`. An estimate aims at the relative standard error
    `precision`. The other arguments are those of `sample`.
    """
    if not 0 < precision < 1:
        raise InputError(f"--precision is a relative error between 0 and 1, not {precision}.")
    with running(max_time, effort, jobs, executor) as workers:
        problem = posed(genomes, model, posing)
        samplers = candidates(problem, sampler, options)
        counter = Counter(problem, settled(seed), precision, workers, progress)
        return counter.count(method.casefold(), None if is_auto(sampler) else samplers)


def sample(
    genomes: Mapping[str, Genome] | Problem,
    model: str | Model | None = None,
    *,
    n: int | None = None,
    seed: int | None = None,
    sampler: str | Sampler | None = None,
    options: Mapping[str, object] | None = None,
    chains: int | None = None,
    burn_in: int | None = None,
    thin: int | None = None,
    steps: int | None = None,
    max_time: float | None = None,
    effort: float | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    resume: bool = False,
    progress: bool = False,
    keep: Literal["draws", "summary", "nothing"] = "draws",
    watch: Watcher | None = None,
    inputs: Mapping[str, Any] | None = None,
    **keywords: Unpack[Sampling],
) -> ReportedSamples:
    """Draw `n` solutions: by default 1,000, worth about as many independent ones.

    `model` and the keywords of `Posing` pose the problem, unless `genomes` is a `Problem` already.
    Those of `Focusing` steer the statistics and the report. With `out`, the draws stream to that
    run folder, whose record holds `inputs`, and stay out of memory. Without it, `keep` says what
    stays: the draws, or only the count and the main statistics, or nothing. `watch` gets each
    batch as soon as it is final.
    """
    if (overwrite or resume) and out is None:
        raise InputError("--overwrite and --resume need --out.")
    if overwrite and resume:
        raise InputError("Choose one of --overwrite and --resume.")
    if keep not in ("draws", "summary", "nothing"):
        raise InputError(f"keep is 'draws', 'summary' or 'nothing', not {keep!r}.")
    focusing = cast(Focusing, {k: v for k, v in keywords.items() if k in Focusing.__annotations__})
    posing = cast(Posing, {k: v for k, v in keywords.items() if k not in focusing})
    with running(max_time, 1.0 if effort is None else effort, jobs, executor) as workers:
        problem = posed(genomes, model, posing)
        samplers = candidates(problem, sampler, options)
        focus = Focus.usual(problem).changed(problem, **focusing)
        named = {} if is_auto(sampler) else _described(samplers[0])
        request = Request.checked(n, seed, chains, burn_in, thin, steps, effort, **named)
        driver = Driver(problem, request, workers, progress)
        if out is None:
            return _unrecorded(driver, samplers, focus, keep, watch)
        from rearrange.commands.recording import Recorder

        recorder = Recorder(driver, samplers, inputs or {}, focusing, watch)
        return recorder.record(out, overwrite, resume)


def _unrecorded(
    driver: Driver, samplers: list[Sampler], focus: Focus, keep: str, watch: Watcher | None
) -> ReportedSamples:
    problem, request, summarised = driver.problem, driver.request, keep == "summary"
    keeper = Keeping() if keep == "draws" else Discarding()
    measuring = Measuring(partial(for_a_summary, problem, focus, request.n))
    sinks = [keeper, *[measuring] * summarised, *([Watching(watch)] if watch else [])]
    choice, outcome = driver.pour(driver.chosen(samplers), sinks, counted=summarised)
    later = None if summarised else partial(_count_later, problem, request, choice)
    measured = measuring.accumulator if summarised else None
    return ReportedSamples(problem, request.seed, outcome, keeper.store, later, focus, measured)


def _described(sampler: Sampler) -> dict[str, Any]:
    options = {name: getattr(sampler, field.name) for name, field in options_of(sampler).items()}
    return {"sampler": sampler.name, "options": options}


def _count_later(problem: Problem, request: Request, choice: Choice) -> Count | None:
    with running(None, request.effort, 1, None) as workers, suppress(Improved):
        return Counter(problem, request.seed, ROUGH, workers, False).beside(choice)
    return None
