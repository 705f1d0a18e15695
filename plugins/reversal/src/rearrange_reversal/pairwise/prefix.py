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

from rearrange.kernels import below, copy_into, internal, kernel
from rearrange.plugin import Array, Budget, Chain, Draws, Ints, Random
from rearrange_reversal import costs
from rearrange_reversal.layout import pair_of, reverse
from rearrange_reversal.pairwise.compact import CompactPair
from rearrange_reversal.replaying import named_moves
from rearrange_reversal.steps import StepWorkspace, list_steps, step_workspace


class Beginnings(NamedTuple):
    """A row for each beginning of a scenario."""

    mate: Ints
    """The graph that it has reached."""
    codes: Ints
    counts: Ints
    """The number of sorting reversals from which each of its steps was one."""
    at_level: Ints
    """The row at each level."""


class PrefixChain(Chain[Beginnings]):
    """The parallel chains, as one."""

    def __init__(self, compact: CompactPair, budget: Budget) -> None:
        self.compact, self.score = compact, compact.outlook.distance
        listing = float(compact.listing_seconds(np.array([self.score]))[0])
        self.cost = costs.CALL + self.score * (listing + costs.PREFIX_EDGE * compact.graph.edges)
        self.sweep, self.unique = max(1, self.score), self.score < 2
        compact.check_cost(self.cost + costs.PREFIX_ENTRY * self.score**2, budget)

    def start(self, number: int, rng: Random) -> Beginnings:
        levels = self.score + 1
        state = Beginnings(
            np.tile(self.compact.graph.mate, (levels, 1)),
            np.zeros((levels, self.score), np.int64),
            np.zeros((levels, self.score), np.int64),
            np.arange(levels),
        )
        _begin(state, self.compact.outlook.most_steps + 1, rng)
        return state

    def advance(self, state: Beginnings, steps: int, rng: Random) -> Beginnings:
        _exchange(state, steps, self.compact.outlook.most_steps + 1, rng)
        return state

    def observe(self, state: Beginnings) -> Array:
        return np.array(state.codes[state.at_level[-1]])

    def collect(self, observations: Array, rng: Random) -> Draws:
        moves = named_moves(self.compact.graph.points, observations)
        return Draws.of_pair(self.compact.operations(moves))


@kernel
def _begin(state: Beginnings, capacity: int, rng: Random) -> None:
    """Fill the levels with the beginnings of one random scenario."""
    workspace, codes = step_workspace(state.mate.shape[1] // 2), np.empty(capacity, np.int64)
    for row in range(1, len(state.mate)):
        copy_into(state.mate[row], state.mate[row - 1])
        copy_into(state.codes[row], state.codes[row - 1])
        copy_into(state.counts[row], state.counts[row - 1])
        _extend(state, row, row - 1, 0.0, workspace, codes, rng)


@kernel
def _exchange(state: Beginnings, steps: int, capacity: int, rng: Random) -> None:
    workspace, codes = step_workspace(state.mate.shape[1] // 2), np.empty(capacity, np.int64)
    for half in range(2 * steps):
        for level in range(half % 2, len(state.mate) - 1, 2):
            shorter, longer = state.at_level[level], state.at_level[level + 1]
            needed = rng.random() * state.counts[longer, level]
            if _extend(state, shorter, level, needed, workspace, codes, rng):
                left, right = pair_of(state.codes[longer, level])
                reverse(state.mate[longer], left, right)
                state.at_level[level], state.at_level[level + 1] = longer, shorter


@internal
def _extend(
    state: Beginnings,
    row: int,
    level: int,
    needed: float,
    workspace: StepWorkspace,
    codes: Ints,
    rng: Random,
) -> bool:
    """Add a uniform sorting reversal to a row, if it has more than `needed` of them."""
    count = list_steps(state.mate[row], workspace, codes)
    if count > needed:
        state.codes[row, level], state.counts[row, level] = codes[below(count, rng)], count
        left, right = pair_of(state.codes[row, level])
        reverse(state.mate[row], left, right)
    return count > needed
