"""What the user wants to look at: which ancestors, on which genome, and how sure."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self, TypedDict

from attrs import evolve, frozen

from rearrange.arrays import Floats
from rearrange.errors import InputError
from rearrange.genomes.names import Names
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.statistics.root import root_branch

THRESHOLD = 0.9


class Focusing(TypedDict, total=False):
    """The keywords that steer the statistics and the report, not the draws. See `Focus.changed`."""

    ancestor: str | Sequence[str] | None
    reference: str | None
    threshold: float | None
    origin: int | None
    terminus: int | None


@frozen
class Focus:
    """The options of an analysis, with names as the problem spells them."""

    reference: str
    ancestors: tuple[str, ...]
    """The ancestors that were selected. If there are none, all are of interest."""
    threshold: float = THRESHOLD
    origin: int | None = None
    """Where replication begins on the reference: in base pairs, or else a block's position."""
    terminus: int | None = None

    @classmethod
    def usual(cls, problem: Problem) -> Self:
        """The first whole genome with coordinates, and the ancestors that the tree marks `@`."""
        names, genomes = problem.tree.names, problem.genomes

        def flaws(node: int) -> tuple[bool, ...]:
            return (
                genomes[node].spans is None,
                genomes[node].fragmented,
                node in problem.known_ancestors,
            )

        marked = (names[node] for node in problem.tree.marked if node not in genomes)
        return cls(names[min(genomes, key=flaws)], tuple(marked))

    def changed(
        self,
        problem: Problem,
        ancestor: str | Sequence[str] | None = None,
        reference: str | None = None,
        threshold: float | None = None,
        origin: int | None = None,
        terminus: int | None = None,
    ) -> Self:
        """This focus, with the options that are given. Positions do not outlast their reference."""
        if threshold is not None and not 0.5 <= threshold <= 1:
            raise InputError(
                f"--threshold is a support from 0.5 to 1, not {threshold}. Below a half, two "
                "adjacencies could claim the same end of a block."
            )
        if reference is not None:
            genomes = Names(problem.tree.names[node] for node in problem.genomes)
            reference = genomes.find(reference, f"--reference: no genome '{reference}' is in use.")
        if reference in (None, self.reference):
            origin = self.origin if origin is None else origin
            terminus = self.terminus if terminus is None else terminus
        asked = [ancestor] if isinstance(ancestor, str) else ancestor or ()
        focus = type(self)(
            reference or self.reference,
            tuple(dict.fromkeys(_ancestor(problem, each) for each in asked)) or self.ancestors,
            self.threshold if threshold is None else threshold,
        )
        if (origin, terminus) == (None, None):
            return focus
        return evolve(focus, **_replication(problem, focus.layout(problem), origin, terminus))

    def options(self) -> Focusing:
        """The keywords that give this focus, as a run folder stores them."""
        points = Focusing(origin=self.origin, terminus=self.terminus)
        options = Focusing(
            reference=self.reference, ancestor=self.ancestors, threshold=self.threshold
        )
        return options if self.origin is None else options | points

    def layout(self, problem: Problem) -> Layout:
        """The reference genome."""
        node = next(v for v in problem.genomes if problem.tree.names[v] == self.reference)
        genome = problem.genomes[node]
        if self.origin is None or self.terminus is None:
            return Layout(self.reference, genome)
        to_the_middle = 0.5 * (genome.spans is None)
        return Layout(
            self.reference, genome, (self.origin - to_the_middle, self.terminus - to_the_middle)
        )

    def selected(self, problem: Problem) -> list[int]:
        """The selected ancestors, or else all."""
        return [*map(problem.tree.names.index, self.ancestors)] or [*problem.ancestors]

    def featured(self, problem: Problem, lengths: Floats, most: int | None = None) -> list[int]:
        """The ancestors to show: the selected ones, or else the `most` with the most descendants,
        and first those on a branch whose length is not 0.

        An undetermined root is shown only if it is selected or all are shown. It then comes last,
        and does not count as a selection.
        """
        root, selected = [0] * bool(root_branch(problem)), self.selected(problem)
        others = [node for node in selected if node not in root]
        if not (self.ancestors and others):
            rank = [1] * len(problem.tree)
            for parent, node in reversed(problem.tree.edges):
                rank[parent] += rank[node]
                rank[node] *= bool(lengths[node - 1])
            others = sorted(sorted(problem.ancestors[len(root) :], key=lambda v: -rank[v])[:most])
        return others + root * (0 in selected and (bool(self.ancestors) or most is None))


def _replication(
    problem: Problem, reference: Layout, origin: int | None, terminus: int | None
) -> dict[str, Any]:
    """The two positions, if they make sense."""
    longest = int(reference.sizes.argmax())
    size, name = int(reference.sizes[longest]), reference.name
    if origin is None or terminus is None:
        raise InputError(
            "Give both --origin and --terminus, as positions on the genome --reference."
        )
    if not problem.has_scenarios:
        kind = "median-scenario" if problem.kind == "median" else "tree-scenario"
        raise InputError(
            f"--origin and --terminus place inversions, so they need --problem {kind}."
        )
    if not reference.genome.circular[longest]:
        raise InputError(
            f"--origin and --terminus need a circular chromosome, unlike the longest of {name}. "
            "--circular reads chromosomes as circles."
        )
    unit = "bp" if reference.has_coordinates else "blocks and no coordinates"
    for option, position in (("--origin", origin), ("--terminus", terminus)):
        if not isinstance(position, Integral) or not 0 <= position <= size:
            raise InputError(f"{option} {position} is not on {name}, which has {size:,} {unit}.")
    if origin % size == terminus % size:
        raise InputError("--origin and --terminus are the same place.")
    return {"origin": int(origin), "terminus": int(terminus)}


def _ancestor(problem: Problem, asked: str) -> str:
    """The name of the ancestor that is given by its own name, or as `A,B`."""
    tree = problem.tree
    if len(tree) == 2:
        raise InputError("--ancestor needs a tree or a median. A pair has no ancestor.")
    nodes = {name: node for node, name in enumerate(tree.names)}
    nodes |= {tree.names[node]: node for node in problem.ancestors}
    names = Names(nodes)
    parts = [asked] if names.get(asked) else [part.strip() for part in asked.split(",")]
    found = [
        names.find(part, f"--ancestor: no genome or ancestor '{part}' is in use.") for part in parts
    ]
    node = tree.common_ancestor(nodes[name] for name in found)
    if node in problem.known_ancestors:
        raise InputError(
            f"--ancestor: the genome of {tree.names[node]} is given, so nothing is inferred."
        )
    if node in problem.genomes:
        raise InputError(f"--ancestor takes two genomes, as A,B, and '{asked}' is only one.")
    return tree.names[node]


def lineages(problem: Problem) -> dict[int, str]:
    """For each inner node, two genomes whose last common ancestor it is, in words."""
    tree, first = problem.tree, list(range(len(problem.tree)))
    for parent, node in reversed(tree.edges):
        first[parent] = first[node]
    outer = {
        node: (tree.children[node][0], tree.children[node][-1])
        for node in range(len(tree))
        if tree.children[node]
    }
    return {
        node: " and ".join(dict.fromkeys(tree.names[first[child]] for child in children))
        for node, children in outer.items()
    }
