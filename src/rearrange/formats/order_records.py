"""Split a file of block orders into its records: a `>name` line, and the lines below it."""

import re
from collections import Counter

from attrs import define, field

from rearrange.formats.source import MINUS_SIGNS, Source

MARKS = "$|@)"
"""What ends a chromosome: two marks for a linear one, and two for a circle."""

_COMMENT = re.compile(r'(?:^|[\s,;$|@)"])(?:[-+]?\d+(?=(?:#|//)(?!\d)))?(#|//)')
"""A comment begins a word, or follows a number. The `#` of `trnL#1` begins none."""
_TITLE = re.compile(
    r"chromosome[\s:]+([^\s,:]+)|((?:chr|scaf|contig|plasmid)(?:\S*$|\S*\d[^\s,:]*))", re.I
)
_NUMBERED_INLINE = re.compile(r"(.+?)((?:[\s,]+[-+]?[0-9]+|[\s,]*[$|@)])+)[\s,+-]*$")


@define
class Line:
    """A line that holds blocks."""

    index: int
    text: str
    comment: str = ""
    """The comment just above it, or else the one after it."""
    title: str = ""
    """The name of the sequence that begins here, if the file says so plainly."""
    after: str = ""
    """The comment on the line itself, from its `#` on, with the number that touches it."""
    width: int = field(init=False)
    """Its length as it was written."""

    def __attrs_post_init__(self) -> None:
        self.width = len(self.text)


@define
class Record:
    """A header and the lines below it."""

    name: str
    index: int
    header: str
    lines: list[Line] = field(factory=list)


def split_records(source: Source) -> list[Record]:
    """The records, with comments set aside and typographic minus signs made plain."""
    records: list[Record] = []
    above = ""
    for index, line in enumerate(source.lines):
        if line.startswith((">", '">')):
            header = line.replace('"', "") if line.startswith(('"', '>"')) else line
            records.append(Record(_name(header[1:]), index, header[1:]))
            if not records[-1].name:
                raise source.error(index, "there is no name after '>'.")
            above = ""
            continue
        text, after = _without_comment(line)
        remark = after.strip('#/ \t,;"')
        if not text.strip(' \t,;"'):
            above = above if _title(above) and not _title(remark) else remark or above
        elif records:
            comment = _title(above or remark) or above or remark
            glued = bool(after) and line[len(line) - len(after) - 1].isdigit()
            after = text.split()[-1] + after if glued else after
            records[-1].lines.append(Line(index, text, comment, _title(above), after))
            above = ""
        elif re.fullmatch(r"[-+0-9\s,;$|@)]+", text) and len(re.findall(r"\d+|[$|@)]", text)) > 2:
            raise source.error(index, "these blocks have no '>name' line above them.")
    if not any(record.lines for record in records):
        for record in records:
            _take_inline(record)
    _tell_apart(records)
    return records


def _name(header: str) -> str:
    """A header without its comment. In `iso #7`, there is none."""
    return re.split(r"\s(?:#(?!\d\S*[\s,;]*(?:$|\s#|\s\d+$))|//)", header)[0].strip(" \t,;")


def _tell_apart(records: list[Record]) -> None:
    """Where names differ only in what looks like a comment, that is part of them."""
    repeats = Counter(record.name for record in records)
    headers = Counter(record.header for record in records)
    for record in records:
        if repeats[record.name] > headers[record.header] and re.search(r"# ?\d", record.header):
            record.name = record.header.strip(" \t,;")


def _without_comment(line: str) -> tuple[str, str]:
    found = _COMMENT.search(line) if "#" in line or "//" in line else None
    text, comment = (line[: found.start(1)], line[found.start(1) :]) if found else (line, "")
    if not text.isascii():
        text = re.sub(f"[{MINUS_SIGNS}]", "-", text)
    return text.strip(), comment


def _title(comment: str) -> str:
    found = _TITLE.match(comment) if comment else None
    return (found[1] or found[2]) if found else ""


def _take_inline(record: Record) -> None:
    """Move the blocks of `>name,1,-3,2` or `>name,cob,-nad1` to a line of their own."""
    opening, _ = _without_comment(record.name[:200])
    found = re.search(r"[,;\t]", opening)
    numbered = _NUMBERED_INLINE.match(opening.replace(";", " "))
    cuts = [*([found.start()] if found else []), *([numbered.end(1)] if numbered else [])]
    if not cuts:
        return
    cut = min(cuts)
    text, _ = _without_comment(record.name[cut:].lstrip(",;"))
    record.lines.append(Line(record.index, text))
    record.name = record.name[:cut].strip()
