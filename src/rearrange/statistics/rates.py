"""Events in a unit of time, on a tree that has branch lengths."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from rearrange.arrays import Array, Floats, Ints
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Table
from rearrange.statistics.history import fragmented, history, history_cost, kind_names
from rearrange.statistics.moments import counted
from rearrange.statistics.root import joined_branches

WHOLE_TREE, ALL = "whole tree", "all"


class Rates(Statistic):
    """The events on each branch and in the whole tree, divided by its length.

    In a code, node 0 stands for the whole tree, and kind 0 for all kinds.
    """

    name = "rates"
    columns = ("branch", "kind")

    def applies(self, problem: Problem) -> bool:
        lengths = np.array(problem.tree.lengths or [np.nan])
        return bool(np.isfinite(lengths).all() and lengths.min() >= 0 and _times(problem)[0] > 0)

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        codes, counts = (_events if problem.has_scenarios else _operations)(problem, draws)
        width = len(_kinds(problem))
        times = _times(problem)[codes // width]
        return codes[times > 0], counts[:, times > 0] / times[times > 0]

    def cost(self, problem: Problem, draws: Draws) -> float:
        return history_cost(problem, draws) if problem.has_scenarios else 0.0

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        nodes, kinds = np.divmod(codes, len(_kinds(problem)))
        return [
            Column([WHOLE_TREE, *problem.tree.names[1:]], nodes),
            Column(_kinds(problem), kinds),
        ]

    def finished(self, problem: Problem, table: Table) -> Table:
        nodes = table.columns["branch"].rows
        parents = Column([*problem.tree.names, None], joined_branches(problem)[1][nodes])
        return evolve(table, details={"parent": parents, "time": Column.of(_times(problem)[nodes])})


def _events(problem: Problem, draws: Draws) -> tuple[Ints, Array]:
    events, width = history(problem, draws), len(_kinds(problem))
    nodes, kinds = joined_branches(problem)[0][events.node], events.kind + 1
    codes = [0 * nodes, nodes * width, *([kinds, nodes * width + kinds] if width > 1 else [])]
    return counted(events.draw, np.array(codes), len(draws))


def _operations(problem: Problem, draws: Draws) -> tuple[Ints, Array]:
    counts = np.zeros((len(draws), len(problem.tree)))
    np.add.at(counts.T, joined_branches(problem)[0][1:], draws.lengths.T)
    counts[:, 0] = counts @ _is_timed(problem)
    return np.arange(len(problem.tree)), counts


def _kinds(problem: Problem) -> tuple[str, ...]:
    kinds = kind_names(problem.model)
    return (ALL, *kinds) if problem.has_scenarios and len(kinds) > 1 else (ALL,)


def _is_timed(problem: Problem) -> Floats:
    """By node: 0 for a branch whose scaffold ends cannot be told from its events, and else 1."""
    marked, parents = fragmented(problem), joined_branches(problem)[1]
    return 1.0 - (marked | marked[parents]) * (not problem.has_scenarios)


def _times(problem: Problem) -> Floats:
    """The length of the whole tree, and then that of each node's branch."""
    named = joined_branches(problem)[0]
    times = np.bincount(named[1:], problem.tree.lengths, len(named)) * _is_timed(problem)
    times[0] = times.sum()
    return times
