"""List the exchanges that keep the score of a labeling or lower it.

Searches favour some exchanges and seldom propose others, such as those between two paths. This
tries every pair of pivots at each ancestor, or a random share of the pairs if they are too many.
"""

import numpy as np

from rearrange.arrays import TELOMERE, Ints, Random
from rearrange.breakpoint_graph.labelings.exchanges import joining, list_pivots, rise_around, write
from rearrange.breakpoint_graph.labelings.relinking import record
from rearrange.breakpoint_graph.labelings.rewriting import (
    EXCESS,
    REFUSED,
    WORK,
    Distance,
    Workspace,
    keep,
    measure,
    rewrite,
    swap,
)
from rearrange.breakpoint_graph.labelings.topology import Topology
from rearrange.breakpoint_graph.labelings.weights import Weights
from rearrange.jit import kernel, wide
from rearrange.kernels import below

_MOST_PAIRS, _MOST_ROWS, _PAIR_WORK = 200_000, 20_000, 25


@kernel
def scan(
    labeling: Ints,
    topology: Topology,
    weights: Weights,
    distance: Distance,
    workspace: Workspace,
    rng: Random,
) -> Ints:
    """A journal of the exchanges, as in `relinking`. The labeling stays as it is."""
    journal, rows, changes = np.empty((_MOST_ROWS + 4, 6), np.int32), wide(0), workspace.changes
    listed, marks = np.empty(labeling.shape[1], np.int64), np.empty(labeling.shape[1], np.bool_)
    measure(labeling, topology, weights, distance, workspace)
    keep(workspace)
    for node in range(topology.ancestors):
        excess = min(workspace.tally[EXCESS], 2)
        size = list_pivots(labeling, topology, node, excess > 0, listed, marks)
        stride = 1 + size * size // (2 * _MOST_PAIRS)
        for one in range(size):
            workspace.tally[WORK] += _PAIR_WORK * (1 + one // stride)
            for other in range(below(stride, rng) - 1, one, stride):
                new = listed[other] if other >= 0 else TELOMERE
                move = joining(labeling, node, listed[one], new)
                if new == move.old or rise_around(labeling, topology, node, move) > excess:
                    continue
                count = write(move, node, changes, wide(0))
                rise = rewrite(labeling, count, wide(0), topology, weights, distance, workspace)
                if rise != REFUSED:
                    rows = record(labeling, changes, count, rise, journal, min(rows, _MOST_ROWS))
                    swap(labeling, changes, count)
    return journal[: min(rows, _MOST_ROWS)]
