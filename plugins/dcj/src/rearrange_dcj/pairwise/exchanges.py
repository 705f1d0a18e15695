"""How many scenarios a joining and a cutting path gain by exchanging ends.

Let their distances be i and j, with m = i + j and n = m + 1. Laid end to end, in either direction,
they make one ring of n slots, which has n^(m - 1) scenarios. In some, the two caps meet: the
joining path closes before the cutting path opens, and the paths never mix. All others exchange
ends, and each scenario that does so belongs to one direction. So they number 2 (n^(m - 1) - N),
where N counts the scenarios of the two separate paths that close before they open.

Give each operation a uniform time in [0, 1]. In the labelled tree of a scenario, closing is the
last edge at one vertex and opening the first, and the degree of a vertex is binomial. So

    P(closed by t) = t ((i + t) / (i + 1))^(i - 1)
    P(unopened at t) = (1 - t) ((j + 1 - t) / (j + 1))^(j - 1)

and N is an integral of a polynomial: a binomial tail, exactly, or a short quadrature in floats.
The *gain* is the ratio of the exchanging scenarios to those of the separate paths.
"""

from functools import lru_cache

import numpy as np
from flint import fmpq, fmpz

from rearrange.breakpoint_graph import interleaved_scenarios, log_u
from rearrange.plugin import Floats, Ints

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)


def gains(first: Ints, second: Ints) -> Floats:
    """The gain for each distance in `first` with each in `second`. It is symmetric."""
    i, j, t = first[:, None], second[:, None], (_NODES + 1) / 2
    closed = t * np.exp((i - 1) * np.log1p((t - 1) / (i + 1)))
    opening = j * (2 - t) / (j + 1) * np.exp((j - 2) * np.log1p(-t / (j + 1)))
    merged = np.exp(log_u(i + j.T) - log_u(i) - log_u(j.T))
    table: Floats = 2 * merged - (closed * _WEIGHTS) @ opening.T
    return table


@lru_cache(maxsize=4096)
def exact_gain(i: int, j: int) -> fmpq:
    """The gain as a fraction."""
    return fmpq(exchanging_scenarios(i, j), interleaved_scenarios((i, j)))


def exchanging_scenarios(i: int, j: int) -> fmpz:
    """The number of scenarios of the two paths in which they exchange ends."""
    i, j = max(i, j), min(i, j)
    n = fmpz(i + j + 1)
    return 2 * (n ** (i + j - 1) - (_primitive(i, j, i + 1) - _primitive(i, j, i)) // n**2)


def _primitive(i: int, j: int, x: int) -> fmpz:
    """n^2 times a primitive of the integrand of N, at t = x - i.

    It is written in the terms b(k) = C(m, k) x^k (n - x)^(m - k), for k from i to m.
    """
    m, rest = i + j, i + j + 1 - x
    term = fmpz.bin_uiui(m, i) * fmpz(x) ** i * fmpz(rest) ** j
    next_term = term * (j * x) // ((i + 1) * rest)
    _, denominator, numerator = _tail(i, m, m, x, rest)
    tail = term * numerator // denominator
    return (1 - m) * tail + (i + 1) * (j + 1) * next_term - j * (i + 2) * term


def _tail(low: int, high: int, m: int, x: int, rest: int) -> tuple[fmpz, fmpz, fmpz]:
    """By binary splitting: (p, q, s) such that b(high) / b(low) is p / q, and the sum of
    b(k) / b(low) over low < k <= high is s / q."""
    if high - low == 1:
        rise = fmpz((m - low) * x)
        return rise, fmpz(high * rest), rise
    middle = (low + high) // 2
    p1, q1, s1 = _tail(low, middle, m, x, rest)
    p2, q2, s2 = _tail(middle, high, m, x, rest)
    return p1 * p2, q1 * q2, s1 * q2 + p1 * s2
