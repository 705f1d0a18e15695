"""The batches of a run. Their sizes follow from counted work, so one seed gives one output."""

import copy
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rearrange.arrays import Floats
from rearrange.engine.mcmc.chains import Chains
from rearrange.engine.mcmc.checkpoints import restored, saved
from rearrange.engine.mcmc.diagnostics import MOST_RHAT, Diagnostics, mixing
from rearrange.engine.mcmc.warm_up import USUAL_LOOKS, Pilot, run_pilot
from rearrange.engine.request import Request
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.workers import Workers
from rearrange.errors import InputError, OutOfTime
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.sampler import AnyChain, Independent
from rearrange.results.stores import Store
from rearrange.statistics.accumulator import Accumulator, Measured, Measurer

_BATCH_SECONDS, _BATCH_BYTES = 0.25, 2**21
_LOOK_SECONDS = 2e-5
_TRACED = 2048


def fill_independently(
    solutions: Independent,
    request: Request,
    workers: Workers,
    store: Store,
    accumulator: Accumulator | None,
) -> Iterator[int]:
    """Add the batches that the store lacks, and give the size of each.

    A small first batch shows how large a draw is. Workers draw, measure and pack the rest.
    """
    n, seed = request.n, request.seed
    by_time = max(1, int(_BATCH_SECONDS / solutions.cost))
    first = solutions.draw(min(n, by_time, 32), stream(seed, Purpose.DRAW, 0))
    if not isinstance(first, Draws):
        raise InputError(
            f"{type(solutions).__name__}.draw returns {type(first).__name__}, where Draws are "
            "needed. `Draws.of_pair(scenarios)` makes those of a pair."
        )
    pack, stored = store.packer(first), len(store.sizes)
    if accumulator:
        accumulator.add(first)
    if not stored:
        store.add(len(first), pack(first))
        yield len(first)
    size = max(1, min(by_time, _BATCH_BYTES * len(first) // first.nbytes))
    begins = range(len(first), n, size)
    measure = accumulator.measurer() if accumulator else None
    if accumulator and measure:
        for number in range(1, stored):
            draws = store.read(number)
            accumulator.merge(measure(draws, begins[number - 1]), len(draws))
    tasks = (
        (begins[number - 1], min(size, n - begins[number - 1]), seed, number)
        for number in range(max(1, stored), len(begins) + 1)
    )
    for drawn, packed, measured in workers.map(_batch, (solutions, pack, measure), tasks):
        store.add(drawn, packed)
        if accumulator:
            accumulator.merge(measured, drawn)
        yield drawn


def _batch(
    shared: tuple[Independent, Callable[[Draws], Any], Measurer | None],
    begin: int,
    size: int,
    seed: int,
    number: int,
) -> tuple[int, Any, list[Measured]]:
    solutions, pack, measure = shared
    draws = solutions.draw(size, stream(seed, Purpose.DRAW, number))
    return len(draws), pack(draws), measure(draws, begin) if measure else []


class ChainBatches:
    """Burns chains in, draws from them, and judges the draws."""

    def __init__(self, chain: AnyChain, request: Request, workers: Workers) -> None:
        self._request = request
        self._chains = Chains(chain, request.chains, request.seed, workers)
        self._pilot: Pilot | None = None
        self._traces: list[Floats] = []
        self._number = self._drawn = 0
        self._burn_in, self._thin = request.burn_in or 0, request.thin or 1

    def get_ready(self, checkpoint: bytes, is_unique: Callable[[], bool], shown: bool) -> None:
        """Go on from the checkpoint, or else burn in. `is_unique` is asked if nothing moves."""
        if (checkpoint and self._restore(checkpoint)) or self._chains.chain.unique:
            return
        request, chains = self._request, self._chains
        draws_each = math.ceil(request.n / request.chains)
        if request.thin is None:
            starts = None if request.burn_in is None else copy.deepcopy(chains.states)
            self._pilot = run_pilot(chains, draws_each, is_unique, shown)
            self._thin = self._pilot.thin
            if starts is None:
                self._burn_in = self._pilot.steps
                return
            chains.states = starts
        elif request.burn_in is None:
            self._burn_in = max(10 * chains.chain.sweep, self._thin * draws_each // 10)
        if self._burn_in:
            chains.advance(1, self._burn_in, Purpose.PILOT, 0, traced=False)

    def checkpoint(self) -> bytes:
        """What is needed to go on after the latest batch."""
        own = self._pilot, self._traces, self._number, self._drawn, self._burn_in, self._thin
        return saved((self._chains.states, self._chains.draw_bytes, own))

    def _restore(self, checkpoint: bytes) -> bool:
        if (found := restored(checkpoint, like=(self._chains.states, Pilot))) is None:
            return False
        self._chains.states, self._chains.draw_bytes, own = found
        self._pilot, self._traces, self._number, self._drawn, self._burn_in, self._thin = own
        return True

    @property
    def hurried(self) -> bool:
        """Whether the time limit changed the draws, and not only their number."""
        return bool(self._pilot and self._pilot.hurried)

    @property
    def doubtful(self) -> bool:
        """Whether the pilot showed that the chains have not converged."""
        return bool(self._pilot and not self._pilot.passed)

    def fill(self, store: Store, accumulator: Accumulator | None) -> Iterator[int]:
        """Add the batches that the store lacks, and give the size of each."""
        if accumulator:
            for draws in store:
                accumulator.add(draws)
        pack = None
        for draws in self.batches(len(store.sizes)):
            pack = pack or store.packer(draws)
            store.add(len(draws), pack(draws))
            store.keep_checkpoint(self.checkpoint)
            if accumulator:
                accumulator.add(draws)
            yield len(draws)

    def batches(self, stored: int) -> Iterator[Draws]:
        """The batches from number `stored` on. If time runs out before the first, each chain's
        latest solution stands in for it."""
        chains, n = self._chains, self._request.n
        by_time = _BATCH_SECONDS / (self._thin * chains.chain.cost + _LOOK_SECONDS)
        while self._drawn < n:
            most = max(1, int(min(by_time, _BATCH_BYTES / chains.count / chains.draw_bytes)))
            looks = min(most, math.ceil((n - self._drawn) / chains.count))
            traced = sum(part.shape[1] for part in self._traces) < _TRACED
            try:
                draws = chains.advance(looks, self._thin, Purpose.DRAW, self._number, traced=traced)
            except OutOfTime:
                if self._number == stored == 0:
                    self._pilot = Pilot(False, True, self._burn_in, self._thin, math.inf, math.inf)
                    yield chains.last_looks[:n]
                raise
            self._traces += [chains.traces] if traced else []
            draws = draws[: n - self._drawn]
            self._number, self._drawn = self._number + 1, self._drawn + len(draws)
            if self._number > stored:
                yield draws

    def diagnostics(self, drawn: int, names: list[str]) -> Diagnostics:
        """Judge the draws that were made: by themselves if they are enough, and by the pilot."""
        count, pilot = self._chains.count, self._pilot
        traces = np.concatenate([np.zeros((count, 0, len(names))), *self._traces], 1)[:, :_TRACED]
        looks = traces.shape[1]
        ess, rhat, converged = float(drawn), 1.0, not self.doubtful
        if pilot and (looks < USUAL_LOOKS or not pilot.passed):
            ess, rhat = drawn * min(1.0, self._thin / pilot.time), pilot.rhat
        unique = self._chains.chain.unique or (pilot and pilot.unique)
        if not unique and (looks >= USUAL_LOOKS or not pilot):
            judged = mixing(traces)
            ess = min(ess, judged.ess * drawn / max(1, count * looks))
            rhat = max(rhat, judged.rhat)
            converged &= judged.rhat <= MOST_RHAT + 4 / max(1, looks)
            converged &= judged.ess >= min(100, count * looks / 4)
        return Diagnostics(
            count, self._burn_in, self._thin, max(1.0, ess), rhat, converged, tuple(names), traces
        )
