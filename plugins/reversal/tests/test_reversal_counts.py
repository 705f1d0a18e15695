import json
import math
from pathlib import Path

import numpy as np
import pytest

import rearrange
from rearrange.plugin import Budget, OverBudget, prepared
from rearrange.testing import check_count
from rearrange_reversal.pairwise import Particles

FORTRESS = "2 4 3 5 1 6 8 10 9 11 7 12 14 16 15 17 13"


def exact(problem, budget=None):
    return prepared(problem, budget or Budget(), np.random.default_rng(0), "exact").count()


def test_counts_by_parts_equal_a_search_of_the_whole(to_identity, nested):
    rng = np.random.default_rng(1)
    for case in range(12):
        problem = to_identity(nested(2, rng, [2, 1]), circular=case % 2)
        if problem.model.distance(*problem.pair) <= 8:
            check_count(problem, "exact", against="search")


def test_a_count_is_the_sum_over_the_first_steps(to_identity, nested):
    rng, checked = np.random.default_rng(2), 0
    while checked < 40:
        problem = to_identity(nested(rng.integers(3, 6), rng))
        source, target = problem.pair
        if 5 < problem.model.distance(source, target) <= 12:
            steps = problem.model.steps(source, target).tolist()
            after = [exact(problem.edge(source.rejoined(*step), target)) for step in steps]
            assert exact(problem) == sum(after), source
            checked += 1


def test_long_rows_of_shared_adjacencies_inside_hurdles_are_counted_exactly(to_identity):
    def two_transpositions(length):
        first = [*range(2, length + 2), 1]
        return to_identity([*first, length + 2, *(block + length + 2 for block in first)])

    # A merge cuts one gap in each hurdle, so the count is quadratic in the length of the rows.
    a, b, c = (check_count(two_transpositions(n), "exact", against="search") for n in (1, 2, 3))
    assert exact(two_transpositions(1001)) == a + 1000 * (b - a) + 499_500 * (c - 2 * b + a)


def test_counts_do_not_overflow(to_identity):
    # One reversal crosses 29 nested ones, so a single part holds them all.
    order = list(range(1, 63))
    for begin, end in [*((30 - reach, 30 + reach) for reach in range(1, 30)), (30, 61)]:
        order[begin:end] = [-block for block in reversed(order[begin:end])]
    problem = to_identity(order)
    source, target = problem.pair
    steps = problem.model.steps(source, target).tolist()
    count = exact(problem)
    assert count == sum(exact(problem.edge(source.rejoined(*step), target)) for step in steps)
    solutions = prepared(problem, Budget(), np.random.default_rng(0), "exact")
    assert list(solutions.parts.distances) == [30]
    assert count > 2**64
    assert math.log(count) == pytest.approx(solutions.log_weight + math.lgamma(31))


def test_independent_reversals_interleave_freely(to_identity):
    order = [block * (-1) ** block for block in range(1, 4001)]
    assert exact(to_identity(order)) == math.factorial(2000)


def test_a_part_past_the_budget_is_estimated(to_identity):
    problem = to_identity("-12 11 -10 6 -5 13 2 7 8 -9 14 -15 3 4 -16 1")
    with pytest.raises(OverBudget, match="--effort"):
        exact(problem, Budget(effort=1e-3))
    found = rearrange.count(problem, seed=1, effort=0.02)
    assert (found.method, found.exact) == ("particles", False)
    assert found.log10 == pytest.approx(math.log10(40_313_272_766), abs=0.05)


def test_the_table_keeps_to_its_memory(to_identity, monkeypatch):
    monkeypatch.setattr("rearrange_reversal.pairwise.exact._INSISTING_BYTES", 100_000)
    with pytest.raises(OverBudget, match="memory"):
        exact(to_identity("-12 11 -10 -1 16 -4 -3 15 -14 9 -8 -7 -2 -13 5 -6"))


@pytest.mark.parametrize(
    "order",
    [
        "-12 11 -10 6 13 -5 2 7 8 -9 3 4 1",
        "-3 1 2 4 6 5 7 -15 -13 -14 -12 -10 -11 -9 8",
        "3 4 1 2 5 6 9 10 7 8 11 -12",
        "2 4 3 5 7 6 8 1",
        FORTRESS,
    ],
)
def test_estimates_are_unbiased_even_from_tiny_populations(to_identity, order):
    problem, rng = to_identity(order), np.random.default_rng(3)
    solutions = prepared(problem, Budget(), rng, Particles(population=8))
    ratios = np.exp([solutions.estimate(1, rng) for _ in range(1500)]) / exact(problem)
    error = ratios.std() / math.sqrt(len(ratios))
    assert abs(ratios.mean() - 1) < 4.5 * error < 0.35


def test_estimates_agree_with_long_runs():
    for line in (
        (Path(__file__).parents[3] / "tests/cases/estimates.jsonl").read_text().splitlines()
    ):
        case = json.loads(line)
        genomes = rearrange.parse_genomes(case["genomes"])
        found = rearrange.count(genomes, "reversal", seed=1, precision=0.08)
        low, high = found.log10_interval
        error = math.hypot((high - low) / 4, case["standard_error"])
        assert (found.score, found.shortfalls) == (case["score"], ())
        assert abs(found.log10 - case["log10"]) < 4 * error < 0.25
