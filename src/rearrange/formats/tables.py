"""Tables with a row for each copy of a block: with named columns, or in ntSynt's fixed order."""

import csv
import re
from collections.abc import Iterator, Sequence

from rearrange.formats.context import Context
from rearrange.formats.placements import STRANDS, Placement, assemble
from rearrange.formats.source import Source, quoted
from rearrange.genomes.genome import Genome

_COLUMNS = {
    "genome": "genome species organism taxon assembly strain sample",
    "chromosome": "chromosome chrom chr sequence seq scaffold contig replicon",
    "block": "block syntenyblock marker gene",
    "start": "start begin beg from chromstart chrbeg chrstart",
    "end": "end stop to chromend chrend",
    "strand": "strand orientation sign direction",
}
_NTSYNT = (1, 2, 0, 3, 4, 5)
_UNNAMED = "A table without a header is read as ntSynt's; otherwise, name its columns."
_DELIMITERS = "\t,;| "
_TITLE_LINES = 100


def parse_table(source: Source, context: Context) -> dict[str, Genome] | None:
    """The genomes of a table, or None if the text is no such table."""
    near_miss = None
    for index, line in enumerate(source.lines[:_TITLE_LINES]):
        for delimiter in _DELIMITERS if len(line) < 10_000 else "":
            _, cells = next(rows(source, delimiter, index, index + 1), (0, []))
            columns = _named_columns(cells, index, source)
            if len(columns) == len(_COLUMNS):
                places = [columns[name] for name in _COLUMNS]
                return assemble(
                    _placements(source, delimiter, index + 1, places, cells), source, context
                )
            if _is_ntsynt(cells) and not near_miss:
                return assemble(
                    _placements(source, delimiter, index, _NTSYNT, None), source, context
                )
            if len(columns) >= 3 and not near_miss and (delimiter != " " or len(cells) < 9):
                absent = ", ".join(name for name in _COLUMNS if name not in columns)
                near_miss = source.error(index, f"the table has no column named {absent}.")
    if near_miss:
        raise near_miss
    return None


def rows(
    source: Source, delimiter: str, begin: int = 0, end: int | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The cells of each line that has any, with the line's index."""
    lines = source.raw_lines[begin:end] if delimiter != " " else source.lines[begin:end]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield begin + reader.line_num - 1, cells
    except csv.Error as error:
        raise source.error(
            begin + reader.line_num - 1, f"the table is malformed: {error}."
        ) from None


def _named_columns(cells: list[str], index: int, source: Source) -> dict[str, int]:
    """Where each column is. Its own name comes before a synonym."""
    words = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
    words = [re.sub(r"(?<=\w\w)(id|name|number|no|pos|position|bp)$", "", word) for word in words]
    places = {}
    for column, synonyms in _COLUMNS.items():
        matching = [place for place, word in enumerate(words) if word in synonyms.split()]
        if matching:
            places[column] = [place for place in matching if words[place] == column] or matching
    for column, found in places.items():
        if len(found) > 1 and len(places) == len(_COLUMNS):
            rivals = " and ".join(repr(cells[place]) for place in found)
            raise source.error(index, f"the columns {rivals} could each be the {column}.")
    return {column: found[0] for column, found in places.items()}


def _is_ntsynt(cells: list[str]) -> bool:
    return (
        len(cells) >= 6
        and all(cells[place][:1].isdigit() for place in (3, 4))
        and not cells[1].lstrip("+-").isdigit()
        and cells[5] in STRANDS
    )


def _placements(
    source: Source, delimiter: str, begin: int, places: Sequence[int], header: list[str] | None
) -> Iterator[Placement]:
    needed = max(places) + 1
    for index, cells in rows(source, delimiter, begin):
        if header is None and not cells[0][:1].isdigit() and not cells[0].startswith("#"):
            raise source.error(index, f"{quoted(cells[0])} is not a block number. {_UNNAMED}")
        if cells == header or (cells[0].startswith("#") and not any(cells[needed - 1 :])):
            continue
        if cells[0].startswith("#"):
            raise source.error(
                index, "this could be a comment or a row. Remove the '#' or the row."
            )
        if len(cells) < needed:
            raise source.error(index, f"the row has {len(cells)} cells, and {needed} are needed.")
        if header and any(cells[len(header) :]):
            raise source.error(index, "the row has more cells than the header.")
        genome, sequence, block, start, end, strand = (cells[place] for place in places)
        yield index, genome, sequence, block, start, end, strand
