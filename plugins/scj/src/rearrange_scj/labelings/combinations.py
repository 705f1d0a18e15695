"""A distribution on the combinations of one mode from each group, close to their true weights.

Groups interact through the factorials of the edges that they share. So the weight of a combination
is about a product of one factor for each group and one for each edge, and variable elimination
draws from that product exactly, however many combinations there are.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from rearrange.plugin import Floats, Ints, Random

_MOST_ENTRIES = 1 << 16
_NEGLIGIBLE, _STRONG = 0.05, 1.0
"""Interactions between groups, in the logarithm of the weight."""

Factor = tuple[tuple[int, ...], Floats]
"""Some groups, ascending, and a table of logarithms with an axis for each."""


class _Step(NamedTuple):
    group: int
    scope: tuple[int, ...]
    logs: Floats
    """The chance of each mode of the group, on the last axis, given those of the scope."""


class Combinations:
    """Draws in proportion to a product of factors."""

    def __init__(self, counts: Sequence[int], factors: Sequence[Factor]) -> None:
        self._steps: list[_Step] = []
        for group, scope in _elimination_order(counts, factors):
            axes = sorted((group, *scope))
            table = np.zeros([counts[axis] for axis in axes])
            for own, logs in factors:
                if group in own:
                    table += logs.reshape([counts[axis] if axis in own else 1 for axis in axes])
            table = np.moveaxis(table, axes.index(group), -1)
            total = np.asarray(np.logaddexp.reduce(table, axis=-1))
            self._steps.append(_Step(group, scope, table - total[..., None]))
            factors = [*(factor for factor in factors if group not in factor[0]), (scope, total)]

    def draw(self, rng: Random) -> Ints:
        """A mode for each group."""
        modes = np.zeros(len(self._steps), np.int64)
        for group, scope, logs in reversed(self._steps):
            own = logs[tuple(modes[list(scope)])]
            modes[group] = (own + rng.gumbel(size=len(own))).argmax()
        return modes

    def log_chance(self, modes: Ints) -> float:
        """That of drawing a combination."""
        return float(sum(logs[tuple(modes[[*scope, group]])] for group, scope, logs in self._steps))


def factorial_factors(shifts: Sequence[Floats], lengths: Floats) -> tuple[list[Factor], bool]:
    """The factors for the edges, and whether they keep all strong interactions.

    `shifts` has what each mode of each group adds to `lengths`. Where the tables would be too
    large, the groups that move an edge least get a factor of their own, from its slope.
    """
    counts = [len(each) for each in shifts]
    spreads = np.array([np.ptp(each, axis=0) for each in shifts]).reshape(-1, len(lengths))
    most = _MOST_ENTRIES
    while True:
        factors: list[Factor] = []
        faithful = True
        for edge in np.flatnonzero(spreads.any(axis=0)):
            spread, length = spreads[:, edge], lengths[edge]
            strength = spread * (spread.sum() - spread) / (length + 1)
            joint: list[int] = []
            for rank, group in enumerate(np.argsort(-spread)[: np.count_nonzero(spread)].tolist()):
                fits = math.prod(counts[other] for other in joint) * counts[group] <= most
                if rank == 0 or (fits and strength[group] > _NEGLIGIBLE):
                    joint.append(group)
                else:
                    factors.append(((group,), shifts[group][:, edge] * math.log(length + 0.5)))
                    faithful &= strength[group] < _STRONG
            added = sum(np.ix_(*(shifts[group][:, edge] for group in sorted(joint))))
            factors.append((tuple(sorted(joint)), gammaln(np.maximum(length + added, 0) + 1)))
        order = _elimination_order(counts, factors)
        if all(math.prod(counts[other] for other in scope) <= _MOST_ENTRIES for _, scope in order):
            return factors, faithful
        most //= 4


def _elimination_order(
    counts: Sequence[int], factors: Sequence[Factor]
) -> list[tuple[int, tuple[int, ...]]]:
    """Each group in turn with its scope, the one with the smallest table first."""
    around = {group: {group} for group in range(len(counts))}
    for own, _ in factors:
        for group in own:
            around[group].update(own)
    order = []
    while around:
        group = min(around, key=lambda each: math.prod(counts[other] for other in around[each]))
        scope = around.pop(group) - {group}
        for other in scope:
            around[other] = (around[other] | scope) - {group}
        order.append((group, tuple(sorted(scope))))
    return order
