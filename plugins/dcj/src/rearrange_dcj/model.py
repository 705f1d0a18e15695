"""The double cut and join model (Yancopoulos, Attie and Friedberg)."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import ClassVar

import numpy as np

from rearrange.plugin import Arrangement, Candidates, Genome, Ints, Model, Random, a_few

RING_KINDS = ("excision", "integration", "circularisation", "linearisation")


class DCJ(Model):
    """Double cut and join, on any mix of linear and circular chromosomes."""

    name = "dcj"
    kinds: ClassVar[tuple[str, ...]] = (
        "inversion",
        "reciprocal translocation",
        "terminal translocation",
        "fusion",
        "fission",
        *RING_KINDS,
    )

    def moves(self, genome: Arrangement) -> Iterator[Arrangement]:
        from rearrange_dcj.moves import moves_at

        for extremity in range(len(genome.partners)):
            # A copy, so that a genome that is kept does not keep its neighbours in memory.
            yield from (Arrangement(row.copy()) for row in moves_at(genome.partners, extremity))

    def operations(self, genome: Arrangement) -> Ints:
        from rearrange_dcj.batches import all_operations

        return all_operations(genome.partners)

    def propose(self, genomes: Ints, target: Arrangement, rng: Random) -> Candidates:
        from rearrange_dcj.batches import propose

        return propose(genomes, target.partners, rng)

    def classify_each(self, genomes: Ints, operations: Ints) -> Ints:
        from rearrange_dcj.batches import classify_each

        return classify_each(genomes, np.ascontiguousarray(operations, np.int32))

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

    def caveats(
        self, genomes: Mapping[str, Genome], kinds: Mapping[str, float], rings: Mapping[str, float]
    ) -> Iterator[str]:
        """Say how often the solutions have rings, if the genomes have none."""
        found = []
        if operations := sum(kinds.get(kind, 0) for kind in RING_KINDS):
            total = sum(kinds.values())
            found.append(f"{_mean(operations)} of {total:,.0f} operations make or remove a ring")
        if shares := {name: share for name, share in rings.items() if share}:
            often = sorted(shares, key=lambda name: -shares[name])
            listed = (f"{name} in {_mean(100 * shares[name])}%" for name in often)
            found.append(f"ancestors have a ring ({a_few(listed, 3)} of the draws)")
        if found and not any(genome.circular.any() for genome in genomes.values()):
            yield (
                f"These genomes have no circular chromosome, yet {', and '.join(found)}. "
                "--model restricted-dcj has no ring in any ancestor, and counts transpositions."
            )


def _mean(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


@cache
def _distance_kernel() -> Callable[[Ints, Ints], int]:
    """An import statement would cost as much as the distance of small genomes."""
    from rearrange_dcj.distance import distance

    return distance
