"""How often each move is tried. A short run sets that before any draw is made."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Self

import numpy as np
from attrs import evolve, frozen

from rearrange import costs
from rearrange.arrays import Floats, Ints
from rearrange.breakpoint_graph.posterior.moves import (
    GAIN,
    JUMP,
    SPENT,
    TRIED,
    WALK,
    WINDOW,
    Moves,
)

_WORK_SHARES = {WINDOW: 0.3, WALK: 0.6, JUMP: 0.1}
_SHARES = 0.1, 0.4, 1
"""Of the components around an ancestor that moves: how many are redrawn though they need not be."""


@frozen(eq=False)
class Schedule:
    """The moves, each with its share of the work."""

    rows: Floats
    """The columns of `Moves.table` after the first."""
    sizes: Floats
    """About how many operations each move redraws."""
    places: Floats
    """The share of its sort's work that goes to its edge or node."""
    merits: Floats
    seconds: Floats
    """The nominal cost of one try."""
    jumps: tuple[Ints, Ints]

    @classmethod
    def of(
        cls,
        lengths: Floats,
        parents: Ints,
        ancestors: Sequence[int],
        jumps: tuple[Ints, Ints],
        linear: bool,
    ) -> Self:
        """Moves at every scale, for edges of about these lengths and for genomes that are
        `linear` or not."""
        rows: list[tuple[float, ...]] = []

        def add(
            sort: int, place: int, extent: float, share: float, size: float, length: float
        ) -> None:
            for several in range(1 + (share == 1 and size > 15)):
                rows.append((sort, place, extent, share, several, size, length))

        for edge, length in enumerate((lengths + 1).tolist()):
            add(WINDOW, edge, math.inf, 1, length, length)
            for level in range(int(math.log(length / 2, 2.5)) + 1):
                span = length / 2.5**level
                for share in (1, 0.3, 0.1, 0.03, *(-0.2, -0.06) * linear):
                    if 2 < (size := span * abs(share)) < length:
                        add(WINDOW, edge, span if level else math.inf, share, size, length)
        for node in ancestors:
            length = 1 + lengths[node - 1] * (node > 0) + lengths[parents[1:] == node].sum()
            for steps, share in product((2 + length / 8, 4 + length / 2, 8 + 2 * length), _SHARES):
                add(WALK, node, steps, share, length, length)
        for share in _SHARES if len(jumps[0]) else ():
            add(JUMP, -2, 0, share, lengths.mean() + 1, 1)
        table = np.array(rows)
        sizes, places = table[:, 5], table[:, 6]
        return cls(table[:, :5], sizes, places, sizes, 1e-6 * (5 + sizes + sizes**2 / 20), jumps)

    def without_ancestors(self) -> Self:
        """The moves that leave every ancestor as it is."""
        return evolve(self, places=self.places * (self.rows[:, 0] == WINDOW))

    def moves(self, seconds: float) -> tuple[Moves, int]:
        """The moves for the kernel, and how many of them take this long."""
        sorts, shares = self.rows[:, 0], np.zeros(len(self.rows))
        weights = self.places * self._by_place(self.merits)
        for sort, share in _WORK_SHARES.items():
            shares[sorts == sort] = (
                share * weights[sorts == sort] / (weights[sorts == sort].sum() or 1)
            )
        tries = np.cumsum(shares / shares.sum() / self.seconds)
        table = np.column_stack([tries / tries[-1], self.rows])
        return Moves(table, np.zeros((len(table), 4)), *self.jumps), math.ceil(seconds * tries[-1])

    def tuned(self, tallies: Floats) -> Self:
        """Give the work to the moves that did most with it. None is left without."""
        tried = tallies[:, TRIED] + 1
        seconds = (costs.BRIDGE_UNIT * tallies[:, SPENT] + self.seconds) / tried
        yields = (tallies[:, GAIN] / tried / seconds) ** 1.5
        merits = 0.75 * self._by_place(yields) + 0.25 * self._by_place(self.sizes)
        return evolve(self, merits=merits, seconds=seconds)

    def _by_place(self, values: Floats) -> Floats:
        """Values as shares among the moves of one edge or node."""
        _, place = np.unique(3 * self.rows[:, 1] + self.rows[:, 0], return_inverse=True)
        shares: Floats = values / np.bincount(place, values)[place].clip(1e-300)
        return shares
