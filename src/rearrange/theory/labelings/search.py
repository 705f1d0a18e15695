"""Find labelings with as low a score as the budget allows.

Several searches start from optimal labelings under a simpler model, as Miklós and Smith propose.
Each runs the chain of `excursions` without the corrections that make it uniform, and keeps every
labeling that is no worse. The best then goes on alone. It stops at the lower bound, or when it has
worked many times as long as any search needed for its last improvement, or at the budget.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from attrs import define, evolve

from rearrange.arrays import Ints, Random
from rearrange.budget import Budget, current
from rearrange.choosing import prepared
from rearrange.errors import Declined, InputError, OutOfTime
from rearrange.problem import Problem
from rearrange.sampler import Chain, Independent
from rearrange.theory.labelings.bound import packing_bound, tour_bound
from rearrange.theory.labelings.space import SECONDS_PER_WORK, Rules, Space
from rearrange.theory.labelings.walk import Guide, Walk

_SECONDS, _OPENING_SHARE = 30, 0.1
_OPENING_PATIENCE, _CLOSING_PATIENCE = 4, 100
_LEAST_WORK_PER_SEED = 3000
_REGIONS, _MEMORY = 50, 50
_PUSH = 0.5
"""Ties are broken away from the labeling of a moment ago, so that plateaus are crossed faster."""


class Found(NamedTuple):
    """The result of a search."""

    labelings: list[Ints]
    """One from each search that reached the best score."""
    lower_bound: int
    resumed: int = 0
    """How often a chain has met a better labeling since the search."""


@define
class _Search:
    space: Space
    walk: Walk
    needed: int = 0
    """The work done at the last improvement."""

    @property
    def score(self) -> int:
        return int(self.walk.now[0]["score"])

    @property
    def labeling(self) -> Ints:
        return self.walk.kept[self.space.stand_ins]

    def run(self, goal: int, patience: float, limit: float, rng: Random) -> None:
        now = self.walk.now[0]
        now["pull"] = _PUSH
        changed_at, turn = np.full(self.walk.kept.shape, -_MEMORY), 0
        while self.score > goal and now["work"] < limit:
            before, turn = self.score, turn + 1
            guide = Guide.of(self.walk.kept.copy(), self.space.graph, changed_at > turn - _MEMORY)
            if now["work"] > patience * max(self.needed, _LEAST_WORK_PER_SEED * len(guide.seeds)):
                return
            now["work"] += self.walk.kept.size + 2000 * len(self.walk.kept)
            regions = min(len(guide.seeds), _REGIONS + self.walk.kept.size // 1000)
            self.space.run(self.walk, guide, regions, rng)
            changed_at[self.walk.kept != guide.partners] = turn
            if self.score < before:
                self.needed = int(now["work"])


def searched(problem: Problem, rules: Rules, searches: int, budget: Budget, rng: Random) -> Found:
    """The best labelings found, and a lower bound. With a time limit, it leaves half the time."""
    space, bound = Space.of(problem, rules, contracted=True), tour_bound(problem)
    limit = budget.allows(_SECONDS / SECONDS_PER_WORK)
    starts = list(_simple_labelings(problem, rules, searches, budget, rng))
    if problem.kind.startswith("median"):
        with suppress(Declined, OutOfTime), budget.share(0.3).in_force():
            median = rules.medians.best_median(problem, budget)
            starts[0], bound = median.genome.partners[None], max(bound, median.lower_bound)
    runs = [
        _Search(space, space.walk_at(_with_leaves(problem, rules, start), searching=True))
        for start in starts
    ]
    with suppress(OutOfTime), budget.share(0.5).in_force():
        for run in runs:
            with suppress(OutOfTime), budget.share(_OPENING_SHARE).in_force():
                run.run(bound, _OPENING_PATIENCE, limit * _OPENING_SHARE / searches, rng)
        best = min(runs, key=lambda run: run.score)
        if bound < best.score:
            with suppress(OutOfTime), budget.share(0.3).in_force():
                bound = max(bound, packing_bound(problem, rules.medians, best.score, budget, rng))
        best.needed = max(run.needed for run in runs)
        best.run(bound, budget.effort * _CLOSING_PATIENCE, limit * (1 - _OPENING_SHARE), rng)
    score = min(run.score for run in runs)
    return Found([run.labeling for run in runs if run.score == score], bound)


def resumed(problem: Problem, rules: Rules, found: Found, better: Ints, rng: Random) -> Found:
    """Search on from a better labeling, which a chain has met."""
    space, budget = Space.of(problem, rules, contracted=True), current()
    limit = budget.allows(_OPENING_SHARE * _SECONDS / SECONDS_PER_WORK)
    run = _Search(space, space.walk_at(better, searching=True))
    with suppress(OutOfTime), budget.share(0.3).in_force():
        run.run(found.lower_bound, _CLOSING_PATIENCE, limit, rng)
    return Found([run.labeling], found.lower_bound, found.resumed + 1)


def _simple_labelings(problem: Problem, rules: Rules, n: int, budget: Budget, rng: Random) -> Ints:
    """Ancestors that are optimal under the simpler model, made into genomes of this one."""
    try:
        simple = problem.without_scenarios().under(rules.starts_from)
        solutions = prepared(simple, evolve(budget, insist=False), rng)
    except (Declined, InputError):  # Without that model, every ancestor copies one leaf.
        leaves = [problem.known[leaf].partners for leaf in rng.choice(problem.tree.leaves, n)]
        return np.repeat(np.array(leaves)[:, None], len(problem.ancestors), axis=1)
    if isinstance(solutions, Independent):
        draws = solutions.draw(n, rng)
    else:
        assert isinstance(solutions, Chain)
        looks = [solutions.observe(solutions.start(number, rng)) for number in range(n)]
        draws = solutions.collect(np.stack(looks), rng)
    assert draws.labelings is not None
    return np.array([rules.repaired(problem, labeling) for labeling in draws.labelings.dense()])


def _with_leaves(problem: Problem, rules: Rules, ancestors: Ints) -> Ints:
    at = problem.labelled(ancestors)
    return rules.rows(np.array([at[node].partners for node in range(len(problem.tree))]))
