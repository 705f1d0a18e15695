"""Monte Carlo errors, limits on work and memory, and statistics from plugins."""

import pickle

import numpy as np
import pytest
from attrs import evolve
from scipy import signal, stats

import rearrange
from rearrange.discovery.registry import registry
from rearrange.interfaces.budget import Budget
from rearrange.plugin import Statistic
from rearrange.statistics.accumulator import Accumulator
from rearrange.statistics.moments import Moments


def streamed(values, chains, size=97):
    moments = Moments(chains)
    for begin in range(0, len(values), size):
        moments.add(np.arange(values.shape[1]), values[begin : begin + size])
    return moments


def coverage(moments):
    """The share of the series whose 95% interval holds their true mean, 0."""
    found = moments.estimates()
    return np.mean(np.abs(found.mean) <= stats.t.ppf(0.975, moments.degrees) * found.error)


@pytest.mark.parametrize("chains", [1, 4, 7])
def test_errors_of_chains_allow_for_autocorrelation(chains):
    noise = np.random.default_rng(chains).normal(size=(4000 // chains, chains, 1000))
    values = signal.lfilter([1], [1, -0.8], noise, axis=0).reshape(-1, 1000)
    assert 0.92 < coverage(streamed(values, chains)) < 0.975
    assert coverage(streamed(values, None)) < 0.6


def test_errors_of_a_barely_thinned_gibbs_chain_cover_the_exact_supports():
    example = rearrange.example("vertebrates")
    problem = rearrange.pose(example.genomes, "scj", example.tree)
    exact = rearrange.sample(problem, n=1, seed=1).statistics["adjacencies"]
    chain = rearrange.sample(problem, sampler="gibbs", n=4000, thin=400, burn_in=10**5, seed=1)
    table = chain.statistics["adjacencies"]
    most = stats.t.ppf(0.975, table.degrees)
    varying = [(abs(each.mean - exact[key].mean), each) for key, each in table.items() if each.sd]
    assert 0.9 < np.mean([miss <= most * each.mc_error for miss, each in varying]) < 0.98
    assert np.mean([miss <= most * each.sd / 4000**0.5 for miss, each in varying]) < 0.7


def test_chains_that_sit_in_different_places_have_a_wide_error():
    values = np.tile([0.0, 0, 1, 1], 1000)[:, None]
    assert streamed(values, 4).estimates().error == pytest.approx([(1 / 12) ** 0.5])


def test_estimates_do_not_depend_on_the_batches():
    values = np.random.default_rng(1).normal(1e9, 1, (1001, 3))
    whole, parts = (streamed(values, 4, size).estimates() for size in (1001, 3))
    assert parts.sd == pytest.approx(values.std(axis=0), rel=1e-5)
    assert np.array(parts) == pytest.approx(np.array(whole), rel=1e-4)


@pytest.fixture(scope="module")
def samples():
    return rearrange.sample(rearrange.example("mammals").genomes, "dcj", n=200, seed=1)


def test_what_is_kept_does_not_grow_with_the_draws(samples):
    accumulator, sizes = Accumulator(samples.problem, chains=4), []
    for _ in range(8):
        for draws in samples.batches():
            accumulator.add(draws)
        sizes.append(len(pickle.dumps(accumulator)))
    assert sizes[-1] < 1.01 * sizes[0]


def test_a_costly_statistic_sees_the_first_draws_and_says_so(samples):
    accumulator = Accumulator(samples.problem, names=["branches", "reuse"], seconds=2e-4)
    for draws in samples.batches():
        accumulator.add(draws)
    statistics = accumulator.statistics()
    assert 0 < statistics["reuse"].draws < statistics["branches"].draws == 200
    assert statistics.notes == (f"Measured on the first {statistics['reuse'].draws} draws: reuse.",)


def test_measuring_stops_once_the_time_limit_has_passed(samples):
    with Budget(deadline=0).in_force():
        statistics = samples.focused(reference=samples.problem.tree.names[1]).statistics
    assert statistics["kinds"].draws < 200
    assert "Measured on the first" in statistics.notes[0]


class FirstCut(Statistic):
    name, columns = "../first cut", ("block", "end")
    description = "Where <b>histories</b> begin."

    def plot(self, table, axes):
        axes.bar([f"{block}{end}" for block, end in table], table.estimates.mean)

    def measure(self, problem, draws):
        cuts = draws.operations[:, 0, 0].max(axis=(1, 2))
        ends = np.unique(cuts)
        return [(int(x) // 2, "th"[x % 2]) for x in ends], cuts[:, None] == ends


class Misshapen(FirstCut):
    name = "misshapen"

    def measure(self, problem, draws):
        return [(1, "t")], np.zeros(len(draws))


class BadlyDrawn(FirstCut):
    name = "badly drawn"

    def plot(self, table, axes):
        axes.plot([1, 2], [1])


def test_a_plugin_adds_a_statistic_and_a_faulty_one_is_reported(monkeypatch, tmp_path):
    offer = registry().statistics[0]
    offer = evolve(offer, plugin=evolve(offer.plugin, name="stranger"))
    added = [evolve(offer, part=each()) for each in (FirstCut, Misshapen, BadlyDrawn)]
    monkeypatch.setattr(registry(), "statistics", [*added, *registry().statistics])
    genomes = rearrange.from_permutation("-3 2 1 -4")
    samples = rearrange.sample(genomes, "reversal", n=100, seed=1, out=tmp_path / "run")
    assert samples.to_pandas("../first cut")["mean"].sum() == pytest.approx(1)
    assert "misshapen" not in samples.statistics
    assert "'misshapen' failed" in samples.statistics.notes[0]
    assert len(list(tmp_path.glob("run/first_cut-*.tsv"))) == 1
    page = (tmp_path / "run" / "report.html").read_text()
    assert 'data-name="../first cut"' in page
    assert "Where &lt;b&gt;histories" in page
    assert "badly drawn&#39; failed" in page
