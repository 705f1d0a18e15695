"""Metropolis moves on labelings that are weighted by their numbers of scenarios.

Flipping a variable adds or removes one operation on each edge around its ancestors. That changes
a factorial and merges or splits one path, so the ratio of weights costs a walk along those paths.
Single flips reach every labeling, since each can be emptied one variable at a time.

A labeling x has W(x) scenarios, and the weight M(x) under a `Mixture` of tilts. Its *log ratio* is
log W(x) - log M(x). At the inverse temperature beta, it has the log weight field . x + beta times
that ratio, where `field` is one of the tilts. Beta 0 can be drawn exactly. At beta 1, the weights
summed over the tilts are W.

Given a partner drawn at beta 0, the two labelings can swap any connected set of the variables in
which they differ (Houdayer's cluster move). A swap is its own inverse and leaves those sets as
they were. It crosses at once what single flips cross only through labelings of little weight.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rearrange.kernels import below, borrowing, kernel
from rearrange.plugin import Bools, Floats, Ints, Random
from rearrange_scj.connectivity import packed
from rearrange_scj.labelings.changes import CONSTANTS
from rearrange_scj.labelings.mixture import Mixture
from rearrange_scj.labelings.rooting import PinnedRoot
from rearrange_scj.pairwise.linear_extensions import NOBODY, walk
from rearrange_scj.pairwise.zigzag import log_path_shares

_EDGE, _MORE, _LESS = 0, 1, 2
_OTHER, _OWN_VALUE, _OTHER_VALUE = 0, 1, 2


class FlipIndex(NamedTuple):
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
    def of(cls, pinned: PinnedRoot) -> Self:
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
    mixture: Mixture
    terms: Floats
    """The mixture's, for these bits."""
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
def _toggle(lookup: FlipIndex, state: _State, row: int) -> float:
    """Add an operation that is not made, or remove one that is; return the change in log W."""
    edge, side, holder = lookup.operations[row, _EDGE], lookup.side[row], state.holder
    adding = holder[lookup.ends[row, 0], side] != row
    left, _, end = walk(row, lookup.ends[row, 0], lookup.side, lookup.ends, holder)
    if end == lookup.ends[row, 1]:  # A cycle has half the share of the path that it closes.
        gain = -math.log(2)
    else:
        right = walk(row, lookup.ends[row, 1], lookup.side, lookup.ends, holder)[0]
        gain = (
            lookup.log_shares[left + right + 1] - lookup.log_shares[left] - lookup.log_shares[right]
        )
    gain += lookup.logs[state.lengths[edge] + adding]
    state.lengths[edge] += 1 if adding else -1
    holder[lookup.ends[row, 0], side] = holder[lookup.ends[row, 1], side] = (
        row if adding else NOBODY
    )
    return float(gain if adding else -gain)


@borrowing
def _flip(lookup: FlipIndex, state: _State, first: int, last: int) -> float:
    """Flip `state.members[first:last]`, and return the change in log W."""
    bits = state.bits
    for member in range(first, last):
        bits[state.members[member]] ^= True
    gain = 0.0
    for adding in (False, True):
        for member in range(first, last):
            v = state.members[member]
            for index in range(lookup.touched_bounds[v], lookup.touched_bounds[v + 1]):
                row = lookup.touched[index]
                wanted = bits[lookup.operations[row, _MORE]] > bits[lookup.operations[row, _LESS]]
                held = state.holder[lookup.ends[row, 0], lookup.side[row]] == row
                if wanted == adding and held != adding:
                    gain += _toggle(lookup, state, row)
    return gain


@borrowing
def _log_sum(state: _State, group: int) -> float:
    terms = state.terms[group, : state.mixture.counts[group]]
    top, total = -np.inf, 0.0
    for term in terms:
        top = max(top, term)
    for term in terms:
        total += np.exp(term - top)
    return float(top + np.log(total))


@borrowing
def _follow(state: _State, group: int, first: int, last: int) -> None:
    """Bring the mixture's terms up to date with some flips."""
    for v in state.members[first:last]:
        for tilt in range(state.mixture.counts[group]):
            state.terms[group, tilt] += state.mixture.fields[v, tilt] * (2 * state.bits[v] - 1)


