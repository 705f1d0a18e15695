"""An executor on a dask.distributed scheduler that never waits in silence."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

from rearrange.errors import InputError, RearrangeError

_CONNECTING_SECONDS = 10
_WAITING_SECONDS = 30.0
"""How long a scheduler may be without a worker: enough for a batch system to start one."""


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on the scheduler, and the number of its workers' threads."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs the extra: pip install '.[cluster]'.") from None
    for name in ("distributed", "distributed.client", "tornado"):  # Each would print tracebacks.
        logging.getLogger(name).handlers = [logging.NullHandler()]
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"The scheduler at {address} cannot be reached: {error}") from None
    with client, _Watched(client, address) as executor:
        yield executor, min(1024, sum(client.nthreads().values()) or 1)


class _Watched(Executor):
    """Dask's executor, which gives up once the scheduler is gone or has long had no worker."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._failure = ""
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        if self._client.status != "running":
            self._failure = self._failure or f"The scheduler at {self._address} was lost."
        if self._failure:
            raise RearrangeError(self._failure)
        future: Future[Any] = self._executor.submit(task, *arguments)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()

    def _watch(self) -> None:
        staffed, told = time.monotonic(), False
        while not self._closed.wait(0.5):
            try:
                has_workers = bool(self._client.nthreads())
            except Exception:  # Dask raises many kinds, depending on when the connection broke.
                self._failure = f"The scheduler at {self._address} was lost."
                break
            if has_workers or not self._pending:
                staffed, told = time.monotonic(), False
            elif time.monotonic() - staffed > _WAITING_SECONDS:
                self._failure = f"No worker has joined the scheduler at {self._address}."
                break
            elif not told:
                told = True
                logging.getLogger("rearrange").warning(
                    "The scheduler at %s has no workers. Waiting %.0f s for one to join.",
                    self._address,
                    _WAITING_SECONDS,
                )
        for future in [*self._pending]:
            future.cancel()
