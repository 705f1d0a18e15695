"""Every statistic is held to its definition, worked out on every solution of small problems."""

from collections import Counter, defaultdict
from itertools import combinations, islice, pairwise

import numpy as np
import pytest
from attrs import evolve

import rearrange
from rearrange.genomes.operations import along, between, widened
from rearrange.interfaces.draws import Draws, Labelings, concatenated
from rearrange.interfaces.problem import PROBLEMS
from rearrange.interfaces.reference import Layout
from rearrange.statistics.accumulator import Accumulator
from rearrange.statistics.focus import Focus
from rearrange.statistics.reversals import BASE_PAIR_BINS
from rearrange.testing import Exhaustive, small_problems


def with_coordinates(problem):
    """Blocks of unequal lengths, with unequal gaps."""
    genomes = {}
    for node, genome in problem.genomes.items():
        rng = np.random.default_rng(node)
        ends = np.cumsum(rng.integers(1, 400, 2 * len(genome.order))).reshape(-1, 2)
        genomes[node] = evolve(genome, spans=ends)
    return evolve(problem, genomes=genomes)


def as_draws(problem, history):
    lengths = [problem.model.distance(way[0], way[-1]) for way in history]
    at = {0: history[0][0]} | {node: way[-1] for node, way in enumerate(history, 1)}
    rows = np.array([[at[node].partners for node in problem.ancestors]])
    operations = np.concatenate(widened([along(way) for way in history]))[None]
    return Draws(
        np.array([lengths], np.int32),
        Labelings.from_dense(rows) if problem.ancestors else None,
        operations if problem.has_scenarios else None,
    )


def end_name(extremity):
    return "telomere" if extremity < 0 else f"{extremity // 2 + 1}{'th'[extremity % 2]}"


def turned_segments(before, after):
    """The blocks of each segment whose reversal makes `after` of `before`."""
    for blocks, circular in before.chromosomes if before != after else ():
        for begin, end in combinations(range(len(blocks) * (1 + circular) + 1), 2):
            segment = (blocks * 2)[begin:end]
            if begin < len(blocks) and len(segment) <= len(blocks) - circular:
                x = 2 * abs(segment[0]) - 2 + (segment[0] < 0)
                y = 2 * abs(segment[-1]) - 2 + (segment[-1] > 0)
                partners = before.partners.copy()
                for end, other in [(x, before.partners[y]), (y, before.partners[x])]:
                    partners[end] = other
                    if other >= 0:
                        partners[other] = end
                if (partners == after.partners).all():
                    yield [abs(block) - 1 for block in segment]


def by_definition(problem, history, reference):
    """The value of each (statistic, key) in one solution."""
    values, broken, names = Counter(), Counter(), problem.tree.names
    at = {0: history[0][0]} | {node: way[-1] for node, way in enumerate(history, 1)}
    for node in problem.ancestors:
        for x, y in at[node].adjacencies:
            values["adjacencies", (names[node], end_name(x), end_name(y))] = 1
    for (parent, node), way in zip(problem.tree.edges, history, strict=True):
        values["branches", (names[node], names[parent])] = problem.model.distance(way[0], way[-1])
        for before, after in pairwise(way) if problem.has_scenarios else ():
            for cut in set(before.adjacencies) - set(after.adjacencies):
                broken.update(cut)
            if len(problem.model.kinds) > 1:
                operation = between(before.partners[None], after.partners[None])[None]
                kind = problem.model.kinds[problem.model.classify(before, operation)[0, 0]]
                values["kinds", (kind,)] += 1
                values["branch_kinds", (names[node], kind)] += bool(problem.ancestors)
            values.update(of_reversal(list(turned_segments(before, after)), reference))
    if problem.has_scenarios:
        for left, right in reference.gaps.tolist():
            x = reference.entries[left] ^ 1 if left >= 0 else -1
            y = reference.entries[right] if right >= 0 else -1
            values["breakpoints", (end_name(x), end_name(y))] = (broken[x] + broken[y]) / 2
        values["reuse", ("reuse rate",)] = broken.total() / len(broken) if broken else 1
        values["reuse", ("block ends broken",)] = len(broken)
        values["reuse", ("block ends broken again",)] = sum(n > 1 for n in broken.values())
        values["reuse", ("most breaks at one end",)] = max(broken.values(), default=0)
    return values


def of_reversal(segments, reference):
    if not segments:
        return {}
    shorter = min(segments, key=lambda blocks: (len(blocks), -reference.places[blocks].min()))
    size = min(reference.weights[reference.places[blocks]].sum() for blocks in segments)
    return {
        ("reversals", ("reversals",)): 1,
        ("reversals", ("blocks reversed",)): len(shorter),
        ("reversals", ("base pairs reversed",)): size,
        ("reversal_sizes", (len(shorter),)): 1,
        ("reversal_lengths", next(b for b in pairwise(BASE_PAIR_BINS) if b[0] <= size < b[1])): 1,
    } | {("reversal_positions", (str(block + 1),)): 1 for block in shorter}


def enumerated(problem, most=300):
    """Every solution as draws, and each value in each of them. None if they are too many."""
    histories = list(islice(Exhaustive(problem).solutions(), most + 1))
    if len(histories) > most:
        return None
    reference, values = Focus.usual(problem).layout(problem), defaultdict(list)
    for history in histories:
        for key, value in by_definition(problem, history, reference).items():
            values[key].append(value)
    padded = {key: np.pad(v, (0, len(histories) - len(v))) for key, v in values.items() if any(v)}
    return [as_draws(problem, history) for history in histories], padded


def flattened(statistics):
    kept = {"breakpoints": slice(-2, None), "reversal_positions": slice(-1, None)}
    return {
        (name, key[kept.get(name, slice(None))]): estimate
        for name, table in statistics.items()
        for key, estimate in table.items()
        if estimate.max or estimate.mean
    }


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize("model", ["scj", "dcj", "reversal"])
def test_statistics_of_all_solutions_equal_their_definitions(model, kind):
    varying = 0
    for problem in map(with_coordinates, small_problems(model, kind, n=12)):
        if found := enumerated(problem):
            draws, expected = found
            accumulator = Accumulator(problem)
            for begin in range(0, len(draws), 7):
                accumulator.add(concatenated(draws[begin : begin + 7]))
            measured = flattened(accumulator.statistics())
            assert measured.keys() == expected.keys()
            for key, values in expected.items():
                mean, sd, _, low, high, _ = measured[key]
                truth = values.mean(), values.std(), values.min(), values.max()
                assert (mean, sd, low, high) == pytest.approx(truth), key
            varying += len(draws) > 1
    assert varying


@pytest.mark.parametrize("kind", ["median", "labeling"])
def test_exact_values_from_one_draw_equal_those_from_enumeration(kind):
    uncertain = 0
    for problem in small_problems("scj", kind):
        _, expected = enumerated(problem, most=10**4)
        measured = flattened(rearrange.sample(problem, n=1, seed=1).statistics)
        assert all(each.exact and each.mc_error == 0 for each in measured.values())
        means = {key: values.mean() for key, values in expected.items()}
        assert {key: each.mean for key, each in measured.items()} == pytest.approx(means)
        uncertain += any(0 < mean < 1 for mean in means.values())
    assert uncertain > 2


def test_estimates_from_draws_are_within_their_errors_of_the_truth():
    genomes = rearrange.from_permutation("-3 5 1 -4 2", circular=True)
    problem = with_coordinates(rearrange.pose(genomes, "reversal"))
    _, expected = enumerated(problem, most=2000)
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
