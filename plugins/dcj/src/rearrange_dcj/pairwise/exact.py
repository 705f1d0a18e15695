"""The exact count of a pair's scenarios, and independent uniform draws.

The count is that of the scenarios without exchanges, a closed form, times the total weight of the
matchings. A draw is a matching in proportion to its weight, then a uniform scenario that has it.
Each table is made when it is first needed, so preparing costs one walk over the genomes.
"""

from functools import cached_property

import numpy as np

from rearrange.breakpoint_graph import interleaved_scenarios
from rearrange.plugin import Budget, Draws, Independent, OverBudget, Random
from rearrange_dcj import costs
from rearrange_dcj.pairwise.even_paths import MatchingProblem
from rearrange_dcj.pairwise.matching_table import (
    MatchingTable,
    draw_matchings,
    matching_table,
    table_entries,
)
from rearrange_dcj.pairwise.scenarios import draw_scenarios
from rearrange_dcj.pairwise.total_weight import seconds_to_sum, total_weight


class ExactScenarios(Independent):
    """The scenarios of a pair whose table of matchings fits the budget."""

    def __init__(self, pair: MatchingProblem, budget: Budget) -> None:
        self._pair = pair
        self._exchanges = len(pair.columns) > 0
        self._seconds_to_count = budget.allows(10, 600) + 1
        self.score = pair.components.distance
        self.cost = costs.DRAWN_OPERATION * (self.score + 1)
        limit = budget.allows(25e6, 100e6)
        if self._exchanges and table_entries(pair.paths) > limit:
            raise OverBudget(
                f"the table of matchings between {len(pair.components.joining):,} joining and "
                f"{len(pair.components.cutting):,} cutting paths needs more than {limit:,} entries."
            )

    def count(self) -> int | None:
        """None if the paths are so many and so long that the sum is past the budget."""
        return self._count

    @cached_property
    def _count(self) -> int | None:
        paths = self._pair.paths
        if self._exchanges and seconds_to_sum(paths) > self._seconds_to_count:
            return None
        separate = interleaved_scenarios(self._pair.components.distances.tolist())
        return int((separate * total_weight(paths)).p if self._exchanges else separate)

    def draw(self, n: int, rng: Random) -> Draws:
        matchings = np.empty((n, len(self._pair.rows) if self._exchanges else 0), np.int32)
        if self._exchanges:
            draw_matchings(self._table, matchings, rng)
        return Draws.of_pair(draw_scenarios(self._pair, matchings, rng))

    @cached_property
    def _table(self) -> MatchingTable:
        return matching_table(self._pair.paths)
