"""Effective sample size and R-hat, judged by the trace statistic that mixes most slowly."""

import math
import warnings

import numpy as np
from attrs import frozen

from rearrange.arrays import Floats

MOST_RHAT = 1.05
"""The greatest R-hat of converged chains, before an allowance for short runs."""

FEWEST_DRAWS = 8
"""The fewest draws per chain that can be judged."""


@frozen
class Mixing:
    """How well some chains mixed."""

    ess: float
    """The least effective sample size among the trace statistics."""
    rhat: float
    """The greatest R-hat. It is infinite if a chain never moved."""

    @property
    def stuck(self) -> bool:
        """Whether some chain never moved."""
        return math.isinf(self.rhat)


def mixing(traces: Floats) -> Mixing:
    """Judge an array with the axes chain, draw and statistic."""
    from arviz_stats.base import array_stats

    # ArviZ gives a constant series its full length as ESS, so those are dealt with here.
    moves = (traces != traces[:, :1]).any(axis=1)
    if not moves.any(axis=1).all() or traces.shape[1] < FEWEST_DRAWS:
        return Mixing(1.0, math.inf)
    varying = np.flatnonzero((traces != traces[:1, :1]).any(axis=(0, 1)))
    series = np.moveaxis(traces[..., varying], 2, 0)
    if len(traces) == 1:
        half = traces.shape[1] // 2
        series = series[..., : 2 * half].reshape(len(series), 2, half)
    series = series - series.mean(axis=(1, 2), keepdims=True)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        ess = np.nan_to_num(array_stats.ess(series, method="mean"), nan=1.0)
        rhat = np.nan_to_num(array_stats.rhat(series, method="split"), nan=99.0, posinf=99.0)
    total = traces.shape[0] * traces.shape[1]
    return Mixing(float(min(ess.min(), total)), float(rhat.max()))
