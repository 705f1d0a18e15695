import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from attrs import frozen

import rearrange
from rearrange.plugin import Budget, Declined, InputError, OverBudget, prepared, replay
from rearrange.samplers.window import Window
from rearrange.testing import check_draws, uniformity
from rearrange_reversal.pairwise import FastWindow, Particles, Tempering, particles

TWO_HURDLES = "5 7 6 8 1 3 2 4"
SAMPLERS = ["exact", "particles", "window", "prefix", "tempering"]


def frequencies(problem, sampler, n, thin):
    samples = rearrange.sample(problem, sampler=sampler, n=n, seed=1, thin=thin, burn_in=20 * thin)
    scenarios = np.concatenate([batch.operations for batch in samples.batches()])
    return Counter(map(bytes, scenarios))


@pytest.mark.parametrize(
    ("sampler", "order", "count"),
    [(sampler, "-3 2 1 -4", 28) for sampler in SAMPLERS]
    + [(sampler, "2 -7 -6 5 1 -4 3", 56) for sampler in SAMPLERS]
    + [(sampler, "2 1", 6) for sampler in SAMPLERS[:-1]],
)
def test_every_scenario_is_reached_uniformly(to_identity, sampler, order, count):
    found = frequencies(
        to_identity(order), sampler, 12 * count, thin=4 if sampler == "particles" else 30
    )
    assert len(found) == count
    assert uniformity(found.values(), count) > 1e-6


@pytest.mark.parametrize("sampler", ["exact", "particles"])
def test_every_scenario_of_two_hurdles_is_reached_uniformly(to_identity, sampler):
    found = frequencies(to_identity(TWO_HURDLES), sampler, 60_000, thin=2)
    assert len(found) == 4632
    assert uniformity(found.values(), 4632) > 1e-6


@pytest.mark.parametrize("sampler", SAMPLERS[:-1])
@pytest.mark.parametrize("order", [TWO_HURDLES, "4 1 2 3 5 7 6"])
def test_draws_with_two_hurdles_pass_the_kit(to_identity, sampler, order):
    check_draws(to_identity(order), sampler, n=300, against="exact")


@pytest.mark.parametrize("sampler", [Particles(population=1), Particles(population=3, tabled=0)])
def test_tiny_populations_are_uniform_too(to_identity, sampler):
    check_draws(to_identity("-3 2 1 -4 5 -6"), sampler, n=800, against="exact")


def test_merges_are_uniform_over_a_row_of_shared_adjacencies(to_identity):
    assert check_draws(to_identity("4 1 2 3 5 7 6"), "exact", n=4000, against="search") > 1492


def test_the_general_window_chain_is_uniform(to_identity):
    assert check_draws(to_identity("-3 2 1 -4"), Window(), n=600) == 28


def test_two_replicas_are_uniform_too(to_identity):
    check_draws(to_identity("-3 2 1 -4", circular=True), Tempering(replicas=2))


def test_a_window_chain_without_its_hastings_ratio_is_caught(to_identity):
    @frozen
    class Careless(FastWindow):
        def prepare(self, problem, budget, rng):
            chain = super().prepare(problem, budget, rng)
            redraw = chain.stretches.redraw
            chain.stretches.redraw = lambda *a: (redraw(*a)[0], np.zeros(len(a[1]) - 1))
            return chain

    found = frequencies(to_identity("2 -7 -6 5 1 -4 3"), Careless(width=5), 1120, thin=2)
    assert uniformity(found.values(), 56) < 1e-6


def test_particles_without_their_weights_are_caught(to_identity, monkeypatch):
    grown = particles.PartProposal.grow

    def unweighted(self, size, rng):
        population = grown(self, size, rng)
        population.log_weights[np.isfinite(population.log_weights)] = 0
        return population

    monkeypatch.setattr(particles.PartProposal, "grow", unweighted)
    found = frequencies(to_identity("2 -7 -6 5 1 -4 3"), Particles(population=1), 1120, thin=4)
    assert uniformity(found.values(), 56) < 1e-6


@pytest.mark.parametrize("sampler", SAMPLERS[1:])
@pytest.mark.parametrize("circular", [False, True])
def test_large_draws_are_shortest_scenarios(to_identity, nested, sampler, circular):
    rng = np.random.default_rng(2)
    order = ((rng.permutation(40) + 1) * rng.choice([-1, 1], 40)).tolist()
    problem = to_identity(nested(0 if sampler == "tempering" else 8, rng, order), circular)
    source, target = problem.pair
    samples = rearrange.sample(problem, sampler=sampler, n=8, seed=1, thin=5, burn_in=5)
    for scenario in np.concatenate([batch.operations for batch in samples.batches()]):
        genomes = [source, *replay(source, scenario)]
        assert all(len(genome.chromosomes) == 1 for genome in genomes)
        left = [problem.model.distance(genome, target) for genome in genomes]
        assert left == list(range(len(scenario), -1, -1))
        assert genomes[-1] == target


@pytest.mark.parametrize("sampler", [*SAMPLERS, Window()])
@pytest.mark.parametrize(("order", "circular"), [("1", True), ("1 2 3", False), ("-1", False)])
def test_a_unique_scenario_is_no_failure(to_identity, sampler, order, circular):
    samples = rearrange.sample(to_identity(order, circular), sampler=sampler, n=8, seed=1)
    assert (len(set(samples)), samples.score, samples.shortfalls) == (1, int("-" in order), ())


def test_tempering_declines_hurdles(to_identity):
    with pytest.raises(Declined, match="hurdles"):
        rearrange.sample(to_identity("2 1"), sampler="tempering")


def test_inputs_past_every_method_are_refused(to_identity):
    rng = np.random.default_rng(3)
    problem = to_identity((rng.permutation(50_000) + 1) * rng.choice([-1, 1], 50_000))
    for sampler in SAMPLERS:
        with pytest.raises(OverBudget):
            prepared(problem, Budget(), rng, sampler)


@pytest.mark.parametrize(
    ("sampler", "option"),
    [("window", "width"), ("particles", "population"), ("tempering", "replicas")],
)
def test_options_are_checked(to_identity, sampler, option):
    with pytest.raises(InputError, match=option):
        rearrange.sample(to_identity("-1"), sampler=sampler, options={option: 0})


def test_the_example_of_short_windows_shows_what_it_says():
    script = Path(__file__).parents[3] / "examples/short_windows.py"
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    short, default = (line.split() for line in printed.stdout.splitlines()[-2:])
    assert int(short[3]) < 305
    assert short[-2:] == ["not", "converged"]
    assert (default[3], default[-1]) == ("305", "none")
