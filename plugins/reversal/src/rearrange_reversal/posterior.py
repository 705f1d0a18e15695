"""The posterior of reversals: the DCJs that leave one circle whole."""

from collections.abc import Mapping
from typing import Literal

from rearrange.breakpoint_graph import Bridges
from rearrange.plugin import Arrangement


class ReversalBridges(Bridges):
    """Histories of any length at real size, by redrawing parts with guided proposals."""

    models = ("reversal",)

    def regular(self, genome: Arrangement) -> Literal["circle"]:
        return "circle"

    def kinds(self) -> Mapping[str, str]:
        return {"inversion": "reversal"}
