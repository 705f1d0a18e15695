"""Tell what each operation of a scenario does to the chromosomes, in logarithmic time each.

The kind follows from where the chromosome leads from each extremity of the operation: to a
telomere, or to another of its extremities. Walking there block by block would take linear time. But
the scenario is known in advance, so for a stretch of operations, each run of blocks that the
stretch leaves alone shrinks to one link between its ends. The links for a stretch come from those
for a longer stretch around it, down to single operations.
"""

from typing import NamedTuple

import numpy as np

from rearrange.kernels import inlined, kernel, rejoin
from rearrange.plugin import CUT, JOIN, Ints

INVERSION, RECIPROCAL, TERMINAL, FUSION, FISSION = range(5)
EXCISION, INTEGRATION, CIRCULARISATION, LINEARISATION = range(5, 9)

_SHRINK = 16
"""The ratio between the lengths of stretches at one level and the next."""


class _Links(NamedTuple):
    """The runs of blocks. Level 0 is single blocks, level 1 serves a whole batch of scenarios."""

    far_end: Ints
    """By level and extremity: the other end of its run, or `TELOMERE` if nothing touches that."""
    marks: Ints
    """By extremity: the last stretch that touches it, plus one once its link is made."""


def classify(partners: Ints, scenarios: Ints) -> Ints:
    """The kind of each operation, for a batch of scenarios from one genome."""
    draws, steps, _, width, _ = scenarios.shape
    stretches = [1]
    while stretches[0] * _SHRINK * 2 < steps:
        stretches.insert(0, stretches[0] * _SHRINK)
    far_end = np.empty((len(stretches) + 2, len(partners)), np.int32)
    far_end[0] = np.arange(len(partners)) ^ 1
    links = _Links(far_end, np.zeros(len(partners), np.int64))
    operations = np.ascontiguousarray(scenarios, np.int32).reshape(draws * steps, 2, width, 2)
    kinds = np.empty((draws, steps), np.int8)
    _classify(partners.copy(), operations, np.array(stretches), links, kinds)
    return kinds


@kernel
def _classify(
    partners: Ints, operations: Ints, stretches: Ints, links: _Links, kinds: Ints
) -> None:
    draws, steps = kinds.shape
    named, per_step = operations.reshape(-1), 4 * operations.shape[2]
    far_end, marks = links
    reach = far_end[-1]
    mark = 2
    _shrink(partners, named, 0, len(named), far_end, 1, marks, mark)
    for draw in range(draws):
        first = draw * steps
        for step in range(steps):
            for level in range(len(stretches)):
                if step & (stretches[level] - 1) == 0:
                    mark += 2
                    begin = (first + step) * per_step
                    end = (first + min(step + stretches[level], steps)) * per_step
                    _shrink(partners, named, begin, end, far_end, level + 2, marks, mark)
            kinds[draw, step] = kind_of(operations, first + step, reach)
            rejoin(partners, operations, first + step, CUT, JOIN)
        for step in range(steps - 1, -1, -1):
            rejoin(partners, operations, first + step, JOIN, CUT)


@inlined
def _shrink(
    partners: Ints,
    named: Ints,
    begin: int,
    end: int,
    far_end: Ints,
    level: int,
    marks: Ints,
    mark: int,
) -> None:
    """Link the extremities in `named[begin:end]`, by walking on the links of the level above."""
    for index in range(begin, end):
        if named[index] >= 0:
            marks[named[index]] = mark
    for index in range(begin, end):
        near = named[index]
        if near < 0 or marks[near] != mark:
            continue
        far = far_end[level - 1, near]
        while far >= 0 and marks[np.uint32(far)] < mark:
            far = partners[np.uint32(far)]
            if far >= 0:
                far = far_end[level - 1, np.uint32(far)]
        far_end[level, near], marks[near] = far, mark + 1
        if far >= 0:
            far_end[level, far], marks[far] = near, mark + 1


@inlined
def kind_of(operations: Ints, row: int, reach: Ints) -> int:
    """`reach` says where the chromosome leads from each extremity of the operation."""
    cuts, opens_circle, cuts_inside = _examine(operations, row, CUT, reach)
    joins, closes_circle, _ = _examine(operations, row, JOIN, reach)
    if not cuts:
        return CIRCULARISATION if closes_circle else FUSION
    if not joins:
        return LINEARISATION if opens_circle else FISSION
    if opens_circle:
        return INTEGRATION
    if closes_circle:
        return EXCISION
    if cuts_inside:
        return INVERSION
    return RECIPROCAL if cuts == 2 else TERMINAL


@inlined
def _examine(operations: Ints, row: int, side: int, reach: Ints) -> tuple[int, bool, bool]:
    """How many adjacencies one side of an operation has; whether one alone closes a circle; and
    whether the chromosome leads from one back to the operation."""
    count, circle, inside = 0, False, False
    for pair in range(operations.shape[2]):
        x, y = operations[row, side, pair, 0], operations[row, side, pair, 1]
        if x >= 0 and y >= 0:
            count += 1
            circle |= reach[x] == y
            inside |= max(reach[x], reach[y]) >= 0
    return count, circle, inside
