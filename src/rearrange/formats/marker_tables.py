"""One genome's markers in a table without a header: BED, a BUSCO table that has lost its comments,
or the columns marker, sequence, start and end, as syngraph takes them."""

import re
from itertools import islice

from rearrange.formats.cells import first_rows, rows
from rearrange.formats.context import Context
from rearrange.formats.placements import BLANKS, STRANDS, assemble
from rearrange.formats.source import Source
from rearrange.formats.tables import ONE_GENOME, STATUSES, table_rows
from rearrange.genomes.genome import Genome

_ROWS_LOOKED_AT = 500
_NUMBER = re.compile(r"\d[\d.,'\s]*([eE]\+?\d+)?")


def parse_markers(source: Source, context: Context, genome: str | None) -> dict[str, Genome] | None:
    """The markers of `genome`, or None if the text is no such table."""
    for index, delimiter, cells in first_rows(source):
        if not (
            len(cells) > 2 and cells[0][:1] != "#" and any(_is_span(cells, at) for at in (1, 2, 3))
        ):
            continue
        below = (row for _, row in rows(source, delimiter, index) if row[0][:1] != "#")
        sample = list(islice(below, _ROWS_LOOKED_AT))
        if (columns := _columns(sample)) is None:
            continue
        if genome is None:
            what = "is the BUSCO table" if "status" in columns else "has the coordinates of markers"
            raise source.error(index, f"this {what} of one genome. {ONE_GENOME}")
        if columns["block"] >= len(cells):
            raise source.error(index, "this BED file lacks the fourth column, with the names.")
        # A row above that has a number where these have is no title, but a faulty row.
        above = rows(source, delimiter, 0, index)
        span = slice(columns["start"], columns["end"] + 1)
        begin = next((at for at, row in above if _is_faulty(row, span, len(cells))), index)
        found = table_rows(source, delimiter, begin, columns, None, genome, True)
        return assemble(found, source, context, first_base=int("status" in columns), markers=True)
    return None


def _is_faulty(cells: list[str], span: slice, width: int) -> bool:
    return len(cells) == width and any(map(_NUMBER.fullmatch, cells[span]))


def _is_span(cells: list[str], start: int) -> bool:
    return len(cells) > start + 1 and all(map(_NUMBER.fullmatch, cells[start : start + 2]))


def _columns(sample: list[list[str]]) -> dict[str, int] | None:
    """Positions are numbers, and there are more markers than sequences."""

    def values(column: int) -> set[str]:
        return {row[column].casefold() for row in sample if len(row) > column}

    def starts_at(column: int) -> bool:
        return 2 * sum(_is_span(row, column) for row in sample) > len(sample)

    if values(1) & STATUSES:
        columns = {"block": 0, "status": 1, "chromosome": 2, "start": 3}
    elif starts_at(1) and not (starts_at(2) and len(values(1)) < len(values(0))):
        columns = {"chromosome": 0, "start": 1, "block": 3}
    elif starts_at(2):
        marker = int(len(values(1)) > len(values(0)))
        columns = {"block": marker, "chromosome": 1 - marker, "start": 2}
    else:
        return None
    columns["end"] = columns["start"] + 1
    for column in range(max(columns.values()) + 1, 6):
        signs = {STRANDS.get(value, 0) for value in values(column) - BLANKS}
        if -1 in signs or "+" in values(column):
            return columns | {"strand": column}
    return columns
