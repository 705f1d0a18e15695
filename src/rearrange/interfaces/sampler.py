"""The interfaces of a method that counts or samples."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar, final

import numpy as np

from rearrange.arrays import Array, Floats, Ints, Random
from rearrange.interfaces.budget import Budget, current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem

State = TypeVar("State")
Guarantee = Literal["exact", "chain", "particles"]

GUARANTEES: dict[str, str] = {
    "exact": "independent",
    "chain": "a Markov chain",
    "particles": "particle populations, joined into a chain",
}
"""How draws are made, whatever their target."""


class Marginals(NamedTuple):
    """Exact expectations over all solutions."""

    lengths: Floats
    """The mean length of each edge."""
    adjacencies: Ints
    """A row (position among the ancestors, extremity, larger extremity) for each adjacency that
    some solutions have and others lack."""
    support: Floats
    """The share of solutions that have each of those adjacencies."""


class Solutions(ABC):
    """The optimal solutions of one problem, prepared for counting and drawing.

    Subclass `Independent` or `Chain` to draw, or this class to count only.
    """

    score: int
    """The fewest operations found. Under parsimony, every solution has that many."""

    cost: float = 1e-4
    """Rough seconds per draw, or per step of a chain. It sets batch sizes and work limits."""

    estimate_cost: float | None = None
    """Rough seconds for `estimate` with an effort of 1; None if there is no estimate."""

    remarks: tuple[str, ...] = ()
    """What the user should know about how this instance is solved."""

    doubts: tuple[str, ...] = ()
    """Why the method knows that it has not converged, and what to try. The result is marked."""

    at_least: int | None = None
    """How many solutions have been found, for a method that cannot prove that they are all."""

    missing: float = 0.0
    """A 95% upper bound on the share of the solutions that `at_least` or `estimate` leaves out."""

    @property
    def lower_bound(self) -> int:
        """A proved bound on the optimum. It is below `score` if that is only the best found."""
        return self.score

    def count(self) -> int | None:
        """The exact number of solutions, if this method knows it."""
        return None

    def estimate(self, effort: int, rng: Random) -> float:
        """The natural logarithm of one unbiased estimate of the number of solutions.

        The work grows in proportion to `effort`, and the variance falls. The core repeats the
        call and makes the interval.
        """
        raise NotImplementedError

    def marginals(self) -> Marginals | None:
        """Exact expectations, if this method knows them."""
        return None


class Independent(Solutions):
    """Solutions that can be drawn independently, and exactly from the target."""

    @abstractmethod
    def draw(self, n: int, rng: Random) -> Draws:
        """Make `n` draws."""


class Chain(Solutions, Generic[State]):
    """A Markov chain whose stationary distribution is the target."""

    sweep: int = 1
    """About how many steps touch every part of a solution once."""

    warm_up_seconds: float = 40
    """The nominal work, for all chains together, after which they are given up as not converged."""

    unique: bool = False
    """True if there is known to be one solution, so that the chain need not move."""

    @abstractmethod
    def start(self, number: int, rng: Random) -> State:
        """The first state of chain `number`. Different chains should start far apart."""

    @abstractmethod
    def advance(self, state: State, steps: int, rng: Random) -> State:
        """The state after some more steps. The old state may be changed and returned."""

    @abstractmethod
    def observe(self, state: State) -> Array:
        """A new array, always of one shape, with the solution that the state holds."""

    def collect(self, observations: Array, rng: Random) -> Draws:
        """Turn stacked observations into draws. By default each is a pair's scenario."""
        return Draws.of_pair(observations)

    @final
    def walk(self, state: State, steps: int, rng: Random) -> State:
        """`advance` in stretches short enough for the time limit and Ctrl-C to take effect."""
        stretch = max(1, int(0.1 / self.cost))
        for done in range(0, steps, stretch):
            current().check()
            state = self.advance(state, min(stretch, steps - done), rng)
        return state


def thinned_draws(
    chain: Chain[State], state: State, steps: Iterable[int], rng: Random
) -> tuple[State, Draws]:
    """Walk so many steps before each draw. Gives the last state, and the draws."""
    observations = []
    for thin in steps:
        state = chain.walk(state, thin, rng)
        observations.append(chain.observe(state))
    return state, chain.collect(np.stack(observations), rng)


class Improved(Exception):
    """Raised by a method that meets a better score than its own. The run starts again."""

    def __init__(self, solutions: Solutions) -> None:
        super().__init__(solutions)
        self.solutions = solutions


class Sampler(ABC):
    """A named method. Its attrs fields, if it has any, are its options."""

    name: ClassVar[str]
    problems: ClassVar[Collection[str]]
    guarantee: ClassVar[Guarantee]

    models: ClassVar[Collection[str] | None] = None
    """The names of the models that it serves; None for any."""

    counts: ClassVar[Collection[str]] = ()
    """The kinds of count that it can give: "exact", "estimate", or both."""

    priority: ClassVar[int | None] = None
    """`auto` tries samplers from the highest priority down, and never one without."""

    targets: ClassVar[Collection[str]] = ("parsimony",)
    """The names of the targets that it serves."""

    known_ancestors: ClassVar[bool] = False
    """Whether it takes trees that have a genome at an inner node. If not, then under parsimony it
    is given the parts between the known genomes."""

    weighs: ClassVar[bool] = False
    """Whether it takes a model whose operations have weights."""

    @abstractmethod
    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        """Do the work that all draws share. Raise `Declined` or `OverBudget` to pass."""

    def serves(self, model: str, problem: str) -> bool:
        """Whether this sampler is for that model and that kind of problem."""
        return problem in self.problems and (self.models is None or model in self.models)

    def takes(self, problem: Problem) -> bool:
        """Whether it serves this problem, with its target and its known ancestors."""
        return (
            self.serves(problem.model.name, problem.kind)
            and problem.target.name in self.targets
            and (self.known_ancestors or not problem.known_ancestors)
            and (self.weighs or not problem.model.is_weighted)
        )

    @final
    def applies_to(self, problem: Problem) -> bool:
        """Whether it takes this problem, or a kind that its known ancestors can cut it into."""
        return self.takes(problem) or (
            any(self.serves(problem.model.name, kind) for kind in problem.part_kinds)
            and problem.target.name in self.targets
            and (self.weighs or not problem.model.is_weighted)
        )


AnyChain = Chain[Any]
