"""The cuts and joins that optimal solutions can have on each edge.

A solution is a column of *bits*, one for each variable. The first two variables are the constants
`ABSENT` and `PRESENT`. On one edge an adjacency is only ever cut, or only ever joined.
"""

from functools import cached_property
from typing import Self

import numpy as np
from attrs import frozen

from rearrange.plugin import Bools, Ints, Random
from rearrange_scj.connectivity import component_labels, grouped, sharing
from rearrange_scj.model import operations

ABSENT, PRESENT = 0, 1
CONSTANTS = 2


def blank(size: int, draws: int) -> Bools:
    """Bits with axes variable and draw, in which every adjacency that may be absent is."""
    bits = np.zeros((size, draws), np.bool_)
    bits[PRESENT] = True
    return bits


@frozen(eq=False)
class Changes:
    """A row for each possible operation, ordered by edge."""

    edges: int
    """The number of edges in the tree."""
    edge: Ints
    side: Ints
    """`CUT` or `JOIN`."""
    pair: Ints
    """The two extremities."""
    more: Ints
    """The variable at the end of the edge that has the adjacency when the operation is made."""
    less: Ints
    """The variable at the other end. It is never above `more`."""

    def __len__(self) -> int:
        return len(self.edge)

    def __getitem__(self, rows: Ints | Bools) -> Self:
        columns = self.edge, self.side, self.pair, self.more, self.less
        return type(self)(self.edges, *(column[rows] for column in columns))

    @cached_property
    def certain(self) -> Bools:
        """Which operations every solution makes."""
        certain: Bools = (self.more == PRESENT) & (self.less == ABSENT)
        return certain

    @cached_property
    def ends(self) -> Ints:
        """The extremities, numbered afresh so that no two edges share a number."""
        keys = self.edge[:, None].astype(np.int64) << 32 | self.pair
        return np.unique(keys.ravel(), return_inverse=True)[1].reshape(-1, 2)

    @cached_property
    def strand(self) -> Ints:
        """A label that operations share if they could lie on one path or cycle."""
        return component_labels(len(self), sharing(self.ends.ravel()) // 2)

    @cached_property
    def score(self) -> int:
        """The number of operations in each solution."""
        return int(np.count_nonzero((self.more == PRESENT) & (self.less != PRESENT)))

    @cached_property
    def least(self) -> Ints:
        """The number of certain operations on each edge."""
        return np.bincount(self.edge[self.certain], minlength=self.edges).astype(np.int32)

    @cached_property
    def uncertain(self) -> Self:
        """The operations that only some solutions make."""
        return self[~self.certain]

    @cached_property
    def _by_edge(self) -> dict[int, Ints]:
        return grouped(self.edge)

    def made(self, bits: Bools) -> Bools:
        """Whether each operation is made, with axes operation and draw."""
        return bits[self.more] > bits[self.less]

    def lengths(self, bits: Bools) -> Ints:
        """The number of operations on each edge, with axes draw and edge."""
        lengths = np.repeat(self.least[:, None], bits.shape[1], axis=1)
        made = self.uncertain.made(bits).view(np.uint8)
        for edge, rows in self.uncertain._by_edge.items():
            counter = np.min_scalar_type(len(rows))
            lengths[edge] += made[rows[0] : rows[-1] + 1].sum(axis=0, dtype=counter)
        return np.ascontiguousarray(lengths.T)

    def ordered(self, made: Bools, rng: Random) -> Ints:
        """For each draw, the rows that are made, edge by edge, in a uniform valid order.

        Every draw must make the same number of operations.
        """
        from rearrange_scj.pairwise.linear_extensions import valid_orders

        return valid_orders(self.edge, self.side, self.ends, made, rng)

    def scenarios(self, bits: Bools, rng: Random) -> Ints:
        """For each draw, a uniform scenario on each edge."""
        return operations(self.side, self.pair).take(self.ordered(self.made(bits), rng), axis=0)
