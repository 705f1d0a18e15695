"""A linear program for how much longer than its tours a labeling must be.

Along a path from leaf to leaf, the triangle inequality is tight only if every adjacency of every
ancestor on the way splits a cycle or path of the two leaves' breakpoint graph. Each component in
which that fails adds to the *detour*:

    twist   an adjacency joins two of its vertices at an even distance              1
    link    an adjacency leaves a cycle for a component of higher rank,
            or the cycle gets a telomere                                            2
    link    an adjacency leaves a path for one of higher rank, unless both are even
            and of opposite kinds; or an odd path gets a telomere that breaks it
            into two even ones, and no twist                                        1

These add up; docs/methods/bounds.md has the proof. The program chooses a fractional matching for
each ancestor, and pays for each twist and link as far as any one vertex uses it. Small components
have the low ranks, since they are many.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Ints, Random
from rearrange.breakpoint_graph.bounds.graph import CYCLE, LEFT, end_kind, upper_bound
from rearrange.breakpoint_graph.bounds.program import LinearProgram
from rearrange.breakpoint_graph.bounds.tours import ColouredTree
from rearrange.interfaces.budget import Budget, current

_CYCLE, _ODD = 0, 1
"""The kinds of component. Even paths are 2 and 3."""


class _Path(NamedTuple):
    """A path between two leaves, and its components. Arrays follow the undecided vertices."""

    edges: list[int]
    nodes: list[int]
    component: Ints
    """Numbered by rank; -1 off the path."""
    parity: Ints
    breaks: Array
    """Whether a telomere here would break an odd path into two even ones."""
    kinds: Ints
    """For each component."""


def detour_bound(tree: ColouredTree, tours: int, budget: Budget, rng: Random) -> int:
    """A lower bound on the DCJ score of the labelings that keep the graph's decisions, from the
    paths of at most so many tours."""
    graph, vertices = tree.graph, tree.undecided
    nodes = graph.node[vertices]
    sizes = np.bincount(nodes, minlength=len(tree.neighbours))
    paths, matched = _affordable(tree, sizes, tours, budget.allows(costs.DETOUR_ENTRIES), rng)

    pairs = [np.empty((2, 0), np.int64)]
    for node in matched:
        pairs.append(np.array(np.triu_indices(sizes[node])) + np.searchsorted(nodes, node))
    one, other = np.concatenate(pairs, axis=1)
    program = LinearProgram()
    chosen = program.columns(len(one))
    # Each adjacency is listed from both of its ends. A vertex with itself is a telomere.
    twice = one != other
    uses = np.array([np.append(one, other[twice]), np.append(other, one[twice])])
    chosen = np.append(chosen, chosen[twice])
    covered, row_of = np.unique(uses[0], return_inverse=True)
    program.put(program.rows(len(covered), 1, exact=True)[row_of], chosen, 1)
    earned = program.columns(2 * len(sizes) + 1, -1, 2 * sizes.max())
    for path in paths:
        budget.check()
        on = path.component[uses[0]] >= 0
        _charge(program, path, earned[path.edges], uses[:, on], chosen[on])
    halves = graph.total - graph.earned[graph.tally[LEFT]] + program.least(budget)
    return math.ceil(max(halves, 0) / 2 - 1e-6)


def _charge(program: LinearProgram, path: _Path, earned: Ints, uses: Ints, chosen: Ints) -> None:
    """Limit the halves that a path's edges earn to the triangle bound, less twice the detour."""
    component, kinds = path.component, path.kinds
    twists, links = program.columns(len(kinds)), program.columns(len(kinds))
    bonus = 2 * np.count_nonzero(kinds == _CYCLE) + np.count_nonzero(kinds == _ODD)
    row = program.rows(1, float(np.count_nonzero(component >= 0) + bonus))
    program.put(row, earned, 1)
    program.put(row, twists, 2)
    program.put(row, links, np.where(kinds == _CYCLE, 4, 2))

    vertex, partner = uses
    own, far, is_telomere = component[vertex], component[partner], vertex == partner
    kind = kinds[own]
    twisting = (own == far) & (path.parity[vertex] == path.parity[partner]) & ~is_telomere
    linking = (own < far) & ((kind <= _ODD) | (kind == kinds[far]))
    linking |= is_telomere & (kind == _CYCLE)
    either = (kind == _ODD) & (twisting | linking | (is_telomere & path.breaks[vertex]))
    for needing, paid in (twisting, [twists]), (linking, [links]), (either, [twists, links]):
        needy, row_of = np.unique(vertex[needing], return_inverse=True)
        rows = program.rows(len(needy), 0)
        program.put(rows[row_of], chosen[needing], 1)
        for columns in paid:
            program.put(rows, columns[component[needy]], -1)


def _affordable(
    tree: ColouredTree, sizes: Ints, tours: int, entries: int, rng: Random
) -> tuple[list[_Path], list[int]]:
    """The paths of the present tour and of others, and the ancestors to match, within a size.

    An ancestor that is not matched only leaves some detours unpaid.
    """
    entries_on_path = costs.detour_entries(sizes)
    order = np.argsort(sizes, kind="stable")
    matched = order[3 * np.cumsum(entries_on_path[order]) <= entries]
    edges: dict[frozenset[int], int] = {}
    paths: dict[frozenset[int], _Path] = {}
    spent = 0.0
    for _ in tree.wander(tours if len(matched) == len(sizes) else 1, rng):
        current().check()
        fresh = {frozenset(path.edges): path for path in _paths(tree, edges)}
        spent += sum(entries_on_path[fresh[key].nodes].sum() for key in fresh if key not in paths)
        if paths and spent > entries:
            break
        paths |= fresh
    return list(paths.values()), matched.tolist()


def _paths(tree: ColouredTree, edges: dict[frozenset[int], int]) -> Iterable[_Path]:
    """The paths of the present tour. `edges` numbers the tree's edges as they are met."""
    graph, vertices, neighbours = tree.graph, tree.undecided, tree.neighbours.tolist()
    nodes = graph.node[vertices]
    for without in range(3):
        upper_bound(graph, without, tree.components)
        sides = tree.components.sides[vertices]
        ahead, behind = tree.components.ends[sides], tree.components.ends[sides ^ 1]
        kinds = np.where(ahead == CYCLE, _CYCLE, np.where(ahead != behind, _ODD, 2 + ahead))
        breaks = ahead == np.array([end_kind(cap, 0) for cap in graph.caps])[nodes]
        colours = (without + 1) % 3, (without + 2) % 3
        seen: set[int] = set()
        for start in range(len(neighbours)):
            if start in seen:
                continue
            on_path, own = [start], set()
            for node in on_path:
                for beyond in (neighbours[node][colour] for colour in colours):
                    own.add(edges.setdefault(frozenset((node, beyond)), len(edges)))
                    on_path += [beyond] * (beyond >= 0 and beyond not in on_path)
            seen.update(on_path)
            on = np.isin(nodes, on_path)
            _, first, which, sizes = np.unique(sides[on] >> 1, True, True, True)
            ranked = np.lexsort((sizes, kinds[on][first]))
            component = np.full(len(vertices), -1)
            component[on] = np.argsort(ranked)[which]
            yield _Path(list(own), on_path, component, sides & 1, breaks, kinds[on][first][ranked])
