"""Give the draft other ancestors, and place the windows that must then be redrawn."""

import math
from typing import NamedTuple

from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.posterior.ancestors import Surroundings, wander
from rearrange.breakpoint_graph.posterior.draft import Draft, Setting, place_window, window_ends
from rearrange.breakpoint_graph.posterior.history import History, log_root
from rearrange.breakpoint_graph.posterior.karyotype import Karyotype, Rates, irregular, lay_out
from rearrange.jit import internal


class Jumps(NamedTuple):
    """Changes to several ancestors at once, each of which is its own inverse."""

    rows: Ints
    """A node, an extremity, and its partner on either side of the jump."""
    bounds: Ints
    """By jump: its first row. One more entry closes the last."""


@internal
def jump(history: History, draft: Draft, setting: Setting, jumps: Jumps, rng: Random) -> float:
    """Swap the two sides of a random jump. Gives 0, or minus infinity if neither side fits."""
    chosen, genomes = int(rng.random() * (len(jumps.bounds) - 1)), draft.history.genomes
    rows = jumps.rows[jumps.bounds[chosen] : jumps.bounds[chosen + 1]]
    side = 2 if genomes[rows[0, 0], rows[0, 1]] == rows[0, 2] else 3
    for row in range(len(rows)):
        if genomes[rows[row, 0], rows[row, 1]] != rows[row, side]:
            return -math.inf
    for row in range(len(rows)):
        genomes[rows[row, 0], rows[row, 1]], draft.moved[rows[row, 0]] = rows[row, 5 - side], 1
    for edge in range(len(history.lengths)):
        if draft.moved[edge + 1] or draft.moved[setting.parents[edge + 1]]:
            place_window(draft, edge, history.lengths[edge], setting.decay, math.inf, 0.0, rng)
    return 0.0


@internal
def walk(
    history: History,
    draft: Draft,
    setting: Setting,
    around: Surroundings,
    nodes: tuple[int, int],
    steps: int,
    span: float,
    rate: float,
    rng: Random,
) -> float:
    """Let an ancestor wander between the far ends of its windows. If the two `nodes` differ, the
    second follows it wherever they agree. Gives the logarithm of the correction for the walk."""
    count, near = 0, around.lists[0]
    for edge in range(len(history.lengths)):
        parent = setting.parents[edge + 1]
        above, below = parent in nodes, edge + 1 in nodes
        if above or below:
            length, own = history.lengths[edge], math.inf if above and below else span
            place_window(draft, edge, length, setting.decay, own, 1.0 * below, rng)
        if above != below:
            far = around.genomes[count]
            window_ends(
                history, draft, parent, edge, near if above else far, far if above else near
            )
            chance = rate * (draft.windows[edge, 1] - draft.windows[edge, 0])
            around.log_chances[count] = math.log(min(chance, 1 / len(far)))
            count += 1
    around = Surroundings(around.genomes[:count], around[1], around[2], around[3])
    genome, twin = draft.history.genomes[nodes[0]], draft.history.genomes[nodes[1]]
    # A flatter stand-in reaches ancestors that the model favours and plain DCJ does not.
    sharpness = 1.0 if rng.random() < 0.7 else 0.5
    gain = wander(
        genome, twin, around, steps, sharpness, setting.reference[nodes[0]], setting.tilt, rng
    )
    for x in range(len(genome)):
        if genome[x] != history.genomes[nodes[0], x]:
            draft.moved[nodes[0]] = draft.moved[nodes[1]] = 1
    return -gain


@internal
def log_ancestors(
    history: History, draft: Draft, karyotype: Karyotype, setting: Setting, rates: Rates
) -> float:
    """The change in the tilt and in the prior of the root. An irregular ancestor weighs nothing."""
    proposed, change = draft.history.genomes, 0.0
    for node in range(len(proposed)):
        if not draft.moved[node]:
            continue
        lay_out(karyotype, proposed[node])
        if irregular(karyotype.sums, rates.regular):
            return -math.inf
        for x in range(proposed.shape[1] * (setting.tilt > 0)):
            change += setting.tilt * (proposed[node, x] == setting.reference[node, x])
            change -= setting.tilt * (history.genomes[node, x] == setting.reference[node, x])
    if draft.moved[0]:
        change += log_root(karyotype, proposed[0], rates, setting.stationary)
        change -= log_root(karyotype, history.genomes[0], rates, setting.stationary)
    return change
