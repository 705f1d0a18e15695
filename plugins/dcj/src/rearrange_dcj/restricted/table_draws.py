"""Uniform restricted scenarios from a finished table, as operations with times."""

import numpy as np

from rearrange.kernels import internal, kernel
from rearrange.plugin import TELOMERE, Floats, Ints, Random
from rearrange_dcj.restricted.table import ONE_PART, SEVERAL_PARTS, PackedTable


@kernel
def draw_events(
    table: PackedTable,
    roots: Ints,
    first_names: Ints,
    names: Ints,
    spans: Floats,
    operations: Ints,
    times: Floats,
    rng: Random,
) -> None:
    """Fill in one scenario for each span of time. An operation's time is minus the time left.

    Each part has its state in `roots`, and the real names of its extremities in `names`.
    """
    forms, volumes, firsts, onward, steps = table
    waiting, spare = np.empty(times.shape[1] + 1, np.int64), np.empty(times.shape[1] + 1)
    known, drawn = steps.reshape(-1, 8), operations.reshape(len(spans), times.shape[1], 8)
    for draw, span in enumerate(spans):
        done = 0
        for part, root in enumerate(roots):
            waiting[0], spare[0], top = root, span, 1
            while top:
                top -= 1
                state, left = waiting[top], spare[top]
                following = onward[firsts[state] : firsts[state + 1]]
                if forms[state] == SEVERAL_PARTS:
                    for other in following:
                        waiting[top], spare[top], top = other, left, top + 1
                    continue
                if forms[state] == ONE_PART:
                    left *= rng.random() ** (1 / _draw_power(volumes[state], left, rng))
                left = np.nextafter(left, 0.0)  # A ring returns just after it is made.
                edge = firsts[state] + _draw_onward(volumes, following, left, rng)
                for place, end in enumerate(known[edge]):
                    drawn[draw, done, place] = (
                        names[first_names[part] + end] if end >= 0 else TELOMERE
                    )
                times[draw, done], done = -left, done + 1
                waiting[top], spare[top], top = onward[edge], left, top + 1


@internal
def _volume(coefficients: Floats, time: float) -> float:
    value = 0.0
    for power in range(len(coefficients) - 1, -1, -1):
        value = value * time + coefficients[power]
    return value


@internal
def _draw_power(coefficients: Floats, time: float, rng: Random) -> int:
    """A number of events, in proportion to its term of the volume."""
    share, chosen, raised = rng.random() * _volume(coefficients, time), 1, 1.0
    for power, coefficient in enumerate(coefficients):
        if share >= 0 and coefficient > 0:
            chosen, share = power, share - coefficient * raised
        raised *= time
    return chosen


@internal
def _draw_onward(volumes: Floats, following: Ints, time: float, rng: Random) -> int:
    """The place of a state among those that follow, in proportion to its volume."""
    if len(following) == 1:
        return 0
    total = 0.0
    for state in following:
        total += _volume(volumes[state], time)
    share, place = rng.random() * total, 0
    while place + 1 < len(following):
        share -= _volume(volumes[following[place]], time)
        if share < 0:
            break
        place += 1
    return place
