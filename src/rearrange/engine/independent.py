"""Batches of independent draws. Each has its own random numbers, so any worker can make it."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from rearrange.engine.request import Request
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.source import BATCH_BYTES, Batch, Digester, Digesters
from rearrange.engine.workers import Workers
from rearrange.errors import InputError
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.sampler import Independent
from rearrange.results.stores import Store

_FIRST_BATCH = 32


@frozen
class IndependentSource:
    """A `Source` that needs neither warm-up nor diagnostics."""

    _solutions: Independent
    _request: Request
    _workers: Workers
    _batch_seconds: float

    chains = None
    hurried = doubtful = False

    def batches(self, stored: Store, digesters: Digesters | None) -> Iterator[Batch]:
        """A small first batch shows how large a draw is. Workers draw and digest the rest."""
        solutions, n, seed = self._solutions, self._request.n, self._request.seed
        by_time = max(1, int(self._batch_seconds / solutions.cost))
        first = solutions.draw(min(n, by_time, _FIRST_BATCH), stream(seed, Purpose.DRAW, 0))
        if not isinstance(first, Draws):
            raise InputError(
                f"{type(solutions).__name__}.draw returns {type(first).__name__}, where Draws are "
                "needed. `Draws.of_pair(scenarios)` makes those of a pair."
            )
        kept = max(1, len(stored.sizes))
        yield Batch(len(first), first)
        size = max(1, min(by_time, BATCH_BYTES * len(first) // first.nbytes))
        begins, digesting = range(len(first), n, size), digesters() if digesters else None
        for number in range(1, kept):
            yield _digested(stored.read(number), begins[number - 1], digesting)
        tasks = (
            (begin, min(size, n - begin), seed, number)
            for number, begin in enumerate(begins[kept - 1 :], kept)
        )
        yield from self._workers.map(_batch, (solutions, digesting), tasks)

    def checkpoint(self) -> None:
        """The number of the next batch is all the state there is."""

    def diagnostics(self, drawn: int) -> None:
        """There is nothing to judge."""


def _batch(
    shared: tuple[Independent, Sequence[Digester] | None],
    begin: int,
    size: int,
    seed: int,
    number: int,
) -> Batch:
    solutions, digesters = shared
    return _digested(solutions.draw(size, stream(seed, Purpose.DRAW, number)), begin, digesters)


def _digested(draws: Draws, begin: int, digesters: Sequence[Digester] | None) -> Batch:
    if digesters is None:
        return Batch(len(draws), draws)
    return Batch(len(draws), None, [digest(draws, begin) for digest in digesters])
