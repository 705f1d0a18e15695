"""What the chain on labelings needs to know about DCJ.

Cycles and paths give the whole distance. The guess at an edge's number of scenarios is exact but
for the total weight of the matchings between its even paths, for which it has the mean-field value.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.breakpoint_graph.labelings.excursions import judge, next_candidate
from rearrange.breakpoint_graph.labelings.space import Rules
from rearrange.breakpoint_graph.labelings.survey import LONGEST, survey_edge
from rearrange.breakpoint_graph.labelings.walk import FRESH, Graph, Guide, Walk
from rearrange.kernels import borrowing
from rearrange.plugin import Floats, Ints, Problem, Random
from rearrange_dcj.medians import Branch
from rearrange_dcj.pairwise.exchanges import gains

_ROUNDS = 4


class _Fit(NamedTuple):
    """Room for the mean-field fit. Distances index the columns, and the two sides the rows."""

    gains: Floats
    free: Floats
    """How many paths stay unmatched, on average."""
    offers: Floats
    """The odds that one path is matched."""


class DCJRules(Rules):
    """The chain holds genomes as they are."""

    linear = True
    starts_from = "scj"
    medians = Branch()

    def __init__(self, problem: Problem) -> None:
        distances = np.arange(LONGEST + 1).clip(1)
        self.gains = np.ascontiguousarray(gains(distances, distances))

    def _fit(self) -> _Fit:
        return _Fit(self.gains, np.empty((2, LONGEST + 1)), np.empty((2, LONGEST + 1)))

    def measure(self, walk: Walk, graph: Graph) -> None:
        _measure(walk, graph, self._fit())

    def drive(self, walk: Walk, graph: Graph, guide: Guide, rng: Random) -> None:
        _drive(walk, graph, guide, self._fit(), rng)


@borrowing
def _log_matchings(paths: Ints, fit: _Fit) -> float:
    """Roughly the logarithm of the total weight of the matchings. `weight_estimate.guide` explains
    the fit; this one is cruder, since it is made for every candidate."""
    surplus = paths[1].sum() - paths[0].sum()
    if paths.sum() == abs(surplus):
        return 0.0
    gains, free, offers = fit
    for own in range(LONGEST + 1):
        free[0, own], free[1, own] = paths[0, own], paths[1, own]
    for turn in range(2 * _ROUNDS):
        side = turn & 1
        if side == 0 and turn:
            left, spare = free[0].sum(), free[1].sum()
            scale = (surplus + math.sqrt(surplus**2 + 4 * left * spare)) / (2 * spare)
        else:
            scale = 1.0
        for own in range(1, LONGEST + 1):
            if paths[side, own]:
                offered = 0.0
                for other in range(1, LONGEST + 1):
                    offered += gains[own, other] * free[1 - side, other]
                offers[side, own] = scale * offered
                free[side, own] = paths[side, own] / (1 + scale * offered)
    total = 0.0
    for own in range(1, LONGEST + 1):
        for side in range(2):
            if paths[side, own]:
                total += paths[side, own] * math.log1p(offers[side, own])
        total -= free[1, own] * offers[1, own]
    return total


@borrowing
def _measure(walk: Walk, graph: Graph, fit: _Fit) -> None:
    now, measures = walk.now[0], walk.measures
    for edge in measures.stale[: now.stale]:
        first, second = walk.partners[graph.ends[edge, 0]], walk.partners[graph.ends[edge, 1]]
        measures.distances[edge], weight = survey_edge(first, second, walk.survey)
        if now.weighted:
            measures.weights[FRESH, edge] = weight + _log_matchings(walk.survey.even_paths, fit)
        now.work += len(first) // 2 + 4 * measures.distances[edge] + 100


@borrowing
def _drive(walk: Walk, graph: Graph, guide: Guide, fit: _Fit, rng: Random) -> None:
    while next_candidate(walk, graph, guide, rng):
        if walk.now[0].weighted:
            _measure(walk, graph, fit)
        judge(walk, guide, rng)
