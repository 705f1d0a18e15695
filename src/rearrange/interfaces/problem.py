"""One shape for the five problems: a tree with known genomes at some nodes."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Self

from attrs import evolve, field, frozen

from rearrange.arrays import Ints
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.model import Model
from rearrange.interfaces.target import Parsimony, Target

PROBLEMS = ("pairwise", "median", "median-scenario", "labeling", "tree-scenario")

_EDGE = Tree.star("source", ["target"])


@frozen(eq=False)
class _Arranged(Mapping[int, Genome]):
    """Genomes that a method made. Their block orders are read out only if someone asks."""

    known: dict[int, Arrangement]
    blocks: tuple[str, ...]

    def __getitem__(self, node: int) -> Genome:
        return Genome.from_arrangement(self.known[node], self.blocks)

    def __iter__(self) -> Iterator[int]:
        return iter(self.known)

    def __len__(self) -> int:
        return len(self.known)


@frozen(eq=False, repr=False)
class Problem:
    """What to count and sample. Made, and validated, by `rearrange.pose`."""

    kind: str
    """One of `PROBLEMS`."""
    model: Model
    tree: Tree
    """One edge for a pair, a star for a median. Every node has a name."""
    genomes: Mapping[int, Genome]
    """The genome at each node that has one, inner nodes included. All have the same blocks."""
    notices: tuple[str, ...] = ()
    """What the user should know about the input."""
    target: Target = field(factory=Parsimony, kw_only=True)
    model_named: Callable[[str], Model] = field(kw_only=True)
    """Finds another installed model, for `under`."""

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "model", self.model.variant_for(self.genomes.values()))

    @property
    def blocks(self) -> tuple[str, ...]:
        """The names of the blocks, in the order of their numbers."""
        if isinstance(self.genomes, _Arranged):
            return self.genomes.blocks
        return next(iter(self.genomes.values())).blocks

    @cached_property
    def known(self) -> dict[int, Arrangement]:
        """The known genomes, by node, as the model sees them."""
        if isinstance(self.genomes, _Arranged):
            return self.genomes.known
        return {node: self.model.arrange(genome) for node, genome in self.genomes.items()}

    @cached_property
    def ancestors(self) -> tuple[int, ...]:
        """The nodes whose genomes a solution chooses, from the root down."""
        return tuple(node for node in range(len(self.tree)) if node not in self.known)

    @cached_property
    def known_ancestors(self) -> tuple[int, ...]:
        """The inner nodes of a tree whose genomes are given."""
        inner = () if self.kind == "pairwise" else self.genomes
        return tuple(sorted(node for node in inner if self.tree.children[node]))

    @property
    def part_kinds(self) -> tuple[str, ...]:
        """The kinds of problem that known ancestors can cut this one into; none if they do not."""
        if not (self.known_ancestors and self.is_parsimony):
            return ()
        return (
            self.kind,
            *(("median-scenario", "pairwise") if self.has_scenarios else ("median",)),
        )

    @cached_property
    def fragmented(self) -> tuple[int, ...]:
        """The nodes whose genomes end mostly at gaps in their assemblies."""
        given = {} if isinstance(self.genomes, _Arranged) else self.genomes
        return tuple(node for node, genome in given.items() if genome.fragmented)

    @property
    def is_parsimony(self) -> bool:
        """Whether the solutions are those with the best score, so that they can be counted."""
        return isinstance(self.target, Parsimony)

    @property
    def has_scenarios(self) -> bool:
        """Whether a solution holds the operations on each edge."""
        return self.kind not in ("median", "labeling")

    @property
    def rooted(self) -> bool | None:
        """For the user's tree: whether the root is an ancestor between just two others."""
        is_tree = self.kind in ("labeling", "tree-scenario")
        return self.tree.rooted if is_tree else None

    @property
    def pair(self) -> tuple[Arrangement, Arrangement]:
        """The source and the target of a pairwise problem."""
        return self.known[0], self.known[1]

    def without_scenarios(self) -> Self:
        """The problem of choosing the ancestors alone."""
        return evolve(self, kind="median" if self.kind.startswith("median") else "labeling")

    def under(self, model: str) -> Self:
        """The same genomes and tree under another installed model."""
        return evolve(self, model=self.model_named(model), genomes=dict(self.genomes))

    def edge(self, source: Arrangement, target: Arrangement) -> Self:
        """The pairwise problem between two genomes on this problem's blocks."""
        pair = _Arranged({0: source, 1: target}, self.blocks)
        return evolve(self, kind="pairwise", tree=_EDGE, genomes=pair, notices=())

    def on_tree(self, tree: Tree, known: Mapping[int, Arrangement]) -> Self:
        """The same sort of problem on another tree, with other genomes on this problem's blocks."""
        kind = "tree-scenario" if self.has_scenarios else "labeling"
        genomes = _Arranged(dict(known), self.blocks)
        return evolve(self, kind=kind, tree=tree, genomes=genomes, notices=())

    def labelled(self, labeling: Ints) -> dict[int, Arrangement]:
        """The genome at every node, given a row of partners for each ancestor."""
        return self.known | dict(zip(self.ancestors, map(Arrangement, labeling), strict=True))

    def __repr__(self) -> str:
        size = f"{len(self.genomes)} genomes, {len(self.blocks)} blocks"
        return f"<Problem {self.model.name} {self.kind}: {size}>"
