"""Batches from Markov chains: warm them up, draw from them in turn, and judge the draws."""

import copy
import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from rearrange import costs
from rearrange.arrays import Floats
from rearrange.engine.counting import has_one_solution
from rearrange.engine.mcmc.chains import Chains
from rearrange.engine.mcmc.checkpoints import restored, saved
from rearrange.engine.mcmc.diagnostics import MOST_RHAT, mixing
from rearrange.engine.mcmc.traces import trace_names
from rearrange.engine.mcmc.warm_up import DRAWS_TO_JUDGE, WarmUp, warm_up
from rearrange.engine.request import Request
from rearrange.engine.seeds import Purpose
from rearrange.engine.source import BATCH_BYTES, Batch, Digesters
from rearrange.engine.workers import Workers
from rearrange.errors import OutOfTime
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import AnyChain
from rearrange.results.outcome import Diagnostics
from rearrange.results.stores import Store

_TRACED = 2048


class ChainSource:
    """A `Source` whose draws come from several chains."""

    def __init__(
        self,
        problem: Problem,
        chain: AnyChain,
        request: Request,
        workers: Workers,
        batch_seconds: float,
    ) -> None:
        self._problem, self._request, self._batch_seconds = problem, request, batch_seconds
        self.chains = request.chains
        self._chains = Chains(chain, request.chains, request.seed, workers)
        self._warmed: WarmUp | None = None
        self._traces: list[Floats] = []
        self._number = self._drawn = 0
        self._burn_in, self._thin = request.burn_in or 0, request.thin or 1

    def start(self, checkpoint: bytes, shown: bool) -> None:
        """Go on from the checkpoint, or else burn in and choose the thinning."""
        if (checkpoint and self._restore(checkpoint)) or self._chains.chain.unique:
            return
        request, chains = self._request, self._chains
        draws_each = math.ceil(request.n / request.chains)
        if request.thin is None:
            starts = None if request.burn_in is None else copy.deepcopy(chains.states)
            self._warmed = warm_up(
                chains, draws_each, partial(has_one_solution, self._problem), shown
            )
            self._thin = self._warmed.thin
            if starts is None:
                self._burn_in = self._warmed.steps
                return
            chains.states = starts
        elif request.burn_in is None:
            self._burn_in = max(10 * chains.chain.sweep, self._thin * draws_each // 10)
        if self._burn_in:
            chains.advance(1, self._burn_in, Purpose.WARM_UP, 0, traced=False)

    def checkpoint(self) -> bytes:
        """What is needed to go on after the latest batch."""
        own = self._warmed, self._traces, self._number, self._drawn, self._burn_in, self._thin
        return saved((self._chains.states, self._chains.draw_bytes, own))

    def _restore(self, checkpoint: bytes) -> bool:
        if (found := restored(checkpoint, like=(self._chains.states, WarmUp))) is None:
            return False
        self._chains.states, self._chains.draw_bytes, own = found
        self._warmed, self._traces, self._number, self._drawn, self._burn_in, self._thin = own
        return True

    @property
    def hurried(self) -> bool:
        """Whether the time limit changed the draws, and not only their number."""
        return bool(self._warmed and self._warmed.hurried)

    @property
    def doubtful(self) -> bool:
        """Whether the warm-up showed that the chains have not converged."""
        return bool(self._warmed and not self._warmed.passed)

    def batches(self, stored: Store, digesters: Digesters | None) -> Iterator[Batch]:
        """If time runs out before the first batch, each chain's latest solution stands in."""
        kept = len(stored.sizes)
        yield from (Batch(len(draws), draws) for draws in stored)
        chains, n = self._chains, self._request.n
        by_time = self._batch_seconds / (self._thin * chains.chain.cost + costs.OBSERVATION)
        while self._drawn < n:
            most = max(1, int(min(by_time, BATCH_BYTES / chains.count / chains.draw_bytes)))
            rounds = min(most, math.ceil((n - self._drawn) / chains.count))
            traced = sum(part.shape[1] for part in self._traces) < _TRACED
            try:
                draws = chains.advance(
                    rounds, self._thin, Purpose.DRAW, self._number, traced=traced
                )
            except OutOfTime:
                if self._number == kept == 0:
                    self._warmed = WarmUp(
                        False, True, self._burn_in, self._thin, math.inf, math.inf
                    )
                    yield Batch(min(n, chains.count), chains.last_draws[:n])
                raise
            self._traces += [chains.traces] if traced else []
            draws = draws[: n - self._drawn]
            self._number, self._drawn = self._number + 1, self._drawn + len(draws)
            if self._number > kept:
                yield Batch(len(draws), draws)

    def diagnostics(self, drawn: int) -> Diagnostics:
        """Judge the draws that were made: by themselves if they are enough, and by the warm-up."""
        count, warmed = self._chains.count, self._warmed
        names = [*trace_names(self._problem), *self._chains.last_draws.parameters]
        traces = np.concatenate([np.zeros((count, 0, len(names))), *self._traces], 1)[:, :_TRACED]
        rounds = traces.shape[1]
        ess, rhat, converged = float(drawn), 1.0, not self.doubtful
        if warmed and (rounds < DRAWS_TO_JUDGE or not warmed.passed):
            ess, rhat = drawn * min(1.0, self._thin / warmed.time), warmed.rhat
        unique = self._chains.chain.unique or (warmed and warmed.unique)
        if not unique and (rounds >= DRAWS_TO_JUDGE or not warmed):
            judged = mixing(traces)
            ess = min(ess, judged.ess * drawn / max(1, count * rounds))
            rhat = max(rhat, judged.rhat)
            converged &= judged.rhat <= MOST_RHAT + 4 / max(1, rounds)
            converged &= judged.ess >= min(100, count * rounds / 4)
        return Diagnostics(
            count, self._burn_in, self._thin, max(1.0, ess), rhat, converged, tuple(names), traces
        )
