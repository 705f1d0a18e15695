import math
from collections import Counter

import numpy as np
import pytest

import rearrange
from rearrange.breakpoint_graph.splits import draw_splits
from rearrange.plugin import Budget, Independent, prepared
from rearrange.testing import FALSE_ALARM, Exhaustive, tally, uniformity
from rearrange_dcj.pairwise import even_paths, matching_table

SAMPLERS = ["exact", "matching", "swap"]


def drawn(problem, sampler, n, thin=100):
    rng = np.random.default_rng(3)
    solutions = prepared(problem, Budget(), rng, sampler)
    if isinstance(solutions, Independent):
        return solutions.draw(n, rng)
    state = solutions.start(0, rng)
    looks = [solutions.observe(state := solutions.advance(state, thin, rng)) for _ in range(n)]
    return solutions.collect(np.stack(looks), rng)


@pytest.mark.parametrize("size", [2, 3, 6])
def test_the_splits_of_a_cycle_sort_it_and_are_uniform(size):
    rng, seen = np.random.default_rng(size), Counter()
    splits, scratch = np.empty((size - 1, 2), np.int32), np.empty((size, 2), np.int32)
    for _ in range(25_000):
        draw_splits(size, splits, scratch, rng)
        seen[tuple(map(frozenset, splits.tolist()))] += 1
    for scenario in seen:
        held = list(range(size))
        for a, b in scenario:
            held[a], held[b] = held[b], held[a]
        assert held == [size - 1, *range(size - 1)]
    assert len(seen) == size ** (size - 2)
    assert uniformity(seen.values(), len(seen)) > FALSE_ALARM


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(
    "graph",
    [
        {"joining": [1, 1], "cutting": [1, 1]},
        {"joining": [1, 2], "cutting": [1, 1]},
        {"joining": [2], "cutting": [2]},
        {"joining": [1], "cutting": [1], "odd": [2]},
    ],
    ids=str,
)
def test_every_scenario_is_reached_uniformly(pair_with, graph, sampler):
    problem = pair_with(**graph)
    scenarios = set(Exhaustive(problem).solutions())
    seen = tally(problem, drawn(problem, sampler, 15 * len(scenarios)))
    assert set(seen) == scenarios
    assert uniformity(seen.values(), len(scenarios)) > FALSE_ALARM


@pytest.mark.parametrize("sampler", ["exact", "matching"])
def test_wrong_gains_are_caught(pair_with, monkeypatch, sampler):
    monkeypatch.setattr(even_paths, "gains", lambda i, j: np.full((len(i), len(j)), 3.0))
    problem = pair_with([1, 1], [1, 1])
    scenarios = Exhaustive(problem).count
    seen = tally(problem, drawn(problem, sampler, 15 * scenarios))
    assert uniformity(seen.values(), scenarios) < FALSE_ALARM


def assert_sorts(problem, scenario):
    source, target = problem.pair
    partners = source.partners.tolist()
    assert len(scenario) == problem.model.distance(source, target)
    for cut, join in scenario.tolist():
        assert sorted(cut[0] + cut[1]) == sorted(join[0] + join[1])
        assert all(partners[x] == y for pair in cut for x, y in (pair, pair[::-1]) if x >= 0)
        for x, y in *join, *map(reversed, join):
            if x >= 0:
                partners[x] = y
    assert partners == target.partners.tolist()


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_draws_for_a_large_pair_replay_in_exactly_the_distance(pair_with, sampler):
    problem = pair_with([1, 1, 1, 2, 9, 60], [1, 1, 3, 3, 200], [1, 1, 2, 500], [1, 4, 30])
    for scenario in drawn(problem, sampler, 5, thin=500_000).operations:
        assert_sorts(problem, scenario)


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("target", ["1 $", "1 @"])
def test_a_pair_with_one_scenario_gives_it(sampler, target):
    problem = rearrange.pose(rearrange.parse_genomes(f">a\n1 $\n>b\n{target}"), "dcj")
    assert list(tally(problem, drawn(problem, sampler, 3)).values()) == [3]


@pytest.mark.parametrize("sampler", ["exact", "matching"])
def test_weights_past_the_range_of_floats_match_the_right_number_of_paths(
    pair_with, monkeypatch, sampler
):
    monkeypatch.setattr(matching_table, "_ENTRIES_PER_CALL", 7001)
    weights = [math.comb(300, k) * math.perm(300, k) * 2**k for k in range(301)]
    expected = sum((300 - k) * weight for k, weight in enumerate(weights)) / sum(weights)
    operations = drawn(pair_with([1] * 300, [1] * 300), sampler, 500, thin=30_000).operations
    lone_cuts = (operations[:, :, 1].min(axis=-1) < 0).all(axis=-1).sum(axis=1)
    assert lone_cuts.mean() == pytest.approx(expected, abs=4.5 * lone_cuts.std() / math.sqrt(500))


def test_the_samplers_agree_on_the_kinds_between_human_and_mouse(shared):
    genomes = rearrange.read_genomes(shared / "data/murphy/genomes.txt")
    problem = rearrange.pose(genomes, "dcj", pick="human,mouse")

    def kinds(sampler, n, thin):
        operations = drawn(problem, sampler, n, thin).operations
        assert_sorts(problem, operations[-1])
        labels = problem.model.classify(problem.pair[0], operations)
        return (labels[..., None] == np.arange(len(problem.model.kinds))).sum(axis=1)

    exact = kinds("exact", 10_000, 0)
    for chain in kinds("matching", 3000, 2000), kinds("swap", 50, 2_000_000):
        error = exact.std(axis=0) * math.sqrt(1 / len(chain) + 1 / len(exact))
        assert (abs(chain.mean(axis=0) - exact.mean(axis=0)) <= 4.5 * error).all()
