"""One walk over the breakpoint graph of an edge: its distance, and its number of scenarios if every
cycle and path is sorted alone (see `rearrange.theory.cycles`). The cost is linear."""

import math
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Bools, Floats, Ints
from rearrange.breakpoint_graph.cycles import log_u
from rearrange.kernels import borrowing, borrowing_inlined

LONGEST = 32
"""Paths at a greater distance are tallied with those at this one."""


class Survey(NamedTuple):
    """Room for `survey_edge`."""

    seen: Bools
    log_u: Floats
    even_paths: Ints
    """By distance: the paths with more adjacencies in the first genome, and in the second."""

    @classmethod
    def for_width(cls, width: int) -> "Survey":
        """Room for genomes with so many extremities."""
        paths = np.zeros((2, LONGEST + 1), np.int64)
        return cls(np.zeros(width, np.bool_), log_u(np.arange(width // 2 + 1)), paths)


@borrowing_inlined
def _trace(first: Ints, second: Ints, seen: Bools, at: int) -> tuple[int, int, bool]:
    """From `at`, take adjacencies of the two genomes in turn: how many of each, and whether they
    come full circle."""
    start, length = at, 0
    while True:
        seen[at] = True
        at = first[at]
        if at < 0:
            return length, length, False
        seen[at] = True
        at = second[at]
        if at < 0:
            return length + 1, length, False
        length += 1
        if at == start:
            return length, length, True


@borrowing
def survey_edge(first: Ints, second: Ints, survey: Survey) -> tuple[int, float]:
    """The distance, and the logarithm of the number of scenarios. Tallies the even paths."""
    seen = survey.seen
    for x in range(len(seen)):
        seen[x] = first[x] == second[x]
    survey.even_paths[:] = 0
    total, weight = 0, 0.0
    for x in range(len(seen)):
        if seen[x]:
            continue
        ahead, behind, closed = _trace(first, second, seen, x)
        if closed:
            distance = ahead - 1
        else:
            more_behind, more_ahead, _ = _trace(second, first, seen, x)
            ahead, behind = ahead + more_ahead, behind + more_behind
            distance = max(ahead, behind)
            survey.even_paths[int(ahead < behind), min(distance, LONGEST)] += ahead != behind
        total += distance
        weight += survey.log_u[distance]
    return total, weight + math.lgamma(total + 1)
