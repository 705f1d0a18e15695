"""A pair as the published chains hold it: only the gaps that a scenario can touch."""

from typing import Self

import numpy as np
from attrs import frozen

from rearrange.plugin import Arrangement, Budget, Floats, Ints, OverBudget
from rearrange_reversal.diagram import Diagram, diagram_of, operations_of
from rearrange_reversal.steps import Outlook, outlook_of

_CALL_SECONDS = 1.0
"""The longest that a kernel may keep Python waiting, at an effort of 1."""


@frozen(eq=False)
class Frame:
    """A diagram whose points are numbered by their first positions, and their real names."""

    diagram: Diagram
    names: Ints
    outlook: Outlook

    @classmethod
    def of(cls, source: Arrangement, target: Arrangement) -> Self:
        """Only a merge of hurdles can cut an adjacency that the genomes share."""
        names, mate = diagram_of(source, target)
        outlook = outlook_of(mate)
        if outlook.penalty < 2:
            kept = mate != np.arange(len(mate)) ^ 1
            names, mate = names[kept], (np.cumsum(kept, dtype=np.int32) - 1)[mate[kept]]
        return cls(Diagram(np.arange(len(mate), dtype=np.int32), mate), names, outlook)

    def operations(self, scenarios: Ints) -> Ints:
        """A batch of scenarios, given as moves on numbered points, as operations."""
        moves = self.names[scenarios].reshape(-1, 4)
        return operations_of(moves).reshape(*scenarios.shape[:2], 2, 2, 2)

    def listing_seconds(self, widths: Ints) -> Floats:
        """Roughly the time to list the steps, on average along a stretch of each width."""
        share = widths / max(self.outlook.distance, 1)
        gaps = self.diagram.gaps * (1 if self.outlook.penalty > 1 else share)
        pairs = self.outlook.work + (self.outlook.most_steps if self.outlook.penalty > 1 else 0) / 9
        seconds: Floats = 2e-7 + 3e-8 * gaps + 5e-9 * pairs * share**2
        return seconds


def check_step_cost(seconds: float, distance: int, budget: Budget) -> None:
    """Refuse a chain that is too slow to take even one step."""
    if seconds > budget.effort * _CALL_SECONDS:
        raise OverBudget(
            f"at a distance of {distance:,}, one step of this chain takes too long. The sampler "
            "'particles' reaches further, and --effort raises the limit."
        )
