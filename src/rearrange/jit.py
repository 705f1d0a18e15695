"""The one place that holds the settings of the compiler. Importing this module loads numba."""

import logging
import sys
import time
import zlib
from collections.abc import Callable
from enum import Enum
from functools import cache, partial
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.dispatcher import Dispatcher

from rearrange import clock

Function = TypeVar("Function", bound=Callable[..., Any])

_LIBRARIES = {"numba", "numpy", "scipy", *sys.stdlib_module_names}

_fingerprints: dict[str, int] = {}

wide = cast(Callable[[Any], int], np.int64)
"""One integer type for arguments, so that each kernel is compiled once."""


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


def internal(function: Function) -> Function:
    """A `borrowing` kernel that only kernels may call. It compiles in about half the time."""
    return _compiled(function, _nrt=False, no_cpython_wrapper=True)


def internal_inlined(function: Function) -> Function:
    """A kernel that is both `internal` and `inlined`."""
    return _compiled(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def callback(signature: str) -> Callable[[Function], Function]:
    """Compile a function at once, as a pointer that kernels can take and still be kept on disk."""

    def compiled(function: Function) -> Function:
        return _cached(partial(numba.cfunc, signature), function, {"error_model": "numpy"})

    return compiled


def _compiled(function: Function, **options: bool) -> Function:
    settings = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    return _cached(numba.njit, function, settings)


def _cached(jit: Callable[..., Any], function: Function, settings: dict[str, Any]) -> Function:
    # numba names the cache after the function and watches only the function's own file, though it
    # freezes all that the function reaches. With the fingerprint in the name, that is watched too.
    fingerprint = _fingerprints[function.__module__] = _fingerprint(function.__globals__)
    function.__qualname__ += f"_{zlib.crc32(repr(settings).encode(), fingerprint):08x}"
    try:
        return cast(Function, jit(cache=True, **settings)(function))
    except RuntimeError:  # No folder is writable.
        return cast(Function, jit(**settings)(function))


def _fingerprint(members: dict[str, Any]) -> int:
    """A checksum of a module's source, and of every value in it that a kernel can use."""
    frozen = [
        (name, described)
        for name, value in members.items()
        if not name.startswith("__") and (described := _described(value, members["__name__"]))
    ]
    return zlib.crc32(repr(frozen).encode(), _source(members.get("__file__")))


def _described(value: object, owner: str, seen: tuple[ModuleType, ...] = ()) -> object:
    """What numba would freeze of a value in the module `owner`, or None if nothing."""
    if isinstance(value, Dispatcher):
        home = value.__module__
        return home != owner and (_fingerprints.get(home) or _source(value.__code__.co_filename))
    if isinstance(value, ModuleType):
        if value in seen or value.__name__.partition(".")[0] in _LIBRARIES:
            return None
        public = (item for item in vars(value).items() if not item[0].startswith("__"))
        return [(name, _described(each, owner, (*seen, value))) for name, each in public]
    if isinstance(value, FunctionType):  # Such as one that is marked `register_jitable`.
        return _bytecode(value.__code__)
    if isinstance(value, type):
        return [*map(repr, value)] if issubclass(value, Enum) else getattr(value, "_fields", None)
    if isinstance(value, tuple):
        return [_described(each, owner, seen) for each in value]
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, zlib.crc32(value.tobytes())
    return repr(value) if isinstance(value, Number | str | bytes | np.generic | np.dtype) else None


def _bytecode(code: CodeType) -> object:
    constants = (
        _bytecode(c) if isinstance(c, CodeType) else _described(c, "") for c in code.co_consts
    )
    return code.co_code, code.co_names, [*constants]


@cache
def _source(path: str | None) -> int:
    return zlib.crc32(Path(path).read_bytes()) if path and Path(path).is_file() else 0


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
