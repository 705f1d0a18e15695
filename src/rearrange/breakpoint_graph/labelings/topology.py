"""The tree as the kernels see it: without a direction, and with the ancestors numbered first.

A *labeling* is an array with a row of partners for each node, leaves included. A *site* is one
extremity at one ancestor.
"""

from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Ints
from rearrange.genomes.tree import Tree


class Karyotype(IntEnum):
    """The chromosomes that an ancestor may have."""

    ANY = 0
    LINEAR = 1
    ONE_CIRCLE = 2


class Topology(NamedTuple):
    """An edge leads from the node that is nearer to node 0, and follows the edge into that."""

    ends: Ints
    """The two nodes of each edge."""
    first: Ints
    """Node `v` has the slots from `first[v]` to before `first[v + 1]`."""
    neighbours: Ints
    """The node at the far end of each slot."""
    edges: Ints
    """The edge of each slot."""
    ancestors: int
    karyotype: int
    hurdles: bool
    """Whether the model's distance may exceed the DCJ distance."""


def unrooted(
    tree: Tree, left_out: Collection[int], karyotype: Karyotype, hurdles: bool
) -> tuple[Topology, Ints]:
    """The topology without some ancestors that have under three neighbours, and for each node of
    the tree its number there. An ancestor that is left out has the number of its first child."""
    inner = [node for node, below in enumerate(tree.children) if below and node not in left_out]
    numbers = np.empty(len(tree), np.int64)
    numbers[[*inner, *tree.leaves]] = np.arange(len(inner) + len(tree.leaves))
    for node in sorted(left_out, reverse=True):
        numbers[node] = numbers[tree.children[node][0]]
    ends = np.sort(numbers[np.array(tree.edges)], axis=1)
    ends = ends[ends[:, 0] != ends[:, 1]]
    ends = ends[np.argsort(ends[:, 1])]
    order = np.argsort(ends.ravel(), kind="stable")
    first = np.searchsorted(ends.ravel()[order], np.arange(len(ends) + 2))
    slots = ends.ravel()[order ^ 1], order // 2
    return Topology(ends, first, *slots, len(inner), int(karyotype), hurdles), numbers
