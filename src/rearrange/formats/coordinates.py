"""Block coordinates: `>block`, then a line `genome.chromosome:start-end strand` for each copy."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from rearrange.formats.context import Context
from rearrange.formats.placements import Placement, assemble
from rearrange.formats.source import MINUS_SIGNS, Source, quoted
from rearrange.genomes.genome import Genome
from rearrange.interfaces.budget import current

LOCATION = re.compile(rf"([^.:]+\.\S+):([\d,]+)[-{MINUS_SIGNS}]([\d,]*\d)[\s,;]*([^\s,;]*)")
_PART_OF_A_NAME = re.compile(r"[A-Z]|GC[AF]_\d+")
"""The first word of `E.coli` or `GCA_000005845.2`."""
_BLOCKS_LOOKED_AT = 2000


def parse_coordinates(source: Source, context: Context) -> dict[str, Genome]:
    """The genomes of a file as InferCARs, ANGES and DESCHRAMBLER write it."""
    depths = _depths(source, context)
    return assemble(_placements(source, context, depths), source, context)


def _copies(source: Source) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    """Each line below a block's name: its index, the block, and the location if it is one."""
    block = None
    for index, line in enumerate(source.lines):
        if line[:1] == ">":
            block = (line[1:].partition("#")[0].split() or [""])[0].rstrip(",;")
        elif line.strip(",;") and not line.startswith(("#", "//")):
            found = LOCATION.match(line)
            if found and not block:
                raise source.error(index, "there is no '>block' line with a name above this.")
            if block is not None:
                yield index, block, found


def _placements(source: Source, context: Context, depths: Mapping[str, int]) -> Iterator[Placement]:
    splits: dict[str, tuple[str, str]] = {}
    for index, block, found in _copies(source):
        if found:
            place, start, end, strand = found.groups()
            genome, sequence = splits.get(place) or splits.setdefault(place, _split(place, depths))
            yield index, genome, sequence, block, start, end, strand
            continue
        line = source.lines[index]
        error = source.error(index, f"{quoted(line)} is not 'genome.chromosome:start-end strand'.")
        place = line.partition(":")[0]
        if ":" not in line or "." not in place:
            raise error
        context.fault(*_split(place, depths), error)


def _split(place: str, depths: Mapping[str, int]) -> tuple[str, str]:
    words = place.split(".")
    depth = min(depths.get(words[0], 1), len(words) - 1)
    return ".".join(words[:depth]), ".".join(words[depth:])


def _depths(source: Source, context: Context) -> dict[str, int]:
    """For each first word, how many of the dotted words name the genome, and not the sequence."""
    found: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
    blocks: set[str] = set()
    for _, block, location in _copies(source):
        blocks.add(block)
        if len(blocks) > _BLOCKS_LOOKED_AT:
            break
        if location:
            words = location[1].split(".")
            found[words[0]].append((block, words))
    current().check()
    return {first: _depth(copies, context) for first, copies in found.items()}


def _depth(copies: list[tuple[str, list[str]]], context: Context) -> int:
    """The names that the user wrote decide. Failing that, a genome has most blocks just once."""
    most = min(len(words) for _, words in copies) - 1
    expected = context.expected if most > 1 else None
    for depth in range(most, 0, -1) if expected else ():
        if expected and any(map(expected.get, {".".join(words[:depth]) for _, words in copies})):
            return depth
    least = 2 if most > 1 and _PART_OF_A_NAME.fullmatch(copies[0][1][0]) else 1
    blocks = len({block for block, _ in copies})
    for depth in range(least, most + 1):
        counts = Counter((".".join(words[:depth]), block) for block, words in copies)
        once = Counter(genome for (genome, _), count in counts.items() if count == 1)
        if 2 * once.total() > len(counts) and 2 * max(once.values()) > blocks:
            return depth
    return 1