@borrowing
def _try(
    lookup: FlipIndex, state: _State, first: int, last: int, beta: float, alone: bool, rng: Random
) -> float:
    """Flip `state.members[first:last]`, which are of one component, if a Metropolis test allows.
    Returns the change in the log ratio."""
    tilt, leader = 0.0, state.members[first]
    for v in state.members[first:last]:
        tilt += -state.field[v] if state.bits[v] else state.field[v]
    gain: float = _flip(lookup, state, first, last)
    if alone:
        state.gains[0, leader] += gain if state.bits[leader] else -gain
        state.gains[1, leader] += 1
    group, change = state.mixture.group[leader], gain - tilt
    if group >= 0:
        change = gain + _log_sum(state, group)
        _follow(state, group, first, last)
        change -= _log_sum(state, group)
    # In a swap the partner takes what we give up, so the tilt cancels.
    if rng.random() < np.exp(beta * change + (tilt if alone else 0.0)):
        return change
    _flip(lookup, state, first, last)
    if group >= 0:
        _follow(state, group, first, last)
    return 0.0


@borrowing
def _single_flips(lookup: FlipIndex, state: _State, tries: int, beta: float, rng: Random) -> float:
    """A try at one of the constants does nothing, which keeps the chain aperiodic."""
    change = 0.0
    for _ in range(tries):
        v = state.members[0] = below(len(state.bits), rng)
        allowed = v >= CONSTANTS
        for index in range(lookup.clause_bounds[v], lookup.clause_bounds[v + 1]):
            allowed &= (
                lookup.clauses[index, _OWN_VALUE] == state.bits[v]
                or lookup.clauses[index, _OTHER_VALUE] != state.bits[lookup.clauses[index, _OTHER]]
            )
        if allowed:
            change += _try(lookup, state, 0, 1, beta, True, rng)
    return change


@borrowing
def _gather(lookup: FlipIndex, state: _State, differs: Bools) -> int:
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
            for index in range(lookup.clause_bounds[v], lookup.clause_bounds[v + 1]):
                other = lookup.clauses[index, _OTHER]
                if differs[other]:
                    state.members[count], differs[other] = other, False
                    count += 1
        sets += 1
        state.bounds[sets] = count
    return sets


@borrowing
def _swaps(lookup: FlipIndex, state: _State, differs: Bools, beta: float, rng: Random) -> float:
    """Try each connected set of differences from a partner, in one order or the opposite."""
    sets, backwards = _gather(lookup, state, differs), rng.random() < 0.5
    change = 0.0
    for turn in range(sets):
        index = sets - 1 - turn if backwards else turn
        change += _try(
            lookup, state, state.bounds[index], state.bounds[index + 1], beta, False, rng
        )
    return change


@kernel
def run(
    lookup: FlipIndex,
    bits: Bools,
    field: Floats,
    mixture: Mixture,
    terms: Floats,
    betas: Floats,
    tries: int,
    partners: Bools,
    shared: Bools,
    rng: Random,
) -> tuple[Floats, Floats]:
    """Move `bits` at each beta in turn. Give the log ratio at first and after each, and the gains.

    A beta gets `tries` single flips. If there are partners, a row for each beta, it also gets swaps
    of the `shared` variables and then as many flips again. The whole of that is reversible.
    """
    state = _State(
        bits,
        field,
        mixture,
        terms,
        np.full((2 * len(lookup.side), 2), NOBODY),
        lookup.spare.copy(),
        np.empty(len(bits), np.int64),
        np.zeros(len(bits), np.int64),
        np.zeros((2, len(bits))),
    )
    ratio = 0.0
    for row in range(len(lookup.side)):
        if bits[lookup.operations[row, _MORE]] > bits[lookup.operations[row, _LESS]]:
            ratio += _toggle(lookup, state, row)
    for v in range(len(bits)):
        ratio -= field[v] * bits[v] * (mixture.group[v] < 0)
    for group in range(len(terms)):
        ratio -= _log_sum(state, group)
    ratios, differs = np.full(len(betas) + 1, ratio), np.empty(len(bits), np.bool_)
    for stage in range(len(betas)):
        ratio += _single_flips(lookup, state, tries, betas[stage], rng)
        if len(partners):
            for v in range(len(bits)):
                differs[v] = shared[v] and partners[stage, v] != bits[v]
            ratio += _swaps(lookup, state, differs, betas[stage], rng)
            ratio += _single_flips(lookup, state, tries, betas[stage], rng)
        ratios[stage + 1] = ratio
    return ratios, state.gains
