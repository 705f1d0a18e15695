import json
import math
from pathlib import Path

import numpy as np
import pytest

import rearrange
from rearrange.plugin import Arrangement
from rearrange.testing import CheckFailed, check_draws
from rearrange_dcj import costs
from rearrange_dcj.restricted import edges
from rearrange_dcj.restricted.rules import LabelingRules

MODEL = "restricted-dcj"
CASES = Path(__file__).parents[3] / "tests/cases/restricted.jsonl"
ROWS = [json.loads(line) for line in CASES.read_text().splitlines()]
TREES = [row for row in ROWS if row["problem"] != "pairwise"]
PROBLEMS = ("median", "median-scenario")
FORCED = {
    "genomes": ">a\n1 3 2 4 5 $\n>b\n1 2 3 4 -5 $\n>c\n1 2 3 4 $ 5 $",
    "tree": "(a,(b,c));",
    "problem": "tree-scenario",
}


def posed(row):
    tree = rearrange.parse_tree(row["tree"]) if row["tree"] else None
    genomes = rearrange.parse_genomes(row["genomes"])
    return rearrange.pose(genomes, MODEL, tree=tree, problem=row["problem"])


@pytest.fixture
def by_particles(monkeypatch):
    monkeypatch.setattr(costs, "EDGE_TABLES_BUDGET", 0)


@pytest.mark.parametrize("seed", range(12))
def test_branch_and_bound_counts_as_exhaustive_search_does(seed):
    circular, rng = seed % 3 == 0, np.random.default_rng(seed)
    orders = (" ".join(map(str, rng.permutation(5) + 1)) for _ in range(3))  # Rich in rings.
    text = "".join(f">g{k}\n{order} {'@' if circular else '$'}\n" for k, order in enumerate(orders))
    problem = posed({"genomes": text, "tree": None, "problem": PROBLEMS[seed % 2]})
    found, searched = (rearrange.count(problem, sampler=each) for each in ("branch", "search"))
    assert (found.score, found.count) == (searched.score, searched.count)


@pytest.mark.parametrize("row", TREES)
def test_the_search_finds_every_solution_without_rings(row):
    found = rearrange.count(posed(row), sampler="tempered", seed=1)
    assert found.score == row["score"]
    assert abs(found.log10 - math.log10(int(row["count"]))) < 0.04
    assert found.is_estimate or found.at_least == int(row["count"])


@pytest.mark.parametrize("row", [row for row in TREES if row["count"] in ("50", "28")])
def test_draws_from_populations_are_uniform(row, by_particles):
    check_draws(posed(row), "tempered", n=600, against="search")


@pytest.mark.parametrize("problem", ["tree-scenario", "labeling"])
def test_a_root_is_never_halfway_through_a_transposition(problem, by_particles):
    check_draws(posed(FORCED | {"problem": problem}), "tempered", n=600, against="search")


def test_a_root_whose_steps_are_miscounted_is_caught(by_particles, monkeypatch):
    def rootless(self, effort, rng):
        population, events = self._proposal.grow_with_events(8 * effort, rng)
        population.log_weights[:] -= self._has_root * 3 * np.log1p(events)
        return population

    monkeypatch.setattr(edges.GrownScenarios, "_population", rootless)
    row = {"genomes": ">a\n1 4 3 5 2 $\n>b\n-2 1 -3 -5 -4 $", "tree": "(a,b);"}
    with pytest.raises(CheckFailed, match="not uniform"):
        check_draws(posed(FORCED | row), "tempered", n=600, against="search")


@pytest.mark.parametrize("seed", range(4))
def test_the_estimate_of_a_root_s_genomes_is_unbiased(seed):
    circular, rng = seed % 2 == 0, np.random.default_rng(seed)
    made = rearrange.simulate(
        MODEL, blocks=9, chromosomes=3 - 2 * circular, circular=circular, operations=7, seed=seed
    )
    problem = rearrange.pose(made.genomes, MODEL, tree=made.tree, problem="labeling")
    pair = [genome.partners for genome in problem.known.values()]
    roots = LabelingRules(problem).between(*pair)
    exact = rearrange.count(problem, sampler="search").count
    ratios = np.exp([roots.estimate(1, rng) for _ in range(400)]) / exact
    assert abs(ratios.mean() - 1) < 1e-9 + 4.5 * ratios.std() / 20 < 0.15
    drawn = roots.drawn(4, rng, 50, rng)
    assert all(problem.model.may_be_ancestor(Arrangement(row)) for row in drawn)


@pytest.mark.parametrize("circular", [False, True])
def test_large_histories_have_regular_ancestors_and_rings_that_return(circular):
    made = rearrange.simulate(
        MODEL, leaves=4, blocks=150, chromosomes=5 - 4 * circular, circular=circular, seed=3,
        operations=50,
    )  # fmt: skip
    problem = rearrange.pose(made.genomes, MODEL, tree=made.tree)
    samples = rearrange.sample(problem, n=8, seed=1, thin=2, burn_in=2, effort=0.2)
    assert samples.score <= made.history.score
    for draw in samples:
        for edge in draw.lengths:
            along = [problem.model.may_be_ancestor(g.undirected) for g in draw.genomes_along(edge)]
            assert along[0] and along[-1]
            assert all(map(max, along, along[1:]))
