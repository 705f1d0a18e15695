"""The statistics that make sense under any model."""

from collections.abc import Iterator

from rearrange.interfaces.statistic import Statistic
from rearrange.statistics import branches, breakpoints, reversals, support


def bundled_statistics() -> Iterator[Statistic]:
    """An instance of each, in the order of their tables."""
    yield from (branches.Branches(), support.Adjacencies())
    yield from (branches.Kinds(), branches.BranchKinds())
    yield from (breakpoints.Breakpoints(), breakpoints.Reuse())
    yield from (reversals.ReversalTotals(), reversals.ReversalSizes())
    yield from (reversals.ReversalLengths(), reversals.ReversalPositions())
