"""The sorting reversals that split no cycle, and lower the penalty instead.

A *cut* acts within a cycle of an unoriented component and makes the component oriented; it sorts if
the penalty falls by 1. A *merge* acts on two components. It joins two cycles and makes oriented
every component that holds one of its black edges or separates them; it sorts if the penalty falls
by 2. Nothing else lowers the penalty enough (Siepel; Bergeron, Mixtacki and Stoye).

Either way the new word is the old one without some components, and which ones depends only on the
*slots* of the two black edges: slot `2r + 1` is the stretch of run `r`, and slot `2r` lies before
it. So each pair of slots is tested once, on the word alone, and most pairs need no test.
"""

from typing import TypeAlias

import numpy as np

from rearrange.kernels import internal, kernel
from rearrange.plugin import Array, Ints
from rearrange_reversal.distance import Records, count_hurdles, penalty
from rearrange_reversal.layout import pair_code

Slots: TypeAlias = Array
"""A record for each slot, and one more."""

_SLOT = np.dtype(
    [
        ("begin", np.int32),  # Its first black edge.
        ("hurdle", np.int32),  # The number, in circular order, of the hurdle it lies in, or -1.
    ]
)
_INSIDE, _OUTSIDE = 1, 2


@kernel
def blank_slots(edges: int) -> Slots:
    """A workspace for the slots of graphs of up to so many black edges."""
    return np.empty(2 * edges + 2, _SLOT)


@internal
def link_cycles(records: Records) -> None:
    """Fill in `link`, with the next black edge to the right on the same cycle, or -1."""
    for edge in range(len(records)):
        records[edge].link = -1
    for edge in range(len(records) - 1, -1, -1):
        first = records[edge].cycle
        if first != edge:
            records[edge].link, records[first].link = records[first].link, edge


@internal
def find_slots(records: Records, runs: int, slots: Slots) -> None:
    """Fill the slots of an examined graph with unoriented components."""
    slots[0].begin, slots[2 * runs + 1].begin = 0, len(records)
    run = -1
    for edge in range(len(records)):
        component = records[edge].component
        if not records[component].oriented:
            if run < 0 or component != records[run].word:
                run += 1
                slots[2 * run + 1].begin = edge
            slots[2 * run + 2].begin = edge + 1
    hurdles = 0
    for run in range(runs):
        is_hurdle = records[records[run].word].runs == 1
        slots[2 * run].hurdle = -1
        slots[2 * run + 1].hurdle = hurdles if is_hurdle else -1
        hurdles += is_hurdle
    slots[2 * runs].hurdle = -1
    if records[0].word == records[runs - 1].word and slots[1].hurdle == 0:  # It surrounds the rest.
        slots[0].hurdle = slots[2 * runs - 1].hurdle = slots[2 * runs].hurdle = 0


@internal
def list_clearing(records: Records, runs: int, slots: Slots, trial: Records, codes: Ints) -> int:
    """Fill `codes` with the sorting cuts and merges, until it is full.

    The records are those of an examined graph with linked cycles, and has one record for each black
    edge.
    """
    find_slots(records, runs, slots)
    found = _list_cuts(records, runs, slots, trial, codes)
    return found + _list_merges(records, runs, slots, trial, codes[found:])


@internal
def _list_cuts(records: Records, runs: int, slots: Slots, trial: Records, codes: Ints) -> int:
    found, wanted = 0, penalty(records, runs) - 1
    for slot in range(1, 2 * runs, 2):
        if found == len(codes) or _penalty_after(records, runs, slot, slot, trial) != wanted:
            continue
        for left in range(slots[slot].begin, slots[slot + 1].begin):
            right = records[left].link if records[left].component == records[slot >> 1].word else -1
            while right >= 0 and found < len(codes):
                codes[found] = pair_code(left, right)
                found, right = found + 1, records[right].link
    return found


@internal
def _list_merges(records: Records, runs: int, slots: Slots, trial: Records, codes: Ints) -> int:
    hurdles, protected = count_hurdles(records, runs)
    found, wanted = 0, penalty(records, runs) - 2
    fortress = wanted == hurdles - 1
    # Merging hurdles that are not neighbours makes no new hurdle, and at most two super hurdles.
    no_new_fortress = fortress or hurdles % 2 == 0 or hurdles - protected > 4
    for first in range(2 * runs + 1):
        for second in range(first + 1, 2 * runs + 1 if found < len(codes) else 0):
            one, other = slots[first].hurdle, slots[second].hurdle
            if (max(one, other) if fortress else min(one, other)) < 0:
                continue
            sure = no_new_fortress and min(one, other) >= 0 and 1 < abs(one - other) < hurdles - 1
            if sure or _penalty_after(records, runs, first, second, trial) == wanted:
                found += _list_between(first, second, slots, codes[found:])
    return found


@internal
def _list_between(first: int, second: int, slots: Slots, codes: Ints) -> int:
    found = 0
    for left in range(slots[first].begin, slots[first + 1].begin):
        for right in range(slots[second].begin, slots[second + 1].begin):
            if found == len(codes):
                return found
            codes[found] = pair_code(left, right)
            found += 1
    return found


@internal
def _penalty_after(records: Records, runs: int, first: int, second: int, trial: Records) -> int:
    """The penalty without the components that hold or separate two slots."""
    for run in range(runs):
        trial[records[run].word].link = 0
    for run in range(runs):
        inside, outside = first <= 2 * run + 1 <= second, not first < 2 * run + 1 < second
        trial[records[run].word].link |= _INSIDE * inside | _OUTSIDE * outside
    kept, previous = 0, -1
    for run in range(runs):
        component = records[run].word
        if trial[component].link != _INSIDE | _OUTSIDE and component != previous:
            trial[kept].word = previous = component
            kept += 1
    return penalty(trial, kept)
