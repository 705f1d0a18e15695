"""The one place that holds the settings of the compiler. Importing this module loads numba."""

import logging
import sys
import time
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from rearrange import clock

Function = TypeVar("Function", bound=Callable[..., Any])

_fingerprints: dict[str, int] = {}


def kernel(function: Function) -> Function:
    """Compile a function on first use, and keep the result on disk where that is possible."""
    return _compiled(function)


def inlined(function: Function) -> Function:
    """A kernel that is copied into its callers: for a few lines in the innermost loop."""
    return _compiled(function, forceinline=True)


def borrowing(function: Function) -> Function:
    """A kernel that neither makes nor returns an array, so that no references are counted."""
    return _compiled(function, _nrt=False)


def borrowing_inlined(function: Function) -> Function:
    """A kernel that is both `borrowing` and `inlined`."""
    return _compiled(function, _nrt=False, forceinline=True)


def _compiled(function: Function, **options: bool) -> Function:
    # numba names the cache after the function and watches only the function's own file. With the
    # fingerprint in the name, a change to a kernel that it calls in another file is seen too.
    function.__qualname__ += f"_{_fingerprint(function.__module__):08x}"
    settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    try:
        return cast(Function, numba.njit(cache=True, **settings)(function))
    except RuntimeError:  # No folder is writable.
        return cast(Function, numba.njit(**settings)(function))


def _fingerprint(name: str) -> int:
    """A checksum of a module's source and of the modules whose kernels it has imported."""
    if name not in _fingerprints:
        members = vars(sys.modules[name])
        source = Path(members.get("__file__") or "")
        checksum = zlib.crc32(source.read_bytes()) if source.is_file() else 0
        for member in list(members.values()):
            if isinstance(member, numba.core.dispatcher.Dispatcher):
                checksum = zlib.crc32(b"%d" % _fingerprints.get(member.__module__, 0), checksum)
        _fingerprints[name] = checksum
    return _fingerprints[name]


@cache
def _announce() -> None:
    logging.getLogger("rearrange").info("Compiling for this machine. Later runs skip this.")


class _Listener(event.Listener):  # type: ignore[misc]
    """Says that compiling has begun, and keeps its time off the clock. Compilations nest."""

    depth, began = 0, 0.0

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].__module__ in _fingerprints:
            _announce()
        self.began = self.began if self.depth else time.monotonic()
        self.depth += 1

    def on_end(self, ended: Any) -> None:
        self.depth -= 1
        if not self.depth:
            clock.set_back(time.monotonic() - self.began)


event.register("numba:compile", _Listener())
