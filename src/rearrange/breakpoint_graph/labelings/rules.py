"""What a model adds to the shared method."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.topology import Karyotype
from rearrange.breakpoint_graph.medians.sampler import BranchAndBound
from rearrange.errors import Declined
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Solutions
from rearrange.jit import callback
from rearrange.samplers.edges import edge_solutions


class Between(Solutions):
    """The genomes on the shortest paths between two, with a count or an estimate."""

    @abstractmethod
    def rows(self, n: int, rng: Random) -> Ints:
        """Independent uniform genomes."""


class Grown(Solutions):
    """What an edge weighs, where each estimate comes from a population that also gives the draws.

    A chain that keeps the estimate and draws from that same population has the exact target at any
    size of population (particle marginal Metropolis-Hastings).
    """

    estimate_cost: float
    most_effort: int
    """The greatest effort that fits in memory."""

    @abstractmethod
    def drawn(self, effort: int, growing: Random, n: int, rng: Random) -> Ints:
        """Scenarios, or rows for the root, from the population of `estimate(effort, growing)`."""


class _AtAnyStep(Solutions):
    def __init__(self, scenarios: Solutions) -> None:
        self._scenarios = scenarios
        self.score, self.estimate_cost = scenarios.score, scenarios.estimate_cost

    def count(self) -> int | None:
        count = self._scenarios.count()
        return count and count * (self.score + 1)

    def estimate(self, effort: int, rng: Random) -> float:
        return self._scenarios.estimate(effort, rng) + math.log(self.score + 1)


@callback("float64(int32[::1], int32[::1])")
def _whole_share(first: Ints, second: Ints) -> float:
    return 0.0


class Rules(ABC):
    """The method holds genomes as *rows* of partners without `START`, in a form of the model's
    choice. The model's distance between two rows is at least their DCJ distance."""

    karyotype: Karyotype = Karyotype.ANY
    hurdles: ClassVar[bool] = False
    """Whether the distance can exceed the DCJ distance."""
    medians: ClassVar[BranchAndBound]
    log_share = staticmethod(_whole_share)
    """A `callback` that guesses the logarithm of an edge's weight over its weight under DCJ."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @staticmethod
    @abstractmethod
    def distance(first: Ints, second: Ints) -> int:
        """The distance between two rows, compiled as a `callback`."""

    def rows(self, genomes: Ints) -> Ints:
        """The method's form of some rows of partners."""
        return genomes

    def genomes(self, rows: Ints) -> Ints:
        """The inverse of `rows`, with any axes in front."""
        return rows

    def scenarios(self, first: Ints, second: Ints) -> Solutions:
        """The scenarios between two rows, with a count or an estimate."""
        return edge_solutions(
            self.problem, *map(Arrangement, self.genomes(np.array([first, second])))
        )

    def rooted_scenarios(self, first: Ints, second: Ints) -> Solutions:
        """Those scenarios with a root at one of their steps. If this is declined, the root is
        sampled like any other ancestor, which is slower."""
        return _AtAnyStep(self.scenarios(first, second))

    def between(self, first: Ints, second: Ints) -> Between | Grown:
        """The rows that a root may have between these two. This may be declined, too."""
        raise Declined("the genomes between two are not counted under this model.")

    def log_weight(self, first: Ints, second: Ints, has_root: bool) -> float | None:
        """The logarithm of what the three methods above count, where there is a shortcut to it."""
        return None

    def grown(self, first: Ints, second: Ints, has_root: bool) -> Grown | None:
        """What a chain uses in place of the four methods above: for every edge, or for none."""
        return None

    def gains(self, distances: Ints) -> Floats:
        """For each two even paths, the scenarios (or else the genomes between) in which they
        exchange ends, over those in which they do not."""
        return np.zeros((len(distances), len(distances)))
