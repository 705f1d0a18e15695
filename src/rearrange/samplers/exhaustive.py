"""Exact counts and exact draws for any model, on inputs small enough to search.

The search leaves, for each edge, an acyclic graph of the optimal ways down it. The number of
solutions that continue from a genome is the sum over its next genomes, and at a node the product
over the edges below. Choosing each next genome in proportion to that number, from the root down,
gives every solution the same probability. Both passes are linear in the size of those graphs.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from rearrange import costs
from rearrange.arrays import Array, Bools, Ints, Random
from rearrange.genomes.operations import between, widened
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.move_graph import MoveGraph
from rearrange.interfaces.nearer import overrides
from rearrange.interfaces.problem import PROBLEMS, Problem
from rearrange.interfaces.sampler import Independent, Sampler
from rearrange.samplers.exhaustive_paths import Histories, Routes, optimal_histories


class _Option(NamedTuple):
    to: int
    last: bool
    """Whether `to` labels the lower node of the edge."""
    length: int
    solutions: int


class _Choices(NamedTuple):
    """The options at each genome on one edge, as arrays with an entry per option."""

    keys: Array
    """The genome as real part and the cumulative probability as imaginary part. Complex numbers
    sort by the one and then by the other, so one binary search makes a choice."""
    to: Ints
    last: Bools
    length: Ints

    @classmethod
    def of(cls, options: Mapping[int, list[_Option]], row: Mapping[int, int]) -> "_Choices":
        """Tabulate options. `row` renumbers the genomes."""
        keys, chosen = [], []
        for genome in sorted(options, key=row.__getitem__):
            here = sorted(options[genome], key=lambda option: row[option.to])
            sums = list(accumulate(option.solutions for option in here))
            keys += [complex(row[genome], part / sums[-1]) for part in sums]
            chosen += [(row[option.to], option.last, option.length) for option in here]
        to, last, length = np.array(chosen, np.int32).T
        return cls(np.array(keys), to, last.astype(bool), length)

    def choose(self, genomes: Ints, rng: Random) -> Ints:
        """An option at each of these genomes."""
        return np.searchsorted(self.keys, genomes + 1j * rng.random(len(genomes)), side="right")


def _options(
    routes: Routes, below: Mapping[int, int], stepwise: bool, graph: MoveGraph
) -> tuple[dict[int, list[_Option]], dict[int, int]]:
    """The options at each genome on an edge, and their total. `below` counts for each end."""
    options = {}
    totals: dict[int, int] = {}
    reached: dict[int, set[int]] = {}
    for genome in sorted(routes.cost, key=routes.cost.__getitem__):
        ends, onward = routes.ends & {genome}, routes.onward[genome]
        if stepwise:
            here = [_Option(to, False, 1, totals[to]) for to in onward]
        else:  # Many ways to one label are one solution.
            here, ends = [], ends.union(*(reached[to] for to in onward))
            reached[genome] = ends
        here += [_Option(to, True, routes.cost[genome] - routes.cost[to], below[to]) for to in ends]
        options[genome], totals[genome] = here, sum(option.solutions for option in here)
        graph.spend(20 * costs.LOOKUP * (len(here) + 2), 2 * len(here))
    return options, totals


class Searched(Independent):
    """All solutions of a problem, as tables of weighted choices."""

    def __init__(self, problem: Problem, histories: Histories, graph: MoveGraph) -> None:
        self.score = histories.score
        self.cost = costs.searched_draw(self.score + len(problem.tree))
        self._stepwise = problem.has_scenarios
        self._tree = tree = problem.tree
        # Rows follow the genomes' contents, so draws do not depend on the order of a model's moves.
        used = {genome for routes in histories.edges for genome in routes.cost}
        ordered = sorted(used, key=graph.partners.__getitem__)
        row = {genome: number for number, genome in enumerate(ordered)}
        self._partners = graph.table(ordered)
        labels = [histories.roots, *(routes.ends for routes in histories.edges)]
        self._labels = {node: sorted(row[g] for g in labels[node]) for node in problem.ancestors}

        totals: dict[int, dict[int, int]] = {}
        self._choices: dict[int, _Choices] = {}
        for node in reversed(range(len(tree))):
            below = _products(labels[node], [totals.pop(child) for child in tree.children[node]])
            if node:
                routes = histories.edges[node - 1]
                options, totals[node] = _options(routes, below, self._stepwise, graph)
            else:
                options = {ordered[0]: [_Option(g, True, 0, n) for g, n in below.items()]}
            self._choices[node] = _Choices.of(options, row)
        self._count = sum(below.values())

    def count(self) -> int:
        """The exact number of solutions."""
        return self._count

    def draw(self, n: int, rng: Random) -> Draws:
        """Choose the root, and then walk down each edge, for all draws at once."""
        root = self._choices[0]
        labels = [root.to[root.choose(np.zeros(n, np.int32), rng)]]
        lengths = np.zeros((n, len(self._tree) - 1), np.int32)
        taken = np.zeros((n, self.score * self._stepwise), np.intp)
        filled = np.zeros(n, np.intp)
        first_option = 0
        for parent, node in self._tree.edges:
            choices, at, walking = self._choices[node], labels[parent].copy(), np.arange(n)
            while len(walking):
                chosen = choices.choose(at[walking], rng)
                at[walking] = choices.to[chosen]
                lengths[walking, node - 1] += choices.length[chosen]
                going = ~choices.last[chosen]
                walking = walking[going]
                taken[walking, filled[walking]] = first_option + chosen[going]
                filled[walking] += 1
            labels.append(at)
            first_option += len(choices.to)
        return Draws(
            lengths,
            self._labelings(labels) if self._labels else None,
            self._operations[taken] if self._stepwise else None,
        )

    def _labelings(self, labels: Sequence[Ints]) -> Labelings:
        base = self._partners[[rows[0] for rows in self._labels.values()]]
        sites, values = [], []
        for place, (node, rows) in enumerate(self._labels.items()):
            varying = np.flatnonzero((self._partners[rows] != base[place]).any(axis=0))
            sites.append(place * base.shape[1] + varying)
            values.append(self._partners[labels[node][:, None], varying])
        return Labelings(base, np.concatenate(sites), np.concatenate(values, axis=1))

    @cached_property
    def _operations(self) -> Ints:
        """The operation of each option of each edge, in a row."""
        edges = [self._choices[node] for _, node in self._tree.edges]
        before = np.concatenate([choices.keys.real.astype(np.intp) for choices in edges])
        after = np.concatenate([choices.to for choices in edges])
        chunk = 1 + 2**21 // self._partners.shape[1]
        parts = [
            between(self._partners[before[at : at + chunk]], self._partners[after[at : at + chunk]])
            for at in range(0, len(after), chunk)
        ]
        return np.concatenate(widened(parts))


def _products(labels: Iterable[int], edges: Sequence[Mapping[int, int]]) -> dict[int, int]:
    return {label: prod(totals[label] for totals in edges) for label in labels}


@frozen
class Search(Sampler):
    """Search through the model's operations: exact for any model, on small inputs."""

    name = "search"
    problems = PROBLEMS
    guarantee = "exact"
    counts = ("exact",)
    priority = 50

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Searched:
        """Find all optimal histories, or raise `OverBudget`."""
        model = problem.model
        has_distance, has_bound = overrides(model, "distance"), overrides(model, "lower_bound")
        if not has_distance and (problem.ancestors or not has_bound):  # No method reaches further.
            budget = evolve(budget, insist=True)
        graph = MoveGraph(model, len(problem.blocks), budget)
        if has_bound and not has_distance and not graph.listable:
            # The search spreads half of the way from each end, by a move for each block or more.
            first, *others = problem.known.values()
            radius = min(20, max(model.lower_bound(first, other) for other in others) // 2)
            graph.expect(float(graph.blocks) ** radius * graph.genome_seconds)
        return Searched(problem, optimal_histories(problem, graph), graph)
