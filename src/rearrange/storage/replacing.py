"""Put new files in a run folder, so that neither the earlier run nor a user's file is lost.

Whatever is new is first written whole in a hidden folder beside the old. Only then does it move in,
by renaming, which needs no more room on the disk. A file is replaced only if `run.json` lists it.
"""

import logging
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rearrange.statistics.focus import Focusing
from rearrange.storage.batches import OnDisk
from rearrange.storage.folder import Folder

_SUCCESSOR, _COMPLETE, _ANALYSIS = ".new-run", ".complete-run", ".new-analysis"


@contextmanager
def new_analysis(folder: Folder, focus: Focusing) -> Iterator[Path]:
    """A folder to write tables and figures in. They then replace those of the last analysis."""
    scratch = folder.path / _ANALYSIS
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        yield scratch
        names = _set_apart(scratch, _files(scratch), folder)
        stale = folder.analysis_files - names
        folder.note_analysis(focus, names | stale)
        _move(names, scratch, folder.path)
        folder.remove(stale)
        folder.note_analysis(focus, names)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def successor(folder: Folder) -> Folder:
    """Where the run that is to replace a folder's run is written."""
    return Folder(folder.path / _SUCCESSOR)


def discard_successor(folder: Folder) -> None:
    """Remove what an interrupted replacement left."""
    shutil.rmtree(folder.path / _SUCCESSOR, ignore_errors=True)


def adopt_successor(folder: Folder) -> None:
    """Let a successor that has its draws and its report take the place of the earlier run."""
    new = successor(folder)
    analysis = _set_apart(new.path, new.analysis_files, folder)
    new.note_analysis(new.record["analysis"]["options"], analysis)
    for name in new.files - analysis:
        if folder.is_foreign(name):  # The run needs this very name.
            _warn(name, kept := _free_name(name, folder), "it is now")
            (folder.path / name).rename(folder.path / kept)
    new.path.rename(folder.path / _COMPLETE)
    settle(folder.path)


def settle(path: Path) -> None:
    """Move a complete successor in. Each step can be repeated, so a kill loses nothing."""
    old, new = Folder(path), Folder(path / _COMPLETE)
    if new.has_run:
        old.remove(old.files - new.files)
        if (new.path / "draws").exists():
            OnDisk(path / "draws").clear()
            if (path / "draws").exists():
                _move(_files(path / "draws"), path / "draws", new.path / "draws")
                shutil.rmtree(path / "draws")
            (new.path / "draws").rename(path / "draws")
        _move(_files(new.path) - {"run.json"}, new.path, path)
        _move(["run.json"], new.path, path)
    if new.path.exists():
        shutil.rmtree(new.path)


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)


def _set_apart(source: Path, names: Collection[str], folder: Folder) -> set[str]:
    """Rename the new files whose names a user's files have. Gives the names as they then are."""
    free = {name: _free_name(name, folder, own=True) for name in names}
    for name in sorted(name for name in names if free[name] != name):
        _warn(name, free[name], "the run's own is")
        (source / name).rename(source / free[name])
    return set(free.values())


def _free_name(name: str, folder: Folder, own: bool = False) -> str:
    """The first of `a.tsv`, `a.1.tsv`, ... that no file has or, with `own`, only the run's."""
    path, number = Path(name), 0
    while folder.is_foreign(name) if own else (folder.path / name).exists():
        number += 1
        name = path.with_suffix(f".{number}{path.suffix}").as_posix()
    return name


def _warn(name: str, other: str, verb: str) -> None:
    logging.getLogger("rearrange").warning(
        "The earlier run did not write %s, so that file is kept; %s %s.", name, verb, other
    )
