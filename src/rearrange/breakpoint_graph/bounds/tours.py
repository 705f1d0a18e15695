"""Build the graph of a problem, and choose among the colourings of its tree.

The paths of two colours make a tour of the leaves that passes each edge twice. Exchanging two
colours in all of a subtree gives another tour, and so another bound.
"""

from collections.abc import Iterator

import numpy as np

from rearrange.arrays import START, TELOMERE, Ints, Random
from rearrange.breakpoint_graph.bounds.graph import (
    LEFT,
    NO_NODE,
    TourComponents,
    TreeGraph,
    least_quarters,
)
from rearrange.breakpoint_graph.bounds.reductions import LADDER_COLUMNS, Reductions
from rearrange.genomes.block_order import read_out
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import Problem


class ColouredTree:
    """The graph of three genomes or more, with the arrays that its kernels fill.

    An ancestor with under three neighbours is left out, since it can copy one. One with more is
    resolved into a binary tree, whose best score is no higher.
    """

    def __init__(self, problem: Problem, one_circle: bool) -> None:
        leaves = np.array([problem.known[leaf].partners for leaf in problem.tree.leaves])
        leaves = _without_common(_circles(leaves) if one_circle else leaves, one_circle)
        self.neighbours, caps = _binary(problem.tree)
        """With axes ancestor and colour: another ancestor, or `~leaf`."""
        count, width = len(self.neighbours), leaves.shape[1]
        mates = np.empty((count, width, 3), np.int32)
        for (node, colour), beyond in np.ndenumerate(self.neighbours):
            if beyond >= 0:
                mates[node, :, colour] = beyond * width + np.arange(width)
            else:
                row = leaves[~beyond]
                mates[node, :, colour] = np.where(row >= 0, node * width + row, -3 - caps[node])
        size = count * width
        self.graph = TreeGraph(
            width,
            one_circle,
            (2 * count + 1) * width,
            mates.reshape(size, 3),
            np.append(np.arange(size) // max(width, 1), [NO_NODE] * 2).astype(np.int32),
            caps,
            np.empty(size, np.int32),
            np.arange(size, dtype=np.int32),
            np.arange(size, dtype=np.int32),
            np.zeros(size + 1, np.int64),
            np.array([size, 0], np.int64),
        )
        self.components = TourComponents(np.empty(size, np.int32), np.empty(2 * size, np.int32))
        self.reductions = Reductions(
            np.zeros(size, np.bool_),
            np.zeros(size, np.int32),
            np.empty((count, LADDER_COLUMNS), np.int32),
        )
        self._ends = list(range(1, count + 1))
        """Where the subtree of each ancestor ends."""
        for node in reversed(range(count)):
            self._ends[node] = max(self._ends[max(node, *self.neighbours[node])], node + 1)

    @property
    def undecided(self) -> Ints:
        """The vertices that are left, ascending."""
        return np.sort(self.graph.vertices[: self.graph.tally[LEFT]])

    def quarters(self) -> int:
        """Four times the bound from the present tour."""
        return least_quarters(self.graph, self.components)

    def turn(self, node: int) -> None:
        """Exchange the two colours below an ancestor, in all its subtree."""
        row, width = self.neighbours[node], self.graph.width
        parent = int(np.flatnonzero((row >= 0) & (row < node))[0])
        order = [(2 * parent - colour) % 3 for colour in range(3)]
        for table, rows in (self.neighbours, 1), (self.graph.mates, width):
            below = slice(node * rows, self._ends[node] * rows)
            table[below] = table[below, order]

    def improve(self, budget: Budget) -> None:
        """Turn subtrees for as long as that raises the bound."""
        best, before = self.quarters(), None
        while best != before:
            before = best
            for node in range(1, len(self.neighbours)):
                budget.check()
                self.turn(node)
                if (quarters := self.quarters()) > best:
                    best = quarters
                else:
                    self.turn(node)

    def wander(self, steps: int, rng: Random) -> Iterator[None]:
        """Stop at this tour, at those one turn away, and at random ones. End at this tour."""
        nodes = range(1, len(self.neighbours))
        sets = [[], *([node] for node in rng.permutation(nodes).tolist())][:steps]
        if len(nodes) > 1:
            sets += [[n for n in nodes if rng.random() < 0.5] for _ in range(steps - len(sets))]
        for turns in sets:
            for node in turns:
                self.turn(node)
            try:
                yield
            finally:
                for node in reversed(turns):
                    self.turn(node)


def _binary(tree: Tree) -> tuple[Ints, Ints]:
    """The three neighbours and the cap of each ancestor, in preorder from the first leaf."""
    leaf_of = {node: ~number for number, node in enumerate(tree.leaves)}
    around = [
        [*below, *[parent] * (parent >= 0)]
        for below, parent in zip(tree.children, tree.parents, strict=True)
    ]
    top = next(node for node, below in enumerate(tree.children) if len(below) > 1)
    around[top] = list(tree.children[top])
    first = tree.leaves[0]
    neighbours: list[list[int]] = []
    caps: list[int] = []
    # Each entry: the edges still to hang below an ancestor, that ancestor, and the colour.
    waiting = [([(first, tree.parents[first])], leaf_of[first], 0)]
    while waiting:
        edges, parent, colour = waiting.pop()
        while len(edges) == 1 and edges[0][1] not in leaf_of:
            ((source, node),) = edges
            edges = [(node, other) for other in around[node] if other != source]
        if len(edges) == 1:
            neighbours[parent][colour] = leaf_of[edges[0][1]]
            continue
        if parent >= 0:
            neighbours[parent][colour] = len(neighbours)
        for turn, half in (1, edges[: len(edges) // 2]), (2, edges[len(edges) // 2 :]):
            waiting.append((half, len(neighbours), (colour + turn) % 3))
        neighbours.append([parent] * 3)
        caps.append(-3 - caps[parent] if parent >= 0 else -1)
    return np.array(neighbours), np.array(caps, np.int32)


def _circles(leaves: Ints) -> Ints:
    """Single chromosomes as circles. One more block, which keeps all distances, closes a line."""
    if leaves.min() >= 0:
        return leaves
    tail = leaves.shape[1]
    closed = np.where(leaves >= 0, leaves, np.where(leaves == START, tail + 1, tail))
    ends = [(leaves == end).argmax(axis=1) for end in (TELOMERE, START)]
    return np.column_stack([closed, *ends])


def _without_common(leaves: Ints, one_circle: bool) -> Ints:
    """Drop the extremities on which all leaves agree. On circles, `x ^ 1` stays `x`'s other end."""
    kept = np.arange(leaves.shape[1])
    if one_circle:
        order = read_out(leaves[:1].astype(np.int32))[0][0]
        entries = 2 * (np.abs(order) - 1) + (order < 0)
        kept = np.column_stack([entries, entries ^ 1]).ravel()
    kept = kept[(leaves != leaves[0]).any(axis=0)[kept]]
    if one_circle and len(kept) and leaves[0, kept[0]] == kept[1]:
        kept = np.roll(kept, 1)
    names = np.full(leaves.shape[1] + 1, TELOMERE)
    names[kept] = np.arange(len(kept))
    renamed: Ints = names[leaves[:, kept]]
    return renamed
