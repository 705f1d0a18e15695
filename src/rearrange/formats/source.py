"""Text to be parsed, and where it came from."""

import hashlib
import re
import sys
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

from attrs import frozen

from rearrange.errors import InputError
from rearrange.limits import LIMITS, check_limit

StrPath = str | PathLike[str]

MINUS_SIGNS = "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d"
"""What word processors and PDFs put in place of `-`."""


@frozen
class Source:
    """The text of one input."""

    name: str
    text: str
    checksum: str = ""
    """The SHA-256 of the bytes, if it was read from a file."""

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """Read a UTF-8 file, or standard input for `-`."""
        name = "standard input" if path == "-" else str(path)
        try:
            if path == "-":
                data = sys.stdin.buffer.read(LIMITS["bytes of input"] + 1)
            else:
                check_limit("bytes of input", Path(path).stat().st_size, name)
                with Path(path).open("rb") as file:
                    data = file.read(LIMITS["bytes of input"] + 1)
            check_limit("bytes of input", len(data), name)
            return cls(name, data.decode("utf-8-sig"), hashlib.sha256(data).hexdigest())
        except OSError as error:
            raise InputError(f"{name}: cannot be read: {error.strerror}.") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{name}, line {line}: this is not UTF-8 text. Unpack the file if it is "
                "compressed, or save it as plain text in UTF-8."
            ) from None

    @cached_property
    def raw_lines(self) -> list[str]:
        """The lines. Line `n` is at index `n - 1`."""
        text = self.text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
        if "\0" in text:
            raise self.error(text.count("\n", 0, text.index("\0")), "this is not UTF-8 text.")
        return text.split("\n")

    @cached_property
    def lines(self) -> list[str]:
        """The lines, without space at either end."""
        return [line.strip() for line in self.raw_lines]

    def place(self, index: int) -> str:
        """The file and line of an index into `lines`."""
        return f"{self.name}, line {index + 1}"

    def error(self, index: int, cause: str) -> InputError:
        """An error at an index into `lines`."""
        return InputError(f"{self.place(index)}: {cause}")


def quoted(text: str) -> str:
    """A piece of the input, fit to be shown in a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def block_name(text: str) -> str:
    """A block's name as it is kept: no leading zeros on a number, nothing that ends a word."""
    if text.isascii() and text.isdigit():
        return text.lstrip("0") or "0"
    return re.sub(r"[\s,;$|@()#>\"]|//|^[-+]", "_", text)
