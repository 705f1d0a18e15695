"""Tables with a row for each copy of a block or marker: with named columns, or as ntSynt's."""

import re
from collections.abc import Iterator, Mapping
from operator import itemgetter

from attrs import evolve

from rearrange.formats.cells import first_rows, rows
from rearrange.formats.context import Context
from rearrange.formats.placements import BLANKS, STRANDS, Placement, assemble, position
from rearrange.formats.source import Source, block_name, quoted
from rearrange.genomes.genome import Genome

STATUSES = frozenset(["complete", "single", "duplicated", "fragmented", "interspaced", "missing"])
"""What BUSCO and compleasm say of a gene."""
ONE_GENOME = (
    "Put a file for each genome in one folder, named after the genome, and give the folder."
)

_FIELDS = ("genome", "chromosome", "block", "start", "end", "strand")
_COLUMNS = {
    "genome": ["genome", "species organism taxon assembly strain sample"],
    "chromosome": ["chromosome", "chrom chr sequence seq seqnames scaffold contig replicon"],
    "block": ["block", "syntenyblock", "marker", "busco orthogroup og hog", "gene", "name id"],
    "start": ["start", "begin beg from chromstart chrbeg chrstart genestart"],
    "end": ["end", "stop to chromend chrend geneend"],
    "strand": ["strand", "orientation sign direction"],
    "status": ["status"],
}
"""The headings of each column, the best first."""
_NTSYNT = dict(zip(_FIELDS, (1, 2, 0, 3, 4, 5), strict=True))
_UNNAMED = "A table without a header is read as ntSynt's; otherwise, name its columns."
_MOST_ORGANELLE_GENES = 200
"""So few genes are blocks as they stand: one that has moved is an event, and no mistake."""


def parse_table(source: Source, context: Context, genome: str | None) -> dict[str, Genome] | None:
    """The genomes of a table, or None if the text is no such table. `genome` is the name for a
    table that has no column of genomes."""
    near_miss = None
    for index, delimiter, cells in first_rows(source):
        columns = _named_columns(cells[:100], index, source, context)
        if {"chromosome", "block", "start", "end"} <= columns.keys():
            return _headed(source, context, genome, (index, delimiter, cells), columns)
        if genome is None and _is_ntsynt(cells) and not near_miss:
            found = table_rows(source, delimiter, index, _NTSYNT, None, None, False)
            return assemble(_numbered_blocks(found, source), source, context)
        if {"busco", "status"} <= set(map(_word, cells[:2])):
            raise source.error(
                index, "this BUSCO table has no coordinates. Run BUSCO with `-m genome`."
            )
        if len(columns) >= 3 and not near_miss and (delimiter != " " or len(cells) < 9):
            needed = _FIELDS if genome is None else _FIELDS[1:-1]
            absent = ", ".join(name for name in needed if name not in columns)
            near_miss = source.error(index, f"the table has no column named {absent}.")
    if near_miss:
        raise near_miss
    return None


def _headed(
    source: Source,
    context: Context,
    genome: str | None,
    header: tuple[int, str, list[str]],
    columns: dict[str, int],
) -> dict[str, Genome]:
    index, delimiter, cells = header
    unit = _word(cells[columns["block"]])
    is_busco = unit == "busco" or (unit == "gene" and "status" in columns)
    markers = context.markers or unit not in ("block", "syntenyblock")
    if "genome" not in columns and genome is None:
        if is_busco:
            raise source.error(index, f"this is the BUSCO table of one genome. {ONE_GENOME}")
        raise source.error(
            index, f"the table has no column named genome, so it is of one. {ONE_GENOME}"
        )
    if "strand" not in columns and not markers:
        raise source.error(
            index,
            "the table has no column named strand. If its rows are markers, from which blocks "
            "are to be built, name their column marker.",
        )

    def found() -> Iterator[Placement]:
        return table_rows(source, delimiter, index + 1, columns, cells, genome, markers)

    if markers and not (context.markers or is_busco or genome):
        few = (
            len(source.lines) < 100_000
            and len({row[3] for row in found()}) <= _MOST_ORGANELLE_GENES
        )
        markers = not (few and "strand" in columns)
    genomes = assemble(found(), source, context, first_base=int(is_busco), markers=markers)
    if markers or "marker_names" not in cells:
        return genomes
    # The table is that of `rearrange blocks`.
    block, names = columns["block"], cells.index("marker_names")
    listing = (row for _, row in rows(source, delimiter, index + 1) if any(row[names : names + 1]))
    members = {block_name(row[block]): tuple(row[names].split(",")) for row in listing}
    known = {name: members.get(name, ()) for each in genomes.values() for name in each.blocks}
    return {name: evolve(each, markers=known) for name, each in genomes.items()}


