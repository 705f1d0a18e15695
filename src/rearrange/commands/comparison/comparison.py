"""A finished comparison."""

import json
import os
import platform
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from attrs import field, frozen

from rearrange.commands.comparison import listings
from rearrange.commands.comparison.rows import Row
from rearrange.discovery.registry import registry
from rearrange.errors import InputError
from rearrange.formats.source import StrPath
from rearrange.interfaces.problem import Problem
from rearrange.report.summary import Facts, about_problem
from rearrange.storage.files import write_text

if TYPE_CHECKING:
    import pandas

_REPORT, _ROWS = "report.html", "comparison.json"


def _machine() -> str:
    """The processor and the system, without the machine's name."""
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"


def _versions() -> dict[str, str]:
    packages = {plugin.package: plugin.version for plugin in registry().plugins}
    libraries = {name: metadata.version(name) for name in ("numpy", "numba")}
    return packages | {"Python": platform.python_version()} | libraries


@frozen(eq=False, repr=False)
class Comparison(Sequence[Row]):
    """A row for each sampler of each model."""

    rows: tuple[Row, ...]
    problem: Problem
    """The input. Its model plays no part."""
    seconds: float
    seed: int
    shortfalls: tuple[str, ...] = ()
    machine: str = field(factory=_machine)
    versions: Mapping[str, str] = field(factory=_versions)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        return self.rows[index]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def flagged(self) -> list[Row]:
        """The samplers that look wrong."""
        return [row for row in self.rows if row.flags]

    def facts(self) -> Facts:
        """The input, the terms and the outcome in words."""
        (label, what), *about = about_problem(self.problem)
        flagged = ", ".join(row.title for row in self.flagged)
        return [
            (label, what.removeprefix(f"{self.problem.model.name} ")),
            *about,
            ("Time", f"{self.seconds:.3g} s of drawing for each sampler, after its set-up"),
            ("Seed", str(self.seed)),
            ("Machine", self.machine),
            ("Versions", ", ".join(map(" ".join, self.versions.items()))),
            ("Flagged", flagged or "none"),
        ]

    def as_json(self) -> list[dict[str, Any]]:
        """The rows, as `compare --json` prints them."""
        terms = {"seed": self.seed, "machine": self.machine, "versions": dict(self.versions)}
        return [row.as_json() | terms for row in self.rows]

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a data frame."""
        import pandas

        return pandas.DataFrame(self.as_json())

    def write(self, folder: StrPath, overwrite: bool = False) -> None:
        """Write `report.html`, which works offline, and `comparison.json`."""
        from rearrange.commands.comparison.report import report

        check_folder(folder, overwrite)
        page = report(self.rows, self.facts(), self.shortfalls)
        Path(folder).mkdir(parents=True, exist_ok=True)
        write_text(Path(folder, _ROWS), json.dumps(self.as_json(), indent=1) + "\n")
        write_text(Path(folder, _REPORT), page)

    def __repr__(self) -> str:
        flagged = ", ".join(row.title for row in self.flagged) or "none"
        return f"<Comparison of {len(self)} rows; flagged: {flagged}>"

    def _repr_html_(self) -> str:
        from rearrange.report.page import fragment

        return fragment([*self.facts(), *listings.notes(self.rows)], listings.overview(self.rows))


def check_folder(folder: StrPath, overwrite: bool) -> None:
    """Refuse a folder in which something would be lost."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and --out names a folder.")
    if (folder / _REPORT).exists() and not (folder / _ROWS).exists():
        raise InputError(f"{folder} holds another kind of report. Choose another folder.")
    if (folder / _ROWS).exists() and not overwrite:
        raise InputError(f"{folder} holds a comparison. Replace it with --overwrite.")
