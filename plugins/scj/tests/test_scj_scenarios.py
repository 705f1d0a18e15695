"""Scenarios on medians and trees: the exact sum, annealing, and the add-or-remove chain."""

import math

import numpy as np
import pytest
from scipy.stats import binomtest

import rearrange
from rearrange.plugin import Budget, OverBudget
from rearrange.testing import CheckFailed, check_count, check_draws
from rearrange_scj import Annealing, Exact, Metropolis
from rearrange_scj.labelings import flipping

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


def two_peaks(shared_circles):
    """Genomes a and b close some blocks that c and d leave open, and c closes one more."""

    def genome(closed):
        return " ".join(f"{b} {'@' if b in closed else '$'}" for b in range(1, shared_circles + 2))

    both = range(1, shared_circles + 1)
    return posed(None, genome(both), genome(both), genome([shared_circles + 1]), genome([]))


def weights_of_two_peaks(k):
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
    assert rearrange.count(two_peaks(60)).count == sum(weights_of_two_peaks(60))


@pytest.mark.parametrize("sampler", ["exact", "annealing"])
def test_two_distant_peaks_are_drawn_in_their_exact_proportion(sampler):
    weights = weights_of_two_peaks(30)
    drawn = rearrange.sample(two_peaks(30), sampler=sampler, n=600, seed=1)
    light = int((drawn.lengths["d"] < 15).sum())
    assert binomtest(light, 600, sum(weights[:15]) / sum(weights)).pvalue > 1e-4
    assert light > 0


def test_the_estimate_adds_up_distant_peaks():
    genomes = [" ".join(f"{block} {end}" for block in range(1, 41)) for end in "@@$$"]
    problem = posed(None, *genomes)
    estimated = rearrange.count(problem, sampler="annealing", seed=1)
    assert estimated.log10 == pytest.approx(rearrange.count(problem).log10, abs=0.05)


def test_the_add_or_remove_chain_stays_at_the_peak_where_it_starts():
    chain, rng = prepare(two_peaks(30), Metropolis()), np.random.default_rng(1)
    peaks = []
    for number in range(12):
        state = chain.advance(chain.start(number, rng), 2000, rng)
        looks = [chain.observe(chain.advance(state, 1000, rng)) for _ in range(30)]
        (peak,) = set((chain.collect(np.array(looks), rng).lengths[:, 3] < 15).tolist())
        peaks.append(peak)
    assert set(peaks) == {False, True}


@pytest.mark.parametrize("seed", range(3))
def test_annealing_agrees_with_the_exact_sum_on_simulated_trees(seed):
    made = rearrange.simulate("dcj", leaves=7, blocks=25, operations=45, seed=seed)
    problem = rearrange.pose(made.genomes, "scj", made.tree, "tree-scenario")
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
        prepare(two_peaks(60), Exact(), effort=1e-4)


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
