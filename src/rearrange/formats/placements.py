"""Build genomes from the coordinates of their blocks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import pairwise

import numpy as np

from rearrange.formats.source import MINUS_SIGNS, Source, block_name, quoted
from rearrange.genomes.genome import Genome, natural
from rearrange.limits import check_limit

Placement = tuple[int, str, str, str, str, str, str]
"""The index of a line, then its genome, sequence, block, start, end and strand, as written."""

STRANDS = {
    **dict.fromkeys(["+", "1", "+1", "plus", "forward", "f", "fwd", "'+"], 1),
    **dict.fromkeys(["minus", "reverse", "r", "rev", "'-"], -1),
    **{sign + one: -1 for sign in "-" + MINUS_SIGNS for one in ("", "1")},
}


def position(text: str, index: int, source: Source) -> int:
    """A coordinate, as programs and spreadsheets write it."""
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        if re.fullmatch(r"[0-9]{1,3}([, '\u00a0\u202f][0-9]{3}){1,4}", text):
            return int(re.sub(r"\D", "", text))
        if not re.fullmatch(r"[0-9]{1,15}", digits := _as_digits(text)):
            raise source.error(index, f"{quoted(text)} is not a position in whole base pairs.")
        return int(digits)
    return int(text)


def _as_digits(text: str) -> str:
    """Undo `12.0` and `1e+05`, as pandas and R write whole numbers. A spreadsheet's `1.23E+08`
    has been rounded, so it stays as it is."""
    if re.fullmatch(r"[0-9]{1,15}(\.0|(\.[0-9]{1,15})?e\+?[01]?[0-9])", text):
        value = Decimal(text)
        return str(int(value)) if value == int(value) else text
    return text


def assemble(
    placements: Iterable[Placement], source: Source, sizes: Mapping[str, int] | None = None
) -> dict[str, Genome]:
    """Order each sequence's blocks by start. `sizes` has the lengths of the sequences."""
    found: dict[str, dict[str, list[tuple[int, int, str, int, int]]]]
    found = defaultdict(lambda: defaultdict(list))
    origins: dict[str, int] = {}
    written: set[str] = set()
    for index, genome, sequence, block, start, end, strand in placements:
        sign = STRANDS.get(strand) or STRANDS.get(strand.casefold())
        if sign is None:
            raise source.error(index, f"the strand is {quoted(strand)}, and it must be + or -.")
        if not (genome and sequence and block):
            raise source.error(index, "the genome, the chromosome or the block has no name.")
        low, high = position(start, index, source), position(end, index, source)
        low, high = (low, high) if low <= high else (high, low)
        found[genome][sequence].append((low, high, block, sign, index))
        if genome not in origins or block not in written:
            origins.setdefault(genome, index)
            written.add(block)
            check_limit("genomes", len(origins), source.name)
            check_limit("blocks", len(written), source.name)
    _check_spelling(origins, source)
    kept = {name: block_name(_as_digits(name)) for name in written}
    blocks = tuple(sorted(set(kept.values()), key=natural))
    numbers = {name: number for number, name in enumerate(blocks, 1)}
    genomes = {}
    for name, sequences in found.items():
        titles = tuple(sorted(sequences, key=natural))
        _check_spelling({title: sequences[title][0][4] for title in titles}, source)
        for title in titles:
            sequences[title].sort()
            _check_order(sequences[title], source)
        rows = [row for title in titles for row in sequences[title]]
        genomes[name] = Genome(
            blocks,
            np.array([numbers[kept[row[2]]] * row[3] for row in rows], np.int32),
            np.cumsum([0, *(len(sequences[title]) for title in titles)]),
            np.zeros(len(titles), bool),
            titles,
            np.array([row[:2] for row in rows], np.int64),
            None if sizes is None else np.array([sizes[title] for title in titles]),
            source.place(origins[name]),
        )
    return genomes


def _check_spelling(first_lines: Mapping[str, int], source: Source) -> None:
    seen: dict[str, str] = {}
    for name, index in first_lines.items():
        other = seen.setdefault(name.casefold(), name)
        if other != name:
            raise source.error(
                max(index, first_lines[other]),
                f"{quoted(other)} and {quoted(name)} differ only in letter case, so they could be "
                "one name or two. Spell them alike, or make them differ more.",
            )


def _check_order(rows: list[tuple[int, int, str, int, int]], source: Source) -> None:
    for first, second in pairwise(rows):
        if first[0] == second[0] and first[1] == second[1] and first[2] != second[2]:
            raise source.error(
                max(first[4], second[4]),
                f"the blocks {quoted(first[2])} and {quoted(second[2])} have the same start and "
                "end, so their order is unknown.",
            )
