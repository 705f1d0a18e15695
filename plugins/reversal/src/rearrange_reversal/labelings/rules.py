"""What the chain on labelings needs to know about reversals.

The chain holds circles. Hurdles and fortresses are the excess over the distance that cycles give.
The guess at an edge's number of scenarios is its number of DCJ scenarios, with the orders of any
extra operations.
"""

import math

from rearrange.breakpoint_graph.labelings.excursions import judge, next_candidate
from rearrange.breakpoint_graph.labelings.space import Rules
from rearrange.breakpoint_graph.labelings.survey import survey_edge
from rearrange.breakpoint_graph.labelings.walk import FRESH, Graph, Guide, Walk
from rearrange.kernels import borrowing
from rearrange.plugin import Ints, Problem, Random
from rearrange_reversal.distance import Workspace, distance, workspace
from rearrange_reversal.framing import closed, opened
from rearrange_reversal.labelings.joining import single_chromosomes
from rearrange_reversal.medians import Branch


class ReversalRules(Rules):
    """Linear chromosomes are framed."""

    linear = False
    starts_from = "scj"
    medians = Branch()

    def __init__(self, problem: Problem) -> None:
        self.blocks = len(problem.blocks)
        self.framed = bool(next(iter(problem.known.values())).partners.min() < 0)

    def rows(self, genomes: Ints) -> Ints:
        return closed(genomes) if self.framed else genomes

    def genomes(self, rows: Ints) -> Ints:
        return opened(rows[..., :-2], 2 * self.blocks) if self.framed else rows

    def repaired(self, problem: Problem, labeling: Ints) -> Ints:
        return single_chromosomes(problem, labeling, circular=not self.framed)

    def measure(self, walk: Walk, graph: Graph) -> None:
        _measure(walk, graph, workspace(self.blocks + 1))

    def drive(self, walk: Walk, graph: Graph, guide: Guide, rng: Random) -> None:
        _drive(walk, graph, guide, workspace(self.blocks + 1), rng)


@borrowing
def _measure(walk: Walk, graph: Graph, work: Workspace) -> None:
    now, measures = walk.now[0], walk.measures
    for edge in measures.stale[: now.stale]:
        first, second = walk.partners[graph.ends[edge, 0]], walk.partners[graph.ends[edge, 1]]
        splits, weight = survey_edge(first, second, walk.survey)
        measures.distances[edge] = reversals = distance(first, second, work)
        measures.excess[FRESH, edge] = reversals - splits
        if now.weighted:
            longer = math.lgamma(reversals + 1) - math.lgamma(splits + 1)
            measures.weights[FRESH, edge] = weight + longer
        now.work += 2 * len(first) + 20


@borrowing
def _drive(walk: Walk, graph: Graph, guide: Guide, work: Workspace, rng: Random) -> None:
    while next_candidate(walk, graph, guide, rng):
        _measure(walk, graph, work)
        judge(walk, guide, rng)
