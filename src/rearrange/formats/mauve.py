"""Mauve's backbone and XMFA. Both count from 1, on each genome's sequences put end to end."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath

from attrs import evolve

from rearrange.formats.cells import DELIMITERS, rows
from rearrange.formats.context import Context
from rearrange.formats.placements import Placement, assemble
from rearrange.formats.source import MINUS_SIGNS, Source, quoted
from rearrange.genomes.genome import Genome, natural

BACKBONE = re.compile(r"\bseq[_ ]?(\d{1,9})[_ ](left|right) ?end\b", re.I)
ENTRY = re.compile(r">\s*(\d+):(\d+)-(\d+)\s+([-+])")
_FILE = re.compile(r"#Sequence(\d+)File\s+(.+)|##SequenceFile\s+(.+)")
_MINUS = "-" + MINUS_SIGNS


def parse_backbone(source: Source, context: Context) -> dict[str, Genome]:
    """A row for each segment, with its two ends in each genome: negative if it is reversed there,
    and 0 if it is absent."""
    begin = next(index for index, line in enumerate(source.lines) if BACKBONE.search(line))
    delimiter = next((each for each in DELIMITERS if each in source.lines[begin]), " ")
    table = rows(source, delimiter, begin)
    _, header = next(table)
    found = ((BACKBONE.fullmatch(cell), place) for place, cell in enumerate(header))
    columns = {(f"seq{int(end[1])}", end[2].casefold()): place for end, place in found if end}
    names = sorted({name for name, _ in columns}, key=natural)
    if len(columns) != 2 * len(names) or not names:
        raise source.error(begin, "each genome needs one left end and one right end.")
    titles = _guide_tree_names(len(names), context) or names

    def placements() -> Iterator[Placement]:
        filled = ((at, row) for at, row in table if row != header and not row[0].startswith("# "))
        for number, (index, cells) in enumerate(filled, 1):
            if len(cells) < len(header) or not all(cells[place] for place in columns.values()):
                raise source.error(index, "the row lacks an end. An absent segment has 0 for both.")
            for name, title in zip(names, titles, strict=True):
                left, right = cells[columns[name, "left"]], cells[columns[name, "right"]]
                if not (left.strip("0.") or right.strip("0.")):
                    continue
                strand = "-" if left[0] in _MINUS else "+"
                if (right[0] in _MINUS) != (strand == "-"):
                    cause = f"the ends {quoted(left)} and {quoted(right)} differ in sign."
                    context.fault(title, None, source.error(index, cause))
                yield (
                    index,
                    title,
                    title,
                    str(number),
                    left.lstrip(_MINUS),
                    right.lstrip(_MINUS),
                    strand,
                )

    return _aligned(assemble(placements(), source, context, first_base=1), titles)


def parse_xmfa(source: Source, context: Context) -> dict[str, Genome]:
    """Blocks, each closed by `=`, with a line `> genome:start-end strand` for each copy."""
    entries: list[tuple[int, int, re.Match[str]]] = []
    files: dict[int, str] = {}
    block = 1
    for index, line in enumerate(source.lines):
        if line[:1] == ">":
            if not (entry := ENTRY.match(line)):
                raise source.error(index, f"{quoted(line)} is not '> number:start-end strand'.")
            entries.append((index, block, entry))
        elif line[:1] == "=":
            block += 1
        elif line[:1] == "#" and (file := _FILE.match(line)):
            files[int(file[1][:9]) if file[1] else len(files) + 1] = file[2] or file[3]
    if entries[-1][1] == block:
        raise source.error(entries[-1][0], "no '=' closes the last block: the file is cut short.")
    titles = _titles(sorted({int(entry[1][:9]) for *_, entry in entries}), files, context)
    placements = (
        (index, title, title, str(block), entry[2], entry[3], entry[4])
        for index, block, entry in entries
        if entry[3].strip("0") and (title := titles[int(entry[1][:9])])
    )
    return _aligned(assemble(placements, source, context, first_base=1), list(titles.values()))


def _titles(numbers: list[int], files: Mapping[int, str], context: Context) -> dict[int, str]:
    """Genomes are named after their files if those differ, and as in the guide tree otherwise."""
    stems = [PureWindowsPath(files.get(number, "")).name for number in numbers]
    stems = [
        re.sub(r"(\.(f[an]?a|fas|fasta|gb[kf]?f?|seq|ref|gz))+$", "", s, flags=re.I) for s in stems
    ]
    if _guide_tree_names(len(numbers), context) or not all(stems) or len(set(stems)) < len(stems):
        stems = [f"seq{number}" for number in numbers]
    return dict(zip(numbers, stems, strict=True))


def _guide_tree_names(genomes: int, context: Context) -> list[str] | None:
    """Mauve's guide tree numbers the genomes from 1, though its backbone does so from 0."""
    names = [f"seq{number}" for number in range(1, genomes + 1)]
    return names if set(names) == set(context.leaves) else None


def _aligned(genomes: Mapping[str, Genome], order: list[str]) -> dict[str, Genome]:
    return {name: evolve(genomes[name], aligned=True) for name in order if name in genomes}
