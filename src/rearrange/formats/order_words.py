"""Settle, once for a file of block orders, what separates its blocks and what marks an end.

Each step rewrites the lines, until they are words and marks with spaces between them. A line that
does not fit what was settled is a fault of its genome.
"""

import re
from collections.abc import Callable, Iterator

from rearrange.formats.order_records import MARKS, Line, Record
from rearrange.formats.source import quoted

Complain = Callable[[Record, int, str], None]
"""Takes the record, the index of the line and the cause."""

_LETTER = re.compile(r"[^\W\d]")
_LABEL = re.compile(r'"?([^\W\d][^\s,;:"]*:?|\w+:)"?[\s,;]+(?=\S)')
_SEQUENCE_LABEL = re.compile(
    r"(?i:chr|chromosome|scaffold|contig|plasmid)[_-]?(\d\w*|[XYZWM]|[IVX]+)|.*:"
)
_SHAPES = {"s": "$", "l": "$", "linear": "$", "c": "@", "circular": "@"}
_EDGE = MARKS + ' \t,;"'
_BETWEEN = r"[^\s,;$|@)\"]"


def has_letters(text: str) -> bool:
    """Whether any block in a text could be a name. Quick on a long line of numbers."""
    return bool(_LETTER.search(re.sub(r"[-+0-9 \t,]+", "", text)))


def settle(records: list[Record], complain: Complain) -> None:
    """Put spaces, and nothing else, between the words and marks of each line."""
    _take_labels(records, complain)
    named = any(has_letters(line.text) for _, line in _lines(records))
    for _, line in _lines(records):
        line.text = _unquoted(line.text)
    _settle_semicolons(records, complain)
    _check_comments(records, named, complain)
    if named:
        _settle_spaces(records, complain)
    else:
        _check_commas(records, complain)
    for _, line in _lines(records):
        line.text = line.text.replace(",", " ")
    if named:
        _settle_marks(records, complain)
        _check_numbers(records, complain)
    else:
        for _, line in _lines(records):
            line.text = _spaced(line.text)
    for record in records:
        record.lines = [line for line in record.lines if line.text]


def _lines(records: list[Record]) -> Iterator[tuple[Record, Line]]:
    return ((record, line) for record in records for line in record.lines)


def _spaced(text: str) -> str:
    for mark in MARKS:
        text = text.replace(mark, f" {mark} ")
    return text.strip()


def _unquoted(text: str) -> str:
    """Quotes around a part of a line hold a name together. Others are a spreadsheet's."""
    if '"' in text and not re.fullmatch(r'"[^"]*"[\s,;]*', text):
        name = r'"([-+]?[^\W\d][\w()]*(?: [\w()]+)+|[-+]?\d+[^\W\d]\w*(?: \w+)+)"'
        text = re.sub(name, lambda found: found[1].replace(" ", "_"), text)
    return text.replace('"', " ").strip()


def _take_labels(records: list[Record], complain: Complain) -> None:
    """Where a word leads every chromosome, it is its name (`chr_1`) or its shape (`s` or `c`)."""
    labels: list[tuple[Record, Line, str, str]] = []
    numbered = True
    for record in records:
        begins = True
        for line in record.lines:
            found = _LABEL.match(line.text)
            if begins and not found:
                return
            rest = line.text[found.end() :] if found else line.text
            if found and (begins or not has_letters(rest) or _is_plain_label(found[1])):
                labels.append((record, line, found[1], rest))
            numbered = numbered and not has_letters(rest)
            begins = line.text.rstrip(' \t,"')[-1] in MARKS + ";"
    shapes = all(label.casefold() in _SHAPES for *_, label, _ in labels)
    if numbered:
        are_labels = any(re.search(r"\d", rest) for *_, rest in labels)
    else:
        are_labels = all(_is_plain_label(label) for *_, label, _ in labels) and not (
            shapes and any(re.search(r"(?<![\w.])[^\W\d](?![\w.])", rest) for *_, rest in labels)
        )
    if are_labels:
        _apply_labels(labels, shapes, complain)


def _is_plain_label(word: str) -> bool:
    return word.casefold() in _SHAPES or bool(_SEQUENCE_LABEL.fullmatch(word))


