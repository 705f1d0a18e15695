"""Take a diagram apart into parts that sort independently.

A scenario of the whole is one scenario of each part, interleaved in any way. So with
w = scenarios / distance!, the w of the whole is the product of the w of its parts.

With at most one bad component, no sorting reversal acts on two components or leaves a new bad one,
and every component is a part. With more, the bad components form one part, the *knot*, together
with the components that lie inside a hurdle or between two bad ones: a merge can reach those, and
they may turn bad at no cost. Any other component would become a new hurdle, now and later, since no
sorting reversal makes a fortress or exposes a bad component. A fortress is a knot as a whole.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rearrange.kernels import borrowing, kernel
from rearrange.plugin import Ints
from rearrange_reversal.diagram import Diagram, extract, group
from rearrange_reversal.distance import Survey, count_hurdles, diagram_distance, examine
from rearrange_reversal.hurdles import Slots, find_slots
from rearrange_reversal.steps import Bench, blank_bench

_TIED = -2


class Parts(NamedTuple):
    """Diagrams in a row. Each has its own positions, from 0."""

    points: Ints
    mate: Ints
    begins: Ints
    ends: Ints
    distances: Ints

    def chosen(self, which: Ints) -> "Parts":
        """Some of the parts."""
        return Parts(
            self.points, self.mate, self.begins[which], self.ends[which], self.distances[which]
        )

    def diagrams(self) -> Iterator[Diagram]:
        """Each part on its own."""
        for begin, end in zip(self.begins.tolist(), self.ends.tolist(), strict=True):
            yield Diagram(self.points[begin:end], self.mate[begin:end])


def parts_of(diagram: Diagram) -> Parts:
    """The parts that need sorting, by rising distance."""
    parts = Parts(*_taken_apart(*diagram))
    return parts.chosen(np.argsort(parts.distances, kind="stable"))


@kernel
def _taken_apart(points: Ints, mate: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    bench = blank_bench(len(mate) // 2)
    _, parts = find_parts(mate, bench)
    own_points, own_mate = np.empty(len(mate), np.int32), np.empty(len(mate), np.int32)
    rows = np.empty((3, parts), np.int64)
    begins, ends, distances = rows[0], rows[1], rows[2]
    for part in range(parts):
        begin = begins[part] = 2 * bench.bounds[part]
        ends[part] = 2 * bench.bounds[part + 1]
        distances[part] = lift(points, mate, part, bench, own_points[begin:], own_mate[begin:])
    return own_points, own_mate, begins, ends, distances


@borrowing
def lift(points: Ints, mate: Ints, part: int, bench: Bench, own_points: Ints, own: Ints) -> int:
    """Copy out a part that `find_parts` found. Returns its distance."""
    members = bench.members[bench.bounds[part] : bench.bounds[part + 1]]
    extract(mate, members, bench.rank, own)
    for position in range(2 * len(members)):
        own_points[position] = points[2 * members[position >> 1] + (position & 1)]
    return diagram_distance(own[: 2 * len(members)], bench.trial)


@borrowing
def find_parts(mate: Ints, bench: Bench) -> tuple[int, int]:
    """Group the gaps by part. Returns the distance and the number of parts."""
    survey, labels = bench.survey[: len(mate) // 2], bench.labels[: len(mate) // 2]
    splits, penalty, runs = examine(mate, survey)
    for gap in range(len(labels)):
        labels[gap] = -1 if mate[2 * gap] == 2 * gap + 1 else survey[gap].component
    if runs > 1:
        _tie_knot(survey, runs, count_hurdles(survey, runs)[0] < penalty, bench.slots, labels)
    return splits + penalty, group(labels, bench.members, bench.bounds)


@borrowing
def _tie_knot(survey: Survey, runs: int, fortress: bool, slots: Slots, labels: Ints) -> None:
    """A component's `link` becomes its one slot around the circle, or `_TIED`."""
    find_slots(survey, runs, slots)
    for slot in range(2 * runs + 1):
        home = slot if slot < 2 * runs else 0
        for gap in range(slots[slot].begin, slots[slot + 1].begin):
            component = survey[survey[gap].component]
            if survey[gap].component == gap:
                component.link = home
            if fortress or component.link != home or slots[slot].hurdle >= 0 or not component.good:
                component.link = _TIED
    knot = -1
    for gap in range(len(labels)):
        if survey[survey[gap].component].link == _TIED:
            labels[gap] = knot = gap if knot < 0 else knot
