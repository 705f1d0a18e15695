"""One seed gives one output, wherever the work is done and whichever worker is lost."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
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


def die_now():
    os.kill(os.getpid(), signal.SIGKILL)


def die_while_sending():
    def send_a_part(pipe, *_):
        os.write(pipe.fileno(), (10**6).to_bytes(4) + bytes(100))
        die_now()

    Connection._send_bytes = send_a_part


def fatal_sampler(marker, die=None, always=False):
    """Its classes are local, so they travel by value as those of a notebook do."""
    main, scenarios = os.getpid(), SCENARIOS

    class Fatal(Independent):
        score, cost = 4, 0.01

        def draw(self, n, rng):
            if os.getpid() != main and (always or not Path(marker).exists()):
                Path(marker).touch()
                die() if die else os.kill(os.getpid(), signal.SIGKILL)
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


def test_a_worker_killed_halfway_through_a_result_changes_nothing(tmp_path):
    asked = {"sampler": fatal_sampler(tmp_path / "killed", die_while_sending), "n": 300, "seed": 1}
    spread = rearrange.sample(PROBLEM, jobs=2, **asked)
    assert (tmp_path / "killed").exists()
    assert list(spread) == list(rearrange.sample(PROBLEM, **asked))


def test_workers_that_always_die_end_the_run_with_a_message(tmp_path):
    with pytest.raises(rearrange.RearrangeError, match="processes die"):
        rearrange.sample(PROBLEM, sampler=fatal_sampler(tmp_path / "k", always=True), jobs=2)


def test_an_executor_that_gives_a_task_up_ends_the_run_with_its_reason():
    class KilledWorker(Exception):
        pass

    class Failing(ThreadPoolExecutor):
        def submit(self, *_):
            future = Future()
            future.set_exception(KilledWorker("tried 4 workers"))
            return future

    with pytest.raises(rearrange.RearrangeError, match="KilledWorker: tried 4 workers"):
        rearrange.sample(PROBLEM, executor=Failing())


@pytest.mark.parametrize("fate", ["No worker has joined", "was lost"])
def test_a_scheduler_without_workers_or_a_lost_one_is_named(monkeypatch, fate):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_WAITING_SECONDS", 1 if "worker" in fate else 60)
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as empty:
        closing = threading.Timer(1.5, empty.close if "lost" in fate else int)
        closing.start()
        ran = run("sample", *EXAMPLE, "--scheduler", empty.scheduler_address, status=2)
        closing.join()
    assert fate in ran.err


def test_a_script_needs_no_main_guard_where_workers_cannot_be_forked(tmp_path):
    (tmp_path / "script.py").write_text("""
import rearrange, types
from rearrange.engine import processes, workers
processes.sys, workers._WORTH_A_POOL = types.SimpleNamespace(platform="darwin"), 0
example = rearrange.example("tiny")
print(len(rearrange.sample(example.genomes, "scj", tree=example.tree, jobs=2)))
""")
    ran = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("1000\n", "")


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
