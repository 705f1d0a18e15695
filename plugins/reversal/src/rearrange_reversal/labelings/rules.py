"""What the method for trees needs to know about reversals.

It holds circles: one more block closes a linear chromosome.
"""

from functools import cached_property

from rearrange.breakpoint_graph import Between, Karyotype, Rules
from rearrange.kernels import callback
from rearrange.plugin import Ints
from rearrange_reversal.distance import one_distance
from rearrange_reversal.framing import closed, opened
from rearrange_reversal.labelings.between import GenomesBetween
from rearrange_reversal.medians import Branch


@callback("int64(int32[::1], int32[::1])")
def _distance(first: Ints, second: Ints) -> int:
    return one_distance(first, second)


class ReversalRules(Rules):
    """Every ancestor is one circle."""

    karyotype = Karyotype.ONE_CIRCLE
    hurdles = True
    medians = Branch()
    distance = staticmethod(_distance)

    @cached_property
    def _is_linear(self) -> bool:
        return bool(next(iter(self.problem.known.values())).partners.min() < 0)

    def rows(self, genomes: Ints) -> Ints:
        return closed(genomes) if self._is_linear else genomes

    def genomes(self, rows: Ints) -> Ints:
        return opened(rows[..., :-2], rows.shape[-1] - 2) if self._is_linear else rows

    def between(self, first: Ints, second: Ints) -> Between:
        return GenomesBetween(first, second)
