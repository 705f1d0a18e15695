"""Run tasks here, on local cores or on any executor, and give their results in order.

A task is a pure function of its arguments, so it can run anywhere, and again if a worker is lost.
"""

import threading
import time
import traceback
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from typing import Any, Self, TypeVar

from rearrange.errors import InputError, RearrangeError
from rearrange.interfaces.budget import Budget, current

Result = TypeVar("Result")

_WORTH_A_POOL = 0.3
"""Seconds of work done here before local workers start. It also compiles the kernels once."""

_RESTARTS = 3

_held = threading.local()


class Workers:
    """Where tasks run. Use it as a context manager."""

    def __init__(self, jobs: int = 1, executor: Executor | None = None) -> None:
        if not isinstance(jobs, int) or not 1 <= jobs <= 1024:
            raise InputError(f"--jobs must be from 1 to 1,024, not {jobs!r}.")
        self._jobs, self._executor = jobs, executor
        self._in_flight = 2 * jobs if executor is None or jobs > 1 else 16
        self._spent = 0.0
        self._shared: object = None
        self._parcel: tuple[str, bytes | None] | None = None
        self._pool: Executor | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._release()

    def map(
        self, task: Callable[..., Result], shared: object, arguments: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """`task(shared, *each)` for each tuple of arguments, under the current budget."""
        if shared is not self._shared:
            self._release()
            self._shared = shared
        waiting = iter(arguments)
        while self._executor is None and (self._jobs == 1 or self._spent < _WORTH_A_POOL):
            if (each := next(waiting, None)) is None:
                return
            current().check()
            began = time.monotonic()
            result = task(shared, *each)
            self._spent += time.monotonic() - began
            yield result
        for _ in range(_RESTARTS):
            sent: deque[tuple[Any, ...]] = deque()
            try:
                yield from self._elsewhere(task, waiting, sent)
            except BrokenExecutor as error:
                self._release()
                cause = str(error)
                waiting = chain(sent, waiting)
            else:
                return
        raise RearrangeError(f"Workers keep being lost: {cause}")

    def _elsewhere(
        self,
        task: Callable[..., Result],
        waiting: Iterator[tuple[Any, ...]],
        sent: deque[tuple[Any, ...]],
    ) -> Iterator[Result]:
        import cloudpickle

        futures: deque[Future[bytes]] = deque()
        try:
            while True:
                for each in islice(waiting, self._in_flight - len(futures)):
                    sent.append(each)
                    executor, parcel = self._open()
                    call = cloudpickle.dumps((task, each, current()))
                    with _as_loss():
                        futures.append(executor.submit(_perform, *parcel, call))
                if not futures:
                    return
                result = _awaited(futures[0])
                futures.popleft()
                sent.popleft()
                yield result
        finally:
            for future in futures:
                future.cancel()

    def _open(self) -> tuple[Executor, tuple[str, bytes | None]]:
        """The executor, and what a task needs to find the shared value there."""
        import cloudpickle

        if self._parcel is None:
            key, payload = uuid.uuid4().hex, cloudpickle.dumps(self._shared)
            self._parcel = key, None if self._executor is None else payload
            self._pool = self._executor or self._stack.enter_context(
                _local_pool(self._jobs, key, payload)
            )
        assert self._pool is not None
        return self._pool, self._parcel

    def _release(self) -> None:
        self._stack.close()
        self._parcel = self._pool = None


@contextmanager
def running(
    max_time: float | None, effort: float, jobs: int, executor: Executor | None
) -> Iterator[Workers]:
    """Put a run's budget in force, and give its workers."""
    with Budget.starting_now(max_time, effort).in_force(), Workers(jobs, executor) as workers:
        yield workers


def apart(task: Callable[..., Result], shared: object, *arguments: Any) -> Result:
    """`task(shared, *arguments)` in a process of its own, which ends at the time limit. Raises
    `BrokenExecutor` if the process dies."""
    import cloudpickle

    key, call = uuid.uuid4().hex, cloudpickle.dumps((task, arguments, current()))
    with _local_pool(1, key, cloudpickle.dumps(shared)) as pool:
        result: Result = _awaited(pool.submit(_perform, key, None, call))
    return result


def _awaited(future: Future[bytes]) -> Any:
    """What a task returned. What it raised is raised here."""
    import cloudpickle

    while not future.done():
        current().check()
        with suppress(TimeoutError, CancelledError):
            future.exception(timeout=0.2)
    with _as_loss():
        answer = future.result()
    result, error = cloudpickle.loads(answer)
    if error is not None:
        raise error
    return result


@contextmanager
def _as_loss() -> Iterator[None]:
    """A task's own errors come back as values. So whatever an executor raises is its failure."""
    try:
        yield
    except (BrokenExecutor, RearrangeError):
        raise
    except Exception as error:
        raise BrokenExecutor(f"{type(error).__name__}: {error}") from None


def _hold(key: str, payload: bytes | None) -> None:
    import cloudpickle

    if getattr(_held, "key", None) != key:
        _held.shared = cloudpickle.loads(payload)
        _held.key = key


def _perform(key: str, payload: bytes | None, call: bytes) -> bytes:
    import cloudpickle

    budget: Budget
    try:
        _hold(key, payload)
        task, arguments, budget = cloudpickle.loads(call)
        with budget.in_force():
            budget.check()
            return bytes(cloudpickle.dumps((task(_held.shared, *arguments), None)))
    except Exception as error:
        error.add_note("In a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        return bytes(cloudpickle.dumps((None, error)))


def _local_pool(jobs: int, key: str, payload: bytes) -> Executor:
    from rearrange.engine.processes import Processes

    return Processes(jobs, _hold, (key, payload))
