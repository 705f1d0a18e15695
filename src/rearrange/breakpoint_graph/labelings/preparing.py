"""Explore a problem, prove what can be proved, and choose how its solutions are drawn."""

import math
from contextlib import suppress

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Ints, Random
from rearrange.breakpoint_graph.bounds.packing import tour_bound
from rearrange.breakpoint_graph.bounds.proof import lower_bound
from rearrange.breakpoint_graph.labelings.closure import closed_pools
from rearrange.breakpoint_graph.labelings.exploration import Exploration
from rearrange.breakpoint_graph.labelings.pools import Pools, WeightedPools
from rearrange.breakpoint_graph.labelings.proposals import FromPools, OnLibrary
from rearrange.breakpoint_graph.labelings.rules import Rules
from rearrange.breakpoint_graph.labelings.search import BetterScore
from rearrange.breakpoint_graph.labelings.solutions import Corrected, Found, Pooled
from rearrange.breakpoint_graph.labelings.space import LabelingSpace
from rearrange.breakpoint_graph.labelings.weighing import Weighing
from rearrange.errors import Declined, OutOfTime
from rearrange.interfaces.budget import current

_MOST_RESTARTS, _AT_HAND = 3, 4
_POOL_SHARE, _CHAIN_SHARE = 0.1, 0.01
"""The shares of the usual budget for an exact count of one edge."""


class Preparation:
    """It is kept, so that a chain that meets a better score can take it up again."""

    def __init__(self, rules: Rules, searches: int, rng: Random) -> None:
        self._rules, self._restarts = rules, 0
        has_two_children = len(rules.problem.tree.children[0]) == 2
        self._exploration = Exploration(LabelingSpace(rules, [0] * has_two_children), searches, rng)
        self._explore(1, rng)
        self._bound = self._lower_bound(rng)

    def _explore(self, effort: float, rng: Random) -> None:
        with current().share(0.4).in_force():
            self._exploration.run(effort * current().effort, rng)

    def _lower_bound(self, rng: Random) -> int:
        problem, medians = self._rules.problem, self._rules.medians
        pooled, bound, budget = self._exploration.pooled, tour_bound(problem), current().share(0.3)
        with suppress(Declined, OutOfTime), budget.in_force():
            if bound < pooled.score and problem.kind.startswith("median"):
                bound = max(bound, medians.best_median(problem, budget).lower_bound)
            if bound < pooled.score:
                hurdles = self._rules.hurdles
                found = lower_bound(problem, medians, pooled.score, budget, rng, reversals=hurdles)
                bound = max(bound, found)
        return bound

    def solutions(self, rng: Random) -> Found:
        """The solutions with the best score found."""
        exploration = self._exploration
        score = exploration.pooled.score
        try:
            found = self._in_time(rng)
        except BetterScore as better:
            return self.resumed(better.labeling, rng)
        except Declined:
            if exploration.space.root_edge is None:
                raise
            exploration.move_to(LabelingSpace(self._rules, []))
            self._explore(0.5, rng)
            return self.solutions(rng)
        if found.score < score and self._restarts < _MOST_RESTARTS:
            return self.resumed(exploration.pooled.labeling.copy(), rng)
        evidence = exploration.evidence
        if found.score < score:
            evidence = evidence._replace(at_best=0)
        found.proved, found.missing = self._bound, evidence.missing
        found.doubts += evidence.doubts(found.score)
        found.remarks = () if found.doubts else evidence.remarks(found.score)
        return found

    def resumed(self, better: Ints, rng: Random) -> Found:
        """The solutions after exploring on from a better labeling."""
        self._restarts += 1
        self._exploration.pooled.relink(better)
        self._explore(0.3, rng)
        return self.solutions(rng)

    def _in_time(self, rng: Random) -> Found:
        """On the pools or the library. If time runs short, on the labelings that are at hand."""
        exploration, pooled = self._exploration, self._exploration.pooled
        with suppress(OutOfTime), current().share(0.5).in_force():
            pools = closed_pools(pooled, exploration.met, rng)
            return (pools and self._weighed(pools, pooled.score, rng)) or self._on_library(rng)
        exploration.evidence = exploration.evidence.cut_short
        pools = Pools(exploration.space)
        for labeling in [pooled.labeling, *exploration.met[-_AT_HAND:]]:
            pools.add(labeling)
        if pools.solve() < pooled.score:
            pools = Pools(exploration.space)
            pools.add(pooled.labeling)
            pools.solve()
        return self._weighed(pools, pooled.score, rng) or self._on_library(rng)

    def _weighed(self, pools: Pools, score: int, rng: Random) -> Found | None:
        """Weigh every pair of the pools, unless that is too much work."""
        weighing, seconds = Weighing(pools.space, _POOL_SHARE), 0.0
        most = costs.POOL_WEIGHING_BUDGET * max(1.0, current().effort)
        if (
            costs.WEIGHED_EDGE * sum(len(pools.pairs[edge].upper) for edge in weighing.weighed)
            > most
        ):
            return None
        counts: list[Array] = [np.ones(len(pairs.upper), object) for pairs in pools.pairs]
        logs = [np.zeros(len(pairs.upper)) for pairs in pools.pairs]
        for edge in weighing.weighed.tolist():
            uppers, lowers = (pools.genomes[node] for node in pools.ends[edge])
            for number, (upper, lower) in enumerate(zip(*pools.pairs[edge], strict=True)):
                rows = uppers[upper], lowers[lower]
                solutions = weighing.solutions(edge, *rows)
                count = counts[edge][number] = solutions.count() or 0
                logs[edge][number] = (
                    math.log(count) if count else weighing.log_weight(edge, *rows, rng)
                )
                seconds += costs.WEIGHED_EDGE + (0 if count else solutions.estimate_cost or 0)
                if seconds > most:
                    return None
        weighted = WeightedPools(pools, logs)
        if all(each.all() for each in counts):
            return Pooled(weighted, pools.total(counts), weighing, score)
        return Corrected(FromPools(weighted), weighing, score, self.resumed, rng)

    def _on_library(self, rng: Random) -> Found:
        exploration = self._exploration
        has_root = exploration.space.root_edge is not None
        if has_root and self._rules.hurdles and not self._rules.problem.has_scenarios:
            raise Declined("a chain might meet children whose root cannot be weighed.")
        pooled, stops = exploration.pooled, self._restarts < _MOST_RESTARTS
        proposal = OnLibrary(exploration, stops, rng)
        weighing = Weighing(exploration.space, _CHAIN_SHARE)
        return Corrected(proposal, weighing, pooled.score, self.resumed, rng)
