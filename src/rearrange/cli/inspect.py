"""`rearrange inspect`."""

import json

from rearrange.cli import options as shared
from rearrange.cli.terminal import facts, say, table
from rearrange.errors import InputError, a_few

_COLUMNS = ("blocks", "sequences", "circular", "missing", "repeated")


def inspect(given: shared.Input, as_json: shared.Json = False) -> None:
    """Show what was read: genomes, sequences, shared blocks and names."""
    from rearrange.cli.reading import read
    from rearrange.commands import inspection
    from rearrange.commands.posing import select

    if given == shared.Input():
        raise InputError(shared.NO_GENOMES)
    found = read(given, for_a_program=as_json)
    seen = inspection.inspect(found.genomes, found.tree, given.pick)
    if as_json:
        say(json.dumps(seen))
    else:
        genomes = seen["genomes"]
        rows = [
            [row["name"], a_few(row["sequence_names"], 3), *(row[column] for column in _COLUMNS)]
            + ([f"{row['base_pairs']:,}"] if row["base_pairs"] is not None else [""])
            for row in genomes
        ]
        bases = "base pairs" if any(row["base_pairs"] for row in genomes) else ""
        say(table(["genome", "sequence names", *_COLUMNS, bases], rows, left=2) + "\n")
        blocks = f"{seen['blocks']}, of which {seen['shared_blocks']} are once in every genome"
        lines = [("Genomes", str(len(genomes))), ("Blocks", blocks)]
        if seen["tree"]:
            lines.append(("Tree", f"{'rooted' if seen['rooted'] else 'unrooted'}: {seen['tree']}"))
        say(facts([*lines, *(("Note", each) for each in seen["notices"] + seen["obstacles"])]))
    select(found.genomes, found.tree, given.pick)  # A tree that does not match is an error.
