"""Parallel tempering from DCJ scenarios down to reversals, following Miklós and Tannier's idea.

A replica is a shortest DCJ scenario of the framed chromosome. Its energy E is the number of extra
circles, summed over its genomes, and at *temperature* h its target is proportional to h^E. At
temperature 1 that is uniform, and drawn exactly. At temperature 0 only E = 0 is left: the reversal
scenarios, all equally likely. With hurdles there is no such state.

A step redraws the hottest replica, redraws windows of the others from uniform DCJ scenarios with a
Metropolis test, and tries to swap neighbours. The temperatures are fixed beforehand, by warm-up
runs that even out the rejected swaps (Syed and others).
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.breakpoint_graph import draw_splits
from rearrange.kernels import below, copy_into, internal, kernel
from rearrange.plugin import Array, Budget, Chain, Declined, Draws, Floats, Ints, Random
from rearrange_reversal import costs
from rearrange_reversal.pairwise.compact import CompactPair
from rearrange_reversal.pairwise.sorting import sorting_moves
from rearrange_reversal.replaying import rejoin

_WARM_UP_STEPS = (25, 50, 100, 200)


class Replicas(NamedTuple):
    """A row for each replica, from the coldest."""

    moves: Ints
    circles: Ints
    """The number of extra circles after each move."""
    rejections: Floats
    """The summed chances that a swap with the next replica was refused."""


class TemperingChain(Chain[Replicas]):
    """The replicas, as one chain."""

    def __init__(
        self, compact: CompactPair, replicas: int | None, budget: Budget, rng: Random
    ) -> None:
        if compact.outlook.penalty:
            raise Declined(
                "these genomes have hurdles, so no shortest DCJ scenario consists of reversals. "
                "Every other sampler takes them."
            )
        self.compact, self.score = compact, compact.outlook.distance
        replicas = replicas or 2 + int(3 * math.sqrt(self.score))
        self.cost = costs.tempering_step(replicas * self.score, compact.graph.edges)
        self.sweep, self.unique = replicas, self.score < 2
        compact.check_cost(self.cost, budget)
        coldness = np.geomspace(2, 0.3 / (1 + self.score), replicas - 2)
        self.temperatures = np.concatenate([[0], np.exp(-coldness), [1]])
        state = self.start(0, rng)
        for steps in _WARM_UP_STEPS:
            state.rejections[:] = 1e-3
            self.walk(state, max(1, min(steps, int(costs.WARM_UP_STAGE / self.cost))), rng)
            barrier = np.concatenate([[0], np.cumsum(state.rejections)])
            self.temperatures = np.interp(
                np.linspace(0, barrier[-1], replicas), barrier, self.temperatures
            )

    def start(self, number: int, rng: Random) -> Replicas:
        replicas = len(self.temperatures)
        return Replicas(
            np.tile(sorting_moves(self.compact.graph, rng), (replicas, 1, 1)),
            np.zeros((replicas, self.score), np.int32),
            np.zeros(replicas - 1),
        )

    def advance(self, state: Replicas, steps: int, rng: Random) -> Replicas:
        _temper(state, self.temperatures, self.compact.graph.edges, steps, rng)
        return state

    def observe(self, state: Replicas) -> Array:
        return np.array(state.moves[0])

    def collect(self, observations: Array, rng: Random) -> Draws:
        return Draws.of_pair(self.compact.operations(observations))


class _Workspace(NamedTuple):
    now: Ints
    """Each point's partner before the window."""
    ahead: Ints
    """Each point's partner after it."""
    seen: Ints
    ring: Ints
    """The two points of each slot of the window's cycles."""
    splits: Ints
    turns: Ints
    """Column 0: the cycle whose turn a step is, as its first row of `splits`. Column 1, in that
    row: how many of its splits are made."""
    scratch: Ints
    moves: Ints
    circles: Ints


@kernel
def _temper(state: Replicas, temperatures: Floats, edges: int, steps: int, rng: Random) -> None:
    distance = state.circles.shape[1]
    rows, pairs = np.zeros((4, 2 * edges), np.int32), np.empty((4, edges, 2), np.int32)
    moves = np.empty((distance, 4), np.int32)
    workspace = _Workspace(
        rows[0], rows[1], rows[2], pairs[0], pairs[1], pairs[2], pairs[3], moves, rows[3]
    )
    for _ in range(steps):
        for replica in range(len(temperatures)):
            width = distance if temperatures[replica] == 1 else int(2 / (1 - rng.random()))
            _sweep(
                state.moves[replica],
                state.circles[replica],
                width,
                temperatures[replica],
                workspace,
                rng,
            )
        for parity in range(2):
            for colder in range(parity, len(temperatures) - 1, 2):
                _try_swap(state, colder, temperatures[colder] / temperatures[colder + 1], rng)


