"""The moves that searches have shown to keep the best score.

An exchange is kept as the partners that each of its sites had, so that it also serves in other
surroundings. Any larger step is kept whole, as a *switch* between two variants of its sites.
"""

from typing import NamedTuple

import numpy as np

from rearrange.arrays import Ints
from rearrange.breakpoint_graph.labelings.relinking import AFTER, BEFORE, EXTREMITY, NODE, STEP


class Moves(NamedTuple):
    """A library for the kernel. Move `m` has the rows `bounds[m] : bounds[m + 1]`."""

    rows: Ints
    """(ancestor, extremity, a partner, another partner)."""
    bounds: Ints
    pivots: int
    """The first moves each list the partners of one site. The rest are switches."""
    schedule: Ints
    """Each move, as often as it should be tried."""


class Library:
    """An adjacency of an ancestor, or a telomere, has the code `site << 32 | partner + 1`."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.adjacencies: set[int] = set()
        """The codes of all that a step has made or taken apart."""
        self._exchanged: set[int] = set()
        self._switches: dict[bytes, Ints] = {}
        self._moves = 0, self._listed()

    def __len__(self) -> int:
        return len(self._exchanged) + len(self._switches)

    def add(self, journal: Ints, are_exchanges: bool) -> None:
        """Keep the steps of a journal. An exchange at several ancestors is kept as a switch."""
        sites = journal[:, NODE].astype(np.int64) * self.width + journal[:, EXTREMITY]
        codes = codes_of(sites[:, None], journal[:, BEFORE:])
        self.adjacencies.update(codes.ravel().tolist())
        _, first, steps = np.unique(journal[:, STEP], return_index=True, return_inverse=True)
        is_spread = np.bincount(steps, journal[:, NODE] != journal[first[steps], NODE]) > 0
        is_switch = is_spread[steps] | (not are_exchanges)
        self._exchanged.update(codes[~is_switch].ravel().tolist())
        for step in steps_of(journal[is_switch][np.lexsort((sites[is_switch], steps[is_switch]))]):
            variants = (BEFORE, AFTER) if step[0, BEFORE] < step[0, AFTER] else (AFTER, BEFORE)
            switch = step[:, (NODE, EXTREMITY, *variants)]
            self._switches.setdefault(switch.tobytes(), switch)

    def absorb(self, other: "Library") -> None:
        """Take over the moves of another library."""
        self.adjacencies |= other.adjacencies
        self._exchanged |= other._exchanged
        self._switches |= other._switches

    @property
    def moves(self) -> Moves:
        """The library as it is now."""
        if self._moves[0] != len(self):
            self._moves = len(self), self._listed()
        return self._moves[1]

    def _listed(self) -> Moves:
        codes = np.sort(np.fromiter(self._exchanged, np.int64, len(self._exchanged)))
        sites, partners = codes >> 32, (codes & 0xFFFFFFFF) - 1
        options = np.column_stack([*np.divmod(sites, self.width), partners, partners])
        counts = np.unique(sites, return_counts=True)[1]
        sizes = np.array([0, *counts, *map(len, self._switches.values())], np.int64)
        repeats = np.concatenate([counts // 2, np.full(len(self._switches), 2)])
        return Moves(
            np.ascontiguousarray(np.vstack([options, *self._switches.values()]), np.int32),
            sizes.cumsum(),
            len(counts),
            np.repeat(np.arange(len(repeats)), repeats),
        )


def codes_of(sites: Ints, partners: Ints) -> Ints:
    """The codes of some adjacencies."""
    codes: Ints = sites.astype(np.int64) << 32 | partners + 1
    return codes


def steps_of(journal: Ints) -> list[Ints]:
    """The rows of each step."""
    return np.split(journal, np.flatnonzero(np.diff(journal[:, STEP])) + 1) if len(journal) else []
