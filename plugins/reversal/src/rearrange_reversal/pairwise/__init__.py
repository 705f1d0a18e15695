"""The samplers of reversal scenarios between two genomes. Each loads its kernels on first use."""

from typing import TYPE_CHECKING

from attrs import field, frozen, validators

from rearrange.plugin import Budget, Problem, Random, Sampler, Solutions, Stretches, Window

if TYPE_CHECKING:
    from rearrange_reversal.pairwise.parts import Parts


class _ForPairs(Sampler):
    models = ("reversal",)
    problems = ("pairwise",)


@frozen
class Exact(_ForPairs):
    """Count by a memoised search over components, and draw independently from its table."""

    name = "exact"
    guarantee = "exact"
    counts = ("exact",)
    priority = 100

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_reversal.pairwise.exact import Tabled

        return Tabled(_parts(problem), budget)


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
        metadata={"help": "The particles in a population. By default a pilot run chooses."},
    )
    tabled: int = field(
        default=10,
        validator=validators.ge(0),
        metadata={"help": "Parts up to this distance are solved exactly, except the largest."},
    )

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_reversal.pairwise.particles import ReversalParticles

        return ReversalParticles(_parts(problem), self.population, self.tabled, budget, rng)


@frozen
class FastWindow(Window):
    """Redraw stretches of the scenario from uniform sorting reversals (Metropolis-Hastings)."""

    models = ("reversal",)
    priority = None

    def stretches(self, problem: Problem, budget: Budget) -> Stretches:
        from rearrange_reversal.pairwise.compact import CompactPair
        from rearrange_reversal.pairwise.window import ReversalStretches

        return ReversalStretches(CompactPair.of(*problem.pair), self.width, budget)


@frozen
class Prefix(_ForPairs):
    """Parallel chains on the beginnings of scenarios, following Miklós and Darling."""

    name = "prefix"
    guarantee = "chain"

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_reversal.pairwise.compact import CompactPair
        from rearrange_reversal.pairwise.prefix import PrefixChain

        return PrefixChain(CompactPair.of(*problem.pair), budget)


@frozen
class Tempering(_ForPairs):
    """Temper from DCJ scenarios down to reversals, following Miklós and Tannier. No hurdles."""

    name = "tempering"
    guarantee = "chain"

    replicas: int | None = field(
        default=None,
        validator=validators.optional(validators.ge(2)),
        metadata={"help": "The number of temperatures. By default it grows with the distance."},
    )

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_reversal.pairwise.compact import CompactPair
        from rearrange_reversal.pairwise.tempering import TemperingChain

        return TemperingChain(CompactPair.of(*problem.pair), self.replicas, budget, rng)


def _parts(problem: Problem) -> "Parts":
    from rearrange_reversal.layout import graph_of
    from rearrange_reversal.pairwise.parts import parts_of

    return parts_of(graph_of(*problem.pair))
