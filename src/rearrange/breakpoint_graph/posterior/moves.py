"""The Metropolis-Hastings moves on a history.

Every move redraws some operations with `bridge`: those in a window of one edge, or those on the
edges around ancestors that change. Given the length of an edge, the gaps between its operations
are independent exponentials, so each move draws the times afresh and the state holds none.
"""

import math
from typing import NamedTuple

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior.ancestors import Surroundings, wander
from rearrange.breakpoint_graph.posterior.bridge import Window, Workspace
from rearrange.breakpoint_graph.posterior.components import Selection, decompose, mark, select
from rearrange.breakpoint_graph.posterior.endings import with_endings
from rearrange.breakpoint_graph.posterior.guide import Guide
from rearrange.breakpoint_graph.posterior.history import History, log_root
from rearrange.breakpoint_graph.posterior.karyotype import Rates, irregular, lay_out, rejoin
from rearrange.jit import borrowing, internal

WINDOW, WALK, JUMP = range(3)
TRIED, ACCEPTED, SPENT, GAIN = range(4)

_STRETCH = 0.25
"""An edge that is redrawn whole may change its duration by up to this much, as a logarithm."""


class Moves(NamedTuple):
    """The moves to choose from."""

    table: Floats
    """A row for each: the cumulative chance; `WINDOW`, `WALK` or `JUMP`; the edge or the node; the
    duration of the window or the steps of the walk; the share of components to mark, or
    minus that of chromosomes; and whether to try several endings."""
    tallies: Floats
    """By move: `TRIED`, `ACCEPTED`, the work `SPENT`, and the `GAIN`: the duration of the window
    times the square of the operations redrawn, or else the partners changed."""
    jumps: Ints
    """Rows of a node, an extremity, and its two partners. A jump swaps those in a run of rows."""
    jump_bounds: Ints


class Setting(NamedTuple):
    """What the weight of a history depends on, beside the `Rates`."""

    parents: Ints
    decay: float
    """1 plus 1 over the prior mean: the rate of the gaps between operations."""
    stationary: bool
    reference: Ints
    """A genome for each node."""
    tilt: float
    """The cost of each partner that differs from `reference`. It is 0 except for a likelihood."""


class Draft(NamedTuple):
    """A proposed history, where it differs, and workspace."""

    history: History
    moved: Ints
    """By node: whether its genome differs."""
    times: Floats
    """By edge: the time of each operation, and then of the end."""
    ends: Ints
    """The two genomes that bound a window, and one between."""
    selection: Selection
    neighbours: Ints
    log_chances: Floats
    log_trees: Floats
    lists: Ints


