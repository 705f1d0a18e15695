"""Find labelings with as low a score as the budget allows.

Several searches start from optimal labelings under a simpler model, as Miklós and Smith propose.
Each runs the chain of `excursions` without the corrections that make it uniform, and keeps every
labeling that is no worse. A search that has stalled rarely recovers, so another then starts afresh.
That ends at the lower bound, at the budget, or when the searches have worked many times as long as
any needed for its last improvement. The best one gets what is left of the budget, if it can use it.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from attrs import Factory, define, evolve

from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.labelings.bound import packing_bound, tour_bound
from rearrange.breakpoint_graph.labelings.space import SECONDS_PER_WORK, Rules, Space
from rearrange.breakpoint_graph.labelings.walk import Guide, Walk
from rearrange.engine.choosing import prepared
from rearrange.errors import Declined, InputError, OutOfTime
from rearrange.interfaces.budget import Budget, current
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Independent

_SECONDS, _OPENING_SHARE = 30, 0.15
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
    def work(self) -> int:
        return int(self.walk.now[0]["work"])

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


@define
class _Contest:
    """Searches that are run one after the other."""

    space: Space
    starts: Iterator[Ints]
    bound: int
    limit: int
    """The work that all may do together."""
    best: list[_Search] = Factory(list)
    """The latest few searches that have the best score."""
    work: int = 0
    needed: int = 0
    """The most work that any search needed for its last improvement."""
    stalled: bool = True
    """False once a search was still improving when its share of the work ran out."""

    def enter(self, most_kept: int, rng: Random) -> None:
        """Run one more search until it stalls. It takes part even if the time runs out."""
        search = _Search(self.space, self.space.walk_at(next(self.starts), searching=True))
        share = _OPENING_SHARE * self.limit
        try:
            search.run(self.bound, _OPENING_PATIENCE, share, rng)
        finally:
            entered = [*self.best, search]
            score = min(each.score for each in entered)
            self.best = [each for each in entered if each.score == score][-most_kept:]
        self.work += search.work
        self.needed = max(self.needed, search.needed)
        self.stalled = search.score == self.bound or search.needed < 0.7 * share

    @property
    def has_room(self) -> bool:
        return self.stalled and self.work < (1 - _OPENING_SHARE) * self.limit


def searched(problem: Problem, rules: Rules, searches: int, budget: Budget, rng: Random) -> Found:
    """The best labelings found, and a lower bound. With a time limit, it leaves half the time."""
    bound, starts = tour_bound(problem), _simple_labelings(problem, rules, budget, rng)
    firsts = [next(starts)]
    if problem.kind.startswith("median"):
        with suppress(Declined, OutOfTime), budget.share(0.3).in_force():
            median = rules.medians.best_median(problem, budget)
            firsts.insert(0, median.genome.partners[None])
            bound = max(bound, median.lower_bound)
    contest = _Contest(
        _contracted(problem, rules),
        (_with_leaves(problem, rules, start) for start in chain(firsts, starts)),
        bound,
        budget.allows(_SECONDS / SECONDS_PER_WORK),
    )
    with suppress(OutOfTime), budget.share(0.5).in_force():
        contest.enter(searches, rng)
        if bound < (score := contest.best[0].score):
            with suppress(OutOfTime), budget.share(0.3).in_force():
                contest.bound = max(
                    bound, packing_bound(problem, rules.medians, score, budget, rng)
                )
        entered, patience = 1, budget.effort * _CLOSING_PATIENCE
        while contest.has_room and (
            entered < searches
            or (contest.bound < contest.best[0].score and contest.work < patience * contest.needed)
        ):
            contest.enter(searches, rng)
            entered += 1
        last = contest.best[-1]
        last.run(contest.bound, patience / 4, last.work + contest.limit - contest.work, rng)
    score = contest.best[-1].score
    return Found([each.labeling for each in contest.best if each.score == score], contest.bound)


def resumed(problem: Problem, rules: Rules, found: Found, better: Ints, rng: Random) -> Found:
    """Search on from a better labeling, which a chain has met."""
    space, budget = _contracted(problem, rules), current()
    limit = budget.allows(_OPENING_SHARE * _SECONDS / SECONDS_PER_WORK)
    run = _Search(space, space.walk_at(better, searching=True))
    with suppress(OutOfTime), budget.share(0.3).in_force():
        run.run(found.lower_bound, _CLOSING_PATIENCE, limit, rng)
    return Found([run.labeling], found.lower_bound, found.resumed + 1)


def _simple_labelings(
    problem: Problem, rules: Rules, budget: Budget, rng: Random
) -> Iterator[Ints]:
    """Ancestors that are optimal under the simpler model, made into genomes of this one."""
    try:
        simple = problem.without_scenarios().under(rules.starts_from)
        solutions = prepared(simple, evolve(budget, insist=False), rng)
    except (Declined, InputError):
        while True:  # Without that model, every ancestor copies one leaf.
            leaf = problem.known[rng.choice(problem.tree.leaves)]
            yield np.tile(leaf.partners, (len(problem.ancestors), 1))
    for number in count():
        if isinstance(solutions, Independent):
            draws = solutions.draw(1, rng)
        else:
            assert isinstance(solutions, Chain)
            draws = solutions.collect(solutions.observe(solutions.start(number, rng))[None], rng)
        assert draws.labelings is not None
        yield rules.repaired(problem, draws.labelings.dense()[0])


def _contracted(problem: Problem, rules: Rules) -> Space:
    """Without the ancestors that have under three neighbours, and may as well copy one."""
    degrees = [len(below) for below in problem.tree.children]
    top = next(node for node, degree in enumerate(degrees) if degree > 1)
    left_out = [node for node, degree in enumerate(degrees) if 1 <= degree <= 1 + (node == top)]
    return Space.of(problem, rules, left_out)


def _with_leaves(problem: Problem, rules: Rules, ancestors: Ints) -> Ints:
    at = problem.labelled(ancestors)
    return rules.rows(np.array([at[node].partners for node in range(len(problem.tree))]))
