"""How many chromosomes each ancestor has, and which chromosomes of the reference meet on them."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Ints
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column
from rearrange.statistics.associations import MOST_SEQUENCES, associations
from rearrange.statistics.chromosomes import Chromosomes, chromosomes


class OfChromosomes(Statistic):
    """A statistic of the chromosomes of the ancestors. Its first column is the ancestor."""

    columns: ClassVar[tuple[str, ...]] = ("ancestor",)

    def applies(self, problem: Problem) -> bool:
        return bool(problem.ancestors)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        assert draws.labelings is not None
        return self.of(chromosomes(draws.labelings))

    @abstractmethod
    def of(self, found: Chromosomes) -> tuple[Ints, Array]:
        """What `measure` gives, for these chromosomes."""

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        return [ancestor_column(problem, codes)]

    def cost(self, problem: Problem, draws: Draws) -> float:
        assert draws.labelings is not None
        return costs.CONTIG * len(draws.labelings.sites) + costs.TABLE_ROW * self.rows(problem)

    def rows(self, problem: Problem) -> float:
        """About the most rows that its table can have."""
        return len(problem.ancestors)


def ancestor_column(problem: Problem, positions: Ints) -> Column:
    """The names of the ancestors at these positions."""
    return Column([problem.tree.names[node] for node in problem.ancestors], positions)


class ChromosomeCount(OfChromosomes):
    """The number of chromosomes of each ancestor, linear and circular."""

    name = "chromosomes"

    def of(self, found: Chromosomes) -> tuple[Ints, Array]:
        return np.arange(len(found.contigs)), found.numbers


class ChromosomeNumbers(OfChromosomes):
    """The support of each number of chromosomes in each ancestor."""

    name = "chromosome_numbers"
    columns = ("ancestor", "chromosomes")
    is_support = in_summary = True

    def of(self, found: Chromosomes) -> tuple[Ints, Array]:
        ancestors, blocks = found.contigs.shape
        keys = np.arange(ancestors) * (blocks + 1) + found.numbers
        codes = np.unique(keys)
        return codes, keys[:, codes // (blocks + 1)] == codes

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        ancestor, number = np.divmod(codes, len(problem.blocks) + 1)
        return [ancestor_column(problem, ancestor), Column.of(number)]


class Rings(OfChromosomes):
    """The support of a circular chromosome in each ancestor, where no known genome has one."""

    name = "rings"
    is_support = in_summary = True

    def applies(self, problem: Problem) -> bool:
        linear = not any(genome.circular.any() for genome in problem.genomes.values())
        return linear and super().applies(problem)

    def of(self, found: Chromosomes) -> tuple[Ints, Array]:
        codes = np.flatnonzero(found.circles.any(axis=0))
        return codes, found.circles[:, codes] > 0


class Associations(OfChromosomes):
    """The support of each pair of reference sequences that share a chromosome of an ancestor."""

    name: ClassVar[str] = "associations"
    columns = ("ancestor", "first", "second")
    is_support = in_summary = may_be_empty = True

    def of(self, found: Chromosomes) -> tuple[Ints, Array]:
        codes, lengths = associations(found, self.reference)
        return codes, lengths > 0

    def rows(self, problem: Problem) -> float:
        pairs = min(len(self.reference.sizes), MOST_SEQUENCES) ** 2 / 2
        return len(problem.ancestors) * min(pairs, len(problem.blocks))

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        names = self.reference.genome.sequences
        shape = len(problem.ancestors), len(names), len(names)
        ancestor, *pair = np.unravel_index(codes, shape)
        return [ancestor_column(problem, ancestor), *(Column(names, side) for side in pair)]


class AssociationLengths(Associations):
    """The length of the smaller partner of each association. It is 0 in a draw that lacks it."""

    name = "association_lengths"
    is_support = may_be_empty = False

    def of(self, found: Chromosomes) -> tuple[Ints, Array]:
        return associations(found, self.reference)
