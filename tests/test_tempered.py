"""The sampler `tempered`, where the conformance kit's random cases do not reach."""

import math
from collections import Counter

import numpy as np
import pytest

import rearrange
from rearrange.breakpoint_graph.labelings import solutions as solutions_module
from rearrange.breakpoint_graph.labelings.bound import packing_bound, tour_bound
from rearrange.breakpoint_graph.labelings.search import Found
from rearrange.breakpoint_graph.labelings.space import Space
from rearrange.discovery.registry import registry
from rearrange.plugin import Arrangement, Budget, Improved, InputError, prepared
from rearrange.testing import Exhaustive, check_count, check_draws, small_problems, uniformity
from tempered_cases import CASES, SLOW, posed

MODELS = ["dcj", "reversal"]
FALSE_ALARM = 1e-6


def tempered(problem, seed=0, effort=1.0):
    return prepared(problem, Budget(effort), np.random.default_rng(seed), "tempered")


def rules_of(problem):
    return registry().sampler("tempered", problem).rules(problem)


def simulated(model, kind="labeling", **options):
    simulation = rearrange.simulate(model, seed=1, **options)
    return rearrange.pose(simulation.genomes, model, simulation.tree, kind), simulation


def visits(chain, looks, gap, **settings):
    """How often the chain is at each labeling."""
    rng = np.random.default_rng(1)
    state = chain.start(0, rng)
    for name, value in settings.items():
        state.walk.now[name] = value
    return Counter(chain.observe(chain.advance(state, gap, rng)).tobytes() for _ in range(looks))


def assert_estimates(solutions, count, effort, repeats=30):
    rng = np.random.default_rng(2)
    ratios = np.exp([solutions.estimate(effort, rng) - math.log(count) for _ in range(repeats)])
    error = ratios.std(ddof=1) / math.sqrt(repeats)
    assert error < 0.2
    assert abs(ratios.mean() - 1) < 5 * error


@pytest.mark.parametrize("case", [case for case in CASES if case != SLOW])
def test_labelings_on_separate_islands_are_drawn_uniformly(case):
    problem = posed(*CASES[case])
    count = check_count(problem, "tempered")
    assert uniformity(visits(tempered(problem), 400, 40).values(), count) > FALSE_ALARM


@pytest.mark.parametrize("flaw", [{"cold": 1}, {"searching": True}, {"pull": 0.3}], ids=str)
def test_the_same_test_catches_a_chain_that_stays_cold_or_skips_its_corrections(flaw):
    problem = posed(*CASES["hurdles, circular"])
    seen = visits(tempered(problem), 400, 40, **flaw)
    assert uniformity(seen.values(), Exhaustive(problem).count) < FALSE_ALARM


@pytest.mark.parametrize("case", ["dcj, rooted", "hurdles, circular"])
def test_scenarios_on_separate_islands_are_drawn_uniformly(case):
    problem = posed(*CASES[case], scenarios=True)
    check_count(problem, "tempered")
    assert check_draws(problem, "tempered", n=600) > 50


def test_noisy_estimates_on_the_edges_leave_the_weights_exact(monkeypatch):
    from scipy.stats import chisquare

    problem = posed(*CASES["hurdles, circular"], scenarios=True)
    chain = tempered(problem)
    exact = chain._log_scenarios

    def noisy(rows, rng):
        spread = 0.8 * (rows[0, 0] % 2)  # Unbiased, and wilder for some labelings than for others.
        return exact(rows, rng) + rng.normal(-(spread**2) / 2, spread)

    monkeypatch.setattr(chain, "_log_scenarios", noisy)
    weights = Counter(
        ways[0][0].partners.tobytes() + ways[0][-1].partners.tobytes()
        for ways in Exhaustive(problem).solutions()
    )
    seen = visits(chain, 300, 8)
    expected = [300 * weight / weights.total() for weight in weights.values()]
    assert chisquare([seen[labeling] for labeling in weights], expected).pvalue > FALSE_ALARM


