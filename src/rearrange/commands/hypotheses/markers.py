"""The places where a null history may break a genome, and the blocks that would then be seen.

Synteny blocks end where the genomes differ, so their boundaries are a result of the history and
cannot serve as its null. A null history therefore moves fine markers along a reference genome.
Blocks are then found in it as in real data: they are the runs of markers that no genome breaks,
less what lies in the reference's gaps and the runs that are too short to be seen. Losing short
runs makes distinct breakpoints look like one (Sankoff and Trinh), in the null as in the data.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from attrs import evolve, frozen

from rearrange.arrays import Bools, Floats, Ints
from rearrange.errors import Declined, InputError
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome, on_blocks
from rearrange.interfaces.reference import Layout
from rearrange.limits import check_limit

_PER_SHORTEST_BLOCK, _FEWEST, _MOST = 8, 2_000, 50_000


@frozen(eq=False)
class Markers:
    """Markers 1, 2, ... in a row along the sequences of a reference genome."""

    reference: Layout
    bounds: Ints
    """Where each sequence's markers begin, and where the last one's end."""
    spans: Ints
    """The start and end of each marker."""
    visible: Bools
    about: str
    shortest: int = 0
    """The length that a run needs to be seen as a block."""

    @classmethod
    def of(cls, reference: Layout, sites: str | int | None) -> Self:
        """The markers for `bases`, `blocks` or a number. By default, those that suit the blocks."""
        if sites is None:
            sites = "bases" if _looks_like_synteny(reference) else "blocks"
        written = str(sites).casefold().replace(",", "").replace("_", "")
        if written == "bases":
            return cls._bases(reference)
        if written == "blocks":
            return cls._blocks(reference)
        if not (written.isascii() and written.isdigit() and len(written) < 20):
            raise InputError(f"--sites is bases, blocks or a number of markers, not '{sites}'.")
        return cls._numbered(reference, int(written))

    @classmethod
    def _blocks(cls, reference: Layout) -> Self:
        size = len(reference.spans)
        about = f"the ends of the {size:,} blocks"
        return cls(reference, reference.genome.bounds, reference.spans, np.ones(size, bool), about)

    @classmethod
    def _numbered(cls, reference: Layout, number: int) -> Self:
        if number < len(reference.spans):
            raise InputError(f"--sites {number} is fewer than the {len(reference.spans):,} blocks.")
        check_limit("blocks", number, "--sites")
        bounds, spans = _bins(reference, number)
        about = f"the ends of {len(spans):,} evenly spaced markers"
        return cls(reference, bounds, spans, np.ones(len(spans), bool), about)

    @classmethod
    def _bases(cls, reference: Layout) -> Self:
        if not reference.has_coordinates:
            raise InputError("--sites bases needs the blocks' coordinates, and the input has none.")
        shortest = max(1, int(np.diff(reference.spans).min()))
        total = int(np.diff(_extents(reference)).sum())
        most = max(_MOST, _PER_SHORTEST_BLOCK * len(reference.spans))
        number = int(np.clip(_PER_SHORTEST_BLOCK * total // shortest, _FEWEST, most))
        bounds, spans = _bins(reference, min(number, total))
        about = f"any base pair, where gaps and blocks under {shortest:,} bp go unseen"
        return cls(reference, bounds, spans, _in_blocks(reference, bounds, spans), about, shortest)

    @property
    def genome(self) -> Genome:
        """The reference, as markers. They have no names."""
        order = np.arange(1, len(self.spans) + 1, dtype=np.int32)
        return Genome(("",) * len(order), order, self.bounds, self.reference.genome.circular)

    @cached_property
    def weights(self) -> Floats:
        """The length of each marker, with half of each gap beside it."""
        return Layout("", evolve(self.genome, spans=self.spans, sizes=self.reference.sizes)).weights

    def seen(self, genomes: Mapping[int, Arrangement]) -> dict[int, Genome]:
        """Arrangements of the markers as genomes of blocks, without coordinates."""
        first, last = self._runs(list(genomes.values()))
        return self._of_runs(genomes, first, last, self._seen_spans(first, last)[0])

    def seen_beside_reference(
        self, genomes: Mapping[int, Arrangement], node: int
    ) -> dict[int, Genome]:
        """The same, where the genome at `node` is the reference and gets its coordinates."""
        first, last = self._runs(list(genomes.values()))
        kept, spans = self._seen_spans(first, last)
        found = self._of_runs(genomes, first, last, kept)
        order = np.cumsum(kept, dtype=np.int32)
        bounds = np.searchsorted(first, self.bounds)
        placed = evolve(
            self.reference.genome,
            blocks=found[node].blocks,
            order=order,
            bounds=bounds,
            spans=spans if self.reference.has_coordinates else None,
            sizes=self.reference.sizes if self.reference.has_coordinates else None,
        )
        return found | {node: placed.keeping(kept)}

    def _runs(self, genomes: Sequence[Arrangement]) -> tuple[Ints, Ints]:
        """The first and last marker, from 0, of each run that no genome breaks."""
        next_tails = np.arange(2, 2 * len(self.spans) + 1, 2)
        ends = np.zeros(len(self.spans), bool)
        ends[self.bounds[1:] - 1] = True
        for genome in genomes:
            ends |= genome.partners[1::2] != next_tails
        last = np.flatnonzero(ends)
        return np.concatenate([[0], last[:-1] + 1]), last

    def _seen_spans(self, first: Ints, last: Ints) -> tuple[Bools, Ints]:
        """Which runs are seen, and from where to where."""
        visible = np.flatnonzero(self.visible)
        begin, end = np.searchsorted(visible, first), np.searchsorted(visible, last, "right")
        starts = self.spans[visible.take(begin, mode="clip"), 0]
        ends = self.spans[visible[end - 1], 1]
        kept = (begin < end) & (ends - starts >= self.shortest)
        if not kept.any():
            raise Declined("The simulated blocks are all too short to be seen. Try --sites blocks.")
        return kept, np.column_stack([starts, ends])

    def _of_runs(
        self, genomes: Mapping[int, Arrangement], first: Ints, last: Ints, kept: Bools
    ) -> dict[int, Genome]:
        ends = np.column_stack([2 * first, 2 * last + 1]).ravel()
        names = tuple(map(str, range(1, len(first) + 1)))
        whole = []
        for genome in genomes.values():
            partners = genome.partners[ends]
            partners = np.where(partners < 0, partners, np.searchsorted(ends, partners))
            whole.append(Genome.from_arrangement(Arrangement(partners.astype(np.int32)), names))
        blocks = tuple(names[run] for run in np.flatnonzero(kept))
        return dict(zip(genomes, on_blocks(whole, blocks), strict=True))


def _looks_like_synteny(reference: Layout) -> bool:
    """Random breaks leave some blocks far shorter than the mean. Without any, these are markers."""
    lengths = np.diff(reference.spans)
    return bool(4 * lengths.min() < lengths.mean())


def _extents(reference: Layout) -> Ints:
    """For each sequence, the stretch in which a break can be seen: all of a circle."""
    genome, spans = reference.genome, reference.spans
    inner = [spans[genome.bounds[:-1], 0], np.maximum.reduceat(spans[:, 1], genome.bounds[:-1])]
    whole = [np.zeros_like(reference.sizes), reference.sizes]
    return np.where(genome.circular, whole, inner).T


def _bins(reference: Layout, number: int) -> tuple[Ints, Ints]:
    """About `number` markers of equal length: their bounds by sequence, and their spans."""
    extents = _extents(reference)
    lengths = np.maximum(np.diff(extents).ravel(), 1)
    counts = np.maximum(1, np.rint(number * (lengths / lengths.sum()))).astype(int)
    cuts = [
        np.linspace(start, end, count + 1).round().astype(np.int64)
        for (start, end), count in zip(extents, counts, strict=True)
    ]
    spans = np.concatenate([np.column_stack([each[:-1], each[1:]]) for each in cuts])
    return np.concatenate([[0], np.cumsum(counts)]), spans


def _in_blocks(reference: Layout, bounds: Ints, spans: Ints) -> Bools:
    """Which markers overlap a block."""
    inside = []
    for blocks, markers in zip(
        np.split(reference.spans, reference.genome.bounds[1:-1]),
        np.split(spans, bounds[1:-1]),
        strict=True,
    ):
        reach = np.concatenate([[-1], np.maximum.accumulate(blocks[:, 1])])
        inside.append(reach[np.searchsorted(blocks[:, 0], markers[:, 1])] > markers[:, 0])
    return np.concatenate(inside)
