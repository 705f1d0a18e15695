"""Batches of solutions, in compact arrays."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import evolve, frozen

from rearrange.arrays import Ints
from rearrange.genomes.operations import widened


@frozen(eq=False)
class Labelings:
    """The ancestors of many draws, as one labeling and the entries in which the draws differ."""

    base: Ints
    """A row of partners for each ancestor."""
    sites: Ints
    """The positions in the flattened `base` that vary, ascending."""
    values: Ints
    """What each draw has at those positions."""

    @classmethod
    def from_dense(cls, labelings: Ints) -> Self:
        """Compress an array with axes draw, ancestor and extremity."""
        flat = labelings.reshape(len(labelings), labelings[0].size)
        sites = np.flatnonzero((flat != flat[0]).any(axis=0))
        return cls(labelings[0].copy(), sites, flat[:, sites])

    def dense(self) -> Ints:
        """The partners, with axes draw, ancestor and extremity."""
        flat = np.tile(self.base.ravel(), (len(self.values), 1))
        flat[:, self.sites] = self.values
        return flat.reshape(len(flat), *self.base.shape)

    def ancestor(self, position: int) -> Ints:
        """One ancestor's partners, with a row for each draw."""
        width = self.base.shape[1]
        own = slice(*np.searchsorted(self.sites, [position * width, (position + 1) * width]))
        genomes = np.tile(self.base[position], (len(self.values), 1))
        genomes[:, self.sites[own] - position * width] = self.values[:, own]
        return genomes

    def rebased(self, base: Ints) -> Self:
        """The same labelings, as differences from another."""
        if base is self.base:
            return self
        sites = np.union1d(self.sites, np.flatnonzero(self.base != base))
        return type(self)(base, sites, self.at(sites))

    def at(self, sites: Ints) -> Ints:
        """What each draw has at the given ascending sites, which include this batch's own."""
        if len(sites) == len(self.sites):
            return self.values
        values = np.tile(self.base.ravel()[sites], (len(self.values), 1))
        values[:, np.searchsorted(sites, self.sites)] = self.values
        return values


@frozen(eq=False)
class Draws:
    """A batch of equally weighted solutions. The first axis of each array is the draw."""

    lengths: Ints
    """The number of operations on each edge."""
    labelings: Labelings | None = None
    operations: Ints | None = None
    """The operations of the first edge, then those of the second, and so on."""

    @classmethod
    def of_pair(cls, scenarios: Ints) -> Self:
        """Draws for a pairwise problem."""
        return cls(np.full((len(scenarios), 1), scenarios.shape[1], np.int32), None, scenarios)

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def nbytes(self) -> int:
        """The memory that grows with the number of draws."""
        parts = (self.lengths, self.operations, self.labelings.values if self.labelings else None)
        return sum(part.nbytes for part in parts if part is not None)

    def __getitem__(self, rows: slice | Ints) -> Self:
        labelings, operations = self.labelings, self.operations
        return type(self)(
            self.lengths[rows],
            labelings and evolve(labelings, values=labelings.values[rows]),
            None if operations is None else operations[rows],
        )


def concatenated(batches: Sequence[Draws]) -> Draws:
    """Several batches of one problem as one."""
    if len(batches) == 1:
        return batches[0]
    labelings = [batch.labelings for batch in batches if batch.labelings]
    operations = [batch.operations for batch in batches if batch.operations is not None]
    return Draws(
        np.concatenate([batch.lengths for batch in batches]),
        _merged(labelings) if labelings else None,
        np.concatenate(widened(operations)) if operations else None,
    )


def _merged(parts: Sequence[Labelings]) -> Labelings:
    base = parts[0].base
    differing = [np.flatnonzero(part.base != base) for part in parts if part.base is not base]
    sites = np.unique(np.concatenate([*differing, *(part.sites for part in parts)]))
    return Labelings(base, sites, np.concatenate([part.at(sites) for part in parts]))
