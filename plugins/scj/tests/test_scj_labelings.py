"""Medians and labelings: elimination, Gibbs sampling, and the classical algorithms."""

import math
from itertools import product

import numpy as np
import pytest

import rearrange
from rearrange.plugin import Budget, InputError
from rearrange.testing import CheckFailed, check_count, check_draws
from rearrange_scj import SCJ, Exact, Gibbs, fitch, sankoff_rousseau
from rearrange_scj.labelings.components import DrawOrder
from rearrange_scj.labelings.elimination import (
    Counting,
    LogWeights,
    assignments,
    eliminate,
    marginals,
    plan,
)

COMB = "((((a,b)w,c)x,d)y,e)z;"
CASES = {
    "beyond Fitch": (COMB, "1 2 $", "1 $ 2 $", "1 2 $", "1 $ 2 $", "1 $ 2 $"),
    "conflicts": (COMB, "1 2 3 $", "1 -2 3 $", "1 2 3 $", "1 -2 3 $", "1 -3 -2 $"),
    "a tangle of conflicts": (
        "(((((a,b),c),d),e),(f,g));",
        *("1 @ 2 3 $", "1 -2 -3 @", "1 -2 -3 @", "1 3 2 @", "2 1 3 $", "1 -2 -3 @", "1 -2 -3 @"),
    ),
    "polytomies": (
        "(((a,b),(c,d),e,f),g);",
        *("1 3 2 @", "1 -2 -3 @", "1 3 2 @", "1 2 3 @", "1 2 3 @", "1 2 3 @", "1 3 2 @"),
    ),
    "nodes with one child": ("((((a)),(b,c)),((d)));", *["1 2 3 $", "1 -2 3 $"] * 2),
    "an even median": (None, *["1 2 3 4 @", "1 @ 2 @ 3 4 $"] * 2),
}


class Narrow(Exact):
    """`exact`, for a `max_width` at which it falls back to a chain."""

    guarantee = "chain"


def posed(tree, *genomes):
    text = "".join(f">{name}\n{genome}\n" for name, genome in zip("abcdefg", genomes, strict=False))
    kind = "labeling" if tree else "median"
    tree = tree and rearrange.parse_tree(tree)
    return rearrange.pose(rearrange.parse_genomes(text), "scj", tree, kind)


def prepare(problem, sampler=None, **budget):
    return (sampler or Exact()).prepare(problem, Budget(**budget), np.random.default_rng(0))


def evolved(seed, leaves=12, blocks=40, operations=150):
    made = rearrange.simulate("dcj", leaves=leaves, blocks=blocks, operations=operations, seed=seed)
    return rearrange.pose(made.genomes, "scj", made.tree)


def tangled(blocks):
    """Three unrelated genomes, so placed that their adjacencies conflict in one large component."""
    rng = np.random.default_rng(1)
    orders = [(rng.permutation(blocks) + 1) * rng.choice([-1, 1], blocks) for _ in range(3)]
    a, b, c = (" ".join(map(str, order)) + " @" for order in orders)
    own = f" {blocks + 1} @", f" {blocks + 1} $"
    genomes = [a + own[0], c + own[0], a + own[0], c + own[0], c + own[0], b + own[1], b + own[1]]
    return posed("(((((a,b),c),d),e),(f,g));", *genomes)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "sampler", [Exact(), Narrow(max_width=0), Gibbs()], ids=["exact", "fallback", "gibbs"]
)
def test_labelings_are_counted_and_uniform(case, sampler):
    problem = posed(*CASES[case])
    assert check_draws(problem, sampler) > 1
    if sampler.counts:
        check_count(problem, sampler)


def test_draws_that_lean_towards_absence_are_caught(monkeypatch):
    honest = DrawOrder.draw

    def leaning(self, n, rng):
        first, second = honest(self, n, rng), honest(self, n, rng)
        return np.where(rng.random(n) < 0.2, first & second, first)

    monkeypatch.setattr(DrawOrder, "draw", leaning)
    with pytest.raises(CheckFailed, match="uniform"):
        check_draws(posed(*CASES["conflicts"]), "exact", n=20_000)


@pytest.mark.parametrize("seed", range(10))
def test_elimination_agrees_with_listing_on_dense_formulas(seed):
    rng, size = np.random.default_rng(seed), 11
    pairs = [(v, rng.integers(v)) for v in range(1, size) for _ in range(2)]
    clauses = [[*rng.permutation(pair).tolist(), int(rng.integers(2))] for pair in pairs]
    solutions = np.array(
        [
            bits
            for bits in product((False, True), repeat=size)
            if not any(bits[u] and bits[v] == value for u, v, value in clauses)
        ]
    )
    scopes, field = plan(size, clauses, size, Budget()), rng.normal(0, 2, size)
    count, steps = eliminate(scopes, clauses, Counting(), Budget())
    assert count == len(solutions) == assignments(size, clauses, 2**size).shape[1]
    assert marginals(steps) == pytest.approx(solutions.mean(axis=0))
    log_total, steps = eliminate(scopes, clauses, LogWeights(field), Budget())
    weights = np.exp(solutions @ field)
    assert log_total == pytest.approx(math.log(weights.sum()))
    assert marginals(steps) == pytest.approx(weights @ solutions / weights.sum())


@pytest.mark.parametrize("blocks", [2, 44, 45, 46, 47, 500])
def test_the_medians_of_a_cycle_are_a_lucas_number_past_machine_integers(blocks):
    numbers = range(1, blocks + 1)
    circles = " ".join(map(str, numbers)) + " @", " ".join(f"{block} @" for block in numbers)
    lucas, following = 2, 1
    for _ in range(2 * blocks):
        lucas, following = following, lucas + following
    assert prepare(posed(None, *circles, *circles)).count() == lucas


