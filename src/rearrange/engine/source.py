"""What the driver asks of a way to draw. Batch sizes follow counted work, never the clock."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from rearrange.interfaces.draws import Draws
from rearrange.results.outcome import Diagnostics
from rearrange.results.stores import Store

BATCH_BYTES = 2**21

Digester = Callable[[Draws, int], Any]
"""Reduces a batch, given the number of its first draw, to what one sink needs of it. It has no
state that changes, so it runs wherever the batch is drawn."""

Digesters = Callable[[], Sequence[Digester]]
"""Asked once the first batch has been taken."""


class Batch(NamedTuple):
    """Some draws, or only their digests."""

    size: int
    draws: Draws | None
    digests: Sequence[Any] = ()


class Source(Protocol):
    """Prepared solutions, ready to give the batches of one request."""

    @property
    def chains(self) -> int | None:
        """Draw `i` comes from chain `i % chains`. None for independent draws."""

    @property
    def hurried(self) -> bool:
        """Whether the time limit changed the draws, and not only their number."""

    @property
    def doubtful(self) -> bool:
        """Whether the warm-up showed that the draws will not follow the target."""

    def batches(self, stored: Store, digesters: Digesters | None) -> Iterator[Batch]:
        """The batches that are stored, and then the rest. It may end with `OutOfTime`."""

    def checkpoint(self) -> bytes | None:
        """What is needed, beside the stored batches, to go on after the latest."""

    def diagnostics(self, drawn: int) -> Diagnostics | None:
        """How the draws so far have mixed."""
