"""The files of a run folder that are made from its draws. Each says if they have not converged."""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from rearrange.formats.orders import format_orders
from rearrange.formats.tsv import cell
from rearrange.genomes.genome import Genome
from rearrange.interfaces.table import NOT_CONVERGED, Column
from rearrange.report.annotations import annotated_newick, branches_newick, itol_datasets
from rearrange.report.bed import Bed
from rearrange.results.samples import Samples
from rearrange.statistics.root import root_branch
from rearrange.statistics.sheets import sheets
from rearrange.storage.files import replacing, write_text

_ROWS_AT_ONCE = 2**16


def write_outputs(samples: Samples, folder: Path) -> bool:
    """Write everything that is made from the draws. False if the time limit cut it short."""
    from rearrange.report.run import run_page

    write_tables(samples, folder)
    report = run_page(samples)
    write_text(folder / "report.html", report.html)
    return report.whole and not samples.statistics.hurried


def write_tables(samples: Samples, folder: Path) -> None:
    """Write all but the report."""
    taken: set[str] = set()
    for name in sheets(samples.problem):
        _write_table(samples.sheet(name), folder / f"{file_name(name, taken)}.tsv")
    for name, table in samples.statistics.items():
        _write_table(table.all_columns(), folder / f"{file_name(name, taken)}.tsv")
    for name, text in _texts(samples):
        (folder / name).parent.mkdir(exist_ok=True)
        write_text(folder / name, text)


def _texts(samples: Samples) -> Iterator[tuple[str, str]]:
    """The name and the content of each file that is not a table."""
    problem, regions = samples.problem, samples.regions
    if len(problem.tree) > 2:
        yield "branches.nwk", branches_newick(samples)
        yield "annotated.nhx", annotated_newick(samples)
        yield from ((f"itol/{name}.txt", text) for name, text in itol_datasets(samples).items())
    if problem.ancestors:
        yield "regions.txt", _orders(samples, regions)
        yield "ancestors.txt", _orders(samples, samples.representatives)
    if samples.survey.reference.has_coordinates:
        yield from _beds(samples, regions)


def _orders(samples: Samples, genomes: Mapping[str, Genome]) -> str:
    root, comments = samples.problem.tree.names[0], []
    if not samples.converged:
        comments.append(f"# The run has {NOT_CONVERGED}, so these ancestors may be wrong.\n")
    if root in genomes and root_branch(samples.problem):
        comments.append(
            f"# {root} is a root with two children, which the genomes do not determine.\n"
        )
    return "".join(comments) + format_orders(genomes)


def _beds(samples: Samples, regions: Mapping[str, Genome]) -> Iterator[tuple[str, str]]:
    problem, survey, statistics = samples.problem, samples.survey, samples.statistics
    bed = Bed(survey.reference, "" if samples.converged else "_not_converged")
    if problem.has_scenarios:
        hotspots = statistics.get("hotspots")
        yield "hotspots.bed", bed.hotspots(hotspots) if hotspots else ""
    taken: set[str] = set()
    files = {node: file_name(problem.tree.names[node], taken) for node in problem.ancestors}
    for node, genome in zip(samples.focus.selected(problem), regions.values(), strict=True):
        yield f"regions/{files[node]}.bed", bed.chromosomes(genome, "region")
    for node in samples.featured():
        yield f"ancestors/{files[node]}.bed", bed.chromosomes(survey.genomes[node], "chromosome")
        if table := statistics.get("linkage_groups"):
            position = np.searchsorted(problem.ancestors, node)
            supports = table.estimates.mean[table.columns["ancestor"].rows == position]
            groups = bed.linkage_groups(survey.groups[position], supports)
            yield f"linkage_groups/{files[node]}.bed", groups


def file_name(name: str, taken: set[str]) -> str:
    """The name itself if any file system takes it, or else its plain letters and a checksum."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:80]
    if plain != name or plain.casefold() in taken:
        plain = f"{plain or 'name'}-{zlib.crc32(name.encode()):08x}"
    taken.add(plain.casefold())
    return plain


def _write_table(columns: Mapping[str, Column], path: Path) -> None:
    words = [np.array([*map(cell, column.words)], object) for column in columns.values()]
    with replacing(path) as file:
        file.write(_lines([map(cell, columns)]))
        for begin in range(0, len(columns["status"].rows), _ROWS_AT_ONCE):
            rows = (column.rows[begin : begin + _ROWS_AT_ONCE] for column in columns.values())
            file.write(_lines(zip(*map(np.take, words, rows), strict=True)))


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
