"""The sorting reversals that split no cycle, and lower the penalty instead.

A *cut* acts within a cycle of a bad component and makes the component good; it sorts if the penalty
falls by 1. A *merge* acts on two components. It joins two cycles and makes good every component
that holds one of its gaps or separates them; it sorts if the penalty falls by 2. Nothing else
lowers the penalty enough (Siepel; Bergeron, Mixtacki and Stoye).

Either way the new word is the old one without some components, and which ones depends only on the
*slots* of the two gaps: slot `2r + 1` is the stretch of run `r`, and slot `2r` lies before it. So
each pair of slots is tested once, on the word alone, and most pairs need no test.
"""

from typing import TypeAlias

import numpy as np

from rearrange.kernels import borrowing, kernel
from rearrange.plugin import Array, Ints
from rearrange_reversal.diagram import pair_code
from rearrange_reversal.distance import Survey, count_hurdles, penalty

Slots: TypeAlias = Array
"""A record for each slot, and one more."""

_SLOT = np.dtype(
    [
        ("begin", np.int32),  # Its first gap.
        ("hurdle", np.int32),  # The number, in circular order, of the hurdle it lies in, or -1.
    ]
)
_INSIDE, _OUTSIDE = 1, 2


@kernel
def blank_slots(gaps: int) -> Slots:
    """Room for the slots of diagrams of up to so many gaps."""
    return np.empty(2 * gaps + 2, _SLOT)


@borrowing
def link_cycles(survey: Survey) -> None:
    """Fill in `link`, with the next gap to the right on the same cycle, or -1."""
    for gap in range(len(survey)):
        survey[gap].link = -1
    for gap in range(len(survey) - 1, -1, -1):
        first = survey[gap].cycle
        if first != gap:
            survey[gap].link, survey[first].link = survey[first].link, gap


@borrowing
def find_slots(survey: Survey, runs: int, slots: Slots) -> None:
    """Fill the slots of an examined diagram with bad components."""
    slots[0].begin, slots[2 * runs + 1].begin = 0, len(survey)
    run = -1
    for gap in range(len(survey)):
        component = survey[gap].component
        if not survey[component].good:
            if run < 0 or component != survey[run].word:
                run += 1
                slots[2 * run + 1].begin = gap
            slots[2 * run + 2].begin = gap + 1
    hurdles = 0
    for run in range(runs):
        is_hurdle = survey[survey[run].word].runs == 1
        slots[2 * run].hurdle = -1
        slots[2 * run + 1].hurdle = hurdles if is_hurdle else -1
        hurdles += is_hurdle
    slots[2 * runs].hurdle = -1
    if survey[0].word == survey[runs - 1].word and slots[1].hurdle == 0:  # It surrounds the rest.
        slots[0].hurdle = slots[2 * runs - 1].hurdle = slots[2 * runs].hurdle = 0


@borrowing
def list_clearing(survey: Survey, runs: int, slots: Slots, trial: Survey, codes: Ints) -> int:
    """Fill `codes` with the sorting cuts and merges, until it is full.

    The survey is that of an examined diagram with linked cycles, and has one record for each gap.
    """
    find_slots(survey, runs, slots)
    found = _list_cuts(survey, runs, slots, trial, codes)
    return found + _list_merges(survey, runs, slots, trial, codes[found:])


@borrowing
def _list_cuts(survey: Survey, runs: int, slots: Slots, trial: Survey, codes: Ints) -> int:
    found, wanted = 0, penalty(survey, runs) - 1
    for slot in range(1, 2 * runs, 2):
        if found == len(codes) or _penalty_after(survey, runs, slot, slot, trial) != wanted:
            continue
        for left in range(slots[slot].begin, slots[slot + 1].begin):
            right = survey[left].link if survey[left].component == survey[slot >> 1].word else -1
            while right >= 0 and found < len(codes):
                codes[found] = pair_code(left, right)
                found, right = found + 1, survey[right].link
    return found


@borrowing
def _list_merges(survey: Survey, runs: int, slots: Slots, trial: Survey, codes: Ints) -> int:
    hurdles, protected = count_hurdles(survey, runs)
    found, wanted = 0, penalty(survey, runs) - 2
    fortress = wanted == hurdles - 1
    # Merging hurdles that are not neighbours makes no new hurdle, and at most two super hurdles.
    no_new_fortress = fortress or hurdles % 2 == 0 or hurdles - protected > 4
    for first in range(2 * runs + 1):
        for second in range(first + 1, 2 * runs + 1 if found < len(codes) else 0):
            one, other = slots[first].hurdle, slots[second].hurdle
            if (max(one, other) if fortress else min(one, other)) < 0:
                continue
            sure = no_new_fortress and min(one, other) >= 0 and 1 < abs(one - other) < hurdles - 1
            if sure or _penalty_after(survey, runs, first, second, trial) == wanted:
                found += _list_between(first, second, slots, codes[found:])
    return found


@borrowing
def _list_between(first: int, second: int, slots: Slots, codes: Ints) -> int:
    found = 0
    for left in range(slots[first].begin, slots[first + 1].begin):
        for right in range(slots[second].begin, slots[second + 1].begin):
            if found == len(codes):
                return found
            codes[found] = pair_code(left, right)
            found += 1
    return found


@borrowing
def _penalty_after(survey: Survey, runs: int, first: int, second: int, trial: Survey) -> int:
    """The penalty without the components that hold or separate two slots."""
    for run in range(runs):
        trial[survey[run].word].link = 0
    for run in range(runs):
        inside, outside = first <= 2 * run + 1 <= second, not first < 2 * run + 1 < second
        trial[survey[run].word].link |= _INSIDE * inside | _OUTSIDE * outside
    kept, previous = 0, -1
    for run in range(runs):
        component = survey[run].word
        if trial[component].link != _INSIDE | _OUTSIDE and component != previous:
            trial[kept].word = previous = component
            kept += 1
    return penalty(trial, kept)
