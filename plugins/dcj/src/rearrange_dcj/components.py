"""The components of the adjacency graph, each written as a ring of slots.

Slot k of a ring holds an adjacency (x_k, y_k) of the source, and the target joins y_k to x_(k+1).
A path becomes a ring once its telomeres are capped with `TELOMERE` (Yancopoulos, Attie and
Friedberg). With `-` for a cap:

    cycle           (x, y) ... (x, y)
    odd path        (-, y) ... (x, y)
    joining path    (-, y) ... (x, -)           the target has one adjacency more
    cutting path    (x, y) ... (x, y) (-, -)    the target has one adjacency fewer

A ring of d + 1 slots is at distance d, and its sorting operations exchange the y of two slots. The
only other sorting operations exchange ends between a joining and a cutting path (Braga and Stoye).
"""

from typing import NamedTuple

import numpy as np

from rearrange.kernels import inlined, kernel
from rearrange.plugin import TELOMERE, Arrangement, Bools, Ints

CYCLE, ODD, JOINING, CUTTING = range(4)


class Components(NamedTuple):
    """The components that are not sorted yet."""

    slots: Ints
    """The rings, one after the other."""
    starts: Ints
    """The first slot of each component."""
    distances: Ints
    shapes: Ints
    """`CYCLE`, `ODD`, `JOINING` or `CUTTING`."""
    joining: Ints
    """The numbers of the joining paths."""
    cutting: Ints
    """The numbers of the cutting paths."""

    @property
    def distance(self) -> int:
        """The distance between the two genomes."""
        return len(self.slots) - len(self.starts)


def components_of(source: Arrangement, target: Arrangement) -> Components:
    """Take the adjacency graph apart, in linear time."""
    slots, starts, distances, shapes = rings(source.partners, target.partners)
    joining, cutting = (shapes == JOINING).nonzero()[0], (shapes == CUTTING).nonzero()[0]
    return Components(slots, starts, distances, shapes, joining, cutting)


@inlined
def write_operation(operations: Ints, row: int, xa: int, ya: int, xb: int, yb: int) -> None:
    """Record the operation that exchanges the y of the slots (xa, ya) and (xb, yb)."""
    operations[row, 0, 0, 0], operations[row, 0, 0, 1] = xa, ya
    operations[row, 0, 1, 0], operations[row, 0, 1, 1] = xb, yb
    operations[row, 1, 0, 0], operations[row, 1, 0, 1] = xa, yb
    operations[row, 1, 1, 0], operations[row, 1, 1, 1] = xb, ya


@kernel
def rings(source: Ints, target: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The first four fields of `Components`."""
    size = len(source)
    seen = np.empty(size, np.bool_)
    for extremity in range(size):
        seen[extremity] = source[extremity] == target[extremity]
    slots, found = np.empty((size, 2), np.int32), np.empty((3, size // 2), np.int32)
    filled = count = 0
    for sweep in range(3):  # From the source's telomeres, then the target's, then anywhere.
        for first in range(size):
            if seen[first] or (sweep < 2 and (target if sweep else source)[first] >= 0):
                continue
            x, y = (first, source[first]) if sweep else (TELOMERE, first)
            end = _follow(x, y, source, target, seen, slots, filled)
            shape = CYCLE
            if sweep == 0:
                shape = JOINING if slots[end - 1, 1] < 0 else ODD
            elif sweep == 1:
                shape = CUTTING
                slots[end, 0] = slots[end, 1] = TELOMERE
                end += 1
            found[0, count], found[1, count], found[2, count] = filled, end - filled - 1, shape
            filled, count = end, count + 1
    found = found[:, :count].copy()
    return slots[:filled].copy(), found[0], found[1], found[2]


@inlined
def _follow(x: int, y: int, source: Ints, target: Ints, seen: Bools, slots: Ints, row: int) -> int:
    """Write the slots from (x, y) to the end of its component, and return the next free row."""
    while True:
        slots[row, 0], slots[row, 1] = x, y
        row += 1
        if x >= 0:
            seen[x] = True
        if y < 0:
            return row
        seen[y] = True
        x = target[y]
        if x < 0 or seen[x]:
            return row
        y = source[x]
