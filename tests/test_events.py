"""Recurring events, the places of inversions, scaffold ends and hot spots."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest
from attrs import evolve

import rearrange
from enumerating import (
    all_histories,
    as_samples,
    end_name,
    events_along,
    outgroup_and_ingroup,
    root_children,
    with_coordinates,
)
from rearrange.arrays import START
from rearrange.report.outputs import write_tables
from rearrange.statistics import survey
from rearrange.statistics.hotspots import judged
from rearrange.testing import small_problems


def pairs_of(genome):
    starts = [(START, x) for x in np.flatnonzero(genome.partners == START).tolist()]
    return {*genome.adjacencies, *starts}


def written(pairs):
    return ";".join(f"{end_name(x)}-{end_name(y)}" for x, y in sorted(pairs))


def shortest_piece(before, after, reference):
    """Cut the genome at each end that changes. Pieces between two such ends come first."""
    changed = set(np.flatnonzero(before.partners != after.partners).tolist())
    pieces = []
    for x in changed:
        length = reference.weights[reference.places[x >> 1]]
        while x ^ 1 not in changed and before.partners[x ^ 1] >= 0:
            x = before.partners[x ^ 1]
            length += reference.weights[reference.places[x >> 1]]
        pieces.append((x ^ 1 not in changed, length))
    return min(pieces)[1]


def events_of(problem, history, reference):
    """The length of each event, by its key. The branch across a root is read from the outgroup."""
    found = {}
    for node, way in enumerate(history, 1):
        outgroup, ingroup = (
            outgroup_and_ingroup(problem) if node in root_children(problem) else (0, node)
        )
        turn = -1 if node == outgroup else 1
        for kind, (before, *_, after) in events_along(problem.model, way[::turn]):
            cut, join = pairs_of(before) - pairs_of(after), pairs_of(after) - pairs_of(before)
            key = problem.tree.names[ingroup], kind, written(cut), written(join)
            found[key] = shortest_piece(*(before, after)[::turn], reference)
    return found


@pytest.mark.parametrize("kind", ["pairwise", "median-scenario", "tree-scenario"])
@pytest.mark.parametrize("model", ["scj", "dcj", "restricted-dcj", "reversal"])
def test_events_have_the_support_and_length_that_all_solutions_give(model, kind):
    kinds = set()
    for problem in map(with_coordinates, small_problems(model, kind, n=12)):
        if histories := all_histories(problem, most=150):
            samples, lengths = as_samples(problem, histories * 2), defaultdict(list)
            for history in histories:
                for key, length in events_of(problem, history, samples.survey.reference).items():
                    lengths[key].append(length)
            table = samples.statistics["events"]
            supports = {key: len(each) / len(histories) for key, each in lengths.items()}
            supports = {key: support for key, support in supports.items() if support >= 0.01}
            assert {key: each.mean for key, each in table.items()} == pytest.approx(supports)
            expected = [np.mean(lengths[key]) for key in table]
            assert [*table.details["length"].values()] == pytest.approx(expected, abs=0.501)
            kinds |= {key[1] for key in table}
    assert len(kinds) >= min(3, len(problem.model.kinds))


def test_draws_past_the_survey_count_too(monkeypatch):
    problem = rearrange.pose(rearrange.from_permutation("-3 5 1 -4 2"), "reversal")
    samples = rearrange.sample(problem, n=3000, seed=1)
    counted = {key: each.mean for key, each in samples.statistics["events"].items()}
    monkeypatch.setattr(survey, "_MOST_DRAWS", 3000)
    whole = rearrange.sample(problem, n=3000, seed=1).statistics["events"]
    assert counted.keys() >= {key for key, each in whole.items() if each.mean > 0.02}
    assert counted == pytest.approx({key: whole[key].mean for key in counted})


def placed(orders, **reading):
    """Genomes whose blocks are 900 bp long and 100 bp apart."""
    rows = ["genome\tchromosome\tblock\tstart\tend\tstrand"]
    for name, genome in orders.items():
        for number, chromosome in enumerate(genome.split("$"), 1):
            for place, block in enumerate(map(int, chromosome.split())):
                where = 1000 * place + 50, 1000 * place + 950, "+-"[block < 0]
                rows.append("\t".join(map(str, (name, f"chr{number}", abs(block), *where))))
    return rearrange.parse_genomes("\n".join(rows), **reading)


def test_a_transposition_is_one_event_with_three_breakpoints():
    genomes = placed({"A": "1 2 3 4 5", "B": "1 4 2 3 5"})
    samples = rearrange.sample(genomes, "restricted-dcj", n=100, seed=1)
    (event,) = samples.to_pandas("events").itertuples()
    assert (event.kind, event.chromosomes, event.length, event.support) == (
        "transposition",
        "chr1",
        1000,
        1,
    )
    assert event.breakpoints == "chr1:950-1050;chr1:2950-3050;chr1:3950-4050"
    assert samples.statistics["kinds"]["transposition"].mean == 1
    assert samples.statistics["reuse"]["reuse rate"].mean == 1


def inversion_places(before, after, origin, terminus):
    """By definition, for blocks of length 1 and points in the middle of two of them."""
    order = list(before.permutation)
    order = order if origin in order else [-block for block in reversed(order)]
    order = np.roll(order, -order.index(origin)).tolist()
    size, end = len(order), np.abs(order).tolist().index(terminus)
    exits = [2 * abs(block) - 2 + (block > 0) for block in order]
    first, second = (
        at + 0.5 for at, x in enumerate(exits) if before.partners[x] != after.partners[x]
    )
    distances = sorted(x if x < end else size - x for x in (first, second))
    if not first < end < second:
        return "neither", *distances, 0
    around = "terminus" if second - first < size / 2 else "origin"
    arms = (end - first, second - end) if around == "terminus" else (first, size - second)
    return around, *distances, 2 * min(arms) / sum(arms)


@pytest.mark.parametrize(("origin", "terminus"), [(1, 4), (6, 2), (3, 4)])
def test_inversions_are_placed_in_the_genome_as_it_stands(origin, terminus):
    problem = rearrange.pose(
        rearrange.parse_genomes(">A\n1 2 3 4 5 6 7 @\n>B\n1 -5 3 4 -7 -6 -2 @"), "reversal"
    )
    histories, places, bins = all_histories(problem), defaultdict(list), Counter()
    for (way,) in histories:
        for before, after in pairwise(way):
            place = inversion_places(before, after, origin, terminus)
            cut, join = pairs_of(before) - pairs_of(after), pairs_of(after) - pairs_of(before)
            places[written(cut), written(join)].append(place[1:])
            bins[place[0], min(9, int(10 * place[3] + 1e-9)) / 10] += 1 / len(histories)
    samples = as_samples(problem, histories * 2).focused(origin=origin, terminus=terminus)
    assert len(histories) > 1
    for row in samples.to_pandas("events").itertuples():
        expected = np.mean(places[row.cut, row.join], axis=0)
        assert [row.nearer, row.farther, row.symmetry] == pytest.approx(expected)
    table = samples.statistics["inversion_symmetry"]
    assert {key[:2]: each.mean for key, each in table.items()} == pytest.approx(bins)
    assert samples.to_pandas("inversion_distances")["mean"].sum() == pytest.approx(samples.score)
    assert "inversion-symmetry" in samples.plots()


def test_positions_in_base_pairs_fall_inside_a_strip_and_go_with_their_reference():
    genomes = placed({"A": "1 2 3 4 5 6 7 8", "B": "1 2 3 -6 -5 -4 7 8"}, circular=True)
    samples = rearrange.sample(genomes, "reversal", n=2, origin=500, terminus=4200)
    (event,) = samples.to_pandas("events").itertuples()
    assert event.around == "terminus"
    assert [event.nearer, event.farther, event.symmetry] == pytest.approx(
        [2475, 2475, 2 * 1200 / 3000], rel=0.03
    )
    assert "around" not in samples.focused(reference="B").to_pandas("events")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"origin": 1}, "both --origin and --terminus"),
        ({"origin": 1, "terminus": 9}, "3 blocks and no coordinates"),
        ({"origin": 1, "terminus": 1}, "the same place"),
        ({"origin": 1, "terminus": 2, "reference": "C"}, "need a circular chromosome"),
        ({"origin": 1, "terminus": 2, "problem": "median"}, "need --problem median-scenario"),
    ],
)
def test_an_origin_that_makes_no_sense_is_refused(options, complaint):
    genomes = rearrange.parse_genomes(">A\n1 2 3 @\n>B\n1 -2 3 @\n>C\n1 2 3 $")
    with pytest.raises(rearrange.InputError, match=complaint):
        rearrange.sample(genomes, "dcj", **{"problem": "median-scenario"} | options)


@pytest.mark.parametrize(
    ("model", "kinds"), [("dcj", {"inversion": 1}), ("scj", {"cut": 2, "join": 2})]
)
@pytest.mark.parametrize(
    "newick", ["(A:1,draft:1);", "((A:1,B:1):1,draft:1);", "((draft:1,A:1):1,B:1,C:1);", None]
)
def test_scaffold_ends_are_no_events(model, kinds, newick):
    whole, draft = "1 2 3 4 5", "1 -2 3 $ 4 $ 5"
    genomes = placed({"draft": draft, "A": whole, "B": whole, "C": whole})
    if newick:
        problem = rearrange.pose(genomes, model, rearrange.parse_tree(newick), "tree-scenario")
    else:
        problem = rearrange.pose(genomes, model, pick="draft,A")
    marked = {
        v: evolve(g, fragmented=problem.tree.names[v] == "draft")
        for v, g in problem.genomes.items()
    }
    problem = evolve(problem, genomes=marked)
    samples = rearrange.sample(problem, n=30, seed=1)
    statistics = samples.statistics
    assert statistics["scaffold_ends"]["draft"][:2] == (2, 0)
    if model == "dcj" or not root_children(problem):
        assert {kind: each.mean for (kind,), each in statistics["kinds"].items()} == kinds
    assert Counter(key[1] for key in statistics["events"]) == kinds
    assert statistics["reuse"]["block ends broken"].max <= 4
    assert samples.focus.reference != "draft"
    if newick:
        assert statistics["rates"]["whole tree", "all"].mean == pytest.approx(
            sum(kinds.values()) / sum(problem.tree.lengths)
        )


def test_random_breakage_gives_few_small_p_values_however_wide_the_gaps():
    rng = np.random.default_rng(1)
    widths = rng.lognormal(10, 1.5, 20_000)
    breaks = rng.poisson(widths / 1e5)
    expected, p = judged(breaks[breaks > 0], widths[breaks > 0])
    assert expected.sum() == pytest.approx(breaks.sum())
    assert 0.01 < np.mean(p <= 0.05) <= 0.05


def test_a_narrow_gap_is_a_hot_spot_and_a_wide_one_with_more_breaks_is_not(tmp_path):
    size, narrow, wide = 80, 5, 45
    widths = np.where(np.arange(size) == wide, 10**5, 100)
    starts = np.cumsum(widths + 1000) - 1000
    first = rearrange.parse_genomes(">A\n" + " ".join(map(str, range(1, size + 1))))["A"]
    genomes = {"A": evolve(first, spans=np.column_stack([starts, starts + 1000]))}
    segments = [(narrow, narrow + 2 * k) for k in range(1, 6)] + [
        (wide, wide + 2 * k) for k in range(1, 7)
    ]
    for number, (begin, end) in enumerate([*segments, *((k, k + 1) for k in range(20, 40, 2))]):
        order = genomes["A"].order.copy()
        order[begin:end] = -order[begin:end][::-1]
        genomes[f"g{number}"] = evolve(genomes["A"], order=order, spans=None)
    problem = rearrange.pose(genomes, "dcj", problem="median-scenario")
    start = problem.known[1]
    history = [[start] + [genome] * (genome != start) for genome in problem.known.values()]
    write_tables(as_samples(problem, [history]), tmp_path)
    assert (tmp_path / "hotspots.bed").read_text().split("\t")[1:4] == [
        str(starts[narrow] - 100),
        str(starts[narrow]),
        "hotspot1",
    ]
    assert len((tmp_path / "hotspots.bed").read_text().splitlines()) == 1
