"""What the sections of one report share."""

from functools import cached_property

from attrs import frozen

from rearrange.interfaces.problem import Problem
from rearrange.report.paint import Paint
from rearrange.results.samples import Samples
from rearrange.statistics.focus import lineages
from rearrange.statistics.root import root_branch

MOST_ANCESTORS, MOST_IN_DETAIL, MOST_ROWS = 12, 8, 200


@frozen(slots=False)
class Subject:
    """The draws, their colours, and the ancestors to show."""

    samples: Samples
    everything: bool
    """Whether to draw the figures that the page leaves out, too."""

    @property
    def problem(self) -> Problem:
        """The problem that was sampled."""
        return self.samples.problem

    @cached_property
    def paint(self) -> Paint:
        """The colours of the reference."""
        return Paint(self.samples.survey.reference, self.problem.model)

    @cached_property
    def nodes(self) -> list[int]:
        """The ancestors to show."""
        return self.samples.featured(MOST_ANCESTORS)[:MOST_ROWS]

    def title(self, node: int) -> str:
        """An ancestor's name, and who it is."""
        name = self.problem.tree.names[node]
        if node == 0 and root_branch(self.problem):
            return f"{name}, the root, which the genomes do not determine"
        if self.problem.rooted is None:
            return name
        return f"{name}, the common ancestor of {lineages(self.problem)[node]}"
