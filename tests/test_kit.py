"""The conformance kit passes what is right, and catches each kind of fault."""

import itertools
import math
import threading

import numpy as np
import pytest
from attrs import frozen

import rearrange
from rearrange.plugin import (
    Arrangement,
    Budget,
    Chain,
    Declined,
    Draws,
    Independent,
    InputError,
    Marginals,
    OverBudget,
    Sampler,
    Solutions,
    along,
    prepared,
)
from rearrange.testing import (
    CheckFailed,
    Exhaustive,
    Inconclusive,
    check_count,
    check_distance,
    check_draws,
    check_moves,
    check_steps,
    check_wander,
    checks,
    judge_count,
    judge_draws,
    tally,
    uniformity,
)
from rearrange.testing.uniformity import detectable_bias
from toy_models import CutsAndJoins, MeasuredCutsAndJoins, Pancakes

MODEL = MeasuredCutsAndJoins()


def posed(text, model=MODEL, **options):
    return rearrange.pose(rearrange.parse_genomes(text), model, **options)


PAIR = posed(">A\n1 2 3 $\n>B\n1 -2 $ 3 $")
LONG_PAIR = posed(">A\n1 2 3 4 $\n>B\n1 -2 $ -3 4 $")
MEDIAN = posed(">A\n1 2 3 $\n>B\n1 2 3 $\n>C\n1 -2 $ 3 $\n>D\n1 -2 $ 3 $")


def failures(model, samplers=()):
    found = {}
    for check in checks(model, samplers, problems=["pairwise"]):
        try:
            check()
        except CheckFailed as failure:
            found[check.name.split()[-1]] = failure
    return found


def test_exhaustive_search_gives_counts_known_by_other_means():
    # One join waits for two cuts; a matching on a path of three adjacencies; four free cuts.
    assert (Exhaustive(PAIR).score, Exhaustive(PAIR).count) == (3, 2)
    assert (Exhaustive(MEDIAN).score, Exhaustive(MEDIAN).count) == (6, 5)
    assert Exhaustive(posed(">A\n1 2 3 4 5 $\n>B\n1 $ 2 $ 3 $ 4 $ 5 $")).count == 24


@pytest.mark.parametrize("kind", ["labeling", "tree-scenario"])
def test_the_listed_solutions_are_as_many_as_the_count_and_are_those_drawn(kind):
    tree = rearrange.parse_tree("((A,B),C);")
    problem = posed(">A\n1 2 3 $\n>B\n1 -2 3 $\n>C\n3 1 $ 2 $", tree=tree, problem=kind)
    truth = Exhaustive(problem)
    listed = list(truth.solutions())
    rng = np.random.default_rng(1)
    draws = prepared(problem, Budget(), rng).draw(40 * truth.count, rng)
    assert len(listed) == len(set(listed)) == truth.count > 1
    assert set(tally(problem, draws)) == set(listed)


def test_exhaustive_search_refuses_a_large_input():
    order = " $ ".join(map(str, range(1, 2001)))
    with pytest.raises(OverBudget):
        Exhaustive(posed(f">A\n{order} $\n>B\n{order.replace('$', '')} $"))


@pytest.mark.parametrize(("solutions", "n"), [(2, 30), (50, 1000), (10_000, 300)])
def test_uniform_draws_are_rejected_no_more_often_than_the_p_value_says(solutions, n):
    samples = np.random.default_rng(1).integers(solutions, size=(400, n))
    rejected = [uniformity(np.bincount(row).tolist(), solutions) <= 0.05 for row in samples]
    assert np.mean(rejected) <= 0.05


def test_the_uniformity_test_sees_a_slight_bias_and_repeats_among_very_many_solutions():
    assert uniformity([10_500, 9_500], 2) < 1e-6
    assert uniformity([1] * 100 + [2] * 10, 10**400) < 1e-6
    assert uniformity([1] * 100, 10**400) == pytest.approx(1)
    assert uniformity([5, 5, 5], 2) == 0


def test_checks_follow_what_is_declared():
    assert [str(check) for check in checks(CutsAndJoins(), [])] == ["cuts-and-joins moves"]
    assert len(checks(MODEL, [])) == 2
    assert len(checks(MODEL, ["search"])) == 2 + 5 * 2
    with pytest.raises(InputError, match="Did you mean search"):
        checks(MODEL, ["serach"])


def test_a_wrong_distance_is_caught_with_the_smallest_counterexample():
    class Capped(MeasuredCutsAndJoins):
        def distance(self, source, target):
            return min(3, super().distance(source, target))

    failure = failures(Capped())["distance"]
    assert "gives 3, and a shortest scenario has 4" in failure.finding
    assert rearrange.parse_genomes(failure.case)["source"].blocks == ("1", "2")
    assert "To do" in str(failure)


def test_a_distance_that_is_wrong_only_past_the_listed_sizes_is_caught():
    class Capped(MeasuredCutsAndJoins):
        def distance(self, source, target):
            distance = super().distance(source, target)
            return min(distance, 3) if source.size > 6 else distance

    with pytest.raises(CheckFailed, match="best first move"):
        check_distance(Capped())


