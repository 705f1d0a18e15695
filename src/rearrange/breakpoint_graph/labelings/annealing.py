"""One search for a good labeling, by simulated annealing.

A sweep proposes an exchange at each site where an ancestor differs from a neighbour. Most proposals
take the ancestor a step towards that neighbour, and some spread to the nearby ancestors that have
the same two pairs. Nothing here need be reversible: searches only suggest labelings.
"""

import numpy as np

from rearrange.arrays import TELOMERE, Bools, Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.exchanges import (
    joining,
    list_pivots,
    spread,
    write_all,
)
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
from rearrange.breakpoint_graph.labelings.topology import Karyotype, Topology
from rearrange.breakpoint_graph.labelings.weights import Weights
from rearrange.jit import internal, internal_inlined, wide
from rearrange.kernels import below, kernel

_ANYWHERE, _AMONG_PIVOTS = 0.02, 0.2
"""Running shares of the proposals that take any partner, and any pivot. The rest follow a cycle or
a path, where the chance of passing k pivots falls as `_REACH` over k."""
_REACH = 2
_WIDE = 0.25
"""The share of sweeps that also pivot on adjacencies that most neighbours have."""
_SPREADING = 0.4
_PROPOSAL_WORK = 35


@internal_inlined
def _neighbour(topology: Topology, node: int, rng: Random) -> int:
    first = topology.first[node]
    return int(topology.neighbours[first + below(topology.first[node + 1] - first, rng)])


@internal_inlined
def _partner(
    labeling: Ints, topology: Topology, node: int, x: int, pivots: Ints, marks: Bools, rng: Random
) -> int:
    """A new partner for `x`."""
    kind = rng.random()
    if kind < _ANYWHERE:
        return below(labeling.shape[1], rng)
    if kind < _AMONG_PIVOTS:
        return int(pivots[below(len(pivots), rng)])
    other = _neighbour(topology, node, rng)
    for _ in range(3):
        if labeling[other, x] == labeling[node, x]:
            other = _neighbour(topology, node, rng)
    found = at = labeling[other, x]
    reach = int(_REACH / (1 - rng.random())) - _REACH
    while at >= 0:
        if marks[at]:
            found, reach = at, reach - 1
        across = labeling[node, at]
        if reach < 0 or across < 0 or labeling[other, across] == labeling[node, x]:
            return int(found)
        at = labeling[other, across]
    return TELOMERE


@internal
def _anneal(
    labeling: Ints,
    nodes: Ints,
    temperatures: Floats,
    topology: Topology,
    weights: Weights,
    distance: Distance,
    workspace: Workspace,
    members: Ints,
    listed: Ints,
    marks: Bools,
    rng: Random,
) -> int:
    score = measure(labeling, topology, weights, distance, workspace)
    keep(workspace)
    is_plain = topology.karyotype == Karyotype.ANY and not topology.hurdles
    for temperature in temperatures:
        is_wide = rng.random() < _WIDE
        for node in nodes:
            pivots = listed[: list_pivots(labeling, topology, node, is_wide, listed, marks)]
            workspace.tally[WORK] += labeling.shape[1] // 2
            for x in pivots:
                new = _partner(labeling, topology, node, x, pivots, marks, rng)
                if new in (x, wide(labeling[node, x])):
                    continue
                move = joining(labeling, node, x, new)
                chance = 0.5 + rng.random() if rng.random() < _SPREADING else 0.0
                count, rise = spread(labeling, topology, node, move, chance, members, rng)
                workspace.tally[WORK] += _PROPOSAL_WORK * (count + 1)
                limit, luck = wide(0), rng.random()
                while luck < temperature:
                    limit, luck = limit + 1, luck / temperature
                if rise - min(workspace.tally[EXCESS], 2) > limit:
                    continue
                size = write_all(move, members[:count], workspace.changes)
                if is_plain:
                    swap(labeling, workspace.changes, size)
                else:
                    rise = rewrite(labeling, size, limit, topology, weights, distance, workspace)
                    if rise == REFUSED:
                        continue
                    keep(workspace)
                score += rise
    return score


@kernel
def anneal(
    labelings: Ints,
    nodes: Ints,
    temperatures: Floats,
    topology: Topology,
    weights: Weights,
    distance: Distance,
    workspace: Workspace,
    rng: Random,
) -> Ints:
    """In each labeling, sweep over these ancestors at each temperature. Returns the scores.

    A temperature is the chance of accepting one more operation.
    """
    members, scores = (
        np.empty((topology.ancestors, 2), np.int64),
        np.empty(len(labelings), np.int64),
    )
    listed, marks = np.empty(labelings.shape[2], np.int64), np.empty(labelings.shape[2], np.bool_)
    for row in range(len(labelings)):
        scores[row] = _anneal(
            labelings[row],
            nodes,
            temperatures,
            topology,
            weights,
            distance,
            workspace,
            members,
            listed,
            marks,
            rng,
        )
    return scores