@borrowing
def run(
    history: History,
    draft: Draft,
    work: Workspace,
    setting: Setting,
    rates: Rates,
    guide: Guide,
    moves: Moves,
    count: int,
    rng: Random,
) -> None:
    """Try `count` moves. `draft` has the genomes of `history` before and after."""
    table, parents, proposed = moves.table, setting.parents, draft.history.genomes
    spare = draft.history.steps[-1]
    for _ in range(count):
        move = _drawn(table, rng.random())
        sort, place, extent, share = (
            table[move, 1],
            int(table[move, 2]),
            table[move, 3],
            table[move, 4],
        )
        log_ratio, spent = 0.0, 10
        if sort == JUMP:
            log_ratio = _jump(draft, setting, moves, rng)
        for edge in range(len(history.lengths)):
            draft.history.lengths[edge] = -1
            near = edge + 1 == place or parents[edge + 1] == place
            if (edge == place if sort == WINDOW else near) or _is_moved(draft, parents, edge):
                _draw_times(draft.times[edge], history.lengths[edge], setting.decay, rng)
        if sort == WALK:
            log_ratio = _walk(history, draft, setting, guide.rate, place, int(extent), rng)
            spent += len(proposed[0]) + 60 * int(extent)
        if sort != WINDOW:
            log_ratio += _log_ancestors(history, draft, work, setting, rates)
        stirred = 0.0
        for edge in range(len(history.lengths)):
            chosen = edge == place if sort == WINDOW else _is_moved(draft, parents, edge)
            if not chosen or log_ratio == -math.inf:
                continue
            span = extent if sort == WINDOW else math.inf
            window, first = _window(history, draft, work, parents, edge, span, share, rng)
            spent += 3 * len(window.freed) + 3 * history.lengths[edge]
            if not len(window.extremities):
                log_ratio = -math.inf
                continue
            out, after = draft.history.steps[edge], first + len(window.steps)
            room = out[first : len(out) - history.lengths[edge] + after]
            new = window
            if sort != WINDOW:
                start, goal = proposed[parents[edge + 1]], proposed[edge + 1]
                new = Window(start, goal, window[2], window[3], window[4], window[5], window[6])
            elif share == 1 and span == math.inf and rng.random() < 0.5:
                stretch = _STRETCH * (2 * rng.random() - 1)
                longer = window.duration * math.exp(stretch)
                log_ratio += stretch - setting.decay * (longer - window.duration)
                new = Window(
                    window[0], window[1], window[2], window[3], longer, window[5], window[6]
                )
            length = 0
            for turn in range(2):
                fresh = turn == 0
                into = room if fresh else spare
                log_weight, written, cost = with_endings(
                    work,
                    new if fresh else window,
                    rates,
                    guide,
                    fresh,
                    table[move, 5] > 0,
                    into,
                    spare,
                    draft.ends[2],
                    rng,
                )
                log_ratio += log_weight if fresh else -log_weight
                length, spent = written if fresh else length, spent + cost
                if log_ratio == -math.inf:
                    break
            redrawn = _splice(draft.history, history, edge, first, after, length, window.freed)
            stirred += redrawn**2 * window.duration
        accepted = math.log(1 - rng.random()) < log_ratio
        changed = _settle(history, draft, accepted)
        moves.tallies[move, TRIED] += 1
        moves.tallies[move, SPENT] += spent
        moves.tallies[move, ACCEPTED] += accepted and (sort == WINDOW or changed > 0)
        moves.tallies[move, GAIN] += accepted * (stirred if sort == WINDOW else changed)


@internal
def _drawn(table: Floats, uniform: float) -> int:
    low, high = 0, len(table) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if table[middle, 0] <= uniform else (low, middle)
    return low


@internal
def _is_moved(draft: Draft, parents: Ints, edge: int) -> bool:
    return bool(draft.moved[edge + 1] or draft.moved[parents[edge + 1]])


@internal
def _draw_times(times: Floats, length: int, decay: float, rng: Random) -> None:
    now = 0.0
    for step in range(length + 1):
        now += (1e-9 - math.log(1 - rng.random())) / decay  # No two times are equal.
        times[step] = now


@internal
def _jump(draft: Draft, setting: Setting, moves: Moves, rng: Random) -> float:
    """Swap the two sides of a jump, if the ancestors are on one. Gives the change in the tilt."""
    jump = int(rng.random() * (len(moves.jump_bounds) - 1))
    rows, genomes = (
        moves.jumps[moves.jump_bounds[jump] : moves.jump_bounds[jump + 1]],
        draft.history.genomes,
    )
    side = 2 if genomes[rows[0, 0], rows[0, 1]] == rows[0, 2] else 3
    for row in range(len(rows)):
        if genomes[rows[row, 0], rows[row, 1]] != rows[row, side]:
            return -math.inf
    nearer = 0
    for row in range(len(rows)):
        node, x = rows[row, 0], rows[row, 1]
        genomes[node, x], draft.moved[node] = rows[row, 5 - side], 1
        nearer += int(genomes[node, x] == setting.reference[node, x])
        nearer -= int(rows[row, side] == setting.reference[node, x])
    return setting.tilt * nearer


@internal
def _walk(
    history: History,
    draft: Draft,
    setting: Setting,
    rate: float,
    node: int,
    steps: int,
    rng: Random,
) -> float:
    """Let an ancestor wander. Gives the logarithm of the correction for it."""
    parents, genome, count = setting.parents, draft.history.genomes[node], 0
    for edge in range(len(history.lengths)):
        if edge + 1 == node or parents[edge + 1] == node:
            chance = rate * draft.times[edge, history.lengths[edge]]
            draft.neighbours[count] = parents[node] if edge + 1 == node else edge + 1
            draft.log_chances[count] = math.log(min(chance, 1 / len(genome)))
            count += 1
    neighbours = draft.neighbours[:count]
    around = Surroundings(
        history.genomes, neighbours, draft.log_chances, draft.log_trees, draft.lists
    )
    # A flatter stand-in reaches ancestors that the model favours and plain DCJ does not.
    sharpness = 1.0 if rng.random() < 0.7 else 0.5
    gain = wander(genome, around, steps, sharpness, setting.reference[node], setting.tilt, rng)
    for x in range(len(genome)):
        draft.moved[node] |= genome[x] != history.genomes[node, x]
    return -gain