def test_a_missing_move_is_caught():
    class Forgetful(CutsAndJoins):
        def moves(self, genome):
            return itertools.islice(super().moves(genome), 5)

    assert "cannot be undone" in failures(Forgetful())["moves"].finding


def test_a_move_that_is_missing_in_both_directions_is_caught_by_the_distance():
    class Forgetful(MeasuredCutsAndJoins):
        distance = MeasuredCutsAndJoins.distance

        def moves(self, genome):
            for move in super().moves(genome):
                if move.adjacencies + genome.adjacencies != [(1, 2)]:
                    yield move

    assert list(failures(Forgetful())) == ["distance"]


@pytest.mark.parametrize(
    ("extra", "finding"),
    [
        (lambda genome, moves: moves[:1], "2 times"),
        (lambda genome, moves: [genome], "the genome itself"),
        (lambda genome, moves: [(1, 2)], "not a genome"),
        (lambda genome, moves: [Arrangement(0 * genome.partners)], "not a genome"),
        (lambda genome, moves: [genome.rejoined(join=[(0, 0)])], "not two free ends"),
        (lambda genome, moves: [Arrangement.from_permutation([1])], "another form"),
        (lambda genome, moves: [moves[99]], "IndexError"),
    ],
)
def test_improper_moves_are_caught(extra, finding):
    class Sloppy(CutsAndJoins):
        def moves(self, genome):
            moves = list(super().moves(genome))
            return moves + extra(genome, moves)

    with pytest.raises(CheckFailed, match=finding):
        check_moves(Sloppy())


def test_a_model_that_workers_cannot_get_is_caught():
    model = Pancakes()
    model.lock = threading.Lock()
    with pytest.raises(CheckFailed, match="worker process"):
        check_moves(model)


def test_a_missing_step_is_caught():
    class Hasty(MeasuredCutsAndJoins):
        def steps(self, source, target):
            return super().steps(source, target)[:1]

    with pytest.raises(CheckFailed, match="misses the optimal move"):
        check_steps(Hasty())


def test_a_wrong_number_of_steps_is_caught():
    class Rough(MeasuredCutsAndJoins):
        def count_steps(self, source, target):
            return self.distance(source, target)

    assert "`count_steps` gives" in failures(Rough())["steps"].finding


def test_a_wander_that_ignores_its_seed_is_caught():
    class Adrift(Pancakes):
        own = np.random.default_rng(1)

        def wander(self, start, steps, rng):
            return super().wander(start, steps, self.own)

    with pytest.raises(CheckFailed, match="two results for one seed"):
        check_wander(Adrift())


class Listing(Independent):
    """A correct method for pairs, for the faulty ones to start from."""

    def __init__(self, problem):
        truth = Exhaustive(problem)
        self.score = truth.score
        self.scenarios = np.array([along(way) for (way,) in truth.solutions()])

    def count(self):
        return len(self.scenarios)

    def pick(self, n, rng):
        return rng.integers(len(self.scenarios), size=n)

    def draw(self, n, rng):
        return Draws.of_pair(self.scenarios[self.pick(n, rng)])


def sampler_of(solutions, kind="exact"):
    @frozen
    class Trial(Sampler):
        name, problems, guarantee, counts = "trial", ("pairwise", "median"), kind, ("exact",)

        def prepare(self, problem, budget, rng):
            return solutions(problem)

    return Trial()


class OffByOne(Listing):
    def count(self):
        return super().count() + (self.score > 3)


class Biased(Listing):
    def pick(self, n, rng):
        weights = np.linspace(1, 1.3, self.count())
        return rng.choice(self.count(), n, p=weights / weights.sum())


class Unseeded(Listing):
    def pick(self, n, rng):
        return super().pick(n, np.random.default_rng())


class SelfSeeded(Listing):
    def pick(self, n, rng):
        return super().pick(n, np.random.default_rng(7))


class Backwards(Listing):
    def draw(self, n, rng):
        return Draws.of_pair(super().draw(n, rng).operations[:, ::-1])


class Suboptimal(Listing):
    def __init__(self, problem):
        super().__init__(problem)
        self.score += 2


def declining(problem):
    raise Declined("Not today.")


@pytest.mark.parametrize(
    ("solutions", "findings"),
    [
        (Listing, {}),
        (OffByOne, {"count": "The count is"}),
        (Biased, {"draws": "not uniform"}),
        (Unseeded, {"draws": "One seed gives different draws"}),
        (SelfSeeded, {"draws": "Two seeds give the same draws"}),
        (Backwards, {"draws": "does not fit the genome"}),
        (Suboptimal, {"count": "The score is", "draws": "The score is"}),
        (declining, {"count": "declined every small input"}),
    ],
)
def test_each_fault_of_a_sampler_fails_its_own_check_and_no_other(solutions, findings):
    found = failures(MODEL, [sampler_of(solutions)])
    assert found.keys() == findings.keys()
    assert all(finding in found[name].finding for name, finding in findings.items())


