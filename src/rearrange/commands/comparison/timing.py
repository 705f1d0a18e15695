"""Draw from a prepared sampler for a given time, on a clock that stops while numba compiles."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import NamedTuple

from attrs import evolve

from rearrange import clock
from rearrange.engine.mcmc.chains import Chains
from rearrange.engine.mcmc.warm_up import Pilot, run_pilot
from rearrange.engine.request import DEFAULT_CHAINS
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.workers import Workers
from rearrange.errors import OutOfTime
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws, concatenated
from rearrange.interfaces.sampler import AnyChain, Independent

LEAST_SECONDS, _ENOUGH = 0.5, 1024
"""A shorter time is stretched to this, if it gave too few draws to judge."""

_BATCHES, _KEPT = 8, 20_000
_BATCH_BYTES, _KEPT_BYTES = 2**21, 2**24
_DRAWS_OF_UNCONVERGED = 64


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Put a nearer deadline in force."""
    budget = current()
    with evolve(budget, deadline=min(budget.deadline, clock.now() + seconds)).in_force():
        yield


class Source(NamedTuple):
    """A sampler that is ready to draw."""

    draw: Callable[[int, int], Draws]
    """Given how many rounds and the number of the batch. A round is a draw from each chain."""
    pilot: Pilot | None = None


class Timed(NamedTuple):
    """What a source made in its time."""

    kept: Draws
    """The first draws."""
    draws: int
    seconds: float


def independent_source(solutions: Independent, seed: int) -> Source:
    """Make one draw, so that tables that are built on first use count as set-up."""
    solutions.draw(1, stream(seed, Purpose.PILOT))
    return Source(lambda n, number: solutions.draw(n, stream(seed, Purpose.DRAW, number)))


def chain_source(
    chain: AnyChain, seed: int, seconds: float, is_unique: Callable[[], bool]
) -> Source:
    """Start chains, and find their burn-in and thinning as `sample` does, in a limited time."""
    chains = Chains(chain, DEFAULT_CHAINS, seed, Workers())
    pilot = Pilot(True, False, 0, 1, 1.0, 1.0, unique=True)
    if not chain.unique:
        with within(seconds):
            pilot = run_pilot(chains, _DRAWS_OF_UNCONVERGED, is_unique, shown=False)
    return Source(lambda n, k: chains.advance(n, pilot.thin, Purpose.DRAW, k, traced=False), pilot)


def timed(source: Source, seconds: float) -> Timed:
    """Draw in growing batches until the time is spent."""
    kept: list[Draws] = []
    rounds, draws, spent, room = 1, 0, 0.0, _KEPT_BYTES
    with suppress(OutOfTime):
        for number in count():
            current().check()
            began = clock.now()
            batch = source.draw(rounds, number)
            took = max(clock.now() - began, 1e-9)
            if draws < _KEPT and room > 0:
                kept.append(batch)
                room -= batch.nbytes
            draws, spent = draws + len(batch), spent + took
            if spent >= seconds and (draws >= _ENOUGH or spent >= LEAST_SECONDS):
                break
            aim = seconds / _BATCHES
            rounds = math.ceil(rounds * min(4, aim / took, _BATCH_BYTES / batch.nbytes))
    if not kept:
        raise OutOfTime("There was no time for a draw.")
    return Timed(concatenated(kept)[:_KEPT], draws, spent)
