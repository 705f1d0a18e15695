"""The posterior under both DCJ models."""

from collections.abc import Mapping
from typing import Literal

from rearrange.breakpoint_graph import Bridges
from rearrange.plugin import Arrangement
from rearrange_dcj.model import DCJ
from rearrange_dcj.restricted.model import RestrictedDCJ


class DCJBridges(Bridges):
    """Histories of any length at real size, by redrawing parts with guided proposals."""

    models = (DCJ.name,)

    def regular(self, genome: Arrangement) -> Literal["any"]:
        return "any"

    def kinds(self) -> Mapping[str, str]:
        return {kind: kind for kind in DCJ.kinds}


class RestrictedBridges(Bridges):
    """Histories of any length at real size, by redrawing parts with guided proposals."""

    models = (RestrictedDCJ.name,)

    def regular(self, genome: Arrangement) -> Literal["linear", "circle"]:
        return "linear" if genome.partners.min() < 0 else "circle"

    def kinds(self) -> Mapping[str, str]:
        return {
            kind: kind if kind in RestrictedDCJ.kinds else "transposition" for kind in DCJ.kinds
        }
