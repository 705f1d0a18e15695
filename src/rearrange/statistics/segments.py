"""Kernels that replay scenarios under any model, and measure the segments that they move.

An operation is a reversal if the two ends of one segment exchange their partners and nothing else
changes. On a circle the rest of the chromosome is such a segment too, and the shorter one counts.
Each segment is walked, in time linear in its number of strips.
"""

from typing import NamedTuple

import numpy as np

from rearrange.arrays import Floats, Ints
from rearrange.genomes.applying import apply_to
from rearrange.genomes.operations import CUT
from rearrange.jit import borrowing
from rearrange.statistics.strips import Edge, Strips


class Point(NamedTuple):
    """A position that moves with its strip."""

    strip: int
    offset: float
    """How far it is from the left end."""


@borrowing
def measure_reversals(edge: Edge, sizes: Ints, lengths: Floats, cover: Ints) -> None:
    """By draw and step, the blocks and base pairs reversed. By draw and strip, the reversals."""
    before, after, strips = edge.genomes[0], edge.genomes[1], edge.strips
    for draw in range(len(edge.steps)):
        _begin(edge, draw)
        for step in range(edge.steps[draw, 0], edge.steps[draw, 1]):
            operation = edge.operations[draw, step]
            apply_to(after, operation)
            first, blocks, weight = _shortest(before, after, operation, strips)
            sizes[draw, step], lengths[draw, step] = blocks, weight
            while blocks > 0:
                cover[draw, first >> 1] += 1
                blocks -= strips.blocks[first >> 1]
                first = before[first ^ 1]
            apply_to(before, operation)


@borrowing
def measure_events(edge: Edge, wanted: Ints, lengths: Floats) -> None:
    """By draw and step, the length of the event of `wanted` steps that begins there, if any."""
    before, after = edge.genomes[0], edge.genomes[1]
    for draw in range(len(edge.steps)):
        _begin(edge, draw)
        step = edge.steps[draw, 0]
        while step < edge.steps[draw, 1]:
            event = edge.operations[draw, step : step + max(1, wanted[draw, step])]
            for operation in event:
                apply_to(after, operation)
            if wanted[draw, step]:
                lengths[draw, step] = _shortest_piece(before, after, event, edge.strips)
            for operation in event:
                apply_to(before, operation)
            step += len(event)


@borrowing
def locate_inversions(
    edge: Edge, sizes: Ints, origin: Point, terminus: Point, positions: Floats
) -> None:
    """By draw and step, where `sizes` has a reversal: what `_go_round` finds."""
    before, after = edge.genomes[0], edge.genomes[1]
    for draw in range(len(edge.steps)):
        _begin(edge, draw)
        for step in range(edge.steps[draw, 0], edge.steps[draw, 1]):
            apply_to(after, edge.operations[draw, step])
            if sizes[draw, step]:
                _go_round(edge, origin, terminus, positions[draw, step])
            apply_to(before, edge.operations[draw, step])


@borrowing
def _go_round(edge: Edge, origin: Point, terminus: Point, positions: Floats) -> None:
    """From the origin: the distances to the two cuts, to the terminus, and back to the origin.

    The last is not written unless both cuts are on a circle with the origin.
    """
    before, after, weights = edge.genomes[0], edge.genomes[1], edge.strips.weights
    entry, distance, cuts = 2 * origin.strip, -origin.offset, 0
    while entry >= 0:
        strip = entry >> 1
        if strip == terminus.strip:
            positions[2] = distance + (
                weights[strip] - terminus.offset if entry & 1 else terminus.offset
            )
        distance += weights[strip]
        if before[entry ^ 1] != after[entry ^ 1]:
            positions[cuts], cuts = distance, cuts + 1
        entry = before[entry ^ 1]
        if entry == 2 * origin.strip:
            if cuts == 2:
                positions[3] = distance + origin.offset
                positions[2] %= positions[3]
            return


@borrowing
def _shortest_piece(before: Ints, after: Ints, event: Ints, strips: Strips) -> float:
    """Of the pieces between the ends that an event changes, the length of the shortest. If there is
    none, that of the shortest from such an end to a telomere."""
    inner = outer = np.inf
    for x in event.flat:
        if x >= 0 and before[x] != after[x]:
            y, _, weight, _ = _walk(before, after, int(x), strips)
            if y >= 0:
                inner = min(inner, weight)
            else:
                outer = min(outer, weight)
    return inner if inner < np.inf else outer


@borrowing
def _begin(edge: Edge, draw: int) -> None:
    for x in range(edge.genomes.shape[1]):
        edge.genomes[0, x] = edge.genomes[1, x] = edge.starts[draw % len(edge.starts), x]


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
