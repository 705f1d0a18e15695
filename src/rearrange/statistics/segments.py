"""Find the segment that each operation reverses, under any model.

An operation is a reversal if the two ends of one segment exchange their partners and nothing else
changes. On a circle the rest of the chromosome is such a segment too, and the shorter one counts.
The scenario is replayed, walking each candidate segment: linear in its length.
"""

from typing import NamedTuple

from rearrange.arrays import TELOMERE, Floats, Ints
from rearrange.genomes.operations import CUT, JOIN
from rearrange.jit import borrowing


class Strips(NamedTuple):
    """The size of each strip: a run of blocks that no operation parts, and so acts as one."""

    blocks: Ints
    weights: Floats


class Found(NamedTuple):
    """The results. The first axis is the draw."""

    blocks: Ints
    """By step: the size in blocks, or 0 if the operation is no reversal."""
    weights: Floats
    """By step: the size in base pairs."""
    cover: Ints
    """By strip: the number of reversals that hold it."""


@borrowing
def measure_edge(
    starts: Ints, operations: Ints, steps: Ints, strips: Strips, found: Found, scratch: Ints
) -> None:
    """Replay the steps from `steps[draw, 0]` to before `steps[draw, 1]` on each draw's start."""
    before, after = scratch[0], scratch[1]
    for draw in range(len(operations)):
        for x in range(len(before)):
            before[x] = after[x] = starts[draw % len(starts), x]
        for step in range(steps[draw, 0], steps[draw, 1]):
            operation = operations[draw, step]
            _apply(after, operation)
            first, blocks, weight = _shortest(before, after, operation, strips)
            found.blocks[draw, step], found.weights[draw, step] = blocks, weight
            while blocks > 0:
                found.cover[draw, first >> 1] += 1
                blocks -= strips.blocks[first >> 1]
                first = before[first ^ 1]
            _apply(before, operation)


@borrowing
def _apply(partners: Ints, operation: Ints) -> None:
    for side in (CUT, JOIN):
        for pair in range(operation.shape[1]):
            for end in range(2):
                x, y = operation[side, pair, end], operation[side, pair, 1 - end]
                if x >= 0:
                    partners[x] = y if side == JOIN else TELOMERE


@borrowing
def _shortest(before: Ints, after: Ints, operation: Ints, strips: Strips) -> tuple[int, int, float]:
    """An end of the reversed segment, and its sizes. They are 0 if there is none.

    The two arcs of a circle may be equal. The one without the lowest strip is then taken, so that
    the answer does not depend on how the operation is written.
    """
    first, fewest, lightest, highest = -1, 0, 0.0, -1
    for pair in range(operation.shape[1]):
        for end in range(2):
            x = operation[CUT, pair, end]
            if x < 0 or before[x] == after[x]:
                continue
            y, blocks, weight, lowest = _walk(before, after, x, strips)
            if y >= 0 and _exchanged(before, after, operation, x, y):
                lightest = weight if first < 0 else min(lightest, weight)
                if first < 0 or blocks < fewest or (blocks == fewest and lowest > highest):
                    first, fewest, highest = x, blocks, lowest
        if first >= 0:  # Each segment has an end in each cut.
            break
    return first, fewest, lightest


@borrowing
def _walk(before: Ints, after: Ints, x: int, strips: Strips) -> tuple[int, int, float, int]:
    """From `x` through its strip to the next extremity that changes, or to a telomere (-1)."""
    blocks, weight, lowest = 0, 0.0, x >> 1
    while x >= 0:
        blocks += strips.blocks[x >> 1]
        weight += strips.weights[x >> 1]
        lowest = min(lowest, x >> 1)
        if before[x ^ 1] != after[x ^ 1]:
            return x ^ 1, blocks, weight, lowest
        x = before[x ^ 1]
    return -1, blocks, weight, lowest


@borrowing
def _exchanged(before: Ints, after: Ints, operation: Ints, x: int, y: int) -> bool:
    """Whether all that the operation does is exchange the partners of `x` and `y`."""
    for side in range(2):
        for pair in range(operation.shape[1]):
            for end in range(2):
                z = operation[side, pair, end]
                is_other = z != x and z != y and z != before[x] and z != before[y]
                if z >= 0 and is_other and before[z] != after[z]:
                    return False
    return bool(after[x] == before[y] and after[y] == before[x])
