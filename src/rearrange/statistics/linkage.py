"""Linkage groups: sets of blocks that lie on one chromosome, in whatever order.

Blocks that share a chromosome in every draw are never parted. These sets are taken from the longest
down, and each joins the group that then stays whole in the most draws, if that share reaches the
threshold. So the support of a group is that of all its blocks together, not of its pairs.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from attrs import evolve

from rearrange.arrays import Array, Floats, Ints
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.table import Column, Table
from rearrange.statistics.chromosomes import Chromosomes
from rearrange.statistics.karyotypes import OfChromosomes, ancestor_column
from rearrange.statistics.support import reaches

_PROBES = 12
"""A set is tried with the groups that it meets in one of this many draws."""


def linkage_groups(found: Chromosomes, reference: Layout, threshold: float) -> Ints:
    """The group of each block of one ancestor. The longest group is number 0."""
    weights, (contigs,) = reference.weights[reference.places], found.contigs
    whereabouts = np.ascontiguousarray(found.holding(np.arange(len(found.owners))).T)
    alike: dict[bytes, int] = {}
    sets = np.array([alike.setdefault(row.tobytes(), n) for n, row in enumerate(whereabouts)])
    probes = np.linspace(0, whereabouts.shape[1] - 1, _PROBES).astype(int)
    met: dict[int, set[int]] = defaultdict(set)
    whole = np.ones(whereabouts.shape, bool)
    founder = np.arange(len(sets))
    for own in _longest_first(sets[contigs], weights).tolist():
        chromosomes = whereabouts[own, probes].tolist()
        if near := sorted(set().union(*(met[each] for each in chromosomes))):
            together = whole[near] & (whereabouts[near] == whereabouts[own])
            best = int(together.sum(axis=1).argmax())
            if reaches(together[best].mean(), threshold):
                founder[own], whole[near[best]] = near[best], together[best]
                continue
        for each in chromosomes:
            met[each].add(own)
    founders = founder[sets[contigs]]
    ranking = _longest_first(founders, weights)
    numbers = np.empty(len(sets), np.int32)
    numbers[ranking] = np.arange(len(ranking))
    groups: Ints = numbers[founders]
    return groups


def _longest_first(labels: Ints, weights: Floats) -> Ints:
    """The labels that occur, by the weight of their blocks."""
    present = np.flatnonzero(np.bincount(labels))
    return present[np.argsort(-np.bincount(labels, weights)[present], kind="stable")]


class LinkageGroups(OfChromosomes):
    """The support of given groups: the share of draws that have each on one chromosome."""

    name = "linkage_groups"
    columns = ("ancestor", "group")
    is_support = True

    def __init__(self, groups: Ints) -> None:
        """`groups` has the group of each block, with a row for each ancestor."""
        self._firsts = np.append(0, np.cumsum(groups.max(axis=1) + 1))
        self._codes = groups + self._firsts[:-1, None]

    def of(self, found: Chromosomes) -> tuple[Ints, Array]:
        count = len(found.owners)
        groups, contigs = np.divmod(np.unique(self._codes * count + found.contigs), count)
        whole = np.ones((len(found.joined), self._firsts[-1]), bool)
        in_parts = np.bincount(groups)[groups] > 1
        codes, begins = np.unique(groups[in_parts], return_index=True)
        holding = found.holding(contigs[in_parts])
        lowest, highest = (pick.reduceat(holding, begins, 1) for pick in (np.minimum, np.maximum))
        whole[:, codes] = lowest == highest
        return np.arange(self._firsts[-1]), whole

    def rows(self, problem: Problem) -> float:
        return int(self._firsts[-1])

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        ancestor = np.searchsorted(self._firsts, codes, side="right") - 1
        return [ancestor_column(problem, ancestor), Column.of(codes - self._firsts[ancestor] + 1)]

    def finished(self, problem: Problem, table: Table) -> Table:
        reference, codes = self.reference, self._codes.ravel()
        places = np.tile(reference.places, len(self._codes))
        names, held = reference.genome.sequences, defaultdict(list)
        pairs = np.unique(codes * len(names) + reference.genome.sequence_of[places])
        for group, sequence in np.column_stack(np.divmod(pairs, len(names))).tolist():
            held[group].append(names[sequence])
        details = {
            "chromosomes": Column.each([";".join(each) for each in held.values()]),
            "blocks": Column.of(np.bincount(codes)),
            "length": Column.of(np.bincount(codes, reference.weights[places]).round().astype(int)),
        }
        return evolve(table, details=details)
