"""GFF: the blocks of SibeliaZ, or the genes of an annotation in GFF3 or GTF."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from attrs import evolve

from rearrange.formats.context import Context
from rearrange.formats.placements import MarkerOrder, Placement, assemble, position
from rearrange.formats.source import Source, quoted
from rearrange.genomes.genome import Genome

_FEATURE = re.compile(
    r"^ *[^#\s][^\t\n]*\t([^\t\n]*)\t([^\t\n]+)(?:\t *\d+ *){2}"
    r"\t[^\t\n]*\t *[-+.?] *\t *[012.] *\t",
    re.M,
)
_BLOCK_TYPES = {"so:0000856", "lcb_copy"}
_BLOCK = re.compile(r'(?:^|[;"\s])id=([^;"\s]+)', re.I)
_REGION = re.compile(r"##sequence-region\s+(\S+)\s+\d+\s+(\d+)")
_COLUMNS = r"\t([^\t\n]*)\t([^\t\n]*)\t[^\t\n]*\t([^\t\n]*)\t[^\t\n]*\t([^\n]*)"
_GENE = re.compile(r"\t(gene|mRNA|transcript)" + _COLUMNS)
_CODING = re.compile(r"\t(CDS)" + _COLUMNS)
_CODING_ATTRIBUTES = re.compile(r"\tCDS\t(?:[^\t\n]*\t){5}([^\n]*)")
_ATTRIBUTE = re.compile(
    r'(?:^"?|; *)(ID|Parent|Name|locus_tag|(?:gene|transcript|protein)_id)[= ]"*([^;"\t]+)'
)


def feature_kind(source: Source) -> str | None:
    """`blocks` or `genes` for a GFF file, and None for another."""
    opening = source.plain[: 20_000_000 if "##" in source.plain[:1000] else 20_000]
    if not (first := _FEATURE.search(opening)):
        return None
    is_block = "sibelia" in first[1].casefold() or first[2].strip().casefold() in _BLOCK_TYPES
    return "blocks" if is_block else "genes"


def parse_blocks(source: Source, context: Context) -> dict[str, Genome]:
    """The sequences of `blocks_coords.gff`. Each is a record, as in Sibelia's own format."""
    regions = (_REGION.match(line) for line in source.lines if line[:2] == "##")
    sizes = {found[1]: position(found[2]) for found in regions if found}
    return assemble(_copies(source), source, context, first_base=1, sizes=sizes or None)


def _copies(source: Source) -> Iterator[Placement]:
    begun = False
    for index, line in enumerate(source.lines):
        cells = list(map(str.strip, line.split("\t")))
        if not line or line[0] == "#" or not (begun := begun or len(cells) > 7):
            continue
        if len(cells) < 9 or not (block := _BLOCK.search(cells[8])):
            raise source.error(index, f"{quoted(line)} is not nine columns with an ID in the last.")
        yield index, cells[0], cells[0], block[1], cells[3], cells[4], cells[6]


def parse_genes(source: Source, context: Context, genome: str) -> dict[str, Genome]:
    """The genes of an annotation, each also known by the names of its transcripts and proteins."""
    text = source.plain
    has_genes = _GENE.search(text) is not None
    parents: dict[str, str] = {}
    owners: dict[str, str] = {}
    places: dict[str, Placement] = {}
    index = at = 0
    for found in (_GENE if has_genes else _CODING).finditer(text):
        index, at = index + text.count("\n", at, found.start()), found.start()
        sequence = text[text.rfind("\n", 0, at) + 1 : at].partition("\t")[0].strip()
        kind, start, end, strand, written = map(str.strip, found.groups())
        if sequence[:1] == "#" or not written:
            continue
        own, parent, names = _names(written, kind)
        places.setdefault(own, (index, genome, sequence, own, start, end, strand))
        parents[own] = parent
        for name in names:
            owners.setdefault(name, own)
    for written in dict.fromkeys(_CODING_ATTRIBUTES.findall(text)) if has_genes else ():
        _, parent, names = _names(written, "CDS")
        for name in names:
            owners.setdefault(name, parent)
    if not places:
        raise source.error(0, "this annotation has no gene, mRNA, transcript or CDS.")
    gene_of = {own: parent if parent in places else own for own, parent in parents.items()}
    genes = (row for own, row in places.items() if gene_of[own] == own)
    aliases = {name: gene_of.get(own, own) for name, own in owners.items()}
    read = assemble(genes, source, context, first_base=1, markers=True)
    return {
        name: evolve(g, aliases=aliases) for name, g in read.items() if isinstance(g, MarkerOrder)
    }


def _names(written: str, kind: str) -> tuple[str, str, list[str]]:
    """A feature's own name, its parent's, and all names that it goes by."""
    found = dict(_ATTRIBUTE.findall(written)) or {"ID": written}  # AUGUSTUS gives a bare name.
    if "%" in written:
        found = {key: unquote(value) for key, value in found.items()}
    gene, transcript = found.get("gene_id", ""), found.get("transcript_id", "")
    parent = found.pop("Parent", "").partition(",")[0]
    own = found.get("ID") or (gene if kind == "gene" else transcript) or parent or written
    return own, parent or (transcript if kind == "CDS" else "") or gene, [own, *found.values()]
