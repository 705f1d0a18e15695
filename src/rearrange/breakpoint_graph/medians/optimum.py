"""Prove the least total DCJ distance from one genome to several, within a limit on the work.

The score is raised from the triangle bound until the search reaches it, so a search that is cut
short still proves a lower bound.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations

import numpy as np

from rearrange.arrays import TELOMERE, Ints
from rearrange.breakpoint_graph.medians.bound import upper_bound
from rearrange.breakpoint_graph.medians.graph import (
    WORK,
    MedianGraph,
    graph_of,
    undo,
    write_choices,
)
from rearrange.breakpoint_graph.medians.search import (
    UNDECIDED,
    YES,
    SearchWorkspace,
    reach,
    workspace_for,
)
from rearrange.errors import OverBudget
from rearrange.interfaces.budget import Budget

_WORK_PER_SECOND = 150_000_000
_LONGEST_CALL = _WORK_PER_SECOND // 3
_WORK_PER_ROW = 1000
_MOST_ROWS = 1 << 22
_MOST_IN_A_SORTED_RING = 30
_MOST_GUESSES = 5


def in_a_long_ring(genomes: Ints, distance: Callable[[Ints, Ints], int]) -> Ints:
    """The genomes in an order that puts neighbours far apart, which strengthens the bound."""
    ring = list(range(len(genomes)))
    if 3 < len(ring) <= _MOST_IN_A_SORTED_RING:
        apart = [[distance(one, other) for other in genomes] for one in genomes]
        longer = True
        while longer:
            longer = False
            for i, j in combinations(range(len(ring)), 2):
                a, b, c, d = ring[i - 1], ring[i], ring[j - 1], ring[j]
                if j > i + 1 and a != d and apart[a][c] + apart[b][d] > apart[a][b] + apart[c][d]:
                    ring[i:j], longer = ring[i:j][::-1], True
    return genomes[ring]


class MedianSearch:
    """One median problem, with the memory and the allowance of work that its searches share."""

    def __init__(self, genomes: Ints, one_circle: bool, budget: Budget) -> None:
        """`genomes` has a row of partners for each genome. No work is allowed until `allow`."""
        count, size = genomes.shape
        mates = np.empty((size, count + 1), np.int32)
        mates[:, :-1] = genomes.T
        mates[:, -1] = np.arange(size) ^ 1 if one_circle else TELOMERE
        # If no genome has a telomere, closing a path of a median would always improve it.
        self.graph = graph_of(mates, bool(genomes.min() < 0))
        self.budget, self._genomes = budget, genomes
        self.workspace = workspace_for(self.graph, 256)
        self._spent = self._allowed = 0
        self._optimum: Ints | None = None
        self.lower_bound = (
            genomes.size // 2 - upper_bound(self.graph, self.workspace.components) // 4
        )
        """No genome has a smaller total DCJ distance."""

    def allow(self, seconds: float) -> None:
        """Limit the work from now on to so many nominal seconds."""
        self._allowed = self._spent + int(seconds * _WORK_PER_SECOND)

    def halves(self, score: int) -> int:
        """What a median with this total DCJ distance earns."""
        return self._genomes.size - 2 * score

    def optimum(self) -> Ints:
        """An optimal DCJ median, whose score is then `lower_bound`. May raise `OverBudget`."""
        while self._optimum is None:
            self._optimum = self.within(self.lower_bound)
            self.lower_bound += self._optimum is None
        return self._optimum

    def within(self, score: int, guess: int = 0) -> Ints | None:
        """A genome with at most this total DCJ distance. For `guess`, see `reach`."""
        answer = UNDECIDED
        while answer == UNDECIDED:
            answer = self.run(reach, self.graph, self.halves(score), guess)
        if answer != YES:
            return None
        partners = np.empty(len(self.graph.mates), np.int32)
        write_choices(self.graph, np.arange(len(partners)), partners)
        undo(self.graph, 0)
        return partners

    def guesses(self, one_circle: bool) -> list[Ints]:
        """For when the work has run out: a few of the given genomes, and a greedy median."""
        guesses = list(self._genomes[:_MOST_GUESSES])
        self._allowed = self._spent + _LONGEST_CALL
        with suppress(OverBudget):
            if (greedy := self.within(self._genomes.size // 2, int(one_circle))) is not None:
                guesses.append(greedy)
        return guesses

    def run(self, step: Callable[..., int], graph: MedianGraph, *arguments: object) -> int:
        """Call `step(graph, workspace, *arguments, stop)`, for a fraction of a second at most."""
        self.spend(0)
        rows = len(self.workspace.refuted)
        if self._spent > rows * _WORK_PER_ROW and rows < _MOST_ROWS:
            self.workspace = self._enlarged(min(16 * rows, _MOST_ROWS))
        stop = min(4 * self._spent + 500_000, _LONGEST_CALL, self._allowed - self._spent)
        graph.tally[WORK] = 0
        answer = step(graph, self.workspace, *arguments, stop)
        self._spent += int(graph.tally[WORK]) + 2000
        return answer

    def spend(self, work: int) -> None:
        """Account for work, in visits to a vertex. Raises `OverBudget` past the allowance."""
        self.budget.check()
        self._spent += work
        if self._spent >= self._allowed:
            raise OverBudget("the branch and bound needs more work than its budget allows.")

    def _enlarged(self, rows: int) -> SearchWorkspace:
        """A larger table, in which each old row is where its fingerprint will be looked for."""
        old, new = self.workspace.refuted, np.zeros((rows, 4), np.int64)
        new[old[:, 0] & (rows - 2) | np.arange(len(old)) & 1] = old
        return self.workspace._replace(refuted=new)
