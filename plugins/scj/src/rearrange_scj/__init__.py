"""The SCJ plugin: single cuts and joins."""

from rearrange.plugin import Model, Sampler, hookimpl
from rearrange_scj.labelings import Annealing, Exact, Gibbs
from rearrange_scj.labelings.classical import Patterns, fitch, sankoff_rousseau
from rearrange_scj.medians import Metropolis
from rearrange_scj.model import SCJ

__all__ = [
    "SCJ",
    "Annealing",
    "Exact",
    "Gibbs",
    "Metropolis",
    "Patterns",
    "fitch",
    "sankoff_rousseau",
]

REARRANGE_INTERFACE = 1


@hookimpl
def rearrange_models() -> list[Model]:
    return [SCJ()]


@hookimpl
def rearrange_samplers() -> list[Sampler]:
    return [Exact(), Annealing(), Gibbs(), Metropolis()]
