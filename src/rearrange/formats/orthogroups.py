"""Which genes belong together: OrthoFinder's `Orthogroups.tsv`, `N0.tsv` or `Orthogroups.txt`, or
any table with the genes of a group on one row, or on rows that share the group's name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import islice

import numpy as np
from attrs import evolve

from rearrange.errors import InputError, a_few
from rearrange.formats.cells import rows
from rearrange.formats.placements import BLANKS, MarkerOrder
from rearrange.formats.source import Source, quoted
from rearrange.genomes.genome import Genome
from rearrange.genomes.names import Names
from rearrange.interfaces.budget import current

_HEADING = re.compile(r"#?\s*(orthogroups?|hog|og|group|family|cluster)([ _]?id)?", re.I)
_BETWEEN_GENES = re.compile(r"[\s,;]+")
_DRESSING = re.compile(
    r"^(?:.*\||(?:gene|transcript|m?rna|cds|protein)[-:_])|(?:\.[tp]?\d+|\.p|-[RP][A-Z]|_[TP]\d+)+$",
    re.I,
)
"""What tools put around a gene's name: a prefix, a version, the number of an isoform."""
_SEVERAL = -1

Cells = dict[str, tuple[int, int]]
"""The row and the column of each gene. The row is `_SEVERAL` if the gene has more than one."""


class Orthogroups:
    """A table of orthologues. `matched` takes each genome in turn, and then `named` takes all."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._rows = _table(source)
        self._columns: dict[int, set[str]] = {}
        """The genomes whose genes were found in each column."""
        self._claims: dict[str, str] = {}
        self._numbers = tuple(map(str, range(len(self._rows))))

    def matched(self, name: str, genes: Genome) -> Genome:
        """A genome with the number of its row for each gene, and without the genes in none."""
        header = self._rows[0]
        heading = Names(map(_bare, header)).get(name)
        own = self._cells([list(map(_bare, header)).index(heading)]) if heading else {}
        aliases = dict(zip(genes.blocks, genes.blocks, strict=True))
        aliases |= genes.aliases if isinstance(genes, MarkerOrder) else {}
        found = _looked_up(aliases, own)
        if not found:
            found = _looked_up(aliases, self._all_cells)
            self._claim(name, found)
        if not found:
            listed = own or islice(self._all_cells, len(header), len(header) + 3)
            raise InputError(
                f"{genes.origin}: none of these genes, such as {a_few(genes.blocks[:3])}, is in "
                f"{self._source.name}, which has names such as {a_few(islice(listed, 3))}."
            )
        row_of: dict[str, int] = {}
        for gene, row, column in found.values():
            row_of[gene] = row if row_of.get(gene, row) == row else _SEVERAL
            self._columns.setdefault(column, set()).add(name)
        table = np.array([0, *(row_of.get(gene, _SEVERAL) + 1 for gene in genes.blocks)], np.int32)
        order = table[np.abs(genes.order)] * np.sign(genes.order)
        grouped = evolve(genes, blocks=self._numbers, order=order).keeping(order != 0)
        if isinstance(grouped, MarkerOrder):
            return evolve(grouped, aliases={}, ungrouped=len(order) - len(grouped.order))
        return grouped

    def named(self, genomes: Mapping[str, Genome]) -> dict[str, Genome]:
        """The genomes, with each row called by its group's name, or else by its first gene."""
        column = self._label_column()
        labels = [
            row[column]
            if column is not None and column < len(row) and _genes(row[column])
            else next((gene for cell in row for gene in _genes(cell)), "")
            for row in self._rows
        ]
        names = tuple(dict.fromkeys(labels))
        numbers = {name: number for number, name in enumerate(names, 1)}
        table = np.array([0, *map(numbers.__getitem__, labels)], np.int32)
        return {
            name: evolve(g, blocks=names, order=table[np.abs(g.order)] * np.sign(g.order))
            for name, g in genomes.items()
        }

    def _label_column(self) -> int | None:
        free = [column for column in range(len(self._rows[0])) if column not in self._columns]
        if headed := [column for column in free if _HEADING.fullmatch(self._rows[0][column])]:
            return headed[0]
        values = {
            column: {row[column] if column < len(row) else "" for row in self._rows[1:]}
            for column in free[:3]
        }
        full = [column for column, found in values.items() if all(map(_genes, found))]
        shared = any(len(genomes) > 1 for genomes in self._columns.values())
        # Where each genome has its own column, rows are groups, so only a distinct label will do.
        full = [column for column in full if shared or len(values[column]) == len(self._rows) - 1]
        return max(full, key=lambda column: len(values[column]), default=None)

    @cached_property
    def _all_cells(self) -> Cells:
        return self._cells(range(max(map(len, self._rows))))

    def _cells(self, columns: Iterable[int]) -> Cells:
        cells: Cells = {}
        for column in columns:
            current().check()
            for number, row in enumerate(self._rows):
                for gene in _genes(row[column]) if column < len(row) else ():
                    if cells.setdefault(gene, (number, column))[0] != number:
                        cells[gene] = _SEVERAL, column
        return cells

    def _claim(self, name: str, found: Iterable[str]) -> None:
        rivals = [gene for gene in found if self._claims.setdefault(gene, name) != name]
        if rivals:
            raise InputError(
                f"{self._source.name}: the gene {quoted(rivals[0])} could be of {name} or of "
                f"{self._claims[rivals[0]]}. Head each column with the name of its genome."
            )


