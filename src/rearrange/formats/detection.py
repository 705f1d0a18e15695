"""Tell a file's format from its content, and parse it."""

import re
from itertools import islice

from rearrange.formats import coordinates, gff, mauve, sibelia
from rearrange.formats.context import Context
from rearrange.formats.marker_tables import parse_markers
from rearrange.formats.orders import parse_orders
from rearrange.formats.source import Source
from rearrange.formats.tables import ONE_GENOME, parse_table
from rearrange.genomes.genome import Genome

_TABLE = "a table with the columns genome, chromosome, block, start, end and strand"
_PAIRWISE = {
    "MCScanX": r"## Alignment \d+:|# MATCH_SCORE",
    "DAGchainer": r"## alignment \S+ vs",
    "JCVI anchors": r"###$",
    "UCSC chain": r"chain \d+ \S+ \d+ [-+] ",
    "MUMmer delta": r"(NUCMER|PROMER)$",
    "PAF": r"\S+\t\d+\t\d+\t\d+\t[-+]\t\S+(\t\d+){6}",
    "SyRI": r"(\S+\t){10}(SYN|INV|TRANS|NOTAL)(AL)?\t",
}
_ORTHOGROUPS = re.compile(r'"?(Orthogroup|HOG)"?[\t,;]|OG\d{7}: ')
_ORDER = re.compile(r"[^,;\s]+([,;:\s]+[-+]?[0-9]+){3,}[,;\s$|@)]*")

Opening = list[tuple[int, str]]


def parse(source: Source, context: Context, genome: str | None = None) -> dict[str, Genome]:
    """The records of a file. `genome` is the name of a file that may hold just one genome."""
    if kind := gff.feature_kind(source):
        return _parse_gff(kind, source, context, genome)
    filled = ((index, line) for index, line in enumerate(source.lines) if line)
    opening = [(index, line[:2000]) for index, line in islice(filled, 200)]
    if not opening:
        raise source.error(0, "the file is empty.")
    if any(sibelia.HEADER.match(line) for _, line in opening):
        return sibelia.parse_sibelia(source, context)
    if any(mauve.BACKBONE.search(line) for _, line in opening):
        return mauve.parse_backbone(source, context)
    headers = (index for index, line in enumerate(source.lines) if line.startswith((">", '">')))
    first = next(headers, None) if ">" in source.text else None
    if first is None or "MER" in source.text[:2000]:
        _refuse_pairwise(opening, source, context)
    if first is None:
        return _parse_table(opening, source, context, genome)
    if mauve.ENTRY.match(source.lines[first]):
        return mauve.parse_xmfa(source, context)
    below = (line for line in islice(source.lines, first, None) if line and line[0] not in ">#/")
    if coordinates.LOCATION.match(next(below, "")[:2000]):
        return coordinates.parse_coordinates(source, context)
    return parse_orders(source, context)


def _parse_gff(
    kind: str, source: Source, context: Context, genome: str | None
) -> dict[str, Genome]:
    if kind == "blocks":
        return gff.parse_blocks(source, context)
    if genome is None:
        raise source.error(0, f"this is one genome's annotation. {ONE_GENOME} Add --orthogroups.")
    if not context.genes:
        raise source.error(
            0, "this is an annotation. Say with --orthogroups FILE which genes belong together."
        )
    return gff.parse_genes(source, context, genome)


def _refuse_pairwise(opening: Opening, source: Source, context: Context) -> None:
    for tool, pattern in _PAIRWISE.items():
        index = next((index for index, line in opening if re.match(pattern, line)), None)
        if index is not None and not (
            tool == "JCVI anchors" and parse_table(source, context, None)
        ):
            raise source.error(
                index,
                f"this is {tool} output, which pairs genomes and has no blocks common to all. "
                f"Give a folder of markers, or make such blocks and save them as {_TABLE}.",
            )


def _parse_table(
    opening: Opening, source: Source, context: Context, genome: str | None
) -> dict[str, Genome]:
    if (genomes := parse_table(source, context, genome)) is not None:
        return genomes
    index, line = opening[0]
    if line.startswith("(") or line.upper().startswith("#NEXUS"):
        raise source.error(index, "this looks like a tree, which goes after --tree.")
    if line.lstrip('"').startswith("##gff"):
        raise source.error(index, "no line has the nine columns of GFF, with tabs between them.")
    if _ORTHOGROUPS.match(line):
        raise source.error(index, "this is a table of orthologues, which goes after --orthogroups.")
    last, words = opening[-1][0], opening[-1][1][:200].rstrip("-+")
    all_numbers = all(re.fullmatch(r"#.*|[-+\d\s,;]+", line) for _, line in opening)
    if genome is None and all_numbers and len(words.split()) > 6 and opening[0][1][0] == "#":
        raise source.error(
            last, f"these could be coordinates, side by side. Save them as {_TABLE}."
        )
    is_span = len(opening) > 8 and len(re.split(r"[,;\s]+", words)) < 7
    if genome is None and _ORDER.fullmatch(words) and not is_span:
        raise source.error(
            last, "this looks like a block order. Put '>' before each name, as in '>human,1,-3,2'."
        )
    if (genomes := parse_markers(source, context, genome)) is not None:
        return genomes
    raise source.error(
        index,
        "the format is not known. A file of markers is a BUSCO table, BED, GFF3, or the columns "
        "marker, sequence, start and end. A table of orthologues goes after --orthogroups."
        if genome
        else "the format is not known. Genomes are a folder of marker files, block orders under "
        "'>name' lines, block coordinates under '>block' lines, the output of Sibelia, SibeliaZ, "
        f"Mauve or ntSynt, or {_TABLE}.",
    )
