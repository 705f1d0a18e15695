"""A table of the genomes on the way through small parts, with their numbers of scenarios.

Give each event a time, so that parts interleave by themselves. A genome with N_e scenarios of e
events has the *volume* W(t), the sum of N_e t^e / e!, with t the time that is left. Then:

- a genome of several parts has the product of their volumes;
- a genome of one part has the integral of the sum over its sorting operations;
- a genome with a ring has the sum over the operations that return it, which take no time.

A part stands for the genome in which all the other parts are sorted already.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from flint import fmpq_poly

from rearrange.kernels import copy_into, kernel, rejoin
from rearrange.plugin import CUT, JOIN, Arrangement, Budget, Floats, Ints, OverBudget
from rearrange_dcj import costs
from rearrange_dcj.components import components_of
from rearrange_dcj.restricted.parts import parts_of
from rearrange_dcj.restricted.rings import is_regular
from rearrange_dcj.steps import list_steps

SEVERAL_PARTS, ONE_PART, RING = range(3)


class TabledState(NamedTuple):
    """A genome on the way."""

    form: int
    """`SEVERAL_PARTS`, `ONE_PART` or `RING`. The target has no part, which counts as several."""
    volume: fmpq_poly
    onward: list[int]
    """The state of each part, or the state after each operation."""
    operations: Ints
    """A row for each of `onward`. Parts have blank ones."""


class PackedTable(NamedTuple):
    """A finished table, as arrays. An edge is an entry of some state's `onward`."""

    forms: Ints
    volumes: Floats
    """By state and power."""
    firsts: Ints
    """By state: its first edge."""
    onward: Ints
    operations: Ints


class VolumeTable:
    """The states met so far, for linear genomes. Each comes after those that it leads to."""

    def __init__(self, seconds: float, budget: Budget) -> None:
        self.states: list[TabledState] = []
        self._numbers: dict[bytes, dict[bytes, int]] = {}
        self.seconds, self._most_seconds, self._budget = 0.0, seconds, budget

    def number(self, source: Ints, target: Ints) -> int:
        """The place of a pair's state, which is worked out if it is new."""
        known = self._numbers.setdefault(target.tobytes(), {})
        return self._numbers_of(source[None], Arrangement(target), known)[0]

    def packed(self) -> PackedTable:
        """The table in the form that draws need."""
        states = self.states
        volumes = np.zeros((len(states), max((len(each.volume) for each in states), default=0)))
        for row, state in zip(volumes, states, strict=True):
            row[: len(state.volume)] = [*map(float, state.volume.coeffs())]
        return PackedTable(
            np.array([state.form for state in states], np.int64),
            volumes,
            np.cumsum([0, *(len(state.onward) for state in states)]),
            np.fromiter(chain.from_iterable(state.onward for state in states), np.int64),
            np.concatenate([np.zeros((0, 2, 2, 2), np.int32), *(s.operations for s in states)]),
        )

    def _numbers_of(self, sources: Ints, target: Arrangement, known: dict[bytes, int]) -> list[int]:
        keys = sources.view(f"V{sources.shape[1] * sources.itemsize}").ravel().tolist()
        for row, key in enumerate(keys):
            if key not in known:
                self.states.append(self._state(Arrangement(sources[row]), target, known))
                known[key] = len(self.states) - 1
        return [known[key] for key in keys]

    def _state(
        self, source: Arrangement, target: Arrangement, known: dict[bytes, int]
    ) -> TabledState:
        self._spend(costs.TABLED_STATE)
        components, regular = components_of(source, target), is_regular(source.partners, False)
        if regular:
            parts = parts_of(source, components)
            names = sorted(set(parts.of_components.tolist()))
            if len(names) != 1:
                labels = np.full(len(source.partners) + 1, -1)
                labels[components.slots] = parts.of_components[parts.owners, None]
                own = labels[:-1] == np.array(names, int)[:, None]
                alone = np.where(own, source.partners, target.partners)
                onward, volume = self._numbers_of(alone, target, known), fmpq_poly([1])
                for number in onward:
                    volume *= self.states[number].volume
                return TabledState(
                    SEVERAL_PARTS, volume, onward, np.zeros((len(own), 2, 2, 2), np.int32)
                )
        steps = list_steps(components)
        self._spend(costs.TABLED_STEP * len(steps))
        steps, after = _outcomes(source.partners, steps, regular)
        onward = self._numbers_of(after, target, known)
        volume = sum((self.states[number].volume for number in onward), fmpq_poly())
        if regular:
            return TabledState(ONE_PART, volume.integral(), onward, steps)
        return TabledState(RING, volume, onward, steps)

    def _spend(self, seconds: float) -> None:
        self.seconds += seconds
        self._budget.check()
        if self.seconds > self._most_seconds:
            raise too_entangled()


def too_entangled() -> OverBudget:
    """The error for a table that would not fit the budget."""
    return OverBudget(
        "too many operations are entangled to count exactly. --effort raises the limit."
    )


@kernel
def _outcomes(source: Ints, steps: Ints, regular: bool) -> tuple[Ints, Ints]:
    """The steps that are allowed, and the genome after each."""
    after, count = np.empty((len(steps), len(source)), np.int32), 0
    flat = steps.reshape(-1, 8)
    for row in range(len(steps)):
        copy_into(after[count], source)
        rejoin(after[count], steps, row, CUT, JOIN)
        copy_into(flat[count], flat[row])
        count += regular or is_regular(after[count], False)
    return steps[:count], after[:count]
