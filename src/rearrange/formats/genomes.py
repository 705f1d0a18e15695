"""Read genomes in whichever format they are."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np
from attrs import evolve

from rearrange.errors import InputError
from rearrange.formats import coordinates, gff, sibelia
from rearrange.formats.context import Context
from rearrange.formats.orders import parse_orders
from rearrange.formats.records import excluding, patterns_of, read_names, regrouped, without_faults
from rearrange.formats.source import Readable, Source
from rearrange.formats.tables import parse_table
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree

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


def read_genomes(
    path: Readable,
    *,
    circular: bool = False,
    names: "Readable | Mapping[str, str] | None" = None,
    exclude: str | Iterable[str] = (),
    pick: str | Sequence[str] | None = None,
    tree: Tree | None = None,
) -> dict[str, Genome]:
    """Read a file of genomes, or standard input for `-`. The content tells the format.

    `circular` closes every chromosome. `names` maps records to genome names, and so renames and
    groups them. `exclude` drops the sequences whose names match a pattern such as `*_random`.
    `pick` and `tree` say which genomes will be used, so that a fault in another does not matter.
    """
    source, context = Source.of(path), Context.of(pick, tree)
    genomes = _parse(source, context)
    if not (context.faults or any(len(genome.order) for genome in genomes.values())):
        raise source.error(0, "there are no blocks in this file.")
    if names is not None and not isinstance(names, Mapping):
        records = dict.fromkeys([*genomes, *(record for record, _ in context.faults)])
        names = read_names(Source.of(names), records)
    patterns = patterns_of(exclude)
    genomes = excluding(without_faults(genomes, context, names or {}, patterns), patterns)
    if names is not None:
        genomes = regrouped(genomes, names)
    if circular:
        return {name: evolve(g, circular=np.ones_like(g.circular)) for name, g in genomes.items()}
    return genomes


def parse_genomes(text: str, *, circular: bool = False) -> dict[str, Genome]:
    """Read genomes from text in any of the formats of `read_genomes`."""
    return read_genomes(Source("the text", text), circular=circular)


def from_permutation(
    permutation: str | Iterable[int], *, circular: bool = False
) -> dict[str, Genome]:
    """The genome `source`, as written, and the genome `target`, with its blocks in order."""
    text = permutation if isinstance(permutation, str) else " ".join(map(str, permutation))
    try:
        written = Source(
            "the permutation", ">source\n" + " ".join(text.strip("[] ").replace(",", " ").split())
        )
        source = read_genomes(written, circular=circular)["source"]
    except InputError as error:
        raise InputError(re.sub(r", line \d+", "", str(error), count=1)) from None
    size = len(source.blocks)
    order = np.arange(1, size + 1, dtype=np.int32)
    closed = np.array([source.circular.all()])
    return {"source": source, "target": Genome(source.blocks, order, np.array([0, size]), closed)}


def _parse(source: Source, context: Context) -> dict[str, Genome]:
    filled = ((index, line) for index, line in enumerate(source.lines) if line)
    opening = [(index, line[:2000]) for index, line in islice(filled, 200)]
    if not opening:
        raise source.error(0, "the file is empty.")
    if any(sibelia.HEADER.match(line) for _, line in opening):
        return sibelia.parse_sibelia(source, context)
    features = (gff.FEATURE.match(line) for line in source.lines)
    if (
        feature := next(
            filter(None, islice(features, 100_000 if "##" in source.text[:99] else 200)), None
        )
    ) and gff.holds_blocks(feature):
        return gff.parse_gff_blocks(source, context)
    for index, line in opening:
        if re.match(r"#\s*busco id", line, re.I):
            raise source.error(index, "this is a BUSCO table, which has genes and no blocks.")
        if re.match(r"#?\s*id\s+chr\w*\s+start\w*\s+len", line, re.I):
            raise source.error(index, f"these are coordinates side by side. Save them as {_TABLE}.")
    headed = any(line.startswith((">", '">')) for line in source.lines)
    for tool, pattern in _PAIRWISE.items() if not headed or "MER" in source.text[:2000] else ():
        for index, line in opening:
            if re.match(pattern, line) and not (
                tool == "JCVI anchors" and parse_table(source, context)
            ):
                raise source.error(
                    index,
                    f"this is {tool} output, which pairs genomes and has no blocks common to "
                    f"all. Make such blocks, and save them as {_TABLE}.",
                )
    if headed:
        first = next(
            index for index, line in enumerate(source.lines) if line.startswith((">", '">'))
        )
        below = (
            line for line in islice(source.lines, first, None) if line and line[0] not in ">#/"
        )
        if coordinates.LOCATION.match(next(below, "")[:2000]):
            return coordinates.parse_coordinates(source, context)
        return parse_orders(source, context)
    if (genomes := parse_table(source, context)) is not None:
        return genomes
    index, line = opening[0]
    if line.startswith("(") or line.upper().startswith("#NEXUS"):
        raise source.error(index, "this looks like a tree, which goes after --tree.")
    if re.fullmatch(
        r"[^,;\s]+([,;:\s]+[-+]?[0-9]+){3,}[,;\s$|@)]*", opening[-1][1][:200].rstrip("-+")
    ):
        raise source.error(
            opening[-1][0],
            "this looks like a block order. Put '>' before each name, as in '>human,1,-3,2'.",
        )
    raise source.error(
        index,
        "the format is not known. Genomes are block orders under '>name' lines, block "
        f"coordinates under '>block' lines, blocks_coords.txt, ntSynt output, or {_TABLE}.",
    )
