"""An ancestor's contiguous regions: the runs of blocks that its well supported adjacencies join.

Two adjacencies with one extremity are never in the same solution, so at most one of them has a
support above a half. The adjacencies above any such threshold therefore form paths and circles.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import frozen

from rearrange.arrays import TELOMERE, Bools, Floats, Ints
from rearrange.genomes.genome import Genome
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.table import Table
from rearrange.statistics.support import ROUNDING, decoded


@frozen(eq=False)
class Ancestor:
    """The adjacencies that an ancestor has in some solution."""

    node: int
    name: str
    pairs: Ints
    support: Floats
    threshold: float
    reference: Layout

    @property
    def certain(self) -> Bools:
        """Which adjacencies are in every solution, or in every draw if support is estimated."""
        return self.support >= 1

    @property
    def kept(self) -> Bools:
        """Which adjacencies join blocks into regions."""
        return self.support >= max(self.threshold - ROUNDING, 0.5 + 1e3 * ROUNDING)

    @cached_property
    def regions(self) -> Genome:
        """The regions, the longest first. Each is read in the direction in which most of it lies
        on the reference."""
        reference = self.reference
        partners = np.full(2 * len(reference.entries), TELOMERE)
        partners[self.pairs[self.kept]] = self.pairs[self.kept][:, ::-1]
        entries, bounds, circular = _runs(partners, reference.entries)
        places, lengths = reference.places[entries >> 1], np.diff(bounds)
        weights = reference.weights[places]
        along = np.where(reference.entries[places] == entries, weights, -weights)
        region = np.repeat(np.arange(len(lengths)), lengths)
        turned = (np.bincount(region, along) < 0)[region]
        ranking = np.argsort(-np.bincount(region, weights), kind="stable")
        within = np.where(turned, -1, 1) * np.arange(len(region))
        entries = (entries ^ turned)[np.lexsort([within, np.argsort(ranking)[region]])]
        order = ((entries >> 1) + 1) * (1 - 2 * (entries & 1))
        bounds = np.concatenate([[0], np.cumsum(lengths[ranking])])
        return Genome(reference.genome.blocks, order.astype(np.int32), bounds, circular[ranking])

    @cached_property
    def segments(self) -> Ints:
        """The runs of blocks that a region shares with the reference, in the order of `regions`.

        A row has the region, the first and the last place on the reference, and the direction.
        """
        regions, genome = self.regions, self.reference.genome
        places = self.reference.places[np.abs(regions.order) - 1]
        signs = np.sign(regions.order) * np.sign(genome.order[places])
        goes_on = (np.diff(places) == signs[1:]) & (np.diff(signs) == 0)
        goes_on &= (np.diff(regions.sequence_of) == 0) & (np.diff(genome.sequence_of[places]) == 0)
        begins = np.flatnonzero(np.append(True, ~goes_on))
        ends = np.sort([places[begins], places[np.append(begins[1:], len(places)) - 1]], axis=0)
        return np.column_stack([regions.sequence_of[begins], *ends, signs[begins]])


def _runs(partners: Ints, entries: Ints) -> tuple[Ints, Ints, Bools]:
    """The extremity by which each block is entered, run by run, in the order of the reference.

    This is interpreted, since a summary must not wait for compiled code to load.
    """
    ends = np.column_stack([entries, entries ^ 1]).ravel()
    following = partners[np.arange(len(partners)) ^ 1].tolist()
    seen, bounds, circular = bytearray(len(entries)), [0], []
    walked: list[int] = []
    for starts in (ends[partners[ends] < 0], entries):
        for entry in starts.tolist() if len(walked) < len(entries) else ():
            if not seen[entry >> 1]:
                while entry >= 0 and not seen[entry >> 1]:
                    seen[entry >> 1] = 1
                    walked.append(entry)
                    entry = following[entry]
                bounds.append(len(walked))
                circular.append(entry >= 0)
    return np.array(walked), np.array(bounds), np.array(circular)


def ancestors(
    problem: Problem, adjacencies: Table | None, nodes: list[int], threshold: float, on: Layout
) -> Iterator[Ancestor]:
    """Some ancestors, from the table of support. Without a table, they have no adjacencies."""
    codes, support = adjacencies.estimates[:2] if adjacencies else (np.zeros(0, int), np.zeros(0))
    bounds = np.searchsorted(codes, np.arange(len(problem.tree)) * (2 * len(problem.blocks)) ** 2)
    for node, position in zip(nodes, np.searchsorted(problem.ancestors, nodes), strict=True):
        own = slice(bounds[position], bounds[position + 1])
        pairs = np.column_stack(decoded(problem, codes[own])[1:])
        yield Ancestor(node, problem.tree.names[node], pairs, support[own], threshold, on)
