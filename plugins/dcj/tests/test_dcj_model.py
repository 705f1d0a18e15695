import subprocess
import sys
from collections import Counter

import networkx
import numpy as np
import pytest

import rearrange
from rearrange.plugin import Arrangement, InputError, Model, OverBudget, along, replay
from rearrange_dcj import DCJ, adjacency_graph

MODEL = DCJ()


def posed(source, target):
    return rearrange.pose(rearrange.parse_genomes(f">a\n{source}\n>b\n{target}"), "dcj")


def scattered(blocks, chromosomes, rng):
    order = rng.permutation(np.arange(1, blocks + 1)) * rng.choice([-1, 1], blocks)
    bounds = np.linspace(0, blocks, chromosomes + 1).astype(int)
    return Arrangement.from_order(order, bounds, rng.random(chromosomes) < 0.3, directed=False)


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("1 2 3 $", "1 -2 3 $", "inversion"),
        ("1 2 3 $", "-1 2 3 $", "inversion"),
        ("1 2 3 @", "1 -2 3 @", "inversion"),
        ("1 2 $ 3 4 $", "1 4 $ 3 2 $", "reciprocal translocation"),
        ("1 2 $ 3 $", "1 $ 3 2 $", "terminal translocation"),
        ("1 $ 2 $", "1 2 $", "fusion"),
        ("1 2 $", "1 $ 2 $", "fission"),
        ("1 2 3 $", "1 3 $ 2 @", "excision"),
        ("1 2 $", "1 $ 2 @", "excision"),
        ("1 2 @", "1 @ 2 @", "excision"),
        ("1 3 $ 2 @", "1 2 3 $", "integration"),
        ("1 $ 2 @", "1 2 $", "integration"),
        ("1 @ 2 @", "1 2 @", "integration"),
        ("1 2 $", "1 2 @", "circularisation"),
        ("1 @", "1 $", "linearisation"),
    ],
)
def test_an_operation_knows_its_kind(before, after, kind):
    source, target = posed(before, after).pair
    for scenario in MODEL.steps(source, target), along([source, target]):
        assert MODEL.kinds[MODEL.classify(source, scenario[None]).item()] == kind


def kind_by_chromosomes(before, after):
    def shapes(genome, other):
        return "".join(
            sorted("LC"[circle] for _, circle in set(genome.chromosomes) - set(other.chromosomes))
        )

    breaks = len(set(before.adjacencies) - set(after.adjacencies))
    return {
        "L>L": "inversion",
        "C>C": "inversion",
        "LL>LL": "reciprocal translocation" if breaks == 2 else "terminal translocation",
        "LL>L": "fusion",
        "L>LL": "fission",
        "L>CL": "excision",
        "C>CC": "excision",
        "CL>L": "integration",
        "CC>C": "integration",
        "L>C": "circularisation",
        "C>L": "linearisation",
    }[f"{shapes(before, after)}>{shapes(after, before)}"]


@pytest.mark.parametrize(("blocks", "steps"), [(8, 700), (400, 40), (400, 700)])
def test_kinds_along_long_scenarios_follow_the_chromosomes(blocks, steps):
    rng = np.random.default_rng(blocks)
    start = scattered(blocks, 4, rng)
    scenarios = np.stack([MODEL.wander(start, steps, rng) for _ in range(2)])
    for scenario, kinds in zip(scenarios, MODEL.classify(start, scenarios), strict=True):
        genomes = [start, *replay(start, scenario)]
        expected = list(map(kind_by_chromosomes, genomes, genomes[1:]))
        assert [MODEL.kinds[kind] for kind in kinds] == expected


def test_scenarios_without_operations_have_no_kinds():
    genome, _ = posed("1 2 $", "1 2 $").pair
    assert MODEL.classify(genome, np.empty((3, 0, 2, 2, 2), np.int32)).shape == (3, 0)


def test_steps_include_the_exchanges_between_several_paths(pair_with):
    source, target = pair_with(joining=[1, 3], cutting=[2, 2], cycles=[2], odd=[2]).pair

    def results(steps):
        return Counter(next(replay(source, step[None])) for step in steps)

    steps = MODEL.steps(source, target)
    assert results(steps) == results(Model.steps(MODEL, source, target))
    assert MODEL.count_steps(source, target) == len(steps)


def test_too_many_steps_are_counted_but_not_listed(pair_with):
    source, target = pair_with(cycles=[70_000]).pair
    assert MODEL.count_steps(source, target) == 70_001 * 70_000 // 2
    with pytest.raises(OverBudget, match="2,450,035,000"):
        MODEL.steps(source, target)


@pytest.mark.parametrize("seed", range(5))
def test_the_distance_follows_from_the_adjacency_graph(seed):
    rng, names = np.random.default_rng(seed), tuple(map(str, range(1, 301)))
    pair = scattered(300, 40, rng), scattered(300, 25, rng)
    graph = adjacency_graph(*(rearrange.Genome.from_arrangement(each, names) for each in pair))
    parts = [graph.subgraph(nodes) for nodes in networkx.connected_components(graph)]
    cycles = sum(part.size() == len(part) for part in parts)
    odd_paths = sum(part.size() % 2 for part in parts)
    assert MODEL.distance(*pair) == 300 - cycles - odd_paths // 2


def test_the_adjacency_graph_names_extremities_as_the_user_does():
    a, b = rearrange.parse_genomes(">a\nx y $\n>b\ny x @").values()
    graph = adjacency_graph(a, b)
    assert set(graph["source", "xh", "yt"]["target", "xh", "yt"]) == {"xh", "yt"}
    assert set(graph["source", "xt"]) == {("target", "xt", "yh")}
    assert graph.nodes["source", "yh"] == {
        "genome": "source",
        "extremities": ("yh",),
        "bipartite": 0,
    }


def test_the_adjacency_graph_needs_equal_blocks_unless_told_otherwise():
    a, b = rearrange.parse_genomes(">a\n1 2 3 $\n>b\n1 3 $").values()
    with pytest.raises(InputError, match="block 2"):
        adjacency_graph(a, b)
    assert adjacency_graph(a, b, shared_blocks=True).size() == 4


def test_importing_the_plugin_loads_no_heavy_library():
    code = "import sys, rearrange_dcj; print({'numba', 'scipy', 'networkx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
