"""Metropolis moves on labelings that are weighted by their numbers of scenarios.

Flipping a variable adds or removes one operation on each edge around its ancestors. That changes
a factorial and merges or splits one path, so the ratio of weights costs a walk along those paths.
Single flips reach every labeling, since each can be emptied one variable at a time.

At *heat* s, a labeling x with W(x) scenarios has the log weight s log W(x) + (1 - s) field . x.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rearrange.kernels import below, borrowing, kernel
from rearrange.plugin import Bools, Floats, Ints, Random
from rearrange_scj.changes import CONSTANTS
from rearrange_scj.clocks import NOBODY, walk
from rearrange_scj.connectivity import packed
from rearrange_scj.rooting import Pinned
from rearrange_scj.zigzag import log_path_shares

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
    """For each number, its logarithm and that of the share of a path of that size."""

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
        logs = np.column_stack([np.log(np.arange(longest + 1).clip(1)), log_path_shares(longest)])
        return cls(
            changes.side.astype(np.int64),
            changes.ends,
            np.column_stack([changes.edge, changes.more, changes.less]).astype(np.int64),
            touched // 2,
            bounds,
            clauses[by_variable],
            clause_bounds,
            pinned.spare,
            logs,
        )


@borrowing
def _toggle(web: Web, row: int, adding: bool, holder: Ints, lengths: Ints) -> float:
    """Add or remove one operation, and return the change in log W."""
    left, _, end = walk(row, web.ends[row, 0], web.side, web.ends, holder)
    if end == web.ends[row, 1]:
        gain = -math.log(2)
    else:
        right = walk(row, web.ends[row, 1], web.side, web.ends, holder)[0]
        gain = web.logs[left + right + 1, 1] - web.logs[left, 1] - web.logs[right, 1]
    edge, side = web.operations[row, _EDGE], web.side[row]
    gain += web.logs[lengths[edge] + adding, 0]
    lengths[edge] += 1 if adding else -1
    holder[web.ends[row, 0], side] = holder[web.ends[row, 1], side] = row if adding else NOBODY
    return gain if adding else -gain


@borrowing
def _flip(web: Web, members: Ints, count: int, bits: Bools, holder: Ints, lengths: Ints) -> float:
    """Flip the first `count` members, and return the change in log W."""
    for member in range(count):
        bits[members[member]] ^= True
    gain = 0.0
    for adding in (False, True):
        for member in range(count):
            v = members[member]
            for index in range(web.touched_bounds[v], web.touched_bounds[v + 1]):
                row = web.touched[index]
                wanted = bits[web.operations[row, _MORE]] > bits[web.operations[row, _LESS]]
                held = holder[web.ends[row, 0], web.side[row]] == row
                if wanted == adding and held != adding:
                    gain += _toggle(web, row, adding, holder, lengths)
    return gain


@kernel
def _lay_out(web: Web, bits: Bools) -> tuple[Ints, Ints, float]:
    """The operation at each end, the length of each edge with its spare, and log W."""
    holder, lengths = np.full((2 * len(web.side), 2), NOBODY), web.spare.copy()
    log_weight = 0.0
    for row in range(len(web.side)):
        if bits[web.operations[row, _MORE]] > bits[web.operations[row, _LESS]]:
            log_weight += _toggle(web, row, True, holder, lengths)
    return holder, lengths, log_weight


@borrowing
def _may_flip(web: Web, v: int, bits: Bools) -> bool:
    allowed = v >= CONSTANTS
    for index in range(web.clause_bounds[v], web.clause_bounds[v + 1]):
        allowed &= (
            web.clauses[index, _OWN_VALUE] == bits[v]
            or web.clauses[index, _OTHER_VALUE] != bits[web.clauses[index, _OTHER]]
        )
    return allowed


@kernel
def flip(web: Web, bits: Bools, field: Floats, heats: Floats, tries: int, rng: Random) -> Floats:
    """Try some flips at each heat. The result is log W - field . x at first and after each heat.

    A try at one of the constants does nothing, which keeps the chain aperiodic.
    """
    holder, lengths, gap = _lay_out(web, bits)
    for v in range(len(bits)):
        gap -= field[v] * bits[v]
    gaps, members = np.full(len(heats) + 1, gap), np.empty(1, np.int64)
    for stage in range(len(heats)):
        for _ in range(tries):
            v = members[0] = below(len(bits), rng)
            if _may_flip(web, v, bits):
                pull = -field[v] if bits[v] else field[v]
                change = _flip(web, members, len(members), bits, holder, lengths) - pull
                if rng.random() < np.exp(heats[stage] * change + pull):
                    gap += change
                else:
                    _flip(web, members, len(members), bits, holder, lengths)
        gaps[stage + 1] = gap
    return gaps


@borrowing
def _gather(web: Web, seed: int, differs: Bools, members: Ints) -> int:
    """Move the variables that clauses link to `seed` from `differs` to `members`; count them."""
    members[0], differs[seed] = seed, False
    done, count = 0, 1
    while done < count:
        v = members[done]
        done += 1
        for index in range(web.clause_bounds[v], web.clause_bounds[v + 1]):
            other = web.clauses[index, _OTHER]
            if differs[other]:
                members[count], differs[other] = other, False
                count += 1
    return count


@kernel
def exchange(
    web: Web, bits: Bools, field: Floats, partners: Bools, movable: Bools, rng: Random
) -> None:
    """Borrow parts of each row of `partners`, which are independent draws at heat 0.

    Two labelings can swap any connected set of the variables in which they differ. Each swap is
    its own inverse and leaves those sets as they were, so it is a Metropolis move on the pair. It
    crosses in one step what single flips would cross only through labelings of little weight.
    """
    holder, lengths, _ = _lay_out(web, bits)
    members, differs = np.empty(len(bits), np.int64), np.empty(len(bits), np.bool_)
    for partner in range(len(partners)):
        for v in range(len(bits)):
            differs[v] = movable[v] and partners[partner, v] != bits[v]
        for seed in range(len(bits)):
            if differs[seed]:
                count = _gather(web, seed, differs, members)
                pull = 0.0
                for member in range(count):
                    v = members[member]
                    pull += -field[v] if bits[v] else field[v]
                if rng.random() >= np.exp(_flip(web, members, count, bits, holder, lengths) - pull):
                    _flip(web, members, count, bits, holder, lengths)
