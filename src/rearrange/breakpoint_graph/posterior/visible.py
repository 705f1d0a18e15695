"""The blocks that the chain works on, and the way back to those of the problem."""

from functools import cached_property
from typing import Self

import numpy as np
from attrs import frozen

from rearrange.arrays import START, TELOMERE, Ints


@frozen(eq=False)
class Visible:
    """Known genomes in which a chromosome that is read as written is closed into a circle by one
    more block, and in which the adjacencies that all share may be merged away."""

    genomes: Ints
    """A row of partners for each known genome."""
    original: Ints
    """What each extremity is in the problem. A last entry serves `TELOMERE`."""
    hidden: Ints
    """The partners of one known genome, in the problem's terms."""
    framed: bool

    @classmethod
    def of(cls, known: Ints, merged: bool) -> Self:
        """From a row of partners for each known genome."""
        size, framed = known.shape[1], bool((known == START).any())
        original, closed = np.arange(size), known.astype(np.int64)
        if framed:
            ends = [(known == end).argmax(axis=1) for end in (TELOMERE, START)]
            closed = np.column_stack([np.where(known < 0, size - 1 - known, known), *ends])
            original = np.append(original, [TELOMERE, START])
        kept = _run_ends(closed) if merged else np.arange(len(original))
        numbers = np.full(len(original) + 1, TELOMERE)
        numbers[kept] = np.arange(len(kept))
        return cls(numbers[closed[:, kept]], np.append(original[kept], TELOMERE), known[0], framed)

    @property
    def blocks(self) -> int:
        """How many there are."""
        return int(self.genomes.shape[1] // 2)

    @cached_property
    def whole_rings(self) -> Ints:
        """The blocks that are a ring by themselves in every genome."""
        return np.flatnonzero((self.genomes[:, 1::2] == 2 * np.arange(self.blocks)).all(axis=0))

    def restored(self, genomes: Ints) -> Ints:
        """Partners on the last axis, in the problem's terms."""
        full = np.tile(self.hidden.astype(np.int32), (*genomes.shape[:-1], 1))
        real = np.flatnonzero(self.original >= 0)
        full[..., self.original[real]] = self.original[genomes[..., real]]
        return full

    def operations(self, steps: Ints) -> Ints:
        """Rows `(a, b, c, d)` as operations of the problem."""
        pairs = np.sort(self.original[steps[:, [[[0, 1], [2, 3]], [[0, 2], [1, 3]]]]], axis=-1)
        return np.where(pairs[..., :1] < 0, pairs[..., ::-1], pairs).astype(np.int32)


def _run_ends(genomes: Ints) -> Ints:
    """The two ends of each run of blocks that all genomes share. A shared ring keeps one site."""
    partners = genomes[0].tolist()
    shared = ((genomes == genomes[0]).all(axis=0) & (genomes[0] >= 0)).tolist()
    seen, ends = [False] * (len(partners) // 2), []
    for start in sorted(range(len(partners)), key=shared.__getitem__):
        if not seen[start >> 1]:
            x = start
            while True:
                seen[x >> 1] = True
                if not shared[x ^ 1] or partners[x ^ 1] == start:
                    break
                x = partners[x ^ 1]
            ends += [start, x ^ 1]
    return np.array(ends)
