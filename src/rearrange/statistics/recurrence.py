"""Find the events that recur across draws.

Two events are the same if they are on one branch, are of one kind, and in the end cut the same
adjacencies and join the same ones. Each has a fingerprint: every extremity has a random number of
64 bits, an adjacency the product of its two, and an event the sum for its joins less that for its
cuts. So the order of its operations, and what one joins and the next cuts, leave no trace.

Most events of a large history occur in one draw only. The first draws say which are worth counting.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rearrange.arrays import TELOMERE, Array, Floats, Ints
from rearrange.genomes.arrangement import Pair
from rearrange.genomes.operations import CUT, JOIN
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.statistics.history import History, across_the_root, kind_names
from rearrange.statistics.replichores import CENTRES, inversions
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


class Recurring:
    """The events that recur in the `surveyed` draws, the first of `total`. Each has a code."""

    def __init__(
        self, problem: Problem, reference: Layout, surveyed: Iterable[Draws], total: int
    ) -> None:
        seen = {draws: _seen(problem, draws) for draws in surveyed}
        count = sum(map(len, seen))
        # Half the share, so that an event which is rarer at first than later is not lost.
        least = max(min(2, count), count * LEAST_SUPPORT / (1 + (count < total)))
        every = np.concatenate([each.fingerprints for each in seen.values()])
        found, times = np.unique(every, return_counts=True)
        self._problem, self._fingerprints = problem, found[times >= least]
        self.events: dict[int, Event] = {}
        self.surveyed: list[Ints] = []
        """The codes in each surveyed draw."""
        measures = []
        for draws, each in seen.items():
            events, codes = self._listed(each)
            self._learn(codes, events, each.operations)
            self.surveyed += _by_draw(codes, events, draws)
            measures.append(_measures(problem, draws, reference, events))
        self.means = _means(np.concatenate(self.surveyed), np.concatenate(measures))
        """By code: the length and, with an origin, `Inversions` with a share for each centre."""

    def codes(self, draws: Draws) -> list[Ints]:
        """The codes in each of some further draws."""
        events, codes = self._listed(_seen(self._problem, draws))
        return _by_draw(codes, events, draws)

    def _listed(self, seen: _Seen) -> tuple[History, Ints]:
        """Those of the events that have a code, and their codes."""
        codes = np.searchsorted(self._fingerprints, seen.fingerprints)
        kept = np.append(self._fingerprints, np.uint64(0))[codes] == seen.fingerprints
        return seen.history.where(kept), codes[kept]

    def _learn(self, codes: Ints, events: History, operations: Ints) -> None:
        codes, rows = np.unique(codes, return_index=True)
        examples = np.column_stack([codes, *(part[rows] for part in events)])
        for code, _, node, kind, first, steps in examples.tolist():
            if code not in self.events:
                change = _net_change(operations[first : first + steps])
                self.events[code] = Event(node, kind, *change)


def _by_draw(codes: Ints, events: History, draws: Draws) -> list[Ints]:
    return np.split(codes, np.searchsorted(events.draw, range(1, len(draws))))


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
    count = labels + extremities + 2  # The last two are those of START and TELOMERE.
    numbers = np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64)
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
    cut, join = ([pair for pair in pairs if change[pair] * sign > 0] for sign in (-1, 1))
    return cut, join


def _measures(problem: Problem, draws: Draws, reference: Layout, events: History) -> Floats:
    """A row for each event: its length and, with an origin, where an inversion lies."""
    from rearrange.statistics.segments import measure_events

    where = events.draw, events.first - draws.offsets[events.draw]
    shape = len(draws), draws.totals.max()
    wanted, measured = np.zeros(shape, np.int8), np.zeros(shape)
    wanted[where] = events.steps
    for edge in edges(problem, draws, reference, strip_bounds(draws, reference)):
        measure_events(edge, wanted, measured)
    lengths: Floats = measured[where][:, None]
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
        means: Floats = np.column_stack([*map(np.divide, sums, known)])
    return means
