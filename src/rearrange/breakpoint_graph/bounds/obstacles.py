"""Why a labeling that is best under DCJ needs more reversals: an extra circle, or a hurdle.

An *obstacle* is a set of adjacencies, such that any labeling with all of them has the same fault.
For an extra circle it is that circle. For a hurdle it is all that lies within the frames of an
unoriented component, at both ends of a tree edge: such an interval holds a hurdle whatever lies
outside it. Components are the shortest framed common intervals (Bergeron, Mixtacki and Stoye).

Of all obstacles, the one to branch on has the fewest adjacencies that can change at no cost, and
then the fewest that can change at all.
"""

from typing import NamedTuple

from rearrange.arrays import Bools, Ints
from rearrange.breakpoint_graph.bounds.graph import WORK, TreeGraph, is_left
from rearrange.kernels import borrowing, borrowing_inlined

NONE, CIRCLE = -2, -1
"""The kinds of obstacle. A hurdle's kind is the colour of its tree edge."""
SIZE, KIND, _COST = range(3)
_FREE_CHANGE = 100


class Obstacles(NamedTuple):
    """What `choose_obstacle` reads and fills."""

    leaves: Ints
    """The mates before any decision."""
    counted: Bools
    """With axes vertex and colour: whether its adjacency is in a hurdle that is already counted."""
    chosen: Ints
    """A vertex of each adjacency, by ancestor."""
    about: Ints
    """The `SIZE` and `KIND` of the chosen one."""
    trial: Ints
    order: Ints
    """For each ancestor in turn, the extremities by which its circle enters the blocks."""
    position: Ints
    """For an extremity: `i` if the other genome's `i`th block begins with it, else `~i`."""
    reach: Ints
    """For each block of `order`: how many blocks on its component's other frame is."""
    seen: Bools
    whole: Bools
    """For each ancestor, whether it is one circle."""


@borrowing
def choose_obstacle(graph: TreeGraph, partner: Ints, margins: Ints, found: Obstacles) -> None:
    """Look at a complete labeling. Hurdles are sought between genomes that are single circles."""
    found.about[SIZE], found.about[KIND], found.about[_COST] = 0, NONE, 1 << 30
    for node in range(len(found.whole)):
        _circles(graph, partner, margins, found, node)
    for node in range(len(found.whole)):
        for colour in range(3):
            beyond = graph.node[found.leaves[node * graph.width, colour]]
            if beyond >= node and found.whole[node] and found.whole[beyond]:
                _hurdles(graph, partner, margins, found, node, colour)
    graph.tally[WORK] += 2 * len(partner)


@borrowing
def _consider(graph: TreeGraph, margins: Ints, found: Obstacles, size: int, kind: int) -> None:
    cost = 0
    for index in range(size):
        vertex = found.trial[index]
        if is_left(graph, vertex):
            cost += 1 if margins[vertex] else _FREE_CHANGE
    if cost < found.about[_COST]:
        found.about[SIZE], found.about[KIND], found.about[_COST] = size, kind, cost
        for index in range(size):
            found.chosen[index] = found.trial[index]


@borrowing
def _circles(graph: TreeGraph, partner: Ints, margins: Ints, found: Obstacles, node: int) -> None:
    begin, blocks = node * graph.width, graph.width // 2
    for vertex in range(begin, begin + graph.width):
        found.seen[vertex] = False
    for start in range(begin, begin + graph.width, 2):
        size, entry = 0, start
        while not found.seen[entry]:
            found.seen[entry] = found.seen[entry ^ 1] = True
            found.order[node * blocks + size], found.trial[size] = entry - begin, entry
            size, entry = size + 1, partner[entry ^ 1]
        if size:
            found.whole[node] = size == blocks
        if 0 < size < blocks:
            _consider(graph, margins, found, size, CIRCLE)


@borrowing_inlined
def _wrapped(index: int, blocks: int) -> int:
    return index - blocks if index >= blocks else index + blocks if index < 0 else index


@borrowing
def _reach(order: Ints, position: Ints, first: int) -> int:
    """The length of the shortest framed common interval from a block on, or of the whole circle."""
    blocks, frame, furthest = len(order), position[order[first]], 0
    for step in range(1, blocks - 1):
        there = position[order[_wrapped(first + step, blocks)]]
        ahead = max(there, ~there) - max(frame, ~frame)
        ahead = _wrapped(ahead if frame >= 0 else -ahead, blocks)
        furthest = max(furthest, ahead)
        if furthest == step == ahead and (there < 0) == (frame < 0):
            return step
        if furthest == blocks - 1:
            break
    last = position[order[_wrapped(first - 1, blocks)]]
    before = _wrapped(frame - 1, blocks) if frame >= 0 else ~_wrapped(~frame + 1, blocks)
    return blocks - 1 if last == before else blocks


@borrowing
def _hurdles(
    graph: TreeGraph, partner: Ints, margins: Ints, found: Obstacles, node: int, colour: int
) -> None:
    begin, blocks = node * graph.width, graph.width // 2
    order, position = found.order[node * blocks : (node + 1) * blocks], found.position
    other, entry = graph.node[found.leaves[begin, colour]] * graph.width, 0
    for index in range(blocks):
        position[entry], position[entry ^ 1] = index, ~index
        leaving = other + (entry ^ 1)
        entry = (found.leaves[leaving, colour] if other == begin else partner[leaving]) - other
    for first in range(blocks):
        found.reach[first] = _reach(order, position, first)
        graph.tally[WORK] += found.reach[first] // 8
    for first in range(blocks):
        size = found.reach[first]
        if size == 1 or not _is_unoriented(order, position, found.reach, first):
            continue
        fresh = True
        for step in range(size):
            leaving = order[_wrapped(first + step, blocks)] ^ 1
            is_reversed = (position[leaving ^ 1] < 0) != (position[order[first]] < 0)
            found.trial[step] = begin + leaving
            found.trial[size + step] = other + (leaving ^ is_reversed)
            fresh &= not found.counted[begin + leaving, colour]
        if fresh:
            _consider(graph, margins, found, size if other == begin else 2 * size, colour)


@borrowing
def _is_unoriented(order: Ints, position: Ints, reach: Ints, first: int) -> bool:
    """Whether all blocks of a component point one way. Those of nested components do not count."""
    step = 1
    while step < reach[first]:
        at = _wrapped(first + step, len(order))
        if (position[order[at]] < 0) != (position[order[first]] < 0):
            return False
        step += reach[at] if step + reach[at] < reach[first] else 1
    return True
