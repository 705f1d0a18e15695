"""A proposed history beside the present one, and the windows in which they differ.

Given the length of an edge, the gaps between its operations are independent exponentials. So each
move draws the times afresh, and the state holds none.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior.history import History
from rearrange.breakpoint_graph.posterior.karyotype import rejoin
from rearrange.breakpoint_graph.posterior.particles import Particles
from rearrange.jit import internal


class Setting(NamedTuple):
    """What the weight of a history depends on, beside the `Rates`."""

    parents: Ints
    decay: float
    """1 plus 1 over the prior mean: the rate of the gaps between operations."""
    stationary: bool
    reference: Ints
    """A genome for each node."""
    tilt: float
    """The cost of each partner that differs from `reference`. It is 0 except for a likelihood."""


class Draft(NamedTuple):
    """Between moves, it has the genomes of the history."""

    history: History
    """An edge that is unchanged has the length -1."""
    moved: Ints
    """By node: whether its genome differs."""
    times: Floats
    """By edge: the time of each operation, and then of the end."""
    windows: Floats
    """By edge: when its window opens and closes."""
    particles: Particles

    @classmethod
    def empty(cls, history: History) -> "Draft":
        """With as much room as the history has."""
        edges, room, _ = history.steps.shape
        steps = np.empty_like(history.steps)
        own = History(history.genomes.copy(), steps, np.full(edges, -1))
        times, windows = np.zeros((edges, room + 1)), np.zeros((edges, 2))
        particles = Particles.empty(history.genomes.shape[1], room)
        return cls(own, np.zeros(edges + 1, np.int64), times, windows, particles)


@internal
def place_window(
    draft: Draft, edge: int, length: int, decay: float, span: float, where: float, rng: Random
) -> None:
    """Draw the times of an edge. The window is at its start if `where` is 0, at its end if that
    is 1, and a little more often at either than between if that is uniform."""
    total = 0.0
    for step in range(length + 1):
        total += (1e-9 - math.log(1 - rng.random())) / decay  # No two times are equal.
        draft.times[edge, step] = total
    opens = 0.0
    if span < total:
        opens = min(max(where * (total - span / 2) - span / 4, 0.0), total - span)
    draft.windows[edge, 0] = opens
    draft.windows[edge, 1] = total if opens >= total - span else opens + span


@internal
def window_ends(
    history: History, draft: Draft, parent: int, edge: int, start: Ints, goal: Ints
) -> tuple[int, int]:
    """Write the genomes that bound a window. Gives its first operation, and the first after it."""
    steps, times, first, after = history.steps[edge], draft.times[edge], 0, history.lengths[edge]
    for x in range(len(start)):
        start[x], goal[x] = history.genomes[parent, x], history.genomes[edge + 1, x]
    while first < after and times[first] < draft.windows[edge, 0]:
        rejoin(start, steps[first, 0], steps[first, 1], steps[first, 2], steps[first, 3])
        first += 1
    while after > first and times[after - 1] >= draft.windows[edge, 1]:
        after -= 1
        rejoin(goal, steps[after, 0], steps[after, 2], steps[after, 1], steps[after, 3])
    return first, after


@internal
def splice(draft: History, history: History, edge: int, first: int, after: int, shift: int) -> None:
    """Put the rest of an edge around its new window, which is longer by `shift`."""
    old, new = history.steps[edge], draft.steps[edge]
    for step in range(history.lengths[edge]):
        if not first <= step < after:
            for end in range(4):
                new[step + shift * (step >= after), end] = old[step, end]
    draft.lengths[edge] = history.lengths[edge] + shift


@internal
def settle(history: History, draft: Draft, accepted: bool) -> int:
    """Make the history the draft, or else the draft the history. Gives the partners changed."""
    source, target = (draft.history, history) if accepted else (history, draft.history)
    changed = 0
    for node in range(len(draft.moved)):
        for x in range(history.genomes.shape[1] * draft.moved[node]):
            changed += target.genomes[node, x] != source.genomes[node, x]
            target.genomes[node, x] = source.genomes[node, x]
        draft.moved[node] = 0
    for edge in range(len(history.lengths)):
        if accepted and source.lengths[edge] >= 0:
            target.lengths[edge] = source.lengths[edge]
            for step in range(source.lengths[edge]):
                for end in range(4):
                    target.steps[edge, step, end] = source.steps[edge, step, end]
        draft.history.lengths[edge] = -1
    return changed
