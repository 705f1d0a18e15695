"""Count and draw the genomes on the shortest reversal paths between two circles.

Parts sort independently, so such a genome is one for each part. A small part's are listed, level by
level. Without hurdles, a large part's are among those on its shortest DCJ paths, from which they
are sifted. A part is handled as a pair of circles of its own, with a block after each black edge.
"""

import math
from functools import lru_cache

import numpy as np

from rearrange.breakpoint_graph import Between, Sifted, draw_noncrossing, log_catalan
from rearrange.kernels import kernel
from rearrange.plugin import Arrangement, Bools, Declined, Ints, Random, current
from rearrange_reversal import costs
from rearrange_reversal.distance import distance, workspace
from rearrange_reversal.layout import flip, graph_of, pair_of, reverse
from rearrange_reversal.pairwise.parts import parts_of
from rearrange_reversal.steps import list_steps, outlook_of, step_workspace

_MOST_LISTED, _MOST_LISTED_WITH_HURDLES = 10_000, 40_000


class GenomesBetween(Between):
    """The circles between two."""

    def __init__(self, first: Ints, second: Ints) -> None:
        parts = parts_of(graph_of(Arrangement(first), Arrangement(second)))
        self._first, self.score = first, int(parts.distances.sum())
        self._parts = [
            (np.roll(points, -1), _part(mate.tobytes())) for points, mate in parts.graphs()
        ]
        sifting = sum(part.estimate_cost or 0 for _, part in self._parts)
        self.estimate_cost = sifting or None

    def count(self) -> int | None:
        return math.prod(part.count() or 0 for _, part in self._parts) or None

    def estimate(self, effort: int, rng: Random) -> float:
        return sum(part.estimate(effort, rng) for _, part in self._parts)

    def rows(self, n: int, rng: Random) -> Ints:
        rows = np.tile(self._first, (n, 1))
        for extremities, part in self._parts:
            rows[:, extremities] = extremities[part.rows(n, rng)]
        return rows


@lru_cache(maxsize=64)
def _part(packed: bytes) -> Between:
    """The position `p` of the part's graph is its extremity `p - 1`, round the circle."""
    mate = np.frombuffer(bytearray(packed), np.int32)
    splits, outlook = _Splits(mate), outlook_of(mate)
    if outlook.penalty or splits.log_count <= math.log(_MOST_LISTED):
        return _Listed(mate, outlook.distance, outlook.most_steps)
    return Sifted(splits, splits.are_on_the_way, costs.sifting(len(mate) // 2))


class _Listed(Between):
    def __init__(self, mate: Ints, score: int, most_steps: int) -> None:
        points = np.roll(np.arange(len(mate), dtype=np.int32), 1)
        levels, self.score = [np.array([[points, mate]])], score
        # Two genomes with one hash would be taken as one, which could only lower the count.
        factors = np.random.default_rng(0).integers(1 << 63, size=len(mate))
        for _ in range(score):
            current().check()
            level = _following(levels[-1], most_steps, 16 * _MOST_LISTED_WITH_HURDLES)
            levels.append(level[np.unique(level[:, 0] @ factors, return_index=True)[1]])
            if not len(level) or sum(map(len, levels)) > _MOST_LISTED_WITH_HURDLES:
                raise Declined("the genomes between two that have hurdles are too many to list.")
        orders = np.concatenate([level[:, 0] for level in levels])
        self._rows = np.empty_like(orders)
        np.put_along_axis(self._rows, orders, orders[:, np.arange(len(mate)) ^ 1], axis=1)

    def count(self) -> int:
        return len(self._rows)

    def estimate(self, effort: int, rng: Random) -> float:
        return math.log(len(self._rows))

    def rows(self, n: int, rng: Random) -> Ints:
        return self._rows[rng.integers(len(self._rows), size=n)]


@kernel
def _following(level: Ints, most_steps: int, most: int) -> Ints:
    """The points and grey edges after each sorting reversal of each graph. Empty if too many."""
    work, codes = step_workspace(level.shape[2] // 2), np.empty(most_steps + 1, np.int64)
    total = 0
    for row in range(len(level)):
        total += list_steps(level[row, 1], work, codes)
    following, done = np.empty((total * (total <= most), 2, level.shape[2]), np.int32), 0
    for row in range(len(level) * (total <= most)):
        for code in codes[: list_steps(level[row, 1], work, codes)]:
            points, mate = following[done, 0], following[done, 1]
            for position in range(len(mate)):
                points[position], mate[position] = level[row, 0, position], level[row, 1, position]
            left, right = pair_of(code)
            flip(points, left, right)
            reverse(mate, left, right)
            done += 1
    return following


class _Splits(Between):
    """The genomes on the shortest DCJ paths."""

    def __init__(self, mate: Ints) -> None:
        positions = np.arange(len(mate), dtype=np.int32)
        self._ends = np.roll([positions ^ 1, mate], -1, axis=1) - 1
        self._ends %= len(mate)
        first, second = self._ends.tolist()
        slots: dict[int, int] = {}
        sizes = []
        for x in range(len(mate)):
            before = len(slots)
            while x not in slots and first[x] not in slots:
                slots[x], x = first[x], second[first[x]]
            sizes += [len(slots) - before] * (len(slots) > before)
        self._slots, self._sizes = np.array(list(slots.items())), np.array(sizes)
        self.score, self.log_count = len(slots) - len(sizes), float(log_catalan(self._sizes).sum())

    def estimate(self, effort: int, rng: Random) -> float:
        return self.log_count

    def rows(self, n: int, rng: Random) -> Ints:
        return _draw(self._slots, self._sizes, n, rng)

    def are_on_the_way(self, rows: Ints) -> Bools:
        """Whether each is one circle, with no hurdle on either side."""
        return _are_on_the_way(rows, self._ends, self.score)


@kernel
def _draw(slots: Ints, sizes: Ints, n: int, rng: Random) -> Ints:
    rows = np.empty((n, 2 * len(slots)), np.int32)
    takes, stack = np.empty(len(slots), np.int64), np.empty(len(slots), np.int64)
    for row in range(n):
        start = 0
        for size in sizes:
            draw_noncrossing(size, takes, stack, rng)
            for slot in range(size):
                x, y = slots[start + slot, 0], slots[start + takes[slot], 1]
                rows[row, x], rows[row, y] = y, x
            start += size
    return rows


@kernel
def _are_on_the_way(rows: Ints, ends: Ints, score: int) -> Bools:
    passes, work = np.zeros(len(rows), np.bool_), workspace(rows.shape[1] // 2)
    for row in range(len(rows)):
        genome = rows[row]
        at, blocks = genome[1], 1
        while at:
            at, blocks = genome[at ^ 1], blocks + 1
        if 2 * blocks == len(genome):
            passes[row] = distance(ends[0], genome, work) + distance(genome, ends[1], work) == score
    return passes
