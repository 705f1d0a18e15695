from collections import Counter
from itertools import permutations, product

import networkx
import numpy as np
import pytest

import rearrange
from rearrange.plugin import Arrangement, InputError, Model, OverBudget, along, replay
from rearrange_reversal import Reversal, breakpoint_graph, sorting_scenario

MODEL = Reversal()
FORTRESS = [2, 4, 3, 5, 1, 6, 8, 10, 9, 11, 7, 12, 14, 16, 15, 17, 13]


def shuffled(blocks, rng):
    return ((rng.permutation(blocks) + 1) * rng.choice([-1, 1], blocks)).tolist()


def flipped(order, first, last):
    return [*order[: first - 1], *(-b for b in reversed(order[first - 1 : last])), *order[last:]]


def assert_steps_are_all_that_sort(source, target):
    listed, tried = MODEL.steps(source, target), Model.steps(MODEL, source, target)
    assert MODEL.count_steps(source, target) == len(tried), source
    assert np.array_equal(listed[:, :, : tried.shape[2]], tried), source


@pytest.mark.parametrize(
    "table", [[1, 15, 120, 700, 1554, 1447, 3], [1, 21, 245, 2170, 8820, 19495, 15148, 180]]
)
def test_distances_of_all_permutations_match_grimms_table(table):
    blocks = len(table) - 2
    identity = Arrangement.from_permutation(range(1, blocks + 1))
    found = Counter(
        MODEL.distance(Arrangement.from_permutation(order), identity)
        for unsigned in permutations(range(1, blocks + 1))
        for order in product(*((block, -block) for block in unsigned))
    )
    assert found == dict(enumerate(table))


def test_a_fortress_costs_one_more_than_its_hurdles(to_identity):
    problem = to_identity(FORTRESS)
    assert MODEL.distance(*problem.pair) == 16
    graph = breakpoint_graph(*problem.genomes.values())
    assert graph.graph == {"distance": 16, "cycles": 6, "hurdles": 3, "fortress": True}


def test_steps_equal_trying_every_reversal_on_scrambled_genomes(to_identity):
    rng = np.random.default_rng(1)
    for case in range(150):
        order = list(range(1, rng.integers(5, 26)))
        for _ in range(rng.integers(len(order)) + 3):
            first = rng.integers(len(order)) + 1
            order = flipped(order, first, first + rng.integers(3 if case % 2 else len(order)))
        assert_steps_are_all_that_sort(*to_identity(order, circular=case % 3 == 0).pair)


def test_steps_equal_trying_every_reversal_with_hurdles_and_fortresses(to_identity, nested):
    rng, kinds = np.random.default_rng(2), Counter()
    for case in range(120):
        start = [FORTRESS, [1], [1], shuffled(9, rng)][case % 4]
        pieces = rng.integers(3) if start is FORTRESS else rng.integers(2, 11)
        problem = to_identity(nested(pieces, rng, start), circular=case % 3 == 0)
        about = breakpoint_graph(*problem.genomes.values()).graph
        kinds["fortress" if about["fortress"] else min(about["hurdles"], 4)] += 1
        assert_steps_are_all_that_sort(*problem.pair[:: 1 if case % 5 else -1])
    assert min(kinds[kind] for kind in (1, 2, 3, 4, "fortress")) >= 5


@pytest.mark.parametrize("simple", [0, 1, 2, 3, 4, 5])
def test_steps_avoid_making_a_fortress(to_identity, simple):
    order = []
    for piece in [[2, 1, 3], [2, 4, 3, 5, 1, 6]] * simple + [[2, 4, 3, 5, 1, 6]] * (7 - 2 * simple):
        order += [block + len(order) for block in piece]
    assert_steps_are_all_that_sort(*to_identity(order[: -6 if simple > 3 else None]).pair)


def test_too_many_steps_are_refused(to_identity):
    problem = to_identity(shuffled(30_000, np.random.default_rng(3)))
    with pytest.raises(OverBudget, match="--effort"):
        MODEL.steps(*problem.pair)


@pytest.mark.parametrize("circular", [False, True])
def test_spans_name_the_positions_that_are_flipped(circular):
    rng = np.random.default_rng(4)
    start = Arrangement.from_permutation(shuffled(6, rng), circular)
    scenario = MODEL.wander(start, 200, rng)
    genomes = [start, *replay(start, scenario)]
    spans = MODEL.spans(start, scenario[None])[0].tolist()
    for before, after, span in zip(genomes, genomes[1:], spans, strict=False):
        assert flipped(before.permutation, *span) == list(after.permutation)
    assert len(set(map(tuple, spans))) == (15 if circular else 21)
    assert MODEL.spans(start, along(genomes)[None])[0].tolist() == spans


def test_a_sorting_scenario_is_shortest_and_sorts(to_identity, nested):
    rng = np.random.default_rng(5)
    orders = [[1], FORTRESS, shuffled(1000, rng), *(nested(n, rng) for n in range(1, 60))]
    for order in orders:
        problem = to_identity(order)
        spans = sorting_scenario(*problem.genomes.values())
        assert len(spans) == MODEL.distance(*problem.pair)
        for span in spans:
            order = flipped(order, *span)
        assert order == sorted(map(abs, order))


def test_the_breakpoint_graph_has_the_cycles_of_both_genomes(to_identity):
    graph = breakpoint_graph(*to_identity("2 1 3 -4").genomes.values())
    assert list(graph)[:3] == ["start", "2t", "2h"]
    assert graph.has_edge("2h", "1t", key="source")
    assert graph.has_edge("start", "1t", key="target")
    assert dict(graph.degree) == dict.fromkeys(graph, 2)
    cycles = [{graph.nodes[x]["cycle"] for x in c} for c in networkx.connected_components(graph)]
    assert cycles == [{0}, {1}]
    assert {x for x in graph if not graph.nodes[x]["hurdle"]} == {"3h", "4h", "4t", "end"}


@pytest.mark.parametrize(
    ("order", "circular", "words"),
    [
        ("-3 -2 -1", False, ["other strand", "--circular"]),
        ("-1 3 -2", False, ["--circular"]),
        ("1 -3 -2 4", False, []),
        ("-3 -2 -1", True, []),
    ],
)
def test_notices_say_when_another_reading_is_closer(to_identity, order, circular, words):
    notices = to_identity(order, circular).notices
    assert len(notices) == len(words)
    assert all(word in notice for word, notice in zip(words, notices, strict=True))


@pytest.mark.parametrize("other", ["1 $ 2 $", "1 2 @"])
def test_other_karyotypes_are_pointed_to_dcj(other):
    with pytest.raises(InputError, match="dcj"):
        rearrange.pose(rearrange.parse_genomes(f">a\n1 2 $\n>b\n{other}"), "reversal")
