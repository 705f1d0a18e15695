"""A model as rates of the kinds of DCJ, and what the kernels are told of them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal, Self

import numpy as np
from attrs import frozen

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior import kinds as dcj
from rearrange.breakpoint_graph.posterior.evolution import evolve_steps
from rearrange.breakpoint_graph.posterior.guide import Guide
from rearrange.breakpoint_graph.posterior.karyotype import Karyotype, Rates, lay_out, move_counts

Regular = Literal["any", "linear", "circle"]

_REGULAR = {"any": dcj.ANY, "linear": dcj.LINEAR, "circle": dcj.CIRCLE}
_RETURNS = {
    dcj.ANY: [],
    dcj.LINEAR: [dcj.INTEGRATION, dcj.LINEARISATION],
    dcj.CIRCLE: [dcj.INTEGRATION, dcj.CIRCULARISATION],
}
"""The kinds that make a genome regular again."""
_NEVER = {
    dcj.ANY: [],
    dcj.LINEAR: _RETURNS[dcj.LINEAR],
    dcj.CIRCLE: [dcj.RECIPROCAL, dcj.TERMINAL, dcj.FUSION, dcj.FISSION, *_RETURNS[dcj.CIRCLE]],
}
"""The kinds of which a regular genome has no moves."""
_INSIDE = np.array([dcj.INVERSION, dcj.EXCISION])
_ACROSS = np.array([dcj.RECIPROCAL, dcj.TERMINAL])
_ON_TWO_SITES = np.array([*_INSIDE, *_ACROSS, dcj.INTEGRATION])


@frozen(eq=False)
class Process:
    """Which DCJs a model has, and which of them share a rate."""

    regular: int
    names: tuple[str, ...]
    """The model's kinds that can occur. Each has a rate."""
    members: Floats
    """By kind of DCJ and by name: 1 if the one counts as the other from a regular genome."""

    @classmethod
    def of(cls, regular: Regular, kinds: Mapping[str, str]) -> Self:
        """`kinds` gives the model's name for each kind of DCJ that it has."""
        never = _NEVER[_REGULAR[regular]]
        named = [None if at in never else kinds.get(kind) for at, kind in enumerate(dcj.KINDS)]
        names = tuple(name for name in dict.fromkeys(named) if name)
        members = np.array([[own == name for name in names] for own in named], float)
        return cls(_REGULAR[regular], names, members)

    @cached_property
    def degrees(self) -> Floats:
        """By name: the power of the number of sites with which its moves grow."""
        degrees: Floats = (self.members * dcj.DEGREES[:, None]).max(axis=0)
        return degrees

    @cached_property
    def _allowed(self) -> Floats:
        allowed = np.zeros((2, dcj.NO_MOVE + 1))
        allowed[0, : dcj.NO_MOVE] = self.members.sum(axis=1)
        allowed[1, _RETURNS[self.regular]] = 1
        return allowed

    def rates(self, by_name: Floats, sites: int, blend: float) -> Rates:
        """What weighs operations, given a rate for each name."""
        of_kind = self._allowed.copy()
        of_kind[0, : dcj.NO_MOVE] = self.members @ by_name
        return Rates(of_kind, self.regular, blend, 1 / (sites + 1) ** 2)

    def guide(self, rates: Rates, moves: Floats) -> Guide:
        """What proposes operations, given the `moves` of each kind of a typical genome."""
        blend, own = rates.blend, rates.of_kind[0, : dcj.NO_MOVE]
        weights = (1 - blend) * own / (own @ moves or 1) + blend * rates.plain
        pairs = moves[_ON_TWO_SITES]
        rate = max(weights[_ON_TWO_SITES] @ pairs / (pairs.sum() or 1), rates.plain / 20)
        own = weights / rate
        preferences = np.zeros((2, 3, dcj.HALF_RECIPROCAL + 1))
        preferences[..., : dcj.NO_MOVE] = np.maximum(self._allowed, blend)[:, None, : dcj.NO_MOVE]
        sorting, neutral, merging = preferences[0]
        neutral[: dcj.NO_MOVE] = merging[: dcj.NO_MOVE] = own
        # A component must be sorted whatever the rate of its kind. Only between inversion and
        # excision does it have a choice, since other operations turn the one into the other.
        inside = 2 * pairs[0] / (pairs.sum() or 1)
        near, far = own[_INSIDE].mean(), own[dcj.RECIPROCAL] if inside < 1 else 1.0
        sorting[_INSIDE] = np.minimum(own[_INSIDE] / near, 1 + inside)
        sorting[dcj.INTEGRATION] = np.clip(own[dcj.INTEGRATION], blend, 3)
        # What merges two cycles is mostly undone by its like.
        merging[_INSIDE] *= near**0.7
        merging[_ACROSS] *= far**0.7
        merge = merging[_ON_TWO_SITES] @ pairs / pairs.sum() if pairs.any() else 1.0
        idle = min(max(far / near, 0.01), 1) ** 0.6
        preferences[..., dcj.NO_MOVE + 1 :] = preferences[
            ..., [dcj.RECIPROCAL, dcj.TERMINAL, dcj.RECIPROCAL]
        ]
        sorting[dcj.NO_MOVE + 1 :] *= idle, idle**0.5, idle**0.4
        cut = float(own[dcj.FISSION if moves[dcj.FISSION] else dcj.LINEARISATION])
        mending = (1 - blend) * (self.regular == dcj.CIRCLE)
        return Guide(
            float(rate),
            preferences,
            float(merge),
            cut,
            float(own[dcj.FUSION]),
            mending,
            1.0,
            bool(idle < 0.9),
        )

    def evolved(self, start: Ints, steps: int, by_name: Floats, rng: Random) -> tuple[Ints, Ints]:
        """Random operations, one more if a ring must return, and the genome after them."""
        karyotype = Karyotype.empty(np.ones(len(start) // 2, np.int64))
        out, rates = np.zeros((steps + 1, 4), np.int64), self.rates(by_name, len(start) // 2, 0.0)
        length = evolve_steps(karyotype, start, rates, out, np.zeros(len(start) + 1, np.int64), rng)
        return out[:length], karyotype.partners


def moves_of(genome: Ints, sizes: Ints) -> Floats:
    """How many moves of each kind of DCJ a genome has, with its hidden sites."""
    karyotype = Karyotype.empty(sizes)
    lay_out(karyotype, genome)
    return np.array(move_counts(karyotype.sums))
