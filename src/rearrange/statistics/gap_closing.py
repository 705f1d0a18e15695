"""A scenario of DCJs as it would run if no chromosome were ever left in pieces.

Two ends that an operation leaves loose are joined across a gap. An operation that later takes one
of them breaks that gap too, and so leaves the other loose. The cost is constant for each operation.
"""

import numpy as np

from rearrange.arrays import TELOMERE, Ints
from rearrange.genomes.operations import CUT, JOIN
from rearrange.jit import internal_inlined, kernel


def with_gaps_closed(partners: Ints, scenario: Ints) -> Ints:
    """Each operation of a scenario from `partners`, on the genome whose gaps are closed."""
    closed = np.full((len(scenario), 2, 2, 2), TELOMERE, np.int32)
    across = np.full(len(partners), TELOMERE, np.int32)
    _close(np.ascontiguousarray(scenario, np.int32), across, closed)
    return closed


@kernel
def _close(scenario: Ints, across: Ints, closed: Ints) -> None:
    """`across` has, for each end beside a gap, the end on the other side."""
    for step in range(len(scenario)):
        cuts, joins = closed[step, CUT], closed[step, JOIN]
        for pair in range(scenario.shape[2]):
            _add(cuts, scenario[step, CUT, pair, 0], scenario[step, CUT, pair, 1])
            _add(joins, scenario[step, JOIN, pair, 0], scenario[step, JOIN, pair, 1])
        for end in joins.flat:
            if end >= 0 and across[end] >= 0:
                _add(cuts, end, across[end])
                across[across[end]] = TELOMERE
                across[end] = TELOMERE
        loose = TELOMERE
        for end in cuts.flat:
            if end >= 0 and not _holds(joins, end):
                if loose >= 0:
                    across[loose], across[end] = end, loose
                    _add(joins, loose, end)
                loose = end


@internal_inlined
def _add(pairs: Ints, x: int, y: int) -> None:
    """Put an adjacency in the first free place of two."""
    if x >= 0 and y >= 0:
        place = 0 if pairs[0, 0] < 0 else 1
        pairs[place, 0], pairs[place, 1] = x, y


@internal_inlined
def _holds(pairs: Ints, end: int) -> bool:
    return bool(
        pairs[0, 0] == end or pairs[0, 1] == end or pairs[1, 0] == end or pairs[1, 1] == end
    )
