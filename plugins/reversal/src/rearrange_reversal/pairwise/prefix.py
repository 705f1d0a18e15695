"""Parallel chains on the beginnings of scenarios, following the idea of Miklós and Darling.

Level k holds the first k steps of a scenario, and its target is uniform on those. Neighbouring
levels exchange: the longer gives up its last reversal, and the shorter gains a uniform sorting one.
The exchange and its reverse are proposed with the reciprocals of the two step counts, so it is
accepted by their ratio. The top level holds whole scenarios.

One step tries all the even exchanges and then all the odd ones, so that a beginning tends to keep
travelling the same way. It lists the sorting reversals once for each level.
"""

from typing import NamedTuple

import numpy as np

from rearrange.kernels import below, borrowing, copy_into, kernel
from rearrange.plugin import Array, Budget, Chain, Draws, Ints, Random
from rearrange_reversal.diagram import pair_of, reverse
from rearrange_reversal.pairwise.frame import Frame
from rearrange_reversal.replaying import named_moves
from rearrange_reversal.steps import Bench, blank_bench, list_steps


class Beginnings(NamedTuple):
    """A row for each beginning of a scenario."""

    mate: Ints
    """The diagram that it has reached."""
    codes: Ints
    counts: Ints
    """The number of sorting reversals from which each of its steps was one."""
    at_level: Ints
    """The row at each level."""


class PrefixChain(Chain[Beginnings]):
    """The parallel chains, as one."""

    def __init__(self, frame: Frame, budget: Budget) -> None:
        self.frame, self.score = frame, frame.outlook.distance
        self.cost = 2e-6 + self.score * float(frame.listing_seconds(np.array([self.score]))[0])
        self.cost += self.score * 2e-8 * frame.diagram.gaps
        self.sweep, self.unique = max(1, self.score), self.score < 2
        frame.check_cost(self.cost + 2e-7 * self.score**2, budget)  # The state is quadratic too.

    def start(self, number: int, rng: Random) -> Beginnings:
        levels = self.score + 1
        state = Beginnings(
            np.tile(self.frame.diagram.mate, (levels, 1)),
            np.zeros((levels, self.score), np.int64),
            np.zeros((levels, self.score), np.int64),
            np.arange(levels),
        )
        _begin(state, self.frame.outlook.most_steps + 1, rng)
        return state

    def advance(self, state: Beginnings, steps: int, rng: Random) -> Beginnings:
        _exchange(state, steps, self.frame.outlook.most_steps + 1, rng)
        return state

    def observe(self, state: Beginnings) -> Array:
        return np.array(state.codes[state.at_level[-1]])

    def collect(self, observations: Array, rng: Random) -> Draws:
        moves = named_moves(self.frame.diagram.points, observations)
        return Draws.of_pair(self.frame.operations(moves))


@kernel
def _begin(state: Beginnings, room: int, rng: Random) -> None:
    """Fill the levels with the beginnings of one random scenario."""
    bench, codes = blank_bench(state.mate.shape[1] // 2), np.empty(room, np.int64)
    for row in range(1, len(state.mate)):
        copy_into(state.mate[row], state.mate[row - 1])
        copy_into(state.codes[row], state.codes[row - 1])
        copy_into(state.counts[row], state.counts[row - 1])
        _extend(state, row, row - 1, 0.0, bench, codes, rng)


@kernel
def _exchange(state: Beginnings, steps: int, room: int, rng: Random) -> None:
    bench, codes = blank_bench(state.mate.shape[1] // 2), np.empty(room, np.int64)
    for half in range(2 * steps):
        for level in range(half % 2, len(state.mate) - 1, 2):
            shorter, longer = state.at_level[level], state.at_level[level + 1]
            needed = rng.random() * state.counts[longer, level]
            if _extend(state, shorter, level, needed, bench, codes, rng):
                left, right = pair_of(state.codes[longer, level])
                reverse(state.mate[longer], left, right)
                state.at_level[level], state.at_level[level + 1] = longer, shorter


@borrowing
def _extend(
    state: Beginnings, row: int, level: int, needed: float, bench: Bench, codes: Ints, rng: Random
) -> bool:
    """Add a uniform sorting reversal to a row, if it has more than `needed` of them."""
    count = list_steps(state.mate[row], bench, codes)
    if count > needed:
        state.codes[row, level], state.counts[row, level] = codes[below(count, rng)], count
        left, right = pair_of(state.codes[row, level])
        reverse(state.mate[row], left, right)
    return count > needed
