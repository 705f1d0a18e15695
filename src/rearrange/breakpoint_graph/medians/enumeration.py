"""All genomes within a total DCJ distance, as a diagram.

Most vertices have one partner in the `support`, and are settled. The rest are taken in an order
that finishes one ambiguous region before it starts the next. Choices that leave the same graph have
the same completions, and so share a node of the diagram. Independent regions therefore add to its
size while they multiply its count, and no theorem is needed about which regions are independent.
Each arc costs one search for a single median.
"""

from array import array
from collections import deque

import numpy as np

from rearrange.arrays import TELOMERE, Ints
from rearrange.breakpoint_graph.medians.branches import descend, restore, snapshot_of, viable
from rearrange.breakpoint_graph.medians.diagram import Arcs, DecisionDiagram
from rearrange.breakpoint_graph.medians.graph import (
    EARNED,
    LEFT,
    MedianGraph,
    choose,
    closes_early,
    follow_majority,
    graph_of,
    renamed,
    renumbered,
    write_choices,
)
from rearrange.breakpoint_graph.medians.optimum import MedianSearch
from rearrange.breakpoint_graph.medians.support import Support, support_of
from rearrange.errors import OverBudget

_MOST_BYTES = 500_000_000
_BYTES_PER_NODE, _BYTES_PER_ARC = 300, 100
_WORK_PER_ARC = 1500
_NO_PATH = Arcs(np.zeros(2, int), np.zeros(0, int), np.zeros((0, 2), int), np.zeros(1, int))


def all_within(search: MedianSearch, score: int) -> DecisionDiagram:
    """The genomes whose total DCJ distance is at most `score`.

    If the search is for one circle, only those.
    """
    base = search.optimum().copy()
    spare = score - search.lower_bound
    graph = graph_of(search.graph.mates, search.graph.linear)
    if not follow_majority(graph, spare):
        return DecisionDiagram(base, _NO_PATH)
    need = search.halves(score) - int(graph.tally[EARNED])
    names = np.sort(graph.vertices[: graph.tally[LEFT]])
    graph = renumbered(graph, names)
    support = support_of(search, graph, need, spare)
    if not _settle(graph, support):
        return DecisionDiagram(base, _NO_PATH)
    write_choices(graph, names, base)
    need -= int(graph.tally[EARNED])
    if not support and need > 0:
        return DecisionDiagram(base, _NO_PATH)

    order = np.array(_region_by_region(graph, support, spare), np.int32)
    numbers = {vertex: place for place, vertex in enumerate(order.tolist())} | {TELOMERE: TELOMERE}
    partners = [np.array([numbers[v] for v in support[u]], np.int32) for u in order.tolist()]
    names = names[order]
    numbers = {name: place for place, name in enumerate(names.tolist())} | {TELOMERE: TELOMERE}
    usual = np.array([numbers.get(name, len(names)) for name in base[names].tolist()], np.int32)
    arcs = _arcs(search, renumbered(graph, order), partners, usual, need, spare)
    return DecisionDiagram(base, arcs._replace(changes=renamed(arcs.changes, names)))


def _settle(graph: MedianGraph, support: Support) -> bool:
    """Make the choices that have no alternative, and drop them. False if some vertex has none."""
    for vertex in list(support):
        if len(support.get(vertex, ())) == 1:
            (partner,) = support[vertex]
            if closes_early(graph, vertex, partner):
                return False
            choose(graph, vertex, partner)
            for rival in support.pop(partner, ()):
                del support[rival][partner]
            del support[vertex]
    return all(support.values())


def _region_by_region(graph: MedianGraph, support: Support, spare: int) -> list[int]:
    """The vertices, each followed by those that it competes with, and later by its neighbours."""
    best = {u: [v for v, left in own.items() if left >= spare] for u, own in support.items()}
    order: dict[int, None] = {}
    for seed in sorted(support, key=lambda vertex: len(best[vertex]) == 1):
        neighbours = deque([seed])
        while neighbours:
            rivals = deque([neighbours.popleft()])
            while rivals:
                if (vertex := rivals.popleft()) in support and vertex not in order:
                    order[vertex] = None
                    rivals += best[vertex]
                    neighbours += graph.mates[vertex, :-1].tolist()
    return list(order)


def _arcs(
    search: MedianSearch,
    graph: MedianGraph,
    partners: list[Ints],
    usual: Ints,
    need: int,
    spare: int,
) -> Arcs:
    """Branch on each distinct graph once, at its lowest vertex."""
    size, columns = len(graph.mates), graph.mates.shape[1] + 1
    # The graphs that wait at each vertex, and each one's label. Label 0 is the empty graph.
    waiting: list[dict[tuple[bytes, int, int], int]] = [{} for _ in range(size + 1)]
    waiting[0][snapshot_of(graph).tobytes(), need, spare] = labels = 1
    visited, firsts, targets, bounds = (array("q", [0]) for _ in range(4))
    changes, free_bytes = bytearray(), search.budget.allows(_MOST_BYTES)
    for vertex in range(size):
        while waiting[vertex]:
            (packed, need, spare), label = waiting[vertex].popitem()
            free_bytes += len(packed)
            snapshot = np.frombuffer(bytearray(packed), np.int32).reshape(-1, columns)
            restore(graph, snapshot)
            options = viable(search, graph, vertex, partners[vertex], need, spare)
            for partner, extra in options.items():
                earned, left, changed = descend(graph, snapshot, vertex, partner, extra, usual)
                search.spend(_WORK_PER_ARC + 2 * snapshot.size)
                if earned < 0 or (earned < need and not len(left)):
                    continue
                target = 0
                if len(left):
                    key = left.tobytes(), need - earned, extra
                    target = waiting[left[0, 0]].setdefault(key, labels + 1)
                    if target > labels:
                        labels, free_bytes = target, free_bytes - left.nbytes - _BYTES_PER_NODE
                targets.append(target)
                changes += changed.tobytes()
                bounds.append(len(changes) // 8)
                free_bytes -= changed.nbytes + _BYTES_PER_ARC
                if free_bytes < 0:
                    raise OverBudget("the medians are too many and too entangled to hold.")
            visited.append(label)
            firsts.append(len(targets) - 1)
    nodes = np.argsort(np.roll(visited, -1))
    pairs = np.frombuffer(changes, np.int32).reshape(-1, 2)
    return Arcs(np.array(firsts), nodes[np.array(targets)[1:]], pairs, np.array(bounds))
