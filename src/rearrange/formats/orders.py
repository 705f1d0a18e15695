"""Block orders: `>name`, then signed blocks, with `$` or `|` after a linear chromosome and `@`
or `)` after a circular one."""

import re
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from rearrange.arrays import Ints
from rearrange.formats.context import Context
from rearrange.formats.order_lines import sequence_names, settle_breaks
from rearrange.formats.order_records import Line, Record, split_records
from rearrange.formats.order_words import settle
from rearrange.formats.source import Source, block_name, quoted
from rearrange.genomes.genome import Genome, in_natural_order
from rearrange.interfaces.budget import current
from rearrange.limits import check_limit

_LINEAR, _CIRCULAR, _NEW_LINE = 2**30, 2**30 + 1, 2**30 + 2
_BREAK = "\0"
_CODES = {"$": _LINEAR, "|": _LINEAR, "@": _CIRCULAR, ")": _CIRCULAR, _BREAK: _NEW_LINE}
_NOT_NUMBERS = re.compile(r"[^-+0-9 \t$|@)\0]|[-+](?:[^0-9]|$)|[0-9][-+]|[0-9]{16}")


def parse_orders(source: Source, context: Context) -> dict[str, Genome]:
    """The genomes of a file of block orders."""
    records = split_records(source)
    check_limit("genomes", len(records), source.name)
    faults: list[tuple[Record, str | None, int, str]] = []

    def complain(record: Record, index: int, cause: str) -> None:
        faults.append((record, None, index, cause))

    settle(records, complain)
    settle_breaks(records, complain)
    texts = [f" {_BREAK} ".join(line.text for line in record.lines) for record in records]
    current().check()
    numbered = not any(map(_NOT_NUMBERS.search, texts))
    blocks, coded = (_code_numbers if numbered else _code_words)(texts, source.name)
    genomes = [_genome(*each, blocks, source) for each in zip(records, coded, strict=True)]
    if not numbered:
        faults += _stray_words(records, coded, genomes)
    named: dict[str, Genome] = {}
    for name, record, genome in zip(
        _without_counts(records, genomes), records, genomes, strict=True
    ):
        record.name = name
        if named.setdefault(name, genome) is not genome:
            cause = f"two genomes are named {quoted(name)}; the first is at {named[name].origin}."
            complain(record, record.index, cause)
    for record, sequence, index, cause in faults:
        context.fault(record.name, sequence, source.error(index, cause))
    return named


def _code_numbers(texts: list[str], file: str) -> tuple[tuple[str, ...], list[Ints]]:
    """As `_code_words`, where all words are numbers, without making a string of each."""
    stand_ins = {"-": " -1 ", "+": " "} | {mark: f" {-code} " for mark, code in _CODES.items()}
    rows = []
    for text in texts:
        current().check()
        for old, new in stand_ins.items():
            text = text.replace(old, new)
        rows.append(np.fromstring(text, np.int64, sep=" "))
    values = np.concatenate(rows)
    is_block = values >= 0
    numbers, places = np.unique(values[is_block], return_inverse=True)
    check_limit("blocks", len(numbers), file)
    codes = -values
    codes[is_block] = (places + 1) * np.where(np.roll(values, 1)[is_block] == -1, -1, 1)
    bounds = np.cumsum([0, *map(len, rows)])
    coded = [codes[a:b][values[a:b] != -1].astype(np.int32) for a, b in pairwise(bounds)]
    return tuple(map(str, numbers.tolist())), coded


