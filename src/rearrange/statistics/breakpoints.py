"""How often the ends of blocks are broken.

A cut breaks an adjacency, and so two block ends. The adjacencies of an intermediate genome are
mostly in no known genome, but block ends are in all, so use is counted by block end.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rearrange.arrays import Array, Floats, Ints
from rearrange.genomes.operations import CUT
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import extremity_names
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Key
from rearrange.statistics.moments import counted


@lru_cache(maxsize=1)
def breaks(draws: Draws) -> tuple[Ints, Ints]:
    """The extremities that some draw breaks, and how often each draw breaks each of them."""
    assert draws.operations is not None
    cuts = draws.operations[:, :, CUT]
    ends = np.where((np.minimum(cuts[..., 0], cuts[..., 1]) >= 0)[..., None], cuts + 1, 0)
    codes, counts = counted(np.arange(len(draws))[:, None, None, None], ends, len(draws))
    return codes[codes > 0] - 1, counts[:, codes > 0]


def reuse(draws: Draws) -> Floats:
    """For each draw, the breaks per block end that is broken at all. It is 1 without reuse."""
    _, counts = breaks(draws)
    rate: Floats = counts.sum(axis=1) / np.maximum(1, np.count_nonzero(counts, axis=1))
    return np.maximum(1, rate)


class _OfBreaks(Statistic):
    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios

    def cost(self, problem: Problem, draws: Draws) -> float:
        return 1e-7 * int(draws.lengths[0].sum())


class Breakpoints(_OfBreaks):
    """The use of each gap of the reference genome: half the breaks of the block ends beside it."""

    name = "breakpoints"
    columns = ("sequence", "start", "end", "left", "right")

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        extremities, counts = breaks(draws)
        column = np.full(2 * len(problem.blocks) + 1, -1)
        column[extremities] = np.arange(len(extremities))
        left, right = (column[side] for side in self._sides())
        used = np.flatnonzero(np.maximum(left, right) >= 0)
        padded = np.pad(counts, [(0, 0), (0, 1)])
        return used, (padded[:, left[used]] + padded[:, right[used]]) / 2

    def _sides(self) -> tuple[Ints, Ints]:
        """The extremities on the left and on the right of each gap, or -1."""
        (left, right), entries = self.reference.gaps.T, self.reference.entries
        return np.where(left < 0, -1, entries[left] ^ 1), np.where(right < 0, -1, entries[right])

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column | None]:
        reference, names = self.reference, extremity_names(problem.blocks)
        where = reference.located(reference.gaps[codes].max(axis=1), reference.gap_spans[codes])
        return [*where, *(Column(names, side[codes]) for side in self._sides())]


class Reuse(_OfBreaks):
    """Breakpoint reuse in a whole history."""

    name = "reuse"
    columns = ("measure",)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        _, counts = breaks(draws)
        measures = {
            "reuse rate": reuse(draws),
            "block ends broken": np.count_nonzero(counts, axis=1),
            "block ends broken again": np.count_nonzero(counts > 1, axis=1),
            "most breaks at one end": counts.max(axis=1, initial=0),
        }
        return [(name,) for name in measures], np.column_stack([*measures.values()])
