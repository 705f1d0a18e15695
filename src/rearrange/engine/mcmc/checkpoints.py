"""Save the states of chains, and load them without trusting the file.

A state is whatever its sampler makes it, so it is pickled. Loading allows only the classes that a
fresh state of the same chain is made of: a folder from someone else cannot run code.
"""

import io
import pickle
from typing import Any

import numpy as np

_ALWAYS = (np.zeros((2, 2))[:, 0], np.zeros(1), np.float64(0))


class _Loader(pickle.Unpickler):
    def __init__(self, data: bytes, allowed: set[tuple[str, str]], learning: bool) -> None:
        super().__init__(io.BytesIO(data))
        self._allowed, self._learning = allowed, learning

    def find_class(self, module: str, name: str) -> Any:
        if self._learning:
            self._allowed.add((module, name))
        if (module, name) not in self._allowed:
            raise pickle.UnpicklingError(f"{module}.{name} is no part of a state.")
        return super().find_class(module, name)


def saved(value: object) -> bytes:
    """The value as bytes. They are empty if it cannot be pickled."""
    try:
        return pickle.dumps(value, protocol=5)
    except (pickle.PicklingError, AttributeError, TypeError):
        return b""


def restored(data: bytes, like: object) -> Any:
    """The saved value, or None unless it is whole and made of the same classes as `like`."""
    allowed: set[tuple[str, str]] = set()
    try:
        _Loader(saved((like, _ALWAYS)), allowed, learning=True).load()
        return _Loader(data, allowed, learning=False).load()
    except Exception:  # Unpickling raises many kinds. The chains are then run from the start.
        return None
