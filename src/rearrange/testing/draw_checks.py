"""Check a sampler's draws on one problem: valid, repeatable by seed, and uniform."""

import logging
import math

import numpy as np
from attrs import evolve, frozen

from rearrange.engine.choosing import Choice, can_draw
from rearrange.engine.driver import unjudged_draws
from rearrange.engine.mcmc.diagnostics import mixing
from rearrange.engine.mcmc.traces import trace_statistics
from rearrange.genomes.operations import difference
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import AnyChain, Chain, Independent, Sampler, Solutions
from rearrange.testing.agreement import agreement, summarised
from rearrange.testing.model_checks import sent
from rearrange.testing.tallies import history, numbered, unweighted
from rearrange.testing.truth import Method, Truth, exact_rival, prepare, settled
from rearrange.testing.uniformity import are_independent, detectable_bias, inflation, uniformity
from rearrange.testing.validity import check_solutions
from rearrange.testing.verdicts import (
    FALSE_ALARM,
    TOLERANCE,
    CheckFailed,
    Verdict,
    conclusive,
    trying,
)

FEW = 40
_SIZES = (1_500, 2_000, 3_000, 4_500, 7_000, 10_000, 14_000, 20_000)
"""Independent draws take the last, and a chain the first that is enough."""
_COMPARED = 4_000
_MOST_SECONDS, _MOST_SWEEPS = 20, 512


def check_draws(
    problem: Problem,
    sampler: Method = None,
    *,
    n: int | None = None,
    seed: int = 0,
    against: Method = None,
) -> int | None:
    """`judge_draws`, which also raises `Inconclusive`, or logs it if the caller has chosen `n`.
    Returns the true count, if it is known."""
    verdict = judge_draws(problem, sampler, n=n, seed=seed, against=against)
    if n is None:
        conclusive(verdict)
    elif not verdict.passed:
        logging.getLogger("rearrange").warning("%s draws are inconclusive. %s", n, verdict)
    return verdict.solutions


def judge_draws(
    problem: Problem,
    sampler: Method = None,
    *,
    n: int | None = None,
    seed: int = 0,
    against: Method = None,
) -> Verdict:
    """Draws are valid, optimal, uniform and repeatable by seed, also in a worker process.

    `n` is by default enough for a conclusive test. The rest is as for `judge_count`.
    """
    with trying(problem):
        choice = prepare(problem, sampler, seed, can_draw)
        chosen = choice.sampler
        if chosen.guarantee == "exact" and not isinstance(choice.solutions, Independent):
            raise CheckFailed(
                "The sampler promises exact draws, and prepares a chain.",
                'Set `guarantee = "chain"`.',
            )
    truth = Truth.of(problem, chosen, against)
    with trying(problem):
        verdict = settled(lambda each: _Trial(chosen, each, truth, seed).judged(n), choice)
        twice = [prepare(problem, each, seed, can_draw) for each in (chosen, sent(chosen))]
        if not _same(*(settled(lambda s: _drawn(s, FEW, seed), each) for each in twice)):
            raise CheckFailed(
                "Preparing twice with one seed gives different draws.",
                "Take all randomness in `prepare` from its `rng`.",
            )
    return evolve(verdict, solutions=truth.count)


