"""The lower bounds on DCJ and reversal labelings, against exhaustive search."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

import rearrange
from bound_cases import bound_of, random_case, transposed_case
from rearrange.breakpoint_graph.bounds.branches import complete, reduced_bound
from rearrange.breakpoint_graph.bounds.detours import detour_bound
from rearrange.breakpoint_graph.bounds.graph import LEFT, undo
from rearrange.breakpoint_graph.bounds.packing import tour_bound
from rearrange.breakpoint_graph.bounds.search import Refutation
from rearrange.breakpoint_graph.bounds.tours import ColouredTree
from rearrange.plugin import Budget

SETS = [("dcj", 4, "linear"), ("dcj", 4, "circular"), ("reversal", 5, "linear")]
SETS += [("reversal", 6, "circular")]


def cases(model, blocks, shape, count, binary=True):
    rng = np.random.default_rng(blocks)
    made = (random_case(model, blocks, shape, rng, binary) for _ in range(count))
    return [(problem, score) for problem, score in made if score]


@pytest.mark.parametrize(("model", "blocks", "shape"), SETS)
def test_the_search_refutes_all_below_the_best_score_and_not_that(model, blocks, shape):
    above_dcj = 0
    for problem, score in cases(model, blocks, shape, 60):
        tree = ColouredTree(problem, model == "reversal")
        above_dcj += reduced_bound(tree.graph, tree.reductions, tree.components) < score
        undo(tree.graph, len(tree.graph.mates))
        search = Refutation(tree, Budget())
        assert not search.refutes(score, 100)
        assert search.refutes(score - 1, 100)
    assert above_dcj or model == "dcj"


@pytest.mark.parametrize("shape", ["linear", "circular"])
def test_the_program_on_detours_lies_between_the_tours_and_the_best_score(shape):
    seen = Counter()
    for problem, score in cases("dcj", 4, shape, 50):
        tree, rng = ColouredTree(problem, False), np.random.default_rng(0)
        tree.improve(Budget())
        triangle = -(-tree.quarters() // 4)
        bound = detour_bound(tree, 4, Budget(), rng)
        assert triangle <= bound <= score
        seen["raised"] += bound > triangle
        assert reduced_bound(tree.graph, tree.reductions, tree.components) <= score
        if tree.graph.tally[LEFT]:
            assert detour_bound(tree, 4, Budget(), rng) <= score
            assert detour_bound(tree, 4, Budget(effort=3e-4), rng) <= score
            seen["unreduced"] += 1
    assert seen["raised"] and seen["unreduced"]


@pytest.mark.parametrize(("model", "blocks", "shape"), SETS)
def test_the_bound_holds_on_polytomies_even_if_the_goal_is_too_high(model, blocks, shape):
    for problem, score in cases(model, blocks, shape, 12, binary=False):
        assert tour_bound(problem) <= bound_of(problem, score + 2) <= score


def test_no_decision_raises_what_paths_can_earn():
    """The case analysis of docs/methods/bounds.md. An end is (position along the tree, kind)."""

    def ordered(one, other):
        low, high = sorted((one, other))
        return 0 if low % 2 == high % 2 else 1 - 2 * (low % 2)

    for bonus in ordered, lambda one, other: (one ^ other) & 1:
        for a, b, c, d in product(range(8), repeat=4):
            assert 2 + bonus(a, b) + bonus(c, d) >= bonus(a, c) + bonus(b, d)
        for a, b, cap in product(range(8), range(8), (1, 3, 5)):
            assert 1 + bonus(a, b) >= bonus(a, cap) + bonus(cap + 1, b)


@pytest.mark.parametrize("model", ["dcj", "reversal"])
def test_transposed_genomes_get_the_score_of_their_median(model):
    rng = np.random.default_rng(1)
    for _ in range(15):
        problem, score = transposed_case(model, 12, rng)
        assert bound_of(problem, score + 1) == score


def test_a_hurdle_round_a_reversed_block_lists_each_adjacency_of_both_ancestors_once():
    orders = {"a": "1 2 3 4 5 6 7 8 9 @", "b": "1 5 2 -3 4 6 -7 -8 -9 @"}
    text = "".join(f">{name}{copy}\n{order}\n" for name, order in orders.items() for copy in "12")
    tree = rearrange.parse_tree("((a1,a2),(b1,b2));")
    coloured = ColouredTree(rearrange.pose(rearrange.parse_genomes(text), "reversal", tree), True)
    graph, search = coloured.graph, Refutation(coloured, Budget())
    reduced_bound(graph, coloured.reductions, coloured.components)
    complete(graph, coloured.reductions, search._relaxed, len(graph.mates))
    vertices, _ = search._obstacle()
    assert len(vertices) == 10
    assert len({*vertices, *search._relaxed.partner[vertices]}) == 20


def test_the_bound_keeps_what_it_proved_when_the_time_runs_out():
    made = rearrange.simulate("dcj", leaves=8, blocks=60, operations=150, seed=1)
    problem = rearrange.pose(made.genomes, "dcj", made.tree)
    assert tour_bound(problem) < bound_of(problem, 150, Budget(deadline=0)) < 150
