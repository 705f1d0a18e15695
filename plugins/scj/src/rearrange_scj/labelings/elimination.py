"""Variable elimination on one connected component of a formula.

Summing out a variable leaves a table over its neighbours, its *scope*, with the number of ways to
set everything summed out so far. The last table is the count. Each step also gives the chance that
its variable is 1 given its scope, so going back through the steps draws uniformly, and gives the
marginals. The cost is the sum of 2^(scope + 1) over the steps (Dechter's bucket elimination).
"""

import heapq
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rearrange.plugin import Array, Bools, Budget, Floats

Scope = tuple[int, ...]
Clause = Sequence[int]

_ALLOWED = np.array([[[1, 1], [0, 1]], [[1, 1], [1, 0]]], np.int64)
"""By value, the table over (u, v) of the clause: if u is 1, then v does not have that value."""


class Step(NamedTuple):
    """One variable, and how to draw it once its scope is drawn."""

    variable: int
    scope: Scope
    """In the order of elimination."""
    chance: Floats
    """With an axis for each member of the scope."""


def plan(
    size: int, clauses: Sequence[Clause], widest: int, budget: Budget
) -> dict[int, Scope] | None:
    """An order of elimination with each variable's scope, or None if one would pass `widest`.

    The next variable is the one that links the fewest new pairs of neighbours. Along paths the
    lowest goes first, which keeps the steps few levels deep and the big products balanced.
    """
    neighbours: list[set[int]] = [set() for _ in range(size)]
    for u, v, _ in clauses:
        neighbours[u].add(v)
        neighbours[v].add(u)
    height = [0] * size

    def key(variable: int) -> tuple[float, int, int]:
        around = neighbours[variable]
        if len(around) > widest:
            return math.inf, 0, variable
        if len(around) <= 2:
            return -1, height[variable], variable
        return sum(len(around - neighbours[other]) - 1 for other in around), len(around), variable

    keys = [key(variable) for variable in range(size)]
    heap = sorted(keys)
    position: dict[int, int] = {}
    while len(position) < size:
        fill, _, variable = entry = heapq.heappop(heap)
        if variable in position or entry != keys[variable]:
            continue
        if fill == math.inf:
            return None
        budget.check()
        position[variable] = len(position)
        around = neighbours[variable]
        stale = set(around)
        for other in around:
            if fill > 0 and not around - {other} <= neighbours[other]:
                stale |= neighbours[other]
            neighbours[other] |= around
            neighbours[other] -= {other, variable}
            height[other] = max(height[other], height[variable] + 1)
        for other in stale - {variable}:
            if (fresh := key(other)) != keys[other]:
                keys[other] = fresh
                heapq.heappush(heap, fresh)
    return {v: tuple(sorted(neighbours[v], key=position.__getitem__)) for v in position}


class Counting:
    """Tables of exact counts, in machine integers for as long as those are wide enough."""

    clauses: Array = _ALLOWED

    def sum_out(self, variable: int, factors: list[Array]) -> tuple[Array, Array]:
        """Multiply the factors. Give their sum along the first axis, and the share of its 1."""
        table: Array = np.ones((2,) + (1,) * (factors[0].ndim - 1 if factors else 0), np.int64)
        bound = 2
        for factor in factors:
            if factor.base is not _ALLOWED and table.dtype != object:
                bound *= int(factor.max())
                if bound >= 2**63:
                    table = table.astype(object)
            table = table * factor
        total = table[:1] + table[1:]
        return total, table[1:] / np.maximum(total, 1)


class LogWeights:
    """Tables of logarithms, for solutions that weigh exp(field . bits)."""

    clauses: Array = np.where(_ALLOWED, 0.0, -np.inf)

    def __init__(self, field: Floats) -> None:
        self._field = field

    def sum_out(self, variable: int, factors: list[Array]) -> tuple[Array, Array]:
        """As `Counting.sum_out`, with the variable's own weight as one more factor."""
        table = sum(factors, np.zeros(2 if not factors else ()))
        one = table[1:] + self._field[variable]
        total = np.logaddexp(table[:1], one)
        return total, np.exp(one - np.where(total > -np.inf, total, 0))


def eliminate(
    scopes: dict[int, Scope],
    clauses: Sequence[Clause],
    arithmetic: Counting | LogWeights,
    budget: Budget,
) -> tuple[Any, list[Step]]:
    """The total over all solutions, and the steps in the order in which to draw."""
    buckets: dict[int, list[tuple[Scope, Array]]] = {variable: [] for variable in scopes}
    for u, v, value in clauses:
        if v in scopes[u]:
            buckets[u].append(((u, v), arithmetic.clauses[value]))
        else:
            buckets[v].append(((v, u), arithmetic.clauses[value].T))
    steps = []
    for variable, scope in scopes.items():
        budget.check()
        factors = [
            table.reshape([2 if axis in axes else 1 for axis in (variable, *scope)])
            for axes, table in sorted(buckets.pop(variable), key=lambda factor: len(factor[0]))
        ]
        total, chance = arithmetic.sum_out(variable, factors)
        steps.append(Step(variable, scope, chance.astype(np.float64).reshape((2,) * len(scope))))
        if scope:
            buckets[scope[0]].append((scope, total[0]))
    return total.item(), steps[::-1]


def assignments(size: int, clauses: Sequence[Clause], most: int) -> Bools | None:
    """All solutions, with axes variable and solution; None if there are more than `most`."""
    closing: list[list[Clause]] = [[] for _ in range(size)]
    for clause in clauses:
        closing[max(clause[:2])].append(clause)
    found = np.zeros((size, 1), np.bool_)
    for variable in range(size):
        half = found.shape[1]
        found = np.tile(found, 2)
        found[variable, half:] = True
        broken = np.zeros(2 * half, np.bool_)
        for u, v, value in closing[variable]:
            broken |= found[u] & (found[v] == value)
        found = found[:, ~broken]
        if found.shape[1] > most:
            return None
    return found


def marginals(steps: Sequence[Step]) -> Floats:
    """The share of solutions in which each variable is 1."""
    result = np.empty(len(steps))
    joint: dict[int, tuple[Scope, Floats]] = {}
    for variable, scope, chance in steps:
        given: Floats = np.ones(())
        if scope:
            axes, table = joint[scope[0]]
            given = table.sum(axis=tuple(i for i, axis in enumerate(axes) if axis not in scope))
        table = np.stack([given * (1 - chance), given * chance])
        joint[variable] = (variable, *scope), table
        result[variable] = table[1].sum()
    return result
