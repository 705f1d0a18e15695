"""The samplers of the posterior, held to reference cases and to the definitions."""

import json
import math
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from scipy.special import gammaln

import rearrange
from rearrange.arrays import log_mean
from rearrange.engine.driver import unjudged_draws
from rearrange.genomes.operations import applied
from rearrange.interfaces.posterior import PosteriorSampler
from rearrange.plugin import Arrangement, Budget, Posterior, prepared
from rearrange.samplers.posterior.sampler import Matrix
from rearrange.testing import CheckFailed
from rearrange.testing.posterior_checks import check_posterior
from rearrange_dcj.posterior import DCJBridges, RestrictedBridges
from rearrange_reversal.posterior import ReversalBridges
from toy_models import Pancakes

ROWS = [json.loads(line) for line in (Path(__file__).parent / "cases/posterior.jsonl").open()]
SMALL = [row for row in ROWS if "tolerance" not in row]
MOST_ERRORS = 5


def posed(text, model, tree=None, problem=None, **options):
    genomes, tree = rearrange.parse_genomes(text), tree and rearrange.parse_tree(tree)
    return rearrange.pose(genomes, model, tree, problem, target="posterior", **options)


def of_row(row):
    options = {"prior_mean": row["prior_mean"], "sites": "blocks", "rates": "equal"}
    return posed(row["genomes"], row["model"], row["tree"], row["problem"], **options)


def drawn(problem, sampler, n, estimates=0, effort=1):
    rng = np.random.default_rng(1)
    solutions = prepared(problem, Budget(), rng, sampler)
    draws = unjudged_draws(solutions, n, rng, burn_in=30, thin=1)
    return draws, np.array([solutions.estimate(effort, rng) for _ in range(estimates)])


def mean_and_error(values):
    means = np.array([part.mean() for part in np.array_split(values, 25)])
    return means.mean(), means.std(ddof=1) / 5 + 1 / len(values)


def assert_mean(values, wanted, slack=0.0):
    mean, error = mean_and_error(values)
    assert abs(mean - wanted) < MOST_ERRORS * error + slack


def assert_likelihood(logs, wanted):
    assert logs.std() < 1
    assert abs(log_mean(logs) - wanted) < MOST_ERRORS * logs.std() / math.sqrt(len(logs))


@pytest.mark.parametrize("row", SMALL, ids=lambda row: f"{row['model']}-{row['mean_total']}")
def test_the_matrix_gives_the_reference_cases(row):
    problem = of_row(row)
    draws, (log_likelihood,) = drawn(problem, "matrix", 5000, estimates=1)
    assert log_likelihood == pytest.approx(row["log_likelihood"], abs=1e-4)
    assert_mean(draws.totals, row["mean_total"])
    for total, share in enumerate(row.get("total_shares", ())):
        assert_mean(draws.totals == total, share)
    for leaf, mean in row.get("mean_lengths", {}).items():
        assert_mean(draws.lengths[:, problem.tree.names.index(leaf) - 1], mean)


@pytest.mark.parametrize("row", ROWS[-3:], ids=lambda row: str(row["distance"]))
def test_bridges_give_the_lengths_of_40_blocks(row):
    draws, _ = drawn(of_row(row), "bridges", 500)
    assert_mean(draws.totals, row["mean_total"], slack=0.2)
    assert draws.totals.std() == pytest.approx(row["sd_total"], rel=0.3)


LINEAR = ">A\n1 2 $\n3 $\n>B\n2 -1 3 $\n>C\n3 -2 $\n1 $\n>D\n1 3 2 $\n"
CIRCLES = ">A\n1 2 3 @\n>B\n1 3 2 @\n>C\n1 -2 3 @\n>D\n1 -3 2 @\n"


@pytest.mark.parametrize(
    ("sampler", "model", "text", "tree"),
    [
        (DCJBridges(), "dcj", LINEAR, "((A,B),(C,D));"),
        (RestrictedBridges(), "restricted-dcj", LINEAR, "((A,B),C,D);"),
        (RestrictedBridges(), "restricted-dcj", CIRCLES, "(A,B,C,D);"),
        (ReversalBridges(), "reversal", CIRCLES.replace("@", "$"), "((A,B)C,D);"),
        (Matrix(), "restricted-dcj", LINEAR, "((A,B)C,D);"),
        (Matrix(), Pancakes(), CIRCLES.replace("@", "$"), "((A,B),C);"),
    ],
)
def test_a_sampler_agrees_with_the_dense_matrix(sampler, model, text, tree):
    assert check_posterior([posed(text, model, tree, "tree-scenario")], sampler).passed


class Lengthening(Matrix):
    def prepare(self, problem, budget, rng):
        longer = evolve(problem.target, prior_mean=2 * problem.target.prior_mean)
        return super().prepare(evolve(problem, target=longer), budget, rng)


def test_the_check_catches_a_wrong_prior():
    with pytest.raises(CheckFailed, match="not from the posterior"):
        check_posterior([posed(LINEAR, "dcj", "(A,B,C);")], Lengthening())


@pytest.mark.parametrize(("model", "pick"), [("dcj", "A,B,C"), ("restricted-dcj", "B,C")])
def test_both_samplers_agree_on_rates_by_kind(model, pick):
    problem = posed(LINEAR, model, pick=pick, sites="blocks", prior_mean=1)
    (one, logs), (other, plain) = (
        drawn(problem, "bridges", 500, 6, effort=4),
        drawn(problem, "matrix", 400, 200),
    )
    assert_likelihood(logs, log_mean(plain))
    assert len(other.parameters) >= 4
    columns = [
        (each.totals, *(np.log(each.parameters[name]) for name in other.parameters))
        for each in (one, other)
    ]
    for values, other_values in zip(*columns, strict=True):
        (mean, error), (wanted, its_error) = map(mean_and_error, (values, other_values))
        assert abs(mean - wanted) < MOST_ERRORS * math.hypot(error, its_error)


