import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from flint import fmpz

import rearrange
from rearrange.breakpoint_graph.cycles import interleaved_scenarios, log_interleaved_scenarios
from rearrange.breakpoint_graph.residues import (
    MOST_BITS,
    PRIME_BITS,
    _largest_primes,
    from_residues,
)
from rearrange.plugin import Budget, OverBudget, prepared
from rearrange.testing import check_count
from rearrange_dcj.pairwise import total_weight
from rearrange_dcj.pairwise.exchanges import exact_gain, exchanging_scenarios, gains


def u(d):
    return Fraction(d + 1) ** (d - 1) / math.factorial(d)


@cache
def r(i, j):
    """The exchanging scenarios over (i + j)!, by their first operation."""
    total = 2 * sum(u(x + y) * u(i + j - 1 - x - y) for x in range(i) for y in range(j))
    total += 2 * sum(u(y) * u(i + j - 1 - y) for y in range(j))
    total += sum((i - k + 1) * u(k - 1) * r(i - k, j) for k in range(1, i))
    total += sum((j - k) * u(k - 1) * r(i, j - k) for k in range(1, j))
    return total / (i + j)


def over_matchings(joining, cutting):
    @cache
    def rest(done, free):
        if done == len(joining):
            return math.prod(map(u, free))
        matched = (
            r(joining[done], j) * rest(done + 1, free[:k] + free[k + 1 :])
            for k, j in enumerate(free)
        )
        return u(joining[done]) * rest(done + 1, free) + sum(matched)

    return math.factorial(sum(joining) + sum(cutting)) * rest(0, tuple(sorted(cutting)))


def solved(problem, sampler="exact", effort=1):
    return prepared(problem, Budget(effort), np.random.default_rng(0), sampler)


def test_the_closed_form_for_two_paths_satisfies_their_recurrence():
    for i in range(1, 13):
        for j in range(1, 13):
            assert int(exchanging_scenarios(i, j)) == math.factorial(i + j) * r(i, j)


def test_gains_in_floats_agree_with_the_fractions():
    distances = np.array([1, 2, 3, 17, 400, 5000])
    exact = [[float(exact_gain(i, j)) for j in distances.tolist()] for i in distances.tolist()]
    np.testing.assert_allclose(gains(distances, distances), exact, rtol=1e-10)


def test_the_caps_of_two_paths_meet_at_most_one_time_in_three():
    for i in 1, 2, 3, 10, 300:
        for j in 1, 2, 3, 10, 300:
            assert 3 * exchanging_scenarios(i, j) >= 4 * interleaved_scenarios([i + j])


def test_the_logarithm_of_the_closed_form_agrees_with_it():
    distances = [0, 1, 1, 7, 300]
    exact = math.log(int(interleaved_scenarios(distances)))
    assert log_interleaved_scenarios(np.array(distances)) == pytest.approx(exact, rel=1e-13)


@pytest.mark.parametrize(
    "graph",
    [
        {"joining": [1, 2], "cutting": [1, 2]},
        {"joining": [1, 1, 1], "cutting": [1, 2]},
        {"joining": [3], "cutting": [1, 1], "odd": [1]},
        {"joining": [2], "cutting": [2], "cycles": [2]},
    ],
    ids=str,
)
def test_the_count_is_that_of_exhaustive_search(pair_with, graph):
    problem = pair_with(**graph)
    assert check_count(problem, "exact", against="search") == solved(problem).count()


@pytest.mark.parametrize("seed", range(12))
def test_the_count_is_the_plain_sum_over_matchings(pair_with, seed):
    rng = np.random.default_rng(seed)
    joining, cutting = (rng.integers(1, 3 + seed, rng.integers(1, 11)).tolist() for _ in range(2))
    assert solved(pair_with(joining, cutting)).count() == over_matchings(joining, cutting)


def test_the_count_does_not_depend_on_how_the_work_is_divided(pair_with, monkeypatch):
    joining, cutting = [1, 2, 2, 5, 9, 11], [1, 1, 3, 8, 12]
    monkeypatch.setattr(total_weight, "_TABLE_ENTRIES", 1)
    monkeypatch.setattr(total_weight, "_ENTRIES_PER_CALL", 20)
    assert solved(pair_with(joining, cutting)).count() == over_matchings(joining, cutting)


def test_hundreds_of_lone_joins_and_cuts_are_counted_exactly(pair_with):
    matchings = sum(math.comb(300, k) * math.perm(400, k) * 2**k for k in range(301))
    assert solved(pair_with([1] * 300, [1] * 400)).count() == math.factorial(700) * matchings


def test_two_very_long_paths_are_counted_exactly(pair_with):
    expected = interleaved_scenarios([3000, 2000]) + exchanging_scenarios(3000, 2000)
    assert solved(pair_with([3000], [2000])).count() == expected


@pytest.mark.parametrize("bits", [1, 22, 23, 24, 368, 369, 40_000])
def test_the_largest_number_of_a_length_is_recovered_from_its_residues(bits):
    number = fmpz(2) ** bits - 1
    assert from_residues(lambda residues, _: residues[0], [number], bits, 16) == number


def test_there_are_enough_primes_for_any_result_that_is_accepted():
    with pytest.raises(OverBudget):
        from_residues(lambda residues, _: residues[0], [fmpz(1)], MOST_BITS + 1, 16)
    for doublings in range(1, 20):
        primes = _largest_primes(doublings)
        assert len(primes) >= min(2**doublings, MOST_BITS // PRIME_BITS + 1)
        assert primes.min() > 2**PRIME_BITS
        assert all(fmpz(prime).is_prime() for prime in primes[-50:].tolist())


@pytest.mark.parametrize(
    ("joining", "cutting"),
    [
        ([], [2, 3]),
        ([1, 2, 2, 9], [1, 30, 4]),
        ([1] * 200, [1] * 200),
        ([1] * 20 + [90] * 3, [1] * 20 + [90] * 2),
        ([1, 2, 3, 4, 5] * 40, [2, 7, 20]),
    ],
)
def test_the_estimate_is_unbiased(pair_with, joining, cutting):
    problem, rng = pair_with(joining, cutting), np.random.default_rng(1)
    chain, truth = solved(problem, "matching"), math.log(solved(problem).count())
    ratios = np.exp([chain.estimate(2, rng) - truth for _ in range(400)])
    error = ratios.std() / 20
    assert error < 0.01
    assert ratios.mean() == pytest.approx(1, abs=4.5 * error + 1e-9)


def test_auto_estimates_when_the_table_is_past_its_budget(pair_with):
    problem = pair_with(range(1, 41), range(1, 41))
    with pytest.raises(OverBudget, match="40 joining and 40 cutting"):
        solved(problem)
    genomes = dict(zip("ab", problem.genomes.values(), strict=True))
    result = rearrange.count(genomes, model="dcj", seed=1)
    low, high = result.log10_interval
    assert (result.method, result.exact, result.count) == ("matching", False, None)
    assert 0 < high - low < 0.05


def test_draws_stay_exact_when_only_the_sum_is_past_its_budget(pair_with):
    solutions = solved(pair_with(range(3000, 3015), range(2000, 2015)), None)
    assert solutions.count() is None
    assert len(solutions.draw(1, np.random.default_rng(0))) == 1
