"""How much a method may spend.

Methods are chosen by counted work, never by the clock, so that a seed gives one result on any
machine. Work is in nominal seconds: a method counts its steps and multiplies by a rough cost.
The clock only ever cuts a run short.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

from attrs import evolve, frozen

from rearrange import clock
from rearrange.errors import InputError, OutOfTime


@frozen
class Budget:
    """Limits for one run."""

    effort: float = 1.0
    """The factor by which every method's own limits on work and memory are multiplied."""
    deadline: float = math.inf
    """When to stop, as `clock.now()`."""
    insist: bool = False
    """True when no other method will be tried, so a method should use its larger limit."""

    @classmethod
    def starting_now(cls, max_time: float | None, effort: float) -> Self:
        """The budget for a run with these options."""
        if max_time is not None and not max_time > 0:
            raise InputError(f"--max-time must be a positive number of seconds, not {max_time}.")
        if not 0 < effort <= 1e6:
            raise InputError(f"--effort must be above 0 and at most a million, not {effort}.")
        return cls(effort, math.inf if max_time is None else clock.now() + max_time)

    def __reduce__(self) -> tuple[object, ...]:
        # Each process's clock lags by its own compiling, so a deadline travels as wall time.
        return _arrived, (self.effort, self.deadline + clock.lag(), self.insist)

    def allows(self, usual: float, insisting: float | None = None) -> int:
        """A method's limit, scaled by the effort."""
        return int(self.effort * (insisting if self.insist and insisting else usual))

    @property
    def expired(self) -> bool:
        """Whether the time limit has passed."""
        return clock.now() >= min(self.deadline, current().deadline)

    def check(self) -> None:
        """Raise `OutOfTime` once the time limit has passed. Call it a few times a second."""
        if self.expired:
            raise OutOfTime("The time limit passed before there was a result.")

    def share(self, part: float) -> Self:
        """This budget with only a part of the time that is left."""
        now = clock.now()
        return evolve(self, deadline=now + part * (self.deadline - now))

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Make this the `current` budget. Its deadline then binds every other budget too."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


def _arrived(effort: float, deadline: float, insist: bool) -> Budget:
    return Budget(effort, deadline - clock.lag(), insist)


_UNLIMITED = Budget()
_current = ContextVar("budget", default=_UNLIMITED)


def current() -> Budget:
    """The budget of the run in progress, for code that is not handed one."""
    return _current.get()
