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

from typing import NamedTuple

import numpy as np

from rearrange.kernels import borrowing, inlined, kernel
from rearrange.plugin import Ints
from rearrange_reversal.diagram import draw_chords, lay_out


class Survey(NamedTuple):
    """What is known about a diagram. A cycle or a component is named by its first gap."""

    cycle: Ints
    """The cycle of each gap."""
    direction: Ints
    """For each gap: 0 if its cycle passes it from left to right, else 1."""
    length: Ints
    """The number of gaps of each cycle."""
    component: Ints
    """The component of each gap."""
    good: Ints
    """For each component: 0 if it is bad."""
    word: Ints
    """The bad component of each run."""
    runs: Ints
    """The number of runs of each bad component."""
    reach: Ints
    stack: Ints


class Workspace(NamedTuple):
    """Room for any number of calls of `distance`."""

    points: Ints
    where: Ints
    mate: Ints
    survey: Survey


@kernel
def blank_survey(gaps: int) -> Survey:
    """Room to survey diagrams of up to so many gaps."""
    rows = np.empty((9, gaps), np.int32)
    return Survey(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7], rows[8])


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
    gaps = len(mate) // 2
    splits, unoriented = find_cycles(mate, survey)
    if not unoriented:
        return splits
    find_components(gaps, survey)
    return splits + penalty(survey.word[: spell(gaps, survey)], survey.runs)


@borrowing
def examine(mate: Ints, survey: Survey) -> tuple[int, int, int]:
    """Fill the whole survey. Returns gaps - cycles, the penalty, and the number of runs."""
    gaps = len(mate) // 2
    splits, unoriented = find_cycles(mate, survey)
    find_components(gaps, survey)
    runs = spell(gaps, survey) if unoriented else 0
    return splits, penalty(survey.word[:runs], survey.runs) if runs else 0, runs


@borrowing
def find_cycles(mate: Ints, survey: Survey) -> tuple[int, int]:
    """Returns gaps - cycles, and the number of cycles that would be bad if they stood alone."""
    gaps = len(mate) // 2
    cycle, direction = survey.cycle, survey.direction
    for gap in range(gaps):
        cycle[gap] = -1
    splits = unoriented = 0
    for first in range(gaps):
        if cycle[first] >= 0:
            continue
        entry = np.uint32(2 * first)
        length = backward = last = 0
        while not length or entry != 2 * first:
            gap = entry >> np.uint32(1)
            cycle[gap], direction[gap] = first, entry & 1
            length, backward, last = length + 1, backward | entry & 1, max(last, np.int64(gap))
            entry = np.uint32(mate[entry ^ np.uint32(1)])
        good = backward | (length == 1)
        survey.length[first], survey.reach[first], survey.good[first] = length, last, good
        splits += length - 1
        unoriented += 1 - good
    return splits, unoriented


@borrowing
def find_components(gaps: int, survey: Survey) -> None:
    """Join crossing cycles. The stack holds the components that have begun and not ended."""
    component, reach, stack = survey.component, survey.reach, survey.stack
    top = -1
    for gap in range(gaps):
        first = component[gap] = survey.cycle[gap]
        if first == gap:
            top += 1
            stack[top] = gap
        while stack[top] > first:
            inner, outer = stack[top], stack[top - 1]
            component[inner] = outer
            reach[outer] = max(reach[outer], reach[inner])
            survey.good[outer] |= survey.good[inner]
            top -= 1
        top -= reach[stack[top]] == gap
    for gap in range(gaps):
        component[gap] = component[component[gap]]


@borrowing
def spell(gaps: int, survey: Survey) -> int:
    """Write the word of the bad components, from left to right. Returns its length."""
    runs, previous = 0, -1
    for gap in range(gaps):
        component = survey.component[gap]
        if not survey.good[component] and component != previous:
            survey.word[runs] = previous = component
            runs += 1
    return runs


@borrowing
def count_hurdles(word: Ints, runs: Ints) -> tuple[int, int]:
    """The numbers of hurdles and of super hurdles. Fills `runs`."""
    size = len(word) - (len(word) > 1 and word[0] == word[-1])
    for place in range(size):
        runs[word[place]] = 0
    for place in range(size):
        runs[word[place]] += 1
    hurdles = protected = 0
    for place in range(size):
        if runs[word[place]] == 1:
            before = word[place - 1 if place else size - 1]
            after = word[place + 1 if place + 1 < size else 0]
            hurdles += 1
            protected += before == after and runs[before] == 2
    return hurdles, protected


@inlined
def penalty(word: Ints, runs: Ints) -> int:
    """The reversals that the bad components add to the distance."""
    hurdles, protected = count_hurdles(word, runs)
    return hurdles + (hurdles % 2 == 1 and protected == hurdles)
