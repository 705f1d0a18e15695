"""Change some sites of a labeling, and find what that does to its score and its weight.

The DCJ distance of an edge is a sum over the cycles and paths of its breakpoint graph: a cycle adds
one less than its adjacencies in either genome, and a path the greater of its two numbers of
adjacencies. Only the components that hold a changed site are traced, before and after, so the cost
is their length. A model with hurdles is asked for its distance once the DCJ distance has passed.

    measure(...), keep(...)
    (write the new partners into `workspace.changes`)
    rise = rewrite(...)
    if rise != REFUSED: keep(...) or swap(...)
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Floats, Ints
from rearrange.breakpoint_graph.labelings.topology import Karyotype, Topology
from rearrange.breakpoint_graph.labelings.weights import LONGEST, Weights, log_matchings
from rearrange.jit import internal, internal_inlined, wide

Distance = Callable[[Ints, Ints], int]
LogShare = Callable[[Ints, Ints], float]

REFUSED = 1 << 30
KEPT, FRESH = range(2)
DCJ, LENGTH, PATHS = range(3)
FACTORS, MATCHINGS, LOG_WEIGHT = range(3)
STALE, STAMP, WORK, EXCESS = range(4)


class Workspace(NamedTuple):
    """Edges are measured in row `KEPT` for the labeling, and in row `FRESH` for a proposal."""

    changes: Ints
    """Rows (ancestor, extremity, partner)."""
    counts: Ints
    """For each edge: the `DCJ` distance, the model's `LENGTH`, and the tally of even `PATHS`."""
    logs: Floats
    """For each edge: the components' `FACTORS`, the `MATCHINGS`, and its whole `LOG_WEIGHT`."""
    stale: Ints
    """The edges beside the changes."""
    stamps: Ints
    """When each extremity was last traced and, after those, when each edge was last listed."""
    tally: Ints
    """The number of `STALE` edges, the last `STAMP`, the `WORK` done in steps along components,
    and the `EXCESS` of the score over the DCJ distances."""
    classes: Ints
    fit: Floats

    @classmethod
    def of(cls, topology: Topology, width: int) -> "Workspace":
        """A workspace for genomes with so many extremities."""
        edges, classes = len(topology.ends), 2 * LONGEST + 2
        return cls(
            np.empty((topology.ancestors * width, 3), np.int32),
            np.zeros((2, edges, PATHS + classes), np.int32),
            np.zeros((2, edges, 3)),
            np.empty(edges, np.int64),
            np.zeros(width + edges, np.int64),
            np.zeros(4, np.int64),
            np.empty(classes, np.int64),
            np.empty((2, classes)),
        )


@internal_inlined
def _trace(labeling: Ints, one: int, other: int, at: int, stamps: Ints, stamp: int) -> int:
    """Take adjacencies of the two nodes in turn. Their number, negative if they close a cycle."""
    start, length = at, 0
    while True:
        stamps[at] = stamp
        at = labeling[one, at]
        if at < 0:
            return length
        length += 1
        if at == start:
            return -length
        one, other = other, one


@internal_inlined
def _tally(
    labeling: Ints, ends: Ints, edge: int, x: int, sign: int, factors: Floats, workspace: Workspace
) -> None:
    """Add or take away the component of `x`, unless it bears the present stamp."""
    stamps, stamp = workspace.stamps, workspace.tally[STAMP]
    one, other = ends[edge, 0], ends[edge, 1]
    if stamps[x] == stamp or labeling[one, x] == labeling[other, x]:
        return
    ahead = _trace(labeling, one, other, x, stamps, stamp)
    distance = -ahead // 2 - 1
    if ahead >= 0:
        behind = _trace(labeling, other, one, x, stamps, stamp)
        distance = (ahead + behind + 1) // 2
        if (ahead + behind) & 1:
            workspace.counts[FRESH, edge, PATHS + 2 * min(distance, LONGEST) + (ahead & 1)] += sign
    workspace.counts[FRESH, edge, DCJ] += sign * distance
    workspace.logs[FRESH, edge, FACTORS] += sign * factors[distance]
    workspace.tally[WORK] += 2 * distance + 8


