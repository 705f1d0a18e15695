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
from rearrange.statistics.arranging import written_out
from rearrange.statistics.support import decoded, reaches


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
    def kept(self) -> Bools:
        """Which adjacencies join blocks into regions."""
        return reaches(self.support, self.threshold)

    @cached_property
    def regions(self) -> Genome:
        """The regions, the longest first."""
        partners = np.full(2 * len(self.reference.entries), TELOMERE)
        partners[self.pairs[self.kept]] = self.pairs[self.kept][:, ::-1]
        return written_out(partners, self.reference)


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
