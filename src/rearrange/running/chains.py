"""Run several dispersed chains: find the burn-in and thinning, draw, and judge the result.

A pilot looks at the chains at wider and wider gaps until successive looks are nearly independent
and the chains agree. The pilot is the burn-in, and its autocorrelation time sets the thinning.
"""

import math
import time
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from rearrange.arrays import Floats
from rearrange.budget import current
from rearrange.draws import Draws, concatenated
from rearrange.errors import OutOfTime
from rearrange.running.diagnostics import FEWEST_DRAWS, Diagnostics, Mixing, mixing
from rearrange.running.features import features, slowest_choices
from rearrange.running.progress import progress
from rearrange.running.request import Request
from rearrange.running.seeds import Purpose, stream
from rearrange.running.workers import Workers
from rearrange.sampler import AnyChain

BATCH_SECONDS, BATCH_BYTES = 0.25, 2**21

_PILOT_SECONDS, _UNCONVERGED_SECONDS = 40, 15
_LOOK_SECONDS = 2e-5
_TRACED = 2048
_MOST_RHAT = 1.05


class _Stretch(NamedTuple):
    state: Any
    draws: Draws
    features: Floats


def _start(chain: AnyChain, number: int, seed: int) -> _Stretch:
    rng = stream(seed, Purpose.START, number)
    state = chain.start(number, rng)
    draws = chain.collect(chain.observe(state)[None], rng)
    return _Stretch(state, draws, features(draws))


def _stretch(
    chain: AnyChain, state: Any, looks: int, gap: int, traced: bool, *key: Any
) -> _Stretch:
    rng = stream(*key)
    observations = []
    for _ in range(looks):
        state = chain.walk(state, gap, rng)
        observations.append(chain.observe(state))
    draws = chain.collect(np.stack(observations), rng)
    return _Stretch(state, draws, features(draws if traced else draws[:1]))


