import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import rearrange
from rearrange.plugin import InputError, Model, replay
from rearrange.testing import uniformity
from rearrange_dcj import DCJ, RestrictedDCJ

CASES = Path(__file__).parents[3] / "tests/cases/restricted.jsonl"
LINEAR, CIRCULAR = RestrictedDCJ(circular=False), RestrictedDCJ(circular=True)


def arranged(text):
    return rearrange.parse_genomes(f">a\n{text}")["a"].undirected


@pytest.mark.parametrize("row", [*map(json.loads, CASES.read_text().splitlines())])
def test_the_count_equals_that_of_exhaustive_search(row):
    tree = rearrange.parse_tree(row["tree"]) if row["tree"] else None
    genomes = rearrange.parse_genomes(row["genomes"])
    found = rearrange.count(genomes, row["model"], tree=tree, problem=row["problem"]).as_json()
    assert (found["score"], found["count"], found["optimal"]) == (row["score"], row["count"], True)


@pytest.mark.parametrize(
    ("text", "linear", "circular"),
    [
        ("1 2 3 $", True, False),
        ("1 $ 2 -3 $", True, False),
        ("1 -2 3 @", False, True),
        ("1 @", False, True),
        ("1 2 @ 3 @", False, False),
        ("1 2 $ 3 @", False, False),
        ("1 @ 2 3 $", False, False),
    ],
)
def test_ancestors_are_of_the_sort_of_the_input(text, linear, circular):
    genome = arranged(text)
    assert (LINEAR.may_be_ancestor(genome), CIRCULAR.may_be_ancestor(genome)) == (linear, circular)


@pytest.mark.parametrize(
    ("genomes", "cause"),
    [
        ("1 2 $ 3 @\n>b\n1 2 3 $", "beside other chromosomes in a. --exclude"),
        ("1 2 @ 3 @\n>b\n1 2 3 @", "beside other chromosomes in a"),
        ("1 2 3 @\n>b\n1 2 3 $", r"linear ones \(b\) with circles \(a\)"),
    ],
)
def test_irregular_input_is_refused(genomes, cause):
    with pytest.raises(InputError, match=cause):
        rearrange.count(rearrange.parse_genomes(f">a\n{genomes}"), "restricted-dcj")


def test_a_linear_genome_may_pass_through_one_circle_but_not_stay_there():
    pair = rearrange.parse_genomes(">a\n1 2 3 4 $\n>b\n3 4 1 -2 $")
    counts = [rearrange.count(pair, model, sampler="search").count for model in (DCJ(), LINEAR)]
    assert counts[0] > counts[1]
    with_circle = [
        draw
        for draw in set(rearrange.sample(pair, "restricted-dcj", n=300, seed=1))
        if any(genome.circular.all() for genome in draw.genomes_along("b"))
    ]
    assert with_circle
    for draw in with_circle:
        assert sum(genome.circular.any() for genome in draw.genomes_along("b")) == 1


@pytest.mark.parametrize(("model", "start"), [(LINEAR, "1 2 $ 3 $"), (CIRCULAR, "1 2 3 @")])
def test_a_walk_takes_each_move_equally_often(model, start):
    genome, rng = arranged(start), np.random.default_rng(0)
    walk = [genome, *replay(genome, model.wander(genome, 30_000, rng))]
    onward = {}
    for before, after in pairwise(walk[:-1]):
        onward.setdefault(before, Counter())[after] += 1
    assert model.may_be_ancestor(walk[-1])
    for before, seen in onward.items():
        moves = set(model.moves(before))
        assert set(seen) == moves
        assert len(moves) == 1 or uniformity(seen.values(), len(moves)) > 1e-6


@pytest.mark.parametrize("circular", [False, True])
def test_both_halves_of_a_transposition_bear_its_name_in_either_direction(circular):
    model, rng = RestrictedDCJ(circular), np.random.default_rng(1)
    start = arranged("1 2 3 4 5 6 7 8 @" if circular else "1 2 3 4 $ 5 6 7 8 $")
    scenario = model.wander(start, 300, rng)
    genomes = [start, *replay(start, scenario)]
    irregular = np.array([not model.may_be_ancestor(genome) for genome in genomes])
    kinds = np.array(model.kinds)[model.classify(start, scenario[None])[0]]
    assert irregular.any()
    assert ((kinds == "transposition") == (irregular[:-1] | irregular[1:])).all()
    backwards = model.classify(genomes[-1], scenario[None, ::-1, ::-1])[0]
    assert ((kinds == "transposition") == (backwards[::-1] == len(model.kinds) - 1)).all()


@pytest.mark.parametrize(("model", "start"), [(LINEAR, "1 2 3 4 $"), (CIRCULAR, "1 2 3 4 @")])
def test_distance_and_steps_follow_from_the_moves_even_between_rings(model, start):
    class ByMoves(Model):
        name, moves = "by-moves", staticmethod(model.moves)

    genome, rng, plain = arranged(start), np.random.default_rng(2), ByMoves()
    walk = list(replay(genome, model.wander(genome, 600, rng)))
    for target in walk[:: len(walk) // 12]:
        for source in walk[1 :: len(walk) // 10]:
            assert model.distance(source, target) == plain.distance(source, target)
            found, expected = (
                Counter(source.rejoined(*step) for step in each.steps(source, target).tolist())
                for each in (model, plain)
            )
            assert found == expected


@pytest.mark.parametrize("circular", [False, True])
def test_simulated_ancestors_and_leaves_are_regular(circular):
    made = rearrange.simulate(
        "restricted-dcj", leaves=8, chromosomes=1 if circular else 3, circular=circular, seed=1
    )
    for genome in (made.genomes | made.history.ancestors).values():
        assert RestrictedDCJ(circular).may_be_ancestor(genome.undirected)


def test_plain_dcj_owns_up_to_rings_only_where_the_genomes_have_none():
    lines, circles = (rearrange.parse_genomes(f">a\n1 2 {end}\n>b\n2 1 {end}") for end in "$@")
    kinds = {"inversion": 47.0, "excision": 6.5, "integration": 6.5}
    (said,) = DCJ().caveats(lines, kinds, {"root": 0.25, "inner": 0.0})
    assert "13 of 60 operations" in said
    assert "(root in 25% of the draws)" in said
    assert "--model restricted-dcj" in said
    assert not list(DCJ().caveats(circles, kinds, {"root": 1.0}))
    assert not list(DCJ().caveats(lines, {"inversion": 2.0}, {"root": 0.0}))
