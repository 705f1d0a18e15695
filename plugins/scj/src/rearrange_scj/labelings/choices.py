"""The choices that optimal labelings leave open, as a formula with two variables to a clause."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from attrs import evolve, frozen

from rearrange.plugin import JOIN, TELOMERE, Bools, Draws, Ints, Labelings, Random
from rearrange_scj import costs
from rearrange_scj.connectivity import grouped, sharing
from rearrange_scj.labelings.changes import CONSTANTS, Changes, blank

CONFLICT, IMPLICATION = 1, 0


@frozen(eq=False)
class Choices:
    """The optimal labelings are the ways to set the variables without breaking a clause.

    A variable says whether one adjacency is present in a connected set of ancestors. Setting all
    to zero breaks no clause.
    """

    adjacency: Ints
    """A code for each variable's adjacency, ascending. Among equals, upper variables come first."""
    changes: Changes
    conflicts: Ints
    """The pairs of variables that would put two adjacencies on one extremity."""

    @property
    def size(self) -> int:
        """The number of variables, with the two constants."""
        return len(self.adjacency)

    @cached_property
    def implications(self) -> Ints:
        """The pairs of variables in which the first needs the second. They form a forest."""
        pairs = np.column_stack([self.changes.uncertain.less, self.changes.uncertain.more])
        return pairs.compress(pairs.min(axis=1) >= CONSTANTS, axis=0)

    @cached_property
    def clauses(self) -> Ints:
        """Rows (u, v, value): if u is 1, then v may not have that value."""
        kinds = (self.conflicts, CONFLICT), (self.implications, IMPLICATION)
        return np.concatenate([np.insert(pairs, 2, value, axis=1) for pairs, value in kinds])

    def split(self, label: Ints) -> Iterator[tuple[Ints, Ints]]:
        """For each label on the variables: those that have it, and their clauses, renumbered.

        No clause may link two labels, and each constant must be labelled as itself.
        """
        parts = grouped(label)
        local = np.empty(self.size, np.int64)
        for members in parts.values():
            local[members] = np.arange(len(members))
        clauses = np.column_stack([local[self.clauses[:, :2]], self.clauses[:, 2]])
        rows = grouped(label[self.clauses[:, 0]])
        for part, members in parts.items():
            if part >= CONSTANTS:
                yield members, clauses[rows.get(part, slice(0))]

    def fitch(self) -> Bools:
        """The canonical labeling, which joins as near the root as it can and is empty at a tie."""
        bits = blank(self.size, 1)
        bits[self.changes.more[self.changes.side == JOIN]] = True
        return bits

    def renamed(self, names: Ints, kept: Ints) -> Self:
        """Call variable `v` `names[v]`. `kept` has an old name for each new one."""
        changes = evolve(self.changes, more=names[self.changes.more], less=names[self.changes.less])
        conflicts = names[self.conflicts]
        conflicts = np.sort(conflicts[conflicts.min(axis=1) >= CONSTANTS], axis=1)
        return type(self)(
            self.adjacency[kept],
            changes[changes.more != changes.less],
            np.unique(conflicts, axis=0),
        )


@frozen(eq=False)
class Ancestors:
    """How the variables make genomes. A *place* is one ancestor that a variable speaks for."""

    base: Ints
    """The partners in each ancestor when all variables are zero."""
    places: Ints
    """Rows (position among the ancestors, extremity, larger extremity)."""
    variable: Ints
    """The variable of each place."""

    @cached_property
    def _sites(self) -> Ints:
        """The two entries of the flattened `base` that each place can fill, in a row."""
        sites: Ints = self.places[:, :1].astype(np.int64) * self.base.shape[1] + self.places[:, 1:]
        return sites.ravel()

    def conflicts(self) -> Ints:
        """The pairs of variables that have a site in common."""
        return self.variable[sharing(self._sites) // 2]

    @cached_property
    def _layers(self) -> tuple[Ints, list[tuple[Ints, Ints, Ints]]]:
        """The distinct sites, and layers of (position among them, variable, partner + 1).

        No layer has a site twice, and the first has them all.
        """
        sites, position = np.unique(self._sites, return_inverse=True)
        raised = self.places[:, :0:-1].ravel() - TELOMERE
        raised = raised.astype(np.min_scalar_type(self.base.shape[1]))
        left = np.arange(len(position))
        layers: list[tuple[Ints, Ints, Ints]] = []
        while len(left) or not layers:
            filled, first = np.unique(position[left], return_index=True)
            layers.append((filled, self.variable[left[first] // 2], raised[left[first], None]))
            left = np.delete(left, first)
        return sites, layers

    def labelings(self, bits: Bools) -> Labelings:
        """The genomes for each column of bits."""
        sites, ((_, variable, raised), *others) = self._layers
        values = bits[variable] * raised
        for filled, variable, raised in others:
            values[filled] += bits[variable] * raised
        return Labelings(self.base, sites, np.add(values, TELOMERE, dtype=np.int32).T)


@frozen(eq=False)
class OptimalLabelings:
    """All optimal labelings of one problem."""

    choices: Choices
    ancestors: Ancestors

    @property
    def score(self) -> int:
        """The least total distance."""
        return self.choices.changes.score

    @property
    def cost(self) -> float:
        """Rough seconds to turn one column of bits into a draw."""
        return costs.ENTRY * (len(self.ancestors.places) + self.choices.changes.edges)

    def draws(self, bits: Bools, scenarios_from: Random | None = None) -> Draws:
        """A draw for each column of bits; given a generator, with a scenario on each edge."""
        changes = self.choices.changes
        operations = None if scenarios_from is None else changes.scenarios(bits, scenarios_from)
        return Draws(changes.lengths(bits), self.ancestors.labelings(bits), operations)
