"""Scenarios on medians and trees: the exact sum, annealing, and the add-or-remove chain."""

import math

import numpy as np
import pytest
from scipy.stats import binomtest, chisquare

import rearrange
from rearrange.plugin import Budget, OverBudget
from rearrange.testing import CheckFailed, check_count, check_draws
from rearrange_scj import Annealing, Exact, Metropolis
from rearrange_scj.labelings import flipping, tilts
from scj_modes import clade, stars, tied

CASES = {
    "coupled through a fixed adjacency": (
        None,
        *("1 2 $ 3 4 $", "1 2 $ 3 4 $", "1 $ -2 -3 $ 4 $", "1 $ 2 $ 3 $ 4 $"),
    ),
    "a cycle in a median": (None, *["1 2 3 $", "1 -2 3 $"] * 2),
    "two leaves": ("(a,b);", "1 2 3 $", "1 -2 3 $"),
    "a leaf first at the root": ("(a,((b,c),d));", "1 2 3 $", "1 -2 3 $", "1 2 3 @", "1 -2 $ 3 $"),
    "two clades at the root": ("((a,b),(c,d));", *["1 2 3 $", "1 -2 3 $"] * 2),
    "three at the root": ("((a,b),(c,d),e);", *["1 2 3 $", "1 -2 3 $"] * 2, "1 $ 2 3 @"),
    "a node with one child": ("(((a),b),c);", "1 2 3 $", "1 -2 3 $", "1 $ 2 3 $"),
}


def posed(tree, *genomes):
    text = "".join(f">{name}\n{genome}\n" for name, genome in zip("abcde", genomes, strict=False))
    kind = "tree-scenario" if tree else "median-scenario"
    tree = tree and rearrange.parse_tree(tree)
    return rearrange.pose(rearrange.parse_genomes(text), "scj", tree, kind)


def prepare(problem, sampler, **budget):
    return sampler.prepare(problem, Budget(**budget), np.random.default_rng(0))


def two_modes(shared_circles):
    """Genomes a and b close some blocks that c and d leave open, and c closes one more."""

    def genome(closed):
        return " ".join(f"{b} {'@' if b in closed else '$'}" for b in range(1, shared_circles + 2))

    both = range(1, shared_circles + 1)
    return posed(None, genome(both), genome(both), genome([shared_circles + 1]), genome([]))


def weights_of_two_modes(k):
    """The scenarios of the medians that close 0, 1, ... k of the blocks."""
    f = math.factorial
    return [math.comb(k, j) * f(k - j) ** 2 * f(j + 1) * f(j) for j in range(k + 1)]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("sampler", [Exact(), Annealing(), Annealing(max_width=0)], ids=repr)
def test_scenarios_are_counted_and_uniform(case, sampler):
    problem = posed(*CASES[case])
    assert check_count(problem, sampler) == check_draws(problem, sampler, n=1500) > 1


@pytest.mark.parametrize("case", [case for case in CASES if CASES[case][0] is None])
def test_the_add_or_remove_chain_is_uniform(case):
    assert check_draws(posed(*CASES[case]), Metropolis()) > 1


def test_a_chain_that_ignores_the_order_of_cuts_and_joins_is_caught(monkeypatch):
    monkeypatch.setattr(flipping, "log_path_shares", lambda longest: np.zeros(longest + 1))
    with pytest.raises(CheckFailed, match="uniform"):
        check_draws(posed(*CASES["a cycle in a median"]), Metropolis())


def test_a_sum_over_very_many_medians_is_exact():
    assert rearrange.count(two_modes(60)).count == sum(weights_of_two_modes(60))


@pytest.mark.parametrize("sampler", ["exact", "annealing"])
def test_two_distant_modes_are_drawn_in_their_exact_proportion(sampler):
    weights = weights_of_two_modes(30)
    drawn = rearrange.sample(two_modes(30), sampler=sampler, n=600, seed=1)
    light = int((drawn.lengths["d"] < 15).sum())
    assert binomtest(light, 600, sum(weights[:15]) / sum(weights)).pvalue > 1e-4
    assert light > 0


def test_the_estimate_adds_up_distant_modes():
    genomes = [" ".join(f"{block} {end}" for block in range(1, 41)) for end in "@@$$"]
    problem = posed(None, *genomes)
    estimated = rearrange.count(problem, sampler="annealing", seed=1)
    assert estimated.log10 == pytest.approx(rearrange.count(problem).log10, abs=0.05)


