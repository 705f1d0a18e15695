"""What a reader knows of the rest of the command, and the faults that it leaves to be judged."""

from collections.abc import Collection, Sequence
from typing import Self

from attrs import field, frozen

from rearrange.errors import InputError
from rearrange.genomes.names import Names, listed_names
from rearrange.genomes.tree import Tree


@frozen
class Context:
    """The genomes that are asked for, and the faults found so far.

    A fault that lies within one record or sequence matters only if that is used, which is known
    once the whole file is read.
    """

    pick: tuple[str, ...] | None = None
    leaves: tuple[str, ...] = ()
    ancestors: tuple[str, ...] = ()
    markers: bool = False
    """Whether blocks are to be built from whatever is read."""
    genes: bool = False
    """Whether a table of orthologues says which genes belong together."""
    faults: dict[tuple[str, str | None], InputError] = field(factory=dict)
    """The first fault of each record and sequence. None stands for the whole record."""

    @classmethod
    def of(cls, pick: str | Sequence[str] | None, tree: Tree | None) -> Self:
        """The context of these options."""
        picked = None if pick is None else tuple(listed_names(pick))
        if tree is None:
            return cls(picked)
        if not isinstance(tree, Tree):
            raise InputError("A tree is a Tree, as read_tree and parse_tree return.")
        inner = (name for name, below in zip(tree.names, tree.children, strict=True) if below)
        return cls(picked, tuple(tree.names[v] for v in tree.leaves), tuple(filter(None, inner)))

    @property
    def expected(self) -> Names:
        """The names that the user has written, which settle where a name in a file ends."""
        return Names([*(self.pick or ()), *self.leaves, *self.ancestors])

    def fault(self, record: str, sequence: str | None, error: InputError) -> None:
        """Leave a fault to be judged later."""
        self.faults.setdefault((record, sequence), error)

    def used(self, genomes: Collection[str]) -> set[str]:
        """Those of the genomes that are asked for. All, if a name that is asked for is unknown."""
        names = Names(genomes)
        found = [names.get(name) for name in self.pick or self.leaves]
        if not found or None in found:
            return set(genomes)
        found += [] if self.pick else map(names.get, self.ancestors)
        return set(filter(None, found))
