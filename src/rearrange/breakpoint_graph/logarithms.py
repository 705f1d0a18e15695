"""Arithmetic on counts and weights that are too large for floats."""

import math

import numpy as np

from rearrange.arrays import Floats


def log_mean(logs: Floats | list[float]) -> float:
    """The logarithm of the mean of some numbers that are given as logarithms."""
    return float(np.logaddexp.reduce(logs)) - math.log(len(logs))
