"""Build genomes from the coordinates of their blocks or markers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import count, islice, pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from attrs import field, frozen

from rearrange.arrays import Ints
from rearrange.formats.context import Context
from rearrange.formats.source import MINUS_SIGNS, Source, block_name, quoted
from rearrange.genomes.genome import Genome, in_natural_order
from rearrange.interfaces.budget import current
from rearrange.limits import check_limit

Placement = tuple[int, str, str, str, str, str, str]
"""The index of a line, then its genome, sequence, block, start, end and strand, as written."""

STRANDS = {
    **dict.fromkeys(["+", "1", "+1", "1.0", "plus", "forward", "f", "fwd", "'+"], 1),
    **dict.fromkeys(["minus", "reverse", "r", "rev", "'-", "-1.0"], -1),
    **{sign + one: -1 for sign in "-" + MINUS_SIGNS for one in ("", "1")},
}
BLANKS = frozenset(["", ".", "?", "*", "na", "n/a", "nan", "none", "null", "#n/a"])
"""What stands for a missing value, in lower case."""

_ROWS_AT_ONCE = 500
"""Few enough that they die young, which spares the garbage collector."""


@frozen(eq=False, repr=False)
class MarkerOrder(Genome):
    """A genome whose `blocks` are still markers, in no particular order of names."""

    stranded: bool = True
    """Whether the signs mean anything."""
    aliases: Mapping[str, str] = field(factory=dict)
    """For an annotation: the gene that each name of a transcript or a protein belongs to."""
    ungrouped: int = 0
    """How many genes were left out because no orthogroup has them."""


class _Rows(NamedTuple):
    """The sound rows of a file. Names are numbered as they first appear."""

    line: Ints
    sequence: Ints
    block: Ints
    start: Ints
    end: Ints
    sign: Ints


def position(text: str) -> int:
    """A coordinate, as programs and spreadsheets write it, or -1 if it is none."""
    if re.fullmatch(r"[0-9]{1,3}([, '\u00a0\u202f][0-9]{3}){1,4}", text):
        return int(re.sub(r"\D", "", text))
    digits = as_digits(text)
    return int(digits) if re.fullmatch(r"[0-9]{1,15}", digits) else -1


def not_a_position(text: str) -> str:
    """The cause to give where `position` fails."""
    return f"{quoted(text)} is not a position in whole base pairs."


def as_digits(text: str) -> str:
    """Undo `12.0` and `1e+05`, as pandas and R write whole numbers. A spreadsheet's `1.23E+08`
    has been rounded, so it stays as it is."""
    if not text.isdigit() and re.fullmatch(
        r"[0-9]{1,15}(\.0|(\.[0-9]{1,15})?e\+?[01]?[0-9])", text
    ):
        value = Decimal(text)
        return str(int(value)) if value == int(value) else text
    return text


def assemble(
    placements: Iterable[Placement],
    source: Source,
    context: Context,
    *,
    first_base: int = 0,
    sizes: Mapping[str, int] | None = None,
    markers: bool = False,
) -> dict[str, Genome]:
    """Order each sequence's blocks by start.

    `first_base` is 1 where the format counts from 1 and includes the end. `sizes` has the lengths
    of the sequences. `markers` may lack a strand and share a place, and give a `MarkerOrder`.
    """
    sequences: dict[tuple[str, str], int] = defaultdict(count().__next__)
    written: dict[str, int] = defaultdict(count().__next__)
    parts = list(_numbered(iter(placements), sequences, written, source, context, markers))
    if not parts:
        return {}
    rows = _Rows(*np.concatenate(parts, axis=1))
    rows.start[:] = np.maximum(rows.start - first_base, 0)
    names = [as_digits(name) if markers else block_name(as_digits(name)) for name in written]
    blocks = tuple(dict.fromkeys(names)) if markers else in_natural_order(dict.fromkeys(names))
    number = dict(zip(blocks, count(1)))
    rows.block[:] = np.fromiter(map(number.__getitem__, names), np.int32)[rows.block]
    current().check()
    first_lines = np.full(len(sequences), -1)
    first_lines[rows.sequence[::-1]] = rows.line[::-1]
    titles: dict[str, dict[str, int]] = defaultdict(dict)
    for (genome, title), index in zip(sequences, first_lines.tolist(), strict=True):
        if index >= 0:
            titles[genome][title] = index
    check_limit("genomes", len(titles), source.name)
    _check_spelling(titles, source, context)
    ordered = {genome: in_natural_order(found) for genome, found in titles.items()}
    keys = [(genome, title) for genome, found in ordered.items() for title in found]
    ranks = np.zeros(len(sequences), np.int64)
    ranks[[sequences[key] for key in keys]] = np.arange(len(keys))
    rows.sequence[:] = ranks[rows.sequence]
    order = np.lexsort((rows.block, rows.end, rows.start, rows.sequence))
    rows = _Rows(*(column[order] for column in rows))
    if not markers:
        _check_order(rows, keys, blocks, source, context)
    bounds = np.searchsorted(rows.sequence, np.arange(len(keys) + 1))
    firsts = np.cumsum([0, *map(len, ordered.values())])
    genomes = {}
    for (name, found), (first, last) in zip(ordered.items(), pairwise(firsts), strict=True):
        own = _Rows(*(column[bounds[first] : bounds[last]] for column in rows))
        stranded = {"stranded": bool(own.sign.all())} if markers else {}
        genomes[name] = (MarkerOrder if markers else Genome)(
            blocks,
            np.where(own.sign < 0, -own.block, own.block).astype(np.int32),
            bounds[first : last + 1] - bounds[first],
            np.zeros(len(found), bool),
            found,
            np.column_stack([own.start, own.end]),
            None if sizes is None else np.array([sizes.get(title, 0) for title in found]),
            source.place(int(own.line.min())),
            **stranded,  # type: ignore[arg-type]
        )
    return genomes


def _numbered(
    placements: Iterator[Placement],
    sequences: dict[tuple[str, str], int],
    blocks: dict[str, int],
    source: Source,
    context: Context,
    markers: bool,
) -> Iterator[Ints]:
    """The columns of `_Rows`, some rows at a time. Faulty rows are left to the context."""
    while chunk := list(islice(placements, _ROWS_AT_ONCE)):
        current().check()
        index, genome, sequence, block, start, end, strand = zip(*chunk, strict=True)
        signs = {text: _sign(text, markers) for text in set(strand)}
        ends = _positions(start), _positions(end)
        columns = np.array(
            [
                index,
                list(map(sequences.__getitem__, zip(genome, sequence, strict=True))),
                list(map(blocks.__getitem__, block)),
                np.minimum(*ends),
                np.maximum(*ends),
                list(map(signs.__getitem__, strand)),
            ],
            np.int64,
        )
        check_limit("blocks", len(blocks), source.name)
        faulty = (columns[3] < 0) | (columns[5] > 1)
        if not (all(genome) and all(sequence) and all(block)):
            faulty |= [not all(row[1:4]) for row in chunk]
        for row in np.flatnonzero(faulty):
            _blame(chunk[row], source, context)
        yield columns[:, ~faulty]


def _sign(strand: str, may_lack: bool) -> int:
    """1 or -1, or 0 for none, or 2 for a fault."""
    folded = strand.casefold()
    return STRANDS.get(folded, 0 if may_lack and (folded in BLANKS or folded == "0") else 2)


def _positions(texts: Sequence[str]) -> Ints:
    joined = "".join(texts)
    plain = joined.isascii() and joined.isdigit() and all(texts) and max(map(len, texts)) < 16
    return np.fromiter(map(int if plain else position, texts), np.int64, len(texts))


def _blame(row: Placement, source: Source, context: Context) -> None:
    index, genome, sequence, block, start, end, strand = row
    if not (genome and sequence and block):
        unnamed = "genome" if not genome else "block or marker" if sequence else "chromosome"
        cause = f"the {unnamed} has no name."
    elif bad := [text for text in (start, end) if position(text) < 0]:
        cause = not_a_position(bad[0])
    else:
        cause = f"the strand is {quoted(strand)}, and it must be + or -."
    if not genome:
        raise source.error(index, cause)
    context.fault(genome, sequence or None, source.error(index, cause))


def _check_spelling(
    titles: Mapping[str, Mapping[str, int]], source: Source, context: Context
) -> None:
    """`titles` has the first line of each sequence of each genome."""

    def twins(first_lines: Mapping[str, int]) -> Iterator[tuple[str, int, str]]:
        seen: dict[str, str] = {}
        for name, index in first_lines.items():
            if (
                other := seen.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
            ) != name:
                cause = (
                    f"{quoted(other)} and {quoted(name)} differ only in letter case or form, so "
                    "they could be one name or two. Spell them alike, or make them differ more."
                )
                yield from ((each, max(index, first_lines[other]), cause) for each in (name, other))

    for genome, index, cause in twins({name: min(at.values()) for name, at in titles.items()}):
        context.fault(genome, None, source.error(index, cause))
    for genome, first_lines in titles.items():
        for title, index, cause in twins(first_lines):
            context.fault(genome, title, source.error(index, cause))


def _check_order(
    rows: _Rows,
    keys: Sequence[tuple[str, str]],
    blocks: tuple[str, ...],
    source: Source,
    context: Context,
) -> None:
    same = np.logical_and.reduce(
        [np.diff(each) == 0 for each in (rows.sequence, rows.start, rows.end)]
    )
    ties = np.flatnonzero(same & (np.diff(rows.block) != 0))
    for tie in ties[np.unique(rows.sequence[ties], return_index=True)[1]]:
        first, second = (quoted(blocks[number - 1]) for number in rows.block[tie : tie + 2])
        cause = (
            f"the blocks {first} and {second} have the same start and end, so their order is "
            "unknown."
        )
        error = source.error(int(rows.line[tie : tie + 2].max()), cause)
        genome, title = keys[int(rows.sequence[tie])]
        context.fault(genome, title, error)
