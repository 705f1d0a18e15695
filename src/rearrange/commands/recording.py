"""Perform a run into a folder, or complete the one that is there."""

import json
import logging
from collections.abc import Mapping
from functools import partial
from typing import Any

from attrs import evolve

from rearrange import clock
from rearrange.engine.choosing import candidates
from rearrange.engine.request import Request
from rearrange.engine.sampling import Run
from rearrange.errors import InputError
from rearrange.formats.source import StrPath
from rearrange.interfaces.budget import current
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler
from rearrange.report.outputs import write_outputs
from rearrange.results.counts import UNFINISHED
from rearrange.results.outcome import Outcome
from rearrange.results.samples import Samples
from rearrange.statistics.accumulator import Accumulator
from rearrange.statistics.focus import Focus
from rearrange.storage.folder import Folder, versions

_log = logging.getLogger("rearrange")

_OUTPUT_SECONDS = 3.0
"""The most of a time limit that is kept for the tables and the report."""


def record(
    run: Run,
    samplers: list[Sampler],
    path: StrPath,
    overwrite: bool,
    resume: bool,
    inputs: Mapping[str, Any],
    steering: Mapping[str, Any],
) -> Samples:
    """Stream the draws to a folder, and then write the tables and the report."""
    folder, problem = Folder(path), run.problem
    with folder.claimed(reuse=overwrite or resume):
        focus = Focus.usual(problem)
        if resuming := resume and folder.has_run:
            _check_same_run(folder, problem, run.request)
            stored, focus = folder.request(), folder.focus(problem)
            if "sampler" not in run.request.given:
                samplers = candidates(problem, stored.sampler, stored.options)
            run.request, inputs = stored, folder.record["inputs"]
        run.store, run.counted = folder.store, True
        focus = focus.changed(problem, **steering)
        if resuming and folder.record["finished"]:
            return _replayed(run, folder, focus)
        run.measuring = partial(Accumulator, problem, focus=focus)
        _draw(run, samplers, folder, resuming, inputs, focus)
        return _completed(run, folder, focus)


def _check_same_run(folder: Folder, problem: Problem, asked: Request) -> None:
    if not folder.holds(problem):
        raise InputError(
            f"{folder.path} holds a run on other genomes, or with another tree, model or problem."
        )
    stored, wanted = folder.request().parameters, asked.parameters
    for name in sorted(asked.given):
        if stored[name] != json.loads(json.dumps(wanted[name], default=str)):
            raise InputError(
                f"{folder.path} was started with {name} = {stored[name]}, not {wanted[name]}. "
                "Leave that option out to resume."
            )


def _replayed(run: Run, folder: Folder, focus: Focus) -> Samples:
    _log.info("The run in %s is already finished.", folder.path)
    stored = folder.samples(run.problem.model)
    if focus != stored.focus:
        stored.focus = focus
        folder.note_analysis(focus, write_outputs(stored, folder.path))
    if run.watch:
        for draws in stored.batches():
            run.watch(draws, stored.shortfalls)
    return stored


def _draw(
    run: Run,
    samplers: list[Sampler],
    folder: Folder,
    resuming: bool,
    inputs: Mapping[str, Any],
    focus: Focus,
) -> None:
    if resuming and not folder.record["repeatable"]:
        _log.warning("The time limit changed how the stored draws were made. Starting again.")
    keeping = resuming and folder.record["repeatable"] and bool(folder.store.sizes)
    if keeping:
        _check_same_program(folder)

    def announce(outcome: Outcome) -> None:
        nonlocal keeping
        if keeping and not outcome.repeatable:
            raise InputError("The time limit is too short to prepare this run as it was prepared.")
        # An unproved search meets its better scores on the way, so it has to draw again.
        if not (keeping and outcome.lower_bound >= outcome.score and folder.record["optimal"]):
            folder.begin(run.problem, run.request, outcome, inputs)
        folder.note_analysis(focus, [])
        keeping = False

    run.announce, run.resuming = announce, keeping and folder.record["optimal"]
    budget = evolve(current(), effort=run.request.effort)
    for_outputs = min(_OUTPUT_SECONDS, 0.2 * max(0, budget.deadline - clock.now()))
    with evolve(budget, deadline=budget.deadline - for_outputs).in_force():
        run.perform(samplers)


def _completed(run: Run, folder: Folder, focus: Focus) -> Samples:
    seed, measured = run.request.seed, run.accumulator
    samples = Samples(run.problem, seed, run.outcome, folder.store, None, focus, measured)
    pending = (*run.outcome.shortfalls, UNFINISHED)
    folder.mark(evolve(run.outcome, finished=False, shortfalls=pending))
    folder.note_analysis(focus, write_outputs(samples, folder.path))
    folder.mark(run.outcome)
    if run.outcome.finished:
        folder.store.drop_checkpoint()
    return samples


def reanalyse(path: StrPath, **options: Any) -> Samples:
    """Write a folder's tables and report again. Options that are not given stay as they were."""
    if not Folder(path).samples():
        raise InputError(f"{path} holds no draws yet. Complete the run with sample --resume.")
    folder = Folder(path)
    with folder.claimed(reuse=True):
        samples = folder.samples().focused(**options)
        folder.note_analysis(samples.focus, write_outputs(samples, folder.path))
    return samples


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
