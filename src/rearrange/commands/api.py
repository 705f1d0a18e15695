"""Count and sample. The command line is a thin layer on these functions."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any, TypedDict, Unpack

from attrs import field, frozen

from rearrange.commands.posing import pose
from rearrange.engine.choosing import Choice, candidates, is_auto, options_of
from rearrange.engine.counting import Counter
from rearrange.engine.request import Request
from rearrange.engine.sampling import Run, Watcher, count_beside
from rearrange.engine.seeds import settled
from rearrange.engine.workers import running
from rearrange.errors import InputError
from rearrange.formats.source import StrPath
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Improved, Sampler
from rearrange.report.listings import MAIN, MAIN_SECONDS
from rearrange.results.counts import Count
from rearrange.results.samples import Samples
from rearrange.results.stores import InMemory, Store
from rearrange.statistics.accumulator import Accumulator
from rearrange.statistics.focus import Focus


class Posing(TypedDict, total=False):
    """The keywords that say which problem is meant. See `pose`."""

    tree: Tree | None
    problem: str | None
    pick: str | Sequence[str] | None
    shared_blocks: bool


@frozen
class Delivery:
    """What the command line adds to a run. See `Run`."""

    store: Store = field(factory=InMemory)
    counted: bool = False
    """Whether a summary follows, which needs the count and the main statistics."""
    watch: Watcher | None = None
    inputs: Mapping[str, Any] = field(factory=dict)
    """The files that were read, and how, for a run folder."""


def posed(
    genomes: Mapping[str, Genome] | Problem, model: str | Model | None, posing: Posing
) -> Problem:
    """The problem that was given, or the one that the keywords pose."""
    if isinstance(genomes, Problem):
        if model or posing:
            raise InputError("A Problem is already posed. It takes no model, tree or pick.")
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
    ancestor: str | Sequence[str] | None = None,
    reference: str | None = None,
    threshold: float | None = None,
    progress: bool = False,
    _delivery: Delivery | None = None,
    **posing: Unpack[Posing],
) -> Samples:
    """Draw `n` most parsimonious solutions uniformly: by default 1,000, worth about as many
    independent ones.

    `model`, `tree`, `problem`, `pick` and `shared_blocks` pose the problem, unless `genomes` is a
    `Problem` already. With `out`, the draws stream to that run folder and stay out of memory.
    `ancestor`, `reference` and `threshold` steer the statistics and the report, not the draws.
    """
    if (overwrite or resume) and out is None:
        raise InputError("--overwrite and --resume need --out.")
    if overwrite and resume:
        raise InputError("Choose one of --overwrite and --resume.")
    delivery = _delivery or Delivery()
    with running(max_time, 1.0 if effort is None else effort, jobs, executor) as workers:
        problem = posed(genomes, model, posing)
        samplers = candidates(problem, sampler, options)
        steering = {"ancestor": ancestor, "reference": reference, "threshold": threshold}
        focus = Focus.usual(problem).changed(problem, ancestor, reference, threshold)
        named = {} if is_auto(sampler) else _described(samplers[0])
        request = Request.checked(n, seed, chains, burn_in, thin, steps, effort, **named)
        run = Run(problem, request, delivery.store, workers, progress, delivery.counted)
        run.watch = delivery.watch
        if out is not None:
            from rearrange.commands.recording import record

            return record(run, samplers, out, overwrite, resume, delivery.inputs, steering)
        if delivery.counted:
            seconds = MAIN_SECONDS * max(1, request.n / 1000)
            run.measuring = partial(Accumulator, problem, focus=focus, names=MAIN, seconds=seconds)
        run.perform(samplers)
    later = None if run.counted else partial(_count_later, problem, request, run.choice)
    return Samples(problem, request.seed, run.outcome, run.store, later, focus, run.accumulator)


def _described(sampler: Sampler) -> dict[str, Any]:
    options = {name: getattr(sampler, field.name) for name, field in options_of(sampler).items()}
    return {"sampler": sampler.name, "options": options}


def _count_later(problem: Problem, request: Request, choice: Choice) -> Count | None:
    with running(None, request.effort, 1, None) as workers, suppress(Improved):
        return count_beside(problem, request.seed, choice, workers, shown=False)
    return None
