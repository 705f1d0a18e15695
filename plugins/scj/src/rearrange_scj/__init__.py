"""The SCJ plugin: single cuts and joins."""

from rearrange.plugin import Model, Sampler, hookimpl
from rearrange_scj.model import SCJ
from rearrange_scj.samplers import Exact

__all__ = ["SCJ", "Exact"]

REARRANGE_INTERFACE = 1


@hookimpl
def rearrange_models() -> list[Model]:
    return [SCJ()]


@hookimpl
def rearrange_samplers() -> list[Sampler]:
    return [Exact()]