@internal
def _try_swap(state: Replicas, colder: int, ratio: float, rng: Random) -> None:
    moves, circles, rise = state.moves, state.circles, 0
    for step in range(circles.shape[1]):
        rise += circles[colder + 1, step] - circles[colder, step]
    chance = ratio**rise if rise > 0 else 1.0
    state.rejections[colder] += 1 - chance
    if rng.random() < chance:
        for step in range(circles.shape[1]):
            cold, hot = moves[colder, step], moves[colder + 1, step]
            for end in range(4):
                cold[end], hot[end] = hot[end], cold[end]
            circles[colder, step], circles[colder + 1, step] = (
                circles[colder + 1, step],
                circles[colder, step],
            )


@internal
def _sweep(
    moves: Ints, circles: Ints, width: int, temperature: float, workspace: _Workspace, rng: Random
) -> None:
    """Cut one replica into windows, and try to redraw each."""
    for point in range(len(workspace.now)):
        workspace.now[point] = workspace.ahead[point] = point ^ 1
    begin, end = 0, len(moves) if width >= len(moves) else 1 + below(width, rng)
    while begin < len(moves):
        for step in range(begin, end):
            rejoin(workspace.ahead, moves[step])
        _draw_stretch(moves[begin:end], workspace, rng)
        rise = 0
        for step in range(end - begin):
            rejoin(workspace.now, workspace.moves[step])
            last = begin + step == end - 1
            workspace.circles[step] = (
                circles[end - 1] if last else _circles(workspace.now, workspace.seen)
            )
            rise += workspace.circles[step] - circles[begin + step]
        if rise <= 0 or rng.random() < temperature**rise:
            for step in range(end - begin):
                copy_into(moves[begin + step], workspace.moves[step])
                circles[begin + step] = workspace.circles[step]
        begin, end = end, min(end + width, len(moves))


@internal
def _draw_stretch(old: Ints, workspace: _Workspace, rng: Random) -> None:
    """Fill `workspace.moves` with a uniform DCJ scenario from `now` to `ahead`."""
    ring, splits, turns, slots, steps = workspace.ring, workspace.splits, workspace.turns, 0, 0
    for step in range(len(old)):
        x, first = old[step, 0], slots
        while not workspace.seen[x]:
            y = workspace.now[x]
            ring[slots, 0], ring[slots, 1], workspace.seen[x], workspace.seen[y] = x, y, 1, 1
            x, slots = workspace.ahead[y], slots + 1
        if slots > first:
            draw_splits(slots - first, splits[steps:], workspace.scratch, rng)
            own, steps = steps, steps + slots - first - 1
            for row in range(own, steps):
                splits[row, 0], splits[row, 1] = first + splits[row, 0], first + splits[row, 1]
                other = below(row + 1, rng)
                turns[row, 0] = turns[other, 0]
                turns[other, 0], turns[own, 1] = own, 0
    for slot in range(slots):
        workspace.seen[ring[slot, 0]] = workspace.seen[ring[slot, 1]] = 0
    for step in range(len(old)):
        own = turns[step, 0]
        split, turns[own, 1] = splits[own + turns[own, 1]], turns[own, 1] + 1
        one, other, move = ring[split[0]], ring[split[1]], workspace.moves[step]
        move[0], move[1], move[2], move[3] = one[0], one[1], other[1], other[0]
        one[1], other[1] = other[1], one[1]


@internal
def _circles(partners: Ints, seen: Ints) -> int:
    """The chromosomes but one. The frame counts as a block, from the last point to the first."""
    found, last = -1, len(partners) - 1
    for first in range(0, len(partners), 2):
        point = first
        found += not seen[point]
        while not seen[point]:
            other = partners[point]
            seen[point] = seen[other] = 1
            point = last - other if other in (0, last) else other - 1 + 2 * (other & 1)
    for point in range(len(seen)):
        seen[point] = 0
    return found
