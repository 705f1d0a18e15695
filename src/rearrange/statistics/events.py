"""The events that recur across draws, and the support of each.

Two events are the same if they are on one branch, are of one kind, and in the end cut the same
adjacencies and join the same ones. Each has a fingerprint: every extremity has a random number of
64 bits, an adjacency the product of its two, and an event the sum for its joins less that for its
cuts. So the order of its operations, and what one joins and the next cuts, leave no trace.

Most events of a large history occur in one draw only. The first draws say which are worth counting.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from attrs import evolve

from rearrange.arrays import START, TELOMERE, Array, Floats, Ints
from rearrange.genomes.arrangement import Pair
from rearrange.genomes.operations import CUT, JOIN
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout, extremity_names
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Table
from rearrange.statistics.history import History, across_the_root, history_cost, kind_names
from rearrange.statistics.replichores import CENTRES, inversions
from rearrange.statistics.root import joined_branches
from rearrange.statistics.strips import edges, strip_bounds

LEAST_SUPPORT = 0.01


class Event(NamedTuple):
    """What an event does, and where."""

    node: int
    kind: int
    cut: list[Pair]
    join: list[Pair]


class _Seen(NamedTuple):
    """The events of a batch."""

    history: History
    operations: Ints
    fingerprints: Array


def _seen(problem: Problem, draws: Draws) -> _Seen:
    events, operations = across_the_root(problem, draws)
    kinds = len(kind_names(problem.model))
    ends, labels = _random_numbers(2 * len(problem.blocks), len(problem.tree) * kinds)
    sums = np.zeros(len(operations) + 1, np.uint64)
    for pair in range(operations.shape[2]):
        cut, join = (operations[:, side, pair] for side in (CUT, JOIN))
        sums[1:] += ends[join[:, 0]] * ends[join[:, 1]] - ends[cut[:, 0]] * ends[cut[:, 1]]
    sums = np.cumsum(sums)
    changes = sums[events.first + events.steps] - sums[events.first]
    return _Seen(events, operations, changes + labels[events.node * kinds + events.kind])


@lru_cache(maxsize=1)
def _random_numbers(extremities: int, labels: int) -> tuple[Array, Array]:
    numbers = np.random.default_rng(0).integers(
        2**64, size=labels + extremities + 2, dtype=np.uint64
    )
    numbers[TELOMERE] = 0
    return numbers[labels:], numbers[:labels]


def _net_change(operations: Ints) -> tuple[list[Pair], list[Pair]]:
    """What some operations in a row cut and join in the end."""
    change: dict[Pair, int] = defaultdict(int)
    for operation in operations.tolist():
        for side, sign in ((CUT, -1), (JOIN, 1)):
            for x, y in operation[side]:
                if TELOMERE not in (x, y):
                    change[(x, y) if x < y else (y, x)] += sign
    pairs = sorted(change)
    return [pair for pair in pairs if change[pair] < 0], [
        pair for pair in pairs if change[pair] > 0
    ]


class Events(Statistic):
    """The support of the events that recur in the `surveyed` draws, the first of `total`.

    It must be given all draws in order, since it does not look at the surveyed ones again.
    """

    name = "events"
    columns = ("branch", "kind", "cut", "join")
    is_support = may_be_empty = True

    def __init__(
        self, problem: Problem, reference: Layout, surveyed: Iterable[Draws], total: int
    ) -> None:
        seen = {draws: _seen(problem, draws) for draws in surveyed}
        count = sum(map(len, seen))
        # Half the share, so that an event which is rarer at first than later is not lost.
        least = max(min(2, count), count * LEAST_SUPPORT / (1 + (count < total)))
        every = np.concatenate([each.fingerprints for each in seen.values()])
        found, times = np.unique(every, return_counts=True)
        self._fingerprints = found[times >= least]
        self._events: dict[int, Event] = {}
        self._waiting: deque[Ints] = deque()
        """The codes in each surveyed draw that has not been measured yet."""
        codes, measures = [], []
        for draws, each in seen.items():
            events, own = self._counted(each)
            self._learn(own, events, each.operations)
            self._waiting += np.split(own, np.searchsorted(events.draw, range(1, len(draws))))
            codes.append(own)
            measures.append(_measures(problem, draws, reference, events))
        self._means = _means(np.concatenate(codes), np.concatenate(measures))

    def _counted(self, seen: _Seen) -> tuple[History, Ints]:
        """The events that are counted, and their codes."""
        codes = np.searchsorted(self._fingerprints, seen.fingerprints)
        kept = np.append(self._fingerprints, np.uint64(0))[codes] == seen.fingerprints
        return seen.history.where(kept), codes[kept]

    def _learn(self, codes: Ints, events: History, operations: Ints) -> None:
        codes, rows = np.unique(codes, return_index=True)
        for code, (_, node, kind, first, steps) in zip(
            codes.tolist(), np.column_stack(events)[rows].tolist(), strict=True
        ):
            if code not in self._events:
                change = _net_change(operations[first : first + steps])
                self._events[code] = Event(node, kind, *change)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        present = np.zeros((len(draws), len(self._fingerprints)), np.int8)
        surveyed = min(len(draws), len(self._waiting))
        for row in range(surveyed):
            present[row, self._waiting.popleft()] = 1
        if surveyed < len(draws):
            events, codes = self._counted(_seen(problem, draws[surveyed:]))
            present[surveyed + events.draw, codes] = 1
        return np.arange(len(self._fingerprints)), present

    def cost(self, problem: Problem, draws: Draws) -> float:
        return history_cost(problem, draws)

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        events, names = (
            [self._events[code] for code in codes.tolist()],
            extremity_names(problem.blocks),
        )

        def written(pairs: list[Pair]) -> str:
            return ";".join(f"{'start' if x == START else names[x]}-{names[y]}" for x, y in pairs)

        return [
            Column(problem.tree.names, np.array([each.node for each in events], int)),
            Column(kind_names(problem.model), np.array([each.kind for each in events], int)),
            Column.each([written(each.cut) for each in events]),
            Column.each([written(each.join) for each in events]),
        ]

    def finished(self, problem: Problem, table: Table) -> Table:
        support = table.estimates.mean
        rows = np.lexsort([-support, table.columns["branch"].rows])
        table = table.taken(rows[support[rows] >= LEAST_SUPPORT])
        codes, nodes = table.estimates.codes, table.columns["branch"].rows
        chromosomes, breakpoints = _located(
            [self._events[c] for c in codes.tolist()], self.reference
        )
        means = self._means[codes]
        details = {
            "parent": Column(problem.tree.names, joined_branches(problem)[1][nodes]),
            "chromosomes": Column.each(chromosomes),
            "breakpoints": Column.each(breakpoints),
            "length": Column.of(means[:, 0].round().astype(int)),
        }
        if self.reference.replication:
            nearer, farther, symmetry, *shares = means[:, 1:].T
            centres = np.where(np.isnan(symmetry), len(CENTRES), np.argmax(shares, axis=0))
            details["around"] = Column([*CENTRES, None], centres)
            details |= {"nearer": Column.of(nearer), "farther": Column.of(farther)}
            details["symmetry"] = Column.of(symmetry)
        return evolve(table, details=details | {"support": Column.of(table.estimates.mean)})


def _measures(problem: Problem, draws: Draws, reference: Layout, events: History) -> Floats:
    """A row for each event: its length and, with an origin, where an inversion lies."""
    from rearrange.statistics.segments import measure_events

    where, shape = (
        (events.draw, events.first - draws.offsets[events.draw]),
        (len(draws), draws.totals.max()),
    )
    wanted, measured = np.zeros(shape, np.int8), np.zeros(shape)
    wanted[where] = events.steps
    for edge in edges(problem, draws, reference, strip_bounds(draws, reference)):
        measure_events(edge, wanted, measured)
    lengths = measured[where][:, None]
    if not reference.replication:
        return lengths
    centre, *numbers = (part[where] for part in inversions(problem, draws, reference))
    measures = np.column_stack([*numbers, *(centre == each for each in range(len(CENTRES)))])
    return np.hstack([lengths, np.where(centre[:, None] >= 0, measures, np.nan)])


def _means(codes: Ints, measures: Floats) -> Floats:
    """By code, the mean of each measure where it is known."""
    with np.errstate(invalid="ignore"):
        sums = (np.bincount(codes, np.nan_to_num(each)) for each in measures.T)
        known = (np.bincount(codes, ~np.isnan(each)) for each in measures.T)
        return np.array([*map(np.divide, sums, known)], float).T


def _located(events: Sequence[Event], reference: Layout) -> tuple[list[str], list[str]]:
    """For each event, the sequences and the gaps of the reference beside the ends it changes."""
    gap_at = np.empty(2 * len(reference.entries) + 1, int)
    gap_at[reference.gap_sides] = np.arange(len(reference.gaps))[:, None]
    sequences = [reference.genome.sequences[each] for each in reference.gap_sequences]
    beside, spans = gap_at.tolist(), reference.gap_spans.tolist()
    chromosomes, breakpoints = [], []
    for event in events:
        gaps = sorted({beside[x] for pair in (*event.cut, *event.join) for x in pair if x >= 0})
        chromosomes.append(";".join(dict.fromkeys(sequences[gap] for gap in gaps)))
        breakpoints.append(";".join("{}:{}-{}".format(sequences[gap], *spans[gap]) for gap in gaps))
    return chromosomes, breakpoints
