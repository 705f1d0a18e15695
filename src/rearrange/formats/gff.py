"""GFF: the blocks of SibeliaZ, in which each sequence is a record, as in Sibelia's own format."""

import re
from collections.abc import Iterator

from rearrange.formats.context import Context
from rearrange.formats.placements import Placement, assemble, position
from rearrange.formats.source import Source, quoted
from rearrange.genomes.genome import Genome

FEATURE = re.compile(
    r"(?!#)([^\t]+)\t([^\t]*)\t([^\t]+)\t(\d+)\t(\d+)\t[^\t]*\t([-+.?])\t[012.]\t(.*)"
)
_BLOCK_TYPES = {"so:0000856", "lcb_copy", "conserved_region", "synteny_block_copy"}
_BLOCK = re.compile(r'(?:^|[;"\s])id=([^;"\s]+)', re.I)
_REGION = re.compile(r"##sequence-region\s+(\S+)\s+\d+\s+(\d+)")


def holds_blocks(feature: re.Match[str]) -> bool:
    """Whether a line is a copy of a block, and not part of a gene."""
    return "sibelia" in feature[2].casefold() or feature[3].casefold() in _BLOCK_TYPES


def parse_gff_blocks(source: Source, context: Context) -> dict[str, Genome]:
    """The sequences of a `blocks_coords.gff` file."""
    regions = (_REGION.match(line) for line in source.lines if line[:2] == "##")
    sizes = {found[1]: position(found[2]) for found in regions if found}
    return assemble(_placements(source), source, context, first_base=1, sizes=sizes or None)


def _placements(source: Source) -> Iterator[Placement]:
    begun = False
    for index, line in enumerate(source.lines):
        cells = [cell.strip() for cell in line.split("\t")]
        if not line or line[0] == "#" or not (begun := begun or len(cells) > 7):
            continue
        if len(cells) < 9 or not (block := _BLOCK.search(cells[8])):
            raise source.error(index, f"{quoted(line)} is not nine columns with an ID in the last.")
        yield index, cells[0], cells[0], block[1], cells[3], cells[4], cells[6]
