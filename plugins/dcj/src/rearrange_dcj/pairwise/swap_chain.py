"""Braga and Stoye's chain, which redraws two consecutive operations.

A step picks a position and draws the genome between two operations uniformly from all that fit,
which is a Gibbs step. The genomes before and after them are at distance two, and the operations
alone show how those differ, so a step takes constant time:

- on one ring of three slots there are three midpoints;
- on two separate rings there are two, the two orders;
- but a lone join and a lone cut may also exchange ends, which makes six.

Operations move one place at a time, so mixing takes about the cube of the distance in steps.
"""

from typing import Any

import numpy as np

from rearrange.kernels import below, internal_inlined, kernel
from rearrange.plugin import CUT, TELOMERE, Chain, Ints, Random
from rearrange_dcj import costs
from rearrange_dcj.components import write_operation
from rearrange_dcj.pairwise.even_paths import MatchingProblem
from rearrange_dcj.pairwise.matching_chain import dispersed_matching
from rearrange_dcj.pairwise.scenarios import draw_scenarios

Slot = tuple[int, int]
Operation = tuple[Slot, Slot]
"""Two slots that exchange their y."""
Ring = tuple[Slot, Slot, Slot]


class SwapChain(Chain[Ints]):
    """The state holds the two slots (xa, ya, xb, yb) of each operation."""

    cost = costs.CHAIN_STEP

    def __init__(self, pair: MatchingProblem) -> None:
        self._pair = pair
        self.score = pair.components.distance
        self.unique = self.score <= 1
        self.sweep = max(1, self.score)

    def start(self, number: int, rng: Random) -> Ints:
        matching = dispersed_matching(self._pair, number, rng)
        return draw_scenarios(self._pair, matching[None], rng)[0, :, CUT].reshape(-1, 4).copy()

    def advance(self, state: Ints, steps: int, rng: Random) -> Ints:
        if not self.unique:
            _advance(state, steps, rng)
        return state

    def observe(self, state: Ints) -> Ints:
        scenario = np.empty((len(state), 2, 2, 2), np.int32)
        _write_out(state, scenario)
        return scenario


@kernel
def _write_out(state: Ints, scenario: Ints) -> None:
    for k in range(len(state)):
        write_operation(scenario, k, state[k, 0], state[k, 1], state[k, 2], state[k, 3])


@kernel
def _advance(state: Ints, steps: int, rng: Random) -> None:
    for _ in range(steps):
        k, choice = divmod(below(6 * (len(state) - 1), rng), 6)
        first = (state[k, 0], state[k, 1]), (state[k, 2], state[k, 3])
        second = (state[k + 1, 0], state[k + 1, 1]), (state[k + 1, 2], state[k + 1, 3])
        first, second = _redrawn(first, second, choice)
        (state[k, 0], state[k, 1]), (state[k, 2], state[k, 3]) = first
        (state[k + 1, 0], state[k + 1, 1]), (state[k + 1, 2], state[k + 1, 3]) = second


@internal_inlined
def _redrawn(first: Operation, second: Operation, choice: int) -> tuple[Operation, Operation]:
    """Two operations with the same effect. Each answer has an equal share of the six choices."""
    linked, ring = _common_ring(first, second)
    if linked:
        for _ in range(3):
            (cap, a), (b, other_cap), middle = ring
            if cap < 0 and other_cap < 0:
                return _join_and_cut((a, b), middle, choice)
            ring = ring[1], ring[2], ring[0]
        return _sorting(ring, choice >> 1)
    if _has_empty(_made(first)) and _has_empty(second):
        return _join_and_cut(_filled(_made(first)), _filled(second), choice)
    if _has_empty(first) and _has_empty(_made(second)):
        return _join_and_cut(_filled(_made(second)), _filled(first), choice)
    return (second, first) if choice & 1 else (first, second)


@internal_inlined
def _common_ring(first: Operation, second: Operation) -> tuple[bool, Ring]:
    """Whether the second operation takes a slot that the first made, and if so their ring."""
    a, b = first
    for _ in range(2):
        made = a[0], b[1]
        if max(made) >= 0:
            for taken, other in (second, (second[1], second[0])):
                if taken == made:
                    return True, (a, b, other)
                if taken == _flipped(made):
                    return True, (a, b, _flipped(other))
        a, b = b, a
    return False, (a, b, b)


@internal_inlined
def _sorting(ring: Ring, choice: int) -> tuple[Operation, Operation]:
    """One of the three scenarios of a ring, by the slot that the first operation leaves alone."""
    a, b, c = ring
    for _ in range(choice):
        a, b, c = b, c, a
    return (a, b), ((a[0], b[1]), c)


@internal_inlined
def _join_and_cut(join: Slot, cut: Slot, choice: int) -> tuple[Operation, Operation]:
    """One of the six ways to join two telomeres and cut one adjacency.

    The two directions of the cut give two rings. Each has a scenario that joins and then cuts, so
    one of those two stands for cutting first.
    """
    cap: Any = np.int32(TELOMERE)  # As narrow as the extremities beside it.
    ring = (cap, join[0]), (join[1], cap), (_flipped(cut) if choice & 1 else cut)
    first, second = _sorting(ring, choice >> 1)
    return (second, first) if choice == 0 else (first, second)


@internal_inlined
def _made(operation: Operation) -> Operation:
    (xa, ya), (xb, yb) = operation
    return (xa, yb), (xb, ya)


@internal_inlined
def _has_empty(slots: Operation) -> bool:
    """Whether one of the two slots holds two caps."""
    return min(max(slots[0]), max(slots[1])) < 0


@internal_inlined
def _filled(slots: Operation) -> Slot:
    return slots[1] if slots[0][0] < 0 else slots[0]


@internal_inlined
def _flipped(slot: Slot) -> Slot:
    return slot[1], slot[0]