@internal
def _log_ancestors(
    history: History, draft: Draft, work: Workspace, setting: Setting, rates: Rates
) -> float:
    """The change in the prior of the root, or minus infinity if an ancestor is irregular."""
    karyotype, proposed = work.karyotype, draft.history.genomes
    for node in range(1, len(proposed)):
        if draft.moved[node]:
            lay_out(karyotype, proposed[node])
            if irregular(karyotype.sums, rates.regular):
                return -math.inf
    if not draft.moved[0]:
        return 0.0
    new = log_root(karyotype, proposed[0], rates, setting.stationary)
    return new - log_root(karyotype, history.genomes[0], rates, setting.stationary)


@internal
def _window(
    history: History,
    draft: Draft,
    work: Workspace,
    parents: Ints,
    edge: int,
    span: float,
    share: float,
    rng: Random,
) -> tuple[Window, int]:
    """Place a window on an edge and free some extremities, or none if the move is void. Gives the
    number of operations before the window too."""
    steps, times, selection = history.steps[edge], draft.times[edge], draft.selection
    total, opens = times[history.lengths[edge]], 0.0
    if span < total:
        opens = min(max(rng.random() * (total - span / 2) - span / 4, 0.0), total - span)
    closes, first, after = min(opens + span, total), 0, history.lengths[edge]
    start, goal, source, target = draft.ends[0], draft.ends[1], parents[edge + 1], edge + 1
    for x in range(len(start)):
        start[x], goal[x] = history.genomes[source, x], history.genomes[target, x]
        selection.freed[x] = (
            start[x] != draft.history.genomes[source, x]
            or goal[x] != draft.history.genomes[target, x]
        )
    while first < after and times[first] < opens:
        rejoin(start, steps[first, 0], steps[first, 1], steps[first, 2], steps[first, 3])
        first += 1
    while after > first and times[after - 1] >= closes:
        after -= 1
        rejoin(goal, steps[after, 0], steps[after, 2], steps[after, 1], steps[after, 3])
    times[after] = closes
    count = decompose(work.graph, start, goal, selection.everything)
    if share < 0:
        lay_out(work.karyotype, start)
    chromosomes = work.karyotype.labels[: len(start) * (share < 0)]
    mark(selection.marked, work.graph, count, chromosomes, abs(share), rng)
    size = select(selection, work.graph, count, steps[first:after])
    inside, listed = steps[first:after], selection.listed[: max(size, 0)]
    return Window(
        start, goal, inside, times[first:], closes - opens, selection.freed, listed
    ), first


@internal
def _splice(
    draft: History, history: History, edge: int, first: int, after: int, length: int, freed: Ints
) -> int:
    """Put the rest of an edge around its new window. Gives the number of new operations."""
    old, new, shift, redrawn = history.steps[edge], draft.steps[edge], first + length - after, 0
    for step in range(history.lengths[edge]):
        if not first <= step < after:
            for end in range(4):
                new[step + shift * (step >= after), end] = old[step, end]
    for step in range(first, first + length):
        redrawn += freed[max(new[step, 0], new[step, 1], new[step, 2], new[step, 3])]
    draft.lengths[edge] = history.lengths[edge] + shift
    return redrawn


@internal
def _settle(history: History, draft: Draft, accepted: bool) -> int:
    """Make the history the draft, or else the draft the history. Gives the partners changed."""
    source, target = (draft.history, history) if accepted else (history, draft.history)
    changed = 0
    for node in range(len(draft.moved)):
        for x in range(history.genomes.shape[1] * draft.moved[node]):
            changed += target.genomes[node, x] != source.genomes[node, x]
            target.genomes[node, x] = source.genomes[node, x]
        draft.moved[node] = 0
    for edge in range(len(history.lengths) * accepted):
        if source.lengths[edge] >= 0:
            target.lengths[edge] = source.lengths[edge]
            for step in range(source.lengths[edge]):
                for end in range(4):
                    target.steps[edge, step, end] = source.steps[edge, step, end]
    return changed
