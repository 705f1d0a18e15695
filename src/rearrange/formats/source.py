"""Text to be parsed, and where it came from."""

import gzip
import hashlib
import io
import re
import sys
import zlib
from contextlib import nullcontext
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self, TypeAlias

from attrs import frozen

from rearrange.errors import InputError
from rearrange.interfaces.budget import current
from rearrange.limits import check_limit

if TYPE_CHECKING:
    import pandas

StrPath = str | PathLike[str]

MINUS_SIGNS = "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d"
"""What word processors and PDFs put in place of `-`."""
_GZIP = b"\x1f\x8b"


@frozen
class Source:
    """The text of one input."""

    name: str
    text: str
    checksum: str = ""
    """The SHA-256 of the unpacked bytes, if it was read from a file."""

    @classmethod
    def of(cls, given: "Readable", name: str = "the data frame") -> "Source":
        """The text of a file or of a data frame, which `name` stands for in messages."""
        if isinstance(given, Source):
            return given
        if isinstance(given, str | PathLike):
            return cls.read(given)
        if not is_data_frame(given):
            raise InputError(f"A path or a data frame is needed, not {type(given).__name__}.")
        headed = not all(isinstance(heading, Integral) for heading in given.columns)
        indexed = any(isinstance(each, str) for each in given.index.names)
        return cls(name, given.to_csv(sep="\t", header=headed, index=indexed))

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """Read a UTF-8 file, which may be gzipped, or standard input for `-`."""
        name = "standard input" if path == "-" else str(path)
        try:
            if path != "-":
                check_limit("bytes of input", Path(path).stat().st_size, name)
            with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
                data = _within_limit(file, name)
            if data[:2] == _GZIP:
                data = _within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
            return cls(name, data.decode("utf-8-sig"), hashlib.sha256(data).hexdigest())
        except (gzip.BadGzipFile, zlib.error, EOFError):
            raise InputError(f"{name}: the gzipped file is damaged or cut short.") from None
        except OSError as error:
            raise InputError(f"{name}: cannot be read: {error.strerror}.") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{name}, line {line}: this is not UTF-8 text. Unpack the file if it is "
                "compressed by other means than gzip, or save it as plain text in UTF-8."
            ) from None

    @cached_property
    def plain(self) -> str:
        """The text, with one kind of line break."""
        text = self.text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
        if "\0" in text:
            raise self.error(text.count("\n", 0, text.index("\0")), "this is not UTF-8 text.")
        return text

    @cached_property
    def raw_lines(self) -> list[str]:
        """The lines. Line `n` is at index `n - 1`."""
        return self.plain.split("\n")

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


Readable: TypeAlias = "StrPath | Source | pandas.DataFrame"


def is_data_frame(given: object) -> bool:
    """Whether something is a pandas data frame. If it is one, pandas has been imported."""
    return "pandas" in sys.modules and isinstance(given, sys.modules["pandas"].DataFrame)


def _within_limit(file: BinaryIO | gzip.GzipFile, name: str) -> bytes:
    parts, size = [], 0
    while part := file.read(1 << 24):
        current().check()
        parts.append(part)
        check_limit("bytes of input", size := size + len(part), name)
    return b"".join(parts)


def quoted(text: str) -> str:
    """A piece of the input, fit to be shown in a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def block_name(text: str) -> str:
    """A block's name as it is kept: no leading zeros on a number, nothing that ends a word."""
    if text.isascii() and text.isdigit():
        return text.lstrip("0") or "0"
    return re.sub(r"[\s,;$|@()#>\"]|//|^[-+]", "_", text)
