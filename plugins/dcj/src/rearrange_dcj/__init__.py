"""Double cut and join: exact counts and uniform scenarios for whole genomes."""

from rearrange.plugin import Model, Sampler, hookimpl
from rearrange_dcj import restricted
from rearrange_dcj.graph import adjacency_graph
from rearrange_dcj.labelings import Tempered
from rearrange_dcj.medians import Branch
from rearrange_dcj.model import DCJ
from rearrange_dcj.pairwise import Exact, Matching, Swap
from rearrange_dcj.posterior import DCJBridges, RestrictedBridges
from rearrange_dcj.restricted.model import RestrictedDCJ

__all__ = ["DCJ", "RestrictedDCJ", "adjacency_graph"]

REARRANGE_INTERFACE = 1


@hookimpl
def rearrange_models() -> list[Model]:
    return [DCJ(), RestrictedDCJ()]


@hookimpl
def rearrange_samplers() -> list[Sampler]:
    return [
        Exact(),
        Matching(),
        Swap(),
        restricted.Exact(),
        restricted.Particles(),
        DCJBridges(),
        RestrictedBridges(),
        Branch(),
        Tempered(),
        restricted.Branch(),
        restricted.Tempered(),
    ]
