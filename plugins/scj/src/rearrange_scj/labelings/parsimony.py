"""Sankoff and Rousseau's algorithm for all adjacencies at once, in time linear in nodes x blocks.

Going up, an adjacency's *lean* at a node is the cost of the subtree without it at that node, less
the cost with it. It is the sum of the children's leans, each clipped to [-1, 1]. Going down, the
lean says what an optimal pattern may do:

    2 or more   present
    1           present if it is in the parent, and otherwise free
    0           as in the parent
    -1          absent if it is not in the parent, and otherwise free
    -2 or less  absent

A child casts (clipped lean + 1) *votes*. By induction the adjacencies on one extremity get at most
two votes from a node, so each node holds a short list, however many adjacencies the leaves have.
For the same reason, an adjacency that every optimal pattern has at a node excludes its rivals
from every optimal pattern there. So the smallest patterns fit together, the best total is the sum
of the adjacencies' own best (Feijão and Meidanis), and only free choices can conflict.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from attrs import evolve

from rearrange.plugin import CUT, JOIN, TELOMERE, Arrangement, Budget, Ints, Tree
from rearrange_scj.labelings.changes import ABSENT, CONSTANTS, PRESENT, Changes
from rearrange_scj.labelings.choices import Ancestors, Choices, OptimalLabelings

_SURE = 2


class _Table(NamedTuple):
    """A value for some adjacencies, by ascending code `x << 32 | y`."""

    codes: Ints
    values: Ints

    def at(self, codes: Ints, missing: int) -> Ints:
        if not len(self.codes):
            return np.full(len(codes), missing, self.values.dtype)
        rows = np.minimum(np.searchsorted(self.codes, codes), len(self.codes) - 1)
        return np.where(self.codes[rows] == codes, self.values[rows], missing)


def _pairs(codes: Ints) -> Ints:
    return np.column_stack([codes >> 32, codes & 0xFFFFFFFF]).astype(np.int32)


def adjacency_codes(genome: Arrangement) -> Ints:
    """A number for each adjacency, ascending."""
    lower = np.flatnonzero(genome.partners > np.arange(len(genome.partners)))
    return lower << 32 | genome.partners[lower]


def _leaf_leans(genome: Arrangement) -> _Table:
    codes = adjacency_codes(genome)
    return _Table(codes, np.full(len(codes), _SURE, np.int8))


def _tally(tree: Tree, known: Mapping[int, Arrangement], budget: Budget) -> dict[int, _Table]:
    """For each ancestor, the leans of -1 and more among the adjacencies that got a vote."""
    leans: dict[int, _Table] = {}
    for node in reversed(range(len(tree))):
        if node in known:
            continue
        votes = []
        for child in tree.children[node]:
            budget.check()
            codes, lean = _leaf_leans(known[child]) if child in known else leans[child]
            votes += [codes[lean >= 0], codes[lean > 0]]
        cast = np.sort(np.concatenate(votes), kind="stable")
        first = np.flatnonzero(np.diff(cast, prepend=-1))
        lean = np.diff(first, append=len(cast)) - len(tree.children[node])
        alive = lean > -_SURE
        leans[node] = _Table(cast[first[alive]], np.minimum(lean[alive], _SURE).astype(np.int8))
    return leans


class _Descent:
    """The way down, which gives each adjacency at each node a variable or a constant."""

    def __init__(self) -> None:
        self.adjacency: list[Ints] = [np.arange(-CONSTANTS, 0)]
        self.size = CONSTANTS
        self.changes: list[tuple[Ints, ...]] = []

    def root(self, leans: _Table) -> _Table:
        states = np.where(leans.values > 0, PRESENT, ABSENT).astype(np.int32)
        return self._settled(leans.codes, states, np.flatnonzero(leans.values == 0))

    def child(self, edge: int, parent: _Table, leans: _Table, unlisted: int) -> _Table:
        """The states below an edge. `unlisted` is the lean of an adjacency without votes."""
        inherited = leans.at(parent.codes, unlisted)
        gained = np.flatnonzero(leans.values > 0)
        gained = gained[parent.at(leans.codes[gained], ABSENT) == ABSENT]
        codes = np.concatenate([parent.codes, leans.codes[gained]])
        lean = np.concatenate([inherited, leans.values[gained]])
        above = np.concatenate([parent.values, np.full(len(gained), ABSENT, np.int32)])

        below = np.where(lean == 0, above, np.where(lean > 0, PRESENT, ABSENT).astype(np.int32))
        free = np.flatnonzero((lean == -1) | ((lean == 1) & (above != PRESENT)))
        states = self._settled(codes, below, free)

        rows = np.flatnonzero(above != below)
        joins, above, below = lean[rows] > 0, above[rows], below[rows]
        side = np.where(joins, JOIN, CUT).astype(np.int8)
        more, less = np.where(joins, below, above), np.where(joins, above, below)
        edges = np.full(len(rows), edge, np.int32)
        self.changes.append((edges, side, _pairs(codes[rows]), more, less))
        return states

    def _settled(self, codes: Ints, states: Ints, free: Ints) -> _Table:
        """Put new variables in `states`, and list all that are not absent."""
        states[free] = np.arange(self.size, self.size + len(free))
        self.size += len(free)
        self.adjacency.append(codes[free])
        rows = np.flatnonzero(states != ABSENT)
        rows = rows[np.argsort(codes[rows], kind="stable")]
        return _Table(codes[rows], states[rows])


def optimal_labelings(
    tree: Tree, known: Mapping[int, Arrangement], budget: Budget
) -> OptimalLabelings:
    """Describe all optimal labelings of a tree whose leaves have these genomes."""
    leans = _tally(tree, known, budget)
    extremities = len(next(iter(known.values())).partners)
    base = np.full((len(leans), extremities), TELOMERE, np.int32)
    descent = _Descent()
    states = {0: descent.root(leans.pop(0))}
    places: list[Ints] = []
    variables: list[Ints] = []
    for node, parent in enumerate(tree.parents):
        budget.check()
        if node:
            below = len(tree.children[node])
            own = leans.pop(node) if below else _leaf_leans(known[node])
            states[node] = descent.child(
                node - 1, states[parent], own, -1 if below == 1 else -_SURE
            )
            if node == tree.children[parent][-1]:
                del states[parent]
        if node in known:
            del states[node]
            continue
        codes, state = states[node]
        lower, upper = _pairs(codes[state == PRESENT]).T
        base[len(places), lower], base[len(places), upper] = upper, lower
        places.append(np.insert(_pairs(codes[state != PRESENT]), 0, len(places), axis=1))
        variables.append(state[state != PRESENT])

    ancestors = Ancestors(base, np.concatenate(places), np.concatenate(variables))
    changes = Changes(len(tree) - 1, *map(np.concatenate, zip(*descent.changes, strict=True)))
    choices = Choices(np.concatenate(descent.adjacency), changes, ancestors.conflicts())
    order = np.argsort(choices.adjacency, kind="stable")
    names = np.argsort(order).astype(np.int32)
    renamed = evolve(ancestors, variable=names[ancestors.variable])
    return OptimalLabelings(choices.renamed(names, order), renamed)
