"""The reversal plugin: reversals of signed blocks on one linear or circular chromosome."""

from collections.abc import Iterator

from rearrange.plugin import Model, hookimpl
from rearrange_reversal.model import Reversal

__all__ = ["Reversal"]

REARRANGE_INTERFACE = 1


@hookimpl
def rearrange_models() -> Iterator[Model]:
    """The reversal model."""
    yield Reversal()
