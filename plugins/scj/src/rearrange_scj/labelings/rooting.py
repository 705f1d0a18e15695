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
from rearrange_scj import costs
from rearrange_scj.labelings.changes import Changes
from rearrange_scj.labelings.choices import Choices, OptimalLabelings


def _upper_and_lower(changes: Changes) -> tuple[Ints, Ints]:
    cut = changes.side == CUT
    return np.where(cut, changes.more, changes.less), np.where(cut, changes.less, changes.more)


@frozen(eq=False)
class PinnedRoot:
    """A formula whose solutions weigh, on each edge, (length + spare)! x share of valid orders."""

    optimal: OptimalLabelings
    choices: Choices
    names: Ints
    """For each variable of `optimal`, the variable of `choices` that it copies."""
    spare: Ints
    """1 for the edge that holds the root, and 0 for the others."""

    @classmethod
    def as_written(cls, optimal: OptimalLabelings) -> Self:
        """The problem with its root left where it is."""
        choices = optimal.choices
        return cls(optimal, choices, np.arange(choices.size), np.zeros(choices.changes.edges, int))

    @classmethod
    def of(cls, optimal: OptimalLabelings, tree: Tree) -> Self:
        """The problem with its root pinned, if that has two children."""
        if len(tree.children[0]) != 2:
            return cls.as_written(optimal)
        changes = optimal.choices.changes
        at_root, at_child = _upper_and_lower(changes[changes.edge == 0])
        copied = np.arange(optimal.choices.size)
        copied[at_root] = at_child
        kept, names = np.unique(copied, return_inverse=True)
        spare = np.arange(changes.edges) == tree.children[0][1] - 1
        return cls(optimal, optimal.choices.renamed(names, kept), names, spare.astype(int))

    @property
    def cost(self) -> float:
        """Rough seconds to turn one column of bits into a draw."""
        return self.optimal.cost + costs.TREE_OPERATION * len(self.optimal.choices.changes)

    def draws(self, bits: Bools, rng: Random) -> Draws:
        """For each column of bits, a uniform solution among those that it stands for."""
        bits = bits[self.names]
        if self.spare.any():
            self._release(bits, int(self.spare.argmax()), rng)
        return self.optimal.draws(bits, scenarios_from=rng)

    def _release(self, bits: Bools, edge: int, rng: Random) -> None:
        """Move the root a uniform way along a uniform scenario towards its second child."""
        changes = self.optimal.choices.changes
        rows = changes.ordered(changes.made(bits), rng)
        on_edge = changes.edge[rows] == edge
        steps = rng.integers(on_edge.sum(axis=1) + 1)
        draw, position = np.nonzero(on_edge & (np.cumsum(on_edge, axis=1) <= steps[:, None]))
        bits[_upper_and_lower(changes)[0][rows[draw, position]], draw] ^= True
