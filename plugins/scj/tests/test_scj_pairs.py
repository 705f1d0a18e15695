"""The model, and the scenarios between two genomes."""

import math
from collections import Counter
from itertools import permutations

import networkx
import numpy as np
import pytest
from scipy.stats import chisquare

import rearrange
from rearrange.plugin import JOIN, Budget, replay
from rearrange.testing import FALSE_ALARM, check_count, check_draws, uniformity
from rearrange_scj import SCJ, Exact
from rearrange_scj.connectivity import component_labels
from rearrange_scj.pairwise.zigzag import log_path_shares, share


def pair(source, target):
    return rearrange.pose(rearrange.parse_genomes(f">a\n{source}\n>b\n{target}\n"), "scj")


def valid_orders(size, cycle):
    neighbours = [(i, (i + 1) % size) for i in range(size if cycle else size - 1)]
    return sum(
        all((times[i] < times[j]) == (i % 2 == 0) for i, j in neighbours)
        for times in permutations(range(size))
    )


@pytest.mark.parametrize(
    ("size", "cycle"), [*((size, False) for size in range(8)), (4, True), (6, True), (8, True)]
)
def test_a_share_counts_the_orders_in_which_cuts_precede_their_joins(size, cycle):
    assert share(size, cycle) * math.factorial(size) == valid_orders(size, cycle)


def test_the_asymptotic_share_of_a_long_path_is_the_exact_one():
    exact = [math.log(float(share(size, False))) for size in range(90)]
    assert log_path_shares(89) == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        pytest.param("3 -2 -1 4 $", "-4 -2 3 -1 $", id="a path of six"),
        pytest.param("1 $ -4 5 -3 2 $", "3 2 -5 -4 @ 1 $", id="a path of seven"),
        pytest.param("1 2 3 @", "1 @ 2 @ 3 @", id="a cycle of six"),
        pytest.param("1 2 3 4 @", "1 @ 2 @ 3 @ 4 @", id="a cycle of eight"),
        pytest.param("1 2 3 $ 4 $", "1 -2 3 4 $", id="a cycle and a lone join"),
    ],
)
def test_scenarios_are_counted_and_uniform(source, target):
    problem = pair(source, target)
    check_count(problem, "exact", against="search")
    check_draws(problem, "exact", against="search", n=20_000)


def test_the_first_operation_on_a_long_path_has_the_exact_distribution():
    blocks = 30
    source = " ".join(map(str, range(1, blocks + 1))) + " $"
    problem = pair(source, " ".join(f"{block} @" for block in range(1, blocks + 1)))
    solutions = Exact().prepare(problem, Budget(), np.random.default_rng(0))
    first = solutions.draw(40_000, np.random.default_rng(1)).operations[:, 0, 0, 0, 0]
    size = 2 * blocks - 1
    # Cutting after block k leaves paths of 2k - 1 and size - 2k operations.
    expected = np.array(
        [float(share(2 * k - 1, False) * share(size - 2 * k, False)) for k in range(1, blocks)]
    )
    seen = np.bincount(first // 2, minlength=blocks - 1)
    assert chisquare(seen, expected / expected.sum() * len(first)).pvalue > FALSE_ALARM


def test_operations_are_classified_as_cuts_and_joins():
    start, _ = pair("1 2 3 4 $", "1 $ 2 $ 3 $ 4 $").pair
    scenario = SCJ().wander(start, 50, np.random.default_rng(0))
    sizes = [len(genome.adjacencies) for genome in (start, *replay(start, scenario))]
    kinds = [SCJ.kinds[kind] for kind in SCJ().classify(start, scenario[None])[0]]
    assert kinds == ["join" if change > 0 else "cut" for change in np.diff(sizes)]


def test_orders_that_favour_early_cuts_fail_the_uniformity_test():
    problem = pair("1 2 3 $ 4 $", "1 -2 3 4 $")
    solutions = Exact().prepare(problem, Budget(), np.random.default_rng(0))
    scenarios = solutions.draw(20_000, np.random.default_rng(1)).operations
    opens_with_a_join = scenarios[:, 0, JOIN, 0, 0] >= 0
    thinned = scenarios[~opens_with_a_join | (np.arange(len(scenarios)) % 3 > 0)]

    def p_value(batch):
        return uniformity(Counter(row.tobytes() for row in batch).values(), solutions.count())

    assert p_value(thinned) < FALSE_ALARM < p_value(scenarios)


@pytest.mark.parametrize("links", [0, 60, 150, 400])
def test_components_agree_with_networkx(links):
    pairs = np.random.default_rng(links).integers(200, size=(links, 2))
    graph = networkx.empty_graph(200)
    graph.add_edges_from(pairs.tolist())
    smallest = {v: min(part) for part in networkx.connected_components(graph) for v in part}
    assert component_labels(200, pairs).tolist() == [smallest[v] for v in range(200)]
