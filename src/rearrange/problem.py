"""One shape for the five problems: a tree with known genomes at some nodes."""

from collections.abc import Mapping
from functools import cached_property
from typing import Self

from attrs import evolve, frozen

from rearrange.arrangement import Arrangement
from rearrange.genome import Genome
from rearrange.model import Model
from rearrange.tree import Tree

PROBLEMS = ("pairwise", "median", "median-scenario", "labeling", "tree-scenario")


@frozen(eq=False, repr=False)
class Problem:
    """What to count and sample. Made, and validated, by `rearrange.pose`."""

    kind: str
    """One of `PROBLEMS`."""
    model: Model
    tree: Tree
    """One edge for a pair, a star for a median. Every node has a name."""
    genomes: Mapping[int, Genome]
    """The genome at each node that has one. All are complete, on the same blocks."""
    notices: tuple[str, ...] = ()
    """What the user should know about the input."""

    @property
    def blocks(self) -> tuple[str, ...]:
        """The names of the blocks, in the order of their numbers."""
        return next(iter(self.genomes.values())).blocks

    @cached_property
    def known(self) -> dict[int, Arrangement]:
        """The known genomes, by node, as the model sees them."""
        return {node: self.model.arrange(genome) for node, genome in self.genomes.items()}

    @cached_property
    def ancestors(self) -> tuple[int, ...]:
        """The nodes whose genomes a solution chooses, from the root down."""
        return tuple(node for node in range(len(self.tree)) if node not in self.genomes)

    @property
    def has_scenarios(self) -> bool:
        """Whether a solution holds the operations on each edge."""
        return self.kind not in ("median", "labeling")

    @property
    def pair(self) -> tuple[Arrangement, Arrangement]:
        """The source and the target of a pairwise problem."""
        return self.known[0], self.known[1]

    def without_scenarios(self) -> Self:
        """The problem of choosing the ancestors alone."""
        return evolve(self, kind="median" if self.kind.startswith("median") else "labeling")

    def __repr__(self) -> str:
        size = f"{len(self.genomes)} genomes, {len(self.blocks)} blocks"
        return f"<Problem {self.model.name} {self.kind}: {size}>"
