"""Decide whether the rest of a median can earn a given number of halves, by branch and bound.

The search takes a vertex and tries each partner that the triangle bound allows. It needs one
median only, so it first applies the `reductions`. Graphs that fall short are remembered by a
128-bit fingerprint, since many different choices leave the same graph.

The time is exponential in the gap between the bound and the optimum. A search that runs out of
work can be repeated, and picks up from what it remembers.
"""

from typing import NamedTuple

import numpy as np

from rearrange.arrays import TELOMERE, Ints
from rearrange.breakpoint_graph.medians.bound import (
    CYCLE,
    AlternatingComponents,
    blank_components,
    loss,
    upper_bound,
)
from rearrange.breakpoint_graph.medians.graph import (
    CHOSEN,
    EARNED,
    LEFT,
    WORK,
    MedianGraph,
    choose,
    closes_early,
    undo,
    wide,
)
from rearrange.breakpoint_graph.medians.reductions import simplify
from rearrange.kernels import borrowing, inlined

NO, YES, UNDECIDED = range(3)

_MOST_OPTIONS = 1 << 23
_MOST_TO_WEIGH = 600
_KEY, _CHECK, _SHORT_OF, _EFFORT = range(4)
_VERTEX, _DEPTH, _BEGIN, _END = range(4, 8)


class SearchWorkspace(NamedTuple):
    """The working memory of the search."""

    components: AlternatingComponents
    frames: Ints
    """For each open branching: an entry for `refuted`, the vertex, the number of choices before
    it, and the range of `options` that is still to be tried."""
    options: Ints
    """Partners, each as `rank << 32 | partner + 1`. The lowest is tried first."""
    refuted: Ints
    """A hash table of rows: a fingerprint, halves that cannot be earned, the work to show it."""


def workspace_for(graph: MedianGraph, rows: int) -> SearchWorkspace:
    """Working memory with a table of `rows` refutations, a power of two."""
    size = len(graph.mates) + 1
    return SearchWorkspace(
        blank_components(graph),
        np.empty((size, 8), np.int64),
        np.empty(min(size * size, _MOST_OPTIONS), np.int64),
        np.zeros((rows, 4), np.int64),
    )


