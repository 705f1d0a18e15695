"""Move one labeling towards another, by every step that does not raise its score.

The sites at which two labelings differ fall into *clusters*, each of which can be taken over alone
and leave valid genomes. Clusters that share no cycle or path on any edge change the DCJ distances
independently. So a labeling can take the better parts of another, and each part that is as good
shows one more choice. This is path relinking, with a partition crossover for its steps.
"""

import numpy as np

from rearrange.arrays import Bools, Ints
from rearrange.breakpoint_graph.labelings.exchanges import joining, write
from rearrange.breakpoint_graph.labelings.rewriting import (
    REFUSED,
    WORK,
    Distance,
    Workspace,
    keep,
    measure,
    rewrite,
)
from rearrange.breakpoint_graph.labelings.topology import Topology
from rearrange.breakpoint_graph.labelings.weights import Weights
from rearrange.jit import internal, internal_inlined, wide
from rearrange.kernels import kernel

EXCHANGES, CYCLES, CLUSTERS, PAIRS, GROUPS = range(5)
"""The sizes of step: one exchange; sites of one ancestor that its two genomes link; those, linked
also along the tree; two such clusters; and all clusters that cycles and paths link."""

STEP, RISE, NODE, EXTREMITY, BEFORE, AFTER = range(6)
"""The columns of a journal, which has a row for each site of each step taken."""

_MOST_PAIRED = 40


@internal_inlined
def _take(node: int, x: int, is_open: Bools, sites: Ints, size: int) -> int:
    """Append a site unless it is no site, does not differ, or is taken."""
    if x < 0 or node >= len(is_open) or not is_open[node, x]:
        return size
    is_open[node, x] = False
    sites[size, 0], sites[size, 1] = node, x
    return size + 1


@internal
def _flood(
    labeling: Ints,
    target: Ints,
    kind: int,
    topology: Topology,
    is_open: Bools,
    sites: Ints,
    done: int,
) -> int:
    """Append all that is linked to the site in row `done`, and return the new number of rows."""
    size = done + 1
    while done < size:
        node, x = sites[done, 0], sites[done, 1]
        done += 1
        size = _take(node, wide(labeling[node, x]), is_open, sites, size)
        size = _take(node, wide(target[node, x]), is_open, sites, size)
        for slot in range(topology.first[node], topology.first[node + 1] * (kind != CYCLES)):
            one, other, at = topology.neighbours[slot], node, x
            size = _take(one, x, is_open, sites, size)
            while kind == GROUPS and labeling[one, at] >= 0:
                at = wide(labeling[one, at])
                size = _take(one, at, is_open, sites, _take(other, at, is_open, sites, size))
                if labeling[node, at] != target[node, at]:
                    break
                one, other = other, one
    return size


@internal
def _cluster(
    labeling: Ints,
    target: Ints,
    kind: int,
    topology: Topology,
    is_open: Bools,
    sites: Ints,
    bounds: Ints,
) -> int:
    """List the differing sites, cluster by cluster, and return the number of clusters."""
    count = bounds[0] = 0
    for node in range(topology.ancestors):
        for x in range(labeling.shape[1]):
            size = _take(node, x, is_open, sites, bounds[count])
            if size > bounds[count]:
                if kind != EXCHANGES:
                    size = _flood(labeling, target, kind, topology, is_open, sites, size - 1)
                count += 1
                bounds[count] = size
    return count


@internal_inlined
def _write_differences(labeling: Ints, target: Ints, sites: Ints, changes: Ints, size: int) -> int:
    for row in range(len(sites)):
        node, x = sites[row, 0], sites[row, 1]
        if labeling[node, x] != target[node, x]:
            changes[size, 0], changes[size, 1], changes[size, 2] = node, x, target[node, x]
            size += 1
    return size


@internal
def record(labeling: Ints, changes: Ints, size: int, rise: int, journal: Ints, rows: int) -> int:
    """Append the step just made to a journal of so many rows, and return their new number."""
    for row in range(size):
        node, x, entry = changes[row, 0], changes[row, 1], journal[rows + row]
        entry[STEP], entry[RISE], entry[NODE], entry[EXTREMITY] = rows, rise, node, x
        entry[BEFORE], entry[AFTER] = changes[row, 2], labeling[node, x]
    return rows + size


@kernel
def approach(
    labeling: Ints,
    target: Ints,
    kind: int,
    topology: Topology,
    weights: Weights,
    distance: Distance,
    workspace: Workspace,
) -> Ints:
    """Try each step of one kind once, and return the journal."""
    is_open, total = np.empty((topology.ancestors, labeling.shape[1]), np.bool_), 0
    for node in range(topology.ancestors):
        for x in range(labeling.shape[1]):
            is_open[node, x] = labeling[node, x] != target[node, x]
            total += is_open[node, x]
    sites, bounds = np.empty((total, 2), np.int64), np.empty(total + 1, np.int64)
    count = _cluster(labeling, target, kind, topology, is_open, sites, bounds)
    journal, rows, changes = np.empty((4 * total, 6), np.int32), wide(0), workspace.changes
    measure(labeling, topology, weights, distance, workspace)
    keep(workspace)
    workspace.tally[WORK] += is_open.size
    for one in range(count):
        for other in range(max(0, one - _MOST_PAIRED), one) if kind == PAIRS else range(1):
            own = sites[bounds[one] : bounds[one + 1]]
            size = _write_differences(labeling, target, own, changes, wide(0))
            if size and kind == EXCHANGES:
                node, x = own[0, 0], own[0, 1]
                move = joining(labeling, node, x, wide(target[node, x]))
                size = write(move, node, changes, wide(0))
            elif size and kind == PAIRS:
                second = sites[bounds[other] : bounds[other + 1]]
                size = _write_differences(labeling, target, second, changes, size)
            rise = rewrite(labeling, size, wide(0), topology, weights, distance, workspace)
            if rise == REFUSED:
                continue
            keep(workspace)
            rows = record(labeling, changes, size, rise, journal, rows)
    return journal[:rows]
