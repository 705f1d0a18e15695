"""Text for a person. Results go to standard output, and talk to standard error."""

import logging
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

_WHOLE_WORDS: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _harmless(text: str, encoding: str | None) -> str:
    """Names stay text: they can neither steer the terminal nor fail to encode."""
    shown = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
    return shown.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")


def say(text: str = "") -> None:
    """Print a result."""
    print(_harmless(text, sys.stdout.encoding))


def write(data: bytes) -> None:
    """Print a result that is for a program."""
    sys.stdout.buffer.write(data)


def tell(text: str) -> None:
    """Print a message."""
    with suppress(OSError):
        print(_harmless(text, sys.stderr.encoding), file=sys.stderr)


class Talk(logging.Handler):
    """Prints the notices that the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        tell(("Note: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def facts(rows: Iterable[tuple[str, str]]) -> str:
    """Labelled lines, wrapped."""
    from textwrap import fill

    return "\n".join(
        fill(text, 100, initial_indent=f"{label:<11}", subsequent_indent=" " * 11, **_WHOLE_WORDS)
        for label, text in rows
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> str:
    """Aligned columns: the first `left` to the left, and the rest, which are numbers, right."""
    cells = [list(map(str, row)) for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )
