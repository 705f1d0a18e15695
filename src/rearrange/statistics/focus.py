"""What the user wants to look at: which ancestors, on which genome, and how sure."""

from collections.abc import Sequence
from typing import Self, TypedDict

from attrs import frozen

from rearrange.arrays import Floats
from rearrange.errors import InputError
from rearrange.genomes.names import Names
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout

THRESHOLD = 0.9


class Focusing(TypedDict, total=False):
    """The keywords that steer the statistics and the report, not the draws. See `Focus.changed`."""

    ancestor: str | Sequence[str] | None
    reference: str | None
    threshold: float | None


@frozen
class Focus:
    """The options of an analysis, with names as the problem spells them."""

    reference: str
    ancestors: tuple[str, ...]
    """The ancestors that were selected. If there are none, all are of interest."""
    threshold: float

    @classmethod
    def usual(cls, problem: Problem) -> Self:
        """The first genome that has coordinates, and the ancestors that the tree marks with `@`."""
        names = problem.tree.names
        node = min(problem.genomes, key=lambda node: problem.genomes[node].spans is None)
        return cls(names[node], tuple(names[each] for each in problem.tree.marked), THRESHOLD)

    def changed(
        self,
        problem: Problem,
        ancestor: str | Sequence[str] | None = None,
        reference: str | None = None,
        threshold: float | None = None,
    ) -> Self:
        """This focus, with the options that are given."""
        if threshold is not None and not 0.5 <= threshold <= 1:
            raise InputError(
                f"--threshold is a support from 0.5 to 1, not {threshold}. Below a half, two "
                "adjacencies could claim the same end of a block."
            )
        if reference is not None:
            genomes = Names(problem.tree.names[node] for node in problem.genomes)
            reference = genomes.find(reference, f"--reference: no genome '{reference}' is in use.")
        asked = [ancestor] if isinstance(ancestor, str) else ancestor or ()
        return type(self)(
            reference or self.reference,
            tuple(dict.fromkeys(_ancestor(problem, each) for each in asked)) or self.ancestors,
            self.threshold if threshold is None else threshold,
        )

    def options(self) -> Focusing:
        """The keywords that give this focus, as a run folder stores them."""
        return {
            "reference": self.reference,
            "ancestor": self.ancestors,
            "threshold": self.threshold,
        }

    def layout(self, problem: Problem) -> Layout:
        """The reference genome."""
        node = next(v for v in problem.genomes if problem.tree.names[v] == self.reference)
        return Layout(self.reference, problem.genomes[node])

    def nodes(self, problem: Problem, lengths: Floats, most: int | None = None) -> list[int]:
        """The selected ancestors, or else all. Of more than `most`, the ones with the most
        descendants are taken, and first those on a branch whose length is not 0."""
        if self.ancestors:
            return [problem.tree.names.index(name) for name in self.ancestors]
        rank = [1] * len(problem.tree)
        for parent, node in reversed(problem.tree.edges):
            rank[parent] += rank[node]
            rank[node] *= bool(lengths[node - 1])
        return sorted(sorted(problem.ancestors, key=lambda node: -rank[node])[:most])


def _ancestor(problem: Problem, asked: str) -> str:
    """The name of the ancestor that is given by its own name, or as `A,B`."""
    tree = problem.tree
    if not problem.ancestors:
        raise InputError("--ancestor needs a tree or a median. A pair has no ancestor.")
    nodes = {name: node for node, name in enumerate(tree.names)}
    nodes |= {tree.names[node]: node for node in problem.ancestors}
    names = Names(nodes)
    parts = [asked] if names.get(asked) else [part.strip() for part in asked.split(",")]
    found = [
        names.find(part, f"--ancestor: no genome or ancestor '{part}' is in use.") for part in parts
    ]
    node = tree.common_ancestor(nodes[name] for name in found)
    if node in problem.genomes:
        raise InputError(f"--ancestor takes two genomes, as A,B, and '{asked}' is only one.")
    return tree.names[node]


def lineages(problem: Problem) -> dict[int, str]:
    """For each ancestor, two genomes whose last common ancestor it is, in words."""
    tree, first = problem.tree, list(range(len(problem.tree)))
    for parent, node in reversed(tree.edges):
        first[parent] = first[node]
    outer = {node: (tree.children[node][0], tree.children[node][-1]) for node in problem.ancestors}
    return {
        node: " and ".join(dict.fromkeys(tree.names[first[child]] for child in children))
        for node, children in outer.items()
    }
