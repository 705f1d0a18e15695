"""Hold a folder for one run, and refuse one that holds something else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rearrange.errors import InputError

_LOCK = ".lock"


@contextmanager
def claimed(path: Path, reuse: bool) -> Iterator[None]:
    """Hold the folder against other runs. With `reuse`, it may hold an earlier run."""
    import filelock

    _check_free(path, reuse)
    is_new = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(path / _LOCK, blocking=False):
            try:
                _check_free(path, reuse)
                yield
            finally:
                if is_new and _is_empty(path):
                    (path / _LOCK).unlink(missing_ok=True)
                    path.rmdir()
    except filelock.Timeout:
        raise InputError(f"Another run is writing to {path}.") from None


def _is_empty(path: Path) -> bool:
    ours = (_LOCK, ".run.json.partial", ".problem.json.partial")
    return all(entry.name in ours for entry in path.iterdir())


def _check_free(path: Path, reuse: bool) -> None:
    has_run = (path / "run.json").exists()
    if has_run and not reuse:
        raise InputError(
            f"{path} holds an earlier run. Choose another folder, replace the run "
            "with --overwrite, or complete it with --resume."
        )
    if path.is_file() or (path.exists() and not has_run and not _is_empty(path)):
        raise InputError(f"{path} exists, and is neither an empty folder nor a run.")
