"""`blocks_coords.txt` of Sibelia and maf2synteny: a table of sequences, then one for each block.

Each sequence becomes a genome of its own; `--names` groups them. Sibelia counts from 1 and includes
the end, and maf2synteny counts from 0, which shows in the column of lengths.
"""

import re

from rearrange.formats.context import Context
from rearrange.formats.placements import Placement, assemble, not_a_position, position
from rearrange.formats.source import Source, quoted
from rearrange.genomes.genome import Genome

HEADER = re.compile(r"seq_id[\s,;]+size[\s,;]+description", re.I)
_SEPARATOR = re.compile(r"[\s,;]+")
_LENGTHS_LOOKED_AT = 100


def parse_sibelia(source: Source, context: Context) -> dict[str, Genome]:
    """The sequences of a `blocks_coords.txt` file."""
    names: dict[str, str] = {}
    sizes: dict[str, int] = {}
    placements: list[Placement] = []
    from_zero: list[bool] = []
    block = None
    begin = next(index for index, line in enumerate(source.lines) if HEADER.match(line))
    for index, line in enumerate(source.lines[begin:], begin):
        if not line.strip("-,;") or line[:6].casefold() == "seq_id" or line[0] == "#":
            continue
        if line[0] in "Bb" and (title := re.match(r"block\s*#?\s*(\w+)", line, re.I)):
            block = title[1]
        elif block is None:
            fields = _SEPARATOR.split(line.rstrip(",;"), maxsplit=2)
            if len(fields) < 3:
                raise source.error(index, f"{quoted(line)} is not 'Seq_id Size Description'.")
            if fields[0] in names or fields[2] in sizes:
                raise source.error(index, "two sequences have this number or this description.")
            names[fields[0]] = fields[2]
            sizes[fields[2]] = position(fields[1])
            if sizes[fields[2]] < 0:
                raise source.error(index, not_a_position(fields[1]))
        else:
            number, strand, start, end, length = [*_SEPARATOR.split(line), "", "", "", ""][:5]
            if not end:
                raise source.error(index, f"{quoted(line)} is not 'Seq_id Strand Start End'.")
            if (name := names.get(number)) is None:
                raise source.error(index, f"the table of sequences lacks {quoted(number)}.")
            placements.append((index, name, name, block, start, end, strand))
            if len(from_zero) < _LENGTHS_LOOKED_AT:
                from_zero.append(position(length) == abs(position(end) - position(start)))
    first_base = int(2 * sum(from_zero) <= len(from_zero))
    genomes = assemble(placements, source, context, first_base=first_base, sizes=sizes)
    return {name: genomes[name] for name in sizes if name in genomes}
