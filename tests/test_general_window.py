"""The chain `window` and its estimate, for models that give only moves and a distance."""

import math
import pickle

import attrs
import numpy as np
import pytest

import rearrange
from rearrange.plugin import Budget, OverBudget, prepared
from rearrange.samplers.window import GeneralWindow
from rearrange.samplers.window import steps as window_steps
from rearrange.testing import check_count, check_draws, tally, uniformity
from toy_models import MeasuredCutsAndJoins


@attrs.define
class Unhashable(MeasuredCutsAndJoins):
    listed: int = 0

    distance = MeasuredCutsAndJoins.distance

    def moves(self, genome):
        self.listed += 1
        return set(super().moves(genome))


def pair(permutation, model=None):
    return rearrange.pose(rearrange.from_permutation(permutation), model or Unhashable())


def chain_of(problem):
    return prepared(problem, Budget(), np.random.default_rng(0), "window")


@pytest.mark.parametrize("width", [None, 3])
def test_draws_are_uniform_also_for_an_unhashable_model(width):
    assert check_draws(pair("1 3 2 -4"), GeneralWindow(width), n=1000) > 20


def test_accepting_every_proposal_is_caught(monkeypatch):
    def uniform():
        chain, rng = chain_of(problem), np.random.default_rng(0)
        state = chain.start(0, rng)
        looks = [chain.advance(state, 4, rng).copy() for _ in range(1000)]
        frequencies = tally(problem, chain.collect(np.stack(looks), rng))
        return uniformity(frequencies.values(), check_count(problem, "search")) > 1e-6

    problem, follow = pair("1 3 2 -4"), window_steps.FromSteps._follow
    assert uniform()
    monkeypatch.setattr(window_steps.FromSteps, "_follow", lambda *given: 0 * follow(*given))
    assert not uniform()


@pytest.mark.parametrize("population", [1, 3, 8])
@pytest.mark.parametrize("model", [Unhashable(), "reversal"], ids=["distance", "steps"])
def test_the_estimate_is_unbiased_at_any_population(model, population):
    problem, rng = pair("-3 2 1 -4", model), np.random.default_rng(1)
    chain = prepared(problem, Budget(), rng, GeneralWindow())
    estimates = np.exp([chain.estimate(population, rng) for _ in range(1500 // population)])
    error = estimates.mean() - check_count(problem, "search")
    assert abs(error) <= 4.5 * estimates.std() / math.sqrt(len(estimates)) + 1e-9


def test_past_the_search_the_count_is_an_interval_around_the_truth():
    cut = " $ ".join(map(str, range(1, 17)))
    genomes = rearrange.parse_genomes(f">A\n{cut.replace('$ ', '')}\n>B\n{cut}")
    found = rearrange.count(genomes, Unhashable(), seed=1, effort=0.02)
    low, high = found.log10_interval
    assert not found.exact
    assert low <= math.log10(math.factorial(15)) <= high


def test_a_models_own_count_goes_before_the_general_estimate():
    assert rearrange.count(pair("-3 2 1 -4", "scj"), method="estimate").exact


def test_draws_do_not_depend_on_what_is_remembered(monkeypatch):
    def walked(chain):
        rng = np.random.default_rng(2)
        return chain.advance(chain.start(0, rng), 50, rng).tolist()

    problem = pair("-3 2 1 -4")
    chain = chain_of(problem)
    first, listed = walked(chain), problem.model.listed
    assert walked(chain) == first
    assert problem.model.listed == listed
    assert walked(pickle.loads(pickle.dumps(chain))) == first
    monkeypatch.setattr(window_steps, "_REMEMBERED_BYTES", 5000)
    assert walked(chain_of(problem)) == first


def test_too_many_moves_are_refused_without_listing_them():
    class Endless(MeasuredCutsAndJoins):
        distance = MeasuredCutsAndJoins.distance

        def moves(self, genome):
            while True:
                yield genome

    with pytest.raises(OverBudget, match="faster `steps`"):
        chain_of(pair(list(range(-1, -200, -1)), Endless()))
