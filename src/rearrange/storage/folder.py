"""A run folder. `run.json` is written first, and says `finished` only after everything else."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from attrs import asdict, evolve

from rearrange.discovery.registry import registry
from rearrange.engine.mcmc.diagnostics import Diagnostics
from rearrange.engine.request import Request
from rearrange.errors import InputError, RearrangeError
from rearrange.formats.source import StrPath
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Marginals
from rearrange.results.counts import UNFINISHED, Count
from rearrange.results.outcome import Outcome
from rearrange.results.samples import Samples
from rearrange.statistics.focus import Focus
from rearrange.storage.batches import OnDisk
from rearrange.storage.files import read_arrays, write_arrays, write_text
from rearrange.storage.problems import problem_as_json, problem_from_json

FORMAT = 1

_LOCK = ".lock"


def read_run(path: StrPath, model: Model | None = None) -> Samples:
    """The draws of a run folder, finished or not. Give `model` if it is not an installed one."""
    return Folder(path).samples(model)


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
        return record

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
            fields = json.loads(data)
            if not (model or any(fields["model"] == each.part.name for each in registry().models)):
                raise InputError(
                    f"{self.path} needs the model '{fields['model']}'. Install its plugin, or in "
                    "Python pass the model: rearrange.read_run(folder, model=...)."
                )
            model = registry().model(model or fields["model"])
            return problem_from_json(fields, model, tuple(record["notices"]))

    def samples(self, model: Model | None = None) -> Samples:
        """The stored draws."""
        problem, record = self.problem(model), self.record
        focus = self.focus(problem)
        with self._reading("run.json"):
            if (found := sum(self.store.sizes)) < record["draws"]:
                raise InputError(f"{self.path} has {found:,} of its {record['draws']:,} draws.")
            outcome = Outcome(
                **{name: record[name] for name in ("sampler", "guarantee", "score", "lower_bound")},
                remarks=tuple(record["remarks"]),
                shortfalls=tuple(record["shortfalls"]),
                finished=record["finished"],
                count=record["count"] and Count.from_json(record["count"]),
                diagnostics=record["diagnostics"] and self._diagnostics(record["diagnostics"]),
            )
            if "marginals.npz" in record["files"]:
                marginals = Marginals(**read_arrays(self.path / "marginals.npz"))
                outcome = evolve(outcome, marginals=marginals)
            return Samples(problem, self.request().seed, outcome, self.store, None, focus)

    def focus(self, problem: Problem) -> Focus:
        """The options with which the run was last analysed."""
        with self._reading("run.json"):
            options = self.record.get("analysis", {}).get("options", {})
            return Focus.usual(problem).changed(problem, **options)

    def _diagnostics(self, stored: dict[str, Any]) -> Diagnostics:
        read = {"rhat": stored["rhat"] or math.inf, "features": tuple(stored["features"])}
        fields: dict[str, Any] = stored | read | read_arrays(self.path / "traces.npz")
        return Diagnostics(**fields)

    @contextmanager
    def claimed(self, reuse: bool) -> Iterator[None]:
        """Hold the folder against other runs. With `reuse`, it may hold an earlier run."""
        import filelock

        self._check_free(reuse)
        is_new = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.path / _LOCK, blocking=False):
                try:
                    self._check_free(reuse)
                    yield
                finally:
                    if is_new and not any(self._entries()):
                        (self.path / _LOCK).unlink(missing_ok=True)
                        self.path.rmdir()
        except filelock.Timeout:
            raise InputError(f"Another run is writing to {self.path}.") from None

    def _entries(self) -> Iterator[Path]:
        ours = (_LOCK, ".run.json.partial")
        return (entry for entry in self.path.iterdir() if entry.name not in ours)

    def _check_free(self, reuse: bool) -> None:
        if self.has_run and not reuse:
            raise InputError(
                f"{self.path} holds an earlier run. Choose another folder, replace the run "
                "with --overwrite, or complete it with --resume."
            )
        if self.path.is_file() or (
            self.path.exists() and not self.has_run and any(self._entries())
        ):
            raise InputError(f"{self.path} exists, and is neither an empty folder nor a run.")

    def holds(self, problem: Problem) -> bool:
        """Whether the stored run is of this problem."""
        return bool(self.record["problem_sha256"] == _checksum(_problem_text(problem)))

    def begin(
        self, problem: Problem, request: Request, outcome: Outcome, inputs: Mapping[str, Any]
    ) -> None:
        """Replace whatever an earlier run left with an unfinished run that has no draws."""
        stale = self.record.get("files", []) if self.has_run else []
        text = _problem_text(problem)
        if self.has_run:
            self._save(finished=False, draws=0, shortfalls=[UNFINISHED], diagnostics=None)
        self.store.clear()
        self._remove(stale)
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
        self.mark(evolve(outcome, shortfalls=(*outcome.shortfalls, UNFINISHED)))
        write_text(self.path / "problem.json", text)
        write_text(self.path / "tree.nwk", problem.tree.newick() + "\n")
        if outcome.marginals is not None:
            write_arrays(self.path / "marginals.npz", outcome.marginals._asdict())

    def _remove(self, names: Iterable[str]) -> None:
        for name in names:
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink(missing_ok=True)

    def note_analysis(self, focus: Focus, written: Iterable[Path]) -> None:
        """Record the options and the files of an analysis, and remove what is left of the last."""
        files = {path.relative_to(self.path).as_posix() for path in written}
        stale = set(self.record.get("analysis", {}).get("files", ())) - files
        self._remove(stale)
        options = asdict(focus)
        options["ancestor"] = options.pop("ancestors")
        analysis = {"options": options, "files": sorted(files)}
        self._save(analysis=analysis, files=sorted(set(self.record["files"]) - stale | files))

    def mark(self, outcome: Outcome) -> None:
        """Bring `run.json` up to date."""
        files = [*self.record["files"]]
        diagnostics = outcome.diagnostics and asdict(outcome.diagnostics)
        if diagnostics:
            write_arrays(self.path / "traces.npz", {"traces": diagnostics.pop("traces")})
            diagnostics["rhat"] = None if math.isinf(diagnostics["rhat"]) else diagnostics["rhat"]
            files.append("traces.npz")
        self._save(
            finished=outcome.finished,
            repeatable=outcome.repeatable,
            draws=sum(self.store.sizes),
            sampler=outcome.sampler,
            guarantee=outcome.guarantee,
            score=outcome.score,
            optimal=outcome.lower_bound >= outcome.score,
            lower_bound=outcome.lower_bound,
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
