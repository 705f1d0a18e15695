"""Take batches from the driver for a given time, on a clock that stops while numba compiles."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from attrs import define, evolve, field

from rearrange import clock
from rearrange.engine.choosing import Choice
from rearrange.engine.driver import Attempt, Driver
from rearrange.engine.request import Request
from rearrange.engine.workers import Workers
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem

LEAST_SECONDS, _ENOUGH = 0.5, 4096
"""A shorter time is stretched to this, if it gave too few draws to judge."""

KEPT, _KEPT_BYTES = 20_000, 2**24
_BATCH_SECONDS = 0.02
_ENDLESS = 10**12


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Put a nearer deadline in force."""
    budget = current()
    with evolve(budget, deadline=min(budget.deadline, clock.now() + seconds)).in_force():
        yield


@define
class Timed:
    """The batches of one attempt. The first counts as set-up, since it waits for the warm-up and
    for tables that are built on first use."""

    attempt: Attempt
    ready: float
    """When the first batch came."""
    kept: list[Draws]
    sizes: list[int] = field(factory=list)
    seconds: list[float] = field(factory=list)

    @property
    def rate_error(self) -> float | None:
        """The relative standard error of the draws per second, from the spread of the batches."""
        if (batches := len(self.sizes)) < 3:
            return None
        sizes, seconds = np.array(self.sizes), np.array(self.seconds)
        residuals = seconds / seconds.sum() - sizes / sizes.sum()
        return math.sqrt(batches * residuals.var(ddof=1))


def timed(problem: Problem, choice: Choice, seed: int, seconds: float, set_up: float) -> Timed:
    """Warm up within `set_up` seconds, and draw for `seconds`. Raises `OutOfTime` with no draw."""
    driver = Driver(problem, Request(_ENDLESS, seed), Workers(), batch_seconds=_BATCH_SECONDS)
    found, room, latest = None, _KEPT_BYTES, clock.now()
    with within(set_up + seconds):
        for attempt, (size, draws, _) in driver.batches(choice):
            assert draws is not None
            if found is None or attempt is not found.attempt:
                found, room = Timed(attempt, clock.now(), [draws]), _KEPT_BYTES
            else:
                found.sizes.append(size)
                found.seconds.append(max(clock.now() - latest, 1e-9))
                if attempt.drawn - size < KEPT and (room := room - draws.nbytes) > 0:
                    found.kept.append(draws)
            spent = sum(found.seconds)
            if spent >= seconds and (attempt.drawn >= _ENOUGH or spent >= LEAST_SECONDS):
                break
            latest = clock.now()
    assert found is not None
    return found
