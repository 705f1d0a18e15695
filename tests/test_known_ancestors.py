"""Known ancestors cut a tree into parts, whose solutions combine into those of the whole."""

import math
from collections import Counter

import numpy as np
import pytest
from attrs import frozen

import rearrange
from enumerating import all_histories, at_nodes
from rearrange.engine import parts
from rearrange.plugin import Budget, Declined, Improved, Independent, Sampler, prepared
from rearrange.testing import CheckFailed, check_count, check_draws
from running_cli import run

ORDERS = {"a": "1 2 3", "b": "1 -2 3", "c": "2 1 3", "d": "-3 -2 1", "old": "1 -3 2", "k": "1 3 2"}
TREES = {
    "at the root": "((a,b)x,(c,d)y)old;",
    "between two unknown": "(((a,b)x,c)old,d)r;",
    "over leaves alone": "((a,b)old,c,d)r;",
    "under a root with one child": "(((a,b,c)x)old)r;",
    "beside another": "(((a,b)x)old,c)k;",
    "everywhere": "((a,b)old,c)k;",
}


def posed(tree, model, kind):
    tree = rearrange.parse_tree(tree)
    text = "".join(f">{name}\n{ORDERS[name]} $\n" for name in tree.names if name in ORDERS)
    return rearrange.pose(rearrange.parse_genomes(text), model, tree, kind)


@pytest.mark.parametrize("kind", ["labeling", "tree-scenario"])
@pytest.mark.parametrize("model", ["scj", "dcj", "restricted-dcj", "reversal"])
@pytest.mark.parametrize("where", TREES)
def test_the_count_is_that_of_exhaustive_search(where, model, kind):
    problem = posed(TREES[where], model, kind)
    assert check_count(problem) == rearrange.count(problem).count


@pytest.mark.parametrize(
    ("where", "model", "kind", "sampler"),
    [
        ("between two unknown", "dcj", "labeling", None),
        ("at the root", "reversal", "tree-scenario", None),
        ("under a root with one child", "dcj", "tree-scenario", None),
        ("everywhere", "scj", "tree-scenario", None),
        ("between two unknown", "scj", "labeling", "gibbs"),
        ("beside another", "scj", "tree-scenario", "annealing"),
        ("beside another", "dcj", "tree-scenario", "swap"),
    ],
)
def test_the_draws_are_uniform(where, model, kind, sampler):
    assert check_draws(posed(TREES[where], model, kind), sampler) > 1


def test_a_scenario_that_is_not_read_backwards_is_caught(monkeypatch):
    monkeypatch.setattr(parts.Part, "last_is_reversed", False)
    with pytest.raises(CheckFailed):
        check_draws(posed(TREES["at the root"], "reversal", "tree-scenario"))


def test_exact_marginals_combine():
    problem = posed(TREES["between two unknown"], "scj", "labeling")
    histories = [at_nodes(history) for history in all_histories(problem, most=5000)]
    held = Counter(
        (position, *adjacency)
        for at in histories
        for position, node in enumerate(problem.ancestors)
        for adjacency in at[node].adjacencies
    )
    lengths, adjacencies, support = prepared(
        problem, Budget(), np.random.default_rng(0)
    ).marginals()
    shares = {key: times / len(histories) for key, times in held.items() if times < len(histories)}
    assert dict(zip(map(tuple, adjacencies.tolist()), support, strict=True)) == pytest.approx(
        shares
    )
    distance = problem.model.distance
    means = [np.mean([distance(at[a], at[b]) for at in histories]) for a, b in problem.tree.edges]
    assert lengths == pytest.approx(means)


class Unsure(Independent):
    """Exact solutions that claim less. At first they claim a worse score, until they are drawn."""

    doubts, missing = ("Some may be missing.",), 0.5

    def __init__(self, exact, excess):
        self.exact, self.score, self.at_least = exact, exact.score + excess, exact.count()

    @property
    def lower_bound(self):
        return self.exact.score - 1

    def draw(self, n, rng):
        if self.score > self.exact.score:
            raise Improved(Unsure(self.exact, 0))
        return self.exact.draw(n, rng)


@frozen
class Doubting(Sampler):
    name, problems, guarantee, counts = "doubting", ("labeling",), "exact", ("estimate",)

    def prepare(self, problem, budget, rng):
        if len(problem.tree.leaves) > 3:
            raise Declined("too many leaves.")
        return Unsure(prepared(problem, budget, rng), 1)


def test_bounds_doubts_and_better_scores_of_the_parts_reach_the_whole():
    problem = posed(TREES["at the root"], "dcj", "labeling")
    exact = rearrange.count(problem)
    drawn = rearrange.sample(problem, sampler=Doubting(), n=20, seed=1)
    assert (drawn.score, drawn.lower_bound) == (exact.score, exact.score - 2)
    assert not drawn.converged
    counted = rearrange.count(problem, sampler=Doubting())
    assert counted.at_least == exact.count > 1
    assert counted.log10_interval == pytest.approx((exact.log10, exact.log10 + math.log10(4)))


def test_a_part_that_is_declined_is_named():
    with pytest.raises(Declined, match="branch to a"):
        rearrange.count(posed("((a,b,c)x,d)old;", "dcj", "labeling"), sampler=Doubting())


def test_estimates_of_the_parts_multiply():
    problem = posed(TREES["at the root"], "scj", "tree-scenario")
    estimated = rearrange.count(problem, sampler="annealing", seed=1)
    assert not estimated.exact
    assert estimated.log10 == pytest.approx(rearrange.count(problem).log10, abs=0.03)


def test_a_run_folder_reopens_and_resumes(tmp_path):
    (tmp_path / "genomes.txt").write_text("".join(f">{k}\n{v} $\n" for k, v in ORDERS.items()))
    (tmp_path / "tree.nwk").write_text("(((a,b)x,c)old,d)k;")
    command = "sample", tmp_path / "genomes.txt", "--tree", tmp_path / "tree.nwk", "--seed", 1
    command += "--model", "scj", "--problem", "tree-scenario", "--sampler", "annealing", "-n", 200
    run(*command, "--out", tmp_path / "run")
    run("sample", "--resume", "--out", tmp_path / "run")
    opened = rearrange.read_run(tmp_path / "run")
    assert (len(opened), opened.sampler) == (200, "annealing, exact")
    assert {name for line in run(*command, "--json").lines for name in line["ancestors"]} == {"x"}
