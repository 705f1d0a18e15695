import math
from collections import Counter

import numpy as np
import pytest

import rearrange
from rearrange.plugin import Budget, OverBudget, prepared, replay
from rearrange.testing import check_draws, uniformity
from rearrange_dcj.restricted import Particles, proposal

MODEL = "restricted-dcj"
LISTABLE = [
    ("1 3 2 4 $", "1 2 3 4 $", 3),  # One forced transposition.
    ("1 3 2 4 -5 6 $", "1 2 3 4 5 6 $", 6),  # An inversion cannot come between its halves.
    ("1 4 3 2 5 7 6 8 @", "1 2 3 4 5 6 7 8 @", 12),  # Two forced ones.
    ("1 3 2 4 6 -7 5 8 $", "1 2 3 4 5 6 7 8 $", 126),  # A tabled part beside a larger one.
    ("1 4 3 5 2 $", "4 5 1 2 3 $", 34),
    ("-1 -3 6 -4 -5 2 @", "2 3 6 1 -4 5 @", 48),
    ("2 -1 -4 $ 3 $", "-1 -3 -4 $ -2 $", 31),  # Paths exchange ends.
    ("1 2 $ 3 $ 4 5 $ 6 $", "1 $ 2 3 $ 4 $ 5 6 $", 374),
]


def posed(source, target):
    return rearrange.pose(rearrange.parse_genomes(f">a\n{source}\n>b\n{target}"), MODEL)


def simulated(blocks, operations, seed):
    circular = seed % 3 == 0
    made = rearrange.simulate(
        MODEL,
        blocks=blocks,
        chromosomes=1 if circular else 1 + seed % 4,
        circular=circular,
        operations=operations,
        seed=seed,
    )
    return rearrange.pose(made.genomes, MODEL)


def frequencies(problem, sampler, n, **keywords):
    samples = rearrange.sample(problem, sampler=sampler, n=n, seed=1, **keywords)
    scenarios = np.concatenate([batch.operations for batch in samples.batches()])
    joins = np.sort(scenarios[:, :, 1], axis=3).astype(np.int64) @ [100, 1]
    cuts = np.sort(scenarios[:, :, 0], axis=3).astype(np.int64) @ [100, 1]
    return Counter(map(bytes, np.hstack([np.sort(joins), np.sort(cuts)])))


@pytest.mark.parametrize("seed", range(24))
def test_the_table_counts_as_exhaustive_search_does(seed):
    problem = simulated(6 + seed, 5, seed)
    exact, searched = (rearrange.count(problem, sampler=each) for each in ("exact", "search"))
    assert exact.count == searched.count


@pytest.mark.parametrize(("source", "target", "count"), LISTABLE)
@pytest.mark.parametrize("sampler", ["exact", "particles"])
def test_every_scenario_is_reached_uniformly(source, target, count, sampler):
    problem = posed(source, target)
    assert rearrange.count(problem, sampler="search").count == count
    found = frequencies(problem, sampler, 40 * count, thin=4, burn_in=20)
    assert len(found) == count
    assert uniformity(found.values(), count) > 1e-6


@pytest.mark.parametrize("sampler", ["exact", Particles(population=1), Particles(population=3)])
def test_draws_pass_the_kit_at_any_population_size(sampler):
    check_draws(posed("1 4 3 5 2 $", "4 5 1 2 3 $"), sampler, against="search")


def test_particles_without_their_weights_are_caught(monkeypatch):
    grown = proposal.RestrictedProposal.grow_with_events

    def unweighted(self, size, rng):
        population, events = grown(self, size, rng)
        population.log_weights[np.isfinite(population.log_weights)] = 0
        return population, events

    monkeypatch.setattr(proposal.RestrictedProposal, "grow_with_events", unweighted)
    problem = posed("-1 -3 6 -4 -5 2 @", "2 3 6 1 -4 5 @")
    found = frequencies(problem, Particles(population=1), 40 * 48, thin=4, burn_in=20)
    assert uniformity(found.values(), 48) < 1e-6


@pytest.mark.parametrize("tabled", [0, 8])
@pytest.mark.parametrize("seed", range(4))
def test_estimates_are_unbiased(seed, tabled):
    source, target = simulated(20 + 10 * seed, 9, seed).genomes.values()
    small = "101 103 102 104 -106 105 107 -110 108 -109 111 "
    ordered = " ".join(map(str, range(101, 112)))
    problem, rng = posed(f"{small} {source}", f"{ordered} {target}"), np.random.default_rng(seed)
    exact = math.log(prepared(problem, Budget(), rng, "exact").count())
    solutions = prepared(problem, Budget(), rng, Particles(population=16, tabled=tabled))
    ratios = np.exp([solutions.estimate(1, rng) - exact for _ in range(1000)])
    assert abs(ratios.mean() - 1) < 1e-9 + 4.5 * ratios.std() / math.sqrt(len(ratios)) < 0.1


@pytest.mark.parametrize("seed", range(4))
def test_large_draws_are_shortest_scenarios_whose_rings_return_at_once(seed):
    problem = simulated(150, 80, seed)
    (source, target), model = problem.pair, problem.model
    samples = rearrange.sample(problem, n=6, seed=1, thin=5, burn_in=5)
    for scenario in np.concatenate([batch.operations for batch in samples.batches()]):
        genomes = [source, *replay(source, scenario)]
        regular = np.array([model.may_be_ancestor(genome) for genome in genomes])
        assert (regular[:-1] | regular[1:]).all()
        assert len(scenario) == model.distance(source, target)
        assert genomes[-1] == target


def test_the_count_is_the_same_in_both_directions_at_real_size():
    forward = simulated(200, 100, 2)
    backward = forward.edge(*forward.pair[::-1])
    one, other = (rearrange.count(each, seed=1).log10 for each in (forward, backward))
    assert abs(one - other) < 0.06


def test_many_small_parts_are_counted_exactly():
    order = " ".join(f"{k + 1} {k + 3} {k + 2} {k + 4} -{k + 5}" for k in range(0, 500, 5))
    problem = posed(f"{order} 501 $", " ".join(map(str, range(1, 502))) + " $")
    assert rearrange.count(problem).count == math.factorial(200) * 3**100


def test_shares_of_first_steps_include_those_that_cut_out_a_ring():
    found = rearrange.steps(posed("1 3 2 4 -5 6 $", "1 2 3 4 5 6 $"), shares=True)
    shares = Counter(zip((step.kind for step in found), found.scenarios, strict=True))
    assert shares == {("transposition", 1): 3, ("inversion", 3): 1}


@pytest.mark.parametrize("sampler", ["exact", "particles"])
@pytest.mark.parametrize(("source", "score"), [("1 2 $", 0), ("1 -2 $", 1), ("1 $ 2 $", 1)])
def test_a_unique_scenario_is_no_failure(sampler, source, score):
    samples = rearrange.sample(posed(source, "1 2 $"), sampler=sampler, n=8, seed=1)
    assert (len(set(samples)), samples.score, samples.shortfalls) == (1, score, ())


@pytest.mark.parametrize("sampler", ["exact", "particles"])
def test_inputs_past_every_method_are_refused(sampler):
    rng = np.random.default_rng(3)
    order = (rng.permutation(50_000) + 1) * rng.choice([-1, 1], 50_000)
    problem = rearrange.pose(rearrange.from_permutation(order.tolist(), circular=True), MODEL)
    with pytest.raises(OverBudget):
        prepared(problem, Budget(), rng, sampler)
