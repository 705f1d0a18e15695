"""The Metropolis-Hastings moves on a history.

Every move redraws some operations with `bridge`: those in a window of one edge, or those in the
windows around ancestors that change. It is accepted by the ratio of the importance weights.
"""

import math
from typing import NamedTuple

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior.ancestors import Surroundings
from rearrange.breakpoint_graph.posterior.bridge import Window, Workspace
from rearrange.breakpoint_graph.posterior.components import Selection, decompose, mark, select
from rearrange.breakpoint_graph.posterior.draft import (
    Draft,
    Setting,
    place_window,
    settle,
    splice,
    window_ends,
)
from rearrange.breakpoint_graph.posterior.guide import Guide
from rearrange.breakpoint_graph.posterior.history import History
from rearrange.breakpoint_graph.posterior.karyotype import Rates, lay_out
from rearrange.breakpoint_graph.posterior.particles import weigh
from rearrange.breakpoint_graph.posterior.relabeling import Jumps, jump, log_ancestors, walk
from rearrange.jit import borrowing, internal

WINDOW, WALK, TWIN_WALK, JUMP = range(4)
"""The sorts of move. A twin walk takes a node and its parent."""

SORT, PLACE, SPAN, SHARE, PARTICLES, STEPS = range(6)
"""What describes a move: its sort; its edge or node; the duration of its windows; the share of the
components to mark, or minus that of the chromosomes; its number of particles; and the
steps of its walk."""

TRIED, SPENT, GAIN = range(3)
"""What is tallied of a move. The gain is the duration of the window times the square of the
operations redrawn, or else the number of partners changed."""

_STRETCH = 0.25
"""An edge that is redrawn whole may change its duration by up to this much, as a logarithm."""


class Moves(NamedTuple):
    """The moves to choose from."""

    table: Floats
    cumulative: Floats
    tallies: Floats
    jumps: Jumps


class Scratch(NamedTuple):
    """The workspace of the moves."""

    bridge: Workspace
    selection: Selection
    around: Surroundings
    genomes: Ints
    """The two that bound a window."""


@borrowing
def run(
    history: History,
    draft: Draft,
    scratch: Scratch,
    setting: Setting,
    rates: Rates,
    guide: Guide,
    moves: Moves,
    count: int,
    rng: Random,
) -> None:
    """Try `count` moves."""
    parents, moved = setting.parents, draft.moved
    for _ in range(count):
        chosen = _drawn(moves.cumulative, rng.random())
        move, log_ratio, spent, stirred = moves.table[chosen], 0.0, 10, 0.0
        sort, place, span, steps = move[SORT], int(move[PLACE]), move[SPAN], int(move[STEPS])
        if sort == WINDOW:
            place_window(
                draft, place, history.lengths[place], setting.decay, span, rng.random(), rng
            )
        elif sort == JUMP:
            log_ratio = jump(history, draft, setting, moves.jumps, rng)
        else:
            nodes = place, parents[place] if sort == TWIN_WALK else place
            log_ratio = walk(
                history, draft, setting, scratch.around, nodes, steps, span, guide.rate, rng
            )
            spent += 2 * history.genomes.shape[1] + 30 * steps
        if sort != WINDOW:
            log_ratio += log_ancestors(history, draft, scratch.bridge.karyotype, setting, rates)
        for edge in range(len(history.lengths)):
            touched = (
                edge == place if sort == WINDOW else moved[edge + 1] + moved[parents[edge + 1]] > 0
            )
            if touched and log_ratio > -math.inf:
                change, cost, stirred = _redraw(
                    history, draft, scratch, setting, rates, guide, move, edge, rng
                )
                log_ratio, spent = log_ratio + change, spent + cost
        accepted = math.log(1 - rng.random()) < log_ratio
        changed = settle(history, draft, accepted)
        moves.tallies[chosen, TRIED] += 1
        moves.tallies[chosen, SPENT] += spent
        moves.tallies[chosen, GAIN] += accepted * (stirred if sort == WINDOW else changed)


@internal
def _drawn(cumulative: Floats, uniform: float) -> int:
    low, high = 0, len(cumulative) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if cumulative[middle] <= uniform else (low, middle)
    return low


@internal
def _redraw(
    history: History,
    draft: Draft,
    scratch: Scratch,
    setting: Setting,
    rates: Rates,
    guide: Guide,
    move: Floats,
    edge: int,
    rng: Random,
) -> tuple[float, int, float]:
    """Draft an edge anew. Gives the logarithm of its ratio, the work done, and the `GAIN`."""
    parent, start, goal = setting.parents[edge + 1], scratch.genomes[0], scratch.genomes[1]
    first, after = window_ends(history, draft, parent, edge, start, goal)
    steps, selection = history.steps[edge, first:after], scratch.selection
    for x in range(len(start)):
        selection.freed[x] = (history.genomes[parent, x] != draft.history.genomes[parent, x]) | (
            history.genomes[edge + 1, x] != draft.history.genomes[edge + 1, x]
        )
    size = _free(scratch, steps, move[SHARE], rng)
    log_ratio, spent = 0.0, 3 * len(start) + 3 * history.lengths[edge]
    if size <= 0:
        return -math.inf, spent, 0.0
    times, freed, listed = draft.times[edge, first:], selection.freed, selection.listed[:size]
    times[after - first] = draft.windows[edge, 1]
    duration = longer = draft.windows[edge, 1] - draft.windows[edge, 0]
    old = Window(start, goal, steps, times, duration, freed, listed)
    if move[SORT] == WINDOW and move[SHARE] == 1 and move[SPAN] == math.inf and rng.random() < 0.5:
        stretch = _STRETCH * (2 * rng.random() - 1)
        longer = duration * math.exp(stretch)
        log_ratio += stretch - setting.decay * (longer - duration)
    start = draft.history.genomes[parent] if draft.moved[parent] else start
    goal = draft.history.genomes[edge + 1] if draft.moved[edge + 1] else goal
    new = Window(start, goal, steps, times, longer, freed, listed)
    out, count, length = draft.history.steps[edge], int(move[PARTICLES]), 0
    out = out[first : len(out) - history.lengths[edge] + after]
    for fresh in (True, False):
        log_weight, written, cost = weigh(
            scratch.bridge,
            draft.particles,
            count,
            new if fresh else old,
            rates,
            guide,
            fresh,
            out,
            rng,
        )
        log_ratio += log_weight if fresh else -log_weight
        length, spent = written if fresh else length, spent + cost
        if log_ratio == -math.inf:
            return log_ratio, spent, 0.0
    splice(draft.history, history, edge, first, after, first + length - after)
    redrawn = 0
    for step in range(length):
        redrawn += freed[max(out[step, 0], out[step, 1], out[step, 2], out[step, 3])]
    return log_ratio, spent, redrawn**2 * duration


@internal
def _free(scratch: Scratch, steps: Ints, share: float, rng: Random) -> int:
    """`mark` and `select` among the components between the two genomes that bound the window."""
    karyotype, graph, start = scratch.bridge.karyotype, scratch.bridge.graph, scratch.genomes[0]
    count = decompose(graph, start, scratch.genomes[1], scratch.selection.everything)
    if share < 0:
        lay_out(karyotype, start)
    chromosomes = karyotype.labels[: len(start) * (share < 0)]
    mark(scratch.selection.marked, graph, count, chromosomes, abs(share), rng)
    return select(scratch.selection, graph, count, steps)
