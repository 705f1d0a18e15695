"""Write tables so that names stay names, in a spreadsheet too."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def cell(value: object) -> object:
    """Put `'` before text that a spreadsheet would run as a formula, and shorten floats."""
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, str) and re.match(r"\s*[=+@-].", value):
        return "'" + value
    return value


def format_tsv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A tab-separated table with a header."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in rows)
    return text.getvalue()
