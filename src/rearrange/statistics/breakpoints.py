"""How often the ends of blocks are broken.

A cut breaks an adjacency, and so two block ends. The adjacencies of an intermediate genome are
mostly in no known genome, but block ends are in all, so use is counted by block end.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

import numpy as np

from rearrange import costs
from rearrange.arrays import TELOMERE, Array, Floats, Ints
from rearrange.genomes.operations import CUT, JOIN, adjacency_codes
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import extremity_names
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Key
from rearrange.statistics.history import history, history_cost, owners, scaffold_ends
from rearrange.statistics.moments import counted


@lru_cache(maxsize=1)
def breaks(problem: Problem, draws: Draws) -> tuple[Ints, Ints]:
    """The extremities that some draw breaks, and how often each draw breaks each of them.

    A scaffold end is no break, nor is the cut of what the same event has just joined.
    """
    assert draws.flat is not None
    cuts = draws.flat[:, CUT].copy()
    cuts[scaffold_ends(problem, draws)] = TELOMERE
    if problem.model.kind_costs:
        events = history(problem, draws)
        for step in range(1, events.steps.max(initial=0)):
            later = events.first[events.steps > step] + step
            made = adjacency_codes(draws.flat[later - 1, JOIN])
            undone = (adjacency_codes(cuts[later])[..., None] == made[:, None]).any(axis=2)
            cuts[later] = np.where(undone[..., None], TELOMERE, cuts[later])
    return _counted_ends(cuts, draws)


def _counted_ends(cuts: Ints, draws: Draws) -> tuple[Ints, Ints]:
    ends = np.where((np.minimum(cuts[..., 0], cuts[..., 1]) >= 0)[..., None], cuts + 1, 0)
    codes, counts = counted(owners(draws)[0][:, None, None], ends, len(draws))
    return codes[codes > 0] - 1, counts[:, codes > 0]


def reuse(draws: Draws) -> Floats:
    """For each draw, the cuts per block end that is cut at all. It is 1 without reuse."""
    assert draws.flat is not None
    return _rate(_counted_ends(draws.flat[:, CUT], draws)[1])


def _rate(counts: Ints) -> Floats:
    rate: Floats = counts.sum(axis=1) / np.maximum(1, np.count_nonzero(counts, axis=1))
    return np.maximum(1, rate)


class _OfBreaks(Statistic):
    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios

    def cost(self, problem: Problem, draws: Draws) -> float:
        classifying = history_cost(problem, draws) if problem.model.kind_costs else 0.0
        return costs.COUNTED_CUT * float(draws.totals.mean()) + classifying


class Breakpoints(_OfBreaks):
    """The use of each gap of the reference genome: half the breaks of the block ends beside it."""

    name: ClassVar[str] = "breakpoints"
    columns = ("sequence", "start", "end", "left", "right")

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        extremities, counts = breaks(problem, draws)
        column = np.full(2 * len(problem.blocks) + 1, -1)
        column[extremities] = np.arange(len(extremities))
        left, right = column[self.reference.gap_sides.T]
        used = np.flatnonzero(np.maximum(left, right) >= 0)
        padded = np.pad(counts, [(0, 0), (0, 1)])
        return used, (padded[:, left[used]] + padded[:, right[used]]) / 2

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column | None]:
        reference, names = self.reference, extremity_names(problem.blocks)
        where = reference.located(reference.gaps[codes].max(axis=1), reference.gap_spans[codes])
        return [*where, *(Column(names, side[codes]) for side in reference.gap_sides.T)]


class Reuse(_OfBreaks):
    """Breakpoint reuse in a whole history."""

    name = "reuse"
    columns = ("measure",)
    in_summary = True

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        _, counts = breaks(problem, draws)
        measures = {
            "reuse rate": _rate(counts),
            "block ends broken": np.count_nonzero(counts, axis=1),
            "block ends broken again": np.count_nonzero(counts > 1, axis=1),
            "most breaks at one end": counts.max(axis=1, initial=0),
        }
        return [(name,) for name in measures], np.column_stack([*measures.values()])
