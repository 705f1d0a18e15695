"""Labelings and hard medians under the model `dcj`."""

from typing import TYPE_CHECKING

from attrs import frozen

from rearrange.breakpoint_graph import TemperedSearch
from rearrange.plugin import Problem

if TYPE_CHECKING:
    from rearrange.breakpoint_graph import Rules


@frozen
class Tempered(TemperedSearch):
    """A tempered search for the best DCJ score, then a chain among the solutions with it."""

    models = ("dcj",)

    def rules(self, problem: Problem) -> "Rules":
        from rearrange_dcj.labelings.rules import DCJRules

        return DCJRules(problem)
