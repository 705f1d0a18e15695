"""Where the blocks lie on a reference genome.

A block's length differs between genomes, so sizes and positions are measured on one of them. Each
gap between two blocks is split in the middle, and the halves count towards the blocks beside it.
"""

from functools import cached_property

import numpy as np
from attrs import frozen

from rearrange.arrays import Floats, Ints
from rearrange.genomes.genome import Genome
from rearrange.interfaces.table import Column


def extremity_names(blocks: tuple[str, ...]) -> list[str]:
    """The name of each extremity. The last word, which index -1 gives, stands for a telomere."""
    return [*(f"{name}{end}" for name in blocks for end in "th"), "telomere"]


@frozen(eq=False)
class Layout:
    """A complete genome. A place is a position in its `order`, from 0."""

    name: str
    genome: Genome
    replication: tuple[float, float] | None = None
    """The origin and the terminus, as positions on the longest sequence."""

    @property
    def has_coordinates(self) -> bool:
        """Whether base pairs are known."""
        return self.genome.spans is not None

    @cached_property
    def places(self) -> Ints:
        """The place of each block, by its number from 0."""
        return np.argsort(np.abs(self.genome.order))

    @cached_property
    def entries(self) -> Ints:
        """At each place, the extremity on the left. The one on the right is that `^ 1`."""
        entries: Ints = 2 * np.abs(self.genome.order) - 2 + (self.genome.order < 0)
        return entries

    @cached_property
    def spans(self) -> Ints:
        """The start and end at each place: in base pairs, or else in blocks along its sequence."""
        if self.genome.spans is not None:
            return self.genome.spans
        starts = np.arange(len(self.genome.order)) - self.genome.bounds[self.genome.sequence_of]
        return np.column_stack([starts, starts + 1])

    @cached_property
    def sizes(self) -> Ints:
        """The length of each sequence. If the input has none, it ends with its last block."""
        ends = np.maximum.reduceat(self.spans[:, 1], self.genome.bounds[:-1])
        return ends if self.genome.sizes is None else np.maximum(ends, self.genome.sizes)

    @cached_property
    def weights(self) -> Floats:
        """At each place, the length of the block with half of each gap beside it."""
        starts, ends = self.spans.T.astype(np.float64)
        first, last = self.genome.bounds[:-1], self.genome.bounds[1:] - 1
        following = np.roll(starts, -1)
        ends = np.minimum(ends, np.where(np.isin(np.arange(len(ends)), last), np.inf, following))
        after = following - ends
        after[last] = self.genome.circular * (self.sizes - ends[last] + starts[first])
        before = np.roll(after, 1)
        before[first] = after[last]
        weights: Floats = ends - starts + (before + after) / 2
        return weights

    @cached_property
    def gaps(self) -> Ints:
        """A row for each gap between blocks and each telomere, in order along the genome: the
        place on its left and the place on its right, or -1."""
        places = np.arange(len(self.entries))
        first, last = self.genome.bounds[:-1], self.genome.bounds[1:] - 1
        following = places + 1
        following[last] = np.where(self.genome.circular, first, -1)
        opening = first[~self.genome.circular]
        rows = np.column_stack([np.full(len(opening), -1), opening])
        return np.insert(np.column_stack([places, following]), opening, rows, axis=0)

    @cached_property
    def gap_spans(self) -> Ints:
        """The start and end of each of `gaps`. The one that closes a circle is put at the end."""
        left, right = self.gaps.T
        start = np.where(left >= 0, self.spans[left, 1], 0)
        size = self.sizes[self.genome.sequence_of[left]]
        end = np.where(right > left, self.spans[right, 0], size)
        return np.sort(np.column_stack([start, end]), axis=1)

    @cached_property
    def gap_widths(self) -> Floats:
        """The width of each of `gaps`. The one that closes a circle goes on at its start."""
        left, right = self.gaps.T
        beyond = np.where((right >= 0) & (right <= left), self.spans[right, 0], 0)
        widths: Floats = (self.gap_spans @ (-1.0, 1.0)) + beyond
        return widths

    @cached_property
    def gap_sides(self) -> Ints:
        """The extremities on the left and on the right of each of `gaps`, or -1."""
        return np.where(self.gaps < 0, -1, self.entries[self.gaps] ^ (1, 0))

    @cached_property
    def gap_sequences(self) -> Ints:
        """The number of the sequence that has each of `gaps`."""
        sequences: Ints = self.genome.sequence_of[self.gaps.max(axis=1)]
        return sequences

    def carrier(self, position: float) -> tuple[int, float]:
        """For a position on the longest sequence, a circle: the place of the block that takes it
        along, and how far it lies into that block and the half of a gap before it."""
        longest = int(self.sizes.argmax())
        begin, end = self.genome.bounds[longest : longest + 2].tolist()
        size, first, last = self.sizes[longest], self.spans[begin, 0], self.spans[end - 1, 1]
        along = (position - first + (size - last + first) / 2) % size
        ends = np.cumsum(self.weights[begin:end])
        passed = min(int(np.searchsorted(ends, along, "right")), len(ends) - 1)
        return begin + passed, float(along - ends[passed] + self.weights[begin + passed])

    def whereabouts(self, extremities: Ints) -> list[str]:
        """Each extremity as `sequence:position`, in base pairs or else in blocks."""
        places = self.places[extremities >> 1]
        positions = self.spans[places, (self.entries[places] != extremities).astype(int)]
        sequences = np.searchsorted(self.genome.bounds, places, side="right") - 1
        names = self.genome.sequences
        return [f"{names[s]}:{at:,}" for s, at in zip(sequences, positions, strict=True)]

    def located(self, places: Ints, spans: Ints) -> list[Column | None]:
        """Columns for the sequence of some places, and for `spans` if they are base pairs."""
        sequence = Column(self.genome.sequences, self.genome.sequence_of[places])
        return [sequence, *(Column.of(side) if self.has_coordinates else None for side in spans.T)]
