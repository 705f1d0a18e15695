"""The sampler that serves medians alone. The others treat a median as a labeling of a star."""

from attrs import frozen

from rearrange.plugin import Budget, Problem, Random, Sampler, Solutions
from rearrange_scj.labelings.parsimony import optimal_labelings
from rearrange_scj.labelings.rooting import PinnedRoot


@frozen
class Metropolis(Sampler):
    """The chain of Miklós and Smith that adds or removes one adjacency; it can mix torpidly."""

    name = "metropolis"
    models = ("scj",)
    problems = ("median-scenario",)
    guarantee = "chain"

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_scj.labelings.flip_chain import FlipChain

        optimal = optimal_labelings(problem.tree, problem.known, budget)
        return FlipChain(PinnedRoot.as_written(optimal), budget)
