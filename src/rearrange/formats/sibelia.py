"""`blocks_coords.txt` of Sibelia and maf2synteny: a table of sequences, then one for each block.

Each sequence becomes a genome of its own; `--names` groups them.
"""

import re

from rearrange.formats.placements import Placement, assemble, position
from rearrange.formats.source import Source, quoted
from rearrange.genomes.genome import Genome

HEADER = re.compile(r"seq_id[\s,;]+size[\s,;]+description", re.I)
_SEPARATOR = re.compile(r"[\s,;]+")


def parse_sibelia(source: Source) -> dict[str, Genome]:
    """The sequences of a `blocks_coords.txt` file."""
    names: dict[str, str] = {}
    sizes: dict[str, int] = {}
    placements: list[Placement] = []
    block = None
    begin = next(index for index, line in enumerate(source.lines) if HEADER.match(line))
    for index, line in enumerate(source.lines[begin:], begin):
        if not line.strip("-,;") or line[:6].casefold() == "seq_id" or line[0] == "#":
            continue
        if line[0] in "Bb" and (title := re.match(r"block\s*#\s*(\w+)", line, re.I)):
            block = title[1]
        elif block is None:
            fields = _SEPARATOR.split(line.rstrip(",;"), maxsplit=2)
            if len(fields) < 3:
                raise source.error(index, f"{quoted(line)} is not 'Seq_id Size Description'.")
            if fields[0] in names or fields[2] in sizes:
                raise source.error(index, "two sequences have this number or this description.")
            names[fields[0]] = fields[2]
            sizes[fields[2]] = position(fields[1], index, source)
        else:
            fields = _SEPARATOR.split(line)
            if len(fields) < 4:
                raise source.error(index, f"{quoted(line)} is not 'Seq_id Strand Start End'.")
            if (name := names.get(fields[0])) is None:
                raise source.error(index, f"the table of sequences lacks {quoted(fields[0])}.")
            placements.append((index, name, name, block, fields[2], fields[3], fields[1]))
    genomes = assemble(placements, source, sizes)
    return {name: genomes[name] for name in sizes if name in genomes}
