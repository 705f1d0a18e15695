"""Check a sampler's score, count, estimates and marginals on one problem."""

import math
from collections import Counter

import numpy as np

from rearrange.errors import a_few
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Marginals, Solutions
from rearrange.results.counts import scientific
from rearrange.testing.definitions import Exhaustive
from rearrange.testing.estimates import judge_estimates
from rearrange.testing.model_checks import sent
from rearrange.testing.truth import Method, Truth, prepare, settled
from rearrange.testing.verdicts import CheckFailed, Verdict, conclusive, trying

_MOST_LISTED = 5_000


def check_count(
    problem: Problem, sampler: Method = None, *, seed: int = 0, against: Method = None
) -> int | None:
    """`judge_count`, which also raises `Inconclusive`. Returns the true count."""
    return conclusive(judge_count(problem, sampler, seed=seed, against=against)).solutions


def judge_count(
    problem: Problem,
    sampler: Method = None,
    *,
    seed: int = 0,
    against: Method = None,
    n: int = 5_000,
) -> Verdict:
    """The score, the count and the marginals are right, and an estimate is unbiased.

    `sampler` is by default the one that `auto` takes. `against` names a sampler to trust in place
    of exhaustive search. `n` limits the estimates. Raises `CheckFailed` at a fault.
    """
    with trying(problem):
        choice = prepare(problem, sampler, seed, lambda _: True)
    truth = Truth.of(problem, choice.sampler, against)
    with trying(problem):
        return settled(lambda solutions: _judged(solutions, truth, seed, n), choice)


def _judged(solutions: Solutions, truth: Truth, seed: int, n: int) -> Verdict:
    count, estimates = solutions.count(), solutions.estimate_cost is not None
    if count is None and not estimates and solutions.at_least is None:
        raise CheckFailed(
            "There is neither a count nor an estimate.",
            "Define `count`, or define `estimate` and set `estimate_cost`, or leave the "
            "sampler's `counts` empty.",
        )
    if estimates:
        one, other = (
            s.estimate(1, np.random.default_rng(seed)) for s in (solutions, sent(solutions))
        )
        if one != other:
            raise CheckFailed("One seed gives two estimates.", "Take all randomness from `rng`.")
    truth.check_score(solutions)
    if truth.count is None:
        return Verdict(math.inf, "No other method has an exact count of this input.")
    if count is not None and (not isinstance(count, int) or count != truth.count):
        raise CheckFailed(
            f"The count is {_shown(count)}, and {truth.source} finds {_shown(truth.count)}.",
            "Return an int that counts each solution once. Scenarios differ when their "
            "genomes do. `Exhaustive(problem).solutions()` lists them.",
        )
    if (solutions.at_least or 0) > truth.count:
        raise CheckFailed(
            f"`at_least` is {_shown(solutions.at_least)}, and {truth.source} finds "
            f"{_shown(truth.count)} solutions.",
            "Let `at_least` count only distinct solutions that have the score.",
        )
    if truth.exhaustive and truth.count <= _MOST_LISTED and (marginals := solutions.marginals()):
        _check_marginals(marginals, truth.exhaustive)
    if estimates:
        return judge_estimates(solutions, truth.count, seed, n)
    return Verdict(solutions=truth.count)


def _shown(count: object) -> str:
    if isinstance(count, int) and count > 10**30:
        return f"{scientific(math.log10(count))} (...{count % 10**6:06})"
    return repr(count)


def _check_marginals(marginals: Marginals, truth: Exhaustive) -> None:
    problem, lengths = truth.problem, np.zeros(len(truth.problem.tree) - 1)
    present: Counter[tuple[int, ...]] = Counter()
    for ways in truth.solutions():
        lengths += [truth.distance(way[0], way[-1]) for way in ways]
        for place, node in enumerate(problem.ancestors):
            genome = ways[node - 1][-1] if node else ways[0][0]
            present.update((place, *adjacency) for adjacency in genome.adjacencies)
    true = {key: times / truth.count for key, times in present.items() if times < truth.count}
    given = dict(zip(map(tuple, marginals.adjacencies.tolist()), marginals.support, strict=True))
    wrong = [
        f"the row {key} has the support {given.get(key)} for {true.get(key)}"
        for key in sorted(given.keys() | true.keys())
        if not math.isclose(given.get(key, -1), true.get(key, -1), abs_tol=1e-6)
    ]
    if not np.allclose(marginals.lengths, lengths / truth.count):
        wrong.insert(0, f"the lengths are {marginals.lengths} for {lengths / truth.count}")
    if wrong:
        raise CheckFailed(
            f"The marginals differ from those of exhaustive search: {a_few(wrong, 3)}.",
            "Correct `marginals`, or let it return None.",
        )
