"""Distances and solutions by their definitions, from a model's `moves` and nothing else.

Every genome that moves can reach is listed. A distance is the length of a shortest path, and an
ancestor is any listed genome that may be one
(Sankoff's recurrence, with no bounds and no pruning). That limits
a tree to five or six blocks. It shares no code with the methods that are held to it.
"""

from collections import deque
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import product
from math import prod

import numpy as np

from rearrange.arrays import Floats
from rearrange.errors import InputError, OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import current
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem

History = tuple[tuple[Arrangement, ...], ...]
"""One solution: for each edge, its genomes from parent to child. Without scenarios, those two."""

_MOST_MOVES = 1_200_000


class Space:
    """The genomes that moves reach from one genome, numbered in order of distance."""

    def __init__(
        self,
        model: Model,
        start: Arrangement,
        until: Arrangement | None = None,
        most_moves: int = _MOST_MOVES,
    ) -> None:
        """With `until`, the genomes further from `start` than that one are left out."""
        self.model = model
        self.genomes = [start]
        self.numbers = {start: 0}
        self.after: list[list[int]] = []
        """The genomes that each genome's moves give, as the model lists them."""
        left = most_moves * 8 // max(8, start.size)
        while until not in self.numbers and (layer := self.genomes[len(self.after) :]):
            for genome in layer:
                current().check()
                self.after.append([])
                for move in model.moves(genome):
                    if (left := left - 1) < 0:
                        raise OverBudget(
                            f"{start.size:,} blocks are too many to list every genome."
                        )
                    number = self.numbers.setdefault(move, len(self.genomes))
                    if number == len(self.genomes):
                        self.genomes.append(move)
                    self.after[-1].append(number)
        self.tails = np.repeat(np.arange(len(self.after)), np.array([*map(len, self.after)], int))
        self.heads = np.array([head for heads in self.after for head in heads], np.intp)

    def relaxed(self, costs: Floats) -> Floats:
        """For each genome g, the least of costs[h] + distance(h, g) over all genomes h."""
        while True:
            lower = costs.copy()
            np.minimum.at(lower, self.heads, costs[self.tails] + 1)
            if (lower == costs).all():
                return costs
            costs = lower

    @cached_property
    def as_ancestor(self) -> Floats:
        """Costs that allow the genomes that may be ancestors, and no others."""
        return np.where(list(map(self.model.may_be_ancestor, self.genomes)), 0.0, np.inf)

    def only(self, number: int) -> Floats:
        """Costs that allow one genome and no other."""
        return np.where(np.arange(len(self.genomes)) == number, 0.0, np.inf)

    def distances(self, number: int) -> Floats:
        """The distance from one genome to each."""
        return self.relaxed(self.only(number))


_recent: deque[Space] = deque(maxlen=40)


def space_of(
    model: Model,
    start: Arrangement,
    until: Arrangement | None = None,
    most_moves: int = _MOST_MOVES,
) -> Space:
    """The space around a genome. Whole spaces are kept, as many small cases share them."""
    for space in tuple(_recent):
        if space.model == model and start in space.numbers:
            return space
    space = Space(model, start, until, most_moves)
    if len(space.after) == len(space.genomes):
        _recent.append(space)
    return space


class Exhaustive:
    """The score and the solutions of a small problem. Raises `OverBudget` on a large one."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        first, *others = problem.known.values()
        is_pair = problem.kind == "pairwise"
        self._space = space = space_of(problem.model, first, others[0] if is_pair else None)
        if any(genome not in space.numbers for genome in others):
            raise InputError("No sequence of moves turns one of these genomes into another.")
        self._distances = cache(space.distances)
        self._labels = cache(self._labels)  # type: ignore[method-assign]
        self._paths = cache(self._paths)  # type: ignore[method-assign]
        self._count = cache(self._count)  # type: ignore[method-assign]
        self._subtree = [np.zeros(len(space.genomes)) for _ in problem.tree.parents]
        """The least cost below each node, for each genome that it could hold."""
        for node in reversed(range(len(problem.tree))):
            if node in problem.known:
                self._subtree[node] += space.only(space.numbers[problem.known[node]])
            else:
                self._subtree[node] += space.as_ancestor
            if node and not is_pair:
                self._subtree[problem.tree.parents[node]] += space.relaxed(self._subtree[node])
        costs = self._subtree[0] + (self.distance(first, others[0]) if is_pair else 0)
        self._roots: list[int] = np.flatnonzero(costs == costs.min()).tolist()
        self.score = int(costs.min())
        """The least total number of operations."""
        self.count = sum(self._count(0, root) for root in self._roots)
        """The number of solutions."""

    def distance(self, source: Arrangement, target: Arrangement) -> float:
        """The length of a shortest path; infinite for a genome that moves do not reach."""
        numbers = self._space.numbers
        if source not in numbers or target not in numbers:
            return np.inf
        return float(self._distances(numbers[source])[numbers[target]])

    def solutions(self) -> Iterator[History]:
        """Each solution, once."""
        for root in self._roots:
            yield from self._histories(0, root)

    def _labels(self, node: int, parent_label: int) -> list[int]:
        """The best genomes for a node, given its parent's."""
        costs = self._distances(parent_label) + self._subtree[node]
        return [int(label) for label in np.flatnonzero(costs == costs.min())]

    def _before(self, source: int, target: int) -> list[int]:
        """The last genomes but one on the shortest paths."""
        distances = self._distances(source)
        tails = self._space.tails[self._space.heads == target]
        return sorted(set(tails[distances[tails] == distances[target] - 1].tolist()))

    def _paths(self, source: int, target: int) -> int:
        if source == target or not self.problem.has_scenarios:
            return 1
        return sum(self._paths(source, last) for last in self._before(source, target))

    def _count(self, node: int, label: int) -> int:
        return prod(
            sum(self._paths(label, g) * self._count(child, g) for g in self._labels(child, label))
            for child in self.problem.tree.children[node]
        )

    def _ways(self, source: int, target: int) -> list[tuple[Arrangement, ...]]:
        genomes = self._space.genomes
        if not self.problem.has_scenarios:
            return [(genomes[source], genomes[target])]
        if source == target:
            return [(genomes[source],)]
        lasts = self._before(source, target)
        return [(*way, genomes[target]) for last in lasts for way in self._ways(source, last)]

    def _histories(self, node: int, label: int) -> Iterator[History]:
        branches = [
            [
                (way, *below)
                for g in self._labels(child, label)
                for way, below in product(self._ways(label, g), self._histories(child, g))
            ]
            for child in self.problem.tree.children[node]
        ]
        return (sum(parts, ()) for parts in product(*branches))
