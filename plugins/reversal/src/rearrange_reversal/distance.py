"""The reversal distance, in linear time.

Gaps and chords alternate along cycles, and cycles whose chords cross form components. A component
is *bad* if it needs sorting and all its cycles pass their gaps in one direction. The distance is
gaps - cycles + a *penalty* for the bad components (Hannenhalli and Pevzner). Components come from
one scan with a stack (Bader, Moret and Yan).

The penalty depends only on the *word* of the bad components: their names in the order of their
gaps, around a circle, with repeats merged into *runs*. A hurdle has one run. It is a super hurdle
if its run lies between the only two runs of another component. The penalty is the number of
hurdles, and one more for a fortress: an odd number of hurdles, all of them super hurdles.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from rearrange.kernels import borrowing, kernel
from rearrange.plugin import Array, Ints
from rearrange_reversal.diagram import draw_chords, lay_out

Survey: TypeAlias = Array
"""A record for each gap. A cycle or a component is named by its first gap, and uses its record."""

_SURVEYED = np.dtype(
    [
        ("cycle", np.int32),  # Of a gap.
        ("component", np.int32),  # Of a gap.
        ("length", np.int32),  # Of a cycle: its number of gaps.
        ("reach", np.int32),  # Of a cycle or a component: its last gap.
        ("runs", np.int32),  # Of a bad component: its number of runs.
        ("word", np.int32),  # Of a run: its component.
        ("link", np.int32),  # For the stack of `find_components`, and free afterwards.
        ("direction", np.int16),  # Of a gap: 1 if its cycle passes it from right to left.
        ("good", np.int16),  # Of a component: 0 if it is bad.
    ],
    align=True,
)


class Workspace(NamedTuple):
    """Room for any number of calls of `distance`."""

    points: Ints
    where: Ints
    mate: Ints
    survey: Survey


@kernel
def blank_survey(gaps: int) -> Survey:
    """Room to survey diagrams of up to so many gaps."""
    return np.empty(gaps, _SURVEYED)


@kernel
def workspace(blocks: int) -> Workspace:
    """A workspace for genomes of up to so many blocks."""
    rows = np.empty((3, 2 * blocks + 2), np.int32)
    return Workspace(rows[0], rows[1], rows[2], blank_survey(blocks + 1))


@borrowing
def distance(source: Ints, target: Ints, work: Workspace) -> int:
    """The distance between two rows of partners: both linear and directed, or both circular."""
    size = lay_out(source, work.points, work.where)
    draw_chords(target, work.where, work.mate)
    return diagram_distance(work.mate[:size], work.survey)


@kernel
def one_distance(source: Ints, target: Ints) -> int:
    """`distance`, for a caller without a workspace."""
    return distance(source, target, workspace(len(source) // 2))


@borrowing
def diagram_distance(mate: Ints, survey: Survey) -> int:
    """The number of reversals that sort a diagram."""
    splits, unoriented = find_cycles(mate, survey)
    if not unoriented:
        return splits
    return splits + penalty(survey, find_components(survey[: len(mate) // 2]))


@borrowing
def examine(mate: Ints, survey: Survey) -> tuple[int, int, int]:
    """Fill the whole survey. Returns gaps - cycles, the penalty, and the number of runs."""
    splits, _ = find_cycles(mate, survey)
    runs = find_components(survey[: len(mate) // 2])
    return splits, penalty(survey, runs) if runs else 0, runs


@borrowing
def find_cycles(mate: Ints, survey: Survey) -> tuple[int, int]:
    """Returns gaps - cycles, and the number of cycles that would be bad if they stood alone."""
    gaps = len(mate) // 2
    for gap in range(gaps):
        survey[gap].cycle = -1
    splits = unoriented = 0
    for first in range(gaps):
        if survey[first].cycle >= 0:
            continue
        entry = np.uint32(2 * first)
        length = backward = last = 0
        while not length or entry != 2 * first:
            passed = survey[entry >> np.uint32(1)]
            passed.cycle, passed.direction = first, entry & 1
            length, backward = length + 1, backward | int(entry) & 1
            last = max(last, int(entry) >> 1)
            entry = np.uint32(mate[entry ^ np.uint32(1)])
        cycle = survey[first]
        cycle.length, cycle.reach, cycle.good = length, last, backward | (length == 1)
        splits += length - 1
        unoriented += 1 - cycle.good
    return splits, unoriented


@borrowing
def find_components(survey: Survey) -> int:
    """Join crossing cycles, and write the word. Returns the number of runs, from left to right."""
    top, current = 0, 0  # Below the current component are those that have begun and not ended.
    for gap in range(len(survey)):
        first = survey[gap].component = survey[gap].cycle
        if first == gap and survey[gap].length > 1:
            survey[top].link, top, current = current, top + 1, gap
        while current > first:
            inner, top = survey[current], top - 1
            inner.component = current = survey[top].link
            survey[current].reach = max(survey[current].reach, inner.reach)
            survey[current].good |= inner.good
        if top and survey[current].reach == gap:
            top, current = top - 1, survey[top - 1].link
    runs, previous = 0, -1
    for gap in range(len(survey)):
        component = survey[gap].component = survey[np.uint32(survey[gap].component)].component
        if not survey[np.uint32(component)].good and component != previous:
            survey[runs].word = previous = component
            runs += 1
    return runs


@borrowing
def count_hurdles(survey: Survey, runs: int) -> tuple[int, int]:
    """The numbers of hurdles and super hurdles. Fills in the runs of each component."""
    size = runs - (runs > 1 and survey[0].word == survey[runs - 1].word)
    for place in range(size):
        survey[survey[place].word].runs = 0
    for place in range(size):
        survey[survey[place].word].runs += 1
    hurdles = protected = 0
    for place in range(size):
        if survey[survey[place].word].runs == 1:
            before = survey[place - 1 if place else size - 1].word
            after = survey[place + 1 if place + 1 < size else 0].word
            hurdles += 1
            protected += before == after and survey[before].runs == 2
    return hurdles, protected


@borrowing
def penalty(survey: Survey, runs: int) -> int:
    """The reversals that the bad components add to the distance."""
    hurdles, protected = count_hurdles(survey, runs)
    return hurdles + (hurdles % 2 == 1 and protected == hurdles)
