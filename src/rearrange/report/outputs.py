"""The tables, regions and report of a run folder."""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from rearrange.formats.orders import format_orders
from rearrange.formats.tsv import cell
from rearrange.interfaces.table import Table
from rearrange.results.samples import Samples
from rearrange.statistics.regions import Ancestor
from rearrange.storage.files import replacing, write_text

_ROWS_AT_ONCE = 2**16


def write_outputs(samples: Samples, folder: Path) -> bool:
    """Write everything that is made from the draws. False if the time limit cut it short."""
    from rearrange.report.run import run_page

    write_tables(samples, folder)
    report = run_page(samples)
    write_text(folder / "report.html", report.html)
    return report.whole and not samples.statistics.hurried


def write_tables(samples: Samples, folder: Path) -> list[Path]:
    """Write all but the report, and return the paths."""
    paths = [
        _write_table(table, folder / f"{file_name(name)}.tsv")
        for name, table in samples.statistics.items()
    ]
    if not samples.problem.ancestors:
        return paths
    lengths = samples.statistics["branches"].estimates.mean.tolist()
    paths += [folder / "branches.nwk", folder / "regions.txt"]
    write_text(paths[-2], samples.problem.tree.newick(lengths) + "\n")
    taken: set[str] = set()
    with replacing(paths[-1]) as orders:
        for ancestor in samples.reconstructions():
            orders.write(format_orders({ancestor.name: ancestor.regions}).encode())
            if ancestor.reference.has_coordinates:
                name = file_name(ancestor.name, taken)
                (folder / "regions").mkdir(exist_ok=True)
                paths.append(folder / "regions" / f"{name}.bed")
                write_text(paths[-1], "".join(_bed_lines(ancestor)))
    return paths


def file_name(name: str, taken: set[str] | None = None) -> str:
    """The name itself if any file system takes it, or else its plain letters and a checksum."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:80]
    taken = set() if taken is None else taken
    if plain != name or plain.casefold() in taken:
        plain = f"{plain or 'name'}-{zlib.crc32(name.encode()):08x}"
    taken.add(plain.casefold())
    return plain


def _write_table(table: Table, path: Path) -> Path:
    columns = table.all_columns()
    words = [np.array([*map(cell, column.words)], object) for column in columns.values()]
    with replacing(path) as file:
        file.write(_lines([map(cell, columns)]))
        for begin in range(0, len(table), _ROWS_AT_ONCE):
            rows = (column.rows[begin : begin + _ROWS_AT_ONCE] for column in columns.values())
            file.write(_lines(zip(*map(np.take, words, rows), strict=True)))
    return path


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _bed_lines(ancestor: Ancestor) -> Iterator[str]:
    """BED6 in the order of the reference, with a line for each run that a region shares with it."""
    reference = ancestor.reference
    region, first, _, sign = ancestor.segments[np.argsort(ancestor.segments[:, 1])].T
    sequences = np.array(reference.genome.sequences, object)[reference.genome.sequence_of[first]]
    starts, ends = reference.spans[first, 0], np.maximum.reduceat(reference.spans[:, 1], first)
    for sequence, start, end, number, way in zip(
        sequences, starts.tolist(), ends.tolist(), region.tolist(), sign.tolist(), strict=True
    ):
        yield f"{cell(sequence)}\t{start}\t{end}\tregion{number + 1}\t0\t{'-+'[way > 0]}\n"
