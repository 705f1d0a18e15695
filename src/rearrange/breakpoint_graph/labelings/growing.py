"""Weigh edges by populations of particles, and draw whole solutions from those same populations.

A population is a function of its edge and a seed. So a chain keeps only the seed beside each
estimate, and the population is grown once more if the state becomes a draw.
"""

import math
from collections import defaultdict

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.rooting import with_root
from rearrange.breakpoint_graph.labelings.rules import Grown, Rules
from rearrange.breakpoint_graph.labelings.space import LabelingSpace
from rearrange.errors import Declined
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws, Labelings

_VARIANCE = 0.7
"""Of the logarithm of the product of all edges' estimates. More makes the chain stick."""
_TRIALS, _TAME = 12, 1.5
_CALL_SECONDS, _MOST_SECONDS = 3e-4, 0.25
"""Nominal: growing an edge at no effort, and the most for all edges together."""


class GrownEdges:
    """The weighed edges of a space, each with the effort that its populations get."""

    def __init__(self, space: LabelingSpace, labeling: Ints, rng: Random) -> None:
        """The efforts are those that reach `_VARIANCE` at the least cost, on this labeling."""
        self._space, self.edges = space, np.flatnonzero(space.weights.weighed)
        grown = [self._grown(labeling, edge) for edge in self.edges.tolist()]
        most = _MOST_SECONDS * max(1.0, current().effort)
        costs = np.array([each.estimate_cost for each in grown])
        variances = np.array([_unit_variance(each, most / 2, rng) for each in grown])
        spent = np.sqrt(variances * costs)
        spent *= min(spent.sum() / _VARIANCE, most / (spent.sum() + 1e-9))
        efforts = np.minimum(
            (spent + _CALL_SECONDS / 2) // costs + 1, [g.most_effort for g in grown]
        )
        self._efforts = dict(zip(self.edges.tolist(), efforts.astype(int).tolist(), strict=True))
        self.seconds = float((efforts * costs + _CALL_SECONDS).sum())
        """The nominal work of weighing all edges."""

    def _grown(self, labeling: Ints, edge: int) -> Grown:
        current().check()
        upper, lower = labeling[self._space.topology.ends[edge]]
        grown = self._space.rules.grown(upper, lower, edge == self._space.root_edge)
        assert grown is not None
        return grown

    def log_weights(self, labeling: Ints, edges: Ints, seeds: Ints) -> Floats:
        """The logarithms of unbiased estimates for some edges."""
        return np.array(
            [
                self._grown(labeling, edge).estimate(
                    self._efforts[edge], np.random.default_rng(seed)
                )
                for edge, seed in zip(edges.tolist(), seeds.tolist(), strict=True)
            ]
        )

    def draws(self, labelings: Ints, seeds: Ints, rng: Random) -> Draws:
        """A solution for each labeling, from the populations that its row of seeds gives."""
        space, problem = self._space, self._space.rules.problem
        rows = labelings[:, space.numbers]
        drawn = {
            edge: self._drawn(labelings, edge, own, rng)
            for edge, own in zip(self.edges.tolist(), seeds.T, strict=True)
        }
        if not problem.has_scenarios:
            rows[:, 0] = drawn[self.edges[0]]
            return labeled(space.rules, rows)
        operations = []
        for row in range(len(rows)):
            for parent, child in space.numbers[np.array(problem.tree.edges)].tolist():
                if parent != child:
                    scenario = drawn[max(parent, child) - 1][row]
                    operations.append(scenario if parent < child else scenario[::-1, ::-1])
        flat = np.concatenate(operations)
        draws = labeled(space.rules, rows)
        draws = Draws(draws.lengths, draws.labelings, flat.reshape(len(rows), -1, *flat.shape[1:]))
        return draws if space.root_edge is None else with_root(problem, draws, rng, is_weighed=True)

    def _drawn(self, labelings: Ints, edge: int, seeds: Ints, rng: Random) -> list[Ints]:
        """Draws that share a population grow it once."""
        ends, uses = self._space.topology.ends[edge], defaultdict(list)
        drawn: dict[int, Ints] = {}
        for row, seed in enumerate(seeds.tolist()):
            uses[seed, labelings[row, ends].tobytes()].append(row)
        for (seed, _), rows in uses.items():
            grown, growing = self._grown(labelings[rows[0]], edge), np.random.default_rng(seed)
            own = grown.drawn(self._efforts[edge], growing, len(rows), rng)
            drawn.update(zip(rows, own, strict=True))
        return [drawn[row] for row in range(len(seeds))]


def labeled(rules: Rules, rows: Ints) -> Draws:
    """Draws without scenarios, from a row for each node of the tree."""
    problem = rules.problem
    lengths = [[rules.distance(row[u], row[v]) for u, v in problem.tree.edges] for row in rows]
    ancestors = Labelings.from_dense(rules.genomes(rows[:, list(problem.ancestors)]))
    return Draws(np.array(lengths, np.int32), ancestors)


def positive_estimate(grown: Grown, rng: Random) -> float:
    """The logarithm of a rough weight that is not zero, which a proposal may rest on."""
    for effort in (4, 16, 64, 256):
        if math.isfinite(log := grown.estimate(min(effort, grown.most_effort), rng)):
            return log
    raise Declined("no population on an edge lives to its end.")


def _unit_variance(grown: Grown, most_seconds: float, rng: Random) -> float:
    """The variance of the logarithm of an estimate, times the effort, once that is tame."""
    effort = 1
    most = min(grown.most_effort, most_seconds / grown.estimate_cost)
    while True:
        current().check()
        logs = np.array([grown.estimate(effort, rng) for _ in range(_TRIALS)])
        alive = logs[np.isfinite(logs)]
        variance = alive.var(ddof=1) + 4 * (1 - len(alive) / _TRIALS) if len(alive) > 2 else 8
        if variance < _TAME or 4 * effort > most:
            if len(alive) <= 2:
                raise Declined("hardly any population on an edge lives to its end.")
            return effort * float(variance)
        effort *= 4
