"""The sampler `tempered`, where the conformance kit's random cases do not reach."""

import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chisquare

import rearrange
from rearrange import costs
from rearrange.breakpoint_graph.labelings import closure, exploration, islands, preparing
from rearrange.breakpoint_graph.labelings.library import Library
from rearrange.breakpoint_graph.labelings.search import Search
from rearrange.breakpoint_graph.labelings.weighing import Weighing
from rearrange.errors import OutOfTime
from rearrange.plugin import Arrangement, Budget, Chain, Improved, Independent, InputError, prepared
from rearrange.testing import (
    FALSE_ALARM,
    Exhaustive,
    check_count,
    check_draws,
    uniformity,
)
from rearrange_reversal.labelings import between
from tempered_cases import CASES, posed

MODELS = ["dcj", "reversal"]
LINES = (Path(__file__).parent / "cases" / "islands.jsonl").read_text().splitlines()
ISLANDS = [row for row in map(json.loads, LINES) if row["model"] in MODELS]


@pytest.fixture
def without_pools(monkeypatch):
    """As for whole mammalian genomes."""
    monkeypatch.setattr(closure, "_MOST_GENOMES", -1)


def tempered(problem, seed=0, effort=1.0):
    return prepared(problem, Budget(effort), np.random.default_rng(seed), "tempered")


def simulated(model, kind="labeling", **options):
    simulation = rearrange.simulate(model, seed=1, **options)
    return rearrange.pose(simulation.genomes, model, simulation.tree, kind), simulation


def drawn(solutions, n, steps=10):
    rng = np.random.default_rng(1)
    if isinstance(solutions, Independent):
        return solutions.draw(n, rng)
    state, seen = solutions.start(0, rng), []
    for _ in range(n):
        seen.append(solutions.observe(state := solutions.advance(state, steps, rng)))
    return solutions.collect(np.array(seen), rng)


def visits(solutions, n, steps=10):
    return Counter(labeling.tobytes() for labeling in drawn(solutions, n, steps).labelings.dense())


def assert_estimates(solutions, count, effort=1, repeats=30):
    rng = np.random.default_rng(2)
    ratios = np.exp([solutions.estimate(effort, rng) - math.log(count) for _ in range(repeats)])
    error = ratios.std(ddof=1) / math.sqrt(repeats)
    assert error < 0.15
    assert abs(ratios.mean() - 1) < 5 * error + 1e-9


@pytest.mark.parametrize("row", ISLANDS, ids=lambda row: row["name"])
def test_islands_that_lie_far_apart_are_all_found_and_weighed(row):
    tree = rearrange.parse_tree(row["tree"])
    problem = rearrange.pose(rearrange.parse_genomes(row["genomes"]), row["model"], tree)
    samples = rearrange.sample(problem, n=2000, seed=7, sampler="tempered")
    assert samples.count.at_least == round(10 ** row["log10"])
    assert not samples.count.exact
    where = {key: row["support"][key] for key in ("ancestor", "first", "second")}
    query = " and ".join(f"{key} == '{value}'" for key, value in where.items())
    (support,) = samples.to_pandas("adjacencies").query(query)["mean"]
    assert support == pytest.approx(row["support"]["mean"], abs=0.05)