@inlined
def _mixed(word: np.uint64, value: int) -> np.uint64:
    # Unsigned, because the compiler assumes that signed numbers never overflow.
    word = (word + np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return word ^ word >> np.uint64(32)


@borrowing
def _fingerprint(graph: MedianGraph, one_circle: bool) -> tuple[int, int]:
    mates, vertices = graph.mates, graph.vertices
    key = check = np.uint64(0)
    for place in range(graph.tally[LEFT]):
        vertex = vertices[place]
        word = _mixed(np.uint64(1), vertex)
        for colour in range(mates.shape[1] - 1 + one_circle):
            word = _mixed(word, mates[vertex, colour])
        word = _mixed(word, 1)
        key += word
        check += _mixed(word, 2)
    return wide(key), wide(check)


@inlined
def _row_for(refuted: Ints, key: int, check: int) -> int:
    """Of the two rows open to a fingerprint: its own, or else the one that is cheaper to lose."""
    row = key & (len(refuted) - 2)
    for own in (row, row + 1):
        if refuted[own, _KEY] == key and refuted[own, _CHECK] == check:
            return own
    return row + int(refuted[row + 1, _EFFORT] < refuted[row, _EFFORT])


@inlined
def _square(components: AlternatingComponents, vertex: int) -> int:
    """A pair of three genomes that form a cycle of four vertices here, or -1.

    Some optimal median then has two sides of that square, so the vertex has two partners to try.
    """
    sides, ends, sizes = components
    for pair in range(3 if len(sides) == 3 else 0):
        side = sides[pair, vertex]
        if sizes[pair, side >> 1] == 4 and ends[pair, side] == CYCLE:
            return pair
    return -1


@borrowing
def tightest(graph: MedianGraph, components: AlternatingComponents, slack: int) -> int:
    """The vertex to branch on: the one whose partners seem to open the fewest subproblems."""
    mates, vertices, left = graph.mates, graph.vertices, graph.tally[LEFT]
    sides, sizes = components.sides, components.sizes
    # Near the root of the search, it pays to look at every pair of vertices.
    thorough = slack >= 4 and left * len(sides) <= _MOST_TO_WEIGH
    best, least = 0, 1 << 62
    for place in range(left):
        vertex = wide(vertices[place])
        if _square(components, vertex) >= 0:
            return vertex
        width = 0
        if thorough:
            for other in range(left + graph.linear):
                partner = wide(vertices[other]) if other < left else TELOMERE
                lost = loss(components, vertex, partner)
                if partner != vertex and lost <= min(slack, 24):
                    width += 1 << 24 - lost
                graph.tally[WORK] += len(sides)
                if width > least:
                    break
        else:
            for pair in range(len(sides)):
                width += sizes[pair, sides[pair, vertex] >> 1] + 4 * (mates[vertex, pair] < 0)
        if width < least or (width == least and vertex < best):
            best, least = vertex, width
    return best


@borrowing
def _open(
    graph: MedianGraph, workspace: SearchWorkspace, level: int, slack: int, one_circle: bool
) -> None:
    """Fill a frame with a vertex and those of its partners that lose no more than the slack."""
    mates, frames, options, components = (
        graph.mates,
        workspace.frames,
        workspace.options,
        workspace.components,
    )
    vertex = tightest(graph, components, slack)
    square = _square(components, vertex)
    end = frames[level, _BEGIN]
    left = graph.tally[LEFT]
    graph.tally[WORK] += left * mates.shape[1]
    for place in range(2 if square >= 0 else left + graph.linear):
        partner = graph.vertices[place] if place < left else TELOMERE
        if square >= 0:
            partner = mates[vertex, (square + place) % 3]
        rank = loss(components, vertex, partner)
        if partner == vertex or rank > slack:
            continue
        if not (one_circle and closes_early(graph, vertex, partner)):
            novel = True
            for colour in range(mates.shape[1] - 1):
                novel &= mates[vertex, colour] != partner
            options[end] = (2 * rank + novel) << 32 | partner + 1
            end += 1
    frames[level, _VERTEX], frames[level, _END] = vertex, end


@inlined
def _take_best(frames: Ints, level: int, options: Ints) -> int:
    best, last = frames[level, _BEGIN], frames[level, _END] - 1
    for index in range(best + 1, last + 1):
        if options[index] < options[best]:
            best = index
    option, options[best] = options[best], options[last]
    frames[level, _END] = last
    return int(option & 0xFFFFFFFF) - 1


@borrowing
def reach(graph: MedianGraph, workspace: SearchWorkspace, goal: int, guess: int, stop: int) -> int:
    """Whether some completion brings the halves earned to `goal`. Gives up at `stop` work.

    After `YES` the graph holds such a median; otherwise it is as it was. A `guess` above 0 asks
    for one circle, and passes over `guess - 1` of them. Its `NO` proves nothing, because the
    reductions may have lost every circle.
    """
    frames, refuted, tally = workspace.frames, workspace.refuted, graph.tally
    start, seen, level = tally[CHOSEN], wide(-1), wide(0)
    one_circle = guess > 0
    while True:
        simplify(graph, seen, one_circle)
        need = goal - tally[EARNED]
        if tally[LEFT] == 0 and need <= 0:
            guess -= 1
            if guess <= 0:
                return YES
        slack = upper_bound(graph, workspace.components) - 2 * need
        if slack >= 0 and tally[LEFT]:
            key, check = _fingerprint(graph, one_circle)
            row = _row_for(refuted, key, check)
            known = refuted[row, _KEY] == key and refuted[row, _CHECK] == check
            if not (known and refuted[row, _SHORT_OF] <= need):
                begin = frames[level - 1, _END] if level else 0
                if tally[WORK] > stop or begin + tally[LEFT] >= len(workspace.options):
                    undo(graph, start)
                    return UNDECIDED
                frames[level, _KEY], frames[level, _CHECK] = key, check
                frames[level, _SHORT_OF], frames[level, _EFFORT] = need, tally[WORK]
                frames[level, _DEPTH], frames[level, _BEGIN] = tally[CHOSEN], begin
                _open(graph, workspace, level, slack, one_circle)
                level += 1
        while level and frames[level - 1, _BEGIN] == frames[level - 1, _END]:
            level -= 1
            frames[level, _EFFORT] = tally[WORK] - frames[level, _EFFORT]
            row = _row_for(refuted, frames[level, _KEY], frames[level, _CHECK])
            for column in range(4):
                refuted[row, column] = frames[level, column]
        seen = frames[level - 1, _DEPTH] if level else start
        undo(graph, seen)
        if not level:
            return NO
        choose(graph, frames[level - 1, _VERTEX], _take_best(frames, level - 1, workspace.options))
