"""`rearrange steps`."""

import json
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rearrange.cli import options as shared
from rearrange.cli.commands import finish
from rearrange.cli.terminal import facts, say, write

if TYPE_CHECKING:
    from rearrange.commands.steps import Steps

_SHOWN = 40


def steps(
    given: shared.Input,
    resources: shared.Resources,
    model: shared.Model,
    shares: Annotated[
        bool, Option("--shares", help="Give the share of all scenarios that begins with each.")
    ] = False,
    listing: Annotated[bool, Option("--list/--no-list", help="List them, or only count.")] = True,
    as_json: shared.Json = False,
) -> None:
    """Count and list the optimal next operations of a pair."""
    from rearrange.cli.reading import read_problem
    from rearrange.commands import steps as next_steps

    posed, _ = read_problem(given, model, "pairwise", None, as_json)
    with resources.keywords() as keywords:
        result = next_steps.steps(posed, listing=listing, shares=shares, **keywords)
    (_print_json if as_json else _print_summary)(result)
    finish(result.shortfalls)


def _print_json(result: "Steps") -> None:
    from flint import fmpz

    fields = {"model": result.problem.model.name, "distance": result.distance}
    fields |= {"steps": result.steps, "shortfalls": result.shortfalls}
    write(json.dumps(fields)[:-1].encode() + b', "operations": [')
    for number, text in enumerate(result.texts()):
        if result.shares and result.scenarios:
            share, count = float(result.shares[number]), fmpz(result.scenarios[number])
            text = text[:-1] + f', "share": {share!r}, "scenarios": "{count}"}}'.encode()
        write(b", " + text if number else text)
    write(b"]}\n")


def _print_summary(result: "Steps") -> None:
    from rearrange.report.summary import about_problem

    rows = [
        ("Distance", str(result.distance)),
        ("Steps", f"{result.steps} optimal next operations"),
    ]
    say(
        facts(
            [*about_problem(result.problem), *rows, *(("Shortfall", s) for s in result.shortfalls)]
        )
    )
    if result.shares:
        ranked = sorted(zip(result.shares, result, strict=True), key=lambda pair: -pair[0])
        lines = [f"{float(share):7.2%}  {operation}" for share, operation in ranked[:_SHOWN]]
    else:
        lines = list(map(str, islice(result, _SHOWN)))
    if lines:
        say("\n" + "\n".join(lines))
    if 0 < len(lines) < result.steps:
        say(f"... and {result.steps - len(lines):,} more; --json lists all.")