@internal
def _tally_changes(
    labeling: Ints, ends: Ints, size: int, sign: int, factors: Floats, workspace: Workspace
) -> None:
    changes = workspace.changes
    for edge in workspace.stale[: workspace.tally[STALE]]:
        workspace.tally[STAMP] += 1
        for row in range(size):
            if (changes[row, 0] == ends[edge, 0]) | (changes[row, 0] == ends[edge, 1]):
                _tally(labeling, ends, edge, wide(changes[row, 1]), sign, factors, workspace)
    workspace.tally[WORK] += workspace.tally[STALE] * (10 + size // 4)


@internal
def _lengthen(labeling: Ints, topology: Topology, distance: Distance, workspace: Workspace) -> int:
    """Fill in the lengths of the stale edges, and return how much they have risen."""
    counts, rise = workspace.counts, 0
    for edge in workspace.stale[: workspace.tally[STALE]]:
        length = counts[FRESH, edge, DCJ]
        if topology.hurdles and length > 1:
            length = distance(labeling[topology.ends[edge, 0]], labeling[topology.ends[edge, 1]])
            workspace.tally[WORK] += labeling.shape[1] + 30
        counts[FRESH, edge, LENGTH] = length
        rise += length - counts[KEPT, edge, LENGTH]
    return rise


@internal
def weigh(
    labeling: Ints, ends: Ints, weights: Weights, log_share: LogShare, workspace: Workspace
) -> float:
    """Fill in the weights of the stale edges, and return the logarithm of their gain."""
    counts, logs, gain = workspace.counts, workspace.logs, 0.0
    for edge in workspace.stale[: workspace.tally[STALE]]:
        if not weights.weighed[edge]:
            continue
        differing = 0
        for column in range(PATHS, counts.shape[2]):
            differing |= counts[FRESH, edge, column] ^ counts[KEPT, edge, column]
        if differing:
            paths = counts[FRESH, edge, PATHS:]
            total = log_matchings(paths, weights.gains, workspace.classes, workspace.fit)
            logs[FRESH, edge, MATCHINGS] = total
            workspace.tally[WORK] += 300
        total = logs[FRESH, edge, FACTORS] + logs[FRESH, edge, MATCHINGS]
        share = log_share(labeling[ends[edge, 0]], labeling[ends[edge, 1]])
        workspace.tally[WORK] += 2 * labeling.shape[1] * (share != 0)
        if weights.shifts[edge]:
            total += math.lgamma(counts[FRESH, edge, LENGTH] + weights.shifts[edge])
        logs[FRESH, edge, LOG_WEIGHT] = total + share
        gain += total + share - logs[KEPT, edge, LOG_WEIGHT]
    return gain


@internal_inlined
def _copy(edge: int, source: int, target: int, workspace: Workspace) -> None:
    counts, logs = workspace.counts, workspace.logs
    for column in range(counts.shape[2]):
        counts[target, edge, column] = counts[source, edge, column]
    for column in range(logs.shape[2]):
        logs[target, edge, column] = logs[source, edge, column]


@internal
def keep(workspace: Workspace) -> None:
    """Accept what was last measured."""
    counts = workspace.counts
    for edge in workspace.stale[: workspace.tally[STALE]]:
        workspace.tally[EXCESS] -= counts[KEPT, edge, LENGTH] - counts[KEPT, edge, DCJ]
        workspace.tally[EXCESS] += counts[FRESH, edge, LENGTH] - counts[FRESH, edge, DCJ]
        _copy(edge, wide(FRESH), wide(KEPT), workspace)


@internal
def measure(
    labeling: Ints, topology: Topology, weights: Weights, distance: Distance, workspace: Workspace
) -> int:
    """Measure every edge afresh, and return the score. `weigh` may follow, and `keep` must."""
    workspace.counts[:], workspace.logs[:] = 0, 0
    workspace.tally[STALE], workspace.tally[EXCESS] = len(topology.ends), 0
    workspace.tally[WORK] += labeling.size
    for edge in range(len(topology.ends)):
        workspace.stale[edge] = edge
        workspace.tally[STAMP] += 1
        for x in range(labeling.shape[1]):
            _tally(labeling, topology.ends, edge, x, wide(1), weights.log_factors, workspace)
    return _lengthen(labeling, topology, distance, workspace)


@internal
def swap(labeling: Ints, changes: Ints, size: int) -> None:
    """Make the changes, and leave in their place those that undo them."""
    for row in range(size):
        node, x = changes[row, 0], changes[row, 1]
        labeling[node, x], changes[row, 2] = changes[row, 2], labeling[node, x]


@internal_inlined
def _is_allowed(labeling: Ints, karyotype: int, size: int, workspace: Workspace) -> bool:
    """Whether no changed site lies on a circle, or else on one that lacks some blocks."""
    checked = -1
    for row in range(size if karyotype != Karyotype.ANY else 0):
        node, start = workspace.changes[row, 0], workspace.changes[row, 1]
        if node == checked or labeling[node, start] < start:
            continue
        at, blocks = labeling[node, start ^ 1], 1
        while at >= 0 and at != start:
            at, blocks = labeling[node, at ^ 1], blocks + 1
        workspace.tally[WORK] += blocks
        if karyotype == Karyotype.ONE_CIRCLE:
            if at < 0 or 2 * blocks < labeling.shape[1]:
                return False
            checked = node
        elif at >= 0:
            return False
    return True


@internal
def rewrite(
    labeling: Ints,
    size: int,
    limit: int,
    topology: Topology,
    weights: Weights,
    distance: Distance,
    workspace: Workspace,
) -> int:
    """Make the first `size` changes, and return the rise of the score.

    If that passes `limit`, or an ancestor is not allowed, nothing changes and it is `REFUSED`.
    """
    changes, counts, tally = workspace.changes, workspace.counts, workspace.tally
    swap(labeling, changes, size)
    if not _is_allowed(labeling, topology.karyotype, size, workspace):
        swap(labeling, changes, size)
        return REFUSED
    tally[STALE], tally[STAMP] = 0, tally[STAMP] + 1
    for row in range(size):
        for slot in range(topology.first[changes[row, 0]], topology.first[changes[row, 0] + 1]):
            edge = topology.edges[slot]
            if workspace.stamps[labeling.shape[1] + edge] != tally[STAMP]:
                workspace.stamps[labeling.shape[1] + edge] = tally[STAMP]
                workspace.stale[tally[STALE]] = edge
                tally[STALE] += 1
                _copy(edge, wide(KEPT), wide(FRESH), workspace)
    for sign in (1, -1):
        _tally_changes(labeling, topology.ends, size, sign, weights.log_factors, workspace)
        swap(labeling, changes, size)
    rise = 0
    for edge in workspace.stale[: tally[STALE]]:
        rise += counts[FRESH, edge, DCJ] - counts[KEPT, edge, LENGTH]
    if rise <= limit:
        rise = _lengthen(labeling, topology, distance, workspace)
    if rise > limit:
        swap(labeling, changes, size)
        return REFUSED
    return rise