def test_the_genomes_between_two_are_estimated_as_products_of_catalan_numbers():
    """They are the noncrossing partitions of each cycle: here two cycles of 10 adjacencies."""
    singles = " ".join(f"{block} @" for block in range(1, 21))
    rings = "1 2 3 4 5 6 7 8 9 10 @ 11 12 13 14 15 16 17 18 19 20 @"
    solutions = tempered(posed("dcj", "(A,B);", [singles, rings]))
    assert_estimates(solutions, (math.comb(20, 10) // 11) ** 2, effort=4)


@pytest.mark.parametrize("model", MODELS)
def test_a_root_between_two_genomes_may_stand_at_any_step_of_any_scenario(model):
    problem, _ = simulated(model, "tree-scenario", blocks=5, operations=4)
    assert check_count(problem, "tempered") == check_draws(problem, "tempered") > 3


@pytest.mark.parametrize("model", MODELS)
def test_scenarios_of_a_larger_median_are_estimated_as_the_branch_and_bound_counts_them(model):
    _, made = simulated(model, tree=rearrange.parse_tree("(A,B,C);"), blocks=16, operations=15)
    problem = rearrange.pose(made.genomes, model, problem="median-scenario")
    assert prepared(problem.without_scenarios(), Budget(), np.random.default_rng(0)).count() > 1
    assert_estimates(tempered(problem), rearrange.count(problem, sampler="branch").count, effort=2)


@pytest.mark.parametrize("model", MODELS)
def test_the_chain_keeps_track_of_the_score(model):
    problem, _ = simulated(model, leaves=7, blocks=12, operations=40)
    chain = tempered(problem, effort=0.02)
    rng = np.random.default_rng(0)
    state = chain.start(5, rng)
    state.walk.now["content"] = True
    looks = np.array([chain.observe(chain.advance(state, 20, rng)) for _ in range(50)])
    draws = chain.collect(looks, rng)
    assert set(draws.lengths.sum(axis=1)) == {chain.score}
    assert len(np.unique(draws.labelings.values, axis=0)) > 1
    if model == "reversal":
        ancestors = np.concatenate(draws.labelings.dense())
        assert all(len(Arrangement(row).chromosomes) == 1 for row in ancestors)


@pytest.mark.parametrize(
    ("model", "shape"),
    [("dcj", {"chromosomes": 5}), ("reversal", {"circular": True}), ("reversal", {})],
)
def test_the_search_is_never_worse_than_the_true_history(model, shape):
    problem, simulation = simulated(model, leaves=12, blocks=170, operations=160, **shape)
    solutions = tempered(problem, effort=0.05)
    assert tour_bound(problem) <= solutions.lower_bound <= solutions.score
    assert solutions.score <= simulation.history.score


@pytest.mark.parametrize("model", MODELS)
def test_the_bound_never_passes_the_optimum_and_often_beats_the_tour(model):
    problems = [posed(*case) for case in CASES.values() if case[0] == model]
    gains = 0
    for problem in problems + small_problems(model, "labeling", 12, seed=3):
        rng = np.random.default_rng(0)
        bound = packing_bound(problem, rules_of(problem).medians, 99, Budget(), rng)
        assert tour_bound(problem) <= bound <= Exhaustive(problem).score
        gains += bound > tour_bound(problem)
    assert gains


def test_a_score_without_a_proof_is_not_called_optimal():
    problem, _ = simulated("dcj", leaves=6, blocks=12, operations=60)
    samples = rearrange.sample(problem, n=20, seed=1, effort=0.01)
    assert samples.lower_bound < samples.score
    assert not samples.optimal


def test_a_median_takes_its_proof_from_the_branch_and_bound():
    problem = posed(*CASES["hurdles, median"])
    solutions = tempered(problem)
    assert tour_bound(problem) < solutions.lower_bound == solutions.score


def poorly_started(problem):
    """A chain at the labeling that copies one leaf everywhere, before it has met a better one."""
    rules = rules_of(problem)
    at = problem.labelled([problem.known[problem.tree.leaves[0]].partners] * len(problem.ancestors))
    labeling = rules.rows(np.array([at[node].partners for node in range(len(problem.tree))]))
    found = Found([labeling], 0, resumed=99)
    chain = solutions_module.solutions_of(problem, rules, found, np.random.default_rng(0))
    assert chain.score == Space.of(problem, rules).walk_at(labeling).now["score"]
    return chain


@pytest.mark.parametrize("case", ["dcj, unrooted", "hurdles, linear"])
def test_a_chain_that_meets_a_better_score_starts_the_run_again(case):
    problem = posed(*CASES[case])
    chain = poorly_started(problem)
    assert "had not settled" in chain.remarks[0]
    chain.found = chain.found._replace(resumed=0)
    with pytest.raises(Improved) as raised:
        visits(chain, 100, 10)
    assert chain.score > raised.value.solutions.score == Exhaustive(problem).score


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("tree", ["(A,B);", "(((A),(B)),C);", "((A,B,C));", "(((A,B),(C)));"])
def test_ancestors_with_one_or_two_neighbours_are_counted(model, tree):
    assert check_count(posed(model, tree, ["1 2 3 $", "-2 -1 3 $", "1 3 -2 $"]), "tempered")


def test_a_tree_that_is_hundreds_deep_is_solved():
    newick = "(" * 600 + "g0" + "".join(f",g{leaf})" for leaf in range(1, 601)) + ";"
    problem, simulation = simulated(
        "reversal", tree=rearrange.parse_tree(newick), blocks=30, operations=12
    )
    assert tempered(problem, effort=0.02).score <= simulation.history.score


def test_the_search_starts_from_leaves_when_the_simpler_model_is_not_installed(monkeypatch):
    problem = posed(*CASES["dcj, rooted"])
    monkeypatch.setattr(type(rules_of(problem)), "starts_from", "absent")
    assert tempered(problem).score == Exhaustive(problem).score


def test_the_number_of_searches_is_checked():
    with pytest.raises(InputError, match="from 1 to 64"):
        rearrange.count(posed(*CASES["dcj, rooted"]), sampler="tempered", options={"searches": 0})
