"""Double cut and join: exact counts and uniform scenarios for whole genomes."""

from rearrange.plugin import Model, hookimpl
from rearrange_dcj.model import DCJ

__all__ = ["DCJ"]

REARRANGE_INTERFACE = 1


@hookimpl
def rearrange_models() -> list[Model]:
    return [DCJ()]
