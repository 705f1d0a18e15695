"""One seed gives one output, wherever the work is done and whichever worker is lost."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from attrs import frozen
from pandas.testing import assert_frame_equal

import rearrange
from rearrange.engine import cluster, independent, workers
from rearrange.plugin import Draws, Independent, Sampler
from running_cli import run
from toy_samplers import PROBLEM, SCENARIOS, NoisySampler, StickySampler

EXAMPLE = ("--model", "scj", "--example", "vertebrates", "--seed", "3", "--json")


@pytest.fixture(autouse=True)
def pool_at_once(monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_A_POOL", 0)


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as local:
        yield local.scheduler_address


def fatal_sampler(marker):
    """Its classes are local, so they travel by value as those of a notebook do."""
    main, scenarios = os.getpid(), SCENARIOS

    class Fatal(Independent):
        score, cost = 4, 0.01

        def draw(self, n, rng):
            if os.getpid() != main and not Path(marker).exists():
                Path(marker).touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return Draws.of_pair(scenarios[rng.integers(24, size=n)])

    @frozen
    class FatalSampler(Sampler):
        name, problems, guarantee = "fatal", ("pairwise",), "exact"

        def prepare(self, problem, budget, rng):
            return Fatal()

    return FatalSampler()


@pytest.mark.parametrize("sampler", ["exact", StickySampler()])
def test_cores_and_executors_give_the_same_draws(sampler):
    asked = {"sampler": sampler, "n": 500, "seed": 1}
    alone = list(rearrange.sample(PROBLEM, **asked))
    assert list(rearrange.sample(PROBLEM, jobs=2, **asked)) == alone
    with ThreadPoolExecutor(3) as executor:
        assert list(rearrange.sample(PROBLEM, executor=executor, **asked)) == alone
    assert list(rearrange.sample(PROBLEM, **asked | {"seed": 2})) != alone


def test_cores_give_the_same_estimate():
    asked = {"sampler": NoisySampler(), "seed": 1}
    assert rearrange.count(PROBLEM, jobs=2, **asked) == rearrange.count(PROBLEM, **asked)


@pytest.mark.parametrize("sampler", ["exact", "gibbs"])
def test_dask_gives_the_same_draws(scheduler, sampler):
    command = ("sample", *EXAMPLE, "--sampler", sampler, "-n", 100)
    assert run(*command, "--scheduler", scheduler).out == run(*command).out


@pytest.mark.parametrize("place", ["cores", "dask"])
def test_a_killed_worker_changes_nothing(tmp_path, request, place):
    asked = {"sampler": fatal_sampler(tmp_path / "killed"), "n": 300, "seed": 1}
    alone = list(rearrange.sample(PROBLEM, **asked))
    if place == "cores":
        spread = rearrange.sample(PROBLEM, jobs=2, **asked)
    else:
        with cluster.cluster(request.getfixturevalue("scheduler")) as (executor, _):
            spread = rearrange.sample(PROBLEM, executor=executor, **asked)
    assert (tmp_path / "killed").exists()
    assert list(spread) == alone


@pytest.mark.parametrize("given", [("scj", "vertebrates"), ("reversal", "bacteria")])
def test_statistics_from_workers_equal_those_of_one_pass(given, tmp_path, monkeypatch):
    monkeypatch.setattr(independent, "BATCH_BYTES", 2**15)
    example = rearrange.example(given[1])
    problem = rearrange.pose(example.genomes, given[0], example.tree)
    merged = rearrange.sample(problem, n=300, seed=1, jobs=2, out=tmp_path).statistics
    whole = rearrange.sample(problem, n=300, seed=1).statistics
    assert list(merged) == list(whole) != []
    for name, table in whole.items():
        assert_frame_equal(merged[name].to_pandas(), table.to_pandas(), rtol=1e-5, atol=1e-6)
