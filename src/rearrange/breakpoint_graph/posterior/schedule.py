"""How often each move is tried. A short run sets that before any draw is made."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from attrs import evolve, frozen

from rearrange import costs
from rearrange.arrays import Floats, Ints
from rearrange.breakpoint_graph.posterior.moves import (
    GAIN,
    JUMP,
    PARTICLES,
    PLACE,
    SHARE,
    SORT,
    SPAN,
    SPENT,
    STEPS,
    TRIED,
    TWIN_WALK,
    WALK,
    WINDOW,
    Moves,
)
from rearrange.breakpoint_graph.posterior.particles import MOST_PARTICLES
from rearrange.breakpoint_graph.posterior.relabeling import Jumps
from rearrange.interfaces.problem import Problem

_WORK_SHARES = {WINDOW: 0.25, WALK: 0.45, TWIN_WALK: 0.1, JUMP: 0.2}
_SHARES = 0.15, 1
"""Of the components around an ancestor that moves: how many are redrawn though they need not be."""
_SHORT_EDGE, _LONG_BRIDGE = 8, 25
"""The longest edge whose ends walk together, and the longest that never leaps."""


class _Move(NamedTuple):
    """A row of `Moves.table`, and two more numbers."""

    sort: int
    place: int
    span: float
    share: float
    particles: int
    steps: float
    size: float
    """About how many operations it redraws."""
    length: float
    """How many there are at its place."""


class Plan(NamedTuple):
    """What one step of the chain does to the history."""

    moves: Moves
    tries: int
    leaps: list[tuple[float, int]]
    """The mean number of leaps with each number of particles."""


@frozen(eq=False)
class Schedule:
    """The moves, each with its share of the work."""

    table: Floats
    sizes: Floats
    places: Floats
    """The share of its sort's work that goes to its edge or node."""
    merits: Floats
    seconds: Floats
    """The nominal cost of one try."""
    jumps: Jumps

    @classmethod
    def of(cls, problem: Problem, lengths: Ints, linear: bool, jumps: Jumps) -> Self:
        """Moves at every scale, for edges of about these lengths and genomes that are `linear`."""
        moves = [*_windows(lengths + 1, linear), *_walks(problem, lengths + 1)]
        for share in _SHARES if len(jumps.rows) else ():
            moves.append(_Move(JUMP, 0, math.inf, share, 1, 0, lengths.mean() + 1, 1))
        long = (m for m in moves if m.sort == WINDOW and m.share == 1 and m.size > 2 * _LONG_BRIDGE)
        rows = np.array([*moves, *(move._replace(particles=MOST_PARTICLES) for move in long)])
        sizes, places = rows[:, -2], rows[:, -1]
        seconds = costs.BRIDGE_UNIT * (1_000 + 150 * sizes + 7 * sizes**2) * rows[:, PARTICLES]
        return cls(rows[:, :-2].copy(), sizes, places, sizes, seconds, jumps)

    def without_ancestors(self) -> Self:
        """The moves that leave every ancestor as it is."""
        return evolve(self, places=self.places * (self.table[:, SORT] == WINDOW))

    def plan(self, seconds: float, leaping: bool = False) -> Plan:
        """What takes this long. If `leaping`, leaps stand in for most redrawings of a long edge."""
        shares = self.places * self._by_place(self.merits)
        for sort, share in _WORK_SHARES.items():
            own = self.table[:, SORT] == sort
            shares[own] *= share / (shares[own].sum() or 1)
        shares /= shares.sum()
        whole = (self.table[:, SPAN] == math.inf) & (self.table[:, SHARE] == 1)
        long = leaping and self.places[0] > _LONG_BRIDGE
        given_up = 0.9 * shares * whole * long * min(1, self.seconds[0] / costs.POSTERIOR_LEAP) ** 2
        # Particles are accepted no more often for their cost, but free a chain that has stuck.
        leaps = [
            (
                seconds * share * given_up.sum() / (count * self.seconds[0] + costs.POSTERIOR_LEAP),
                count,
            )
            for share, count in ((0.7, 1), (0.3, MOST_PARTICLES))
        ]
        tries = np.cumsum((shares - given_up) / self.seconds)
        moves = Moves(self.table, tries / tries[-1], np.zeros((len(tries), 3)), self.jumps)
        return Plan(moves, math.ceil(seconds * tries[-1]), leaps)

    def tuned(self, tallies: Floats) -> Self:
        """Give the work to the moves that did most with it. None is left without."""
        tried = tallies[:, TRIED] + 1
        seconds = (costs.BRIDGE_UNIT * tallies[:, SPENT] + self.seconds) / tried
        # Few tries tell little, so like moves at other places count too.
        scales = np.log2(
            np.column_stack([self.sizes, 1 + self.table[:, STEPS] / self.sizes])
        ).round()
        likeness = np.column_stack([self.table[:, [SORT, SHARE, PARTICLES]], scales])
        _, pool = np.unique(likeness, axis=0, return_inverse=True)
        gains, spent = (
            each + np.bincount(pool, each)[pool] / 2 for each in (tallies[:, GAIN], tried * seconds)
        )
        yields = (gains / spent) ** 1.5
        usual = np.where(self.table[:, SORT] == WINDOW, self.sizes, 1.0)
        merits = 0.75 * self._by_place(yields) + 0.25 * self._by_place(usual)
        return evolve(self, merits=merits, seconds=seconds)

    def _by_place(self, values: Floats) -> Floats:
        """Values as shares among the moves of one sort at one edge or node."""
        keys = len(_WORK_SHARES) * self.table[:, PLACE] + self.table[:, SORT]
        _, place = np.unique(keys, return_inverse=True)
        shares: Floats = values / np.bincount(place, values)[place].clip(1e-300)
        return shares


def _spans(length: float) -> list[tuple[float, float]]:
    """Durations of windows, from the whole edge down, each with the operations that it holds."""
    levels = range(1, int(math.log(length / 2, 2.5)) + 1)
    return [(math.inf, length), *((length / 2.5**level,) * 2 for level in levels)]


def _windows(lengths: Ints, linear: bool) -> Iterator[_Move]:
    shares = 1, 0.3, 0.1, *(-0.2, -0.06) * linear
    for edge, length in enumerate(lengths.tolist()):
        for (span, size), share in product(_spans(length), shares):
            if share == 1 or size * abs(share) > 2:
                yield _Move(WINDOW, edge, span, share, 1, 0, size * abs(share), length)


def _walks(problem: Problem, lengths: Ints) -> Iterator[_Move]:
    tree, free = problem.tree, set(problem.ancestors)
    for node in problem.ancestors:
        edges = [edge - 1 for edge in (node, *tree.children[node]) if edge]
        longest, total = lengths[edges].max(), lengths[edges].sum()
        twins = tree.parents[node] in free and lengths[node - 1] <= _SHORT_EDGE
        for sort, (span, size), share in product(
            (WALK, TWIN_WALK)[: 1 + twins], _spans(longest), _SHARES
        ):
            for steps in (4 + size, 8 + 4 * size) if span > 3 else ():
                yield _Move(sort, node, span, share, 1, steps, size, total)
