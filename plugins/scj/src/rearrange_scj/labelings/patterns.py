"""Redraw where one adjacency is present, given all the others: the Gibbs step of Miklós and Smith.

The implications among an adjacency's variables form a forest. One pass up counts the optimal
patterns that avoid every rival now present, and one pass down draws one of them uniformly.
"""

from typing import NamedTuple, Self

import numpy as np

from rearrange.kernels import below, borrowing, kernel
from rearrange.plugin import Bools, Floats, Ints, Random
from rearrange_scj.connectivity import packed
from rearrange_scj.labelings.choices import Choices

_NONE = -1
_TINY = 1e-300


class Forest(NamedTuple):
    """Some variables, numbered afresh, in groups that are redrawn together."""

    groups: Ints
    """Where each group begins, and where the last one ends."""
    parent: Ints
    binding: Ints
    """The value that a variable must have when its parent has it."""
    rivals: Ints
    rival_bounds: Ints

    @classmethod
    def of(cls, choices: Choices, parts: list[Ints]) -> Self:
        """Group the variables of each part by adjacency. No clause may leave a part."""
        variables = np.concatenate(parts)
        local = np.full(choices.size, _NONE)
        local[variables] = np.arange(len(variables))
        part = np.repeat(np.arange(len(parts)), [len(members) for members in parts])
        begins = np.diff(choices.adjacency[variables], prepend=-1) | np.diff(part, prepend=-1)
        groups = np.append(np.flatnonzero(begins), len(variables))

        implications, conflicts = (
            local[pairs[local[pairs[:, 0]] != _NONE]]
            for pairs in (choices.implications, choices.conflicts)
        )
        parent, binding = np.full((2, len(variables)), _NONE)
        lower = implications.max(axis=1)
        parent[lower] = implications.min(axis=1)
        binding[lower] = implications[:, 1] == lower
        order, bounds = packed(len(variables), conflicts.ravel())
        return cls(groups, parent, binding, conflicts[:, ::-1].ravel()[order], bounds)


@borrowing
def _weigh(forest: Forest, group: int, bits: Bools, odds: float, ways: Floats) -> None:
    """Fill `ways[v]` with the shares of patterns below `v` that have it 0 and 1, and a scale."""
    begin, end = forest.groups[group], forest.groups[group + 1]
    for v in range(begin, end):
        blocked = False
        for index in range(forest.rival_bounds[v], forest.rival_bounds[v + 1]):
            blocked |= bits[forest.rivals[index]]
        ways[v, 2] = 1.0 if blocked else 1.0 + odds
        ways[v, 0] = 1.0 if blocked else 1.0 / (1.0 + odds)
        ways[v, 1] = 1.0 - ways[v, 0]
    for v in range(end - 1, begin, -1):
        parent, value = forest.parent[v], forest.binding[v]
        if parent != _NONE:
            ways[parent, value] *= ways[v, value]
            total = ways[parent, 0] + ways[parent, 1]
            ways[parent, 0] = max(ways[parent, 0] / total, _TINY)
            ways[parent, 1] /= total
            ways[parent, 2] = max(ways[parent, 2] * total, _TINY)


@borrowing
def _draw(forest: Forest, group: int, bits: Bools, ways: Floats, rng: Random) -> None:
    for v in range(forest.groups[group], forest.groups[group + 1]):
        parent = forest.parent[v]
        if parent != _NONE and bits[parent] == forest.binding[v]:
            bits[v] = bits[parent]
        else:
            bits[v] = rng.random() < ways[v, 1]


@kernel
def redraw(
    forest: Forest, rows: Bools, first: int, among: int, steps: int, odds: float, rng: Random
) -> None:
    """Make some steps on each row of bits, each on one of `among` groups from `first` on.

    A group past the last stands for an adjacency that leaves no choice. `odds` is the weight of a
    1; any other value than 1 serves only to find far-flung starts.
    """
    ways = np.empty((len(forest.parent), 3))
    for row in range(len(rows)):
        bits = rows[row]
        for _ in range(steps):
            group = first + below(among, rng)
            if group < len(forest.groups) - 1:
                _weigh(forest, group, bits, odds, ways)
                _draw(forest, group, bits, ways, rng)


@kernel
def extend(forest: Forest, rows: Bools, group: int, ways: Floats, rng: Random) -> Floats:
    """Redraw one group in each row. The result is the log of how many patterns each could take."""
    logs = np.zeros(len(rows))
    for row in range(len(rows)):
        _weigh(forest, group, rows[row], 1.0, ways)
        _draw(forest, group, rows[row], ways, rng)
        for v in range(forest.groups[group], forest.groups[group + 1]):
            logs[row] += np.log(ways[v, 2])
    return logs
