"""The reversal plugin: reversals of signed blocks on one linear or circular chromosome."""

from collections.abc import Iterator

from rearrange.plugin import Model, Sampler, hookimpl
from rearrange_reversal.graph import breakpoint_graph, sorting_scenario
from rearrange_reversal.labelings import Tempered
from rearrange_reversal.medians import Branch
from rearrange_reversal.model import Reversal
from rearrange_reversal.pairwise import Exact, FastWindow, Particles, Prefix, Tempering
from rearrange_reversal.posterior import ReversalBridges

__all__ = ["Reversal", "breakpoint_graph", "sorting_scenario"]

REARRANGE_INTERFACE = 1


@hookimpl
def rearrange_models() -> Iterator[Model]:
    """The reversal model."""
    yield Reversal()


@hookimpl
def rearrange_samplers() -> Iterator[Sampler]:
    """The samplers for pairs."""
    yield from (Exact(), Particles(), FastWindow(), Prefix(), Tempering())
    yield ReversalBridges()
    yield Branch()
    yield Tempered()
