"""`rearrange distance`."""

import json
from typing import Annotated

from typer import Option

from rearrange.cli import options as shared
from rearrange.cli.terminal import say, table, write
from rearrange.errors import InputError


def distance(
    given: shared.Input,
    resources: shared.Resources,
    model: shared.Model,
    as_json: shared.Json = False,
    tsv: Annotated[bool, Option("--tsv", help="Print a tab-separated matrix.")] = False,
    phylip: Annotated[bool, Option("--phylip", help="Print a PHYLIP distance matrix.")] = False,
    relaxed: Annotated[
        bool, Option("--relaxed-phylip", help="The same, with names of any length.")
    ] = False,
) -> None:
    """The distance between every two genomes."""
    from rearrange.cli.reading import read
    from rearrange.commands.distances import distances

    phylip |= relaxed
    if as_json + tsv + phylip > 1:
        raise InputError("Choose one of --json, --tsv and --phylip.")
    found = read(given, model, for_a_program=as_json or tsv or phylip)
    with resources.keywords() as keywords:
        result = distances(
            found.genomes,
            model,
            tree=found.tree,
            pick=given.pick,
            shared_blocks=given.shared_blocks,
            **keywords,
        )
    if as_json:
        say(json.dumps(result.as_json()))
    elif tsv or phylip:
        write((result.tsv() if tsv else result.phylip(relaxed)).encode())
    else:
        rows = enumerate(zip(result.names, result.matrix.tolist(), strict=True), 1)
        width = len(str(len(result.names)))
        header = [f"{result.model} distance", *map(str, range(1, len(result.names) + 1))]
        say(table(header, ([f"{i:>{width}} {name}", *row] for i, (name, row) in rows)))
