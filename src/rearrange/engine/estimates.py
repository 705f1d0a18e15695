"""Turn a method's unbiased estimates of a count into a 95% interval.

A trial raises the effort until single estimates vary little, since the mean of wild estimates is
usually far too low. Fresh estimates, as many as the trial says are needed, then give the mean and
Student's interval on its logarithm.
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Floats
from rearrange.engine.progress import progress
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.workers import Workers
from rearrange.errors import OutOfTime
from rearrange.interfaces.budget import current
from rearrange.interfaces.sampler import Solutions

_TRIAL, _FEWEST, _MOST = 8, 16, 20_000
_TAME, _WILD = 0.6, 1.2
"""Spreads of single estimates: what the trial aims for, and where the interval is in doubt."""

_NARROWEST = 1e-5
"""Estimates that nearly all agree say little about the rare ones that differ."""


class Estimate(NamedTuple):
    """In natural logarithms."""

    value: float
    low: float
    high: float
    sound: bool
    finished: bool


def estimate_count(
    solutions: Solutions, precision: float, seed: int, workers: Workers, shown: bool
) -> Estimate:
    """Estimate the count, to a relative standard error of `precision` if the budget allows."""
    assert solutions.estimate_cost is not None
    unit, budget = solutions.estimate_cost, current()

    def repeat(effort: int, times: int, stage: int) -> Floats:
        size = max(1, int(costs.ESTIMATE_TASK / (unit * effort)))
        tasks = (
            (effort, min(size, times - done), seed, stage, done) for done in range(0, times, size)
        )
        found: list[float] = []
        with progress("Estimating", times, shown) as advance, suppress(OutOfTime):
            for part in workers.map(_estimates, solutions, tasks):
                found += part
                advance(len(part))
        return np.array(found)

    most_effort = max(1, int(budget.effort * costs.TAMING_BUDGET / (unit * (_FEWEST + _TRIAL))))
    effort, stage = 1, 1
    trial: Floats = np.zeros(0)
    while True:
        times = int(np.clip(costs.ESTIMATE_TASK / (unit * effort), _TRIAL, 200))
        latest = repeat(effort, times, stage)
        trial = latest if len(latest) >= min(times, max(2, len(trial))) else trial
        if budget.expired or _spread(trial) <= _TAME or effort >= most_effort:
            break
        effort = min(most_effort, int(effort * np.clip(1.5 * (_spread(trial) / _TAME) ** 2, 2, 8)))
        stage += 1
    each = unit * effort
    needed = min(
        1.3 * (_spread(trial) / precision) ** 2, budget.effort * costs.PRECISION_BUDGET / each
    )
    times = int(np.clip(max(needed, min(400, 2 * costs.ESTIMATE_TASK / each)), _FEWEST, _MOST))
    final = repeat(effort, times, 0)
    logs = final if len(final) >= min(_TRIAL, len(trial)) else trial
    if len(logs) < 2 or np.isneginf(logs).all():
        budget.check()
        return Estimate(-math.inf, -math.inf, math.inf, False, True)
    return _summary(logs, finished=len(final) == times)


def _estimates(solutions: Solutions, effort: int, times: int, seed: int, *task: int) -> list[float]:
    rng = stream(seed, Purpose.ESTIMATE, *task)
    found = []
    for _ in range(times):
        current().check()
        found.append(float(solutions.estimate(effort, rng)))
    return found


def _spread(logs: Floats) -> float:
    """The larger of the coefficient of variation and the standard deviation of the logarithms."""
    finite = logs[np.isfinite(logs)]
    if len(finite) < 2:
        return 10.0
    scaled = np.exp(logs - finite.max())
    return float(max(scaled.std(ddof=1) / scaled.mean(), finite.std(ddof=1)))


def _summary(logs: Floats, finished: bool) -> Estimate:
    from scipy.special import stdtrit

    scaled = np.exp(logs - logs.max())
    value = float(logs.max() + math.log(scaled.mean()))
    quantile, n = float(stdtrit(len(logs) - 1, 0.975)), len(logs)
    error = float(scaled.std(ddof=1) / scaled.mean()) / math.sqrt(n)
    reach = max(quantile * error, _NARROWEST)
    low, high = value - reach, value + reach
    finite = logs[np.isfinite(logs)]
    variance = float(finite.var(ddof=1)) if len(finite) > 1 else math.inf
    sound = error <= 0.3 and n >= _TRIAL and (variance <= _WILD**2 or n >= 100 * error * n**0.5)
    if not sound and math.isfinite(variance):
        # The largest estimates are probably unseen. Reach up to Cox's bound for a lognormal mean.
        cox = math.sqrt(variance / n + variance**2 / (2 * (n - 1)))
        high = max(high, float(finite.mean()) + variance / 2 + quantile * cox)
    return Estimate(value, low, high, sound, finished)