def _code_words(texts: list[str], file: str) -> tuple[tuple[str, ...], list[Ints]]:
    """The names of the blocks, and for each text, its signed blocks and its marks as numbers."""
    words: set[str] = set()
    for text in texts:
        current().check()
        words.update(text.split())
        check_limit("blocks", (len(words) - len(_CODES)) // 3, file)
    names = {word: _unsigned(word) for word in words.difference(_CODES)}
    check_limit("blocks", len(set(names.values())), file)
    current().check()
    blocks = in_natural_order(set(names.values()))
    numbers = {name: number for number, name in enumerate(blocks, 1)}
    codes = {word: numbers[name] * (-1 if word[0] == "-" else 1) for word, name in names.items()}
    codes |= _CODES
    return blocks, [np.fromiter(map(codes.__getitem__, text.split()), np.int32) for text in texts]


def _unsigned(word: str) -> str:
    name = word[1:] if word[0] in "+-" and len(word) > 1 else word
    return block_name(name) if name.isdigit() else name


def _genome(record: Record, coded: Ints, blocks: tuple[str, ...], source: Source) -> Genome:
    coded = np.concatenate([[_NEW_LINE], coded, [_LINEAR]])
    is_block = coded < _LINEAR
    is_end = ~is_block & (coded != _NEW_LINE)
    before = np.cumsum(is_block)
    stops, first = np.unique(before[is_end], return_index=True)
    circular = (coded[is_end][first] == _CIRCULAR)[stops > 0]
    bounds = np.concatenate([[0], stops[stops > 0]])
    starts = before[coded == _NEW_LINE].tolist()
    opened: dict[int, Line] = dict(zip(starts, record.lines, strict=False))
    sequences = sequence_names([opened.get(begin) for begin in bounds[:-1].tolist()])
    order = coded[is_block].astype(np.int32)
    return Genome(blocks, order, bounds, circular, sequences, origin=source.place(record.index))


def _stray_words(
    records: list[Record], coded: list[Ints], genomes: list[Genome]
) -> list[tuple[Record, str | None, int, str]]:
    """The words that are probably not blocks, each with its record, sequence and line."""
    blocks = genomes[0].blocks
    everywhere = np.logical_and.reduce([genome.copies > 0 for genome in genomes])
    numbered = 2 * sum(name.isdigit() for name in blocks) >= len(blocks)
    causes = {
        number: f"{quoted(name)} {cause}"
        for number, name in enumerate(blocks, 1)
        if not name.isdigit() and (cause := _fault(name, numbered, everywhere[number - 1]))
    }
    found: list[tuple[Record, str | None, int, str]] = []
    for record, codes, genome in zip(records, coded, genomes, strict=True) if causes else ():
        lines = np.cumsum(codes == _NEW_LINE)[codes < _LINEAR]
        places = np.flatnonzero(np.isin(np.abs(genome.order), list(causes)))
        sequences, first = np.unique(genome.sequence_of[places], return_index=True)
        for sequence, place in zip(sequences, places[first], strict=True):
            cause = causes[abs(int(genome.order[place]))]
            found.append(
                (record, genome.sequences[sequence], record.lines[lines[place]].index, cause)
            )
    return found


def _fault(name: str, numbered: bool, everywhere: bool) -> str | None:
    if name.isalnum() and len(name) < 20 and not numbered:
        return None
    if name.endswith(("#", "//")):
        return "could be a name, or a name and a comment. Put a space before a comment."
    if "(" in name and not re.fullmatch(r"[^()]+(\([^()]+\)[^()]*)+", name):
        return (
            "has an opening parenthesis, which means a linear chromosome in some books and a "
            "circular one in others. End each chromosome with $ (linear) or @ (circular)."
        )
    if name[0] in "+-":
        return "is a sign without a block. Write one sign, with no space after it."
    if not any(letter.isalnum() for letter in name):
        return "has no letter or digit, so it is not a block."
    if ">" in name:
        return "has a '>', which belongs at the start of a line."
    if re.fullmatch(r"[ACGTUNacgtun]{20,}|[A-Z*]{50,}", name):
        return "looks like a FASTA sequence. The input is the synteny blocks found in sequences."
    if re.fullmatch(r"\d+[-+]\d*|.*\w[-+]", name):
        return "has a sign after a block. Write each sign before its block, after a space."
    if re.fullmatch(r"[\[{<].*|.*[\]}]", name) and not re.search(r"\w[\[{<].*[\]}]", name):
        return "has a bracket. End each chromosome with $ (linear) or @ (circular)."
    if numbered and not re.fullmatch(r"\d+[._]?\w+", name):
        return "is a stray word among numbered blocks. Put '#' before a comment."
    if numbered and not everywhere:  # Names such as `12a` belong if every genome has them.
        return "is a stray word among numbered blocks."
    return None


def _without_counts(records: list[Record], genomes: list[Genome]) -> list[str]:
    """The names, less a trailing number where that is always the genome's count of blocks or of
    chromosomes. In `>Genome 1` and `>Genome 2` the number is part of the name."""
    names = [re.sub(r"\t\s*\d+$", "", record.name).strip() for record in records]
    short = []
    for name, genome in zip(names, genomes, strict=True):
        counted = re.fullmatch(r"(.*[^\s#])[ ,]([0-9]{1,9})", name)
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
