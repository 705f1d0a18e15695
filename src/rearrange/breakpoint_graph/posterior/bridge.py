"""Propose the operations of some extremities during a window, between those that are kept.

Operations have real times, counted down to the end of the window. With the time t left, the next
one comes at the rate A / t + B: A is about the distance to the goal, so that the goal is reached in
time, and B is for detours. One pass gives the importance weight of a new scenario or of the old.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior.components import Components, decompose
from rearrange.breakpoint_graph.posterior.guide import NEUTRAL, Guide, Options, survey
from rearrange.breakpoint_graph.posterior.karyotype import (
    Karyotype,
    Rates,
    irregular,
    kind_of,
    lay_out,
    move_counts,
    perform,
)
from rearrange.breakpoint_graph.posterior.kinds import INTEGRATION
from rearrange.breakpoint_graph.posterior.proposal import (
    choose_between,
    choose_option,
    choose_within,
    encode,
    list_within,
    locate,
)
from rearrange.jit import internal

_URGENCY = 3.0
"""How many times as fast as the kept operations a ring is put back."""


class Workspace(NamedTuple):
    """What `bridge` writes on."""

    karyotype: Karyotype
    graph: Components
    options: Options
    codes: Ints
    colours: Ints
    """By extremity: its label in the goal. The last entry, for a cap, is negative."""

    @classmethod
    def empty(cls, sizes: Ints) -> "Workspace":
        """For blocks of these sizes."""
        ends = 2 * len(sizes)
        codes = np.zeros(2 * ends + 2, np.int64)
        return cls(
            Karyotype.empty(sizes),
            Components.empty(ends),
            Options.empty(ends),
            codes,
            np.full(ends + 1, -2),
        )


class Window(NamedTuple):
    """A stretch of an edge."""

    start: Ints
    goal: Ints
    steps: Ints
    """The operations that it has now."""
    times: Floats
    """When each of them happens, and then when the window closes."""
    duration: float
    freed: Ints
    """By extremity: whether its operations are redrawn."""
    extremities: Ints
    """Those that are freed."""


@internal
def bridge(
    work: Workspace,
    window: Window,
    until: float,
    rates: Rates,
    guide: Guide,
    fresh: bool,
    out: Ints,
    rng: Random,
) -> tuple[float, float, int, int]:
    """Write a scenario for the window to `out`: a `fresh` one, or the one that it has. It stops
    with the time `until` left, and `work` then holds the genome that it has reached.

    Gives the logarithm of its weight over its density as a proposal; the part of that which
    comes from the kinds that were open to it; its length; and the work done.
    At a dead end the weight is 0. The old scenario's is infinite if it is never proposed.
    """
    karyotype, graph, options, codes, colours = work
    steps, freed, end = window.steps, window.freed, window.times[len(window.steps)]
    if guide.coloured:
        lay_out(karyotype, window.goal)
        for x in range(len(freed)):
            colours[x] = karyotype.labels[x]
    lay_out(karyotype, window.start)
    kept = 0
    for step in range(len(steps)):
        kept += not freed[_touched(steps, step)]
    left, log_weight, step, length, spent = window.duration, 0.0, 0, 0, len(freed)
    failed, seen = -math.inf if fresh else math.inf, 0.0
    while True:
        count = decompose(graph, karyotype.partners, window.goal, window.extremities)
        listed, splitting, rest = survey(options, graph, count, guide, left)
        spent += 3 * graph.bounds[count] + listed + 40
        pull = splitting * left
        rest += irregular(karyotype.sums, rates.regular) * _URGENCY * kept / window.duration
        if fresh:
            then = left * rng.random() ** (1 / pull) if pull > 0 else 0.0
            then = max(then, left + math.log(1 - rng.random()) / rest if rest > 0 else 0.0)
        else:
            following = step
            while following < len(steps) and not freed[_touched(steps, following)]:
                following += 1
            then = end - window.times[following]
        then = max(then, until)
        while step < len(steps) and end - window.times[step] > then:
            if not freed[_touched(steps, step)]:
                a, b, c, d = steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]
                weight = perform(karyotype, rates, a, b, c, d)
                if weight == 0 or length == len(out):
                    return failed, 0.0, length, spent
                out[length, 0], out[length, 1], out[length, 2], out[length, 3] = a, b, c, d
                log_weight, length, spent = log_weight + math.log(weight), length + 1, spent + 15
            step += 1
        log_weight += rest * (left - then)
        if then <= 0:
            return failed if pull > 0 else log_weight, seen, length, spent
        log_weight -= pull * math.log(then / left)
        if then == until:
            return log_weight, seen, length, spent
        if then < 0.8 * left:
            listed = survey(options, graph, count, guide, then)[0]
        given = -1, -1, -1
        if not fresh:
            given = locate(
                graph, count, steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]
            )
            step += 1
        encode(codes, graph, count, karyotype, colours)
        row = irregular(karyotype.sums, rates.regular)
        preferences = guide.preferences[row]
        if row:  # Options between components do not look at kinds, and few of their moves are left.
            size = karyotype.sums[0] + karyotype.sums[1] + karyotype.sums[4]
            for option in range(listed):
                options.weights[option] *= 0.01 + move_counts(karyotype.sums)[INTEGRATION] / size**2
        listed = list_within(options, listed, graph, count, codes, preferences)
        option, chance = choose_option(options, listed, graph, count, given, rng)
        if not chance > 0 or length == len(out):
            return failed, 0.0, length, spent
        key = options.keys[option, 0], options.keys[option, 1], options.keys[option, 2]
        if key[2] >= 0:
            sites, within = choose_within(graph, key, codes, preferences, given, rng)
        else:
            sites, within = choose_between(
                options, key, graph, count, codes, preferences, given, rng
            )
        if not within > 0:
            return failed, 0.0, length, spent
        a, b = graph.ends[sites[0], 0], graph.ends[sites[0], 1]
        c, d = graph.ends[sites[1], sites[2]], graph.ends[sites[1], 1 - sites[2]]
        out[length, 0], out[length, 1], out[length, 2], out[length, 3] = a, b, c, d
        expected = preferences[NEUTRAL, kind_of(karyotype, a, b, c, d)]
        weight = perform(karyotype, rates, a, b, c, d) / ((pull / then + rest) * chance)
        log_weight += math.log(weight / within)
        seen += math.log(weight * options.weights[option] / expected)
        left, length = then, length + 1


@internal
def _touched(steps: Ints, step: int) -> int:
    """An extremity of an operation."""
    return int(max(steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]))
