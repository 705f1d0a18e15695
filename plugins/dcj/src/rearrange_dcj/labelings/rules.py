"""What the method for trees needs to know about DCJ."""

import math
from functools import cached_property, lru_cache

import numpy as np

from rearrange.breakpoint_graph import Between, Grown, Rules, log_catalan, log_u
from rearrange.kernels import callback
from rearrange.plugin import Arrangement, Declined, Floats, Ints
from rearrange_dcj.components import components_of
from rearrange_dcj.distance import distance
from rearrange_dcj.labelings.between import GenomesBetween, MixingPaths, mixing_gains
from rearrange_dcj.medians import Branch
from rearrange_dcj.pairwise.even_paths import EvenPaths, Side
from rearrange_dcj.pairwise.exchanges import gains
from rearrange_dcj.pairwise.matching_table import matching_table, table_entries

_MOST_ENTRIES, _MOST_ENTRIES_BETWEEN = 50_000, 25_000_000


@callback("int64(int32[::1], int32[::1])")
def _distance(first: Ints, second: Ints) -> int:
    return distance(first, second)


class DCJRules(Rules):
    """Genomes are held as they are. A subclass that limits the `karyotype` overrides the counts."""

    medians = Branch()
    distance = staticmethod(_distance)

    def between(self, first: Ints, second: Ints) -> Between | Grown:
        between = GenomesBetween(first, second)
        if between.entries > _MOST_ENTRIES_BETWEEN:
            raise Declined("the root's children have too many chromosomes.")
        return between

    def log_weight(self, first: Ints, second: Ints, has_root: bool) -> float | None:
        components = components_of(Arrangement(first), Arrangement(second))
        distances, has_scenarios = components.distances, self.problem.has_scenarios
        joining, cutting = (Side.of(distances[paths]) for paths in components[-2:])
        matchings = _log_matchings(joining, cutting, has_scenarios)
        if matchings is None:
            return None
        orders = math.lgamma(components.distance + 1 + has_root) if has_scenarios else 0
        return matchings + orders + float(self._log_factors[distances].sum())

    @cached_property
    def _log_factors(self) -> Floats:
        distances = np.arange(len(self.problem.blocks) + 1)
        return log_u(distances) if self.problem.has_scenarios else log_catalan(distances + 1)

    def gains(self, distances: Ints) -> Floats:
        return (gains if self.problem.has_scenarios else mixing_gains)(distances, distances)


@lru_cache(maxsize=50_000)
def _log_matchings(rows: Side, columns: Side, has_scenarios: bool) -> float | None:
    if rows.states < columns.states:
        rows, columns = columns, rows
    paths = (EvenPaths if has_scenarios else MixingPaths)(rows, columns)
    if not columns.size:
        return 0.0
    return (
        float(matching_table(paths).logs[0, -1]) if table_entries(paths) <= _MOST_ENTRIES else None
    )
