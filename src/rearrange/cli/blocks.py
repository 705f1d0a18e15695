"""`rearrange blocks`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from rearrange.cli import options as shared
from rearrange.cli.terminal import say, tell, write
from rearrange.errors import InputError


def blocks(
    given: shared.Input,
    out: Annotated[
        str | None, Option(metavar="FILE", help="Write the blocks there, and print the account.")
    ] = None,
    overwrite: shared.Overwrite = False,
    as_json: Annotated[bool, Option("--json", help="Print the account as JSON.")] = False,
) -> None:
    """Build synteny blocks from markers, and say what was kept of each genome."""
    from rearrange.cli.reading import read
    from rearrange.markers.building import MIN_MARKERS
    from rearrange.storage.files import write_text

    if given.genomes is None and given.example is None:
        raise InputError("Name a folder of markers, or try --example butterflies.")
    if out is not None:
        _check_out(Path(out), given, overwrite)
    least = MIN_MARKERS if given.min_markers is None else given.min_markers
    built = read(replace(given, min_markers=least), for_a_program=True, quietly=True).blocks
    assert built is not None
    if out is not None:
        write_text(Path(out), built.text())
    if as_json:
        say(json.dumps(built.as_json()))
    elif out is None:
        tell(built.summary())
        write(built.text().encode())
    else:
        say(built.summary())


def _check_out(out: Path, given: shared.Input, overwrite: bool) -> None:
    inputs = (given.genomes, given.tree, given.names, given.orthogroups)
    if {Path(each).resolve() for each in inputs if each} & {out.resolve(), out.resolve().parent}:
        raise InputError(f"{out} is an input, or would be read as a genome. Choose another place.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Replace it with --overwrite.")
