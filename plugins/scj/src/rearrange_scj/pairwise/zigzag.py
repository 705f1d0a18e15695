"""How many orders a set of cuts and joins can be made in.

A join waits for the cuts at its two extremities, so the operations of an edge form paths and
cycles in which cuts and joins alternate. A path of m operations has E(m) valid orders, the Euler
zigzag number, and a cycle of 2k has k E(2k - 1) (Miklós, Kiss and Tannier). Components interleave
freely, so the *share* of all orders that is valid is the product of the components' shares.
"""

import math
from collections import Counter
from functools import lru_cache

import numpy as np
from flint import fmpq, fmpz

from rearrange.breakpoint_graph import factorial
from rearrange.plugin import Floats, Ints
from rearrange_scj.connectivity import component_labels, sharing

_ASYMPTOTIC = 40
"""From here on, a path's share is 2 (2 / pi)^(m + 1) to within rounding."""


@lru_cache(maxsize=1024)
def share(size: int, cycle: bool) -> fmpq:
    """The share of the orders of a path or cycle of `size` operations that is valid."""
    if cycle:
        return share(size - 1, False) / 2
    if size % 2 == 0:
        return fmpq(abs(fmpz.euler_number(size)), factorial(size))
    power = fmpz(2) ** (size + 1)
    bernoulli: fmpq = fmpq.bernoulli(size + 1)
    return abs(bernoulli) * fmpq(power * (power - 1), factorial(size + 1))


def log_path_shares(longest: int) -> Floats:
    """The logarithm of the share of a path of each size up to `longest`."""
    logs = math.log(2) + math.log(2 / math.pi) * np.arange(1.0, longest + 2)
    for size in range(min(longest + 1, _ASYMPTOTIC)):
        logs[size] = math.log(float(share(size, False)))
    return logs


def shares(ends: Ints, owners: Ints, count: int) -> list[fmpq]:
    """The share of valid orders for each of `count` sets of operations.

    Operation `i` is in set `owners[i]`, and waits for or holds up the one in the same set with
    which it has an entry of `ends[i]` in common.
    """
    links = sharing((owners[:, None] * (ends.max(initial=0) + 1) + ends).ravel()) // 2
    label = component_labels(len(ends), links)
    first, sizes = np.unique(label, return_counts=True)
    cycles = np.bincount(label[links[:, 0]], minlength=len(ends))[first] == sizes
    result = [fmpq(1)] * count
    shapes = Counter(zip(owners[first].tolist(), sizes.tolist(), cycles.tolist(), strict=True))
    for (owner, size, cycle), copies in shapes.items():
        result[owner] *= share(size, cycle) ** copies
    return result


def whole(share_of_orders: fmpq, *lengths: int) -> int:
    """The number of orders that is such a share of those of edges with these lengths."""
    return int((share_of_orders * math.prod(map(factorial, lengths), start=fmpz(1))).numer())