def _table(source: Source) -> list[list[str]]:
    """The rows, from the header on if there is one."""
    opening = [line for line in source.lines[:200] if line and line[0] != "#"]
    if opening and all(re.match(r"[^\s,;]+: ", line) for line in opening[-3:]):
        return [list(line.partition(": ")[::2]) for line in source.lines if ": " in line]
    counts = Counter({each: sum(each in line for line in opening) for each in "\t;, "})
    delimiter = next((each for each in counts if 2 * counts[each] > len(opening)), None)
    if delimiter is None:
        raise source.error(0, "this is no table of orthologues, which has two columns or more.")
    table = [row for _, row in rows(source, delimiter)]
    starts = (at for at, row in enumerate(table) if sum(map(bool, row)) > 1)
    begin = next(
        (at for at in starts if table[at][0][:1] != "#" or _HEADING.fullmatch(table[at][0])), 0
    )
    return [table[begin], *(row for row in table[begin + 1 :] if row[0][:1] != "#")]


def _genes(cell: str) -> list[str]:
    genes = _BETWEEN_GENES.split(cell) if " " in cell or "," in cell or ";" in cell else [cell]
    return [gene for gene in genes if len(gene) > 4 or gene.strip("-").casefold() not in BLANKS]


def _bare(heading: str) -> str:
    """OrthoFinder heads a column with the name of a protein file, less its last extension."""
    return re.sub(r"([._](pep|proteins?|prot|aa|faa|all|longest))+$", "", heading, flags=re.I)


def _looked_up(aliases: Mapping[str, str], cells: Cells) -> dict[str, tuple[str, int, int]]:
    """For each name in the table that means a gene: the gene, the row and the column.

    Names are stripped of their dressing only if few match as they are.
    """
    exact = {name: (gene, *cells[name]) for name, gene in aliases.items() if name in cells}
    if 10 * len(exact) >= min(len(cells), len(set(aliases.values()))):
        return exact
    genes: dict[str, str | None] = {}
    for name, gene in aliases.items():
        key = _undressed(name)
        genes[key] = gene if genes.get(key, gene) == gene else None
    loose = {
        name: (meant, *cell)
        for name, cell in cells.items()
        if (meant := genes.get(_undressed(name)))
    }
    return loose | exact


def _undressed(name: str) -> str:
    """OrthoFinder writes `_` for the characters that Newick reserves."""
    return re.sub(r"[:(),]", "_", _DRESSING.sub("", name))
