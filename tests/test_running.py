"""Burn-in, thinning, diagnostics and intervals, on methods whose behaviour is known."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest, chisquare

import rearrange
from rearrange import clock
from rearrange.engine.mcmc.checkpoints import restored, saved
from rearrange.engine.mcmc.traces import trace_statistics
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.results.counts import UNCONVERGED, UNSOUND
from toy_samplers import PROBLEM, MistakenSampler, NoisySampler, StickySampler


def test_thinning_makes_the_draws_of_a_slow_chain_nearly_independent():
    samples = rearrange.sample(PROBLEM, sampler=StickySampler(0.001), n=2400, seed=1)
    assert samples.diagnostics.converged
    assert 2000 <= samples.diagnostics.thin <= 12000
    assert samples.ess > 1500
    assert chisquare(list(Counter(samples).values())).pvalue > 1e-4


@pytest.mark.parametrize("n", [1, 1000])
@pytest.mark.parametrize("sampler", [StickySampler(0.0), StickySampler(0.5, islands=2)])
def test_frozen_or_separated_chains_have_not_converged(sampler, n):
    samples = rearrange.sample(PROBLEM, sampler=sampler, n=n, seed=1, effort=0.1)
    assert samples.shortfalls == (UNCONVERGED,)
    assert samples.ess < 20


def test_a_chain_need_not_move_when_an_exact_method_finds_one_solution():
    pair = rearrange.parse_genomes(">a\n1 2 $\n>b\n1 $ 2 $")
    frozen = StickySampler(0.0, islands=1)
    assert rearrange.sample(pair, "scj", sampler=frozen, n=5, seed=1).shortfalls == ()


def test_explicit_steps_are_obeyed_and_judged():
    samples = rearrange.sample(
        PROBLEM, sampler=StickySampler(), steps=2000, thin=2, burn_in=7, chains=2, seed=1
    )
    chains = samples.diagnostics
    assert (len(samples), chains.thin, chains.burn_in, chains.chains) == (1000, 2, 7, 2)
    assert not chains.converged


def test_a_better_score_restarts_the_run():
    samples = rearrange.sample(PROBLEM, sampler=MistakenSampler(), n=5000, seed=1)
    assert (samples.score, samples.optimal, len(samples)) == (4, True, 5000)


def test_options_are_converted_to_their_declared_types():
    samples = rearrange.sample(PROBLEM, sampler=StickySampler(), options={"chance": "1"}, seed=1)
    assert samples.diagnostics.thin < 10
    with pytest.raises(rearrange.InputError, match="islands=few"):
        rearrange.sample(PROBLEM, sampler=StickySampler(), options={"islands": "few"})
    with pytest.raises(rearrange.InputError, match="Did you mean chance"):
        rearrange.sample(PROBLEM, sampler=StickySampler(), options={"chanse": 1})


def test_intervals_cover_the_count_about_95_percent_of_the_time():
    counts = [rearrange.count(PROBLEM, sampler=NoisySampler(), seed=seed) for seed in range(400)]
    assert {(count.exact, count.count, count.shortfalls) for count in counts} == {(False, None, ())}
    intervals = [count.log10_interval for count in counts]
    covered = sum(low <= math.log10(24) <= high for low, high in intervals)
    assert binomtest(covered, 400, 0.95).pvalue > 1e-3


def test_wild_estimates_are_not_called_sound():
    count = rearrange.count(PROBLEM, sampler=NoisySampler(variance=25, cost=5), seed=1)
    assert count.shortfalls == (UNSOUND,)


def test_trace_statistics_do_not_depend_on_how_a_batch_is_compressed():
    dense = np.random.default_rng(1).integers(-1, 2, (5, 2, 4), np.int32)
    lengths = np.ones((5, 3), np.int32)
    together = trace_statistics(Draws(lengths, Labelings.from_dense(dense)))
    alone = trace_statistics(Draws(lengths[:1], Labelings.from_dense(dense[3:4])))
    assert (together[3] == alone[0]).all()
    assert len(np.unique(together, axis=0)) == 5


def test_a_checkpoint_cannot_bring_in_other_classes():
    state = (np.arange(3), Counter("ab"))
    assert restored(saved(state), like=state)[1] == Counter("ab")
    assert restored(pickle.dumps(print), like=state) is None
    assert restored(saved(state)[:-9], like=state) is None


def test_compiling_does_not_count_against_the_time_limit(monkeypatch):
    budget = Budget(deadline=clock.now() - 100)
    assert budget.expired
    monkeypatch.setattr(clock, "_stopped_for", clock.lag() + 1000)
    assert not budget.expired
    sent = pickle.dumps(budget)
    monkeypatch.undo()
    assert not pickle.loads(sent).expired
