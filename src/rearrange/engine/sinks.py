"""The sinks for memory, for statistics and for a caller's function. `storage` has the folder's."""

from collections.abc import Callable
from typing import Any

from rearrange.engine.driver import Attempt, Sink
from rearrange.engine.source import Digester
from rearrange.interfaces.draws import Draws
from rearrange.results.counts import UNPROVED
from rearrange.results.outcome import Outcome
from rearrange.results.stores import InMemory, Store, Unkept
from rearrange.statistics.accumulator import Accumulator

Watcher = Callable[[Draws, tuple[str, ...]], None]
"""Takes a batch, and the shortfalls so far. The last call has them all."""


class Keeping(Sink):
    """Keeps the draws in memory."""

    store: InMemory

    def begin(self, attempt: Attempt) -> None:
        self.store = InMemory()

    def add(self, draws: Draws) -> None:
        self.store.add(draws)


class Discarding(Sink):
    """Keeps only the number of draws."""

    store: Unkept

    def begin(self, attempt: Attempt) -> None:
        self.store = Unkept()

    def add(self, draws: Draws) -> None:
        self.merge(None, len(draws))

    def digester(self) -> Digester:
        return lambda draws, first: None

    def merge(self, digest: object, size: int) -> None:
        self.store.sizes.append(size)


class Measuring(Sink):
    """Streams the draws into statistics. `start` is given the number of chains, or None."""

    accumulator: Accumulator

    def __init__(self, start: Callable[[int | None], Accumulator]) -> None:
        self._start = start

    def begin(self, attempt: Attempt) -> None:
        self.accumulator = self._start(attempt.source.chains)

    def add(self, draws: Draws) -> None:
        self.accumulator.add(draws)

    def digester(self) -> Digester:
        return self.accumulator.measurer()

    def merge(self, digest: Any, size: int) -> None:
        self.accumulator.merge(digest, size)


class Watching(Sink):
    """Passes each batch on once it is final. Until then it waits in `store`, or else in memory."""

    def __init__(self, watch: Watcher, store: Store | None = None) -> None:
        self._watch, self._store = watch, store

    def begin(self, attempt: Attempt) -> None:
        self._outcome = attempt.outcome
        self._waiting: list[Draws] = []
        # A better score would void the draws so far, so without a proof none is final yet.
        self._is_final = UNPROVED not in attempt.outcome.shortfalls

    def add(self, draws: Draws) -> None:
        if self._is_final and self._waiting:
            self._watch(self._waiting.pop(), self._outcome.shortfalls)
        if self._is_final or self._store is None:
            self._waiting.append(draws)

    def end(self, outcome: Outcome) -> None:
        for draws in self._waiting or self._store or ():
            self._watch(draws, outcome.shortfalls)
