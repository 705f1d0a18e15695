"""Take a root with two children out of a scenario problem, and put it back in the draws.

Such a root, with its two scenarios, is a scenario between its children and one of the d + 1
genomes along it. So the root can be pinned to its first child if the edge to the second weighs
(d + 1)! for d!. This removes many variables, and with them the slowest motion of any chain: the
drift of the root from one child to the other.
"""

from typing import Self

import numpy as np
from attrs import frozen

from rearrange.plugin import CUT, Bools, Draws, Ints, Random, Tree
from rearrange_scj.labelings.changes import Changes
from rearrange_scj.labelings.choices import Choices, Space


def _upper_and_lower(changes: Changes) -> tuple[Ints, Ints]:
    cut = changes.side == CUT
    return np.where(cut, changes.more, changes.less), np.where(cut, changes.less, changes.more)


@frozen(eq=False)
class Pinned:
    """A formula whose solutions weigh, on each edge, (length + spare)! x share of valid orders."""

    space: Space
    choices: Choices
    names: Ints
    """For each variable of the space, the variable of `choices` that it copies."""
    spare: Ints
    """1 for the edge that holds the root, and 0 for the others."""

    @classmethod
    def as_written(cls, space: Space) -> Self:
        """The problem with its root left where it is."""
        choices = space.choices
        return cls(space, choices, np.arange(choices.size), np.zeros(choices.changes.edges, int))

    @classmethod
    def of(cls, space: Space, tree: Tree) -> Self:
        """The problem with its root pinned, if that has two children."""
        if len(tree.children[0]) != 2:
            return cls.as_written(space)
        changes = space.choices.changes
        at_root, at_child = _upper_and_lower(changes[changes.edge == 0])
        copied = np.arange(space.choices.size)
        copied[at_root] = at_child
        kept, names = np.unique(copied, return_inverse=True)
        spare = np.arange(changes.edges) == tree.children[0][1] - 1
        return cls(space, space.choices.renamed(names, kept), names, spare.astype(int))

    @property
    def cost(self) -> float:
        """Rough seconds to turn one column of bits into a draw."""
        return self.space.cost + 2e-7 * len(self.space.choices.changes)

    def draws(self, bits: Bools, rng: Random) -> Draws:
        """For each column of bits, a uniform solution among those that it stands for."""
        bits = bits[self.names]
        if self.spare.any():
            self._release(bits, int(self.spare.argmax()), rng)
        return self.space.draws(bits, scenarios_from=rng)

    def _release(self, bits: Bools, edge: int, rng: Random) -> None:
        """Move the root a uniform way along a uniform scenario towards its second child."""
        changes = self.space.choices.changes
        rows = changes.ordered(changes.made(bits), rng)
        on_edge = changes.edge[rows] == edge
        steps = rng.integers(on_edge.sum(axis=1) + 1)
        draw, position = np.nonzero(on_edge & (np.cumsum(on_edge, axis=1) <= steps[:, None]))
        bits[_upper_and_lower(changes)[0][rows[draw, position]], draw] ^= True
