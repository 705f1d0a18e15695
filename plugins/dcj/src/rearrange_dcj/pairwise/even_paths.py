"""The joining and cutting paths of a pair, as the two sides of a matching problem.

A scenario matches each joining path with the cutting path, if any, with which it exchanges ends.
The scenarios with one matching are as many as those without exchanges, times the product of the
matched pairs' gains (Miklós and Tannier). That product is the matching's *weight*. It depends on
distances alone, so the paths of one side with one distance form a class.
"""

import math
from collections import Counter
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from attrs import frozen

from rearrange.kernels import below, internal_inlined
from rearrange.plugin import Floats, Ints, Random
from rearrange_dcj.components import Components
from rearrange_dcj.pairwise.exchanges import gains

UNMATCHED = -1


class Side(NamedTuple):
    """The paths of one side, by class."""

    distances: tuple[int, ...]
    """The distance of each class, ascending."""
    counts: tuple[int, ...]
    """The number of paths in each class."""

    @classmethod
    def of(cls, distances: Ints) -> Self:
        """Group paths at these distances."""
        counts = Counter(sorted(distances.tolist()))
        return cls(tuple(counts), tuple(counts.values()))

    @property
    def size(self) -> int:
        """The number of paths."""
        return sum(self.counts)

    @property
    def states(self) -> int:
        """The number of ways to say how many paths of each class are matched."""
        return math.prod(count + 1 for count in self.counts)

    @property
    def strides(self) -> Ints:
        """What one path of each class adds to the number of a state."""
        return np.cumprod([1, *(count + 1 for count in self.counts[:-1])])

    @property
    def classes(self) -> Ints:
        """The class of each path."""
        return np.repeat(np.arange(len(self.counts)), self.counts)


@frozen(slots=False)
class EvenPaths:
    """The two sides. A matching gives, for each row, its column or `UNMATCHED`."""

    rows: Side
    columns: Side
    """The side with fewer states."""

    @cached_property
    def gains(self) -> Floats:
        """The gain of each class of rows with each class of columns."""
        return gains(np.array(self.rows.distances), np.array(self.columns.distances))


class MatchingProblem(NamedTuple):
    """What the samplers need to know about two genomes."""

    components: Components
    paths: EvenPaths
    rows: Ints
    """The component of each row."""
    columns: Ints
    """The component of each column."""

    @classmethod
    def of(cls, components: Components) -> Self:
        """Find the matching problem of these components."""
        distances = components.distances
        rows, columns = (
            paths[distances[paths].argsort(kind="stable")]
            for paths in (components.joining, components.cutting)
        )
        first, second = Side.of(distances[rows]), Side.of(distances[columns])
        if first.states < second.states:
            return cls(components, EvenPaths(second, first), columns, rows)
        return cls(components, EvenPaths(first, second), rows, columns)


@internal_inlined
def next_state(digits: Ints, counts: Ints) -> int:
    """Step a state's digits to those of the next state. Returns the class whose digit rose."""
    lowest = 0
    while digits[lowest] == counts[lowest]:
        digits[lowest] = 0
        lowest += 1
    digits[lowest] += 1
    return lowest


@internal_inlined
def take(pool: Ints, first: int, free: int, rng: Random) -> int:
    """Draw one of `pool[first : first + free]`, and move it to the end of that range."""
    drawn, last = first + below(free, rng), first + free - 1
    pool[drawn], pool[last] = pool[last], pool[drawn]
    return int(pool[last])
