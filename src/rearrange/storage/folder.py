"""A run folder. `run.json` is written before any draw, and says `finished` only at the end."""

import hashlib
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from attrs import asdict, evolve

from rearrange.discovery.registry import registry
from rearrange.engine.request import Request
from rearrange.errors import InputError, RearrangeError
from rearrange.formats.source import StrPath
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Marginals
from rearrange.results.counts import UNFINISHED, Count
from rearrange.results.outcome import Diagnostics, Outcome
from rearrange.statistics.focus import Focus, Focusing
from rearrange.storage.batches import OnDisk
from rearrange.storage.files import read_arrays, write_arrays, write_text
from rearrange.storage.migrations import FORMAT, migrated_problem, migrated_run
from rearrange.storage.problems import problem_as_json, problem_from_json

_AS_THEY_ARE = (
    "sampler",
    "guarantee",
    "score",
    "lower_bound",
    "finished",
    "repeatable",
    "restarts",
)


class Folder:
    """Reads and writes one run folder."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)

    @property
    def has_run(self) -> bool:
        """Whether a run has been started here."""
        return (self.path / "run.json").exists()

    @cached_property
    def record(self) -> dict[str, Any]:
        """The content of `run.json`."""
        if not self.has_run:
            raise InputError(f"{self.path} is not a run folder: it has no run.json.")
        with self._reading("run.json"):
            record: dict[str, Any] = json.loads((self.path / "run.json").read_bytes())
            if record["format_version"] > FORMAT:
                raise InputError(
                    f"{self.path} has format version {record['format_version']}, and this "
                    f"program reads up to {FORMAT}. Upgrade rearrange."
                )
            return migrated_run(record)

    @cached_property
    def store(self) -> OnDisk:
        """The draws."""
        return OnDisk(self.path / "draws")

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except RearrangeError:
            raise
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(f"{self.path / name} is damaged or unreadable: {error!r}.") from None

    def request(self) -> Request:
        """The parameters of the stored run."""
        with self._reading("run.json"):
            stored = self.record["parameters"]
            return Request(**{name: stored[name] for name in Request(1, 0).parameters})

    def problem(self, model: Model | None = None) -> Problem:
        """The stored problem."""
        record = self.record
        with self._reading("problem.json"):
            data = (self.path / "problem.json").read_bytes()
            if hashlib.sha256(data).hexdigest() != record["problem_sha256"]:
                raise ValueError("its checksum differs from that in run.json")
            fields = migrated_problem(json.loads(data), record["format_version"])
            if not (model or any(fields["model"] == each.part.name for each in registry().models)):
                raise InputError(
                    f"{self.path} needs the model '{fields['model']}'. Install its plugin, or in "
                    "Python pass the model: rearrange.read_run(folder, model=...)."
                )
            model = registry().model(model or fields["model"])
            return problem_from_json(fields, model, tuple(record["notices"]))

    def outcome(self) -> Outcome:
        """What is known about the stored draws."""
        record = self.record
        with self._reading("run.json"):
            if (found := sum(self.store.sizes)) < record["draws"]:
                raise InputError(f"{self.path} has {found:,} of its {record['draws']:,} draws.")
            has_marginals = "marginals.npz" in record["files"]
            return Outcome(
                **{name: record[name] for name in _AS_THEY_ARE},
                remarks=tuple(record["remarks"]),
                shortfalls=tuple(record["shortfalls"]),
                count=record["count"] and Count.from_json(record["count"]),
                diagnostics=record["diagnostics"] and self._diagnostics(record["diagnostics"]),
                marginals=Marginals(**self._arrays("marginals.npz")) if has_marginals else None,
            )

    def _arrays(self, name: str) -> dict[str, Any]:
        return read_arrays(self.path / name)

    def focus(self, problem: Problem) -> Focus:
        """The options with which the run was last analysed."""
        with self._reading("run.json"):
            options = self.record.get("analysis", {}).get("options", {})
            return Focus.usual(problem).changed(problem, **options)

    def _diagnostics(self, stored: dict[str, Any]) -> Diagnostics:
        read = {"rhat": stored["rhat"] or math.inf, "features": tuple(stored["features"])}
        fields: dict[str, Any] = stored | read | self._arrays("traces.npz")
        return Diagnostics(**fields)

    def holds(self, problem: Problem) -> bool:
        """Whether the stored run is of this problem. Branch lengths play no part in the draws."""
        stored, given = problem_as_json(self.problem(problem.model)), problem_as_json(problem)
        stored |= {
            "model": self.record["parameters"]["model"],
            "branch_lengths": given["branch_lengths"],
        }
        return stored == given

    @property
    def files(self) -> set[str]:
        """The files that the run wrote, apart from its record, its problem and its draws."""
        with self._reading("run.json"):
            return set(self.record["files"])

    @property
    def analysis_files(self) -> set[str]:
        """Those of `files` that are made from the draws."""
        return set(self.record.get("analysis", {}).get("files", ()))

    def is_foreign(self, name: str) -> bool:
        """Whether the folder has something of this name that the run did not write."""
        return os.path.lexists(self.path / name) and name not in self.files

    def begin(
        self, problem: Problem, request: Request, outcome: Outcome, inputs: Mapping[str, Any]
    ) -> None:
        """Start an unfinished run that has no draws, in place of an earlier attempt at it."""
        text = _problem_text(problem)
        if self.has_run:
            self._save(finished=False, draws=0, shortfalls=[UNFINISHED], diagnostics=None)
            self.store.clear()
            self.remove(self.files)
        self.record = {
            "format_version": FORMAT,
            **versions(),
            "parameters": {"model": problem.model.name, "problem": problem.kind}
            | request.parameters,
            "seed": request.seed,
            "inputs": dict(inputs),
            "problem_sha256": _checksum(text),
            "notices": problem.notices,
            "files": ["tree.nwk", *["marginals.npz"] * (outcome.marginals is not None)],
        }
        self.path.mkdir(exist_ok=True)
        try:
            write_text(self.path / "problem.json", text)
            write_text(self.path / "tree.nwk", problem.tree.newick() + "\n")
            if outcome.marginals is not None:
                write_arrays(self.path / "marginals.npz", outcome.marginals._asdict())
            self.mark(evolve(outcome, shortfalls=(*outcome.shortfalls, UNFINISHED)))
        finally:
            if not self.has_run:  # Without a record, these would pass for a user's files.
                self.remove({"problem.json", *self.files})

    def remove(self, names: Iterable[str]) -> None:
        """Delete files of the run."""
        for name in names:
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink(missing_ok=True)

    def note_analysis(self, options: Focusing, files: set[str]) -> None:
        """Record the options and the files of an analysis."""
        listed = sorted(self.files - self.analysis_files | files)
        self._save(analysis={"options": options, "files": sorted(files)}, files=listed)

    def mark(self, outcome: Outcome) -> None:
        """Bring `run.json` up to date."""
        files = [*self.record["files"]]
        diagnostics = outcome.diagnostics and asdict(outcome.diagnostics)
        if diagnostics:
            write_arrays(self.path / "traces.npz", {"traces": diagnostics.pop("traces")})
            diagnostics["rhat"] = None if math.isinf(diagnostics["rhat"]) else diagnostics["rhat"]
            files.append("traces.npz")
        self._save(
            **{name: getattr(outcome, name) for name in _AS_THEY_ARE},
            optimal=outcome.optimal,
            draws=sum(self.store.sizes),
            shortfalls=outcome.shortfalls,
            remarks=outcome.remarks,
            count=outcome.count and outcome.count.as_json(),
            diagnostics=diagnostics,
            files=sorted(set(files)),
        )

    def _save(self, **changes: object) -> None:
        self.record = self.record | changes
        write_text(self.path / "run.json", json.dumps(self.record, indent=2, default=str) + "\n")


def versions() -> dict[str, Any]:
    """The versions that the draws depend on."""
    return {
        "program": {"name": "rearrange", "version": metadata.version("rearrange")},
        "plugins": {
            plugin.name: {"package": plugin.package, "version": plugin.version}
            for plugin in registry().plugins
            if not plugin.failure
        },
        "libraries": {name: metadata.version(name) for name in ("numpy", "numba")},
    }


def _problem_text(problem: Problem) -> str:
    return json.dumps(problem_as_json(problem), separators=(",", ":")) + "\n"


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
