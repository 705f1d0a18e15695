"""Test once whether an estimator of a count is unbiased.

The effort and the number of estimates follow from their spread alone. They then give bounds on
their mean, as a multiple of the true count.

The lower bound assumes nothing, since estimates are never negative: if their mean were at most m,
a bet that stakes a share of its capital on each estimate / m would multiply that by 1/p with
probability at most p (Markov's inequality). No upper bound can assume nothing, as huge estimates
may be too rare to see. It is the larger of Student's bound and Cox's for a lognormal mean, raised
by the share of the estimates that could have gone unseen.
"""

import math

import numpy as np

from rearrange.arrays import Floats
from rearrange.interfaces.budget import current
from rearrange.interfaces.sampler import Solutions
from rearrange.testing.verdicts import FALSE_ALARM, CheckFailed, Verdict

_MOST_EFFORT = 64
_PILOT, _FEWEST, _USUAL = 12, 70, 500
_TAME = 0.8
"""The spread of single estimates that the pilot aims for."""
_PER_VARIANCE = 1_000
"""So many estimates bound the mean to about 20%."""
_ALWAYS_SECONDS, _MOST_SECONDS = 0.1, 20
_STAKES = np.array([0.999, 0.7, 0.4, 0.2, 0.1, 0.03])


def judge_estimates(solutions: Solutions, count: int, seed: int, most: int) -> Verdict:
    """Raises `CheckFailed` if the mean of the estimates is not the count. It takes up to about
    `most` of them."""
    rng, log_count = np.random.default_rng(seed), math.log(count)

    def log_ratios(effort: int, n: int) -> Floats:
        logs = np.empty(n)
        for number in range(n):
            current().check()
            logs[number] = solutions.estimate(effort, rng) - log_count
        if not (logs < np.inf).all():
            raise CheckFailed("An estimate is NaN or infinite.", "Return -inf for a count of 0.")
        return logs

    effort, unit = 1, solutions.estimate_cost or 1e-6
    paid = current().effort * _MOST_SECONDS / unit
    highest = min(_MOST_EFFORT, min(paid, most) / _FEWEST)
    while 4 * effort <= highest and _spread(log_ratios(effort, _PILOT)) > _TAME:
        effort *= 4
    affordable = min(most, paid / effort)
    least = max(_FEWEST, min(_USUAL, _ALWAYS_SECONDS / (effort * unit)))
    logs = log_ratios(effort, _PILOT)
    while len(logs) < min(affordable, max(least, _FEWEST + _PER_VARIANCE * _spread(logs) ** 2)):
        logs = np.append(logs, log_ratios(effort, 1 + len(logs) // 4))
    ratios = np.exp(np.minimum(logs, 300))
    low, high = _lower_bound(ratios), _upper_bound(ratios)
    found = f"{len(logs):,} estimates average {ratios.mean():.3g} times the count"
    if not low <= 1 <= high:
        raise CheckFailed(
            f"{found}, and their true mean is from {low:.3g} to {high:.3g} times it.",
            "Let `estimate` return the natural logarithm of a number whose mean is the count.",
        )
    return Verdict(max(high, 1 / low) if low else math.inf, f"{found}.", count)


def _spread(logs: Floats) -> float:
    if np.isfinite(logs).sum() < 2:
        return 10.0
    scaled = np.exp(logs - logs.max())
    return float(max(scaled.std() / scaled.mean(), logs[np.isfinite(logs)].std()))


def _lower_bound(values: Floats) -> float:
    """The largest mean, on a fine grid, that the bets refute."""
    gains = _STAKES[:, None] * values
    needed = math.log(2 * len(_STAKES) / FALSE_ALARM)
    for mean in values.mean() * np.geomspace(1, 0.01, 460) if values.any() else ():
        if np.logaddexp.reduce(np.log(1 - _STAKES[:, None] + gains / mean).sum(axis=1)) > needed:
            return float(mean)
    return 0.0


def _upper_bound(values: Floats) -> float:
    from scipy.special import stdtrit

    n, logs = len(values), np.log(values[values > 0])
    if len(logs) < _PILOT:
        return math.inf
    quantile, variance = -stdtrit(len(logs) - 1, FALSE_ALARM / 2), logs.var(ddof=1)
    student = values.mean() + quantile * values.std(ddof=1) / math.sqrt(n)
    cox = (
        logs.mean() + variance / 2 + quantile * math.sqrt((variance + variance**2 / 2) / len(logs))
    )
    unseen = -math.log(FALSE_ALARM) / n
    return float(max(student, math.exp(min(cox, 300)) * len(logs) / n) * (1 + unseen))
