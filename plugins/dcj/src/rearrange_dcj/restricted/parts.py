"""Take a pair apart into parts that sort independently, in linear time.

Two components of the adjacency graph belong to one part if their slots alternate on a chromosome,
or if each lies on several chromosomes and they share one. Where there are both joining and cutting
paths, any two may exchange ends, so all of them belong to one part.

Any other part then lies between two neighbouring slots of the rest, or beyond them. The operations
of the rest move it whole, and its own stay within it. A ring that it cuts out holds no slot of the
rest, so only the part itself can return that ring. A scenario of the pair is thus a scenario of
each part, interleaved in any way that keeps the two halves of each transposition together.

A circle is opened inside its first block, which no operation breaks. It then sorts as that linear
chromosome does.
"""

from typing import NamedTuple

import numpy as np

from rearrange.kernels import internal, internal_inlined, kernel
from rearrange.plugin import Arrangement, Ints
from rearrange_dcj.components import JOINING, Components


class Parts(NamedTuple):
    """Where the slots of a regular genome lie, and which belong together."""

    of_components: Ints
    """By component: its part, named after one of its components."""
    order: Ints
    """The slots that hold an extremity, along the chromosomes."""
    owners: Ints
    """By slot: its component."""
    chromosomes: Ints
    """By slot: a number for its chromosome, from 0 in each part. A slot of two caps has its own."""
    positions: Ints
    """By slot: twice its rank in its part, plus one if its y comes before its x."""

    def distances(self, components: Components) -> Ints:
        """The distance of each part, at the place of the component that names it, and else 0."""
        size = len(self.of_components)
        return np.bincount(self.of_components, components.distances, size).astype(np.int64)


def parts_of(source: Arrangement, components: Components) -> Parts:
    """The parts of a pair whose source is regular."""
    tied = bool(len(components.joining) and len(components.cutting))
    slots, starts, distances, shapes, _, _ = components
    return Parts(*_taken_apart(source.partners, slots, starts, distances, shapes, tied))


@kernel
def _taken_apart(
    source: Ints, slots: Ints, starts: Ints, distances: Ints, shapes: Ints, tied: bool
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """The fields of `Parts`. `tied` says that there are both joining and cutting paths."""
    by_slot, by_component = (
        np.empty((4, len(slots)), np.int32),
        np.empty((5, len(starts)), np.int32),
    )
    order, owners, chromosomes, positions = by_slot[0], by_slot[1], by_slot[2], by_slot[3]
    parents, lasts, spread = by_component[0], by_component[1], by_component[2]
    order = order[: _lay_out(source, slots, order, chromosomes, positions)]
    even_path = -1
    for own in range(len(starts)):
        parents[own], spread[own] = own, False
        for slot in range(starts[own], starts[own] + distances[own] + 1):
            owners[slot] = own
            spread[own] |= chromosomes[slot] != chromosomes[starts[own]]
        if tied and shapes[own] >= JOINING:
            even_path = own if even_path < 0 else even_path
            parents[own], spread[own] = even_path, True
    for place, slot in enumerate(order):
        lasts[owners[slot]] = place
    _unite_crossing(order, owners, chromosomes, by_component)
    for own in range(len(starts)):
        parents[own] = _root(parents, own)
    _number_within_parts(order, owners, chromosomes, positions, by_component)
    return parents, order, owners, chromosomes, positions


@kernel
def _lay_out(source: Ints, slots: Ints, order: Ints, chromosomes: Ints, backward: Ints) -> int:
    """Walk each chromosome. Returns the number of slots in `order`."""
    ends, seen = np.empty(len(source), np.int32), np.empty(len(source), np.bool_)
    for extremity in range(len(source)):
        ends[extremity], seen[extremity] = -1, False
    for slot in range(len(slots)):
        chromosomes[slot], backward[slot] = -1, 0
        for side in range(2):
            if slots[slot, side] >= 0:
                ends[slots[slot, side]] = 2 * slot + side
    count = 0
    for turn in range(len(source) + 1):  # The last turn is for a circle.
        entry = first = turn % len(source)
        if seen[first] or (source[first] >= 0 and turn < len(source)):
            continue
        if source[first] < 0:
            count = _place(ends[first] ^ 1, first, count, order, chromosomes, backward)
        while entry >= 0 and not seen[entry]:
            seen[entry] = seen[entry ^ 1] = True
            count = _place(ends[entry ^ 1], first, count, order, chromosomes, backward)
            entry = source[entry ^ 1]
    return count


@internal_inlined
def _place(
    left_end: int, chromosome: int, count: int, order: Ints, chromosomes: Ints, backward: Ints
) -> int:
    if left_end < 0:
        return count
    slot = left_end >> 1
    order[count], chromosomes[slot], backward[slot] = slot, chromosome, left_end & 1
    return count + 1


@internal
def _unite_crossing(order: Ints, owners: Ints, chromosomes: Ints, by_component: Ints) -> None:
    """One scan, with a stack of the parts that have begun on this chromosome and not ended."""
    parents, lasts, spread = by_component[0], by_component[1], by_component[2]
    stack, begun = by_component[3], by_component[4]
    for own in range(len(begun)):
        begun[own] = False
    top, outer = 0, -1
    for place, slot in enumerate(order):
        own = owners[slot]
        if place and chromosomes[slot] != chromosomes[order[place - 1]]:
            outer = -1
        if spread[own]:
            outer = own if outer < 0 else outer
            parents[_root(parents, own)] = _root(parents, outer)
        elif not begun[own]:
            stack[top], top, begun[own] = own, top + 1, True
        root = _root(parents, own)
        while top and stack[top - 1] != root:
            top -= 1
            parents[stack[top]], lasts[root] = root, max(lasts[root], lasts[stack[top]])
        if top and lasts[root] == place:
            top -= 1


@internal
def _number_within_parts(
    order: Ints, owners: Ints, chromosomes: Ints, positions: Ints, by_component: Ints
) -> None:
    parts, ranks, numbers, latest = (
        by_component[0],
        by_component[1],
        by_component[2],
        by_component[3],
    )
    for part in range(len(parts)):
        ranks[part], numbers[part], latest[part] = 0, -1, -1
    for slot in order:
        part = parts[owners[slot]]
        numbers[part] += chromosomes[slot] != latest[part]
        latest[part], chromosomes[slot] = chromosomes[slot], numbers[part]
        positions[slot] += 2 * ranks[part]
        ranks[part] += 1
    for slot in range(len(owners)):
        if chromosomes[slot] < 0:
            numbers[parts[owners[slot]]] += 1
            chromosomes[slot] = numbers[parts[owners[slot]]]


@internal_inlined
def _root(parents: Ints, own: int) -> int:
    while parents[own] != own:
        parents[own] = parents[parents[own]]
        own = parents[own]
    return own
