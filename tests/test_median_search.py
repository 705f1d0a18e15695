"""The branch and bound for medians, held to the definitions on every genome of a few blocks."""

from functools import cache

import numpy as np
import pytest

from rearrange.breakpoint_graph.medians import optimum, support
from rearrange.breakpoint_graph.medians.bound import blank_components, loss, upper_bound
from rearrange.breakpoint_graph.medians.enumeration import all_within
from rearrange.breakpoint_graph.medians.graph import (
    CHOSEN,
    EARNED,
    LEFT,
    LOOSE,
    choose,
    graph_of,
    undo,
)
from rearrange.breakpoint_graph.medians.optimum import MedianSearch, in_a_long_ring
from rearrange.breakpoint_graph.medians.reductions import simplify
from rearrange.plugin import TELOMERE, Budget, OverBudget


@cache
def every_genome(size):
    rows = [[]]
    for vertex in range(size):
        rows = [
            [*(vertex if x == other else y for x, y in enumerate(row)), other]
            for row in rows
            for other in [TELOMERE, *(x for x, y in enumerate(row) if y == TELOMERE)]
        ]
    return np.array(rows, np.int32)


def halves(medians, mates):
    """Two for each cycle, and one for each path with just one end at a telomere of the genome."""
    size = medians.shape[1]
    names = np.tile(np.arange(size), (len(medians), 1))
    for _ in range(size):
        across = np.take_along_axis(names, np.maximum(medians, 0), 1)
        names = np.where(medians >= 0, np.minimum(names, across), names)
        names = np.where(mates >= 0, np.minimum(names, names[:, mates]), names)
    total = 0
    for name in range(size):
        inside = names == name
        closed = inside.any(1) & ~(inside & ((medians < 0) | (mates < 0))).any(1)
        total += 2 * closed + ((inside & (mates == TELOMERE)).sum(1) == 1)
    return total


def total_distances(medians, genomes):
    return (genomes.size - sum(halves(medians, genome) for genome in genomes)) // 2


def is_one_circle(rows):
    return (rows >= 0).all(1) & (halves(rows, np.arange(rows.shape[1]) ^ 1) == 2)


def random_mates(rng, size, ends):
    mates = rng.choice(ends, size).astype(np.int32)
    pairs = rng.permutation(size).reshape(-1, 2)[: rng.integers(size // 4, size // 2 + 1)]
    mates[pairs] = pairs[:, ::-1]
    return mates


def random_graph(rng, size, genomes):
    ends = [TELOMERE, TELOMERE, TELOMERE, LOOSE][: rng.integers(3, 5)]
    columns = [random_mates(rng, size, ends) for _ in range(genomes)]
    return graph_of(np.column_stack([*columns, np.full(size, TELOMERE)]), True)


def listing(genomes, one_circle, spare):
    search = MedianSearch(genomes, one_circle, Budget())
    search.allow(20)
    search.optimum()
    diagram = all_within(search, search.lower_bound + spare)
    found = diagram.ranked(np.arange(diagram.count)).dense()[:, 0] if diagram.count else []
    return search.lower_bound, sorted(map(bytes, found))


@pytest.mark.parametrize("genomes", [2, 3, 5])
def test_each_choice_lowers_the_bound_by_its_loss_and_never_raises_it(genomes):
    rng = np.random.default_rng(genomes)
    for _ in range(40):
        graph = random_graph(rng, 10, genomes)
        parent, child = blank_components(graph), blank_components(graph)
        before = upper_bound(graph, parent)
        for vertex in range(10):
            for partner in range(TELOMERE, vertex):
                choose(graph, vertex, partner)
                after = upper_bound(graph, child) + 2 * graph.tally[EARNED]
                undo(graph, 0)
                assert before - after == loss(parent, vertex, partner) >= 0


@pytest.mark.parametrize("genomes", [3, 4])
def test_the_reductions_keep_an_optimum_but_not_all(genomes):
    rng, medians, lost = np.random.default_rng(genomes), every_genome(8), 0
    for _ in range(250):
        graph = random_graph(rng, 8, genomes)
        earned = sum(halves(medians, mates) for mates in graph.mates.T[:-1])
        best = medians[earned == earned.max()]
        simplify(graph, -1, False)
        vertices, partners, _ = graph.choices[: graph.tally[CHOSEN]].T
        kept = (best[:, vertices] == partners).all(axis=1)
        assert kept.any()
        lost += graph.tally[LEFT] < 8 and not kept.all()
    assert lost > 10


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("genomes", [2, 3, 4, 5])
def test_the_diagram_holds_each_optimal_genome_once(genomes, split, monkeypatch):
    if split:
        monkeypatch.setattr(support, "_SLACK_WORTH_SPLITTING", 1)
    rng, medians = np.random.default_rng([genomes, split]), every_genome(10)
    for _ in range(20 if genomes == 3 else 4):
        given = np.array([random_mates(rng, 10, [TELOMERE]) for _ in range(genomes)])
        totals = total_distances(medians, given)
        best = sorted(map(bytes, medians[totals == totals.min()]))
        assert listing(given, False, 0) == (totals.min(), best)


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("genomes", [3, 4])
def test_the_diagram_holds_each_circle_near_the_optimum_once(genomes, split, monkeypatch):
    if split:
        monkeypatch.setattr(support, "_SLACK_WORTH_SPLITTING", 1)
    rng, every = np.random.default_rng([genomes, split]), every_genome(12)
    closed = every[(every >= 0).all(axis=1)]
    whole = is_one_circle(closed)
    for _ in range(8):
        given = rng.choice(closed[whole], genomes)
        totals = total_distances(closed, given)
        for spare in range(4):
            near = sorted(map(bytes, closed[whole & (totals <= totals.min() + spare)]))
            assert listing(given, True, spare) == (totals.min(), near)


def hard_triple():
    rng = np.random.default_rng(5)
    return np.array([random_mates(rng, 26, [TELOMERE]) for _ in range(3)])


def test_a_search_that_pauses_often_finds_the_same_medians(monkeypatch):
    expected = listing(hard_triple(), False, 0)
    monkeypatch.setattr(optimum, "_LONGEST_CALL", 20_000)
    assert listing(hard_triple(), False, 0) == expected


def test_a_search_that_runs_out_of_work_keeps_its_bound_and_can_go_on():
    search = MedianSearch(hard_triple(), False, Budget())
    search.allow(1e-5)
    with pytest.raises(OverBudget):
        search.optimum()
    early = search.lower_bound
    search.allow(20)
    (score,) = total_distances(search.optimum()[None], hard_triple())
    assert early < search.lower_bound == score


def test_the_ring_keeps_like_genomes_apart():
    ring = in_a_long_ring(np.array([0, 0, 0, 9, 9, 9]), lambda one, other: abs(one - other))
    assert np.abs(ring - np.roll(ring, 1)).tolist() == [9] * 6