def _apply_labels(
    labels: list[tuple[Record, Line, str, str]], shapes: bool, complain: Complain
) -> None:
    label_of = {id(line): label.rstrip(":") for _, line, label, _ in labels}
    for _, line, _, rest in labels:
        line.text = rest
    for record in {id(record): record for record, *_ in labels}.values():
        label = ""
        for line, following in zip(record.lines, [*record.lines[1:], None], strict=True):
            if id(line) in label_of:
                label = label_of[id(line)]
                line.title = line.title if shapes else label
            if following is not None and id(following) not in label_of:
                continue
            last, mark = (
                line.text.rstrip(' \t,;"')[-1:],
                _SHAPES[label.casefold()] if shapes else "$",
            )
            if last not in MARKS:
                line.text = f"{line.text.rstrip(' ,;')} {mark}"
                if following is not None and not shapes and label_of[id(following)] == label:
                    cause = (
                        f"the label {quoted(label)} is repeated, so this line could continue a "
                        "chromosome or begin one. End each chromosome with $ or @."
                    )
                    complain(record, following.index, cause)
            elif shapes and (last in "@)") != (mark == "@"):
                cause = f"{quoted(label)} and {quoted(last)} differ on whether this is a circle."
                complain(record, line.index, cause)


def _settle_semicolons(records: list[Record], complain: Complain) -> None:
    """`;` separates blocks where nothing else does. Otherwise it ends chromosomes, as in GRIMM."""
    lines = [(record, line) for record, line in _lines(records) if ";" in line.text]
    cells = [cell.strip(_EDGE) for _, line in lines for cell in line.text.split(";")]
    several = [cell for cell in cells if re.search(rf"{_BETWEEN}[\s,]+{_BETWEEN}", cell)]
    spaced_names = 2 * len(several) < sum(map(bool, cells)) and all(
        has_letters(cell) and not re.search(r"[\t,]|\s[-+]", cell) for cell in several
    )
    padded = any(record.header.rstrip().endswith(";") for record in records)
    if not several or spaced_names or padded:
        for _, line in lines:
            line.text = line.text.replace(";", ",")
        return
    other = any("$" in line.text or "|" in line.text for _, line in _lines(records))
    for record, line in lines:
        if other and re.search(rf"{_BETWEEN}[\s,]*;(?![\s;]*+[$|@)])", line.text):
            cause = "';' could end a chromosome or separate blocks. End each chromosome with $."
            complain(record, line.index, cause)
        line.text = re.sub(r";[\s;]*([$|@)]?)", lambda found: f" {found[1] or '$'} ", line.text)


def _check_commas(records: list[Record], complain: Complain) -> None:
    for record, line in _lines(records):
        if (
            "," in line.text
            and re.search(r"\d\s*,[\s,]*[-+]?\d", line.text)
            and re.search(r"\d\s+[-+]?\d", line.text)
        ):
            cause = (
                "both commas and spaces separate numbers here, so a comma could end a chromosome "
                "or be part of a number. Use one of them, and end each chromosome with $ or @."
            )
            complain(record, line.index, cause)


def _settle_spaces(records: list[Record], complain: Complain) -> None:
    """Where tabs or commas separate the blocks, a space is part of a name: `control region`."""
    loose = re.compile(r"(?<!\S)[$|@)]|[$|@](?!\S)")
    cells = {
        id(line): [cell.strip() for cell in re.split(r"[\t,]", loose.sub(r",\g<0>,", line.text))]
        for _, line in _lines(records)
        if re.search(rf"[^\s,$|@] *[\t,][\s,]*{_BETWEEN}", line.text)
    }
    spaced = {cell for row in cells.values() for cell in row if " " in cell}
    if not spaced:
        return
    alone = {cell.lstrip("+-") for row in cells.values() for cell in row}
    names = {
        cell.lstrip("+-")
        for cell in spaced
        if not re.search(r" [-+]|^[-+] ", cell)
        and not all(word.lstrip("+-") in alone for word in cell.split())
    }
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    within = re.compile(rf"(?<![^\s,+-])(?:{longest_first})(?![^\s,$|@)])")
    for record, line in _lines(records):
        row = cells.get(id(line))
        if row is None:
            line.text = within.sub(lambda found: "_".join(found[0].split()), line.text)
            continue
        for cell in row:
            if cell in spaced and cell.lstrip("+-") not in names:
                cause = (
                    f"{quoted(cell)} could be one block or several, as tabs or commas separate "
                    "the others. Use one separator throughout."
                )
                complain(record, line.index, cause)
        line.text = " ".join("_".join(cell.split()) for cell in row)


