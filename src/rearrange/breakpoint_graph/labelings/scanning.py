"""List the exchanges that keep the score of a labeling or lower it.

Searches favour some exchanges and seldom propose others, such as those between two paths. This
tries every pair of pivots at each ancestor, or a random share of the pairs if they are too many.
In a scan that *spreads*, random sets of neighbouring ancestors make each exchange together.
"""

import numpy as np

from rearrange.arrays import TELOMERE, Ints, Random
from rearrange.breakpoint_graph.labelings.exchanges import joining, list_pivots, spread, write_all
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

_MOST_PAIRS, _MOST_WIDE_PAIRS, _MOST_ROWS, _PAIR_WORK = 200_000, 20_000, 20_000, 25


@kernel
def scan(
    labeling: Ints,
    spreads: bool,
    topology: Topology,
    weights: Weights,
    distance: Distance,
    workspace: Workspace,
    rng: Random,
) -> Ints:
    """A journal of the exchanges, as in `relinking`. The labeling stays as it is."""
    journal = np.empty((_MOST_ROWS + 4 * topology.ancestors, 6), np.int32)
    listed, marks = np.empty(labeling.shape[1], np.int64), np.empty(labeling.shape[1], np.bool_)
    members, changes, rows = np.empty((topology.ancestors, 2), np.int64), workspace.changes, wide(0)
    measure(labeling, topology, weights, distance, workspace)
    keep(workspace)
    excess = min(workspace.tally[EXCESS], 2)
    for node in range(topology.ancestors):
        size = list_pivots(labeling, topology, node, spreads or excess > 0, listed, marks)
        stride = 1 + size * size // (2 * (_MOST_WIDE_PAIRS if spreads else _MOST_PAIRS))
        for one in range(size):
            for other in range(below(stride, rng) - 1, one, stride):
                move = joining(
                    labeling, node, listed[one], listed[other] if other >= 0 else TELOMERE
                )
                if move.new == move.old:
                    continue
                chance = 0.5 + 0.6 * rng.random() if spreads else 0.0
                count, rise = spread(labeling, topology, node, move, chance, members, rng)
                workspace.tally[WORK] += _PAIR_WORK * count
                if rise > excess or rows >= _MOST_ROWS:
                    continue
                written = write_all(move, members[:count], changes)
                rise = rewrite(labeling, written, wide(0), topology, weights, distance, workspace)
                if rise != REFUSED:
                    rows = record(labeling, changes, written, rise, journal, rows)
                    swap(labeling, changes, written)
    return journal[:rows]
