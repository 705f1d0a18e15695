"""Run independent searches until they agree, and pool what they have found.

The searches share nothing, so each is a *capture* of the adjacencies that the best labelings have.
Islands that are about as easy to find as those found are unlikely to have escaped all searches once
every adjacency that matters has been captured by most of them.
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Bools, Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.library import codes_of
from rearrange.breakpoint_graph.labelings.search import Search
from rearrange.breakpoint_graph.labelings.space import LabelingSpace
from rearrange.errors import OutOfTime

MATTERS = 0.1
"""The support from which an adjacency matters."""

_MATTERS_MUCH, _LEAST_AGREEING = 0.25, 2
_LEAST_MISSING, _MOST_MISSING = 0.05, 0.5
_EASY_RUNS, _ENOUGH_RUNS, _PATIENCE, _GROWTH = 32, 150, 15, 1.4
_MOST_FAR = 16
_SELDOM, _HARD_ANCESTORS, _MOST_MEDIANS = 0.2, 2, 200
_DRAWS = 150


class Evidence(NamedTuple):
    """Why little seems to be missing."""

    searches: int
    runs: int
    at_best: int
    """The searches that reached the best score by themselves."""
    captures: int
    """The fewest searches that found any one adjacency that matters."""
    missing: float
    """The greatest support of an adjacency that some search has missed."""
    has_lists: bool = False
    """Whether some adjacencies need no capture, since they come from a list of all medians."""

    @property
    def is_enough(self) -> bool:
        """Whether neither the score nor any adjacency that matters was found by one search only."""
        return min(self.at_best, self.captures) >= _LEAST_AGREEING

    @property
    def cut_short(self) -> "Evidence":
        """What is left of it once the time limit has passed."""
        return Evidence(self.searches, 0, 0, 0, _MOST_MISSING)

    def remarks(self, score: int) -> tuple[str, ...]:
        """The evidence, if it is enough."""
        sentence = (
            f"Counts and draws cover the solutions that were found. {self._account(score)}, so "
            "little is likely to be missing."
        )
        return (sentence,) * self.is_enough

    def doubts(self, score: int) -> tuple[str, ...]:
        """The evidence and what to try, if it is not enough."""
        account = self._account(score) if self.runs else "The time limit cut the searches short"
        advice = "Try --effort 5" if self.searches > 1 else "Use more than one search"
        sentence = (
            f"{account}, so whole groups of solutions may be missing. {advice}, and give more time "
            "if it is limited."
        )
        return (sentence,) * (not self.is_enough)

    def _account(self, score: int) -> str:
        return (
            f"Of {self.searches} independent searches ({self.runs:,} runs of annealing), "
            f"{self.at_best} reached the score {score:,}, and at least {self.captures} found each "
            f"adjacency with a support of {MATTERS} or more"
        ) + " that no exact list of medians gave" * self.has_lists


class Exploration:
    """The searches, and one more, `pooled`, that takes over all that they find."""

    def __init__(self, space: LabelingSpace, searches: int, rng: Random) -> None:
        self.space = space
        self.searches = [Search(space, space.copied_leaves(rng)) for _ in range(searches)]
        self.pooled = Search(space, space.copied_leaves(rng))
        self.evidence = Evidence(searches, 0, 0, 0, _MOST_MISSING)
        self._ends: list[tuple[int, Ints]] = []
        self._listed_at, self._listed = -1, set[int]()
        """The score at which medians were last listed, and the adjacencies in those lists."""

    def _best_ends(self) -> list[Ints]:
        """For each search, a labeling with the best score that has as much of its own as can be."""
        return [labeling for score, labeling in self._ends if score == self.pooled.score]

    @property
    def met(self) -> list[Ints]:
        """Labelings with the best score, from wherever the searches have been."""
        best = [each for each in (*self.searches, self.pooled) if each.score == self.pooled.score]
        return [labeling for search in best for labeling in search.met]

    @property
    def far(self) -> list[Ints]:
        """Labelings with the best score that may lie on other islands, the likeliest first."""
        best = [each for each in (self.pooled, *self.searches) if each.score == self.pooled.score]
        far = [labeling for search in best for labeling in search.far]
        far.sort(key=lambda each: (each == self.pooled.labeling).sum())
        return self._best_ends() + far[:_MOST_FAR]

    def move_to(self, space: LabelingSpace) -> None:
        """Start again from the best labelings, in a space that leaves out fewer ancestors."""
        everyone = (self.pooled, *self.searches)
        self.pooled, *self.searches = (
            Search(space, space.taken_from(self.space, each.labeling)) for each in everyone
        )
        self.space, self._ends = space, []

    def run(self, effort: float, rng: Random) -> None:
        """Search until the stopping rule is met, or the work or the time is spent."""
        space, searches = self.space, self.searches
        if not space.ancestors:
            self.evidence = Evidence(len(searches), 0, len(searches), len(searches), 0.0)
            return
        began, goal, checks = space.seconds, searches[0].runs + 1, 0
        with suppress(OutOfTime):
            while True:
                for search in searches:
                    search.run(rng)
                    if space.seconds - began >= effort * costs.SEARCHING_BUDGET:
                        self._pool(rng)
                        return
                if searches[0].runs >= goal and self._has_tried(space.seconds - began, effort):
                    checks += 1
                    if self._pool(rng) or (checks > 2 and self.evidence.is_enough):
                        return
                    goal = math.ceil(_GROWTH * searches[0].runs)
        self.evidence = self.evidence.cut_short
        self.pooled = min([self.pooled, *searches], key=lambda search: search.score)

    def _has_tried(self, seconds: float, effort: float) -> bool:
        """Searches agree at once on a score that is too high, so they first do some work."""
        runs, score = self.searches[0].runs, min(search.score for search in self.searches)
        scores = [each for search in self.searches for each in search.fresh_scores]
        needed = max(search.improved_at for search in self.searches)
        is_easy = 2 * scores.count(score) > len(scores)
        enough = _EASY_RUNS if is_easy else max(_ENOUGH_RUNS, _PATIENCE * needed)
        least = costs.SEARCHING_PER_OPERATION * min(score, score**2 / 20)
        least *= 1 if runs >= _PATIENCE / 3 * needed else 4
        return runs >= 4 and (runs >= effort * enough or seconds >= effort * least)

    def _pool(self, rng: Random) -> bool:
        """Bring `pooled` and the evidence up to date. Whether the stopping rule is met."""
        pooled = self.pooled
        best = min([pooled, *self.searches], key=lambda search: search.score)
        if best.score < pooled.score:
            pooled.labeling, pooled.score, pooled.met = best.labeling.copy(), best.score, []
            pooled.far.clear()
        self._ends = []
        for search in self.searches:
            pooled.library.absorb(search.library)
            pooled.relink(search.labeling.copy())
            self._ends.append((pooled.score, pooled.labeling.copy()))
        for _ in range(min(8, self.searches[-1].runs // 2)):
            pooled.look_around(True, rng)
        self._list_medians(rng)
        weighings = (False, True) if self.space.weights.weighed.any() else (False,)
        walks = [self._supports(weighed, rng) for weighed in weighings]
        codes, supports = map(np.concatenate, zip(*walks, strict=True))
        captures = np.sum([_has(search, codes) for search in self.searches], axis=0)
        captures[np.isin(codes, list(self._listed))] = len(self.searches)
        missed = supports[captures < len(self.searches)].max(initial=0)
        self.evidence = Evidence(
            len(self.searches),
            sum(search.runs for search in self.searches),
            sum(search.score == pooled.score for search in self.searches),
            int(captures[supports >= MATTERS].min(initial=len(self.searches))),
            float(np.clip(missed, _LEAST_MISSING, _MOST_MISSING)),
            bool(self._listed),
        )
        most = min(self.evidence.at_best, captures[supports >= _MATTERS_MUCH].min(initial=64))
        return bool(
            most >= 0.75 * len(self.searches) and self.evidence.captures >= len(self.searches) / 2
        )

    def _list_medians(self, rng: Random) -> None:
        """Once for each score that runs seldom reach, at the ancestors where they fail most."""
        pooled, space = self.pooled, self.space
        scores = [each for search in self.searches for each in search.fresh_scores]
        if self._listed_at == pooled.score or scores.count(pooled.score) >= _SELDOM * len(scores):
            return
        from rearrange.breakpoint_graph.labelings.listing import no_worse_at

        self._listed_at, self._listed = pooled.score, set()
        losses = np.sum([search.losses for search in self.searches], axis=0)
        for node in np.argsort(-losses, kind="stable")[:_HARD_ANCESTORS].tolist():
            labeling = pooled.labeling.copy()
            rows = no_worse_at(space, labeling, node) if len(space.neighbours(node)) == 3 else []
            for number in rng.permutation(len(rows))[:_MOST_MEDIANS].tolist():
                labeling[node] = rows[number]
                pooled.relink(labeling.copy())
                varying = np.flatnonzero(rows[number] != rows[0])
                for row in rows[number], rows[0]:
                    self._listed.update(
                        codes_of(node * space.width + varying, row[varying]).tolist()
                    )

    def _supports(self, weighed: bool, rng: Random) -> tuple[Ints, Floats]:
        """From a short walk: the adjacencies at the sites that vary, and their supports."""
        pooled, until = self.pooled, self.space.seconds + costs.EVIDENCE_BUDGET
        sites = np.unique(np.fromiter(pooled.library.adjacencies, np.int64) >> 32)
        rows: list[Ints] = []
        most = min(_DRAWS, 1 + 3 * len(sites))
        while len(rows) < most and (len(rows) < _DRAWS // 8 or self.space.seconds < until):
            pooled.wander(3, weighed, rng)
            rows.append(codes_of(sites, pooled.labeling.ravel()[sites]))
        codes, counts = np.unique(rows, return_counts=True)
        return codes, counts / len(rows)


def _has(search: Search, codes: Ints) -> Bools:
    """Whether the search has found each adjacency."""
    present = codes == codes_of(codes >> 32, search.labeling.ravel()[codes >> 32])
    known = np.isin(codes, np.fromiter(search.library.adjacencies, np.int64))
    found: Bools = present | known
    return found
