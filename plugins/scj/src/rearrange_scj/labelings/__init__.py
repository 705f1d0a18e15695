"""The samplers for trees, of which stars and single edges are cases. Compiled code loads late."""

import numpy as np
from attrs import Attribute, field, frozen

from rearrange.plugin import Budget, InputError, Problem, Random, Sampler, Solutions
from rearrange_scj.labelings.changes import CONSTANTS
from rearrange_scj.labelings.components import MAX_WIDTH, EliminationPlan
from rearrange_scj.labelings.exact import Eliminated
from rearrange_scj.labelings.parsimony import adjacency_codes, optimal_labelings
from rearrange_scj.labelings.rooting import PinnedRoot
from rearrange_scj.pairwise.exact import PairScenarios


@frozen
class _Eliminating(Sampler):
    models = ("scj",)

    max_width: int = field(
        default=MAX_WIDTH,
        metadata={"help": "The widest component to eliminate, if the budget allows it too."},
    )

    @max_width.validator
    def _is_a_width(self, _: "Attribute[int]", value: int) -> None:
        if not isinstance(value, int) or not 0 <= value <= MAX_WIDTH:
            raise InputError(f"max_width is a whole number from 0 to {MAX_WIDTH}, not {value!r}.")


@frozen
class Exact(_Eliminating):
    """Exact counts and independent draws, by variable elimination and zigzag numbers."""

    name = "exact"
    problems = ("pairwise", "median", "median-scenario", "labeling", "tree-scenario")
    guarantee = "exact"
    counts = ("exact", "estimate")
    priority = 100

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        if problem.kind == "pairwise":
            return PairScenarios(*problem.pair)
        optimal = optimal_labelings(problem.tree, problem.known, budget)
        if problem.has_scenarios:
            from rearrange_scj.labelings.summing import Summed

            return Summed(PinnedRoot.of(optimal, problem.tree), budget)
        plan = EliminationPlan(optimal.choices, budget, self.max_width)
        if not plan.wide:
            return Eliminated(optimal, plan.uniform(budget))
        from rearrange_scj.labelings.gibbs import PartlyEliminated, WideComponents

        return PartlyEliminated(
            optimal, WideComponents(optimal.choices, plan.wide), plan.uniform(budget)
        )


@frozen
class Gibbs(Sampler):
    """The Gibbs sampler of Miklós and Smith: redraw where one adjacency is present."""

    name = "gibbs"
    models = ("scj",)
    problems = ("median", "labeling")
    guarantee = "chain"

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_scj.labelings.gibbs import GibbsChain, WideComponents

        optimal = optimal_labelings(problem.tree, problem.known, budget)
        codes = np.sort(np.concatenate([*map(adjacency_codes, problem.known.values())]))
        adjacencies = int(np.count_nonzero(np.diff(codes, prepend=-1)))
        everything = WideComponents(optimal.choices, [np.arange(CONSTANTS, optimal.choices.size)])
        return GibbsChain(optimal, everything, adjacencies)


@frozen
class Annealing(_Eliminating):
    """A chain and a count estimate, by annealing from exactly drawn, tilted labelings."""

    name = "annealing"
    problems = ("median-scenario", "tree-scenario")
    guarantee = "chain"
    counts = ("estimate",)
    priority = 20

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        from rearrange_scj.labelings.annealing import Annealed

        pinned = PinnedRoot.of(optimal_labelings(problem.tree, problem.known, budget), problem.tree)
        return Annealed(
            pinned, EliminationPlan(pinned.choices, budget, self.max_width), budget, rng
        )
