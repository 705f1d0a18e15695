"""Split a formula into independent components, and solve those that fit the budget.

Components of one shape are solved once. Draws go level by level through all of them together, so
the number of array operations is the depth of the deepest, not the number of variables.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rearrange.plugin import Bools, Budget, Floats, Ints, Random
from rearrange_scj import costs
from rearrange_scj.connectivity import component_labels
from rearrange_scj.labelings.changes import blank
from rearrange_scj.labelings.choices import Choices
from rearrange_scj.labelings.elimination import (
    Counting,
    LogWeights,
    Scope,
    Step,
    eliminate,
    marginals,
    plan,
)

MAX_WIDTH = 30


class _Shape(NamedTuple):
    copies: Ints
    """A row of variables for each component of this shape."""
    clauses: list[list[int]]
    scopes: dict[int, Scope]


class _Level(NamedTuple):
    """Variables whose scopes have one size and are already drawn."""

    variables: Ints
    scopes: Ints
    offsets: Ints
    """Where each variable's table begins among the chances."""


class DrawOrder:
    """Independent draws of the variables of some eliminated components."""

    def __init__(self, size: int, components: Iterable[tuple[Ints, list[Step]]]) -> None:
        self.drawn = np.zeros(size, np.bool_)
        """Which variables the components have."""
        chances: list[Floats] = [np.empty(0)]
        offset = 0
        rows: dict[tuple[int, int], list[tuple[Ints, int]]] = defaultdict(list)
        for copies, steps in components:
            self.drawn[copies] = True
            depth: dict[int, int] = {}
            for variable, scope, chance in steps:
                depth[variable] = depth[scope[0]] + 1 if scope else 0
                rows[depth[variable], len(scope)].append((copies[:, (variable, *scope)], offset))
                chances.append(chance.ravel())
                offset += chance.size
        self._chances = np.concatenate(chances)
        self._levels = []
        for key in sorted(rows):
            members, offsets = zip(*rows[key], strict=True)
            table = np.concatenate(members).T
            repeated = np.repeat(offsets, [len(copies) for copies in members])
            self._levels.append(_Level(table[0], table[1:], repeated[:, None]))

    def draw(self, n: int, rng: Random) -> Bools:
        """Columns of bits, with zero for the variables of other components."""
        bits = blank(len(self.drawn), n)
        for variables, scopes, offsets in self._levels:
            shape = len(variables), n if len(scopes) else 1
            entry = np.zeros(shape, np.uint8 if len(scopes) <= 8 else np.int32)
            for members in scopes:
                entry += entry
                entry += bits[members]
            bits[variables] = rng.random((len(variables), n)) < self._chances.take(offsets + entry)
        return bits


class Uniform(NamedTuple):
    """The uniform distribution on the narrow components."""

    total: int
    marginals: Floats
    order: DrawOrder


class EliminationPlan:
    """A plan for each narrow component of a formula, and a list of the wide ones."""

    def __init__(self, choices: Choices, budget: Budget, max_width: int = MAX_WIDTH) -> None:
        self.size = choices.size
        self.wide: list[Ints] = []
        """The variables of each component that is past the budget."""
        self.work = 0
        """The table entries that the narrow components fill, with each copy counted."""
        self._narrow: list[_Shape] = []

        self.labels = component_labels(self.size, choices.clauses[:, :2])
        """For each variable, the first of its component."""
        alike = defaultdict(list)
        for members, rows in choices.split(self.labels):
            alike[rows.tobytes()].append(members)
        left = budget.allows(*costs.TABLE_ENTRIES)
        left += budget.allows(costs.TABLE_ENTRIES_PER_VARIABLE * self.size)
        widest = min(left.bit_length() - 3, max_width)
        for key in sorted(alike, key=len):
            copies = np.array(alike[key])
            clauses = np.frombuffer(key, np.int64).reshape(-1, 3).tolist()
            scopes = plan(copies.shape[1], clauses, widest, budget)
            if scopes and (work := sum(2 << len(scope) for scope in scopes.values())) <= left:
                left -= work
                self.work += work * len(copies)
                self._narrow.append(_Shape(copies, clauses, scopes))
            else:
                self.wide += list(copies)

    def uniform(self, budget: Budget) -> Uniform:
        """Count the ways to set the narrow components, and prepare to draw among them."""
        shares = blank(self.size, 1)[:, 0].astype(np.float64)
        counts, solved = [], []
        for copies, clauses, scopes in self._narrow:
            count, steps = eliminate(scopes, clauses, Counting(), budget)
            shares[copies] = marginals(steps)
            counts.append(count ** len(copies))
            solved.append((copies, steps))
        return Uniform(math.prod(counts), shares, DrawOrder(self.size, solved))

    def tilted(self, among: Bools, field: Floats, budget: Budget) -> tuple[float, DrawOrder]:
        """Weigh the narrow components among some variables by exp(field . bits). Gives the log of
        the total, and draws in proportion."""
        log_total, solved = 0.0, []
        for copies, clauses, scopes in self._narrow:
            for members in copies[among[copies[:, 0]]]:
                log_weight, steps = eliminate(scopes, clauses, LogWeights(field[members]), budget)
                log_total += log_weight
                solved.append((members[None], steps))
        return log_total, DrawOrder(self.size, solved)
