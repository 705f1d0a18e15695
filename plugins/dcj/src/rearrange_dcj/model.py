"""The double cut and join model (Yancopoulos, Attie and Friedberg)."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import ClassVar

import numpy as np

from rearrange.plugin import Arrangement, Ints, Model, Random


class DCJ(Model):
    """Double cut and join, on any mix of linear and circular chromosomes."""

    name = "dcj"
    kinds: ClassVar[tuple[str, ...]] = (
        "inversion",
        "reciprocal translocation",
        "terminal translocation",
        "fusion",
        "fission",
        "excision",
        "integration",
        "circularisation",
        "linearisation",
    )

    def moves(self, genome: Arrangement) -> Iterator[Arrangement]:
        from rearrange_dcj.moves import moves_at

        for extremity in range(len(genome.partners)):
            # A copy, so that a genome that is kept does not keep its neighbours in memory.
            yield from (Arrangement(row.copy()) for row in moves_at(genome.partners, extremity))

    def distance(self, source: Arrangement, target: Arrangement) -> int:
        return _distance_kernel()(source.partners, target.partners)

    def steps(self, source: Arrangement, target: Arrangement) -> Ints:
        from rearrange_dcj.components import components_of
        from rearrange_dcj.steps import list_steps

        return list_steps(components_of(source, target))

    def count_steps(self, source: Arrangement, target: Arrangement) -> int:
        from rearrange_dcj.components import components_of
        from rearrange_dcj.steps import count_steps

        return count_steps(components_of(source, target))

    def wander(self, start: Arrangement, steps: int, rng: Random) -> Ints:
        from rearrange_dcj.moves import wander

        operations = np.empty((steps, 2, 2, 2), np.int32)
        wander(start.partners.copy(), operations, rng)
        return operations

    def classify(self, start: Arrangement, scenarios: Ints) -> Ints:
        from rearrange_dcj.kinds import classify

        return classify(start.partners, scenarios)


@cache
def _distance_kernel() -> Callable[[Ints, Ints], int]:
    """An import statement would cost as much as the distance of small genomes."""
    from rearrange_dcj.distance import distance

    return distance
