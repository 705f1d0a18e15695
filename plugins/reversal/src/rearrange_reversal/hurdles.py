"""The sorting reversals that split no cycle, and lower the penalty instead.

A *cut* acts within a cycle of a bad component and makes the component good; it sorts if the penalty
falls by 1. A *merge* acts on two components. It joins two cycles and makes good every component
that holds one of its gaps or separates them; it sorts if the penalty falls by 2. Nothing else
lowers the penalty enough (Siepel; Bergeron, Mixtacki and Stoye).

Either way the new word is the old one without some components, and which ones depends only on the
*slots* of the two gaps: slot `2r + 1` is the stretch of run `r`, and slot `2r` lies before it. So
each pair of slots is tested once, on the word alone, and most pairs need no test.
"""

from typing import NamedTuple

import numpy as np

from rearrange.kernels import borrowing, inlined, kernel
from rearrange.plugin import Ints
from rearrange_reversal.diagram import pair_code
from rearrange_reversal.distance import Survey, count_hurdles, penalty

_INSIDE, _OUTSIDE = 1, 2


class Slots(NamedTuple):
    """Where the gaps lie among the runs of bad components."""

    bounds: Ints
    """The first gap of each slot, and the number of gaps."""
    hurdle: Ints
    """For each slot: the number, in circular order, of the hurdle that it lies in, or -1."""
    later: Ints
    """For each gap: the next gap to the right on its cycle, or -1."""
    sides: Ints
    word: Ints
    runs: Ints


@kernel
def blank_slots(gaps: int) -> Slots:
    """Room for the slots of diagrams of up to so many gaps."""
    rows = np.empty((6, 2 * gaps + 2), np.int32)
    return Slots(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5])


@borrowing
def link_cycles(gaps: int, survey: Survey, later: Ints) -> None:
    """Fill `later` with the next gap to the right on the same cycle, or -1."""
    for gap in range(gaps):
        later[gap] = -1
    for gap in range(gaps - 1, -1, -1):
        first = survey.cycle[gap]
        if first != gap:
            later[gap], later[first] = later[first], gap


@borrowing
def find_slots(gaps: int, runs: int, survey: Survey, slots: Slots) -> None:
    """Fill `bounds` and `hurdle`, for an examined diagram with bad components."""
    word, run = survey.word, -1
    slots.bounds[0], slots.bounds[2 * runs + 1] = 0, gaps
    for gap in range(gaps):
        component = survey.component[gap]
        if not survey.good[component]:
            if run < 0 or component != word[run]:
                run += 1
                slots.bounds[2 * run + 1] = gap
            slots.bounds[2 * run + 2] = gap + 1
    hurdles = 0
    for run in range(runs):
        is_hurdle = survey.runs[word[run]] == 1
        slots.hurdle[2 * run] = -1
        slots.hurdle[2 * run + 1] = hurdles if is_hurdle else -1
        hurdles += is_hurdle
    slots.hurdle[2 * runs] = -1
    if word[0] == word[runs - 1] and survey.runs[word[0]] == 1:  # A hurdle around all the others.
        slots.hurdle[0] = slots.hurdle[2 * runs - 1] = slots.hurdle[2 * runs] = 0


@borrowing
def list_clearing(gaps: int, runs: int, survey: Survey, slots: Slots, codes: Ints) -> int:
    """Fill `codes` with the sorting cuts and merges of an examined diagram, until it is full."""
    find_slots(gaps, runs, survey, slots)
    link_cycles(gaps, survey, slots.later)
    word = survey.word[:runs]
    found = _list_cuts(word, survey, slots, codes)
    return found + _list_merges(word, slots, codes[found:])


@borrowing
def _list_cuts(word: Ints, survey: Survey, slots: Slots, codes: Ints) -> int:
    found, wanted = 0, penalty(word, slots.runs) - 1
    for slot in range(1, 2 * len(word), 2):
        if _penalty_after(word, slot, slot, slots) != wanted:
            continue
        for left in range(slots.bounds[slot], slots.bounds[slot + 1]):
            right = slots.later[left] if survey.component[left] == word[slot >> 1] else -1
            while right >= 0:
                if found == len(codes):
                    return found
                codes[found] = pair_code(left, right)
                found, right = found + 1, slots.later[right]
    return found


@borrowing
def _list_merges(word: Ints, slots: Slots, codes: Ints) -> int:
    hurdles, protected = count_hurdles(word, slots.runs)
    found, wanted = 0, penalty(word, slots.runs) - 2
    fortress = wanted == hurdles - 1
    # Merging hurdles that are not neighbours makes no new hurdle, and at most two super hurdles.
    no_new_fortress = fortress or hurdles % 2 == 0 or hurdles - protected > 4
    for first in range(2 * len(word) + 1):
        for second in range(first + 1, 2 * len(word) + 1):
            one, other = slots.hurdle[first], slots.hurdle[second]
            if (max(one, other) if fortress else min(one, other)) < 0:
                continue
            sure = no_new_fortress and min(one, other) >= 0 and 1 < abs(one - other) < hurdles - 1
            if sure or _penalty_after(word, first, second, slots) == wanted:
                found += _list_between(first, second, slots.bounds, codes[found:])
                if found == len(codes):
                    return found
    return found


@inlined
def _list_between(first: int, second: int, bounds: Ints, codes: Ints) -> int:
    found = 0
    for left in range(bounds[first], bounds[first + 1]):
        for right in range(bounds[second], bounds[second + 1]):
            if found == len(codes):
                return found
            codes[found] = pair_code(left, right)
            found += 1
    return found


@borrowing
def _penalty_after(word: Ints, first: int, second: int, slots: Slots) -> int:
    """The penalty without the components that hold or separate two slots."""
    sides = slots.sides
    for component in word:
        sides[component] = 0
    for run in range(len(word)):
        slot = 2 * run + 1
        sides[word[run]] |= _INSIDE * (first <= slot <= second) | _OUTSIDE * (
            not first < slot < second
        )
    size = 0
    for component in word:
        if sides[component] != _INSIDE | _OUTSIDE and (
            not size or slots.word[size - 1] != component
        ):
            slots.word[size] = component
            size += 1
    return penalty(slots.word[:size], slots.runs)
