"""Run folders: draw into one, complete or replace the run that is there, and open it again."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from attrs import evolve, frozen

from rearrange import clock
from rearrange.engine.choosing import candidates
from rearrange.engine.driver import Driver, Sink
from rearrange.engine.request import Request
from rearrange.engine.sinks import Measuring, Watcher, Watching
from rearrange.errors import InputError
from rearrange.formats.source import StrPath
from rearrange.interfaces.budget import current
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler
from rearrange.report.outputs import write_outputs
from rearrange.report.samples import ReportedSamples
from rearrange.results.counts import CUT_SHORT
from rearrange.results.outcome import Outcome
from rearrange.statistics.accumulator import Accumulator
from rearrange.statistics.focus import Focus, Focusing
from rearrange.storage import replacing
from rearrange.storage.claims import claimed
from rearrange.storage.folder import Folder, versions
from rearrange.storage.sink import Recording

_log = logging.getLogger("rearrange")

_OUTPUT_SECONDS = 3.0
"""The most of a time limit that is kept for the tables and the report."""


def read_run(path: StrPath, model: Model | None = None) -> ReportedSamples:
    """The draws of a run folder, finished or not. Give `model` if it is not an installed one."""
    replacing.settle(Path(path))
    folder = Folder(path)
    problem = folder.problem(model)
    return _samples(folder, problem, folder.outcome(), folder.focus(problem))


def resumable(path: StrPath) -> Folder:
    """The run that `--resume` completes: an interrupted replacement, or else the folder's own."""
    replacing.settle(Path(path))
    return new if (new := replacing.successor(Folder(path))).has_run else Folder(path)


def reanalyse(path: StrPath, **focusing: Unpack[Focusing]) -> ReportedSamples:
    """Write a folder's tables and report again. Options that are not given stay as they were."""
    if not (stored := read_run(path)):
        raise InputError(f"{path} holds no draws yet. Complete the run with sample --resume.")
    with claimed(Path(path), reuse=True):
        folder = Folder(path)
        focus = stored.focus.changed(stored.problem, **focusing)
        return _analysed(folder, stored.problem, _uncut(folder), focus)


@frozen
class Recorder:
    """Streams a run to a folder, and then writes its tables and its report."""

    driver: Driver
    samplers: list[Sampler]
    inputs: Mapping[str, Any]
    focusing: Focusing
    watch: Watcher | None

    def record(self, path: StrPath, overwrite: bool, resume: bool) -> ReportedSamples:
        """An earlier run stays whole until the one that replaces it has its report."""
        problem = self.driver.problem
        with claimed(Path(path), reuse=overwrite or resume):
            latest, folder = resumable(path), Folder(path)
            if not folder.has_run:
                return self._drawn(folder, Focus.usual(problem))
            if resume:
                place = latest if latest.holds(problem) else folder
                resumed = self._as_stored(place)
                if not _must_start_again(place):
                    samples = resumed._completed(place)
                    return samples if place.path == folder.path else _adopted(folder, samples)
                return resumed._replacing(folder, place.focus(problem))
            return self._replacing(folder, Focus.usual(problem))

    def _replacing(self, folder: Folder, focus: Focus) -> ReportedSamples:
        folder.request()  # Refuses a damaged record now: it cannot say which files are the run's.
        replacing.discard_successor(folder)
        try:
            return _adopted(folder, self._drawn(replacing.successor(folder), focus))
        finally:
            if not replacing.successor(folder).has_run:
                replacing.discard_successor(folder)

    def _as_stored(self, folder: Folder) -> "Recorder":
        """This recorder with the parameters of a stored run, which the user must not contradict."""
        problem, asked = self.driver.problem, self.driver.request
        _check_same_run(folder, problem, asked)
        stored, samplers = folder.request(), self.samplers
        if "sampler" not in asked.given:
            samplers = candidates(problem, stored.sampler, stored.options)
        driver = evolve(self.driver, request=stored)
        return evolve(self, driver=driver, samplers=samplers, inputs=folder.record["inputs"])

    def _completed(self, folder: Folder) -> ReportedSamples:
        problem, outcome = self.driver.problem, _uncut(folder)
        stored_focus = folder.focus(problem)
        if not outcome.finished:
            if folder.store.sizes:
                _check_same_program(folder)
            return self._drawn(folder, stored_focus)
        focus = stored_focus.changed(problem, **self.focusing)
        if folder.record["finished"]:
            _log.info("The run in %s is already finished.", folder.path)
        is_current = folder.record["finished"] and focus == stored_focus
        samples = (_samples if is_current else _analysed)(folder, problem, outcome, focus)
        if self.watch:
            for draws in samples.batches():
                self.watch(draws, samples.shortfalls)
        return samples

    def _drawn(self, folder: Folder, focus: Focus) -> ReportedSamples:
        driver, problem = self.driver, self.driver.problem
        focus = focus.changed(problem, **self.focusing)
        measuring = Measuring(partial(Accumulator, problem, focus=focus))
        sinks: list[Sink] = [Recording(folder, driver, self.inputs, focus), measuring]
        sinks += [Watching(self.watch, folder.store)] if self.watch else []
        with _leaving_time_for_outputs(driver.request.effort):
            _, outcome = driver.pour(driver.chosen(self.samplers), sinks, True, folder.store)
        return _analysed(folder, problem, outcome, focus, measuring.accumulator)


