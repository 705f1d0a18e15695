"""Metropolis moves on labelings that are weighted by their numbers of scenarios.

Flipping a variable adds or removes one operation on each edge around its ancestors. That changes
a factorial and merges or splits one path, so the ratio of weights costs a walk along those paths.
Single flips reach every labeling, since each can be emptied one variable at a time.

A labeling x with W(x) scenarios has the *gap* log W(x) - field . x, and at *heat* s the log weight
field . x + s gap. Heat 1 is the target, and heat 0 can be drawn exactly.

Given a partner drawn at heat 0, the two labelings can swap any connected set of the variables in
which they differ (Houdayer's cluster move). A swap is its own inverse and leaves those sets as
they were. It crosses at once what single flips cross only through labelings of little weight.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rearrange.kernels import below, borrowing, kernel
from rearrange.plugin import Bools, Floats, Ints, Random
from rearrange_scj.labelings.changes import CONSTANTS
from rearrange_scj.labelings.connectivity import packed
from rearrange_scj.labelings.rooting import Pinned
from rearrange_scj.pairwise.linear_extensions import NOBODY, walk
from rearrange_scj.pairwise.zigzag import log_path_shares

_EDGE, _MORE, _LESS = 0, 1, 2
_OTHER, _OWN_VALUE, _OTHER_VALUE = 0, 1, 2


class Web(NamedTuple):
    """A formula and its operations, indexed by variable."""

    side: Ints
    ends: Ints
    operations: Ints
    """Rows (edge, more, less)."""
    touched: Ints
    touched_bounds: Ints
    """Variable `v` decides the operations `touched[touched_bounds[v] : touched_bounds[v + 1]]`."""
    clauses: Ints
    """Rows (another variable, own value, its value) that may not occur, by variable."""
    clause_bounds: Ints
    spare: Ints
    logs: Floats
    log_shares: Floats
    """For each number, its logarithm, and that of the share of a path of that size."""

    @classmethod
    def of(cls, pinned: Pinned) -> Self:
        """Index a problem."""
        choices, changes = pinned.choices, pinned.choices.changes
        u, v, value = choices.clauses.astype(np.int64).T
        one = np.ones_like(value)
        clauses = np.column_stack([np.append(v, u), np.append(one, value), np.append(value, one)])
        by_variable, clause_bounds = packed(choices.size, np.append(u, v))
        touched, bounds = packed(
            choices.size, np.column_stack([changes.more, changes.less]).ravel()
        )
        longest = int(np.bincount(changes.edge).max(initial=0)) + 2
        return cls(
            changes.side.astype(np.int64),
            changes.ends,
            np.column_stack([changes.edge, changes.more, changes.less]).astype(np.int64),
            touched // 2,
            bounds,
            clauses[by_variable],
            clause_bounds,
            pinned.spare,
            np.log(np.arange(longest + 1).clip(1)),
            log_path_shares(longest),
        )


class _State(NamedTuple):
    bits: Bools
    field: Floats
    holder: Ints
    """The cut and the join that are made at each end."""
    lengths: Ints
    """The length of each edge, with its spare."""
    members: Ints
    bounds: Ints
    """Where each set of variables to flip begins in `members`."""
    gains: Floats
    """For each variable: what being 1 added to log W, summed over its tries; and their number."""


@borrowing
def _toggle(web: Web, state: _State, row: int) -> float:
    """Add an operation that is not made, or remove one that is; return the change in log W."""
    edge, side, holder = web.operations[row, _EDGE], web.side[row], state.holder
    adding = holder[web.ends[row, 0], side] != row
    left, _, end = walk(row, web.ends[row, 0], web.side, web.ends, holder)
    if end == web.ends[row, 1]:  # A cycle has half the share of the path that it closes.
        gain = -math.log(2)
    else:
        right = walk(row, web.ends[row, 1], web.side, web.ends, holder)[0]
        gain = web.log_shares[left + right + 1] - web.log_shares[left] - web.log_shares[right]
    gain += web.logs[state.lengths[edge] + adding]
    state.lengths[edge] += 1 if adding else -1
    holder[web.ends[row, 0], side] = holder[web.ends[row, 1], side] = row if adding else NOBODY
    return float(gain if adding else -gain)


@borrowing
def _flip(web: Web, state: _State, first: int, last: int) -> float:
    """Flip `state.members[first:last]`, and return the change in log W."""
    bits = state.bits
    for member in range(first, last):
        bits[state.members[member]] ^= True
    gain = 0.0
    for adding in (False, True):
        for member in range(first, last):
            v = state.members[member]
            for index in range(web.touched_bounds[v], web.touched_bounds[v + 1]):
                row = web.touched[index]
                wanted = bits[web.operations[row, _MORE]] > bits[web.operations[row, _LESS]]
                held = state.holder[web.ends[row, 0], web.side[row]] == row
                if wanted == adding and held != adding:
                    gain += _toggle(web, state, row)
    return gain


@borrowing
def _try(
    web: Web, state: _State, first: int, last: int, heat: float, alone: bool, rng: Random
) -> float:
    """Flip `state.members[first:last]` if a Metropolis test allows; return the gap's change."""
    pull = 0.0
    for member in range(first, last):
        v = state.members[member]
        pull += -state.field[v] if state.bits[v] else state.field[v]
    change: float = _flip(web, state, first, last) - pull
    if alone:
        v = state.members[first]
        state.gains[0, v] += change + pull if state.bits[v] else -change - pull
        state.gains[1, v] += 1
    # In a swap the partner takes what we give up, so the field's own pull cancels.
    if rng.random() < np.exp(heat * change + (pull if alone else 0.0)):
        return change
    _flip(web, state, first, last)
    return 0.0


