"""Block orders: `>name`, then signed blocks, with `$` or `|` after a linear chromosome and `@`
or `)` after a circular one."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
from attrs import define, field

from rearrange.arrays import Ints
from rearrange.formats.source import MINUS_SIGNS, Source, block_name, quoted
from rearrange.genomes.genome import Genome, natural
from rearrange.limits import check_limit

_LINEAR, _CIRCULAR = 2**30, 2**30 + 1
_ENDS = {"$": _LINEAR, "|": _LINEAR, "@": _CIRCULAR, ")": _CIRCULAR}
_PLAIN = str.maketrans(dict.fromkeys(MINUS_SIGNS, "-") | dict.fromkeys(',;"', " "))
_NUMBER = re.compile(r"[-+]?[0-9]+")
_SEQUENCE = re.compile(r"(?:#|//)\s*(?:chromosome\s+(\S+)|((?:chr|scaf|contig|plasmid)\S*))$", re.I)
_INLINE = re.compile(r"(.+?)((?:[\s,]+[-+]?[0-9]+|[\s,]*[$|@)])+)$")


@define
class _Record:
    """A header and the lines below it."""

    name: str
    index: int
    lines: list[tuple[int, str]] = field(factory=list)
    titles: dict[int, str] = field(factory=dict)
    """The name of the sequence that begins at each of these positions in `lines`."""


class _Codes(dict[str, int]):
    """Gives each word a number: signed for a block, or that of a chromosome end."""

    def __init__(self, file: str) -> None:
        super().__init__(_ENDS)
        self.file = file
        self.names: dict[str, int] = {}

    def __missing__(self, word: str) -> int:
        name = word[1:] if word[0] in "+-" else word
        name = block_name(name) if name.isdigit() else name
        number = self.names.setdefault(name, len(self.names) + 1)
        check_limit("blocks", number, self.file)
        self[word] = -number if word[0] == "-" else number
        return self[word]


def parse_orders(source: Source) -> dict[str, Genome]:
    """The genomes of a file of block orders."""
    records = _records(source)
    check_limit("genomes", len(records), source.name)
    _take_labels(records, source)
    _note_wrapping(records, source)
    codes = _Codes(source.name)
    coded = [
        [np.fromiter(map(codes.__getitem__, line.split()), np.int32) for _, line in record.lines]
        for record in records
    ]
    _check_words(records, codes, source)
    blocks = tuple(sorted(codes.names, key=natural))
    numbers = np.zeros(len(blocks) + 1, np.int32)
    numbers[[codes.names[name] for name in blocks]] = np.arange(1, len(blocks) + 1)
    genomes = [_genome(*each, blocks, numbers, source) for each in zip(records, coded, strict=True)]
    named: dict[str, Genome] = {}
    for name, record, genome in zip(
        _without_counts(records, genomes), records, genomes, strict=True
    ):
        if named.setdefault(name, genome) is not genome:
            raise source.error(
                record.index,
                f"two genomes are named {quoted(name)}; the first is at {named[name].origin}.",
            )
    return named


def _records(source: Source) -> list[_Record]:
    records: list[_Record] = []
    for index, line in enumerate(source.lines):
        if line.startswith((">", '">')):
            header = line.replace('"', "") if line.startswith(('"', '>"')) else line
            name = re.split(r"\s(?:#|//)", header[1:])[0].strip(" \t,;")
            if not name:
                raise source.error(index, "there is no name after '>'.")
            records.append(_Record(name, index))
        elif words := _spaced(line):
            if records:
                records[-1].lines.append((index, words))
            elif len(found := words.split()) > 2 and all(
                _NUMBER.fullmatch(word) or word in _ENDS for word in found
            ):
                raise source.error(index, "these blocks have no '>name' line above them.")
        elif records and (title := _SEQUENCE.match(line)):
            records[-1].titles[len(records[-1].lines)] = title[1] or title[2]
    if not any(record.lines for record in records):
        for record in records:
            if inline := _INLINE.match(record.name[:200].translate(_PLAIN)) or _INLINE.match(
                record.name[:200].translate(_PLAIN).rstrip(" -+")
            ):
                cut = inline.end(1)
                record.lines.append((record.index, _spaced(record.name[cut:])))
                record.name = record.name[:cut].strip()
    return records


def _spaced(line: str) -> str:
    """A line without its comment, and with spaces around every word."""
    line = line.partition("#")[0].partition("//")[0].translate(_PLAIN)
    for end in _ENDS:
        line = line.replace(end, f" {end} ")
    return line.strip()


def _take_labels(records: list[_Record], source: Source) -> None:
    """Where a word such as `chr_1` leads the numbers of every chromosome, make it their name."""
    labelled = []
    for record in records:
        begins = True
        for position, (_, line) in enumerate(record.lines):
            first, rest = [*line.split(maxsplit=1), ""][:2]
            if re.match(r"[^\W\d]", first) and rest and not re.search(r"[^-+\d\s$|@)]", rest):
                labelled.append((record, position, first.rstrip(":"), rest))
            elif begins or re.search(r"[^-+\d\s$|@)]", line):
                return
            begins = line[-1] in _ENDS
    if not any(re.search(r"\d", rest) for *_, rest in labelled):
        return
    last = None
    for record, position, label, rest in labelled:
        if position and record.lines[position - 1][1][-1] not in _ENDS:
            if label == last:
                raise source.error(
                    record.lines[position][0],
                    f"the label {quoted(label)} is repeated, so this line could continue a "
                    "chromosome or begin one. End each chromosome with $ or @.",
                )
            rest = "$ " + rest
        record.lines[position] = record.lines[position][0], rest
        record.titles[position] = last = label


def _note_wrapping(records: list[_Record], source: Source) -> None:
    """With no end marked anywhere, lines that are read as wrapped could be chromosomes."""
    if any(len(record.lines) > 1 for record in records) and not any(
        end in line for record in records for _, line in record.lines for end in _ENDS
    ):
        logging.getLogger("rearrange").warning(
            "%s marks no chromosome's end, so each genome's lines are read as one chromosome. "
            "If each line is a chromosome, end it with $ (linear) or @ (circular).",
            source.name,
        )


def _check_words(records: list[_Record], codes: _Codes, source: Source) -> None:
    """Refuse the words that are probably not blocks."""
    numbered = 2 * sum(name.isdigit() for name in codes.names) >= len(codes.names)
    words = {word for word in codes if word not in _ENDS and not _NUMBER.fullmatch(word)}
    causes = {word: cause for word in words if (cause := _fault(word, numbered))}
    doubtful = {word for word in words if numbered and word not in causes}
    if doubtful:  # Names such as `12a` belong among numbers if every genome has them.
        seen = Counter(
            code
            for record in records
            for code in {abs(codes[w]) for _, w in _words(record) if w in doubtful}
        )
        stray = "is a stray word among numbered blocks."
        causes |= {word: stray for word in doubtful if seen[abs(codes[word])] < len(records)}
    for record in records if causes else ():
        for index, word in _words(record):
            if word in causes:
                raise source.error(index, f"{quoted(word)} {causes[word]}")


def _words(record: _Record) -> Iterator[tuple[int, str]]:
    return ((index, word) for index, line in record.lines for word in line.split())


def _fault(word: str, numbered: bool) -> str | None:
    name = word[1:] if word[0] in "+-" else word
    if "(" in word:
        return (
            "has an opening parenthesis, which means a linear chromosome in some books and a "
            "circular one in others. End each chromosome with $ (linear) or @ (circular)."
        )
    if not name or name[0] in "+-":
        return "is a sign without a block. Write one sign, with no space after it."
    if not any(letter.isalnum() for letter in name):
        return "has no letter or digit, so it is not a block."
    if ">" in word:
        return "has a '>', which belongs at the start of a line."
    if re.fullmatch(r"[ACGTUNacgtun]{20,}|[A-Z*]{50,}", word):
        return "looks like a FASTA sequence. The input is the synteny blocks found in sequences."
    if re.fullmatch(r"\d+[-+]\d*", name):
        return "has a sign after a number. Write each sign before its block, after a space."
    if numbered and not re.fullmatch(r"\d+[._]?\w+", name):
        return "is a stray word among numbered blocks. Put '#' before a comment."
    return None


def _genome(
    record: _Record, lines: list[Ints], blocks: tuple[str, ...], numbers: Ints, source: Source
) -> Genome:
    coded = np.concatenate([*lines, [_LINEAR]])
    is_end = coded >= _LINEAR
    before = np.concatenate([[0], np.cumsum(~is_end)])
    stops, first = np.unique(before[:-1][is_end], return_index=True)
    circular = (coded[is_end][first] == _CIRCULAR)[stops > 0]
    bounds = np.concatenate([[0], stops[stops > 0]])
    line_starts = np.cumsum([0, *map(len, lines)])
    titles = {int(before[line_starts[line]]): title for line, title in record.titles.items()}
    sequences = tuple(titles.get(begin, str(n)) for n, begin in enumerate(bounds[:-1].tolist(), 1))
    signed = coded[~is_end]
    order = (numbers[np.abs(signed)] * np.sign(signed)).astype(np.int32)
    return Genome(blocks, order, bounds, circular, sequences, origin=source.place(record.index))


def _without_counts(records: list[_Record], genomes: list[Genome]) -> list[str]:
    """The names, less a trailing number where that is always the genome's count of blocks or of
    chromosomes. In `>Genome 1` and `>Genome 2` the number is part of the name."""
    names = [re.sub(r"\t\s*\d+$", "", record.name).strip() for record in records]
    short = []
    for name, genome in zip(names, genomes, strict=True):
        counted = re.fullmatch(r"(.*\S)[ ,]([0-9]{1,9})", name)
        if counted and int(counted[2]) not in (len(genome.order), len(genome.sequences)):
            return names
        short.append(counted[1].rstrip(",") if counted else name)
    return short if len(set(short)) == len(set(names)) else names


def format_orders(genomes: Mapping[str, Genome]) -> str:
    """Genomes as block orders, a chromosome to a line."""
    return "".join(
        f">{name}\n" + "".join(f"{chromosome}\n" for chromosome in genome.chromosomes)
        for name, genome in genomes.items()
    )
