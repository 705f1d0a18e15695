"""A rooted tree, held as arrays so that no depth needs recursion."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Self

from attrs import evolve, field, frozen


@frozen(repr=False)
class Tree:
    """Nodes are numbered in preorder from the root, 0. Edge `v - 1` leads to node `v`."""

    parents: tuple[int, ...]
    """Each node's parent; -1 for the root."""
    names: tuple[str, ...]
    """Each node's name. An inner node may have none, until `named` is called."""
    marked: tuple[int, ...] = ()
    """The nodes labelled `@`: the ancestors that the user cares about."""
    lengths: tuple[float, ...] | None = field(default=None, eq=False)
    """The length of each edge, if the file gave all."""

    @classmethod
    def star(cls, centre: str, leaves: Sequence[str]) -> Self:
        """One inner node with the given leaves."""
        return cls((-1, *[0] * len(leaves)), (centre, *leaves))

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        """Each node's children."""
        below: list[list[int]] = [[] for _ in self.parents]
        for node, parent in enumerate(self.parents[1:], 1):
            below[parent].append(node)
        return tuple(map(tuple, below))

    @cached_property
    def leaves(self) -> tuple[int, ...]:
        """The nodes without children."""
        return tuple(node for node, below in enumerate(self.children) if not below)

    @property
    def rooted(self) -> bool:
        """Whether the root is an ancestor of its own, with no more than two children."""
        return len(self.children[0]) <= 2

    @property
    def edges(self) -> list[tuple[int, int]]:
        """Each edge as (parent, child)."""
        return [(parent, node) for node, parent in enumerate(self.parents) if node]

    def common_ancestor(self, nodes: Iterable[int]) -> int:
        """The lowest node with all the given nodes at or below it."""
        remaining = set(nodes)
        while len(remaining) > 1:
            last = max(remaining)
            remaining.remove(last)
            remaining.add(self.parents[last])
        return remaining.pop()

    def named(self, taken: Collection[str] = ()) -> Self:
        """Name the unnamed nodes `anc1`, `anc2`, ... from the root down."""
        used = {*self.names, *taken}
        fresh = (name for number in count(1) if (name := f"anc{number}") not in used)
        return evolve(self, names=tuple(name or next(fresh) for name in self.names))

    def pruned(self, leaves: Collection[int]) -> Self:
        """Keep these leaves, and remove the inner nodes that are left with under two children."""
        branches = [0] * len(self)
        for node in range(len(self) - 1, 0, -1):
            branches[self.parents[node]] += node in leaves or branches[node] > 0
        numbers: dict[int, int] = {}
        parents: list[int] = []
        above = {-1: -1}
        lengths = [0.0, *(self.lengths or [0.0] * (len(self) - 1))]
        for node, parent in enumerate(self.parents):
            above[node] = above[parent]
            if node and parent not in numbers:
                lengths[node] += lengths[parent]
            if node in leaves or branches[node] > 1:
                above[node] = numbers[node] = len(parents)
                parents.append(above[parent])
        marked = tuple(numbers[node] for node in self.marked if node in numbers)
        names = tuple(self.names[node] for node in numbers)
        kept = self.lengths and tuple(lengths[node] for node in numbers)[1:]
        return type(self)(tuple(parents), names, marked, kept)

    def newick(
        self, lengths: Sequence[float] | None = None, comments: Mapping[int, str] | None = None
    ) -> str:
        """The tree in Newick format, with a length for each edge and a comment after some nodes."""
        texts: dict[int, str] = {}
        for node in reversed(range(len(self))):
            name = self.names[node]
            if not re.fullmatch(r"[\w.|-]*", name):
                name = "'" + name.replace("'", "''") + "'"
            below = ",".join(texts.pop(child) for child in self.children[node])
            length = f":{lengths[node - 1]:.6g}" if lengths is not None and node else ""
            texts[node] = (f"({below})" if below else "") + name + length
            texts[node] += comments.get(node, "") if comments else ""
        return texts[0] + ";"

    def __repr__(self) -> str:
        return f"<Tree {self.newick()}>" if len(self) < 30 else f"<Tree of {len(self):,} nodes>"
