"""Take a graph apart into parts that sort independently.

A scenario of the whole is one scenario of each part, interleaved in any way. So with
w = scenarios / distance!, the w of the whole is the product of the w of its parts.

With at most one unoriented component, no sorting reversal acts on two components or leaves a new
unoriented one, and every component is a part. With more, the unoriented components form one part,
the *knot*, together with the components that lie inside a hurdle or between two unoriented ones: a
merge can reach those, and they may turn unoriented at no cost. Any other component would become a
new hurdle, now and later, since no sorting reversal makes a fortress or exposes an unoriented
component. A fortress is a knot as a whole.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rearrange.kernels import internal, kernel
from rearrange.plugin import Ints
from rearrange_reversal.distance import Records, count_hurdles, examine, graph_distance
from rearrange_reversal.hurdles import Slots, find_slots
from rearrange_reversal.layout import BreakpointGraph, extract, group
from rearrange_reversal.steps import StepWorkspace, step_workspace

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

    def graphs(self) -> Iterator[BreakpointGraph]:
        """Each part on its own."""
        for begin, end in zip(self.begins.tolist(), self.ends.tolist(), strict=True):
            yield BreakpointGraph(self.points[begin:end], self.mate[begin:end])


def parts_of(graph: BreakpointGraph) -> Parts:
    """The parts that need sorting, by rising distance."""
    parts = Parts(*_taken_apart(*graph))
    return parts.chosen(np.argsort(parts.distances, kind="stable"))


@kernel
def _taken_apart(points: Ints, mate: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    workspace = step_workspace(len(mate) // 2)
    _, parts = find_parts(mate, workspace)
    own_points, own_mate = np.empty(len(mate), np.int32), np.empty(len(mate), np.int32)
    rows = np.empty((3, parts), np.int64)
    begins, ends, distances = rows[0], rows[1], rows[2]
    for part in range(parts):
        begin = begins[part] = 2 * workspace.bounds[part]
        ends[part] = 2 * workspace.bounds[part + 1]
        distances[part] = lift(points, mate, part, workspace, own_points[begin:], own_mate[begin:])
    return own_points, own_mate, begins, ends, distances


@internal
def lift(
    points: Ints, mate: Ints, part: int, workspace: StepWorkspace, own_points: Ints, own: Ints
) -> int:
    """Copy out a part that `find_parts` found. Returns its distance."""
    members = workspace.members[workspace.bounds[part] : workspace.bounds[part + 1]]
    extract(mate, members, workspace.rank, own)
    for position in range(2 * len(members)):
        own_points[position] = points[2 * members[position >> 1] + (position & 1)]
    return graph_distance(own[: 2 * len(members)], workspace.trial)


@internal
def find_parts(mate: Ints, workspace: StepWorkspace) -> tuple[int, int]:
    """Group the black edges by part. Returns the distance and the number of parts."""
    records, labels = workspace.records[: len(mate) // 2], workspace.labels[: len(mate) // 2]
    splits, penalty, runs = examine(mate, records)
    for edge in range(len(labels)):
        labels[edge] = -1 if mate[2 * edge] == 2 * edge + 1 else records[edge].component
    if runs > 1:
        _tie_knot(records, runs, count_hurdles(records, runs)[0] < penalty, workspace.slots, labels)
    return splits + penalty, group(labels, workspace.members, workspace.bounds)


@internal
def _tie_knot(records: Records, runs: int, fortress: bool, slots: Slots, labels: Ints) -> None:
    """A component's `link` becomes its one slot around the circle, or `_TIED`."""
    find_slots(records, runs, slots)
    for slot in range(2 * runs + 1):
        home = slot if slot < 2 * runs else 0
        for edge in range(slots[slot].begin, slots[slot + 1].begin):
            component = records[records[edge].component]
            if records[edge].component == edge:
                component.link = home
            if (
                fortress
                or component.link != home
                or slots[slot].hurdle >= 0
                or not component.oriented
            ):
                component.link = _TIED
    knot = -1
    for edge in range(len(labels)):
        if records[records[edge].component].link == _TIED:
            labels[edge] = knot = edge if knot < 0 else knot
