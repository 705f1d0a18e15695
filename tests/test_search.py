"""The general search: exact from a model's moves alone, and quick to refuse."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import rearrange
from rearrange.errors import OutOfTime
from rearrange.interfaces.problem import PROBLEMS
from rearrange.plugin import Arrangement, Budget, InputError, OverBudget
from rearrange.samplers.exhaustive import Search
from rearrange.testing import Exhaustive, check_count, check_distance, checks, small_problems, tally
from toy_models import CutsAndJoins, MeasuredCutsAndJoins, Pancakes

PANCAKES = Pancakes()


def searched(text, model, budget=None, tree=None, problem=None):
    posed = rearrange.pose(
        rearrange.parse_genomes(text), model, tree and rearrange.parse_tree(tree), problem
    )
    return Search().prepare(posed, budget or Budget(), np.random.default_rng(0))


def cut_at(blocks, *places):
    return " ".join(f"{b} $" if b in places else str(b) for b in range(1, blocks + 1))


@pytest.mark.parametrize("check", checks(PANCAKES), ids=str)
def test_a_model_with_moves_alone_gets_all_five_problems(check):
    check()


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize(
    "model", [CutsAndJoins(), MeasuredCutsAndJoins()], ids=["moves", "distance"]
)
def test_counts_equal_exhaustive_search(model, kind):
    counts = [check_count(problem, "search") for problem in small_problems(model, kind, 20, seed=5)]
    assert max(counts) > 1


def test_reference_medians_and_trees_are_within_the_usual_budget():
    rows = map(json.loads, (Path(__file__).parent / "cases/counts.jsonl").read_text().splitlines())
    rows = [row for row in rows if row["model"] != "scj" and row["problem"] != "pairwise"]
    assert rows
    for row in rows:
        found = searched(row["genomes"], row["model"], tree=row["tree"], problem=row["problem"])
        assert (found.score, found.count()) == (row["score"], int(row["count"]))


def test_the_searched_distance_is_that_of_the_definition_whatever_was_asked_before():
    check_distance(PANCAKES)
    for problem in small_problems(PANCAKES, "pairwise"):
        assert Pancakes().distance(*problem.pair) == Exhaustive(problem).score


def test_the_searched_distance_gives_a_known_pancake_number():
    # Flipping every pancake in place is a hardest stack of six.
    stack = Arrangement.from_permutation([-block for block in range(1, 7)])
    assert PANCAKES.distance(stack, Arrangement.from_permutation(range(1, 7))) == 12


def test_many_blocks_are_no_obstacle_when_the_model_has_steps():
    cuts = [("A", 100), ("B", 200), ("C", 300), ("D", 400)]
    text = "".join(f">{name}\n{cut_at(2000, at, at + 10, at + 20)}\n" for name, at in cuts)
    found = searched(text, "scj", tree="((A,B),(C,D));", problem="tree-scenario")
    assert (found.score, found.count()) == (12, math.factorial(3) ** 4)
    assert found.draw(5, np.random.default_rng(0)).operations.shape[:2] == (5, 12)


def test_a_deep_tree_needs_no_recursion():
    tree = "(" * 1499 + "G0" + "".join(f",G{leaf})" for leaf in range(1, 1500)) + ";"
    text = "".join(f">G{leaf}\n1 2 {'$' if leaf < 700 else '@'}\n" for leaf in range(1500))
    found = searched(text, "dcj", tree=tree, problem="tree-scenario")
    assert (found.score, found.count()) == (1, 1)
    assert found.draw(3, np.random.default_rng(0)).lengths.sum() == 3


class Counting(CutsAndJoins):
    made = 0

    def moves(self, genome):
        for move in super().moves(genome):
            self.made += 1
            yield move


class MeasuredCounting(Counting, MeasuredCutsAndJoins):
    distance = MeasuredCutsAndJoins.distance


@pytest.mark.parametrize(("model", "blocks"), [(Counting, 100_000), (MeasuredCounting, 40)])
def test_a_large_input_is_refused_before_any_move_is_made(model, blocks):
    counting = model()
    with pytest.raises(OverBudget, match="--effort"):
        searched(f">A\n{cut_at(blocks)}\n>B\n{cut_at(blocks, *range(35))}", counting)
    assert counting.made == 0


FAR = f">A\n{cut_at(9)}\n>B\n{cut_at(9, *range(7))}"


def test_effort_sets_the_budget():
    with pytest.raises(OverBudget):
        searched(FAR, CutsAndJoins(), Budget(effort=0.001))
    assert searched(FAR, CutsAndJoins()).count() == math.factorial(6)


def test_the_time_limit_stops_the_search_and_the_searched_distance():
    with pytest.raises(OutOfTime):
        searched(FAR, CutsAndJoins(), Budget(deadline=0))
    pair = [genome.undirected for genome in rearrange.parse_genomes(FAR).values()]
    with Budget(deadline=0).in_force(), pytest.raises(OutOfTime):
        CutsAndJoins().distance(*pair)


def test_genomes_that_no_moves_connect_are_an_input_error():
    class TopOnly(Pancakes):
        def moves(self, genome):
            return [next(super().moves(genome))]

    with pytest.raises(InputError, match="No sequence of pancakes operations"):
        searched(">A\n1 2\n>B\n2 1", TopOnly())


def test_draws_do_not_depend_on_the_order_of_the_moves():
    class Reordered(CutsAndJoins):
        def moves(self, genome):
            return list(super().moves(genome))[::-1]

    problem = rearrange.pose(rearrange.parse_genomes(FAR), CutsAndJoins())
    one, other = (
        tally(problem, searched(FAR, model).draw(20, np.random.default_rng(1)))
        for model in (CutsAndJoins(), Reordered())
    )
    assert one == other
