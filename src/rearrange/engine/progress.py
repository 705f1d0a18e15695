"""Progress bars on standard error, for work that lasts."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_DELAY = 0.7


@contextmanager
def progress(label: str, total: int | None, shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function that adds finished work. A bar appears on a terminal, after a moment."""
    began, done = time.monotonic(), 0
    show: Callable[[int], None] | None = None

    def advance(amount: int) -> None:
        nonlocal done, show
        done += amount
        if not show and shown and time.monotonic() - began > _DELAY and sys.stderr.isatty():
            show = stack.enter_context(_bar(label, total))
        if show:
            show(done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    # No refreshing thread, since workers are forked; and results go on to standard output.
    with Progress(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True)
