"""A reference genome cut at every site that may break, and the blocks that would be seen in it.

A null history moves these fine segments. Blocks are then found as in real data: they are the runs
of segments that no genome breaks, less what lies in the reference's gaps and the runs that are too
short to be seen. Losing short runs makes distinct breakpoints look like one (Sankoff and Trinh), in
the null as in the data.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from rearrange.arrays import Bools, Floats, Ints
from rearrange.errors import Declined
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome, on_blocks
from rearrange.interfaces.reference import Layout


@frozen(eq=False)
class FineGenome:
    """Segments 1, 2, ... in a row along the sequences of a reference genome."""

    reference: Layout
    bounds: Ints
    """Where each sequence's segments begin, and where the last one's end."""
    spans: Ints
    """The start and end of each segment."""
    visible: Bools
    about: str
    shortest: int = 0
    """The length that a run needs to be seen as a block."""

    @property
    def genome(self) -> Genome:
        """The reference, as segments. They have no names."""
        order = np.arange(1, len(self.spans) + 1, dtype=np.int32)
        return Genome(("",) * len(order), order, self.bounds, self.reference.genome.circular)

    @cached_property
    def weights(self) -> Floats:
        """The length of each segment, with half of each gap beside it."""
        return Layout("", evolve(self.genome, spans=self.spans, sizes=self.reference.sizes)).weights

    def seen(self, genomes: Mapping[int, Arrangement]) -> dict[int, Genome]:
        """Arrangements of the segments as genomes of blocks, without coordinates."""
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
        """The first and last segment, from 0, of each run that no genome breaks."""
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
