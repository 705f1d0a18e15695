"""Weigh a scenario with several endings.

Most of the variance of a bridge's weight comes from its last operations, where few choices are
left and a hurdle may appear. So a proposal tries several endings of one beginning, keeps one in
proportion to its weight, and counts their mean. The old scenario gets as many, its own among them.
This is a multiple-try step (Liu, Liang and Wong).
"""

import math

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.posterior.bridge import Window, Workspace, bridge
from rearrange.breakpoint_graph.posterior.guide import Guide
from rearrange.breakpoint_graph.posterior.karyotype import Rates
from rearrange.jit import internal


@internal
def with_endings(
    work: Workspace,
    window: Window,
    rates: Rates,
    guide: Guide,
    fresh: bool,
    several: bool,
    out: Ints,
    spare: Ints,
    middle: Ints,
    rng: Random,
) -> tuple[float, int, int]:
    """What `bridge` gives for a whole window. The endings cost about as much as the beginning."""
    until = 1.3 * math.sqrt(window.duration) if several and window.duration > 9 else 0.0
    log_weight, length, spent = bridge(work, window, until, rates, guide, fresh, out, rng)
    if until == 0 or math.isinf(log_weight):
        return log_weight, length, spent
    steps, times, first = window.steps, window.times, 0
    while first < len(steps) and times[len(steps)] - times[first] > until:
        first += 1
    for x in range(len(middle)):
        middle[x] = work.karyotype.partners[x]
    ending = Window(middle, window.goal, steps[first:], times[first:], until, window[5], window[6])
    tries, log_total, kept, room = int(until), -math.inf, 0, spare[: len(out) - length]
    for attempt in range(tries):
        log_end, written, cost = bridge(
            work, ending, 0.0, rates, guide, fresh or attempt > 0, room, rng
        )
        log_total, spent = np.logaddexp(log_total, log_end), spent + cost
        if fresh and rng.random() < math.exp(log_end - log_total):
            kept = written
            for step in range(written):
                for end in range(4):
                    out[length + step, end] = room[step, end]
    return log_weight + log_total - math.log(tries), length + kept, spent
