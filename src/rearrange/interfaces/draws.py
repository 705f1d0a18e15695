"""Batches of solutions, in compact arrays."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from attrs import evolve, frozen

from rearrange.arrays import TELOMERE, Array, Floats, Ints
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


@frozen(eq=False, init=False)
class Draws:
    """A batch of equally weighted solutions, which may differ in length."""

    lengths: Ints
    """The number of operations, with the axes draw and edge."""
    labelings: Labelings | None
    flat: Ints | None
    """All operations in a row: draw after draw, and within a draw edge after edge."""
    parameters: Mapping[str, Floats]
    """Named numbers, such as rates, with one value for each draw."""

    def __init__(
        self,
        lengths: Ints,
        labelings: Labelings | None = None,
        operations: Ints | None = None,
        parameters: Mapping[str, Floats] | None = None,
    ) -> None:
        """`operations` are flat or, where all draws are equally long, have a row for each."""
        if operations is not None and operations.ndim == 5:
            operations = operations.reshape(math.prod(operations.shape[:2]), *operations.shape[2:])
        self.__attrs_init__(lengths, labelings, operations, dict(parameters or {}))

    @classmethod
    def of_pair(cls, scenarios: Ints) -> Self:
        """Draws for a pairwise problem, from a stack of equally long scenarios."""
        return cls(np.full((len(scenarios), 1), scenarios.shape[1], np.int32), None, scenarios)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def totals(self) -> Ints:
        """The number of operations in each draw."""
        totals: Ints = self.lengths.sum(axis=1, dtype=np.int64)
        return totals

    @cached_property
    def offsets(self) -> Ints:
        """Draw `i` has the operations `flat[offsets[i] : offsets[i + 1]]`."""
        return np.concatenate([[0], np.cumsum(self.totals)])

    @cached_property
    def is_ragged(self) -> bool:
        """Whether the draws differ in their number of operations."""
        return bool((self.totals != self.totals[:1]).any())

    @cached_property
    def operations(self) -> Ints | None:
        """The operations with the axes draw and step. Shorter draws end in empty operations."""
        return None if self.flat is None else self.by_draw(self.flat, TELOMERE)

    def by_draw(self, values: Array, padding: float) -> Array:
        """Values that go with `flat`, with the axes draw and step."""
        if not self.is_ragged:
            return values.reshape(len(self), len(values) // max(1, len(self)), *values.shape[1:])
        longest = self.totals.max()
        padded = np.full((len(self), longest, *values.shape[1:]), padding, values.dtype)
        padded[np.arange(longest) < self.totals[:, None]] = values
        return padded

    @property
    def nbytes(self) -> int:
        """The memory that grows with the number of draws."""
        parts = (self.lengths, self.flat, self.labelings.values if self.labelings else None)
        return sum(part.nbytes for part in (*parts, *self.parameters.values()) if part is not None)

    def __getitem__(self, rows: slice | Ints) -> Self:
        return type(self)(
            self.lengths[rows],
            self.labelings and evolve(self.labelings, values=self.labelings.values[rows]),
            self._operations_of(rows),
            {name: values[rows] for name, values in self.parameters.items()},
        )

    def _operations_of(self, rows: slice | Ints) -> Ints | None:
        if self.flat is None:
            return None
        if not self.is_ragged:
            chosen: Ints = self.by_draw(self.flat, TELOMERE)[rows]
            return chosen
        totals = self.totals[rows]
        shifts = self.offsets[:-1][rows] - (np.cumsum(totals) - totals)
        places = np.repeat(shifts, totals) + np.arange(totals.sum())
        taken: Ints = self.flat.take(places, axis=0)
        return taken

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.lengths, self.labelings, self.flat, self.parameters)


def concatenated(batches: Sequence[Draws]) -> Draws:
    """Several batches of one problem as one."""
    if len(batches) == 1:
        return batches[0]
    labelings = [batch.labelings for batch in batches if batch.labelings]
    operations = [batch.flat for batch in batches if batch.flat is not None]
    return Draws(
        np.concatenate([batch.lengths for batch in batches]),
        _merged(labelings) if labelings else None,
        np.concatenate(widened(operations)) if operations else None,
        {
            name: np.concatenate([batch.parameters[name] for batch in batches])
            for name in batches[0].parameters
        },
    )


def _merged(parts: Sequence[Labelings]) -> Labelings:
    base = parts[0].base
    differing = [np.flatnonzero(part.base != base) for part in parts if part.base is not base]
    sites = np.unique(np.concatenate([*differing, *(part.sites for part in parts)]))
    return Labelings(base, sites, np.concatenate([part.at(sites) for part in parts]))
