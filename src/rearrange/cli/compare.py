"""`rearrange compare`."""

import json
from typing import Annotated

from typer import Option

from rearrange.cli import options as shared
from rearrange.cli.commands import finish
from rearrange.cli.terminal import facts, say, table
from rearrange.errors import InputError

_MOST_STATISTICS = 24


def compare(
    given: shared.Input,
    resources: shared.Resources,
    target: shared.Target,
    model: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="MODEL", help="May be repeated. By default, all."),
    ] = None,
    sampler: Annotated[
        list[str] | None, Option(metavar="NAME", help="May be repeated. By default, all.")
    ] = None,
    problem: shared.Problem = None,
    seconds: Annotated[
        float | None, Option(help="How long each sampler draws. By default 1.")
    ] = None,
    seed: Annotated[int | None, Option(help="By default, a fresh one.")] = None,
    as_json: shared.Json = False,
    out: Annotated[str | None, Option(metavar="DIR", help="Write an HTML report there.")] = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Run samplers side by side, and flag any that look wrong."""
    from rearrange.cli.reading import read
    from rearrange.commands.comparison import api, listings

    if out is not None and given == shared.Input():
        raise InputError("--out needs genomes. Name a file, --example or --permutation.")
    models, samplers = (
        [name.strip() for each in names or () for name in each.split(",") if name.strip()]
        for names in (model, sampler)
    )
    found = read(given, models[0] if models else None, problem, for_a_program=as_json)
    with resources.keywords() as keywords:
        result = api.compare(
            found.genomes,
            models,
            samplers,
            tree=found.tree,
            problem=problem,
            pick=given.pick,
            shared_blocks=given.shared_blocks,
            seconds=seconds,
            seed=seed,
            out=out,
            overwrite=overwrite,
            progress=True,
            **vars(target),
            **keywords,
        )
    if as_json:
        say(json.dumps(result.as_json()))
    else:
        say(facts([*result.facts(), *[("Folder", out or "")] * bool(out)]))
        overview = listings.overview(result)
        if overview.rows:
            say(f"\n{overview.title}\n{table(overview.header, overview.rows, overview.left)}")
        if notes := listings.notes(result):
            say("\n" + facts(notes))
        if listing := listings.means(result, _MOST_STATISTICS):
            say(f"\n{listing.title}\n{table(listing.header, listing.rows, listing.left)}")
    finish(result.shortfalls)