def test_a_trusted_sampler_can_stand_in_for_exhaustive_search():
    assert check_draws(LONG_PAIR, sampler_of(Listing), against="search") > 2
    with pytest.raises(CheckFailed, match="'search' finds"):
        check_count(LONG_PAIR, sampler_of(OffByOne), against="search")


class Ring(Chain):
    """A slow walk round the listed scenarios."""

    cost = 1e-5

    def __init__(self, problem):
        self.listing = Listing(problem)
        self.score = self.listing.score

    def start(self, number, rng):
        return 0

    def advance(self, state, steps, rng):
        return (state + rng.integers(-1, 2, steps).sum()) % self.listing.count()

    def observe(self, state):
        return self.listing.scenarios[state]


def test_a_slow_chain_is_thinned_and_not_called_biased():
    assert check_draws(LONG_PAIR, sampler_of(Ring, "chain")) > 10


def test_a_chain_that_cannot_reach_every_solution_is_caught():
    class Short(Ring):
        def advance(self, state, steps, rng):
            return super().advance(state, steps, rng) or 1

    with pytest.raises(CheckFailed, match="rarest came 0 times"):
        check_draws(LONG_PAIR, sampler_of(Short, "chain"))


def test_false_promises_of_a_chain_are_caught():
    class Alone(Ring):
        unique = True

    with pytest.raises(CheckFailed, match="`unique`"):
        check_draws(PAIR, sampler_of(Alone, "chain"))
    with pytest.raises(CheckFailed, match="promises exact"):
        check_draws(PAIR, sampler_of(Ring))


def guessing(factor):
    class Guess(Solutions):
        score, estimate_cost = 3, 1e-6

        def estimate(self, effort, rng):
            return math.log(factor * rng.uniform(1, 3))

    return sampler_of(lambda problem: Guess())


def test_an_estimate_passes_only_if_it_is_unbiased():
    assert check_count(PAIR, guessing(1)) == 2
    with pytest.raises(CheckFailed, match="estimates average"):
        check_count(PAIR, guessing(1.2))


def lognormal(factor, sd):
    class Noisy(Solutions):
        score, estimate_cost = 3, 1e-4

        def estimate(self, effort, rng):
            return math.log(2 * factor) + rng.normal(-(sd**2) / 2, sd)

    return sampler_of(lambda problem: Noisy())


@pytest.mark.parametrize("seed", range(5))
def test_noise_does_not_hide_a_bias_of_an_estimate(seed):
    for factor in (1000, 2, 0.5, 0.001):
        with pytest.raises(CheckFailed, match="estimates average"):
            check_count(PAIR, lognormal(factor, 1.2), seed=seed)
    assert 1.05 < judge_count(PAIR, lognormal(1, 1.2), seed=seed).detectable < 1.5


def test_an_estimate_too_wild_to_judge_is_inconclusive():
    with pytest.raises(Inconclusive):
        check_count(PAIR, lognormal(1, 4))


@pytest.mark.parametrize(("solutions", "n"), [(2, 2000), (24, 2000), (3000, 6000)])
def test_the_bias_that_could_have_been_seen_is_seen_and_a_smaller_one_is_not(solutions, n):
    def power(factor):
        weights = np.tile([1, factor], solutions // 2)
        samples = np.random.default_rng(1).multinomial(n, weights / weights.sum(), 60)
        return np.mean([uniformity(row.tolist(), solutions) < 1e-6 for row in samples])

    factor = detectable_bias(n, solutions, 1e-6)
    assert power(factor) > 0.75
    assert power(factor**0.6) < 0.25


def test_too_few_draws_of_a_biased_sampler_are_inconclusive():
    assert not judge_draws(LONG_PAIR, sampler_of(Biased), n=100).passed
    assert 1.05 < judge_draws(LONG_PAIR, sampler_of(Listing)).detectable < 1.2


def test_a_chain_that_is_too_slow_to_judge_is_inconclusive():
    class Sluggish(Ring):
        cost = 1e-3

        def advance(self, state, steps, rng):
            return super().advance(state, rng.binomial(steps, 0.05), rng)

    with pytest.raises(Inconclusive, match="too much alike"):
        check_draws(LONG_PAIR, sampler_of(Sluggish, "chain"))


def test_ancestors_are_only_the_genomes_that_the_model_allows():
    class Connected(MeasuredCutsAndJoins):
        def may_be_ancestor(self, genome):
            return len(genome.chromosomes) < 3

    problem = posed(">A\n1 2 3 $\n>B\n1 2 3 $\n>C\n1 -2 $ 3 $\n>D\n1 -2 $ 3 $", Connected())
    assert Exhaustive(problem).count == Exhaustive(MEDIAN).count - 1


def test_wrong_marginals_are_caught():
    class Vague(Solutions):
        score = 6

        def count(self):
            return 5

        def marginals(self):
            return Marginals(np.full(4, 1.5), np.zeros((0, 3), int), np.zeros(0))

    with pytest.raises(CheckFailed, match="marginals"):
        check_count(MEDIAN, sampler_of(lambda problem: Vague()))
