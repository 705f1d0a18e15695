"""Where the batches of a run are kept."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from rearrange.interfaces.draws import Draws


class Store(ABC):
    """Batches of draws, in order. A worker packs a batch, and the main process adds it."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        """The number of draws in each batch."""

    def packer(self, first: Draws) -> Callable[[Draws], Any]:
        """What turns a batch into the form that `add` takes, in a run that begins with `first`."""
        return _whole

    def add(self, size: int, packed: Any) -> None:
        """Keep one more batch."""
        self._write(len(self.sizes), size, packed)
        self.sizes.append(size)

    def keep_checkpoint(self, checkpoint: Callable[[], bytes]) -> None:  # noqa: B027
        """A store that outlasts its run keeps what is needed to go on after the latest batch."""

    @property
    def checkpoint(self) -> bytes:
        """The latest checkpoint, if one was kept."""
        return b""

    def watched(self, number: int) -> None:  # noqa: B027
        """Hear that a batch has been passed on."""

    def clear(self) -> None:
        """Forget every batch."""
        self.sizes = []

    def __iter__(self) -> Iterator[Draws]:
        return map(self.read, range(len(self.sizes)))

    @abstractmethod
    def read(self, number: int) -> Draws:
        """One batch."""

    @abstractmethod
    def _write(self, number: int, size: int, packed: Any) -> None: ...


class InMemory(Store):
    """Keeps the arrays themselves."""

    def __init__(self) -> None:
        super().__init__()
        self._batches: dict[int, Draws] = {}

    def read(self, number: int) -> Draws:
        return self._batches[number]

    def _write(self, number: int, size: int, packed: Draws) -> None:
        self._batches[number] = packed


class UntilWatched(InMemory):
    """Keeps a batch only until it has been passed on."""

    def watched(self, number: int) -> None:
        del self._batches[number]


class SizesOnly(Store):
    """Keeps no draws, for a run whose statistics are all that is wanted."""

    def packer(self, first: Draws) -> Callable[[Draws], Any]:
        return len

    def read(self, number: int) -> Draws:
        raise LookupError("The draws of this run were not kept.")

    def _write(self, number: int, size: int, packed: int) -> None:
        pass


def _whole(draws: Draws) -> Draws:
    return draws
