"""The sampler `branch` under DCJ, past the sizes that the conformance kit covers."""

import json
import pickle

import numpy as np
import pytest

import rearrange
from rearrange.breakpoint_graph.medians.diagram import DecisionDiagram
from rearrange.plugin import Budget, OverBudget, prepared
from rearrange.testing import FALSE_ALARM, CheckFailed, check_draws, tally, uniformity
from rearrange_dcj.medians import Branch

SEVEN_MEDIANS = ">A\n3 1 -4 -2 @\n>B\n-1 2 4 3 @\n>C\n-3 -1 $\n4 $\n-2 $\n"


def posed(text, kind="median"):
    return rearrange.pose(rearrange.parse_genomes(text), "dcj", problem=kind)


def solved(problem, **limits):
    return Branch().prepare(problem, Budget(**limits), np.random.default_rng(0))


def knots(count, kind="median"):
    """Pairs of blocks that each genome closes in another of the three ways, all of them optimal."""
    shapes = {"A": "{0} {1} @\n", "B": "{0} -{1} @\n", "C": "{0} @ {1} @\n"}
    return posed(
        "".join(
            f">{name}\n" + "".join(shape.format(2 * i + 1, 2 * i + 2) for i in range(count))
            for name, shape in shapes.items()
        ),
        kind,
    )


def simulated(blocks, operations, **options):
    tree = rearrange.parse_tree("(A,B,C);")
    made = rearrange.simulate(
        "dcj", tree=tree, blocks=blocks, operations=operations, seed=3, **options
    )
    return rearrange.pose(made.genomes, "dcj")


def test_independent_regions_are_counted_and_drawn_without_a_list():
    solutions = solved(knots(45))
    assert (solutions.score, solutions.count()) == (90, 3**45)
    draws = pickle.loads(pickle.dumps(solutions)).draw(900, np.random.default_rng(1))
    assert (draws.lengths.sum(axis=1) == 90).all()
    medians = draws.labelings.dense()[:, 0]
    for first in (0, 88, 172):
        _, seen = np.unique(medians[:, first : first + 8], axis=0, return_counts=True)
        assert uniformity(seen.tolist(), 9) > FALSE_ALARM


def test_scenarios_on_too_many_medians_are_declined_with_the_optimum():
    problem = knots(45, "median-scenario")
    with pytest.raises(OverBudget, match="the optimum is 90, but the medians are too many"):
        solved(problem)
    assert Branch().best_median(problem, Budget())[1:] == (90, 90)


def test_draws_are_uniform_and_no_neighbour_is_missed_on_many_chromosomes():
    problem = simulated(24, 27, chromosomes=6)
    solutions = solved(problem)
    count = solutions.count()
    assert count > 10
    draws = solutions.draw(30 * count, np.random.default_rng(1))
    seen = tally(problem, draws)
    assert len(seen) == count
    assert uniformity(seen.values(), count) > FALSE_ALARM
    medians = {history[0][0] for history in seen}
    for median in list(medians)[:5]:
        for move in problem.model.moves(median):
            total = sum(problem.model.distance(move, leaf) for leaf in problem.known.values())
            assert total >= solutions.score
            assert (total == solutions.score) == (move in medians)


def test_a_diagram_that_favours_its_first_paths_is_caught(monkeypatch):
    def biased(self, n, rng):
        return self.ranked(rng.integers(self.count, size=(2, n)).min(axis=0))

    assert check_draws(posed(SEVEN_MEDIANS), "branch") == 7
    monkeypatch.setattr(DecisionDiagram, "draw", biased)
    with pytest.raises(CheckFailed):
        check_draws(posed(SEVEN_MEDIANS), "branch")


def test_an_unfinished_search_gives_a_genome_and_a_true_bound():
    problem = simulated(30, 60, circular=True)
    optimum = solved(problem).score
    with pytest.raises(OverBudget, match="the optimum is between"):
        solved(problem, effort=1e-6)
    genome, score, bound = Branch().best_median(problem, Budget(effort=1e-6))
    assert bound < optimum <= score
    assert score == sum(problem.model.distance(genome, leaf) for leaf in problem.known.values())


def test_the_reference_triples_reach_the_peer_score(shared):
    rows = map(json.loads, (shared / "cases" / "medians.jsonl").read_text().splitlines())
    for row in (row for row in rows if row["model"] == "dcj"):
        solutions = prepared(posed(row["genomes"]), Budget(), np.random.default_rng(0))
        assert solutions.score == solutions.lower_bound == row["peer_score"]
        assert solutions.count() >= 1
