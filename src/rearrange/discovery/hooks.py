"""The hooks through which a plugin offers its parts."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from rearrange.interfaces.model import Model
    from rearrange.interfaces.sampler import Sampler
    from rearrange.interfaces.statistic import Statistic

INTERFACE = 1
"""The version of the plugin interface. A plugin states its own as `REARRANGE_INTERFACE`."""

hookimpl = pluggy.HookimplMarker("rearrange")
_hookspec = pluggy.HookspecMarker("rearrange")


@_hookspec
def rearrange_models() -> "Iterable[Model]":  # type: ignore[empty-body]
    """The plugin's models."""


@_hookspec
def rearrange_samplers() -> "Iterable[Sampler]":  # type: ignore[empty-body]
    """The plugin's samplers, for its own models or for others'."""


@_hookspec
def rearrange_statistics() -> "Iterable[Statistic]":  # type: ignore[empty-body]
    """The plugin's statistics."""
