"""The interface of a null hypothesis: how it moves a genome, and what would speak against it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from rearrange.arrays import Floats, Random
from rearrange.commands.hypotheses.fine_genome import FineGenome
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem

Walk = Callable[[Arrangement, int, int, Random], Arrangement]
"""Given segments, how many operations an edge has had and how many to add: the segments then."""


class Hypothesis(ABC):
    """A way for genomes to evolve, and a statistic that an alternative pushes to one side."""

    name: ClassVar[str]
    statistic: ClassVar[str]
    against: ClassVar[int]
    """1 if high values of the statistic speak against the null, and -1 if low ones do."""
    finding: ClassVar[str]
    """What a rejection means."""

    @abstractmethod
    def describe(self, fine: FineGenome) -> str:
        """The null, in a sentence."""

    @abstractmethod
    def measure(self, problem: Problem, draws: Draws) -> Floats:
        """The statistic of each draw."""

    @abstractmethod
    def walks(self, fine: FineGenome, problem: Problem, draw: Draws) -> list[Walk]:
        """For each edge, null evolution that is modelled on one observed solution."""