def test_an_odd_number_of_genomes_has_one_median():
    made = rearrange.simulate("dcj", leaves=7, blocks=30, operations=40, seed=1)
    assert rearrange.count(made.genomes, "scj").count == 1


def test_a_tree_two_thousand_deep_is_labelled():
    names = [f"g{number}" for number in range(2000)]
    tree = rearrange.parse_tree("(" * 1999 + names[0] + "," + "),".join(names[1:]) + ");")
    text = "".join(f">{name}\n1 {'@' if i < 1000 else '$'}\n" for i, name in enumerate(names))
    counted = rearrange.count(rearrange.parse_genomes(text), "scj", tree=tree)
    assert (counted.score, counted.count) == (1, 1)


def test_only_the_wide_components_fall_back_and_the_result_says_so():
    problem = tangled(20)
    exact = rearrange.count(problem)
    estimated = rearrange.count(problem, sampler=Exact(max_width=1), seed=1)
    low, high = estimated.log10_interval
    assert exact.exact and not estimated.exact and estimated.count is None
    assert abs(estimated.log10 - exact.log10) < high - low
    (remark,) = prepare(problem, Exact(max_width=1)).remarks
    wide, everything = (int(word) for word in remark.split() if word.isdigit())
    assert 0 < wide < everything and "Gibbs" in remark


def test_a_component_past_the_default_budget_is_sampled_by_a_chain():
    drawn = rearrange.sample(tangled(120), n=100, seed=1)
    assert drawn.diagnostics.converged and drawn.diagnostics.chains > 1


def test_a_small_budget_makes_components_fall_back():
    problem = tangled(20)
    assert prepare(problem).count() and prepare(problem, effort=1e-5).count() is None


def test_a_negative_width_is_refused():
    with pytest.raises(InputError, match="max_width"):
        Exact(max_width=-1)


def test_gibbs_frequencies_match_the_exact_marginals_on_eight_vertebrates(shared):
    folder = shared / "data" / "amniotes"
    tree = rearrange.read_tree(folder / "vertebrates8.nwk")
    problem = rearrange.pose(rearrange.read_genomes(folder / "blocks.txt"), "scj", tree)
    exact, chain = prepare(problem).marginals(), prepare(problem, Gibbs())
    rng, n = np.random.default_rng(1), 1000
    state = chain.start(0, rng)
    states = [chain.observe(chain.advance(state, 30 * chain.sweep, rng)) for _ in range(n)]
    ancestor, x, y = exact.adjacencies.T
    seen = (chain.collect(np.array(states), rng).labelings.dense()[:, ancestor, x] == y).mean(
        axis=0
    )
    errors = (seen - exact.support) / np.sqrt(exact.support * (1 - exact.support) / n)
    assert np.abs(errors).max() < 5.5 and errors.std() < 1.2


@pytest.mark.parametrize("seed", range(5))
def test_the_canonical_labeling_is_fitch_with_absence_at_a_tied_root(seed):
    problem = evolved(seed, leaves=9, blocks=8, operations=20)
    tree = problem.tree
    leaves = {node: set(genome.adjacencies) for node, genome in problem.known.items()}
    expected = {node: set() for node in problem.ancestors}
    for adjacency in set().union(*leaves.values()):
        sets = {node: {adjacency in present} for node, present in leaves.items()}
        for node in reversed(problem.ancestors):
            left, right = (sets[child] for child in tree.children[node])
            sets[node] = left & right or left | right
        for node in problem.ancestors:
            above = node > 0 and adjacency in expected[tree.parents[node]]
            if sets[node] == {True} or (above and True in sets[node]):
                expected[node].add(adjacency)
    found = fitch({tree.names[node]: genome for node, genome in problem.genomes.items()}, tree)
    assert {name: set(SCJ().arrange(genome).adjacencies) for name, genome in found.items()} == {
        tree.names[node]: present for node, present in expected.items()
    }


def test_sankoff_rousseau_finds_the_pattern_that_fitch_misses():
    found = sankoff_rousseau(rearrange.parse_tree(COMB), ["a", "c"])
    assert found == (2, 2, {"w": 0.5, "x": 0.5, "y": 0.0, "z": 0.0})


@pytest.mark.parametrize("seed", range(8))
def test_sankoff_rousseau_agrees_with_trying_every_pattern(seed):
    tree = rearrange.parse_tree("((((a,b),c,(d)),(e,f,g,h)),((i,j),k));").named()
    rng = np.random.default_rng(seed)
    has = {leaf: rng.random() < 0.5 for leaf in tree.leaves}
    inner = [node for node in range(len(tree)) if node not in has]
    patterns = np.array(list(product((False, True), repeat=len(inner))))
    states = [has | dict(zip(inner, pattern, strict=True)) for pattern in patterns]
    scores = np.array([sum(state[u] != state[v] for u, v in tree.edges) for state in states])
    best = patterns[scores == scores.min()]
    found = sankoff_rousseau(tree, [tree.names[leaf] for leaf in has if has[leaf]])
    assert (found.score, found.patterns) == (scores.min(), len(best))
    assert list(found.support.values()) == pytest.approx(best.mean(axis=0))


def test_sankoff_rousseau_names_a_leaf_that_the_tree_lacks():
    with pytest.raises(InputError, match="no leaf named q"):
        sankoff_rousseau(rearrange.parse_tree(COMB), ["a", "q"])