def _drawn(solutions: Solutions, n: int, seed: int, thin: int = 1) -> Draws:
    return unjudged_draws(solutions, n, np.random.default_rng(seed), thin * (1 + n // 20), thin)


def _same(one: Draws, other: Draws) -> bool:
    return np.array_equal(trace_statistics(one), trace_statistics(other))


@frozen(eq=False)
class _Trial:
    sampler: Sampler
    solutions: Solutions
    truth: Truth
    seed: int

    @property
    def chain(self) -> AnyChain | None:
        """A chain has more to check, and its draws cost more and must be thinned."""
        return self.solutions if isinstance(self.solutions, Chain) else None

    def judged(self, n: int | None) -> Verdict:
        solutions, count = self.solutions, self.truth.count
        first = _drawn(solutions, FEW, self.seed)
        self.truth.check_score(solutions)
        check_solutions(first, FEW, solutions.score, self.truth)
        if self.chain:
            self._check_chain(self.chain)
        self._check_seeds(first)
        if count == 1:
            return Verdict()
        if solutions.doubts:
            return Verdict(math.inf, " ".join(solutions.doubts))
        enough = [
            size
            for size in _SIZES
            if count and detectable_bias(size, count, FALSE_ALARM) <= TOLERANCE
        ]
        if count and (enough or (n and self.truth.exhaustive)):
            # Weights are undone by dropping draws, so a weighted model needs many.
            takes_fewest = self.chain and not self.truth.problem.model.is_weighted
            return self._tallied(n or enough[0 if takes_fewest else -1], count)
        trusted = self.truth.trusted or exact_rival(self.truth.problem, self.sampler)
        if trusted and isinstance(trusted.solutions, Independent):
            return self._compared(n or _COMPARED, trusted)
        if count and self.truth.exhaustive:
            return self._tallied(_SIZES[-1], count)
        return Verdict(math.inf, "The draws are valid, but no exact sampler can be compared.")

    def _check_chain(self, chain: AnyChain) -> None:
        if chain.unique and (self.truth.count or 1) > 1:
            raise CheckFailed(
                "The chain sets `unique`, and there are several solutions.",
                "Set `unique` only with a proof.",
            )
        for number in (1, 2, 3):
            rng = np.random.default_rng(self.seed + number)
            seen = chain.observe(chain.walk(chain.start(number, rng), chain.sweep, rng))
            check_solutions(chain.collect(seen[None], rng), 1, chain.score, self.truth)
        state = chain.start(0, np.random.default_rng(self.seed))
        there, here = [
            each.observe(each.walk(start, 3 * chain.sweep, np.random.default_rng(self.seed)))
            for each, start in ((sent(chain), sent(state)), (chain, state))
        ]
        if not np.array_equal(there, here):
            raise CheckFailed(
                "From one state and one seed, a worker's copy of the chain goes another way.",
                "Take all randomness from `rng`, and keep all that changes in the state.",
            )

    def _check_seeds(self, first: Draws) -> None:
        other = _drawn(self.solutions, FEW, self.seed + 1)
        copies = self.solutions, sent(self.solutions)
        if not all(_same(first, _drawn(each, FEW, self.seed)) for each in copies):
            raise CheckFailed(
                "One seed gives different draws.",
                "Take all randomness from the `rng` that is handed in, not from `random`, "
                "`numpy.random`, a generator of your own or earlier calls.",
            )
        if _same(first, other) and np.ptp(trace_statistics(first), axis=0).any():
            raise CheckFailed(
                "Two seeds give the same draws.",
                "Take all randomness from the `rng` that is handed in.",
            )

    def _affordable(self) -> float:
        """How many independent draws, or sweeps of a chain, one test may take."""
        steps = self.chain.sweep if self.chain else 1
        return current().effort * _MOST_SECONDS / (steps * self.solutions.cost)

    def _tallied(self, n: int, count: int) -> Verdict:
        """Thin a chain until its draws are independent, and only then test them, once."""
        problem, chained = self.truth.problem, self.chain is not None
        sweeps, most = 2, min(_MOST_SWEEPS, self._affordable() / n)
        while True:
            draws = _drawn(self.solutions, n, self.seed + sweeps, sweeps)
            check_solutions(draws, n, self.solutions.score, self.truth)
            if problem.model.is_weighted:
                draws = unweighted(problem, draws, np.random.default_rng(self.seed))
            solutions = numbered(problem, draws)
            dependent = chained and not are_independent(solutions)
            if not dependent or 2 * sweeps > most:
                break
            sweeps = int(min(most, sweeps * min(16, 2 * inflation(solutions))))
        n, frequencies = len(draws), np.bincount(solutions)
        about = f"{n:,} draws{f', {sweeps:,} sweeps apart,' * chained} of {count:,} solutions"
        if dependent and (len(frequencies) > 1 or n < _SIZES[0]):
            return Verdict(math.inf, f"{about} are still too much alike to be tested.")
        if (p := uniformity(frequencies.tolist(), count)) > FALSE_ALARM:
            return Verdict(detectable_bias(n, count, FALSE_ALARM), f"{about} were tested.")
        commonest = history(problem, draws, int(np.argmax(solutions == frequencies.argmax())))
        steps = [difference(*way[k : k + 2]) for way in commonest for k in range(len(way) - 1)]
        raise CheckFailed(
            f"The draws are not uniform (p < {max(p, 1e-99):.0e}). In {about}, each should come "
            f"about {n / count:.4g} times. The rarest came "
            f"{frequencies.min() * (len(frequencies) == count):,} times, and this one "
            f"{frequencies.max():,} times:" + "".join(f"\n    {step}" for step in steps[:12]),
            self._remedy(),
        )

    def _compared(self, n: int, trusted: Choice) -> Verdict:
        """Among too many solutions to tally, compare statistics with a trusted sampler's."""
        problem, chained = self.truth.problem, self.chain is not None
        n = int(max(FEW, min(n, self._affordable())))
        sweeps = int(np.clip(self._affordable() / n, 1, 4))
        draws = _drawn(self.solutions, n, self.seed + 2, sweeps)
        check_solutions(draws, n, self.solutions.score, self.truth)
        efficiency = mixing(trace_statistics(draws)[None]).ess / n if chained else 1.0
        own = summarised(problem, draws, 1 if chained else None, efficiency)
        theirs = summarised(problem, _drawn(trusted.solutions, n, self.seed + 3), None, 1.0)
        differing, detectable = agreement(own, theirs, FALSE_ALARM)
        source = f"'{trusted.sampler.name}'"
        if differing and n * efficiency >= 100:
            raise CheckFailed(f"The draws disagree with {source} on {differing}.", self._remedy())
        return Verdict(detectable, f"Statistics of {n:,} draws were compared with {source}.")

    def _remedy(self) -> str:
        if self.chain:
            return "Check the Hastings ratio, and that the chain can reach every solution."
        return "Weigh each choice by the number of solutions that follow it."
