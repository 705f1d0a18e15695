"""A folder with a file for each genome: which files count, and which genome each is named after."""

import logging
import re
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path

from rearrange.errors import InputError, a_few
from rearrange.formats.context import Context
from rearrange.limits import check_limit

_TABLE = re.compile(r"(.+?)\.(tsv|csv|txt|tab|table|bed|gff3?|gtf)(\.gz)?|([^.]+)(\.gz)?", re.I)
_BESIDE = re.compile(
    r"[.~]|__|(readme|license|short_summary|batch_summary|logs?|busco_downloads)(\b|_)", re.I
)
_BUSCO_WORDS = re.compile(
    r"^(run_|full_table[_.-])|([_.-]buscos?)?[_.-]full_table(_busco_format)?", re.I
)


def genome_files(folder: Path, context: Context, others: Collection[Path]) -> dict[str, Path]:
    """The file of each genome. `others` are inputs of the same command, such as the tree.

    A folder within it is a genome if it holds BUSCO's `full_table.tsv`.
    """
    try:
        entries = sorted(path for path in folder.iterdir() if not _BESIDE.match(path.name))
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}.") from None
    taken = {path.resolve() for path in others}
    found: list[tuple[str, Path]] = []
    skipped = []
    for path in (entry for entry in entries if entry.resolve() not in taken):
        if path.is_dir() and (table := _busco_table(path)):
            found.append((path.name, table))
        elif not path.is_dir() and (named := _TABLE.fullmatch(path.name)):
            found.append((named[1] or named[4], path))
        else:
            skipped.append(path.name)
    if not found:
        raise InputError(
            f"{folder} has no file of markers: none ends with .tsv, .csv, .txt, .bed, .gff3 or "
            f".gtf. It has {a_few(skipped) or 'nothing'}."
        )
    if skipped:
        logging.getLogger("rearrange").warning("Not read, in %s: %s.", folder, a_few(skipped))
    check_limit("genomes", len(found), str(folder))
    files: dict[str, Path] = {}
    for name, (_, path) in zip(
        _genome_names([stem for stem, _ in found], context), found, strict=True
    ):
        if files.setdefault(name, path) != path:
            raise InputError(f"{files[name]} and {path} are both named after {name}. Remove one.")
    return files


def _busco_table(folder: Path) -> Path | None:
    tables = [
        path
        for depth in ("", "*/")
        for path in sorted(folder.glob(f"{depth}full_table*.tsv*"))
        if "busco_format" not in path.name
    ]
    if len(tables) > 1:
        raise InputError(f"{folder} has several BUSCO tables: {a_few(map(str, tables))}. Keep one.")
    return tables[0] if tables else None


def _genome_names(stems: list[str], context: Context) -> list[str]:
    """The start of each stem that the user wrote elsewhere, or else the stem without the dotted
    words that end them all, such as `.busco`."""
    short = [_BUSCO_WORDS.sub("", stem) or stem for stem in stems]
    words = [stem.split(".") for stem in short]
    # The `E` of `E.coli` is not a name by itself, and a number is the version of an accession.
    endings = zip(*(reversed(each[1 + (len(each[0]) < 2) :]) for each in words), strict=False)
    shared = len(
        list(takewhile(lambda ends: len(set(ends)) == 1 and not ends[0].isdigit(), endings))
    )
    usual = [".".join(each[: len(each) - shared]) for each in words]
    expected, names = context.expected, []
    for stem, plain, default in zip(stems, short, usual, strict=True):
        cuts = [found.start() for found in re.finditer(r"[._-]", plain)]
        starts = [default, stem, plain, *(plain[:cut] for cut in reversed(cuts))]
        names.append(next((start for start in starts if expected.get(start)), default))
    return [
        name if names.count(name) == 1 else default
        for name, default in zip(names, usual, strict=True)
    ]
