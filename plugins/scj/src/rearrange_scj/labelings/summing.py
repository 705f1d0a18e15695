"""Exact counts and draws of scenarios on a tree, by summing over its labelings.

A labeling weighs the product, over edges, of length! x share of valid orders. The shares factor
over *strands*, the paths and cycles that operations on one edge can form, and so over *clusters*,
the sets of variables that clauses and strands link. The factorials depend on the lengths alone.
So each cluster is listed by itself, as a polynomial that records the lengths it adds, and the
polynomials are multiplied, from the leaves up. As soon as no later cluster can lengthen an edge,
its factorial is multiplied in and its length forgotten. The cost is the largest cluster's number of
labelings, plus the number of distinct vectors of lengths on the edges that are still open.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rearrange.plugin import Array, Bools, Budget, Draws, Independent, Ints, OverBudget, Random
from rearrange_scj import costs
from rearrange_scj.connectivity import component_labels, grouped
from rearrange_scj.labelings.changes import CONSTANTS, Changes, blank
from rearrange_scj.labelings.elimination import assignments
from rearrange_scj.labelings.rooting import PinnedRoot
from rearrange_scj.pairwise.zigzag import shares, whole

_TOO_MANY = "There are too many labelings to sum their scenarios exactly."

Polynomial = dict[int, int]
"""A weight for each vector of lengths. Vectors are packed in integers, so that they add."""


class _Cluster(NamedTuple):
    variables: Ints
    edges: list[int]
    """Those whose lengths it decides, ascending."""
    labelings: Bools
    weights: Array
    """Each labeling's share of valid orders, times the cluster's common denominator."""
    by_lengths: dict[int, Ints]
    polynomial: Polynomial


class _Stage(NamedTuple):
    """One cluster is multiplied in, and the edges that it finishes are summed out."""

    cluster: _Cluster
    before: Polynomial
    sources: dict[int, Polynomial]
    """For each term of the result, the terms that were summed into it. Empty if none were."""


class Summed(Independent):
    """The scenarios of a median or a tree, if the sum fits the budget."""

    def __init__(self, pinned: PinnedRoot, budget: Budget) -> None:
        self._pinned = pinned
        changes = pinned.choices.changes
        self.score = pinned.optimal.score
        most = np.bincount(changes.uncertain.edge, minlength=changes.edges)
        self._widths = [count.bit_length() for count in most.tolist()]
        self._shifts = np.cumsum([0, *self._widths]).tolist()
        self._least = (changes.least + pinned.spare).tolist()
        self._scale = fmpq(1)

        lists, settled = _listed(pinned, budget)
        clusters = [
            self._weighed(variables, labelings, changes[rows], changes.strand[rows], budget)
            for variables, labelings, rows in lists
        ]
        clusters.sort(key=lambda cluster: cluster.edges, reverse=True)
        self._stages, self._total = self._multiplied(clusters, budget)
        self._settled = changes.ends[settled]
        self.cost = pinned.cost + costs.SUMMED_CLUSTER * len(clusters)

    def count(self) -> int:
        (share,) = shares(self._settled, np.zeros(len(self._settled), np.int64), 1)
        return whole(share * self._scale * self._total, *self._least)

    def draw(self, n: int, rng: Random) -> Draws:
        bits = blank(self._pinned.choices.size, n)
        waiting = {0: [np.arange(n)]}
        for cluster, before, sources in reversed(self._stages):
            waiting = _reopened(sources, waiting, rng) if sources else waiting
            waiting = _step_back(cluster, before, waiting, bits, rng)
        return self._pinned.draws(bits, rng)

    def _weighed(
        self, variables: Ints, labelings: Bools, changes: Changes, strand: Ints, budget: Budget
    ) -> _Cluster:
        bits = np.concatenate([blank(CONSTANTS, labelings.shape[1]), labelings])
        names = np.concatenate([np.arange(CONSTANTS), variables])
        made = (
            bits[np.searchsorted(names, changes.more)] > bits[np.searchsorted(names, changes.less)]
        )
        weights = np.ones(labelings.shape[1], object)
        for rows in grouped(strand).values():
            budget.check()
            first, which = _distinct(np.packbits(made[rows], axis=0))
            row, owner = np.nonzero(made[rows][:, first])
            found = shares(changes.pair[rows[row]], owner, len(first))
            common = math.lcm(*(int(share.denom()) for share in found))
            weights *= np.array([int((share * common).numer()) for share in found], object)[which]
            self._scale /= common

        by_edge = grouped(changes.edge[~changes.certain])
        made = made[~changes.certain]
        lengths = np.array([made[rows].sum(axis=0, dtype=np.int32) for rows in by_edge.values()])
        shifts = [self._shifts[edge] for edge in by_edge]
        first, which = _distinct(lengths.reshape(len(by_edge), len(weights)))
        by_lengths = {
            sum(int(lengths[i, first[index]]) << shift for i, shift in enumerate(shifts)): members
            for index, members in grouped(which).items()
        }
        polynomial = {key: weights[members].sum() for key, members in by_lengths.items()}
        return _Cluster(variables, list(by_edge), labelings, weights, by_lengths, polynomial)

    def _multiplied(self, clusters: list[_Cluster], budget: Budget) -> tuple[list[_Stage], int]:
        """The stages, and the total weight but for the factors that all labelings have."""
        left = budget.allows(*costs.PRODUCTS) // (1 + self._shifts[-1] // 256)
        finishing = defaultdict(list)
        for edge, last in {e: i for i, each in enumerate(clusters) for e in each.edges}.items():
            finishing[last].append(edge)
        # A product only grows until an edge is finished, so a hopeless sum is refused early.
        ahead = [0] * (len(clusters) + 1)
        for index, cluster in reversed([*enumerate(clusters)]):
            ahead[index] = len(cluster.polynomial) + (len(finishing[index]) or ahead[index + 1])
        stages: list[_Stage] = []
        before: Polynomial = {0: 1}
        for index, cluster in enumerate(clusters):
            _require(len(before) * ahead[index] <= left)
            product: Polynomial = defaultdict(int)
            for added, factor in cluster.polynomial.items():
                budget.check()
                for key, weight in before.items():
                    product[key + added] += weight * factor
            left -= len(before) * len(cluster.polynomial) + len(product) * len(finishing[index])
            left -= len(product) * (1 + max(product.values()).bit_length() // 512)
            _require(left >= 0)
            sources = self._summed_out(product, finishing[index], budget)
            stages.append(_Stage(cluster, before, sources))
            before = {key: sum(terms.values()) for key, terms in sources.items()} or product
        return stages, before[0]

    def _summed_out(
        self, product: Polynomial, edges: list[int], budget: Budget
    ) -> dict[int, Polynomial]:
        """The terms times what they add to these edges' factorials, by their other lengths."""
        rising = cache(lambda start, more: math.perm(start + more, more))
        fields = [(self._least[e], self._shifts[e], (1 << self._widths[e]) - 1) for e in edges]
        others = ~sum(mask << at for _, at, mask in fields)
        sources: dict[int, Polynomial] = defaultdict(dict)
        for key, weight in product.items() if edges else ():
            budget.check()
            factors = (rising(start, key >> at & mask) for start, at, mask in fields)
            sources[key & others][key] = math.prod(factors, start=weight)
        return sources