@contextmanager
def _leaving_time_for_outputs(effort: float) -> Iterator[None]:
    budget = current()
    for_outputs = min(_OUTPUT_SECONDS, 0.2 * max(0, budget.deadline - clock.now()))
    with evolve(budget, effort=effort, deadline=budget.deadline - for_outputs).in_force():
        yield


def _samples(
    folder: Folder,
    problem: Problem,
    outcome: Outcome,
    focus: Focus,
    measured: Accumulator | None = None,
) -> ReportedSamples:
    return ReportedSamples(
        problem, folder.request().seed, outcome, folder.store, None, focus, measured
    )


def _analysed(
    folder: Folder,
    problem: Problem,
    outcome: Outcome,
    focus: Focus,
    measured: Accumulator | None = None,
) -> ReportedSamples:
    """Write the tables and the report. The run is finished only if they are whole."""
    samples = _samples(folder, problem, outcome, focus, measured)
    with replacing.new_analysis(folder, focus.options()) as scratch:
        whole = write_outputs(samples, scratch)
    if outcome.finished:
        folder.store.drop_checkpoint()
    if not whole:
        _log.warning("Complete the tables and the report with `rearrange report` on the folder.")
        outcome = evolve(outcome, finished=False, shortfalls=(*outcome.shortfalls, CUT_SHORT))
    folder.mark(outcome)
    return samples.kept_in(folder.store, outcome)


def _uncut(folder: Folder) -> Outcome:
    """The stored outcome, as it will be once the tables and the report are whole."""
    outcome = folder.outcome()
    if CUT_SHORT not in outcome.shortfalls:
        return outcome
    shortfalls = tuple(each for each in outcome.shortfalls if each != CUT_SHORT)
    finished = outcome.repeatable and sum(folder.store.sizes) == folder.request().n
    return evolve(outcome, shortfalls=shortfalls, finished=finished)


def _adopted(folder: Folder, samples: ReportedSamples) -> ReportedSamples:
    replacing.adopt_successor(folder)
    adopted = Folder(folder.path)
    return samples.kept_in(adopted.store, adopted.outcome())


def _must_start_again(folder: Folder) -> bool:
    outcome = _uncut(folder)
    if outcome.finished or (outcome.repeatable and not outcome.restarts):
        return False
    _log.warning("The stored draws cannot be continued as they were begun. Starting again.")
    return True


def _check_same_run(folder: Folder, problem: Problem, asked: Request) -> None:
    if not folder.holds(problem):
        raise InputError(
            f"{folder.path} holds a run on other genomes, or with another tree, model, "
            "problem or target."
        )
    stored, wanted = folder.request().parameters, asked.parameters
    for name in sorted(asked.given):
        if stored[name] != json.loads(json.dumps(wanted[name], default=str)):
            raise InputError(
                f"{folder.path} was started with {name} = {stored[name]}, not {wanted[name]}. "
                "Leave that option out to resume."
            )


def _check_same_program(folder: Folder) -> None:
    now = versions()
    used = {"program": now["program"]} | {
        name: plugin for name, plugin in now["plugins"].items() if name in folder.record["plugins"]
    }
    stored = {"program": folder.record["program"]} | folder.record["plugins"]
    for name, version in used.items():
        if version != stored[name]:
            raise InputError(
                f"{folder.path} was started with {name} version {stored[name]['version']}, and "
                "another version might draw differently. Use that version, or --overwrite."
            )
