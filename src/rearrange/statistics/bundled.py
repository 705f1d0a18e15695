"""The statistics that make sense under any model."""

from collections.abc import Iterator

from rearrange.interfaces.statistic import Statistic
from rearrange.statistics import branches, breakpoints, karyotypes, replichores, reversals
from rearrange.statistics.hotspots import Hotspots
from rearrange.statistics.parameters import Parameters
from rearrange.statistics.posterior import Distributions
from rearrange.statistics.predictive import Predictive
from rearrange.statistics.rates import Rates
from rearrange.statistics.support import Adjacencies


def bundled_statistics() -> Iterator[Statistic]:
    """An instance of each, in the order of their tables. `survey` has two more."""
    yield from (branches.Branches(), branches.AcrossTheRoot(), Adjacencies())
    yield from (karyotypes.ChromosomeCount(), karyotypes.ChromosomeNumbers())
    yield from (karyotypes.Associations(), karyotypes.AssociationLengths(), karyotypes.Rings())
    yield from (branches.Kinds(), branches.BranchKinds(), branches.ScaffoldEnds(), Rates())
    yield from (breakpoints.Breakpoints(), Hotspots(), breakpoints.Reuse())
    yield from (reversals.ReversalTotals(), reversals.ReversalSizes())
    yield from (reversals.ReversalLengths(), reversals.ReversalPositions())
    yield from (replichores.InversionSymmetry(), replichores.InversionDistances())
    yield from (Parameters(), Distributions(), Predictive())
