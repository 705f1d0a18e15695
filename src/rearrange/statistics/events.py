"""The table of the events that recur across draws, with the support of each."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve

from rearrange.arrays import START, Array, Floats, Ints
from rearrange.genomes.arrangement import Pair
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout, extremity_names
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Table
from rearrange.statistics.history import history_cost, kind_names
from rearrange.statistics.recurrence import LEAST_SUPPORT, Event, Recurring
from rearrange.statistics.replichores import CENTRES
from rearrange.statistics.root import joined_branches
from rearrange.statistics.strips import replay_cost


class Events(Statistic):
    """The support of each event that recurs. The `survey` is made when the first draws come.

    It must be given all draws in order, since it does not look at the surveyed ones again.
    """

    name = "events"
    columns = ("branch", "kind", "cut", "join")
    is_support = may_be_empty = True

    def __init__(self, survey: Callable[[], Recurring]) -> None:
        self._survey, self._measured = survey, 0

    @cached_property
    def _recurring(self) -> Recurring:
        return self._survey()

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        codes = self._recurring.surveyed[self._measured : self._measured + len(draws)]
        if len(codes) < len(draws):
            codes += self._recurring.codes(draws[len(codes) :])
        self._measured += len(draws)
        present = np.zeros((len(draws), len(self._recurring.events)), np.int8)
        for row, own in zip(present, codes, strict=True):
            row[own] = 1
        return np.arange(present.shape[1]), present

    def cost(self, problem: Problem, draws: Draws) -> float:
        surveying = 0 if self._measured else replay_cost(problem, draws, self.reference)
        return history_cost(problem, draws) + surveying

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        events, names = self._events(codes), extremity_names(problem.blocks)

        def written(pairs: list[Pair]) -> str:
            return ";".join(f"{'start' if x == START else names[x]}-{names[y]}" for x, y in pairs)

        return [
            Column(problem.tree.names, np.array([each.node for each in events], int)),
            Column(kind_names(problem.model), np.array([each.kind for each in events], int)),
            Column.each([written(each.cut) for each in events]),
            Column.each([written(each.join) for each in events]),
        ]

    def finished(self, problem: Problem, table: Table) -> Table:
        support = table.estimates.mean
        rows = np.lexsort([-support, table.columns["branch"].rows])
        table = table.taken(rows[support[rows] >= LEAST_SUPPORT])
        codes, nodes = table.estimates.codes, table.columns["branch"].rows
        chromosomes, breakpoints = _located(self._events(codes), self.reference)
        lengths, *places = self._recurring.means[codes].T
        details = {
            "parent": Column(problem.tree.names, joined_branches(problem)[1][nodes]),
            "chromosomes": Column.each(chromosomes),
            "breakpoints": Column.each(breakpoints),
            "length": Column.of(lengths.round().astype(int)),
            **(_between_origin_and_terminus(*places) if places else {}),
            "support": Column.of(table.estimates.mean),
        }
        return evolve(table, details=details)

    def _events(self, codes: Ints) -> list[Event]:
        return [self._recurring.events[code] for code in codes.tolist()]


def _between_origin_and_terminus(
    nearer: Floats, farther: Floats, symmetry: Floats, *shares: Floats
) -> dict[str, Column]:
    centres = np.where(np.isnan(symmetry), len(CENTRES), np.argmax(shares, axis=0))
    return {
        "around": Column([*CENTRES, None], centres),
        "nearer": Column.of(nearer),
        "farther": Column.of(farther),
        "symmetry": Column.of(symmetry),
    }


def _located(events: Sequence[Event], reference: Layout) -> tuple[list[str], list[str]]:
    """For each event, the sequences and the gaps of the reference beside the ends it changes."""
    gap_at = np.empty(2 * len(reference.entries) + 1, int)
    gap_at[reference.gap_sides] = np.arange(len(reference.gaps))[:, None]
    sequences = [reference.genome.sequences[each] for each in reference.gap_sequences]
    beside, spans = gap_at.tolist(), reference.gap_spans.tolist()
    chromosomes, breakpoints = [], []
    for event in events:
        gaps = sorted({beside[x] for pair in (*event.cut, *event.join) for x in pair if x >= 0})
        chromosomes.append(";".join(dict.fromkeys(sequences[gap] for gap in gaps)))
        breakpoints.append(";".join("{}:{}-{}".format(sequences[gap], *spans[gap]) for gap in gaps))
    return chromosomes, breakpoints
