"""Run several dispersed chains side by side."""

from typing import Any, NamedTuple

import numpy as np

from rearrange.arrays import Floats
from rearrange.engine.mcmc.traces import trace_statistics
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.workers import Workers
from rearrange.interfaces.draws import Draws, concatenated
from rearrange.interfaces.sampler import AnyChain, thinned_draws


class _Stretch(NamedTuple):
    state: Any
    draws: Draws
    traces: Floats


def _start(chain: AnyChain, number: int, seed: int) -> _Stretch:
    rng = stream(seed, Purpose.START, number)
    state = chain.start(number, rng)
    draws = chain.collect(chain.observe(state)[None], rng)
    return _Stretch(state, draws, np.zeros(0))


def _stretch(
    chain: AnyChain, state: Any, rounds: int, thin: int, traced: bool, *key: Any
) -> _Stretch:
    state, draws = thinned_draws(chain, state, [thin] * rounds, stream(*key))
    return _Stretch(state, draws, trace_statistics(draws) if traced else np.zeros(0))


class Chains:
    """Copies of one chain, each with its own state and random numbers."""

    def __init__(self, chain: AnyChain, count: int, seed: int, workers: Workers) -> None:
        self.chain, self.count, self._seed, self._workers = chain, count, seed, workers
        self._latest = list(workers.map(_start, chain, ((n, seed) for n in range(count))))
        self.states = [each.state for each in self._latest]
        self.draw_bytes = self._latest[0].draws.nbytes
        """The most memory per draw that has been seen."""

    def advance(self, rounds: int, thin: int, *key: int, traced: bool = True) -> Draws:
        """Draw `rounds` times from every chain, `thin` steps apart. The chains take turns."""
        tasks = [
            (state, rounds, thin, traced, self._seed, *key, number)
            for number, state in enumerate(self.states)
        ]
        self._latest = list(self._workers.map(_stretch, self.chain, tasks))
        self.states = [each.state for each in self._latest]
        turns = np.arange(self.count * rounds).reshape(self.count, rounds).T.ravel()
        draws = concatenated([each.draws for each in self._latest])[turns]
        self.draw_bytes = max(self.draw_bytes, draws.nbytes // len(draws))
        return draws

    @property
    def traces(self) -> Floats:
        """The trace statistics of the latest draws, with the axes chain, draw and statistic."""
        return np.stack([each.traces for each in self._latest])

    @property
    def last_draws(self) -> Draws:
        """The latest solution of each chain."""
        return concatenated([each.draws[-1:] for each in self._latest])
