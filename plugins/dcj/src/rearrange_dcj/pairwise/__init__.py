"""The samplers for a pair of genomes. Their compiled code loads when they prepare."""

from typing import TYPE_CHECKING

from attrs import frozen

from rearrange.plugin import Budget, Problem, Random, Sampler, Solutions

if TYPE_CHECKING:
    from rearrange_dcj.pairwise.even_paths import MatchingProblem


@frozen
class Exact(Sampler):
    """The exact count and independent draws, from a table of matchings between even paths."""

    name = "exact"
    models = ("dcj",)
    problems = ("pairwise",)
    guarantee = "exact"
    counts = ("exact",)
    priority = 100

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_dcj.pairwise.exact import ExactScenarios

        return ExactScenarios(_pair(problem), budget)


@frozen
class Matching(Sampler):
    """Miklós and Tannier's chain on matchings of even paths, with an exact draw inside each."""

    name = "matching"
    models = ("dcj",)
    problems = ("pairwise",)
    guarantee = "chain"
    counts = ("estimate",)
    priority = 20

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_dcj.pairwise.matching_chain import MatchingChain

        return MatchingChain(_pair(problem))


@frozen
class Swap(Sampler):
    """Braga and Stoye's chain, which redraws two consecutive operations."""

    name = "swap"
    models = ("dcj",)
    problems = ("pairwise",)
    guarantee = "chain"

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_dcj.pairwise.swap_chain import SwapChain

        return SwapChain(_pair(problem))


def _pair(problem: Problem) -> "MatchingProblem":
    from rearrange_dcj.components import components_of
    from rearrange_dcj.pairwise.even_paths import MatchingProblem

    return MatchingProblem.of(components_of(*problem.pair))
