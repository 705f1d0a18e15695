"""Settle what a line break means in a file of block orders, and what the sequences are called.

Tools that mark the end of each linear chromosome let lines wrap anywhere. MGRA and others write a
chromosome on each line, and mark only circles. So where no linear end is marked, a line break is
taken as wrapping only if the lines are plainly wrapped.
"""

from collections import defaultdict
from itertools import pairwise

from rearrange.formats.order_records import MARKS, Line, Record
from rearrange.formats.order_words import Complain

_SHORTEST = 4
"""The fewest blocks at which lines are wrapped."""
_NARROWEST, _SLACK = 40, 3
"""A width at which text is wrapped, and how far short of it a full line may seem to fall."""
_UNENDED = (
    "this line has no mark at its end, so it could be a chromosome or go on in the next line. End "
    "each chromosome with $ (linear) or @ (circular), and write it on one line."
)


def settle_breaks(records: list[Record], complain: Complain) -> None:
    """End a chromosome where the next is titled, and refuse breaks that could mean either."""
    for record in records:
        for line, following in pairwise(record.lines):
            if following.title and not _ends(line):
                line.text += " $"
    linear = [_has(record, "$|") for record in records]
    some_linear = any(linear)
    doubtful = [
        (record, stretch)
        for record, is_marked in zip(records, linear, strict=True)
        if not (is_marked or (some_linear and _has(record, "@)")))
        for stretch in _stretches(record)
        if len(stretch) > 1
    ]
    stretches = [stretch for _, stretch in doubtful]
    if stretches and not _are_wrapped(stretches):
        for record, stretch in doubtful:
            complain(record, stretch[0].index, _UNENDED)
    _check_short_lines(records, complain)


def _check_short_lines(records: list[Record], complain: Complain) -> None:
    """Among marked ends, an unmarked line is in doubt if wrapping would not have ended it there,
    and another genome has a line of just its blocks."""
    short = [(record, line) for record in records for line in _short_lines(record)]
    holders = defaultdict(set)
    for record in records if short else ():
        for line in record.lines:
            holders[frozenset(_blocks(line))].add(record.index)
    for record, line in short:
        if len(holders[frozenset(_blocks(line))]) > 1:
            complain(record, line.index, _UNENDED)


def _short_lines(record: Record) -> list[Line]:
    breaks = [pair for stretch in _stretches(record) for pair in pairwise(stretch)]
    if not breaks:
        return []
    count = max(len(_blocks(line)) for line in record.lines)
    width = max(line.width for line in record.lines)
    return [
        line
        for line, following in breaks
        if len(_blocks(line)) < count and _filled(line, following) <= width
    ]


def _filled(line: Line, following: Line) -> int:
    """How wide a line would be with the next word."""
    return line.width + 1 + len(following.text.split(maxsplit=1)[0])


def _ends(line: Line) -> bool:
    return line.text[-1] in MARKS and line.text[-2:-1] in ("", " ")


def _has(record: Record, marks: str) -> bool:
    return any(f" {mark} " in f" {line.text} " for line in record.lines for mark in marks)


def _stretches(record: Record) -> list[list[Line]]:
    """The lines with blocks, cut after each that ends with a mark."""
    stretches: list[list[Line]] = [[]]
    for line in record.lines:
        if line.text.strip(MARKS + " "):
            stretches[-1].append(line)
        if _ends(line):
            stretches.append([])
    return stretches


def _blocks(line: Line) -> list[str]:
    return [word.lstrip("+-") for word in line.text.split() if word not in MARKS]


def _are_wrapped(stretches: list[list[Line]]) -> bool:
    """Lines are plainly wrapped if they are full, and chromosomes would not be so by chance."""
    rows = [[_blocks(line) for line in stretch] for stretch in stretches]
    full, last = {len(row) for each in rows for row in each[:-1]}, {len(each[-1]) for each in rows}
    count = max(full)
    same_count = len(full) == 1 and max(last) <= count
    if same_count and count == 1:
        return True
    if not (same_count and count >= _SHORTEST) and not _same_width(stretches):
        return False
    if max(map(len, rows)) > 2 and not (same_count and last == {count}):
        return True
    # Two lines, or lines all of one size, could be chromosomes. Those would keep their blocks, or
    # else their ends; and many would not all keep their size.
    breaks = {frozenset((a[-1], b[0])) for each in rows for a, b in pairwise(each)}
    within = (frozenset(pair) for each in rows for row in each for pair in pairwise(row))
    contents = {frozenset(map(frozenset, each)) for each in rows}
    return len(contents) > 1 and (min(map(len, rows)) > 3 or not breaks.isdisjoint(within))


def _same_width(stretches: list[list[Line]]) -> bool:
    """Whether each line ends just where the next word would not have fitted."""
    width = max(line.width for stretch in stretches for line in stretch)
    return width >= _NARROWEST and all(
        _filled(line, following) > width - _SLACK
        for stretch in stretches
        for line, following in pairwise(stretch)
    )


def sequence_names(openings: list[Line | None]) -> tuple[str, ...]:
    """A name for each chromosome, given the line that it opens, if it opens one.

    Comments are names if every chromosome has its own. Chromosomes are numbered only if none has a
    name, so that a number never stands for another chromosome than the file means by it.
    """
    titles = [line.title if line else "" for line in openings]
    comments = ["_".join(line.comment.split())[:60] if line else "" for line in openings]
    if all(comments) and len(set(comments)) == len(comments) > 1:
        return tuple(title or comment for title, comment in zip(titles, comments, strict=True))
    titles = [
        title or (comment if len(comment) <= 3 and comment.isalnum() else "")
        for title, comment in zip(titles, comments, strict=True)
    ]
    prefix = "unnamed" if any(titles) else ""
    return tuple(title or f"{prefix}{number}" for number, title in enumerate(titles, 1))
