"""Draws and likelihoods from the matrix of moves."""

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Floats, Random, log_mean
from rearrange.genomes.operations import between
from rearrange.interfaces.draws import Draws, Labelings, concatenated
from rearrange.interfaces.sampler import Chain, Independent
from rearrange.samplers.posterior.matrix import MoveMatrix, Walks
from rearrange.samplers.posterior.priors import named_rates, prior_rates, updated_rates


def _as_draws(matrix: MoveMatrix, walks: Walks, parameters: dict[str, Floats]) -> Draws:
    problem, genomes = matrix.problem, matrix.genomes
    ancestors = genomes[walks.nodes[:, list(problem.ancestors)]]
    after = genomes[matrix.neighbours[walks.sources, walks.moves]]
    return Draws(
        walks.lengths,
        Labelings.from_dense(ancestors) if problem.ancestors else None,
        between(genomes[walks.sources], after) if problem.has_scenarios else None,
        parameters,
    )


class EqualRates(Independent):
    """Exact draws, and the exact likelihood."""

    estimate_cost = costs.ESTIMATE_TASK / 20

    def __init__(self, matrix: MoveMatrix, prior_mean: float) -> None:
        self._matrix, self._pruned = matrix, matrix.pruned(prior_mean, None)
        self.score = matrix.score
        self.cost = costs.searched_draw(int(self.score + prior_mean * len(matrix.problem.tree)))

    def draw(self, n: int, rng: Random) -> Draws:
        """Make `n` draws."""
        return _as_draws(self._matrix, self._matrix.walks(self._pruned, n, rng), {})

    def estimate(self, effort: int, rng: Random) -> float:
        """The logarithm of the likelihood, without error."""
        return self._pruned.log_likelihood


class RatesByKind(Chain[tuple[Floats, Walks]]):
    """Gibbs sampling: the rates given the history, and then a whole history given the rates."""

    def __init__(self, matrix: MoveMatrix, prior_mean: float) -> None:
        self._matrix, self._prior_mean, self.score = matrix, prior_mean, matrix.score
        kinds = np.arange(len(matrix.problem.model.kinds))
        self._moves = ((matrix.kinds[..., None] == kinds) & matrix.real[..., None]).sum(axis=1)
        edges, moves = len(matrix.problem.tree) - 1, int(matrix.degrees.sum())
        self.cost = self.estimate_cost = edges * costs.pruning(moves, prior_mean)
        self.warm_up_seconds = max(self.warm_up_seconds, 4_000 * self.cost)

    def start(self, number: int, rng: Random) -> tuple[Floats, Walks]:
        """Rates from their prior."""
        return self._with_history(prior_rates(self._moves.shape[1], rng), rng)

    def advance(self, state: tuple[Floats, Walks], steps: int, rng: Random) -> tuple[Floats, Walks]:
        """The state after some more steps."""
        for _ in range(steps):
            rates, walks = state
            kinds = self._matrix.kinds[walks.sources, walks.moves]
            for _ in range(5):  # These cost next to nothing.
                rates = updated_rates(rates, kinds, self._moves[walks.sources], rng)
            state = self._with_history(rates, rng)
        return state

    def observe(self, state: tuple[Floats, Walks]) -> Array:
        """One object: the draw."""
        (rates, walks), matrix = state, self._matrix
        occur, first = self._moves.any(axis=0), next(iter(matrix.known.values()))
        kinds = [kind for kind, seen in zip(matrix.problem.model.kinds, occur, strict=True) if seen]
        named = named_rates(kinds, rates[occur], self._moves[first, occur]) if kinds else {}
        observed = np.empty(1, object)
        observed[0] = _as_draws(matrix, walks, {name: np.array([named[name]]) for name in named})
        return observed

    def collect(self, observations: Array, rng: Random) -> Draws:
        """The draws as one batch."""
        return concatenated(observations[:, 0].tolist())

    def estimate(self, effort: int, rng: Random) -> float:
        """The logarithm of the mean likelihood of some rates from their prior."""
        drawn = (prior_rates(self._moves.shape[1], rng) for _ in range(effort))
        pruned = (self._matrix.pruned(self._prior_mean, rates) for rates in drawn)
        return log_mean(np.array([each.log_likelihood for each in pruned]))

    def _with_history(self, rates: Floats, rng: Random) -> tuple[Floats, Walks]:
        return rates, self._matrix.walks(self._matrix.pruned(self._prior_mean, rates), 1, rng)
