"""How many shortest DCJ scenarios sort the cycles of an adjacency graph.

A cycle with d + 1 adjacencies of each genome is at distance d. Its scenarios are the shortest ways
to write a cyclic permutation as a product of transpositions, and there are (d + 1)^(d - 1) of those
(Dénes; Ouangraoua and Bergeron). Cycles interleave freely, so with u(d) = (d + 1)^(d - 1) / d!, a
graph at distance D has D! times the product of u over its cycles.
"""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from flint import fmpz

from rearrange.arrays import Floats, Ints
from rearrange.breakpoint_graph.interleaving import interleaved


def cycle_scenarios(distance: int) -> fmpz:
    """The number of scenarios of one cycle, which is d! u(d)."""
    return fmpz(distance + 1) ** max(distance - 1, 0)


def interleaved_scenarios(distances: Iterable[int]) -> fmpz:
    """The number of scenarios of cycles at these distances."""
    return interleaved((d, cycle_scenarios(d), copies) for d, copies in Counter(distances).items())


def log_u(distances: Ints) -> Floats:
    """The natural logarithm of u at each distance. For a table, pass `np.arange(size)`."""
    log_factorials = [math.lgamma(distance + 1) for distance in distances.ravel().tolist()]
    logs: Floats = (distances - 1) * np.log1p(distances.astype(float))
    logs -= np.reshape(log_factorials, distances.shape)
    return logs


def log_interleaved_scenarios(distances: Ints) -> float:
    """The natural logarithm of `interleaved_scenarios`."""
    return math.lgamma(distances.sum() + 1) + float(log_u(distances).sum())
