"""`rearrange count`."""

import json
from typing import Annotated

from typer import Option

from rearrange.cli import options as shared
from rearrange.cli.commands import finish
from rearrange.cli.terminal import facts, say
from rearrange.errors import OutOfTime


def count(
    given: shared.Input,
    resources: shared.Resources,
    model: shared.Model,
    problem: shared.Problem = None,
    method: Annotated[
        str, Option(metavar="auto|exact|estimate", help="auto is exact where that is in reach.")
    ] = "auto",
    precision: Annotated[
        float, Option(help="The relative standard error that an estimate aims at.")
    ] = 0.025,
    sampler: shared.Sampler = None,
    option: shared.SamplerOptions = None,
    seed: shared.Seed = None,
    as_json: shared.Json = False,
) -> None:
    """Count the most parsimonious histories."""
    from rearrange.cli.reading import read_problem
    from rearrange.commands import api
    from rearrange.report.summary import about_count
    from rearrange.results.counts import no_count

    posed, _ = read_problem(given, model, problem, sampler, as_json)
    options = shared.sampler_options(option)
    with resources.keywords() as keywords:
        try:
            result = api.count(
                posed,
                method=method,
                sampler=sampler,
                options=options,
                seed=seed,
                precision=precision,
                progress=True,
                **keywords,
            )
        except OutOfTime:
            if as_json:
                say(json.dumps(no_count(posed.model.name, posed.kind)))
            raise
    say(json.dumps(result.as_json()) if as_json else facts(about_count(posed, result)))
    finish(result.shortfalls)
