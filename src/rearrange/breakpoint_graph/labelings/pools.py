"""A pool of genomes for each ancestor, and Sankoff's recurrence over the pools.

The recurrence finds every labeling with the best score that can be put together from the pools,
however far apart they lie. It sums their weights exactly, and draws them independently. The cost is
the sum over the edges of the product of the two pools' sizes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Array, Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.rewriting import Distance
from rearrange.breakpoint_graph.labelings.space import LabelingSpace
from rearrange.interfaces.budget import current
from rearrange.jit import borrowing

_ENTRIES_PER_CALL = 20_000_000


class Pairs(NamedTuple):
    """The genomes at the two ends of an edge that go together in some best labeling."""

    upper: Ints
    """Positions in the pool of the end that is nearer to node 0, ascending. None is missing."""
    lower: Ints

    @property
    def starts(self) -> Ints:
        """The first pair of each upper genome."""
        return np.flatnonzero(np.diff(self.upper, prepend=-1))


class Pools:
    """A *choice* is a position in the pool of each node. A leaf's pool holds its genome."""

    def __init__(self, space: LabelingSpace) -> None:
        self.space, self.ends = space, space.topology.ends.tolist()
        self._positions: list[dict[bytes, int]] = [{} for _ in range(len(self.ends) + 1)]
        self._distances = [np.zeros((0, 0), np.int32) for _ in self.ends]
        self.genomes: list[Ints] = []
        self.pairs: list[Pairs] = []

    @property
    def sizes(self) -> Ints:
        """The number of genomes in each pool."""
        return np.array([len(pool) for pool in self._positions])

    def add(self, labeling: Ints) -> bool:
        """Pool the genomes of a best labeling. Whether any was new."""
        is_new = False
        for pool, genome in zip(self._positions, labeling, strict=True):
            size = len(pool)
            is_new |= pool.setdefault(genome.tobytes(), size) == size
        return is_new

    def solve(self) -> int:
        """Bring `genomes` and `pairs` up to date, and return the best score."""
        self.genomes = [
            np.frombuffer(bytearray().join(pool), np.int32).reshape(len(pool), -1)
            for pool in self._positions
        ]
        below, self.pairs = [np.zeros(len(pool), np.int64) for pool in self.genomes], []
        for edge, (upper, lower) in reversed(list(enumerate(self.ends))):
            scores = self._extended(edge) + below[lower]
            least = scores.min(axis=1)
            below[upper] += least
            self.pairs.insert(0, Pairs(*np.nonzero(scores == least[:, None])))
        self.best_start = int(below[0].argmin())
        return int(below[0].min())

    def _extended(self, edge: int) -> Ints:
        upper, lower = (self.genomes[node] for node in self.ends[edge])
        old, table = self._distances[edge], np.full((len(upper), len(lower)), -1, np.int32)
        table[: old.shape[0], : old.shape[1]] = old
        rows = _ENTRIES_PER_CALL // lower.size + 1
        for first in range(0, len(upper), rows):
            current().check()
            some = slice(first, first + rows)
            _fill(table[some], upper[some], lower, self.space.rules.distance)
        self._distances[edge] = table
        return table

    def labelings(self, choices: Ints) -> Ints:
        """The labelings of some choices, with the axes labeling, node and extremity."""
        return np.stack([pool[own] for pool, own in zip(self.genomes, choices.T, strict=True)], 1)

    def total(self, weights: Sequence[Array]) -> int:
        """The sum over the best labelings of the product of their pairs' whole weights."""
        below = [np.ones(len(pool), object) for pool in self.genomes]
        for (upper, lower), pairs, own in zip(
            *map(reversed, (self.ends, self.pairs, weights)), strict=True
        ):
            below[upper] *= np.add.reduceat(own * below[lower][pairs.lower], pairs.starts)
        return int(below[0].sum())


class WeightedPools:
    """The best labelings within some pools, each weighed by the product of its pairs' weights."""

    def __init__(self, pools: Pools, log_weights: Sequence[Floats]) -> None:
        self.pools, self.log_weights = pools, log_weights
        below = [np.zeros(len(pool)) for pool in pools.genomes]
        self._running: list[Floats] = []
        """For each pair: its upper position, plus its and the earlier pairs' share of that."""
        for edge, (upper, lower) in reversed(list(enumerate(pools.ends))):
            pairs = pools.pairs[edge]
            logs = log_weights[edge] + below[lower][pairs.lower]
            totals = np.logaddexp.reduceat(logs, pairs.starts)
            below[upper] += totals
            running = np.cumsum(np.exp(logs - totals[pairs.upper]))
            running[np.append(pairs.starts[1:], 0) - 1] = np.arange(1, len(totals) + 1)
            self._running.insert(0, running)
        self.log_total = float(np.logaddexp.reduce(below[0]))
        self._first = np.exp(below[0] - self.log_total)

    def draw(self, n: int, rng: Random, first: int | None = None) -> tuple[Ints, Floats]:
        """Independent choices, and the log weight of each of their edges."""
        ends = self.pools.ends
        choices, logs = np.empty((n, len(ends) + 1), np.int64), np.empty((n, len(ends)))
        choices[:, 0] = rng.choice(len(self._first), n, p=self._first) if first is None else first
        for edge, (upper, lower) in enumerate(ends):
            taken = np.searchsorted(self._running[edge], choices[:, upper] + 1 - rng.random(n))
            choices[:, lower] = self.pools.pairs[edge].lower[taken]
            logs[:, edge] = self.log_weights[edge][taken]
        return choices, logs


@borrowing
def _fill(table: Ints, upper: Ints, lower: Ints, distance: Distance) -> None:
    for row in range(len(upper)):
        for column in range(len(lower)):
            if table[row, column] < 0:
                table[row, column] = distance(upper[row], lower[column])
