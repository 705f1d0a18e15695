"""The cells of a table."""

import csv
from collections.abc import Iterator

from rearrange.formats.source import Source
from rearrange.limits import LIMITS

DELIMITERS = "\t,;| "
TITLE_LINES = 100
"""How far down a table may begin."""


def rows(
    source: Source, delimiter: str, begin: int = 0, end: int | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The cells of each line that has any, with the line's index."""
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS["bytes of input"]))
    lines = source.raw_lines[begin:end] if delimiter != " " else source.lines[begin:end]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for index, row in enumerate(reader, begin):
            if begin + reader.line_num - 1 > index:
                raise source.error(index, "a quotation mark opens here, and is not closed.")
            if any(cells := list(map(str.strip, row))):
                yield index, cells
    except csv.Error as error:
        raise source.error(
            begin + reader.line_num - 1, f"the table is malformed: {error}."
        ) from None


def first_rows(source: Source) -> Iterator[tuple[int, str, list[str]]]:
    """Each line that could be a table's first, split by each delimiter in turn."""
    for index, line in enumerate(source.lines[:TITLE_LINES]):
        for delimiter in DELIMITERS:
            if delimiter in line and len(line) < 1_000_000:
                yield index, delimiter, next(rows(source, delimiter, index, index + 1), (0, []))[1]
