"""The samplers of reversal scenarios between two genomes. Each loads its kernels on first use."""

from attrs import frozen

from rearrange.plugin import Budget, Problem, Random, Sampler, Solutions


@frozen
class Exact(Sampler):
    """Count by a memoised search over components, and draw independently from its table."""

    name = "exact"
    models = ("reversal",)
    problems = ("pairwise",)
    guarantee = "exact"
    counts = ("exact",)
    priority = 100

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_reversal.diagram import diagram_of
        from rearrange_reversal.exact import Tabled
        from rearrange_reversal.parts import parts_of

        return Tabled(parts_of(diagram_of(*problem.pair)), budget)
