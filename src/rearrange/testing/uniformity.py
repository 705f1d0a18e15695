"""A test of uniformity whose false-alarm rate holds for any number of draws and solutions.

The statistic is a Bayes factor: the probability of the draws under a mixture of Dirichlet
distributions, over their probability under the uniform one. For independent uniform draws its
mean is exactly 1, so by Markov's inequality it passes 1/p with probability at most p. Unlike the
chi-square test, this needs no least number of draws per solution.

The size of a bias is a factor: half of the solutions are that many times as likely as the others.
"""

import math
from collections.abc import Iterable

import numpy as np

from rearrange.arrays import Ints
from rearrange.errors import InputError

POWER = 0.9
"""A test could have seen a bias if it finds it with this chance."""

_CONCENTRATIONS = 4.0 ** np.arange(-3, 9)


def uniformity(frequencies: Iterable[int], solutions: int) -> float:
    """A p-value for draws being independent and uniform on this many solutions.

    `frequencies` says how often each solution was drawn; those never drawn may be left out.
    For such draws, a value of p or less has a probability of at most p.
    """
    seen = [frequency for frequency in frequencies if frequency]
    if len(seen) > solutions:
        return 0.0
    if not seen:
        raise InputError("There are no draws to test.")
    earlier = np.arange(sum(seen))
    repeats = earlier - np.repeat(np.cumsum(seen) - seen, seen)
    logs = [
        np.log1p(repeats / prior).sum() - np.log1p(earlier * (1 / solutions) / prior).sum()
        for prior in _CONCENTRATIONS
    ]
    return float(np.exp(min(0.0, np.log(len(logs)) - np.logaddexp.reduce(logs))))


def detectable_bias(n: int, solutions: int, level: float) -> float:
    """The least bias that `n` independent draws show at this level.

    The logarithm of each Bayes factor is close to linear in Pearson's statistic, which under a
    bias has a noncentral chi-square distribution.
    """
    from scipy.special import chndtrinc

    if solutions == 1:
        return 1.0
    if solutions > n**2:
        return math.inf
    ratios = n / solutions / _CONCENTRATIONS
    needed = (solutions - 1) * np.log1p(ratios) + 2 * math.log(len(ratios) / level)
    critical = (needed * (1 + ratios) / ratios).min()
    return as_factor(math.sqrt(chndtrinc(critical, solutions - 1, 1 - POWER) / n))


def as_factor(shift: float) -> float:
    """The bias that moves the mean of a statistic by at most so many standard deviations."""
    return (1 + shift) / (1 - shift) if shift < 1 else math.inf


def are_independent(solutions: Ints) -> bool:
    """Whether dependence in a series would shift Pearson's statistic by under half its spread."""
    return inflation(solutions) <= 1 + 0.5 / math.sqrt(len(np.unique(solutions)))


def inflation(solutions: Ints) -> float:
    """The factor by which dependence raises the variance of the frequencies of a series.

    It compares how often a solution recurs soon with how often it does at all, and so is blind to
    whether the solutions are equally likely.
    """
    n, shares = len(solutions), np.bincount(solutions) / len(solutions)
    chance = float(shares @ shares)
    if chance == 1:
        return math.inf
    total = 0.0
    for lag in range(1, n // 8):
        excess = (solutions[lag:] == solutions[:-lag]).mean() - chance
        if excess < 2 * math.sqrt(chance * (1 - chance) / n):
            break
        total += excess
    return 1 + 2 * total / (1 - chance)
