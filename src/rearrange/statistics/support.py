"""The support of an ancestral adjacency: the share of solutions that have it.

Most adjacencies are in every solution. So a draw is measured by how it differs from the first, at a
cost in proportion to what varies, and the first is added back at the end.
"""

from collections.abc import Sequence

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Bools, Floats, Ints
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import extremity_names
from rearrange.interfaces.sampler import Marginals
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Estimates
from rearrange.statistics.moments import merged

ROUNDING = 1e-12
"""Exact supports are floats, and this close to a bound they are taken to reach it."""


def reaches(support: Floats | float, threshold: float) -> Bools:
    """Whether a support reaches a threshold. A half never does, since a rival may have one too."""
    return np.greater_equal(support, max(threshold - ROUNDING, 0.5 + 1e3 * ROUNDING))


def decoded(problem: Problem, codes: Ints) -> tuple[Ints, Ints, Ints]:
    """The ancestor's position among the ancestors, and the two extremities, of each key."""
    sites, partners = np.divmod(codes, 2 * len(problem.blocks))
    return *np.divmod(sites, 2 * len(problem.blocks)), partners


class Adjacencies(Statistic):
    """The support of each adjacency in each ancestor."""

    name = "adjacencies"
    columns = ("ancestor", "first", "second")
    is_support = in_summary = True

    _base: Ints | None = None

    def applies(self, problem: Problem) -> bool:
        return bool(problem.ancestors)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        assert draws.labelings is not None
        if self._base is None:
            self._base = draws.labelings.base
        labelings, width = draws.labelings.rebased(self._base), self._base.shape[1]
        sites, values = labelings.sites.astype(np.int64), labelings.values
        waiting = values > sites % width
        partners, in_base = self._base.ravel()[sites], 1
        codes, columns = [np.zeros(0, np.int64)], [np.zeros((len(draws), 0), np.int8)]
        while len(sites):  # Each turn takes one more partner of each site.
            present, named = values == partners, partners > sites % width
            codes.append((sites * width + partners)[named])
            columns.append(present[:, named].view(np.int8) - in_base)
            waiting &= ~present
            left = waiting.any(axis=0)
            sites, values, waiting = sites[left], values[:, left], waiting[:, left]
            partners, in_base = values[waiting.argmax(axis=0), np.arange(len(sites))], 0
        return np.concatenate(codes), np.hstack(columns)

    def cost(self, problem: Problem, draws: Draws) -> float:
        return min(0.01, costs.VARYING_END * len(draws.labelings.sites)) if draws.labelings else 0.0

    def completed(
        self, problem: Problem, estimates: Estimates, marginals: Marginals | None
    ) -> Estimates:
        assert self._base is not None
        width = self._base.shape[1]
        sites = np.flatnonzero(self._base > np.arange(width))
        in_base = sites * width + self._base.ravel()[sites]
        if marginals is None:
            estimates = estimates.spread_over(merged(in_base, estimates.codes))
            for part in (estimates.mean, estimates.low, estimates.high):
                part[np.searchsorted(estimates.codes, in_base)] += 1
            return Estimates._make(part[estimates.high > 0] for part in estimates)
        ancestor, first, second = marginals.adjacencies.astype(np.int64).reshape(-1, 3).T
        varying = (ancestor * width + first) * width + second
        codes = merged(in_base, varying)
        support = np.ones(len(codes))
        support[np.searchsorted(codes, varying)] = marginals.support
        codes, support = codes[support > 0], support[support > 0]
        support[support > 1 - ROUNDING] = 1
        sd, ones = np.sqrt(support * (1 - support)), np.ones(len(codes))
        return Estimates(codes, support, sd, ones * 0, np.floor(support), ones, ones > 0)

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        ancestor, first, second = decoded(problem, codes)
        names = [problem.tree.names[node] for node in problem.ancestors]
        extremities = extremity_names(problem.blocks)
        return [Column(names, ancestor), Column(extremities, first), Column(extremities, second)]
