"""Exact counts and draws of scenarios on a tree, by summing over its labelings.

A labeling weighs the product, over edges, of length! x share of valid orders. The shares factor
over *strands*, the paths and cycles that operations on one edge can form, and so over *clusters*,
the sets of variables that clauses and strands link. The factorials depend on the lengths alone.
So each cluster is listed by itself, as a polynomial that records the lengths it adds, and the
polynomials are multiplied. The cost is the largest cluster's number of labelings, plus the number
of distinct length vectors; it can be far below the number of labelings.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rearrange.plugin import Array, Bools, Budget, Draws, Independent, Ints, OverBudget, Random
from rearrange_scj.labelings.changes import CONSTANTS, Changes, blank
from rearrange_scj.labelings.connectivity import components, grouped
from rearrange_scj.labelings.elimination import assignments
from rearrange_scj.labelings.rooting import Pinned
from rearrange_scj.pairwise.zigzag import shares, whole

_LISTED, _LISTED_INSISTING = 20_000_000, 150_000_000
"""The most bits in the lists of all clusters."""
_PRODUCTS, _PRODUCTS_INSISTING = 3_000_000, 12_000_000
"""The most products of two terms."""
_TOO_MANY = "There are too many labelings to sum their scenarios exactly."

Polynomial = dict[int, int]
"""A weight for each vector of lengths. Vectors are packed in integers, so that they add."""


class _Cluster(NamedTuple):
    variables: Ints
    labelings: Bools
    weights: Array
    """Each labeling's share of valid orders, times the cluster's common denominator."""
    by_lengths: dict[int, Ints]
    polynomial: Polynomial


class Summed(Independent):
    """The scenarios of a median or a tree, if the sum fits the budget."""

    def __init__(self, pinned: Pinned, budget: Budget) -> None:
        self._pinned = pinned
        changes = pinned.choices.changes
        self.score = pinned.space.score
        self._edges, most = np.unique(changes.uncertain.edge, return_counts=True)
        self._widths = [count.bit_length() for count in most.tolist()]
        self._shifts = np.cumsum([0, *self._widths]).tolist()
        self._scale = fmpq(1)

        lists, settled = _listed(pinned, budget)
        self._clusters = [
            self._weighed(variables, labelings, changes[rows], changes.strand[rows], budget)
            for variables, labelings, rows in lists
        ]
        self._products = self._multiplied(budget)
        self._settled = changes.ends[settled]
        self._totals = self._with_factorials(budget)
        self.cost = pinned.cost + 5e-6 * len(self._clusters)

    def count(self) -> int:
        (share,) = shares(self._settled, np.zeros(len(self._settled), np.int64), 1)
        least = self._pinned.choices.changes.least + self._pinned.spare
        return whole(share * self._scale * sum(self._totals), *least.tolist())

    def draw(self, n: int, rng: Random) -> Draws:
        bits = blank(self._pinned.choices.size, n)
        keys = list(self._products[-1])
        chosen = grouped(_chosen(self._totals, n, rng))
        waiting = {keys[index]: [draws] for index, draws in chosen.items()}
        for cluster, before in zip(self._clusters[::-1], self._products[-2::-1], strict=True):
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
        shifts = [self._shifts[index] for index in np.searchsorted(self._edges, list(by_edge))]
        first, which = _distinct(lengths.reshape(len(by_edge), len(weights)))
        by_lengths = {
            sum(int(lengths[i, first[index]]) << shift for i, shift in enumerate(shifts)): members
            for index, members in grouped(which).items()
        }
        polynomial = {key: weights[members].sum() for key, members in by_lengths.items()}
        return _Cluster(variables, labelings, weights, by_lengths, polynomial)

    def _multiplied(self, budget: Budget) -> list[Polynomial]:
        """The product of the first so many polynomials, from none to all."""
        left = budget.allows(_PRODUCTS, _PRODUCTS_INSISTING) // (1 + self._shifts[-1] // 256)
        # The last product is multiplied by a factorial for each edge.
        ahead = sum(len(cluster.polynomial) for cluster in self._clusters) + len(self._edges)
        products: list[Polynomial] = [{0: 1}]
        for cluster in self._clusters:
            _require(len(products[-1]) * ahead <= left)
            left -= len(products[-1]) * len(cluster.polynomial)
            ahead -= len(cluster.polynomial)
            product: Polynomial = defaultdict(int)
            for added, factor in cluster.polynomial.items():
                budget.check()
                for key, weight in products[-1].items():
                    product[key + added] += weight * factor
            products.append(product)
            left -= len(product) * (1 + max(product.values()).bit_length() // 512)
        _require(len(products[-1]) * ahead <= left)
        return products

    def _with_factorials(self, budget: Budget) -> list[int]:
        """The weight of each vector of lengths, but for the factors that all have."""
        least = (self._pinned.choices.changes.least + self._pinned.spare)[self._edges].tolist()
        rising = cache(lambda start, more: math.perm(start + more, more))
        fields = list(zip(least, self._shifts, self._widths, strict=False))
        totals = []
        for key, weight in self._products[-1].items():
            budget.check()
            factors = (rising(start, key >> at & (1 << width) - 1) for start, at, width in fields)
            totals.append(math.prod(factors, start=weight))
        return totals


def _require(within_budget: bool) -> None:
    if not within_budget:
        raise OverBudget(_TOO_MANY)


def _listed(pinned: Pinned, budget: Budget) -> tuple[list[tuple[Ints, Bools, Ints]], Bools]:
    """Each cluster's variables, labelings and operations; and which operations are in none."""
    choices, changes = pinned.choices, pinned.choices.changes
    strand = changes.strand
    touches = np.column_stack([np.append(changes.more, changes.less), np.tile(strand, 2)])
    touches = touches[touches[:, 0] >= CONSTANTS] + [0, choices.size]
    label = components(
        choices.size + len(changes), np.concatenate([choices.clauses[:, :2], touches])
    )
    owner = label[choices.size + strand]
    operations = grouped(owner)
    left = budget.allows(_LISTED, _LISTED_INSISTING)
    lists = []
    for variables, clauses in choices.split(label[: choices.size]):
        budget.check()
        rows = operations.get(int(variables[0]), np.empty(0, np.intp))
        bits = len(variables) + len(rows)
        # A piece has more labelings than variables, so a huge one is refused without a try.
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
