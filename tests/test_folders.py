"""Run folders: nothing is lost or overwritten, and an interrupted run can be completed."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rearrange
from rearrange.commands import recording
from rearrange.plugin import Budget
from rearrange.results.counts import CUT_SHORT, OUT_OF_TIME, UNFINISHED
from rearrange.storage import replacing
from rearrange.storage.batches import OnDisk
from rearrange.storage.claims import claimed
from running_cli import run
from toy_samplers import PROBLEM, Sticky, StickySampler

STORED = Path(__file__).with_name("stored")
TINY = ("sample", "--model", "scj", "--example", "tiny", "--seed", "1", "-n", "50")
VERTEBRATES = ("sample", "--model", "scj", "--example", "vertebrates", "--seed", "1")


def stop_at(monkeypatch, batch, error):
    write = OnDisk.add

    def failing(self, *rest):
        if len(self.sizes) == batch:
            raise error
        write(self, *rest)

    monkeypatch.setattr(OnDisk, "add", failing)


@pytest.mark.parametrize("problem", ["labeling", "tree-scenario"])
def test_a_folder_reads_back_as_the_run_that_made_it(tmp_path, problem):
    printed = run(*TINY, "--problem", problem, "--out", tmp_path / "run", "--json").lines
    stored = rearrange.read_run(tmp_path / "run")
    assert [solution.as_json() for solution in stored] == printed
    assert printed == run(*TINY, "--problem", problem, "--json").lines
    assert (stored.finished, stored.seed, stored.count.exact) == (True, 1, True)
    assert stored.problem.genomes[2].spans is not None
    record = json.loads((tmp_path / "run" / "run.json").read_text())
    assert len(record["inputs"]["genomes"]["sha256"]) == 64
    assert rearrange.read_tree(tmp_path / "run" / "tree.nwk") == stored.problem.tree


def test_a_folder_of_format_version_1_opens():
    stored = rearrange.read_run(STORED / "format-1")
    assert (len(stored), stored.finished, stored.diagnostics.converged) == (8, True, True)
    for solution in stored:
        assert solution.score == stored.score == stored.count.score
        assert len(solution.genomes_along("sim_a")) == solution.lengths["sim_a"] + 1


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_folder_of_format_version_1_takes_a_new_report(tmp_path):
    folder = shutil.copytree(STORED / "format-1", tmp_path / "run")
    before = list(rearrange.read_run(folder))
    run("report", folder)
    assert list(rearrange.read_run(folder)) == before
    assert "already finished" in run("sample", "--resume", "--out", folder).err


def test_an_unfinished_folder_of_format_version_1_opens_and_is_completed(tmp_path):
    folder = shutil.copytree(STORED / "format-1-unfinished", tmp_path / "run")
    stored = rearrange.read_run(folder)
    assert (len(stored), stored.statistics["branches"].estimates.exact.all()) == (32, True)
    run(*TINY[:-2], "--resume", "--out", folder)
    assert (len(rearrange.read_run(folder)), rearrange.read_run(folder).finished) == (40, True)


def test_a_full_disk_at_any_file_leaves_the_earlier_run_whole(tmp_path, monkeypatch):
    run(*TINY, "--out", tmp_path)
    before, sync = contents(tmp_path), os.fsync
    again = (*TINY, "--seed", 2, "--out", tmp_path)
    for last in (1, 2, 4, 6, 9, 12, 18):
        files = iter(range(last))

        def filling(file, files=files):
            if next(files, None) is None:
                raise OSError(errno.ENOSPC, "No space")
            sync(file)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", filling)
            assert "as it was" in run(*again, "--overwrite", status=2).err
        assert before.items() <= contents(tmp_path).items()
        assert rearrange.read_run(tmp_path).seed == 1
    resumed = run("sample", "--resume", "--out", tmp_path, "--json").out
    assert resumed == run(*TINY, "--seed", 2, "--json").out
    assert (contents(tmp_path).keys(), rearrange.read_run(tmp_path).seed) == (before.keys(), 2)


def test_a_kill_while_a_new_run_moves_in_loses_nothing(tmp_path, monkeypatch):
    run(*TINY, "--problem", "tree-scenario", "--out", tmp_path)
    (tmp_path / "draws" / "notes.txt").write_text("mine")
    move = replacing._move

    def killed(names, source, target):
        move(sorted(names)[:2], source, target)
        if source.name == ".complete-run":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(replacing, "_move", killed)
        rearrange.sample(PROBLEM, n=7, out=tmp_path, overwrite=True)
    assert len(list(rearrange.read_run(tmp_path))) == 7
    assert not (tmp_path / "adjacencies.tsv").exists()
    assert (tmp_path / "draws" / "notes.txt").read_text() == "mine"


def test_a_table_of_the_users_own_is_not_replaced(tmp_path):
    run(*TINY, "--out", tmp_path)
    (tmp_path / "kinds.tsv").write_text("mine")
    again = (*TINY, "--problem", "tree-scenario", "--out", tmp_path, "--overwrite")
    for command in (again, ("report", tmp_path), again):
        assert "kinds.1.tsv" in run(*command).err
        assert (tmp_path / "kinds.tsv").read_text() == "mine"
        assert [path.name for path in tmp_path.glob("kinds.*.tsv")] == ["kinds.1.tsv"]


@pytest.mark.parametrize("mend", [("report",), ("sample", "--resume", "--out")])
def test_a_report_that_time_cut_short_is_not_finished(tmp_path, monkeypatch, mend):
    write = recording.write_outputs

    def late(*arguments):
        with Budget(deadline=0).in_force():
            return write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(recording, "write_outputs", late)
        assert CUT_SHORT in run(*TINY, "--out", tmp_path, status=3).err
    assert not rearrange.read_run(tmp_path).finished
    run(*mend, tmp_path)
    assert (rearrange.read_run(tmp_path).finished, rearrange.read_run(tmp_path).shortfalls) == (
        True,
        (),
    )


def test_an_earlier_run_is_replaced_only_on_request_and_other_files_never(tmp_path):
    run(*TINY, "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert "--overwrite" in run(*TINY, "--out", tmp_path, status=2).err
    run(*TINY, "--out", tmp_path, "--overwrite", "--sampler", "nothing", status=2)
    assert len(rearrange.read_run(tmp_path)) == 50
    run(*TINY, "--out", tmp_path, "--overwrite", "-n", 3)
    assert len(rearrange.read_run(tmp_path)) == 3
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "tree.nwk").write_text("mine")
    run(*TINY, "--out", tmp_path, "--overwrite", status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["tree.nwk"]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with claimed(tmp_path, reuse=False):
        assert "Another run" in run(*TINY, "--out", tmp_path, "--overwrite", status=2).err


@pytest.mark.parametrize(
    ("error", "status"), [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "No space"), 2)]
)
def test_resuming_gives_what_an_unbroken_run_gives(tmp_path, monkeypatch, error, status):
    with monkeypatch.context() as patch:
        stop_at(patch, 1, error)
        assert "--resume" in run(*TINY, "--out", tmp_path, status=status).err
    broken = rearrange.read_run(tmp_path)
    assert (len(broken), broken.finished, broken.shortfalls) == (32, False, (UNFINISHED,))
    assert "seed = 1" in run(*TINY, "--seed", 2, "--out", tmp_path, "--resume", status=2).err
    assert "other genomes" in run(*VERTEBRATES, "--out", tmp_path, "--resume", status=2).err
    assert run("sample", "--out", tmp_path, "--resume", "--json").out == run(*TINY, "--json").out
    assert rearrange.read_run(tmp_path).finished


@pytest.mark.parametrize("checkpoint", [True, False])
def test_chains_resume_from_their_checkpoint_or_else_from_the_start(
    tmp_path, monkeypatch, checkpoint
):
    asked = {"sampler": StickySampler(), "n": 600, "seed": 1}
    unbroken = rearrange.sample(PROBLEM, **asked)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(patch, 2, KeyboardInterrupt())
        rearrange.sample(PROBLEM, out=tmp_path, **asked)
    if not checkpoint:
        (tmp_path / "draws" / "chains.checkpoint").write_bytes(b"damaged")
    calls, observe = [], Sticky.observe
    monkeypatch.setattr(Sticky, "observe", lambda *each: calls.append(1) or observe(*each))
    resumed = rearrange.sample(PROBLEM, out=tmp_path, resume=True, **asked)
    assert list(resumed) == list(unbroken)
    assert resumed.ess == unbroken.ess
    assert (len(calls) < 600) == checkpoint


def test_a_run_that_is_out_of_time_keeps_its_draws(tmp_path):
    samples = rearrange.sample(PROBLEM, n=10**9, max_time=1, out=tmp_path)
    assert ({*samples.shortfalls} - {CUT_SHORT}, samples.finished) == ({OUT_OF_TIME}, False)
    assert 0 < len(rearrange.read_run(tmp_path)) == len(samples)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_process_leaves_whole_draws(tmp_path, stop):
    command = [sys.executable, "-m", "rearrange", *VERTEBRATES, "-n", "1000000000", "--jobs", "2"]
    process = subprocess.Popen(
        [*command, "--out", tmp_path],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(list(tmp_path.glob("draws/0*.npz"))) < 12 and process.poll() is None:
        time.sleep(0.02)
    os.kill(process.pid, stop)
    assert b"Traceback" not in process.communicate(timeout=60)[1]  # Waits for the workers too.
    stored = rearrange.read_run(tmp_path)
    assert not stored.finished
    assert stored[-1].score == stored.score


def test_damage_and_newer_formats_are_named(tmp_path):
    run(*TINY, "--out", tmp_path)
    batch = min(tmp_path.glob("draws/0*.npz"))
    batch.write_bytes(batch.read_bytes()[:50])
    with pytest.raises(rearrange.InputError, match="damaged"):
        rearrange.read_run(tmp_path)[0]
    batch.unlink()
    with pytest.raises(rearrange.InputError, match="0 of its 50 draws"):
        rearrange.read_run(tmp_path)
    (tmp_path / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(rearrange.InputError, match="Upgrade"):
        rearrange.read_run(tmp_path)
