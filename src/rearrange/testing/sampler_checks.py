"""Checks of a sampler on one small problem, against exhaustive search."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from rearrange.engine.choosing import can_draw, candidates, choose
from rearrange.errors import InputError
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import by_edge
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import (
    AnyChain,
    Chain,
    Improved,
    Independent,
    Marginals,
    Sampler,
    Solutions,
)
from rearrange.testing.definitions import Exhaustive, History
from rearrange.testing.failure import CheckFailed, trying, written
from rearrange.testing.model_checks import check_scenario, sent
from rearrange.testing.uniformity import FALSE_ALARM, distinct, history, tally, uniformity

Result = TypeVar("Result")
Method = str | Sampler | None

_FEW = 40
_MOST_LISTED = 5_000
_MOST_CHAIN_SECONDS = 20


class _Truth(NamedTuple):
    score: int
    count: int  # type: ignore[assignment]
    distance: Callable[[Arrangement, Arrangement], float]
    exhaustive: Exhaustive | None
    source: str


def _truth(problem: Problem, against: Method) -> _Truth:
    if against is None:
        found = Exhaustive(problem)
        return _Truth(found.score, found.count, found.distance, found, "exhaustive search")
    sampler, trusted = _prepare(problem, against, 0, lambda _: True)
    count = trusted.count()
    if count is None:
        raise InputError(f"'{sampler.name}' has no exact count to check against.")
    return _Truth(trusted.score, count, problem.model.distance, None, f"'{sampler.name}'")


def _prepare(
    problem: Problem, sampler: Method, seed: int, suits: Callable[[Solutions], bool]
) -> tuple[Sampler, Solutions]:
    rng = np.random.default_rng(seed)
    choice = choose(problem, candidates(problem, sampler), Budget(), rng, suits)
    return choice.sampler, choice.solutions


def _settled(work: Callable[[Solutions], Result], solutions: Solutions) -> Result:
    """Start again whenever a method improves its score, as a run does."""
    while True:
        try:
            return work(solutions)
        except Improved as better:
            solutions = better.solutions


def _check_score(solutions: Solutions, truth: _Truth) -> None:
    if solutions.score != truth.score or solutions.lower_bound > truth.score:
        raise CheckFailed(
            f"The score is {solutions.score}, with the lower bound {solutions.lower_bound}, and "
            f"{truth.source} finds {truth.score}.",
            "Set `score` to the least total number of operations, and keep `lower_bound` at or "
            "below it.",
        )


def check_count(
    problem: Problem, sampler: Method = None, *, seed: int = 0, against: Method = None
) -> int:
    """The score, the count and the marginals are right, and an estimate is unbiased.

    `sampler` is by default the one that `auto` takes. `against` names a sampler to trust in place
    of exhaustive search, for larger inputs. Returns the true count.
    """
    truth = _truth(problem, against)

    def check(solutions: Solutions) -> None:
        count = solutions.count()
        if solutions.estimate_cost is not None:
            _check_estimate(solutions, truth, seed)
        elif count is None:
            raise CheckFailed(
                "There is neither a count nor an estimate.",
                "Define `count`, or define `estimate` and set `estimate_cost`, or leave the "
                "sampler's `counts` empty.",
            )
        _check_score(solutions, truth)
        if count is not None and (not isinstance(count, int) or count != truth.count):
            raise CheckFailed(
                f"The count is {count!r}, and {truth.source} finds {truth.count}.",
                "Return an int that counts each solution once. Scenarios differ when their "
                "genomes do. `Exhaustive(problem).solutions()` lists them.",
            )
        listable = truth.exhaustive and truth.count <= _MOST_LISTED
        if truth.exhaustive and listable and (marginals := solutions.marginals()):
            _check_marginals(marginals, truth.exhaustive)

    with trying(problem):
        _settled(check, _prepare(problem, sampler, seed, lambda _: True)[1])
    return truth.count


def _check_estimate(solutions: Solutions, truth: _Truth, seed: int) -> None:
    from scipy.stats import t

    one, other = (s.estimate(1, np.random.default_rng(seed)) for s in (solutions, sent(solutions)))
    if one != other:
        raise CheckFailed("One seed gives two estimates.", "Take all randomness from `rng`.")
    rng = np.random.default_rng(seed)
    repeats = int(np.clip(0.1 / (solutions.estimate_cost or 1e-6), 30, 300))
    # A heavy tail looks like bias to a t-test, but fades with effort.
    for effort in (1, 8, 64):
        estimates = np.exp([solutions.estimate(effort, rng) for _ in range(repeats)])
        margin = t.isf(FALSE_ALARM / 2, repeats - 1) * estimates.std(ddof=1) / np.sqrt(repeats)
        if abs(estimates.mean() - truth.count) <= margin + 1e-6 * truth.count:
            return
    _check_score(solutions, truth)
    raise CheckFailed(
        f"{repeats} estimates average {estimates.mean():.6g}, give or take {margin:.2g}, and "
        f"{truth.source} finds {truth.count}.",
        "Let `estimate` return the natural logarithm of a number whose mean is the count.",
    )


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
    if (
        given.keys() != true.keys()
        or not np.allclose([given[key] for key in true], list(true.values()))
        or not np.allclose(marginals.lengths, lengths / truth.count)
    ):
        raise CheckFailed(
            f"The marginals are {marginals}. Exhaustive search finds the lengths "
            f"{lengths / truth.count} and the support {true}.",
            "Correct `marginals`, or let it return None.",
        )


def check_draws(
    problem: Problem,
    sampler: Method = None,
    *,
    n: int | None = None,
    seed: int = 0,
    against: Method = None,
) -> int:
    """Draws are valid, optimal, uniform and repeatable by seed, also in a worker process.

    `n` is by default 20,000 for independent draws and 2,000 for a chain, which is thinned further
    and further before it is called biased. The rest is as for `check_count`.
    """
    truth = _truth(problem, against)

    def check(solutions: Solutions) -> None:
        chained = isinstance(solutions, Chain)
        wanted = n or (_FEW if truth.count == 1 else 2_000 if chained else 20_000)
        first = _drawn(solutions, _FEW, seed, 1)
        _check_score(solutions, truth)
        _check_valid(problem, first, _FEW, truth)
        if isinstance(solutions, Chain):
            _check_chain(problem, solutions, truth, seed)
        _check_seeds(problem, first, solutions, truth, seed)
        _check_uniform(problem, solutions, truth, wanted, seed)

    with trying(problem):
        chosen, solutions = _prepare(problem, sampler, seed, can_draw)
        if chosen.guarantee == "exact" and not isinstance(solutions, Independent):
            raise CheckFailed(
                "The sampler promises exact draws, and prepares a chain.",
                'Set `guarantee = "chain"`.',
            )
        _settled(check, solutions)
        twice = [_prepare(problem, each, seed, can_draw)[1] for each in (chosen, sent(chosen))]
        one, other = (_settled(lambda s: _drawn(s, _FEW, seed, 1), each) for each in twice)
        if tally(problem, one) != tally(problem, other):
            raise CheckFailed(
                "Preparing twice with one seed gives different draws.",
                "Take all randomness in `prepare` from its `rng`.",
            )
    return truth.count


def _drawn(solutions: Solutions, n: int, seed: int, sweeps: int, chain: int = 0) -> Draws:
    rng = np.random.default_rng(seed)
    if isinstance(solutions, Independent):
        return solutions.draw(n, rng)
    assert isinstance(solutions, Chain)
    steps = sweeps * solutions.sweep
    state = solutions.walk(solutions.start(chain, rng), n // 20 * steps, rng)
    observations = []
    for _ in range(n):
        state = solutions.walk(state, steps, rng)
        observations.append(solutions.observe(state))
    return solutions.collect(np.stack(observations), rng)


def _check_valid(problem: Problem, draws: Draws, n: int, truth: _Truth) -> None:
    if not isinstance(draws, Draws):
        raise CheckFailed(
            f"The draws come as {type(draws).__name__}.",
            "Return Draws. `Draws.of_pair(scenarios)` makes those of a pair.",
        )
    edges, operations = problem.tree.edges, draws.operations
    if (
        draws.lengths.shape != (n, len(edges))
        or (draws.labelings is not None) != bool(problem.ancestors)
        or (operations is not None) != problem.has_scenarios
        or (operations is not None and operations.shape[:3] != (n, truth.score, 2))
        or (draws.lengths.sum(axis=1) != truth.score).any()
    ):
        raise CheckFailed(
            f"The draws are not {n} solutions with {truth.score} operations each.",
            "Give Draws a row of `lengths` per draw, `labelings` if the problem has ancestors, "
            "and `operations` if it has scenarios.",
        )
    checked = set()
    for row in distinct(draws)[0]:
        ways, lengths = history(problem, draws, row), draws.lengths[row]
        labelings = draws[row : row + 1].labelings
        genomes = problem.labelled(labelings.dense()[0]) if labelings else problem.known
        for edge, way in enumerate(ways):
            if operations is not None:
                scenario = by_edge(operations[row], lengths)[edge]
                if (key := (way, scenario.tobytes())) not in checked:
                    checked.add(key)
                    check_scenario(problem.model, way, scenario)
            child, name = genomes[edge + 1], problem.tree.names[edge + 1]
            if way[-1] != child or (
                operations is None and truth.distance(way[0], child) != lengths[edge]
            ):
                raise CheckFailed(
                    f"A draw is no solution: on the edge to {name}, its {lengths[edge]} operations "
                    f"do not lead from {written(way[0])} to {written(child)}.",
                    "Let each edge run from parent to child, with their distance as its length.",
                )


def _check_chain(problem: Problem, chain: AnyChain, truth: _Truth, seed: int) -> None:
    if chain.unique and truth.count > 1:
        raise CheckFailed(
            f"The chain sets `unique`, and there are {truth.count} solutions.",
            "Set `unique` only with a proof.",
        )
    for number in (1, 2, 3):
        _check_valid(problem, _drawn(chain, 2, seed + number, 1, number), 2, truth)
    state = chain.start(0, np.random.default_rng(seed))
    there, here = [
        each.observe(each.walk(start, 3 * chain.sweep, np.random.default_rng(seed)))
        for each, start in ((sent(chain), sent(state)), (chain, state))
    ]
    if not np.array_equal(there, here):
        raise CheckFailed(
            "From one state and one seed, a worker's copy of the chain goes another way.",
            "Take all randomness from `rng`, and keep all that changes in the state.",
        )


def _check_seeds(
    problem: Problem, first: Draws, solutions: Solutions, truth: _Truth, seed: int
) -> None:
    def histories(draws: Draws) -> list[History]:
        return [history(problem, draws, row) for row in range(len(draws))]

    expected = histories(first)
    other = histories(_drawn(solutions, _FEW, seed + 1, 1))
    if any(histories(_drawn(s, _FEW, seed, 1)) != expected for s in (solutions, sent(solutions))):
        raise CheckFailed(
            "One seed gives different draws.",
            "Take all randomness from the `rng` that is handed in, not from `random`, "
            "`numpy.random`, a generator of your own or earlier calls.",
        )
    if other == expected and len(set(other)) > 1:
        raise CheckFailed(
            "Two seeds give the same draws.",
            "Take all randomness from the `rng` that is handed in.",
        )


def _check_uniform(
    problem: Problem, solutions: Solutions, truth: _Truth, n: int, seed: int
) -> None:
    sweeps = 2
    while True:
        draws = _drawn(solutions, n, seed + sweeps, sweeps)
        _check_valid(problem, draws, n, truth)
        frequencies = tally(problem, draws)
        p = uniformity(frequencies.values(), truth.count)
        if p > FALSE_ALARM:
            return
        if not isinstance(solutions, Chain):
            thinned, remedy = "", "Weigh each choice by the number of solutions that follow it."
            break
        # Correlation looks like bias, but fades with thinning.
        steps = sweeps * solutions.sweep
        if (sweeps >= 32 and 4 * n * steps * solutions.cost > _MOST_CHAIN_SECONDS) or sweeps >= 512:
            thinned = f", {steps:,} steps apart,"
            remedy = "Check the Hastings ratio, and that the chain can reach every solution."
            break
        sweeps *= 4
    (commonest, most), *_ = frequencies.most_common()
    fewest = min(frequencies.values()) if len(frequencies) == truth.count else 0
    shown = "; ".join(" -> ".join(map(written, way)) for way in commonest)
    raise CheckFailed(
        f"The draws are not uniform (p < {max(p, 1e-99):.0e}). In {n:,} draws{thinned} each of "
        f"the {truth.count:,} solutions should come about {n / truth.count:.4g} times. The rarest "
        f"came {fewest:,} times, and this one {most:,} times: {shown}",
        remedy,
    )
