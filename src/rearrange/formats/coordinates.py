"""Block coordinates: `>block`, then a line `genome.chromosome:start-end strand` for each copy."""

import re
from collections.abc import Iterator

from rearrange.formats.placements import Placement, assemble
from rearrange.formats.source import MINUS_SIGNS, Source, quoted
from rearrange.genomes.genome import Genome

LOCATION = re.compile(rf"([^.:]+)\.(\S+):([\d,]+)[-{MINUS_SIGNS}]([\d,]*\d)[\s,;]*([^\s,;]*)")


def parse_coordinates(source: Source) -> dict[str, Genome]:
    """The genomes of a file as InferCARs, ANGES and DESCHRAMBLER write it."""
    return assemble(_placements(source), source)


def _placements(source: Source) -> Iterator[Placement]:
    block = None
    for index, line in enumerate(source.lines):
        if not line.strip(",;") or line.startswith(("#", "//")):
            continue
        if line[0] == ">":
            block = (line[1:].partition("#")[0].split() or [""])[0].rstrip(",;")
        elif found := LOCATION.match(line):
            if not block:
                raise source.error(index, "there is no '>block' line with a name above this.")
            yield index, found[1], found[2], block, found[3], found[4], found[5]
        elif block is not None:
            raise source.error(
                index, f"{quoted(line)} is not 'genome.chromosome:start-end strand'."
            )