def _require(within_budget: bool) -> None:
    if not within_budget:
        raise OverBudget(_TOO_MANY)


def _listed(pinned: PinnedRoot, budget: Budget) -> tuple[list[tuple[Ints, Bools, Ints]], Bools]:
    """Each cluster's variables, labelings and operations; and which operations are in none."""
    choices, changes = pinned.choices, pinned.choices.changes
    strand = changes.strand
    touches = np.column_stack([np.append(changes.more, changes.less), np.tile(strand, 2)])
    touches = touches[touches[:, 0] >= CONSTANTS] + [0, choices.size]
    label = component_labels(
        choices.size + len(changes), np.concatenate([choices.clauses[:, :2], touches])
    )
    owner = label[choices.size + strand]
    operations = grouped(owner)
    left = budget.allows(*costs.LISTED_BITS)
    lists = []
    for variables, clauses in choices.split(label[: choices.size]):
        budget.check()
        rows = operations.get(int(variables[0]), np.empty(0, np.intp))
        bits = len(variables) + len(rows)
        # A component has more labelings than variables, so a huge one is refused without a try.
        _require(len(variables) * bits <= left)
        labelings = assignments(len(variables), clauses.tolist(), left // (bits + 32))
        if labelings is None:
            raise OverBudget(_TOO_MANY)
        left -= bits * (labelings.shape[1] + 1000)
        lists.append((variables, labelings, rows))
    return lists, owner >= choices.size


def _distinct(table: Array) -> tuple[Ints, Ints]:
    """One position for each distinct column, and which of those each column equals."""
    padded = np.ascontiguousarray(np.insert(table, 0, 0, axis=0).T)
    columns = padded.view(f"V{padded.itemsize * padded.shape[1]}")[:, 0]
    _, first, which = np.unique(columns, return_index=True, return_inverse=True)
    return first, which


def _chosen(weights: Sequence[int] | Array, n: int, rng: Random) -> Ints:
    """`n` positions, each in proportion to its weight."""
    largest = max(weights)
    cumulative = np.cumsum([weight / largest for weight in weights])
    points: Array = rng.random(n) * cumulative[-1]
    return np.searchsorted(cumulative, points, side="right")


def _reopened(
    sources: dict[int, Polynomial], waiting: dict[int, list[Ints]], rng: Random
) -> dict[int, list[Ints]]:
    """Choose the lengths of the edges that were summed out, in each draw."""
    reopened: dict[int, list[Ints]] = {}
    for key, batches in waiting.items():
        draws, keys = np.concatenate(batches), list(sources[key])
        chosen = _chosen(list(sources[key].values()), len(draws), rng)
        reopened |= {keys[index]: [draws[rows]] for index, rows in grouped(chosen).items()}
    return reopened


def _step_back(
    cluster: _Cluster, before: Polynomial, waiting: dict[int, list[Ints]], bits: Bools, rng: Random
) -> dict[int, list[Ints]]:
    """Label one cluster in each draw, given the lengths that it and those before must add to."""
    terms = list(cluster.polynomial.items())
    earlier, taking = defaultdict(list), defaultdict(list)
    for key, batches in waiting.items():
        draws = np.concatenate(batches)
        weights = [before.get(key - added, 0) * factor for added, factor in terms]
        chosen = _chosen(weights, len(draws), rng)
        for index in sorted(set(chosen.tolist())):
            earlier[key - terms[index][0]].append(taken := draws[chosen == index])
            taking[terms[index][0]].append(taken)
    for added, batches in taking.items():
        draws, members = np.concatenate(batches), cluster.by_lengths[added]
        members = members[_chosen(cluster.weights[members], len(draws), rng)]
        bits[np.ix_(cluster.variables, draws)] = cluster.labelings[:, members]
    return earlier
