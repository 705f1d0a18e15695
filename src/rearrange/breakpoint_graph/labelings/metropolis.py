"""A Metropolis chain among the labelings with one score, on a fixed library of moves.

A step picks a move without looking at the labeling. A switch exchanges its two variants, if the
labeling has either. A pivot whose partner is on its list takes a uniform one from that list, by an
exchange, which the same pivot undoes by taking the old one. So every proposal is as likely as its
reverse, and is accepted by the ratio of the weights if it keeps the score.
"""

import math

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.exchanges import joining, rise_around, write
from rearrange.breakpoint_graph.labelings.library import Moves
from rearrange.breakpoint_graph.labelings.rewriting import (
    EXCESS,
    REFUSED,
    WORK,
    Distance,
    LogShare,
    Workspace,
    keep,
    measure,
    rewrite,
    swap,
    weigh,
)
from rearrange.breakpoint_graph.labelings.topology import Topology
from rearrange.breakpoint_graph.labelings.weights import Weights
from rearrange.jit import borrowing, internal_inlined, wide
from rearrange.kernels import below

_STEP_WORK, _EXCHANGE_WORK = 10, 40


@internal_inlined
def _switched(labeling: Ints, rows: Ints, changes: Ints) -> int:
    """Write the changes of a switch, and return their number: 0 if it does not apply."""
    own = 2 + (labeling[rows[0, 0], rows[0, 1]] == rows[0, 3])
    for row in range(len(rows)):
        if labeling[rows[row, 0], rows[row, 1]] != rows[row, own]:
            return 0
        changes[row, 0], changes[row, 1] = rows[row, 0], rows[row, 1]
        changes[row, 2] = rows[row, 5 - own]
    return len(rows)


@internal_inlined
def _pivoted(
    labeling: Ints, rows: Ints, topology: Topology, workspace: Workspace, rng: Random
) -> int:
    """The same for a pivot. An exchange that must raise the score does not apply."""
    node, x = wide(rows[0, 0]), wide(rows[0, 1])
    move = joining(labeling, node, x, wide(rows[below(len(rows), rng), 2]))
    is_listed = False
    for row in range(len(rows)):
        is_listed |= rows[row, 2] == move.old
    # A telomere that takes part of an adjacency could not give it back.
    if move.new == move.old or not is_listed or move.old < 0 <= move.spare:
        return 0
    workspace.tally[WORK] += _EXCHANGE_WORK
    rise = rise_around(labeling, topology, node, move)
    return 0 if rise > workspace.tally[EXCESS] else write(move, node, workspace.changes, wide(0))


@borrowing
def walk(
    labeling: Ints,
    reference: Ints,
    tilts: Floats,
    steps: int,
    moves: Moves,
    stops_if_better: bool,
    log_share: LogShare,
    topology: Topology,
    weights: Weights,
    distance: Distance,
    workspace: Workspace,
    rng: Random,
) -> tuple[int, float]:
    """Make so many steps at each tilt after the first. A tilt is the log weight of a site that
    differs from the reference. A labeling with a lower score ends the walk, or is passed over.

    Returns the score and the logarithm of the annealed importance weight (Neal).
    """
    score = measure(labeling, topology, weights, distance, workspace)
    weigh(labeling, topology.ends, weights, log_share, workspace)
    keep(workspace)
    changes, away, importance = workspace.changes, 0, 0.0
    for node in range(topology.ancestors * (tilts[0] != 0)):
        for x in range(labeling.shape[1]):
            away += labeling[node, x] != reference[node, x]
    for stage in range(1, len(tilts)):
        tilt = tilts[stage]
        importance += (tilt - tilts[stage - 1]) * away
        workspace.tally[WORK] += _STEP_WORK * steps
        for _ in range(steps):
            # One idle step keeps a chain whose moves all succeed from being periodic.
            entry = below(len(moves.schedule) + 1, rng)
            if entry == len(moves.schedule):
                continue
            number = moves.schedule[entry]
            rows = moves.rows[moves.bounds[number] : moves.bounds[number + 1]]
            if number < moves.pivots:
                size = _pivoted(labeling, rows, topology, workspace, rng)
            else:
                size = _switched(labeling, rows, changes)
            if size == 0:
                continue
            rise = rewrite(labeling, size, wide(0), topology, weights, distance, workspace)
            if rise == REFUSED:
                continue
            if rise < 0 and stops_if_better:
                return score + rise, importance
            further = 0
            for row in range(size):
                usual = reference[changes[row, 0], changes[row, 1]]
                further += changes[row, 2] == usual
                further -= labeling[changes[row, 0], changes[row, 1]] == usual
            gain = weigh(labeling, topology.ends, weights, log_share, workspace) + tilt * further
            if rise == 0 and rng.random() < math.exp(gain):
                keep(workspace)
                away += further
            else:
                swap(labeling, changes, size)
    return score, importance