def _check_comments(records: list[Record], named: bool, complain: Complain) -> None:
    """Refuse a comment that may have taken the rest of a chromosome with it."""
    for record, line in _lines(records):
        if not line.after or line.text.rstrip(" \t,")[-1:] in MARKS:
            continue
        written = line.after.split()[0]
        if named and re.match(r"#\d", written):
            written = f"{line.text.replace(',', ' ').split()[-1]} {written}"
        elif written[0] in "#/" or not (
            named or re.search(r"\d(#|//).*\d(#|//)|[$@]$", line.after)
        ):
            continue
        cause = (
            f"{quoted(written)} could be a name, or a block and a comment. Write a name without "
            "spaces and with a letter first, and a comment with a space on each side of its '#'."
        )
        complain(record, line.index, cause)


def _settle_marks(records: list[Record], complain: Complain) -> None:
    """A mark within a word ends a chromosome if blocks stand on both sides, as in `cob|-nad1`.
    In `cox1|A` and `trnS(AGN)` it is part of the name."""
    words = {word for _, line in _lines(records) for word in line.text.split()}
    marked = {word for word in words if re.search(r"[$|@)]", word)}
    alone = {word.strip(MARKS).lstrip("+-") for word in words}
    other_marks = any(word[-1] in "$@" for word in marked)
    bars_are_letters = other_marks or all(
        "|" in word.strip("|") for word in words if word.strip(MARKS)
    )
    rewritten, doubtful = {}, set()
    for word in marked:
        protected = re.sub(r"(?<=\w)(\([\w.+-]+)\)", "\\1\0", word)
        parts = re.split(r"[$|@)]+", inner := protected.strip(MARKS))
        unsigned = [part.lstrip("+-").replace("\0", ")") for part in parts]
        are_blocks = all(name in alone or name.isdigit() for name in unsigned)
        if not (are_blocks or all(part[0] in "+-" for part in parts[1:])):
            if not bars_are_letters or re.search(r"[$@)]", inner):
                doubtful.add(word)
            inner = protected.rstrip("$@)") if other_marks else inner
            protected = protected.replace(inner, inner.replace("|", "\1"))
        rewritten[word] = _spaced(protected).replace("\0", ")").replace("\1", "|")
    for record, line in _lines(records):
        row = line.text.split()
        for word in doubtful.intersection(row):
            cause = (
                f"{quoted(word)} could be one name, or have the end of a chromosome in it. Put "
                "spaces around each end, and write it as $ or @."
            )
            complain(record, line.index, cause)
        line.text = " ".join([rewritten.get(word, word) for word in row])


def _check_numbers(records: list[Record], complain: Complain) -> None:
    """Among gene names, numbers that only ever begin or end lines are counts, not blocks."""
    number = re.compile(r"\d+([./]\d+)?%?")
    rows = [
        (r, line, [w for w in line.text.split() if w not in MARKS]) for r, line in _lines(records)
    ]
    numbers = {w for *_, row in rows for w in row if number.fullmatch(w.lstrip("+-"))}
    if 2 * sum(w in numbers for *_, row in rows for w in row) >= sum(len(row) for *_, row in rows):
        return
    if any(numbers.intersection(row[1:-1]) for *_, row in rows):
        return
    for side, where in ((0, "before"), (-1, "after")):
        found = [
            (r, line, row[side]) for r, line, row in rows if row and number.fullmatch(row[side])
        ]
        if len({id(record) for record, *_ in found}) == len(records):
            for record, line, word in found if any(len(row) > 2 for *_, row in rows) else ():
                cause = (
                    f"the number {word[:20]} {where} the gene names could be a count, a label or "
                    "a block. Remove it, or give the block a name."
                )
                complain(record, line.index, cause)
