"""First states, too short and too long, and the best labelings that chains jump between."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from attrs import evolve
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rearrange import costs
from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior import kinds as dcj
from rearrange.breakpoint_graph.posterior.guide import SORTING
from rearrange.breakpoint_graph.posterior.history import History
from rearrange.breakpoint_graph.posterior.relabeling import Jumps
from rearrange.breakpoint_graph.posterior.sites import resized
from rearrange.breakpoint_graph.posterior.weighing import State, Weighing
from rearrange.breakpoint_graph.posterior.whole_edge import WholeEdge
from rearrange.engine.choosing import can_draw, candidates, choose, improving
from rearrange.engine.driver import unjudged_draws
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.interfaces.budget import Budget, current
from rearrange.interfaces.target import Parsimony

_LABELINGS, _PAIRS = 128, 1_000


def best_labelings(weighing: Weighing, budget: Budget, rng: Random) -> tuple[Ints, int, int]:
    """Some parsimonious ways to give every node a genome, their score, and a bound on the best."""
    problem, visible = weighing.problem, weighing.visible
    known = dict(zip(problem.known, map(_arranged, visible.genomes), strict=True))
    genomes = np.zeros((1, len(problem.tree), 2 * visible.blocks), np.int64)
    genomes[:, list(known)] = visible.genomes
    if not problem.ancestors:
        score = sum(problem.model.distance(known[u], known[v]) for u, v in problem.tree.edges)
        return genomes, score, score
    blocks = tuple(map(str, range(1, visible.blocks + 1)))
    merged = {node: Genome.from_arrangement(genome, blocks) for node, genome in known.items()}
    plain = evolve(problem.without_scenarios(), genomes=merged, target=Parsimony())
    seconds = costs.POSTERIOR_LABELINGS_BUDGET
    ((solutions, draws),) = improving(
        choose(plain, candidates(plain), budget, rng, can_draw),
        lambda best: [
            (best.solutions, unjudged_draws(best.solutions, _LABELINGS, rng, 2, 2, seconds))
        ],
    )
    assert draws.labelings
    genomes = genomes.repeat(len(draws), axis=0)
    genomes[:, list(problem.ancestors)] = draws.labelings.dense()
    return genomes, solutions.score, solutions.lower_bound


def jumps_between(labelings: Ints, parents: Ints) -> Jumps:
    """The clusters in which labelings differ."""
    found = {}
    distinct = [*{each.tobytes(): each for each in labelings}.values()]
    pairs = (
        pair
        for gap in range(1, len(distinct))
        for pair in zip(distinct, distinct[gap:], strict=False)
    )
    for one, other in islice(pairs, _PAIRS):
        current().check()
        for rows in _clusters(one, other, parents):
            if len(rows) > 4:  # A walk finds one operation at one ancestor by itself.
                rows[:, 2:] = rows[:, 2:] if rows[0, 2] < rows[0, 3] else rows[:, :1:-1]
                found[rows.tobytes()] = rows
    bounds = np.cumsum([0, *map(len, found.values())])
    return Jumps(np.concatenate([np.zeros((0, 4), np.int64), *found.values()]), bounds)


def _clusters(one: Ints, other: Ints, parents: Ints) -> Iterator[Ints]:
    """Differences hang together through partners, and through one extremity at two neighbours."""
    nodes, ends = np.nonzero(one != other)
    rows, own = np.column_stack([nodes, ends, one[nodes, ends], other[nodes, ends]]), len(nodes)
    number = np.full((len(one) + 1, one.shape[1] + 1), own)
    number[nodes, ends] = np.arange(own)
    links = np.concatenate(
        [number[nodes, rows[:, 2]], number[nodes, rows[:, 3]], number[parents[nodes], ends]]
    )
    real = links < own
    graph = coo_array((real[real], (np.tile(np.arange(own), 3)[real], links[real])), (own, own))
    count, labels = connected_components(graph, directed=False)
    return (rows[labels == label] for label in range(count))


def first_state(
    weighing: Weighing, genomes: Ints, rates: Floats, detours: Ints, rng: Random
) -> State:
    """A history through these genomes. Each edge sets out with as many random operations as
    `detours` says, and goes on by a way that is about as short as can be."""
    blocks, edges = weighing.visible.blocks, len(detours)
    sizes = resized(np.ones(blocks, np.int64), weighing.fixed_sites or blocks + 1, 0, rng)
    history = History(genomes.copy(), np.zeros((edges, 0, 4), np.int64), np.zeros(edges, np.int64))
    state = State(history, sizes, rates)
    for edge, (parent, node) in enumerate(weighing.problem.tree.edges):
        steps, reached = weighing.process.evolved(genomes[parent], detours[edge], rates, rng)
        steps = np.concatenate([steps, *_sorting(weighing, state, reached, genomes[node], rng)])
        state.make_room(len(steps))
        state.history.steps[edge, : len(steps)], state.history.lengths[edge] = steps, len(steps)
    return state


def _sorting(
    weighing: Weighing, state: State, start: Ints, goal: Ints, rng: Random
) -> Iterator[Ints]:
    """Stretches of a short scenario. From a dead end, the next stretch goes on."""
    rates = weighing.rates(state)
    guide = weighing.guide(state, rates)._replace(rate=1e-6 * rates.plain, exchange=0.01)
    guide.preferences[0, SORTING, dcj.EXCISION] *= 0.01
    whole = WholeEdge.of(state.sizes, rates, guide, len(start))
    while (start != goal).any():
        current().check()
        out = np.zeros((len(start), 4), np.int64)
        yield out[: whole.fresh(start, goal, 1.0, out, rng)[1]]
        start = whole.work.karyotype.partners.copy()


def _arranged(partners: Ints) -> Arrangement:
    return Arrangement(partners.astype(np.int32))
