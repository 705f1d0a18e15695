"""`rearrange sample`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rearrange.cli import options as shared
from rearrange.cli.commands import discard_output, finish
from rearrange.cli.report import summarise
from rearrange.cli.terminal import tell, write
from rearrange.errors import InputError

if TYPE_CHECKING:
    from rearrange.engine.sinks import Watcher
    from rearrange.interfaces.draws import Draws
    from rearrange.interfaces.problem import Problem


def sample(
    given: shared.Input,
    target: shared.Target,
    focus: shared.Focus,
    resources: shared.Resources,
    model: Annotated[str | None, shared.MODEL] = None,
    problem: shared.Problem = None,
    sampler: shared.Sampler = None,
    option: shared.SamplerOptions = None,
    n: Annotated[int | None, Option("-n", help="How many draws. By default 1,000.")] = None,
    seed: shared.Seed = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each draw.")] = False,
    out: Annotated[str | None, Option(metavar="DIR", help="Write a run folder.")] = None,
    overwrite: shared.Overwrite = False,
    resume: Annotated[bool, Option("--resume", help="Complete the run in --out.")] = False,
    chains: Annotated[int | None, Option(help="How many chains. By default 4.")] = None,
    burn_in: Annotated[int | None, Option(help="Steps of each chain before its draws.")] = None,
    thin: Annotated[int | None, Option(help="Steps from one draw to the next.")] = None,
    steps: Annotated[int | None, Option(help="Steps in all, after burn-in.")] = None,
) -> None:
    """Draw most parsimonious histories uniformly, or histories from the posterior."""
    from rearrange.cli.reading import read_problem
    from rearrange.commands import api

    inputs: dict[str, object]
    if resume and out is not None and given == shared.Input():
        posed, inputs = _stored_problem(out, model, problem, target), {}
    elif model is None:
        raise InputError("Name a model with --model. `rearrange models` lists them.")
    else:
        if out is not None and given == shared.Input():
            raise InputError("--out needs genomes. Name a file, --example or --permutation.")
        posed, inputs = read_problem(given, model, problem, sampler, as_json, target)
    watch = _printer(posed, must_finish=out is not None) if as_json else None
    with resources.keywords() as keywords:
        try:
            samples = api.sample(
                posed,
                n=n,
                seed=seed,
                sampler=sampler,
                options=shared.sampler_options(option),
                chains=chains,
                burn_in=burn_in,
                thin=thin,
                steps=steps,
                out=out,
                overwrite=overwrite,
                resume=resume,
                progress=not as_json or not sys.stdout.isatty(),
                keep="nothing" if as_json else "summary",
                watch=watch,
                inputs=inputs,
                **vars(focus),
                **keywords,
            )
        except (KeyboardInterrupt, OSError):
            if out is not None:
                _say_what_is_kept(out, overwrite)
            raise
    if not as_json:
        summarise(samples, out)
    elif seed is None:
        tell(f"Seed: {samples.seed}")
    finish(samples.shortfalls)


def _say_what_is_kept(out: str, overwrite: bool) -> None:
    from rearrange.commands.recording import resumable

    latest = resumable(out)
    is_replacement = latest.path != Path(out)
    if latest.has_run and (is_replacement or overwrite):
        tell(f"The earlier run in {out} is as it was.")
    if latest.has_run and (is_replacement or not overwrite):
        tell(f"The draws so far are kept. Go on with: rearrange sample --resume --out {out}")


def _stored_problem(
    out: str, model: str | None, kind: str | None, target: shared.Target
) -> "Problem":
    from rearrange.commands.posing import problem_named
    from rearrange.commands.recording import resumable
    from rearrange.commands.targets import agrees

    stored = resumable(out).problem()
    same_model = model is None or model.casefold() == stored.model.name.casefold()
    if not same_model or (kind and problem_named(kind) != stored.kind):
        raise InputError(f"{out} holds a run of {stored.model.name} {stored.kind}.")
    if not agrees(stored.target, **vars(target)):
        raise InputError(f"{out} holds a run with another target. Leave its options out to go on.")
    return stored


def _printer(problem: "Problem", must_finish: bool) -> "Watcher":
    from rearrange.formats.jsonlines import JsonLines

    writer = JsonLines(problem)

    def watch(draws: "Draws", shortfalls: tuple[str, ...]) -> None:
        try:
            for line in writer.lines(draws, {"shortfalls": shortfalls} if shortfalls else None):
                write(line)
            sys.stdout.flush()
        except BrokenPipeError:
            if not must_finish:
                raise
            discard_output()

    return watch
