"""The colours of text, lines and kinds of event."""

from collections.abc import Sequence
from itertools import cycle

INK, GREY, PALE = "#1c2530", "#5d6875", "#e9edf1"
BLUE, ORANGE = "#1f69a8", "#d9600f"

_KINDS = BLUE, ORANGE, "#b08900", "#00875f", "#b5367f", "#6a4fb3", "#1598ad", "#8a5a33", "#76852a"
"""Dark enough for small numbers on white."""


def kind_colours(kinds: Sequence[str]) -> dict[str, str]:
    """A colour for each of a model's kinds."""
    return dict(zip(kinds, cycle(_KINDS), strict=False))
