"""Split a formula into independent pieces, and solve those that fit the budget.

Pieces of one shape are solved once. Draws go level by level through all pieces together, so the
number of array operations is the depth of the deepest piece, not the number of variables.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rearrange.plugin import Bools, Budget, Floats, Ints, Random
from rearrange_scj.changes import CONSTANTS, blank
from rearrange_scj.choices import Choices
from rearrange_scj.connectivity import components, grouped
from rearrange_scj.elimination import Step, eliminate, marginals, plan

_ENTRIES, _ENTRIES_INSISTING = 2**23, 2**24
_ENTRIES_PER_VARIABLE = 64


class _Shape(NamedTuple):
    """A solved piece, and a row of variables for each copy of it."""

    copies: Ints
    count: int
    steps: list[Step]


class _Level(NamedTuple):
    """Variables whose scopes have one size and are already drawn."""

    variables: Ints
    scopes: Ints
    offsets: Ints
    """Where each variable's table begins among the chances."""


def _shapes(choices: Choices) -> list[tuple[Ints, Ints]]:
    """For each shape of piece, from small to large: its copies, and its clauses."""
    clauses = choices.clauses.astype(np.int64)
    label = components(choices.size, clauses[:, :2])
    pieces = grouped(label)
    local = np.empty(choices.size, np.int64)
    for members in pieces.values():
        local[members] = np.arange(len(members))
    rows = grouped(label[clauses[:, 0]])
    clauses[:, :2] = local[clauses[:, :2]]
    alike = defaultdict(list)
    for first, members in pieces.items():
        if first >= CONSTANTS:
            alike[clauses[rows[first]].tobytes() if first in rows else b""].append(members)
    return [
        (np.array(alike[key]), np.frombuffer(key, np.int64).reshape(-1, 3))
        for key in sorted(alike, key=len)
    ]


class Pieces:
    """The exact part of a formula's solution."""

    def __init__(self, choices: Choices, budget: Budget, max_width: int | None = None) -> None:
        self.size = choices.size
        self.wide: list[Ints] = []
        """The variables of each piece that is not solved."""
        self._solved: list[_Shape] = []
        left = budget.allows(_ENTRIES, _ENTRIES_INSISTING)
        left += budget.allows(_ENTRIES_PER_VARIABLE * choices.size)
        widest = min(left.bit_length() - 3, 30 if max_width is None else max_width)
        for copies, rows in _shapes(choices):
            clauses = rows.tolist()
            scopes = plan(copies.shape[1], clauses, widest, budget)
            if scopes and (work := sum(2 << len(scope) for scope in scopes.values())) <= left:
                left -= work
                self._solved.append(_Shape(copies, *eliminate(scopes, clauses, budget)))
            else:
                self.wide += list(copies)
        self._chances, self._levels = _schedule(self._solved)

    def count(self) -> int:
        """The number of ways to set the solved pieces."""
        return math.prod(shape.count ** len(shape.copies) for shape in self._solved)

    def marginals(self) -> Floats:
        """The share of those ways in which each variable is 1."""
        shares = blank(self.size, 1)[:, 0].astype(np.float64)
        for shape in self._solved:
            shares[shape.copies] = marginals(shape.steps)
        return shares

    def draw(self, n: int, rng: Random) -> Bools:
        """Columns of bits that are uniform on the solved pieces, and zero on the others."""
        bits = blank(self.size, n)
        for variables, scopes, offsets in self._levels:
            entry = np.zeros((len(variables), n if len(scopes) else 1), _fitting(len(scopes)))
            for members in scopes:
                entry += entry
                entry += bits[members]
            bits[variables] = rng.random((len(variables), n)) < self._chances.take(offsets + entry)
        return bits


def _fitting(width: int) -> type[np.integer]:
    return np.uint8 if width <= 8 else np.int32


def _schedule(shapes: list[_Shape]) -> tuple[Floats, list[_Level]]:
    chances: list[Floats] = [np.empty(0)]
    offset = 0
    rows: dict[tuple[int, int], list[tuple[Ints, int]]] = defaultdict(list)
    for copies, _, steps in shapes:
        depth: dict[int, int] = {}
        for variable, scope, chance in steps:
            depth[variable] = depth[scope[0]] + 1 if scope else 0
            rows[depth[variable], len(scope)].append((copies[:, (variable, *scope)], offset))
            chances.append(chance.ravel())
            offset += chance.size
    levels = []
    for key in sorted(rows):
        members, offsets = zip(*rows[key], strict=True)
        table = np.concatenate(members).T
        repeated = np.repeat(offsets, [len(copies) for copies in members])
        levels.append(_Level(table[0], table[1:], repeated[:, None]))
    return np.concatenate(chances), levels
