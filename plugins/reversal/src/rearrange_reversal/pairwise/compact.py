"""A pair as the published chains hold it: only the black edges that a scenario can touch."""

from typing import Self

import numpy as np
from attrs import frozen

from rearrange.plugin import Arrangement, Budget, Floats, Ints, OverBudget
from rearrange_reversal import costs
from rearrange_reversal.layout import BreakpointGraph, graph_of, operations_of
from rearrange_reversal.pairwise.parts import parts_of
from rearrange_reversal.steps import Outlook, outlook_of

_MOST_STEPS = 50_000_000


@frozen(eq=False)
class CompactPair:
    """A graph whose points are numbered by their first positions, and their real names."""

    graph: BreakpointGraph
    names: Ints
    outlook: Outlook

    @classmethod
    def of(cls, source: Arrangement, target: Arrangement) -> Self:
        """Keep the black edges of all parts, with the shared adjacencies that a merge can cut."""
        names, mate = whole = graph_of(source, target)
        parts = parts_of(whole)
        kept = np.isin(names, parts.points[: parts.ends.max(initial=0)])
        names, mate = names[kept], (np.cumsum(kept, dtype=np.int32) - 1)[mate[kept]]
        return cls(
            BreakpointGraph(np.arange(len(mate), dtype=np.int32), mate), names, outlook_of(mate)
        )

    def operations(self, scenarios: Ints) -> Ints:
        """A batch of scenarios, given as moves on numbered points, as operations."""
        moves = self.names[scenarios].reshape(-1, 4)
        return operations_of(moves).reshape(*scenarios.shape[:2], 2, 2, 2)

    def listing_seconds(self, widths: Ints) -> Floats:
        """Roughly the time to list the steps, on average along a stretch of each width."""
        share = widths / max(self.outlook.distance, 1)
        edges = self.graph.edges * (1 if self.outlook.penalty > 1 else share)
        pairs = self.outlook.work + (self.outlook.most_steps if self.outlook.penalty > 1 else 0) / 9
        return costs.listing(edges, pairs * share**2)

    def check_cost(self, seconds: float, budget: Budget) -> None:
        """Refuse a chain that is too slow to take even one step."""
        if seconds > budget.effort * costs.LONGEST_CALL or self.outlook.most_steps > budget.allows(
            _MOST_STEPS
        ):
            raise OverBudget(
                f"at a distance of {self.outlook.distance:,}, one step of this chain is too slow. "
                "The sampler 'particles' reaches further, and --effort raises the limit."
            )
