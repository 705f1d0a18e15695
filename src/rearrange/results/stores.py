"""Where the batches of a run are kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from rearrange.errors import InputError
from rearrange.interfaces.draws import Draws


class Store(ABC):
    """Batches of draws, in order."""

    def __init__(self) -> None:
        self.sizes: list[int] = []
        """The number of draws in each batch."""

    @property
    def checkpoint(self) -> bytes:
        """What chains need to go on after the last batch, if it was kept."""
        return b""

    def __iter__(self) -> Iterator[Draws]:
        return map(self.read, range(len(self.sizes)))

    @abstractmethod
    def read(self, number: int) -> Draws:
        """One batch."""


class InMemory(Store):
    """Keeps the arrays themselves."""

    def __init__(self) -> None:
        super().__init__()
        self._batches: list[Draws] = []

    def add(self, draws: Draws) -> None:
        """Keep one more batch."""
        self._batches.append(draws)
        self.sizes.append(len(draws))

    def read(self, number: int) -> Draws:
        return self._batches[number]


class Unkept(Store):
    """Knows only the sizes of the batches."""

    def read(self, number: int) -> Draws:
        raise InputError("The draws of this run were not kept. Sample with keep='draws'.")
