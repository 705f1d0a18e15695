"""A newcomer's mistakes end in advice, and never in a wrong answer or a bare traceback."""

import attrs
import numpy as np
import pytest

import rearrange
from rearrange.plugin import (
    Arrangement,
    Independent,
    InputError,
    Model,
    Sampler,
    SingleChromosome,
    along,
)
from rearrange.testing import CheckFailed, check_distance, check_draws, check_moves, checks
from toy_models import CutsAndJoins, MeasuredCutsAndJoins, Pancakes

STACK = rearrange.from_permutation("-3 2 1 -4")


def flipped(blocks):
    """Two cuts and two joins, with as many blocks as wanted."""
    return rearrange.from_permutation([1, -2, *range(3, blocks + 1)])


def test_repeated_and_idle_moves_do_not_change_the_count():
    for base, genomes in [(Pancakes, STACK), *((MeasuredCutsAndJoins, flipped(n)) for n in (3, 9))]:

        class Repeating(base):
            distance = base.distance

            def moves(self, genome):
                return [genome, *super().moves(genome), *super().moves(genome)]

        assert rearrange.count(genomes, Repeating()).count == rearrange.count(genomes, base()).count


@pytest.mark.parametrize("sampler", ["search", "window"])
@pytest.mark.parametrize("blocks", [3, 9])
@pytest.mark.parametrize(
    ("wrong", "finding"),
    [
        (lambda d: 2 * d, "changes `distance` by -2"),
        (lambda d: min(d, 3), "no move brings it nearer"),
        (lambda d: max(d - 1, 0), "`distance` gives 0|no move brings"),
        (lambda d: d + 1, "`distance` gives [12]|no move brings"),
    ],
)
def test_a_wrong_distance_is_an_error_that_names_the_kit(wrong, finding, blocks, sampler):
    class Mismeasured(MeasuredCutsAndJoins):
        def distance(self, source, target):
            return wrong(super().distance(source, target))

    with pytest.raises(InputError, match=f"({finding}).*rearrange check cuts-and-joins"):
        rearrange.sample(flipped(blocks), Mismeasured(), sampler=sampler, n=4, seed=1)


class Undirected(Model):
    name, moves = "undirected", Pancakes.moves


class AnyShape(SingleChromosome):
    name, moves = "any-shape", Pancakes.moves


class OneWay(Pancakes):
    def moves(self, genome):
        top, *rest = genome.permutation
        return map(Arrangement.from_permutation, ([*rest, top], [-top, *rest]))


@pytest.mark.parametrize(
    ("model", "circular"), [(Undirected(), False), (OneWay(), False), (AnyShape(), True)]
)
def test_moves_without_a_way_back_are_an_error(model, circular):
    with pytest.raises(InputError, match=r"no move undoes.*rearrange check"):
        rearrange.count(rearrange.from_permutation("-3 2 1 -4", circular=circular), model)


def test_moves_that_are_no_genomes_are_an_error():
    class Tuples(Pancakes):
        def moves(self, genome):
            return [move.permutation for move in super().moves(genome)]

    with pytest.raises(InputError, match="no Arrangement"):
        rearrange.count(STACK, Tuples())


def test_the_kit_offers_the_switch_that_refuses_circles():
    class Linear(AnyShape):
        linear_only = True

    with pytest.raises(CheckFailed, match="linear_only = True"):
        check_moves(AnyShape())
    with pytest.raises(InputError, match="linear chromosomes only"):
        rearrange.count(rearrange.from_permutation("2 1", circular=True), Linear())
    assert rearrange.count(STACK, Linear()).count == rearrange.count(STACK, Pancakes()).count


def test_the_kit_asks_for_an_int():
    class Floating(MeasuredCutsAndJoins):
        def distance(self, source, target):
            return super().distance(source, target) / 1

    with pytest.raises(CheckFailed, match="Return an int"):
        check_distance(Floating())


class Bare(Independent):
    def __init__(self, pair):
        self.pair, self.score = pair, 1

    def draw(self, n, rng):
        return np.stack([along(self.pair)] * n)


class BareSampler(Sampler):
    name, problems, guarantee = "bare", ("pairwise",), "exact"

    def prepare(self, problem, budget, rng):
        return Bare(problem.pair)


def test_draws_that_are_a_bare_array_are_refused_at_once():
    problem = rearrange.pose(rearrange.from_permutation("-1 2"), Pancakes())
    with pytest.raises(InputError, match="of_pair"):
        rearrange.sample(problem, sampler=BareSampler(), n=3)
    with pytest.raises(CheckFailed, match="of_pair"):
        check_draws(problem, BareSampler())


def test_options_without_the_decorator_are_refused():
    class Undecorated(BareSampler):
        depth: int = attrs.field(default=3)

    with pytest.raises(InputError, match=r"@attrs\.frozen"):
        rearrange.sample(STACK, "scj", sampler=Undecorated())


def test_a_sampler_for_another_model_says_what_it_serves():
    with pytest.raises(InputError, match="'swap' serves pairwise under 'dcj'"):
        rearrange.sample(STACK, CutsAndJoins(), sampler="swap")
    with pytest.raises(InputError, match="'swap' serves pairwise under 'dcj'"):
        checks("scj", ["swap"])


@pytest.mark.parametrize("blocks", [(0, 1, 2), (1, -1), (1, 3), ()])
def test_a_permutation_has_each_block_once(blocks):
    with pytest.raises(InputError, match="blocks 1 to n once"):
        Arrangement.from_permutation(blocks)


@pytest.mark.parametrize("circular", [False, True])
@pytest.mark.parametrize("blocks", [(1,), (-1,), (3, 1, -2), (2, -1, -4, 3)])
def test_a_genome_reads_the_same_however_it_was_made(blocks, circular):
    written = Arrangement.from_permutation(np.array(blocks), circular)
    assert Arrangement(written.partners).chromosomes == written.chromosomes


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"cut": (1, 2)}, "list of pairs"),
        ({"cut": [(1, 4)]}, "not joined"),
        ({"join": [(1, 5)]}, "in `cut`"),
    ],
)
def test_rejoining_refuses_what_would_be_no_genome(change, advice):
    with pytest.raises(InputError, match=advice):
        Arrangement.from_permutation((1, 2, 3)).rejoined(**change)
