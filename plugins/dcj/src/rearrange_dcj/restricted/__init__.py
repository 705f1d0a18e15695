"""The samplers of the model `restricted-dcj`. Their compiled code loads when they prepare."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import field, frozen, validators

from rearrange.breakpoint_graph import BranchAndBound, Solver, TemperedSearch
from rearrange.plugin import Arrangement, Budget, Declined, Problem, Random, Sampler, Solutions

if TYPE_CHECKING:
    from rearrange.breakpoint_graph import Rules


class _ForPairs(Sampler):
    models = ("restricted-dcj",)
    problems = ("pairwise",)


@frozen
class Exact(_ForPairs):
    """Count by a memoised search over parts, and draw independently from its table."""

    name = "exact"
    guarantee = "exact"
    counts = ("exact",)
    priority = 100

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_dcj.restricted.exact import ExactRestricted, counted_from_ring

        source, target = problem.pair
        if not problem.model.may_be_ancestor(target):
            raise Declined("the target has a ring out.")
        if not problem.model.may_be_ancestor(source):
            return counted_from_ring(problem, budget)
        return ExactRestricted(source, target, budget)


@frozen
class Particles(_ForPairs):
    """Grow populations of scenarios, guided by the DCJ count, and estimate how many there are."""

    name = "particles"
    guarantee = "particles"
    counts = ("estimate",)
    priority = 20

    population: int | None = field(
        default=None,
        validator=validators.optional(validators.ge(1)),
        metadata={"help": "The particles in a population. By default a warm-up chooses."},
    )
    tabled: int = field(
        default=8,
        validator=validators.ge(0),
        metadata={"help": "Parts up to this distance are solved exactly, except the largest."},
    )

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_dcj.restricted.particles import RestrictedParticles

        if not all(map(problem.model.may_be_ancestor, problem.pair)):
            raise Declined("a ring is out.")
        return RestrictedParticles(problem.pair, self.population, self.tabled, budget, rng)


@frozen
class Branch(BranchAndBound):
    """Branch and bound: proves the optimum and finds every optimal median without a ring."""

    models = ("restricted-dcj",)

    def solver(self, genomes: Sequence[Arrangement], budget: Budget) -> Solver:
        from rearrange_dcj.restricted.medians import RestrictedSolver

        return RestrictedSolver(genomes, budget)


@frozen
class Tempered(TemperedSearch):
    """Searches for the best score without rings, then draws among the solutions with it."""

    models = ("restricted-dcj",)

    def rules(self, problem: Problem) -> "Rules":
        from rearrange_dcj.restricted.rules import LabelingRules, ScenarioRules

        return (ScenarioRules if problem.has_scenarios else LabelingRules)(problem)
