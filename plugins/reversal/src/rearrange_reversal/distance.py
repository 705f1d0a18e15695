"""The reversal distance, in linear time.

Black edges and grey edges alternate along cycles, and cycles whose grey edges cross form
components. A component is *unoriented* if it needs sorting and all its cycles pass their black
edges in one direction. The distance is black edges - cycles + a *penalty* for the unoriented
components (Hannenhalli and Pevzner). Components come from one scan with a stack (Bader, Moret and
Yan).

The penalty depends only on the *word* of the unoriented components: their names in the order of
their black edges, around a circle, with repeats merged into *runs*. A hurdle has one run. It is a
super hurdle if its run lies between the only two runs of another component. The penalty is the
number of hurdles, and one more for a fortress: an odd number of hurdles, all of them super hurdles.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from rearrange.kernels import borrowing, internal, kernel
from rearrange.plugin import Array, Ints
from rearrange_reversal.layout import draw_grey_edges, lay_out

Records: TypeAlias = Array
"""A record for each black edge. A cycle or a component uses that of its first, its name."""

_RECORD = np.dtype(
    [
        ("cycle", np.int32),  # Of a black edge.
        ("component", np.int32),  # Of a black edge.
        ("length", np.int32),  # Of a cycle: its number of black edges.
        ("reach", np.int32),  # Of a cycle or a component: its last black edge.
        ("runs", np.int32),  # Of an unoriented component: its number of runs.
        ("word", np.int32),  # Of a run: its component.
        ("link", np.int32),  # For the stack of `find_components`, and free afterwards.
        ("direction", np.int16),  # Of a black edge: 1 if its cycle passes it from right to left.
        ("oriented", np.int16),  # Of a component: 0 if it is unoriented.
    ],
    align=True,
)


class Workspace(NamedTuple):
    """A workspace for any number of calls of `distance`."""

    points: Ints
    where: Ints
    mate: Ints
    records: Records


@kernel
def blank_records(edges: int) -> Records:
    """A workspace to examine graphs of up to so many black edges."""
    return np.empty(edges, _RECORD)


@kernel
def workspace(blocks: int) -> Workspace:
    """A workspace for genomes of up to so many blocks."""
    rows = np.empty((3, 2 * blocks + 2), np.int32)
    return Workspace(rows[0], rows[1], rows[2], blank_records(blocks + 1))


@borrowing
def distance(source: Ints, target: Ints, work: Workspace) -> int:
    """The distance between two rows of partners: both linear and directed, or both circular."""
    size = lay_out(source, work.points, work.where)
    draw_grey_edges(target, work.where, work.mate)
    return graph_distance(work.mate[:size], work.records)


@kernel
def one_distance(source: Ints, target: Ints) -> int:
    """`distance`, for a caller without a workspace."""
    return distance(source, target, workspace(len(source) // 2))


@internal
def graph_distance(mate: Ints, records: Records) -> int:
    """The number of reversals that sort a graph."""
    splits, unoriented = find_cycles(mate, records)
    if not unoriented:
        return splits
    return splits + penalty(records, find_components(records[: len(mate) // 2]))


@borrowing
def examine(mate: Ints, records: Records) -> tuple[int, int, int]:
    """Fill all the records. Returns black edges - cycles, the penalty, and the number of runs."""
    splits, _ = find_cycles(mate, records)
    runs = find_components(records[: len(mate) // 2])
    return splits, penalty(records, runs) if runs else 0, runs


@internal
def find_cycles(mate: Ints, records: Records) -> tuple[int, int]:
    """Returns black edges - cycles, and the number of unoriented cycles."""
    edges = len(mate) // 2
    for edge in range(edges):
        records[edge].cycle = -1
    splits = unoriented = 0
    for first in range(edges):
        if records[first].cycle >= 0:
            continue
        entry = np.uint32(2 * first)
        length = backward = last = 0
        while not length or entry != 2 * first:
            passed = records[entry >> np.uint32(1)]
            passed.cycle, passed.direction = first, entry & 1
            length, backward = length + 1, backward | int(entry) & 1
            last = max(last, int(entry) >> 1)
            entry = np.uint32(mate[entry ^ np.uint32(1)])
        cycle = records[first]
        cycle.length, cycle.reach, cycle.oriented = length, last, backward | (length == 1)
        splits += length - 1
        unoriented += 1 - cycle.oriented
    return splits, unoriented


@internal
def find_components(records: Records) -> int:
    """Join crossing cycles, and write the word. Returns the number of runs, from left to right."""
    top, current = 0, 0  # Below the current component are those that have begun and not ended.
    for edge in range(len(records)):
        first = records[edge].component = records[edge].cycle
        if first == edge and records[edge].length > 1:
            records[top].link, top, current = current, top + 1, edge
        while current > first:
            inner, top = records[current], top - 1
            inner.component = current = records[top].link
            records[current].reach = max(records[current].reach, inner.reach)
            records[current].oriented |= inner.oriented
        if top and records[current].reach == edge:
            top, current = top - 1, records[top - 1].link
    runs, previous = 0, -1
    for edge in range(len(records)):
        component = records[edge].component = records[np.uint32(records[edge].component)].component
        if not records[np.uint32(component)].oriented and component != previous:
            records[runs].word = previous = component
            runs += 1
    return runs


@internal
def count_hurdles(records: Records, runs: int) -> tuple[int, int]:
    """The numbers of hurdles and super hurdles. Fills in the runs of each component."""
    size = runs - (runs > 1 and records[0].word == records[runs - 1].word)
    for place in range(size):
        records[records[place].word].runs = 0
    for place in range(size):
        records[records[place].word].runs += 1
    hurdles = protected = 0
    for place in range(size):
        if records[records[place].word].runs == 1:
            before = records[place - 1 if place else size - 1].word
            after = records[place + 1 if place + 1 < size else 0].word
            hurdles += 1
            protected += before == after and records[before].runs == 2
    return hurdles, protected


@internal
def penalty(records: Records, runs: int) -> int:
    """The reversals that the unoriented components add to the distance."""
    hurdles, protected = count_hurdles(records, runs)
    return hurdles + (hurdles % 2 == 1 and protected == hurdles)
