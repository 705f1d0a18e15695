"""Weigh a window with many bridges at once.

The guide cannot see which operations will be allowed, so a long bridge's weight varies too much for
it to be accepted. Particles go through the window side by side, and are resampled by how many of
the guide's operations they really had. The mean weight stands in for that of one bridge. The old
scenario is weighed as one of as many particles (conditional sequential Monte Carlo).
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior.bridge import Window, Workspace, bridge
from rearrange.breakpoint_graph.posterior.guide import Guide
from rearrange.breakpoint_graph.posterior.karyotype import Rates
from rearrange.jit import borrowing, internal

MOST_PARTICLES = 12
_STAGE, _LAST_STAGE = 0.78, 3.0
"""Each stage leaves this share of the time, down to this duration."""


class Particles(NamedTuple):
    """The first axis has one generation and the next."""

    genomes: Ints
    steps: Ints
    lengths: Ints
    unseen: Floats
    """The logarithm of the part of each weight that resampling has not yet looked at."""
    logs: Floats
    """The rest, since the last resampling."""

    @classmethod
    def empty(cls, extremities: int, room: int) -> "Particles":
        """With room for so many operations each."""
        shape = 2, MOST_PARTICLES
        genomes, steps = (
            np.empty((*shape, *rest), np.int64) for rest in ((extremities,), (room, 4))
        )
        return cls(genomes, steps, np.empty(shape, np.int64), np.empty(shape), np.empty(shape[1]))


@borrowing
def weigh(
    work: Workspace,
    particles: Particles,
    count: int,
    window: Window,
    rates: Rates,
    guide: Guide,
    fresh: bool,
    out: Ints,
    rng: Random,
) -> tuple[float, int, int]:
    """The logarithm of the mean weight of `count` bridges, the length of the one that is written
    to `out`, and the work done. Unless all are `fresh`, the first is the window's own scenario."""
    genomes, paths, lengths, unseen, logs = particles
    steps, times, logs = window.steps, window.times, logs[:count]
    for particle in range(count):
        lengths[0, particle], unseen[0, particle], logs[particle] = 0, 0.0, 0.0
    now, first, spent, left, log_scale = 0, 0, 0, window.duration, 0.0
    while left > 0:
        until = _STAGE * left if count > 1 and left > _LAST_STAGE else 0.0
        for particle in range(count):
            if logs[particle] == -math.inf:
                continue
            start = window.start if left == window.duration else genomes[now, particle]
            stage = Window(
                start, window.goal, steps[first:], times[first:], left, window[5], window[6]
            )
            into = paths[now, particle, lengths[now, particle] : len(out)]
            log_weight, seen, length, cost = bridge(
                work, stage, until, rates, guide, fresh or particle > 0, into, rng
            )
            lengths[now, particle] += length
            spent += cost
            if log_weight == math.inf:
                return log_weight, 0, spent
            if until == 0 or not log_weight > -math.inf:
                seen = log_weight + unseen[now, particle] if log_weight > -math.inf else -math.inf
            logs[particle] += seen
            unseen[now, particle] += log_weight - seen
            for x in range(len(start) * (until > 0)):
                genomes[now, particle, x] = work.karyotype.partners[x]
        while first < len(steps) and times[len(steps)] - times[first] > until:
            first += 1
        left, (log_mean, effective) = until, _moments(logs)
        if log_mean == -math.inf:
            break
        if left > 0 and effective < 0.6 * count:
            _resample(particles, now, count, log_mean, fresh, rng)
            now, log_scale = 1 - now, log_scale + log_mean
    log_mean = _moments(logs)[0]
    chosen = _drawn(logs, log_mean, rng)
    for step in range(lengths[now, chosen] * fresh):
        for end in range(4):
            out[step, end] = paths[now, chosen, step, end]
    return log_scale + log_mean, lengths[now, chosen], spent


@internal
def _moments(logs: Floats) -> tuple[float, float]:
    """The logarithm of the mean weight, and the effective number of particles."""
    top, total, squares = -math.inf, 0.0, 0.0
    for log in logs:
        top = max(top, log)
    if top == -math.inf:
        return top, 0.0
    for log in logs:
        weight = math.exp(log - top)
        total, squares = total + weight, squares + weight * weight
    return top + math.log(total / len(logs)), total * total / squares


@internal
def _drawn(logs: Floats, log_mean: float, rng: Random) -> int:
    left, chosen = rng.random() * len(logs), 0
    for particle in range(len(logs)):
        if left >= 0 and logs[particle] > -math.inf:
            left, chosen = left - math.exp(logs[particle] - log_mean), particle
    return chosen


@internal
def _resample(
    particles: Particles, now: int, count: int, log_mean: float, fresh: bool, rng: Random
) -> None:
    genomes, paths, lengths, unseen, logs = particles
    for child in range(count):
        parent = _drawn(logs[:count], log_mean, rng) if fresh or child else 0
        lengths[1 - now, child], unseen[1 - now, child] = lengths[now, parent], unseen[now, parent]
        for x in range(genomes.shape[2]):
            genomes[1 - now, child, x] = genomes[now, parent, x]
        for step in range(lengths[now, parent]):
            for end in range(4):
                paths[1 - now, child, step, end] = paths[now, parent, step, end]
    for child in range(count):
        logs[child] = 0.0
