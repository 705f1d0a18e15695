"""`rearrange simulate`."""

import json
from typing import Annotated

from typer import Option

from rearrange.cli import options as shared
from rearrange.cli.terminal import facts, say, write


def simulate(
    model: shared.Model,
    target: shared.Target,
    tree: Annotated[
        str | None, Option(metavar="FILE", help="Evolve along this tree, by its branch lengths.")
    ] = None,
    leaves: Annotated[
        int | None, Option(help="Evolve along a random tree with this many leaves. By default 2.")
    ] = None,
    blocks: Annotated[int, Option(help="Blocks in each genome.")] = 100,
    chromosomes: Annotated[int, Option(help="Chromosomes at the root.")] = 1,
    circular: Annotated[bool, Option("--circular", help="The root has circles.")] = False,
    operations: Annotated[
        int | None, Option(help="Operations on the whole tree. By default 5 per edge.")
    ] = None,
    seed: shared.Seed = None,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Write the genomes, tree and true history there.")
    ] = None,
    overwrite: shared.Overwrite = False,
    as_json: Annotated[bool, Option("--json", help="Print the true history too, as JSON.")] = False,
) -> None:
    """Evolve genomes along a tree, and keep the true history."""
    from rearrange.commands import simulation
    from rearrange.formats.trees import read_tree

    result = simulation.simulate(
        model,
        tree=None if tree is None else read_tree(tree),
        leaves=leaves,
        blocks=blocks,
        chromosomes=chromosomes,
        circular=circular,
        operations=operations,
        seed=seed,
        **vars(target),
    )
    if out is not None:
        result.write(out, overwrite)
    if as_json:
        say(json.dumps(result.as_json()))
    elif out is None:
        write(result.text().encode())
    else:
        made = f"{len(result.genomes)} genomes, by {result.history.score} {result.model} operations"
        say(facts([("Simulated", made), ("Seed", str(result.seed)), ("Folder", out)]))
