"""List all medians of an ancestor's neighbours, by branch and bound.

Where annealing seldom reaches the best score, it may miss an island that differs at one ancestor
only. A list of that ancestor's medians holds every such island, if the budget allows making it.
"""

import numpy as np

from rearrange import costs
from rearrange.arrays import Ints
from rearrange.breakpoint_graph.labelings.space import LabelingSpace
from rearrange.breakpoint_graph.labelings.topology import Karyotype
from rearrange.breakpoint_graph.medians.enumeration import all_within
from rearrange.breakpoint_graph.medians.optimum import MedianSearch
from rearrange.errors import OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import current

_MOST_ENTRIES = 4_000_000


def no_worse_at(space: LabelingSpace, labeling: Ints, node: int) -> list[Ints]:
    """The genomes that the ancestor could have at no higher score. Empty if past the budget."""
    neighbours, rules = labeling[space.neighbours(node)], space.rules

    def total(row: Ints) -> int:
        return sum(rules.distance(row, neighbour) for neighbour in neighbours)

    search = MedianSearch(neighbours, rules.karyotype == Karyotype.ONE_CIRCLE, current())
    search.allow(current().effort * costs.MEDIAN_LISTING_BUDGET)
    score = total(labeling[node])
    try:
        diagram = all_within(search, score)
    except OverBudget:
        return []
    if not 0 < diagram.count * space.width <= _MOST_ENTRIES:
        return []
    rows = diagram.ranked(np.arange(diagram.count)).dense()[:, 0]
    allows = rules.problem.model.may_be_ancestor
    return [row for row in rows if total(row) <= score and allows(Arrangement(rules.genomes(row)))]
