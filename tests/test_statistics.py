"""Every statistic is held to its definition, worked out on every solution of small problems."""

from collections import Counter

import numpy as np
import pytest
from attrs import evolve

import rearrange
from enumerating import all_histories, as_samples, in_each, with_coordinates
from rearrange.interfaces.problem import PROBLEMS
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.target import Posterior
from rearrange.testing import small_problems

TESTED_APART = {"events", "linkage_groups", "hotspots", "distributions", "predictive"}


def flattened(statistics):
    kept = {"breakpoints": slice(-2, None), "reversal_positions": slice(-1, None)}
    return {
        (name, key[kept.get(name, slice(None))]): estimate
        for name, table in statistics.items()
        for key, estimate in table.items()
        if (estimate.max or estimate.mean) and name not in TESTED_APART
    }


def assert_as_defined(problem, histories):
    statistics, expected = as_samples(problem, histories).statistics, in_each(problem, histories)
    measured = flattened(statistics)
    assert not statistics.notes
    assert measured.keys() == expected.keys()
    for key, values in expected.items():
        mean, sd, _, low, high, _ = measured[key]
        truth = values.mean(), values.std(), values.min(), values.max()
        assert (mean, sd, low, high) == pytest.approx(truth), key


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize("model", ["scj", "dcj", "restricted-dcj", "reversal"])
def test_statistics_of_all_solutions_equal_their_definitions(model, kind):
    varying = 0
    for problem in map(with_coordinates, small_problems(model, kind, n=12)):
        if histories := all_histories(problem, most=150):
            assert_as_defined(problem, histories)
            varying += len(histories) > 1
    assert varying


@pytest.mark.parametrize("known", ["root", "x", "root x"])
def test_statistics_beside_known_ancestors_equal_their_definitions(known):
    orders = {
        "A": "1 2 $ 3",
        "B": "1 -3 $ 2",
        "C": "1 -2 3",
        "root": "1 2 3",
        "x": "1 $ 2 3",
    }
    genomes = rearrange.parse_genomes(
        "".join(f">{name}\n{order}\n" for name, order in orders.items())
    )
    tree = rearrange.parse_tree("((A,B)x,C)root;")
    given = {
        node: genomes[name] for node, name in enumerate(tree.names) if name in f"A B C {known}"
    }
    problem = rearrange.pose({name: genomes[name] for name in "ABC"}, "dcj", tree, "tree-scenario")
    problem = with_coordinates(evolve(problem, genomes=given))
    assert_as_defined(problem, all_histories(problem, most=1000))


@pytest.mark.parametrize("model", ["scj", "dcj", "reversal"])
def test_statistics_of_draws_of_unequal_length_equal_their_definitions(model):
    problem = [
        each for each in small_problems(model, "tree-scenario", n=12) if all_histories(each)
    ][-1]
    problem, rng = with_coordinates(evolve(problem, target=Posterior(2))), np.random.default_rng(1)
    histories = []
    for history in (all_histories(problem) * 30)[:30]:
        detours = [[*problem.model.moves(way[0])] for way in history]
        detours = [
            [way[0], rng.choice(moves)] * rng.integers(3)
            for way, moves in zip(history, detours, strict=True)
        ]
        histories.append([[*detour, *way] for detour, way in zip(detours, history, strict=True)])
    assert next(as_samples(problem, histories).batches()).is_ragged
    assert_as_defined(problem, histories)


@pytest.mark.parametrize("kind", ["median", "labeling"])
def test_exact_values_from_one_draw_equal_those_from_enumeration(kind):
    uncertain = 0
    for problem in small_problems("scj", kind):
        expected = in_each(problem, all_histories(problem, most=10**4))
        known = "branches", "root_branch", "adjacencies"
        expected = {key: values for key, values in expected.items() if key[0] in known}
        measured = flattened(rearrange.sample(problem, n=1, seed=1).statistics)
        measured = {key: each for key, each in measured.items() if key[0] in known}
        assert all(each.exact and each.mc_error == 0 for each in measured.values())
        means = {key: values.mean() for key, values in expected.items()}
        assert {key: each.mean for key, each in measured.items()} == pytest.approx(means)
        uncertain += any(0 < mean < 1 for mean in means.values())
    assert uncertain > 2


def test_estimates_from_draws_are_within_their_errors_of_the_truth():
    genomes = rearrange.from_permutation("-3 5 1 -4 2", circular=True)
    problem = with_coordinates(rearrange.pose(genomes, "reversal"))
    expected = in_each(problem, all_histories(problem, most=2000))
    measured = flattened(rearrange.sample(problem, n=4000, seed=1).statistics)
    assert measured.keys() == expected.keys()
    for key, values in expected.items():
        assert measured[key].mc_error == pytest.approx(values.std() / 4000**0.5, rel=0.2, abs=1e-9)
        assert abs(measured[key].mean - values.mean()) <= 4.5 * measured[key].mc_error + 1e-9


def test_reversal_sizes_and_inversions_agree_with_what_the_models_say():
    genomes = rearrange.example("bacteria").genomes
    samples = rearrange.sample(genomes, "reversal", n=50, seed=1)
    spans = [op.span for draw in samples for ops in draw.scenarios.values() for op in ops]
    blocks = len(samples.problem.blocks)
    sizes = Counter(min(j - i + 1, blocks - (j - i + 1)) for i, j in spans)
    table = samples.statistics["reversal_sizes"]
    assert {size: round(50 * each.mean) for (size,), each in table.items()} == sizes
    statistics = rearrange.sample(rearrange.example("mammals").genomes, "dcj", n=50).statistics
    assert statistics["reversals"]["reversals"] == statistics["kinds"]["inversion"]


@pytest.mark.parametrize(
    ("circular", "weights", "gaps"),
    [
        (False, [110, 140, 130], [[0, 10], [110, 130], [200, 320], [390, 1000]]),
        (True, [420, 140, 440], [[110, 130], [200, 320], [390, 1000]]),
    ],
)
def test_each_gap_counts_half_towards_the_blocks_beside_it(circular, weights, gaps):
    genome = rearrange.parse_genomes(">A\n1 -3 2", circular=circular)["A"]
    spans, sizes = np.array([[10, 110], [130, 200], [320, 390]]), np.array([1000])
    layout = Layout("A", evolve(genome, spans=spans, sizes=sizes))
    assert layout.weights.tolist() == weights
    assert layout.gap_spans.tolist() == gaps