def six_clades():
    tree = f"({','.join(map(clade, range(6)))});"
    return tied(tree, [(f"a{number}", f"b{number}") for number in range(6)] * 30)


def test_the_modes_of_separate_clades_multiply():
    f = math.factorial
    truth = sum(f(30) * f(j) * f(30 - j) for j in range(31)) ** 6
    assert rearrange.count(six_clades()).count == truth
    estimated = rearrange.count(six_clades(), sampler="annealing", seed=1)
    assert estimated.log10 == pytest.approx(math.log10(truth), abs=0.03)
    assert not estimated.shortfalls


@pytest.mark.parametrize("sampler", ["exact", "annealing"])
def test_every_combination_of_modes_is_drawn_as_often(sampler):
    lengths = rearrange.sample(six_clades(), sampler=sampler, n=640, seed=1).lengths
    combinations = sum((lengths[f"c{number}"] > 15) << number for number in range(6))
    assert chisquare(np.bincount(combinations, minlength=64)).pvalue > 1e-4


def test_coupled_clades_are_counted_and_drawn_as_the_exact_sum_says():
    agrees_with_the_exact_sum(stars(np.random.default_rng(2), clades=5, coupled=6), seed=1)


def test_modes_that_are_left_out_mark_the_result(monkeypatch):
    monkeypatch.setattr(tilts, "_FEWEST_MODES", 1)
    monkeypatch.setattr(tilts, "_MOST_MODES", 1)
    assert "too many" in prepare(two_modes(30), Annealing()).doubts[0]


def test_modes_in_components_too_wide_to_tilt_mark_the_result():
    problem = tied("(a,b,c,d);", [], ["ab"] * 10)
    assert not prepare(problem, Annealing()).doubts
    assert rearrange.count(problem, sampler=Annealing(max_width=0), seed=1, effort=0.1).shortfalls
    assert "too wide" in prepare(problem, Annealing(max_width=0)).doubts[0]


def test_the_add_or_remove_chain_stays_at_the_mode_where_it_starts():
    chain, rng = prepare(two_modes(30), Metropolis()), np.random.default_rng(1)
    modes = []
    for number in range(12):
        state = chain.advance(chain.start(number, rng), 2000, rng)
        seen = [chain.observe(chain.advance(state, 1000, rng)) for _ in range(30)]
        (mode,) = set((chain.collect(np.array(seen), rng).lengths[:, 3] < 15).tolist())
        modes.append(mode)
    assert set(modes) == {False, True}


@pytest.mark.parametrize("seed", range(3))
def test_annealing_agrees_with_the_exact_sum_on_simulated_trees(seed):
    made = rearrange.simulate("dcj", leaves=7, blocks=25, operations=45, seed=seed)
    problem = rearrange.pose(made.genomes, "scj", made.tree, "tree-scenario")
    agrees_with_the_exact_sum(problem, seed)


def agrees_with_the_exact_sum(problem, seed):
    exact = rearrange.count(problem, sampler="exact")
    estimated = rearrange.count(problem, sampler="annealing", seed=seed)
    low, high = estimated.log10_interval
    assert abs(estimated.log10 - exact.log10) < high - low
    first, second = (
        np.array([*rearrange.sample(problem, sampler=name, n=500, seed=seed).lengths.values()])
        for name in ("exact", "annealing")
    )
    error = np.sqrt((first.var(axis=1) + second.var(axis=1)) / 500)
    assert (np.abs(first.mean(axis=1) - second.mean(axis=1)) <= 5 * error).all()


def test_a_sum_past_the_budget_is_refused():
    with pytest.raises(OverBudget, match="too many labelings"):
        prepare(two_modes(60), Exact(), effort=1e-4)


def test_auto_anneals_the_scenarios_of_eight_vertebrates(shared):
    folder = shared / "data" / "amniotes"
    genomes = rearrange.read_genomes(folder / "blocks.txt")
    tree = rearrange.read_tree(folder / "vertebrates8.nwk")
    drawn = rearrange.sample(genomes, "scj", tree=tree, problem="tree-scenario", n=200, seed=1)
    assert drawn.diagnostics.converged
    assert set(sum(drawn.lengths.values()).tolist()) == {2117}


def test_genomes_that_differ_by_one_huge_cycle_are_refused():
    numbers = range(1, 6001)
    circles = " ".join(map(str, numbers)) + " @", " ".join(f"{block} @" for block in numbers)
    with pytest.raises(OverBudget, match="barely move"):
        rearrange.count(posed(None, *circles, *circles))
