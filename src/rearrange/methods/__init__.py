"""Methods that work for any model. They are offered through the same hooks as a plugin's."""

from collections.abc import Iterator

from rearrange.hooks import hookimpl
from rearrange.sampler import Sampler

REARRANGE_INTERFACE = 1


@hookimpl
def rearrange_samplers() -> Iterator[Sampler]:
    """The general samplers."""
    from rearrange.methods.search import Search

    yield Search()