@borrowing
def _single_flips(web: Web, state: _State, tries: int, heat: float, rng: Random) -> float:
    """A try at one of the constants does nothing, which keeps the chain aperiodic."""
    change = 0.0
    for _ in range(tries):
        v = state.members[0] = below(len(state.bits), rng)
        allowed = v >= CONSTANTS
        for index in range(web.clause_bounds[v], web.clause_bounds[v + 1]):
            allowed &= (
                web.clauses[index, _OWN_VALUE] == state.bits[v]
                or web.clauses[index, _OTHER_VALUE] != state.bits[web.clauses[index, _OTHER]]
            )
        if allowed:
            change += _try(web, state, 0, 1, heat, True, rng)
    return change


@borrowing
def _gather(web: Web, state: _State, differs: Bools) -> int:
    """List the connected sets of the variables that differ, and count them. Clears `differs`."""
    sets = done = count = 0
    for seed in range(len(differs)):
        if not differs[seed]:
            continue
        state.members[count], differs[seed] = seed, False
        count += 1
        while done < count:
            v = state.members[done]
            done += 1
            for index in range(web.clause_bounds[v], web.clause_bounds[v + 1]):
                other = web.clauses[index, _OTHER]
                if differs[other]:
                    state.members[count], differs[other] = other, False
                    count += 1
        sets += 1
        state.bounds[sets] = count
    return sets


@borrowing
def _swaps(web: Web, state: _State, differs: Bools, heat: float, rng: Random) -> float:
    """Try each connected set of differences from a partner, in one order or the opposite."""
    sets, backwards = _gather(web, state, differs), rng.random() < 0.5
    change = 0.0
    for turn in range(sets):
        index = sets - 1 - turn if backwards else turn
        change += _try(web, state, state.bounds[index], state.bounds[index + 1], heat, False, rng)
    return change


@kernel
def run(
    web: Web,
    bits: Bools,
    field: Floats,
    heats: Floats,
    tries: int,
    partners: Bools,
    shared: Bools,
    rng: Random,
) -> tuple[Floats, Floats]:
    """Move `bits` at each heat in turn. Give the gap at first and after each heat, and the gains.

    A heat gets `tries` single flips. If there are partners, a row for each heat, it also gets swaps
    of the `shared` variables and then as many flips again. The whole of that is reversible.
    """
    state = _State(
        bits,
        field,
        np.full((2 * len(web.side), 2), NOBODY),
        web.spare.copy(),
        np.empty(len(bits), np.int64),
        np.zeros(len(bits), np.int64),
        np.zeros((2, len(bits))),
    )
    gap = 0.0
    for row in range(len(web.side)):
        if bits[web.operations[row, _MORE]] > bits[web.operations[row, _LESS]]:
            gap += _toggle(web, state, row)
    for v in range(len(bits)):
        gap -= field[v] * bits[v]
    gaps, differs = np.full(len(heats) + 1, gap), np.empty(len(bits), np.bool_)
    for stage in range(len(heats)):
        gap += _single_flips(web, state, tries, heats[stage], rng)
        if len(partners):
            for v in range(len(bits)):
                differs[v] = shared[v] and partners[stage, v] != bits[v]
            gap += _swaps(web, state, differs, heats[stage], rng)
            gap += _single_flips(web, state, tries, heats[stage], rng)
        gaps[stage + 1] = gap
    return gaps, state.gains
