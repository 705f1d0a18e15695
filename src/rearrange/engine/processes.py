"""A pool of local processes that survives the death of any of them, at any moment.

The usual pools, loky's included, take all results from one pipe. If a worker is killed halfway
through a result, the other workers keep that pipe open, and the reader waits for good. Here each
worker has a pipe of its own, which closes when it dies.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any


class Processes(ThreadPoolExecutor):
    """Each thread hands its task to an idle process, and waits for the bytes that it returns."""

    def __init__(self, jobs: int, start: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        super().__init__(jobs)
        context = _context()
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._processes = []
        lifeline, self._alive = context.Pipe(duplex=False)
        with lifeline:
            for _ in range(jobs):
                ours, theirs = context.Pipe()
                work = theirs, lifeline, self._alive, start, arguments
                self._processes.append(context.Process(target=_serve, args=work))
                with theirs:
                    self._processes[-1].start()
                self._idle.put(ours)

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        return super().submit(self._relay, task, arguments)

    def _relay(self, task: Callable[..., bytes], arguments: tuple[Any, ...]) -> bytes:
        pipe = self._idle.get()
        try:
            pipe.send((task, arguments))
            return pipe.recv_bytes()
        except (EOFError, OSError):
            raise BrokenExecutor(
                "their processes die. They may be short of memory; try fewer --jobs."
            ) from None
        finally:
            self._idle.put(pipe)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """End the processes at once, whatever they are doing."""
        for process in self._processes:
            process.terminate()
        super().shutdown(cancel_futures=True)
        for process in self._processes:
            process.join()
        self._alive.close()
        while not self._idle.empty():
            self._idle.get().close()


def _context() -> Any:
    """A forked worker has the compiled kernels already, and starts in milliseconds. Where forking
    is unsafe, loky starts it: unlike `spawn`, it does not run the user's script again."""
    if sys.platform == "linux":
        return multiprocessing.get_context("fork")
    from loky.backend import get_context

    return get_context("loky")


def _serve(
    pipe: Connection,
    lifeline: Connection,
    alive: Connection,
    start: Callable[..., None],
    arguments: tuple[Any, ...],
) -> None:
    """Work until the main process ends this one, or dies. Ctrl-C is left to it."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    alive.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
    start(*arguments)
    with suppress(EOFError, OSError):
        while True:
            task, given = pipe.recv()
            pipe.send_bytes(task(*given))
