"""Decisions that do not change the best DCJ score: adequate subgraphs (Xu, Sankoff) on a tree.

Any labeling can be given an adjacency by one DCJ at that ancestor. That earns a cycle on each tree
edge where the two vertices are mates, and costs at most one on each of the others. Each rule is a
few such operations that cost nothing in all; docs/methods/bounds.md goes through the cases.

A decision's *margin* is the least that those operations take off the score of a labeling without
it. Other optimal labelings may lack a decision of margin 0, so the rules never serve to count.
"""

from typing import NamedTuple

from rearrange.arrays import TELOMERE, Bools, Ints
from rearrange.breakpoint_graph.bounds.graph import LEFT, WORK, TreeGraph, decide, is_left
from rearrange.kernels import borrowing, borrowing_inlined

_VERTEX, _PARTNER, _COLOUR, _ABOVE, _COST = range(5)
LADDER_COLUMNS = 5


class Reductions(NamedTuple):
    """What `reduce` reads and fills."""

    spared: Bools
    """The vertices to leave undecided. An adjacency between two of them survives every rule."""
    margins: Ints
    """For each vertex that a rule decided."""
    ladder: Ints
    """A row for each ancestor; see `ladder_margin`."""


@borrowing
def reduce(graph: TreeGraph, reductions: Reductions) -> None:
    """Apply the rules until none applies.

    The majority rule goes first, because it is the quickest and its margin is above 0.
    """
    _sweep(graph, reductions, False)
    while _sweep(graph, reductions, True):
        pass


@borrowing
def _sweep(graph: TreeGraph, reductions: Reductions, all_rules: bool) -> bool:
    """Try each vertex, and the majority rule beside each decision. Says if any was made."""
    tally = graph.tally
    before = seen = tally[LEFT]
    for place in range(before - 1, -1, -1):
        vertex = graph.vertices[place]
        if place < seen and not _majority(graph, reductions, vertex) and all_rules:
            _other_rules(graph, reductions, vertex)
        while seen > tally[LEFT]:
            seen -= 1
            for colour in range(3):
                mate = graph.mates[graph.vertices[seen], colour]
                if is_left(graph, mate):
                    _majority(graph, reductions, mate)
    return bool(seen < before)


@borrowing_inlined
def _take(graph: TreeGraph, reductions: Reductions, vertex: int, partner: int, margin: int) -> None:
    reductions.margins[vertex] = margin
    reductions.margins[vertex if partner == TELOMERE else partner] = margin
    decide(graph, vertex, partner)


@borrowing_inlined
def _majority(graph: TreeGraph, reductions: Reductions, vertex: int) -> bool:
    """Join two vertices that are mates in two colours or three."""
    graph.tally[WORK] += 1
    one, two, three = graph.mates[vertex, 0], graph.mates[vertex, 1], graph.mates[vertex, 2]
    mate = one if one in (two, three) else two if two == three else -1
    if mate < 0 or reductions.spared[vertex] or reductions.spared[mate]:
        return False
    _take(graph, reductions, vertex, mate, 3 if one == two == three else 1)
    return True


@borrowing_inlined
def _other_rules(graph: TreeGraph, reductions: Reductions, vertex: int) -> None:
    mates, node, spared = graph.mates, graph.node, reductions.spared
    if spared[vertex]:
        return
    graph.tally[WORK] += 6
    if max(mates[vertex, 0], mates[vertex, 1], mates[vertex, 2]) < 0:
        _take(graph, reductions, vertex, TELOMERE, 0)
        return
    for colour in range(3):
        mate = mates[vertex, colour]
        if node[mate] != node[vertex] or spared[mate]:
            continue
        if _ends_others(graph, vertex, colour) and _ends_others(graph, mate, colour):
            _take(graph, reductions, vertex, TELOMERE, 0)
            _take(graph, reductions, mate, TELOMERE, 0)
            return
        for turn in range(1, 3):
            # A square with rails in a second colour, and its far rung in the third.
            near, far = mates[vertex, (colour + turn) % 3], mates[mate, (colour + turn) % 3]
            if node[near] != node[vertex] or node[far] != node[vertex]:
                continue
            if mates[near, (colour + 2 * turn) % 3] == far and not (spared[near] or spared[far]):
                _take(graph, reductions, vertex, mate, 0)
                _take(graph, reductions, near, far, 0)
                return
        margin, rungs = ladder_margin(graph, reductions, vertex, colour)
        if margin >= 0:
            _take_ladder(graph, reductions, rungs)
            return


@borrowing_inlined
def _ends_others(graph: TreeGraph, vertex: int, colour: int) -> bool:
    """Whether the vertex has the cap of the far side in both other colours."""
    far = -3 - graph.caps[graph.node[vertex]]
    return bool(
        graph.mates[vertex, (colour + 1) % 3] == far
        and graph.mates[vertex, (colour + 2) % 3] == far
    )


@borrowing_inlined
def ladder_margin(
    graph: TreeGraph, reductions: Reductions, vertex: int, colour: int
) -> tuple[int, int]:
    """The margin of joining a vertex to its mate, with the same join at some ancestors nearby.

    Where a *rung*, a pair to join, has its mates in the next ancestor, they are a rung too. A rung
    costs at most 1 in each colour, -1 where it is a pair of mates, and where it leads to another
    rung that is taken, the larger of -1 and that one's cost. Also gives the number of rungs.
    """
    mates, node, ladder, spared = graph.mates, graph.node, reductions.ladder, reductions.spared
    ladder[0, _VERTEX], ladder[0, _PARTNER] = vertex, mates[vertex, colour]
    ladder[0, _COLOUR], ladder[0, _ABOVE] = colour, 0
    done, rungs = 0, 1
    while done < rungs:
        one, other = ladder[done, _VERTEX], ladder[done, _PARTNER]
        ladder[done, _COST] = 0
        for turn in range(1, 3):
            onward = (ladder[done, _COLOUR] + turn) % 3
            near, far = mates[one, onward], mates[other, onward]
            ladder[done, _COST] += -1 if near == other else 1
            if min(near, far) < 0 or spared[near] or spared[far]:
                continue
            if node[one] != node[near] == node[far]:
                ladder[rungs, _VERTEX], ladder[rungs, _PARTNER] = near, far
                ladder[rungs, _COLOUR], ladder[rungs, _ABOVE] = onward, done
                rungs += 1
        done += 1
    for rung in range(rungs - 1, 0, -1):
        if ladder[rung, _COST] < 1:
            ladder[ladder[rung, _ABOVE], _COST] += max(ladder[rung, _COST], -1) - 1
    graph.tally[WORK] += 3 * rungs
    return 1 - ladder[0, _COST], rungs


@borrowing_inlined
def _take_ladder(graph: TreeGraph, reductions: Reductions, rungs: int) -> None:
    ladder = reductions.ladder
    for rung in range(rungs):
        follows = not is_left(graph, ladder[ladder[rung, _ABOVE], _VERTEX])
        if rung == 0 or (follows and ladder[rung, _COST] < 1):
            _take(graph, reductions, ladder[rung, _VERTEX], ladder[rung, _PARTNER], 0)
