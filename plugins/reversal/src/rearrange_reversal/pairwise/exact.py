"""Exact counts and independent uniform scenarios, by a memoised search over parts.

The number of states grows exponentially with the size of the largest part, so the search has limits
on work and memory, and two forecasts that let it give up early.
"""

import math
from collections import Counter

import numpy as np

from rearrange.breakpoint_graph import factorial, interleaved, primes_for, with_residues
from rearrange.plugin import Array, Budget, Draws, Independent, Ints, OverBudget, Random, current
from rearrange_reversal import costs
from rearrange_reversal.layout import operations_of
from rearrange_reversal.pairwise import table as kernels
from rearrange_reversal.pairwise.parts import Parts
from rearrange_reversal.pairwise.table import REACH, STATES, WORK, PartTable, TableSearch
from rearrange_reversal.steps import Outlook, outlook_of

_BYTES, _INSISTING_BYTES = 300e6, 1200e6
_WORK_PER_CALL = 3_000_000
_MOST_WORK_PER_STATE = 50_000_000
_MOST_EDGES = 32_000
"""A key holds 16-bit lengths."""
_GROWTH, _INSISTING_GROWTH = 2.5, 1.8
"""How fast the work is taken to grow with each step of distance. It is usually nearer 3."""


class Tabled(Independent):
    """The scenarios of some parts, from a table of every part that can arise from them."""

    def __init__(self, parts: Parts, budget: Budget) -> None:
        self.parts = parts
        self.score = int(parts.distances.sum())
        self.edges = int((parts.ends - parts.begins).max(initial=0)) // 2
        limit = budget.allows(*(seconds / costs.TABLE_WORK for seconds in costs.TABLE_BUDGET))
        self.most_steps, bits, draw_work = 0, 0.0, len(parts.mate)
        for _, mate in parts.graphs():
            outlook, edges = outlook_of(mate), len(mate) // 2
            if not _is_promising(outlook, edges, limit, budget):
                raise _refusal(outlook.distance, "work")
            self.most_steps = max(self.most_steps, outlook.most_steps)
            bits = max(bits, _most_bits(outlook))
            tried = min(outlook.most_steps, outlook.distance**2)
            draw_work += (2 + tried) * edges * (1 + outlook.distance // 8) + outlook.most_steps // 8
        self.cost = costs.TABLE_WORK * (draw_work + 10)
        self.table, search = self._searched(primes_for(int(bits)), limit, budget)
        self.log_weight = float(self.table.log_weights[search.roots].sum())
        """The logarithm of the number of scenarios over the factorial of the score."""
        self._primes, self._residues = search.primes, search.residues[search.roots]

    def _searched(self, primes: Ints, limit: int, budget: Budget) -> tuple[PartTable, TableSearch]:
        largest = int(self.parts.distances.max(initial=0))
        table, search = _blank(primes, largest, len(self.parts.begins))
        growth = _INSISTING_GROWTH if budget.insist else _GROWTH
        while True:
            until = int(search.tally[WORK]) + min(_WORK_PER_CALL, limit // 100 + 1)
            status = kernels.explore(self.parts, table, search, self.edges, self.most_steps, until)
            if status == kernels.FINISHED:
                return _trimmed(table, int(search.tally[STATES])), search
            budget.check()
            work, ahead = int(search.tally[WORK]), largest - int(search.tally[REACH]) - 0.5
            if work > limit // 100 and work * growth ** min(max(ahead, 0), 99) > limit:
                raise _refusal(largest, "work")
            if status == kernels.FULL:
                sizes = [array.nbytes for array in (*table, *search)]
                if sum(sizes) + max(sizes) > budget.allows(_BYTES, _INSISTING_BYTES):
                    raise _refusal(largest, "memory")
                table, search = _enlarged(table, search, self.edges)

    def count(self) -> int:
        """The parts' counts, times the number of ways to interleave them."""
        modulus = math.prod(self._primes.tolist())
        kinds = zip(self.parts.distances.tolist(), map(tuple, self._residues.tolist()), strict=True)
        counted = []
        for (distance, residues), copies in Counter(kinds).items():
            weight = with_residues(residues, self._primes.tolist())
            counted.append((distance, weight * factorial(distance) % modulus, copies))
        return int(interleaved(counted))

    def moves(self, n: int, rng: Random) -> Ints:
        """Independent uniform scenarios, as moves."""
        from rearrange_reversal.pairwise.table_draws import draw_moves

        moves = np.empty((n, self.score, 4), np.int32)
        batch = max(1, int(0.2 / self.cost))
        for done in range(0, n if self.score else 0, batch):
            current().check()
            rows = moves[done : done + batch]
            draw_moves(self.parts, self.table, self.edges, self.most_steps, rows, rng)
        return moves

    def draw(self, n: int, rng: Random) -> Draws:
        """Independent uniform scenarios."""
        operations = operations_of(self.moves(n, rng).reshape(-1, 4))
        return Draws.of_pair(operations.reshape(n, self.score, 2, 2, 2))


def _is_promising(outlook: Outlook, edges: int, limit: int, budget: Budget) -> bool:
    """A part with s splits has, in practice, far more than 2^sqrt(s) states."""
    tried = (
        outlook.most_steps if outlook.fortress else min(outlook.most_steps, 8 * outlook.distance**2)
    )
    per_state = outlook.most_steps + tried * edges
    forecast = 2 ** min(math.sqrt(outlook.splits), 99) * outlook.splits * edges
    return (
        edges <= _MOST_EDGES
        and per_state <= budget.allows(_MOST_WORK_PER_STATE)
        and forecast <= limit
    )


def _most_bits(outlook: Outlook) -> float:
    """A bound on the size of a count. Without hurdles, every scenario is a DCJ scenario."""
    choices = outlook.most_steps if outlook.penalty else outlook.distance + 1
    return outlook.distance * math.log2(choices)


def _refusal(distance: int, what: str) -> OverBudget:
    return OverBudget(
        f"{distance:,} reversals are entangled, which takes too much {what} to count exactly. "
        "--effort raises the limit."
    )


def _blank(primes: Ints, largest: int, roots: int) -> tuple[PartTable, TableSearch]:
    states = 1 << min(largest + 3, 12)
    table = PartTable(
        np.empty(16 * states, np.uint16),
        np.zeros(states + 1, np.int64),
        np.full(2 * states, -1, np.int32),
        np.empty(states),
    )
    return table, TableSearch(
        np.empty((states, len(primes)), np.int32),
        primes,
        kernels.inverses_modulo(primes, largest),
        np.empty((states, 3), np.int32),
        np.empty(states, np.int32),
        np.empty(roots, np.int32),
        np.zeros(6, np.int64),
    )


def _enlarged(table: PartTable, search: TableSearch, edges: int) -> tuple[PartTable, TableSearch]:
    """Double the arrays that lack room for the parts of one more reversal."""
    states = int(search.tally[STATES])
    if table.bounds[states] + 2 * edges > len(table.keys):
        return table._replace(keys=_doubled(table.keys)), search
    if states + edges < len(table.log_weights):
        return table, search._replace(
            pending=_doubled(search.pending), successors=_doubled(search.successors)
        )
    slots = np.full(2 * len(table.slots), -1, np.int32)
    table = PartTable(table.keys, _doubled(table.bounds), slots, _doubled(table.log_weights))
    kernels.rehash(table, states, edges)
    return table, search._replace(residues=_doubled(search.residues))


def _doubled(array: Array) -> Array:
    larger = np.empty((2 * len(array), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def _trimmed(table: PartTable, states: int) -> PartTable:
    keys = table.keys[: table.bounds[states]]
    return PartTable(keys, table.bounds[: states + 1], table.slots, table.log_weights[:states])