@pytest.mark.parametrize("scenarios", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_the_pools_hold_every_solution_of_a_small_tree(case, scenarios):
    problem = posed(*CASES[case], scenarios)
    solutions = tempered(problem)
    assert solutions.at_least == Exhaustive(problem).count
    assert solutions.count() is None
    assert "independent searches" in solutions.remarks[0]
    assert not solutions.doubts


@pytest.mark.parametrize("scenarios", [False, True])
@pytest.mark.parametrize("case", ["dcj, rooted", "hurdles, circular"])
@pytest.mark.parametrize("pools", [True, False])
def test_solutions_on_separate_islands_are_drawn_uniformly(request, case, scenarios, pools):
    if not pools:
        request.getfixturevalue("without_pools")
    problem = posed(*CASES[case], scenarios)
    assert isinstance(tempered(problem), Independent if pools else Chain)
    assert check_count(problem, "tempered") == check_draws(problem, "tempered", n=600) > 3


@pytest.fixture
def without_switches(without_pools, monkeypatch):
    """As if every switch were too large to apply."""
    listed = Library._listed

    def exchanges_only(library):
        moves = listed(library)
        return moves._replace(schedule=moves.schedule[moves.schedule < moves.pivots])

    monkeypatch.setattr(Library, "_listed", exchanges_only)


def test_the_same_test_catches_a_chain_that_stays_on_its_island(without_switches):
    problem = posed(*CASES["hurdles, circular"])
    seen = visits(tempered(problem), 400)
    assert uniformity(seen.values(), Exhaustive(problem).count) < FALSE_ALARM


def test_islands_that_no_switch_joins_are_weighed_and_jumped_between(without_switches, monkeypatch):
    monkeypatch.setattr(islands, "_FAR", 1)
    monkeypatch.setattr(islands, "_MOST_ISLANDS", 99)
    monkeypatch.setattr(costs, "ISLANDS_BUDGET", 0.2)
    monkeypatch.setattr(exploration.Exploration, "far", exploration.Exploration.met)
    problem = posed(*CASES["hurdles, circular"])
    count, chain = Exhaustive(problem).count, tempered(problem)
    assert uniformity(visits(chain, 400, steps=30).values(), count) > FALSE_ALARM
    assert_estimates(chain, count)


def test_a_time_limit_that_cuts_the_searches_short_leaves_a_marked_result(monkeypatch):
    def expired(*_):
        raise OutOfTime("The time limit passed.")

    monkeypatch.setattr(exploration.Exploration, "_pool", expired)
    monkeypatch.setattr(preparing, "closed_pools", expired)
    problem = posed(*CASES["dcj, rooted"])
    solutions = tempered(problem)
    assert "time limit" in solutions.doubts[0]
    assert 0 < solutions.at_least <= Exhaustive(problem).count


def test_noisy_estimates_on_the_edges_leave_the_weights_exact(without_pools, monkeypatch):
    exact = Weighing.log_weight

    def noisy(weighing, edge, upper, lower, rng):
        spread = 0.8 * (upper[0] % 2)  # Unbiased, and wilder for some labelings than for others.
        return exact(weighing, edge, upper, lower, rng) + rng.normal(-(spread**2) / 2, spread)

    monkeypatch.setattr(Weighing, "log_weight", noisy)
    assert _fit_to_weights(posed(*CASES["hurdles, circular"], scenarios=True), 1000) > FALSE_ALARM


def test_that_test_catches_a_chain_that_trusts_its_approximate_weights(without_pools, monkeypatch):
    def approximate(weighing, labeling, edges, rng):
        return weighing.space.log_weights[edges]

    monkeypatch.setattr(Weighing, "log_weights", approximate)
    assert _fit_to_weights(posed(*CASES["hurdles, circular"], scenarios=True), 1000) < FALSE_ALARM


def _fit_to_weights(problem, n):
    """A p-value for the two ancestors coming as often as their scenarios say."""
    weights = Counter(
        ways[0][0].partners.tobytes() + ways[0][-1].partners.tobytes()
        for ways in Exhaustive(problem).solutions()
    )
    seen = visits(tempered(problem), n, steps=4)
    expected = [n * weight / weights.total() for weight in weights.values()]
    return chisquare([seen[labeling] for labeling in weights], expected).pvalue


def test_the_genomes_between_two_are_products_of_catalan_numbers():
    """They are the noncrossing partitions of each cycle: here two cycles of 10 adjacencies."""
    singles = " ".join(f"{block} @" for block in range(1, 21))
    rings = "1 2 3 4 5 6 7 8 9 10 @ 11 12 13 14 15 16 17 18 19 20 @"
    catalan = math.comb(20, 10) // 11
    assert tempered(posed("dcj", "(A,B);", [singles, rings])).at_least == catalan**2
    # Under another root, the ancestor between the two is sampled like any other.
    assert_estimates(tempered(posed("dcj", "((A,B));", [singles, rings])), catalan**2, effort=12)


@pytest.mark.parametrize(
    "orders",
    [
        ["1 2 $ 3 $ 4 $", "1 $ 2 $ 3 4 $"],
        ["1 2 3 $ 4 $ 5 @", "1 $ -2 4 $ 3 5 $"],
        ["1 2 3 4 $", "3 $ 1 $ -4 2 @"],
    ],
)
def test_a_root_is_uniform_among_genomes_whose_paths_exchange_ends(orders):
    problem = posed("dcj", "(A,B);", orders)
    count, solutions = Exhaustive(problem).count, tempered(problem)
    assert solutions.at_least == count
    assert uniformity(visits(solutions, 30 * count).values(), count) > FALSE_ALARM


@pytest.mark.parametrize(
    "order", ["3 2 1 5 4 $", "-3 1 -5 2 -4 @", "2 1 3 -5 -4 $", "-2 -5 3 -1 4 $"]
)
def test_a_root_is_uniform_among_the_genomes_on_shortest_reversal_paths(order):
    problem = posed("reversal", "(A,B);", [order, f"1 2 3 4 5 {order[-1]}"])
    count, solutions = rearrange.count(problem, sampler="search").count, tempered(problem)
    assert solutions.at_least == count
    assert uniformity(visits(solutions, 20 * count).values(), count) > FALSE_ALARM


def test_sifted_roots_agree_with_listed_ones(monkeypatch):
    problem, _ = simulated("reversal", blocks=9, operations=7)
    count = tempered(problem).at_least
    monkeypatch.setattr(between, "_MOST_LISTED", 1)
    monkeypatch.setattr(between, "_part", between._part.__wrapped__)
    chain = tempered(problem)
    assert count > 50
    assert_estimates(chain, count)
    assert uniformity(visits(chain, 10 * count, steps=0).values(), count) > FALSE_ALARM


@pytest.mark.parametrize("model", MODELS)
def test_a_root_between_two_genomes_may_stand_at_any_step_of_any_scenario(model):
    problem, _ = simulated(model, "tree-scenario", blocks=5, operations=4)
    assert check_count(problem, "tempered") == check_draws(problem, "tempered") > 3


@pytest.mark.parametrize("kind", ["median", "median-scenario"])
@pytest.mark.parametrize("model", MODELS)
def test_a_larger_median_is_counted_as_the_branch_and_bound_counts_it(request, model, kind):
    _, made = simulated(model, tree=rearrange.parse_tree("(A,B,C);"), blocks=16, operations=15)
    problem = rearrange.pose(made.genomes, model, problem=kind)
    count = rearrange.count(problem, sampler="branch").count
    found = tempered(problem)
    assert 1 < (1 - found.missing) * count <= found.at_least <= count
    request.getfixturevalue("without_pools")
    assert_estimates(tempered(problem), found.at_least, effort=2)


@pytest.mark.parametrize("model", MODELS)
def test_every_draw_of_the_chain_has_the_score(without_pools, model):
    problem, _ = simulated(model, leaves=7, blocks=14, operations=30)
    chain = tempered(problem)
    draws = drawn(chain, 50)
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
    problem, simulation = simulated(model, leaves=12, blocks=170, operations=100, **shape)
    solutions = tempered(problem, effort=0.05)
    assert solutions.lower_bound <= solutions.score <= simulation.history.score


def test_searches_that_disagree_are_not_called_converged():
    problem, _ = simulated("dcj", leaves=6, blocks=40, operations=200)
    samples = rearrange.sample(problem, n=20, seed=1, effort=0.002)
    assert samples.lower_bound < samples.score
    assert not samples.optimal
    assert not samples.converged
    assert any("--effort" in remark for remark in samples.remarks)


def test_a_median_takes_its_proof_from_the_branch_and_bound():
    problem = posed(*CASES["hurdles, median"])
    solutions = tempered(problem)
    assert preparing.tour_bound(problem) < solutions.lower_bound == solutions.score


@pytest.mark.parametrize("case", ["dcj, unrooted", "hurdles, circular"])
def test_a_chain_that_meets_a_better_score_starts_the_run_again(without_pools, monkeypatch, case):
    problem = posed(*CASES[case])
    chain = tempered(problem)
    rng = np.random.default_rng(0)
    state = chain.start(0, rng)
    chain._proposal._score += 1  # As if the searches had stopped one short.
    with pytest.raises(Improved) as raised:
        chain.advance(state, 1, rng)
    assert raised.value.solutions.score == Exhaustive(problem).score


def test_the_pools_improve_on_searches_that_stopped_short(monkeypatch):
    monkeypatch.setattr(
        Search, "run", lambda search, rng: setattr(search, "runs", search.runs + 99)
    )
    monkeypatch.setattr(exploration.Exploration, "_pool", lambda *_: True)
    problem, simulation = simulated("dcj", leaves=5, blocks=60, operations=10)
    assert tempered(problem).score <= simulation.history.score


@pytest.mark.parametrize("scenarios", [False, True])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("tree", ["(A,B);", "(((A),(B)),C);", "((A,B,C));", "(((A,B),(C)));"])
def test_ancestors_with_one_or_two_neighbours_are_counted(model, tree, scenarios):
    problem = posed(model, tree, ["1 2 3 $", "-2 -1 3 $", "1 3 -2 $"], scenarios)
    assert tempered(problem).at_least == Exhaustive(problem).count


def test_a_tree_that_is_hundreds_deep_is_solved():
    newick = "(" * 600 + "g0" + "".join(f",g{leaf})" for leaf in range(1, 601)) + ";"
    problem, simulation = simulated(
        "reversal", tree=rearrange.parse_tree(newick), blocks=30, operations=12
    )
    assert tempered(problem, effort=0.02).score <= simulation.history.score


def test_the_number_of_searches_is_checked():
    with pytest.raises(InputError, match="from 1 to 64"):
        rearrange.count(posed(*CASES["dcj, rooted"]), sampler="tempered", options={"searches": 0})
