"""Where the batches of a run are kept."""

import pickle
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from rearrange.draws import Draws


class Store(ABC):
    """Batches of draws, in order."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        """The number of draws in each batch."""

    def add(self, draws: Draws, checkpoint: Callable[[], bytes] | None = None) -> None:
        """Keep one more batch. A lasting store also keeps what is needed to go on from it."""
        self._write(len(self.sizes), draws)
        self.sizes.append(len(draws))

    @property
    def checkpoint(self) -> bytes:
        """The latest checkpoint, if one was kept."""
        return b""

    def clear(self) -> None:
        """Forget every batch."""
        self.sizes = []

    def __iter__(self) -> Iterator[Draws]:
        return map(self.read, range(len(self.sizes)))

    @abstractmethod
    def read(self, number: int) -> Draws:
        """One batch."""

    @abstractmethod
    def _write(self, number: int, draws: Draws) -> None: ...


class InMemory(Store):
    """Keeps the arrays themselves."""

    def __init__(self) -> None:
        super().__init__()
        self._batches: dict[int, Draws] = {}

    def read(self, number: int) -> Draws:
        return self._batches[number]

    def _write(self, number: int, draws: Draws) -> None:
        self._batches[number] = draws


class Spooled(Store):
    """Moves to a nameless temporary file once the draws take some megabytes."""

    def __init__(self) -> None:
        super().__init__()
        self._file = tempfile.SpooledTemporaryFile(2**24)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[int, int] = {}

    def read(self, number: int) -> Draws:
        self._file.seek(self._places[number])
        draws: Draws = pickle.load(self._file)
        return draws

    def _write(self, number: int, draws: Draws) -> None:
        self._places[number] = self._file.seek(0, 2)
        pickle.dump(draws, self._file, pickle.HIGHEST_PROTOCOL)