def refined(genome, sizes):
    """The genome with each block cut into so many."""
    firsts = np.cumsum([1, *sizes])
    order, bounds = [], [0]
    for blocks, _ in genome.chromosomes:
        for block in blocks:
            run = range(firsts[abs(block) - 1], firsts[abs(block)])
            order += run if block > 0 else [-each for each in reversed(run)]
        bounds.append(len(order))
    circular = np.array([circular for _, circular in genome.chromosomes])
    return Arrangement.from_order(np.array(order), np.array(bounds), circular, False)


def by_length(problem, weight, longest=60):
    """The weight of the scenarios of each length, where a move from g has `weight(g)`."""
    source, target = problem.pair
    reached, known, found = {source: 1.0}, {}, []
    for _ in range(longest):
        found.append(reached.get(target, 0.0))
        before, reached = reached, {}
        for genome, chance in before.items():
            if genome not in known:
                known[genome] = list(problem.model.moves(genome)), weight(genome)
            for move in known[genome][0]:
                reached[move] = reached.get(move, 0.0) + chance * known[genome][1]
    return np.array(found)


@pytest.mark.parametrize(
    ("text", "ways"),
    [(">A\n1 2 $\n3 $\n>B\n-2 3 1 $\n", 2 / 5), (">A\n1 2 3 @\n>B\n1 3 2 @\n", 6 / 3)],
)
def test_hidden_sites_count_among_the_moves(text, ways):
    problem, lengths = posed(text, "restricted-dcj", prior_mean=3, sites=6, rates="equal"), 0
    for cuts in combinations(range(1, 6), 2):
        sizes = [after - before for before, after in pairwise([0, *cuts, 6])]

        def weight(genome, sizes=sizes):
            return 0.75 / len(list(problem.model.moves(refined(genome, sizes))))

        lengths += 0.25 * ways * by_length(problem, weight)
    draws, logs = drawn(problem, "bridges", 600, 8)
    assert_mean(draws.totals, lengths @ np.arange(60) / lengths.sum())
    assert_likelihood(logs, math.log(lengths.sum()))


def test_the_number_of_sites_is_summed_over():
    problem = posed(">A\n1 2 3 4 @\n>B\n1 -3 4 2 @\n", "reversal", prior_mean=2)
    scenarios, sites = by_length(problem, lambda genome: 2 / 3, 30) / 3, np.arange(4, 10**6 + 1.0)
    prior = 1 / sites / (1 / np.arange(1, 10**6 + 1)).sum()
    hidings = prior * np.exp(gammaln(sites + 1) - gammaln(sites - 3) - gammaln(5))
    by_sites = hidings * np.polynomial.polynomial.polyval(2 / (sites * (sites - 1)), scenarios)
    draws, logs = drawn(problem, "bridges", 600, 8)
    assert_mean(np.log(draws.parameters["sites"]), by_sites @ np.log(sites) / by_sites.sum())
    assert_likelihood(logs, math.log(by_sites.sum()))


def test_equal_circles_say_nothing_of_their_sites():
    draws, logs = drawn(posed(">A\n1 2 @\n>B\n1 2 @\n", "reversal"), "bridges", 200, 6)
    assert_mean(draws.parameters["sites"] > 750, 0.5)
    assert_likelihood(logs, math.log(1 / 2))


def test_genes_and_merged_blocks_give_one_answer():
    genes = ">A\n1 2 3 4 5 6 7 8 9 $\n>B\n1 2 -7 -6 3 4 5 -9 -8 $\n"
    merged = ">A\n1 2 3 4 $\n>B\n1 -3 2 -4 $\n"
    for model in ("reversal", "dcj"):
        problem = posed(genes, model)
        (one, _), (other, _) = (drawn(each, None, 20) for each in (problem, posed(merged, model)))
        assert problem.target == Posterior(1.0)
        assert (one.totals == other.totals).all()
        assert (one.parameters["sites"] == other.parameters["sites"]).all()
        source, target = problem.pair
        assert all(applied(source, one[at : at + 1].flat) == target for at in range(20))


@pytest.mark.parametrize(
    ("sampler", "model", "text"),
    [
        (DCJBridges(), "dcj", "1 2 $\n3 $\n4 5 @"),
        (RestrictedBridges(), "restricted-dcj", "1 2 3 @"),
    ],
)
def test_operations_are_simulated_in_proportion_to_their_rates(sampler, model, text):
    problem, rng = posed(f">A\n{text}\n>B\n{text}\n", model), np.random.default_rng(1)
    model, start = problem.model, problem.pair[0]
    rates = {kind: 1.0 + at % 3 for at, kind in enumerate(model.kinds)}
    weights = {}
    for move in model.moves(start):
        operation = rearrange.plugin.along([start, move])
        weights[move] = rates[model.kinds[model.classify(start, operation[None])[0, 0]]]
    for evolve_with, n in ((type(sampler).evolve, 3000), (PosteriorSampler.evolve, 500)):
        firsts = [
            applied(start, evolve_with(sampler, model, start, 1, rates, rng)[:1]) for _ in range(n)
        ]
        expected = n * np.array([*weights.values()]) / sum(weights.values())
        seen = np.array([firsts.count(move) for move in weights])
        assert seen.sum() == n
        assert ((seen - expected) ** 2 / expected).sum() < len(seen) + 6 * math.sqrt(2 * len(seen))
