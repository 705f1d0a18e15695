"""The solutions of a tree with known ancestors: one solution from each of its independent parts.

Scores and bounds add. Counts multiply, and so do independent unbiased estimates. The parts that
need chains walk side by side, and the others are drawn afresh for every draw.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Random
from rearrange.engine.parts import Part, joined
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Improved, Independent, Marginals, Solutions


class Settled(Independent):
    """The one solution of a part that leaves no choice."""

    def __init__(self, part: Problem, has_scenarios: bool) -> None:
        first, *others = part.known.values()
        self.score = part.model.distance(first, others[0]) if others else 0
        self.cost = costs.LOOKUP
        self._lengths = np.full((1, len(part.tree) - 1), self.score, np.int32)
        self._base = np.tile(first.partners, (len(part.ancestors), 1))
        self._operations = np.zeros((0, 2, 1, 2), np.int32) if has_scenarios else None

    @staticmethod
    def takes(part: Problem, has_scenarios: bool) -> bool:
        """Whether the genomes are all equal, or only the length of one edge is asked for."""
        return len(set(part.known.values())) == 1 or not (has_scenarios or part.ancestors)

    def count(self) -> int:
        return 1

    def draw(self, n: int, rng: Random) -> Draws:
        same = Labelings(self._base, np.zeros(0, np.int64), np.zeros((n, 0), np.int32))
        return Draws(self._lengths.repeat(n, axis=0), same, self._operations)

    def marginals(self) -> Marginals:
        return _certain(self._lengths[0])


def _certain(lengths: Array) -> Marginals:
    return Marginals(lengths.astype(np.float64), np.zeros((0, 3), np.int32), np.zeros(0))


def product(problem: Problem, parts: Sequence[Part], factors: Sequence[Solutions]) -> Solutions:
    """The solutions of the whole, from those of each part."""
    if all(isinstance(factor, Independent) for factor in factors):
        return _IndependentProduct(problem, parts, factors)
    if all(isinstance(factor, Independent | Chain) for factor in factors):
        return _ChainProduct(problem, parts, factors)
    return _Product(problem, parts, factors)


class _Product(Solutions):
    def __init__(
        self, problem: Problem, parts: Sequence[Part], factors: Sequence[Solutions]
    ) -> None:
        self._problem, self._parts, self._factors = problem, parts, factors
        self.score = sum(factor.score for factor in factors)
        self.cost = sum(factor.cost for factor in factors)
        self.remarks = tuple(dict.fromkeys(each for factor in factors for each in factor.remarks))
        self.doubts = tuple(dict.fromkeys(each for factor in factors for each in factor.doubts))
        self._counts = [factor.count() for factor in factors]
        inexact = [factor for factor, n in zip(factors, self._counts, strict=True) if n is None]
        if all(factor.estimate_cost is not None or factor.at_least for factor in inexact):
            self.missing = 1 - math.prod(1 - factor.missing for factor in inexact)
            if any(factor.estimate_cost is not None for factor in inexact):
                self.estimate_cost = sum(factor.estimate_cost or 0 for factor in inexact)
            if any(factor.at_least for factor in inexact):
                self.at_least = math.prod(map(self._least, range(len(factors))))

    def _least(self, index: int) -> int:
        return self._counts[index] or self._factors[index].at_least or 1

    @contextmanager
    def _at(self, index: int) -> Iterator[None]:
        """A better score in one part is a better score for the whole."""
        try:
            yield
        except Improved as better:
            factors = [*self._factors[:index], better.solutions, *self._factors[index + 1 :]]
            raise Improved(product(self._problem, self._parts, factors)) from None

    @property
    def lower_bound(self) -> int:
        return sum(factor.lower_bound for factor in self._factors)

    def count(self) -> int | None:
        return (
            None if None in self._counts else math.prod(map(self._least, range(len(self._counts))))
        )

    def estimate(self, effort: int, rng: Random) -> float:
        total = 0.0
        for index, factor in enumerate(self._factors):
            with self._at(index):
                is_known = self._counts[index] is not None or factor.estimate_cost is None
                total += math.log(self._least(index)) if is_known else factor.estimate(effort, rng)
        return total

    def marginals(self) -> Marginals | None:
        lengths, adjacencies, support = np.empty(len(self._problem.tree) - 1), [], []
        for part, factor in zip(self._parts, self._factors, strict=True):
            own = factor.marginals() if len(part.ancestors) else _certain(np.array([factor.score]))
            if own is None:
                return None
            lengths[part.edges] = own.lengths
            positions = part.ancestors[own.adjacencies[:, 0]]
            adjacencies.append(np.column_stack([positions, own.adjacencies[:, 1:]]))
            support.append(own.support)
        return Marginals(lengths, np.concatenate(adjacencies), np.concatenate(support))

    def _draws(self, n: int, observations: Array | None, rng: Random) -> Draws:
        draws = []
        for index, factor in enumerate(self._factors):
            with self._at(index):
                if isinstance(factor, Independent):
                    draws.append(factor.draw(n, rng))
                else:
                    assert isinstance(factor, Chain) and observations is not None
                    own = np.ascontiguousarray(observations[str(index)])
                    draws.append(factor.collect(own, rng))
        return joined(self._problem, self._parts, draws)


class _IndependentProduct(_Product, Independent):
    def draw(self, n: int, rng: Random) -> Draws:
        return self._draws(n, None, rng)


class _ChainProduct(_Product, Chain[dict[int, Any]]):
    """A sweep is a sweep of every part's chain. The state has theirs, by position."""

    def __init__(
        self, problem: Problem, parts: Sequence[Part], factors: Sequence[Solutions]
    ) -> None:
        super().__init__(problem, parts, factors)
        self._chains = {i: factor for i, factor in enumerate(factors) if isinstance(factor, Chain)}
        chains = self._chains.values()
        self.sweep = min(chain.sweep for chain in chains)
        self.cost = sum(chain.cost * chain.sweep for chain in chains) / self.sweep
        self.warm_up_seconds = max(chain.warm_up_seconds for chain in chains)
        self.unique = all(chain.unique for chain in chains)

    def start(self, number: int, rng: Random) -> dict[int, Any]:
        state = {}
        for index, chain in self._chains.items():
            with self._at(index):
                state[index] = chain.start(number, rng)
        return state

    def advance(self, state: dict[int, Any], steps: int, rng: Random) -> dict[int, Any]:
        for index, chain in self._chains.items():
            with self._at(index):
                state[index] = chain.walk(state[index], -(-steps * chain.sweep // self.sweep), rng)
        return state

    def observe(self, state: dict[int, Any]) -> Array:
        seen = {str(index): chain.observe(state[index]) for index, chain in self._chains.items()}
        fields = [(name, own.dtype, own.shape) for name, own in seen.items()]
        return np.array(tuple(seen.values()), fields)

    def collect(self, observations: Array, rng: Random) -> Draws:
        return self._draws(len(observations), observations, rng)