class Chains:
    """The chains of one run."""

    def __init__(self, chain: AnyChain, request: Request, workers: Workers, shown: bool) -> None:
        self._chain, self._request, self._workers = chain, request, workers
        self._count = request.chains
        starts = [(number, request.seed) for number in range(self._count)]
        self._latest = list(workers.map(_start, chain, starts))
        self._draw_bytes = self._latest[0].draws.nbytes
        self._traces: list[Floats] = []
        self._pilot: Mixing | None = None
        self._pilot_passed, self._time = True, 1.0
        self.hurried = False
        """True if the time limit cut the pilot short."""
        self.burn_in = request.burn_in or 0
        self.thin = request.thin or 1
        if request.thin is None and not chain.unique:
            self._run_pilot(shown)
        elif request.burn_in is None and not chain.unique:
            self.burn_in = self.thin * math.ceil(request.n / self._count / 10)
        if self.burn_in and (request.burn_in or self._pilot is None):
            self._advance(1, self.burn_in, Purpose.PILOT, 0)

    def _advance(self, looks: int, gap: int, *key: int, traced: bool = True) -> Draws:
        """Move every chain on, and give the looks of each chain in turn."""
        tasks = [
            (latest.state, looks, gap, traced, self._request.seed, *key, number)
            for number, latest in enumerate(self._latest)
        ]
        self._latest = list(self._workers.map(_stretch, self._chain, tasks))
        turns = np.arange(self._count * looks).reshape(self._count, looks).T.ravel()
        draws = concatenated([latest.draws for latest in self._latest])[turns]
        self._draw_bytes = max(self._draw_bytes, draws.nbytes // len(draws))
        return draws

    @property
    def _latest_traces(self) -> Floats:
        return np.stack([latest.features for latest in self._latest])

    def _run_pilot(self, shown: bool) -> None:
        chain, budget, started = self._chain, current(), [each.state for each in self._latest]
        if self._request.burn_in is not None:  # The pilot must not count as burn-in.
            import copy

            started = copy.deepcopy(started)
        gap, steps, began = max(1, chain.sweep // 4), 0, time.time()
        allowed = budget.effort * _PILOT_SECONDS / (chain.cost * self._count)
        self._pilot, self._pilot_passed = Mixing(1.0, math.inf, 0), False
        try:
            with budget.share(0.6).in_force(), progress("Burning in", None, shown) as advance:
                for stage in count(1):
                    looks = int(np.clip(0.25 / (gap * chain.cost), 48, 192))
                    looks = max(16, min(looks, 2**26 // self._draw_bytes, int(allowed / gap)))
                    self._judge_pilot(self._advance(looks, gap, Purpose.PILOT, stage), gap)
                    steps += looks * gap
                    advance(1)
                    lag = self._time / gap
                    agreed = self._pilot.rhat <= _MOST_RHAT + 2 / looks
                    self._pilot_passed = stage > 1 and agreed and lag <= max(2.5, looks / 24)
                    wider = gap if agreed and lag <= 2.5 else gap * int(np.clip(lag / 3, 2, 4))
                    if (
                        self._pilot_passed
                        or steps + 48 * wider > allowed
                        or gap > 2**20 * chain.sweep
                    ):
                        break
                    gap = wider
        except OutOfTime:
            self.hurried = True
        rounds = math.ceil(self._request.n / self._count)
        # Where steps are cheap, a wide margin makes the draws as good as independent.
        margin = float(np.clip(1e-3 / (self._time * chain.cost), 1.2, 4))
        self.thin = math.ceil(margin * self._time)
        if not self._pilot_passed:
            affordable = allowed * _UNCONVERGED_SECONDS / _PILOT_SECONDS
            if self.hurried:
                affordable = (budget.deadline - time.time()) * steps / (time.time() - began) / 2
            self.thin = max(1, min(self.thin, int(affordable / rounds)))
        if self._request.burn_in is None:
            self.burn_in = steps
        else:
            self._latest = [
                latest._replace(state=state)
                for latest, state in zip(self._latest, started, strict=True)
            ]

    def _judge_pilot(self, draws: Draws, gap: int) -> None:
        choices = slowest_choices(draws, self._count)
        by_chain = choices.reshape(len(draws) // self._count, self._count, -1).swapaxes(0, 1)
        self._pilot = mixing(np.concatenate([self._latest_traces, by_chain], axis=2))
        self._time = gap * len(draws) / self._pilot.ess

    def batches(self) -> Iterator[Draws]:
        """The draws. If time runs out before the first, each chain's latest state stands in."""
        left = self._request.n
        by_time = BATCH_SECONDS / (self.thin * self._chain.cost + _LOOK_SECONDS)
        for number in count():
            most = max(1, int(min(by_time, BATCH_BYTES / self._count / self._draw_bytes)))
            looks = min(most, math.ceil(left / self._count))
            traced = sum(part.shape[1] for part in self._traces) < _TRACED
            try:
                draws = self._advance(looks, self.thin, Purpose.DRAW, number, traced=traced)
            except OutOfTime:
                if number == 0:
                    self.hurried, self._pilot_passed = True, False
                    yield concatenated([latest.draws[-1:] for latest in self._latest])[:left]
                raise
            if traced:
                self._traces.append(self._latest_traces)
            yield draws[:left]
            left -= len(draws)
            if left <= 0:
                return

    @property
    def doubtful(self) -> bool:
        """Whether the pilot already showed that the chains have not converged."""
        return not self._pilot_passed

    def diagnostics(self, drawn: int, names: list[str]) -> Diagnostics:
        """Judge the draws that were made: by themselves if they are enough, or by the pilot."""
        traces = np.concatenate(self._traces or [self._latest_traces[:, :0]], axis=1)[:, :_TRACED]
        kept = traces.shape[0] * traces.shape[1]
        if self._chain.unique:
            ess, rhat, converged = float(drawn), 1.0, True
        elif self._pilot and traces.shape[1] < 48:
            ess = max(1.0, drawn * min(1.0, self.thin / self._time))
            rhat, converged = self._pilot.rhat, self._pilot_passed
        else:
            judged = mixing(traces)
            ess, rhat = max(1.0, judged.ess * drawn / max(kept, 1)), judged.rhat
            enough = judged.ess >= min(100, kept / 4) and traces.shape[1] >= FEWEST_DRAWS
            agreed = rhat <= _MOST_RHAT + 4 / max(1, traces.shape[1])
            converged = self._pilot_passed and enough and agreed
            if self._pilot and not self._pilot_passed:
                ess = min(ess, max(1.0, drawn * self.thin / self._time))
                rhat = max(rhat, self._pilot.rhat)
        return Diagnostics(
            self._count, self.burn_in, self.thin, ess, rhat, converged, tuple(names), traces
        )