def _word(heading: str) -> str:
    word = re.sub(r"[\W_]", "", heading.casefold())
    return re.sub(r"(?<=\w\w)(id|name|number|no|pos|position|bp)$", "", word)


def _named_columns(
    cells: list[str], index: int, source: Source, context: Context
) -> dict[str, int]:
    """Where each column is."""
    words = list(map(_word, cells))
    places = {}
    for column, ranks in _COLUMNS.items():
        ranks = ["gene", *ranks] if column == "block" and context.genes else ranks
        matching = ([at for at, word in enumerate(words) if word in r.split()] for r in ranks)
        if best := next(filter(None, matching), None):
            places[column] = best
    for column, found in places.items():
        if len(found) > 1 and {"chromosome", "block", "start", "end"} <= places.keys():
            rivals = " and ".join(repr(cells[place]) for place in found)
            raise source.error(index, f"the columns {rivals} could each be the {column}.")
    return {column: found[0] for column, found in places.items()}


def _is_ntsynt(cells: list[str]) -> bool:
    return (
        len(cells) >= 6
        and all(cells[place][:1].isdigit() for place in (3, 4))
        and position(cells[1].lstrip("+-")) < 0
        and cells[1].casefold() not in STATUSES
        and cells[5] in STRANDS
    )


def _numbered_blocks(placements: Iterator[Placement], source: Source) -> Iterator[Placement]:
    for row in placements:
        if not row[3][:1].isdigit():
            raise source.error(row[0], f"{quoted(row[3])} is not a block number. {_UNNAMED}")
        yield row


def table_rows(
    source: Source,
    delimiter: str,
    begin: int,
    columns: Mapping[str, int],
    header: list[str] | None,
    genome: str | None,
    markers: bool,
) -> Iterator[Placement]:
    """The rows from the line `begin` on. Markers that were not found have no place, and no row."""
    needed = max(columns[name] for name in _FIELDS if name in columns) + 1
    # A column that is absent reads one of two cells that are put at the end of each row.
    fields = itemgetter(*(columns.get(name, -2 if name == "genome" else -1) for name in _FIELDS))
    stand_ins = [genome or "", ""]
    has_status = "status" in columns
    for index, cells in rows(source, delimiter, begin):
        if cells == header:
            continue
        if cells[0][:1] == "#":
            if markers or not any(cells[needed - 1 :]):
                continue
            raise source.error(
                index, "this could be a comment or a row. Remove the '#' or the row."
            )
        if header and any(cells[len(header) :]) and not has_status:
            raise source.error(index, "the row has more cells than the header.")
        short = needed - len(cells)
        name, sequence, block, start, end, strand = fields(cells + [""] * short + stand_ins)
        if markers and not start.isdigit() and _is_unplaced(cells, sequence, start, end):
            continue
        if short > 0 and not (name and (end or not markers)):
            raise source.error(index, f"the row has {len(cells)} cells, and {needed} are needed.")
        if has_status and ":" in sequence:  # Some versions of BUSCO add the region searched.
            sequence = re.sub(r":\d+-\d+$", "", sequence)
        yield index, name, sequence, block, start, end, strand


def _is_unplaced(cells: list[str], *place: str) -> bool:
    is_missing = any(cell.casefold() == "missing" for cell in cells[:3])
    return is_missing or all(cell.casefold() in BLANKS or cell == "-" for cell in place)
