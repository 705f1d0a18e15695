"""Put a uniform scenario on each edge of given labelings, with the model's pairwise sampler."""

from collections import defaultdict
from functools import lru_cache

import numpy as np
from attrs import evolve

from rearrange.arrays import TELOMERE, Ints, Random
from rearrange.engine.choosing import prepared
from rearrange.engine.driver import unjudged_draws
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Solutions

Edge = tuple[Arrangement, Arrangement]

_BURN_IN_SWEEPS, _THIN_SWEEPS = 12, 4


def edges_of(problem: Problem, labeling: Ints) -> list[Edge]:
    """The parent's and the child's genome on each edge."""
    at = problem.labelled(labeling)
    return [(at[parent], at[child]) for parent, child in problem.tree.edges]


@lru_cache(maxsize=512)
def edge_solutions(problem: Problem, source: Arrangement, target: Arrangement) -> Solutions:
    """The scenarios between two genomes, as `auto` prepares them.

    The seed is fixed, so that the result is the same whether or not it was remembered.
    """
    budget = evolve(current(), insist=False)
    return prepared(problem.edge(source, target), budget, np.random.default_rng(0))


def scenarios_on(problem: Problem, labelings: Labelings, rng: Random) -> Draws:
    """Draws with these labelings, which all have one score, and a scenario on each edge.

    Scenarios are exactly uniform where the pairwise sampler is exact. Otherwise they come from
    its chain, after a fixed number of sweeps.
    """
    uses: dict[Edge, list[tuple[int, int]]] = defaultdict(list)
    for row, labeling in enumerate(labelings.dense()):
        for number, edge in enumerate(edges_of(problem, labeling)):
            if edge[0] != edge[1]:
                uses[edge].append((row, number))
    lengths = np.zeros((len(labelings.values), len(problem.tree) - 1), np.int32)
    drawn = []
    for edge, places in uses.items():
        current().check()
        rows, numbers = np.array(places).T
        scenarios = edge_scenarios(problem, edge, len(places), rng)
        lengths[rows, numbers] = scenarios.shape[1]
        drawn.append((rows, numbers, scenarios))
    width = max((scenarios.shape[3] for *_, scenarios in drawn), default=1)
    operations = np.full((len(lengths), lengths[0].sum(), 2, width, 2), TELOMERE, np.int32)
    begins = np.cumsum(lengths, axis=1) - lengths
    for rows, numbers, scenarios in drawn:
        steps = begins[rows, numbers, None] + np.arange(scenarios.shape[1])
        operations[rows[:, None], steps, :, : scenarios.shape[3]] = scenarios
    return Draws(lengths, labelings, operations)


def edge_scenarios(problem: Problem, edge: Edge, n: int, rng: Random) -> Ints:
    """So many scenarios for one edge."""
    draws = unjudged_draws(edge_solutions(problem, *edge), n, rng, _BURN_IN_SWEEPS, _THIN_SWEEPS)
    assert draws.operations is not None
    return draws.operations
