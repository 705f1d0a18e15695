"""A sampler and a statistic for the bundled model `scj`.

A shortest SCJ scenario makes each cut and each join once, and a join must wait for the cuts at its
two extremities. So shuffle the operations, and keep the orders in which every join does wait. Each
scenario is then equally likely, and the share that is kept, times d!, estimates their number. That
share falls exponentially with the distance d.
"""

import math
from collections.abc import Sequence

import numpy as np
from attrs import field, frozen, validators

from rearrange.plugin import (
    CUT,
    JOIN,
    TELOMERE,
    Array,
    Budget,
    Declined,
    Draws,
    Independent,
    Ints,
    Problem,
    Random,
    Sampler,
    Statistic,
    hookimpl,
)

REARRANGE_INTERFACE = 1

BATCH = 1_000


class Shuffled(Independent):
    """The scenarios of one pair."""

    def __init__(self, problem: Problem) -> None:
        source, target = (set(genome.adjacencies) for genome in problem.pair)
        cuts, joins = sorted(source - target), sorted(target - source)
        self.score = len(cuts) + len(joins)
        self.estimate_cost = 1e-7 * BATCH * (1 + self.score)
        self.operations = np.full((self.score, 2, 1, 2), TELOMERE, np.int32)
        self.operations[: len(cuts), CUT, 0] = np.reshape(cuts, (-1, 2))
        self.operations[len(cuts) :, JOIN, 0] = np.reshape(joins, (-1, 2))
        cut_at = {extremity: number for number, cut in enumerate(cuts) for extremity in cut}
        self.waits = [
            (cut_at[extremity], number)
            for number, join in enumerate(joins, len(cuts))
            for extremity in join
            if extremity in cut_at
        ]

    def kept(self, rng: Random) -> Ints:
        """The orders that are scenarios, among a batch of random ones."""
        times = rng.random((BATCH, self.score))
        for cut, join in self.waits:
            times = times[times[:, cut] < times[:, join]]
        return times.argsort(axis=1)

    def draw(self, n: int, rng: Random) -> Draws:
        batches, found = [], 0
        while found < n:
            batches.append(self.kept(rng))
            found += len(batches[-1])
        return Draws.of_pair(self.operations[np.concatenate(batches)[:n]])

    def estimate(self, effort: int, rng: Random) -> float:
        share = sum(len(self.kept(rng)) for _ in range(effort)) / (effort * BATCH)
        return math.lgamma(self.score + 1) + math.log(share) if share else -math.inf


@frozen
class Shuffle(Sampler):
    """Shuffle the cuts and joins, and keep the orders that are scenarios."""

    name = "shuffle"
    models = ("scj",)
    problems = ("pairwise",)
    guarantee = "exact"
    counts = ("estimate",)

    least_share: float = field(
        default=0.005,
        validator=validators.gt(0),
        metadata={"help": "Decline a pair if a smaller share of the shuffles is kept."},
    )

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Shuffled:
        solutions = Shuffled(problem)
        if len(solutions.kept(rng)) < self.least_share * BATCH:
            raise Declined(f"Under {self.least_share:.1%} of the shuffles are scenarios.")
        return solutions


class OpenCuts(Statistic):
    """How far the cuts of a scenario get ahead of its joins."""

    name = "open_cuts"
    columns = ("measure",)
    description = "The most by which the cuts are ahead of the joins, at any step of a scenario."

    def applies(self, problem: Problem) -> bool:
        return problem.model.name == "scj" and problem.kind == "pairwise"

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[tuple[str]], Array]:
        assert draws.operations is not None
        adjacencies = (draws.operations >= 0).all(axis=-1).sum(axis=-1)
        ahead = np.cumsum(adjacencies[..., CUT] - adjacencies[..., JOIN], axis=1)
        return [("most",)], ahead.max(axis=1, initial=0, keepdims=True)


@hookimpl
def rearrange_samplers() -> list[Sampler]:
    return [Shuffle()]


@hookimpl
def rearrange_statistics() -> list[Statistic]:
    return [OpenCuts()]
