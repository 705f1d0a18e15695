"""Blocks that were built from markers, with an account of what became of each genome's markers."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from attrs import asdict, fields, frozen

from rearrange.arrays import Bools
from rearrange.errors import a_few
from rearrange.formats.orders import format_orders
from rearrange.formats.placements import MarkerOrder
from rearrange.formats.tsv import format_tsv
from rearrange.genomes.genome import Genome

if TYPE_CHECKING:
    import pandas

_HEADER = ("genome", "chromosome", "block", "start", "end", "strand", "marker_names")


@frozen
class Account:
    """What became of one genome's markers. The five numbers after `markers` add up to it."""

    genome: str
    markers: int
    kept: int
    """In a block."""
    repeated: int
    """At several places in this genome."""
    unshared: int
    """In no orthogroup, or a single copy in fewer than half of the genomes."""
    stray: int
    """In no run that a relative shares: misplaced, or on a scaffold with too few."""
    unresolved: int
    """In a piece that is too short in some genome, or that one lacks."""
    missing: int
    """Markers of the blocks that this genome lacks altogether."""
    sequences: int
    """The sequences that hold a block."""
    unplaced: int
    """The sequences with markers that hold none."""

    @classmethod
    def of(
        cls,
        name: str,
        found: Genome,
        used: Genome,
        in_order: Bools,
        common: Bools,
        in_blocks: Bools,
    ) -> Self:
        """The account of a genome as it was `found`, of which `used` is in blocks."""
        copies = found.copies
        ungrouped = found.ungrouped if isinstance(found, MarkerOrder) else 0
        return cls(
            name,
            markers=int((copies > 0).sum()) + ungrouped,
            kept=len(used.order),
            repeated=int((copies > 1).sum()),
            unshared=int(((copies == 1) & ~common).sum()) + ungrouped,
            stray=int(((copies == 1) & common & ~in_order).sum()),
            unresolved=int((in_order & ~in_blocks).sum()),
            missing=int(((copies == 0) & in_blocks).sum()),
            sequences=len(used.sequences),
            unplaced=len(found.sequences) - len(used.sequences),
        )


@frozen(eq=False, repr=False)
class Blocks(Mapping[str, Genome]):
    """Genomes by name, on blocks that were built from markers. Any function takes it as genomes."""

    genomes: dict[str, Genome]
    markers: Mapping[str, tuple[str, ...]]
    """The markers of each block, from its tail to its head."""
    accounts: tuple[Account, ...]
    min_markers: int

    def __getitem__(self, name: str) -> Genome:
        return self.genomes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.genomes)

    def __len__(self) -> int:
        return len(self.genomes)

    def headline(self) -> str:
        """How many blocks there are, of how many markers."""
        markers = sum(map(len, self.markers.values()))
        return (
            f"{len(self.markers):,} blocks of {markers:,} markers in {len(self):,} genomes "
            f"(--min-markers {self.min_markers})"
        )

    def summary(self) -> str:
        """The headline, and the accounts as a table."""
        header = [each.name for each in fields(Account)]
        table = [header, *([str(getattr(row, name)) for name in header] for row in self.accounts)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = (
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in table
        )
        poor = [row.genome for row in self.accounts if 2 * row.kept < row.markers - row.unshared]
        caution = (
            f"Blocks hold under half of the shared markers of {a_few(poor)}: events are missed."
        )
        return "\n".join([self.headline(), *lines, *[caution] * bool(poor)])

    def as_json(self) -> dict[str, Any]:
        """The numbers of the summary."""
        return {
            "blocks": len(self.markers),
            "markers": sum(map(len, self.markers.values())),
            "min_markers": self.min_markers,
            "genomes": [asdict(account) for account in self.accounts],
        }

    def text(self) -> str:
        """A file that reads back as these genomes: a table, or block orders where there are no
        coordinates. A block's markers stand on its first row."""
        if any(genome.spans is None for genome in self.values()):
            return format_orders(self)
        return format_tsv(_HEADER, self._rows())

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each block in each genome, as in the table of `text`."""
        import pandas

        return pandas.DataFrame(self._rows(), columns=list(_HEADER))

    def _rows(self) -> Iterator[tuple[object, ...]]:
        for number, (name, genome) in enumerate(self.items()):
            spans = (
                [(None, None)] * len(genome.order)
                if genome.spans is None
                else genome.spans.tolist()
            )
            for sequence, signed, span in zip(
                genome.sequence_of.tolist(), genome.order.tolist(), spans, strict=True
            ):
                block = genome.blocks[abs(signed) - 1]
                markers = "" if number else ",".join(self.markers[block])
                yield name, genome.sequences[sequence], block, *span, "-+"[signed > 0], markers

    def __repr__(self) -> str:
        return f"<Blocks: {self.headline()}>"
