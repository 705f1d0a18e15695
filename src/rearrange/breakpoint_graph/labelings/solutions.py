"""Draws and count estimates among the labelings with the best score found.

Without scenarios, the chain of `excursions` is uniform as it stands. With them, a labeling's weight
is the product of its edges' scenario counts. The chain then runs on a guess at that weight, and a
stretch of it is a proposal, which is accepted by the ratio of the true weights to the guessed ones.
Where an edge can only be estimated, the estimate is kept with the state (the pseudo-marginal
argument), so the target stays exact.

The count comes from annealed importance sampling (Neal). Each site that differs from a reference
labeling multiplies the weight by z. Near z = 0 the total weight is that of the reference, and at
z = 1 it is the count.
"""

import math
from typing import NamedTuple

import numpy as np
from attrs import evolve

from rearrange.arrays import Array, Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.rooting import has_passing_root, with_root
from rearrange.breakpoint_graph.labelings.search import Found, resumed
from rearrange.breakpoint_graph.labelings.space import SECONDS_PER_WORK, Rules, Space
from rearrange.breakpoint_graph.labelings.walk import KEPT, Guide, Walk
from rearrange.errors import Declined
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Improved, Solutions
from rearrange.samplers.edges import edge_solutions, edges_of, scenarios_on

_SEEDS_PER_REGION = 8
_SCOUTING_SWEEPS, _SCOUTING_SECONDS = 100, 1
_SCATTERING_SWEEPS, _SCATTERING_SECONDS = 16, 0.5
_ANNEALING_SWEEPS, _ANNEALING_SECONDS = 16, 0.5
_LEAST_STAGES = 128
_ANNEALING_COLD = 0.8
"""With many choices, most of an estimate's variance is from those that cold regions make."""
_CALL_SECONDS, _EDGE_SECONDS = 4e-5, 4e-4
_REMEMBERED_BYTES = 4_000_000
_MOST_RESTARTS = 3
_UNSETTLED = (
    "The search had not settled: the chains kept meeting better scores, and now pass over them. "
    "Raise --effort for a lower score."
)
_EDGE_EFFORT = 0.01
"""Edges are counted at every step, so an exact count gets only this share of its usual budget."""


class State(NamedTuple):
    """The state of a chain."""

    walk: Walk
    errors: Floats
    """For each edge, the logarithm of its number of scenarios over the guess."""


def solutions_of(problem: Problem, rules: Rules, found: Found, rng: Random) -> Solutions:
    """The chain among the solutions with the score that a search found."""
    try:
        return (_Scenarios if problem.has_scenarios else _Labelings)(problem, rules, found, rng)
    except Improved as better:
        return better.solutions


class _Labelings(Chain[State]):
    """A step makes the excursions of one region."""

    def __init__(self, problem: Problem, rules: Rules, found: Found, rng: Random) -> None:
        # A copy of the problem has its own entries in the cache of edges.
        self.problem, self.rules, self.found = evolve(problem), rules, found
        self.space = Space.of(problem, rules, [0] if has_passing_root(problem) else [])
        self.effort = current().effort
        walk = self._walk_at(found.labelings[0])
        self.score = int(walk.now[0]["score"])
        self.unique = self.score == 0
        self.remarks = (_UNSETTLED,) * (found.resumed >= _MOST_RESTARTS and not self.proved)
        self._scout(walk, rng)
        self.sweep = self.regions
        self.cost = self.region_cost + _CALL_SECONDS / self.regions
        # Even a small problem needs many stages, or most estimates miss its remoter islands.
        least = _LEAST_STAGES if len(self.guide.lively) else _LEAST_STAGES // 8
        self.stages = max(least, self._affordable(_ANNEALING_SWEEPS, _ANNEALING_SECONDS))
        self.estimate_cost = self.stages * (self.region_cost + _CALL_SECONDS)

    @property
    def lower_bound(self) -> int:
        return self.found.lower_bound

    @property
    def proved(self) -> bool:
        return self.score == self.lower_bound

    def _scout(self, walk: Walk, rng: Random) -> None:
        """Find a typical labeling to serve as the guide, the sites that vary, and the cost."""
        now, graph = walk.now[0], self.space.graph
        lively, regions = np.zeros(walk.kept.shape, np.bool_), 0
        for labeling in self.found.labelings[1:]:
            lively |= (labeling != walk.kept) & graph.free[:, None]
        self.guide = Guide.of(walk.kept.copy(), graph, lively)
        for _ in range(_SCOUTING_SWEEPS):
            batch = min(1 + len(self.guide.seeds) // _SEEDS_PER_REGION, 200)
            self._run(walk, batch, rng)
            regions += batch
            now["work"] += walk.kept.size
            lively |= walk.kept != self.guide.partners
            self.guide = Guide.of(walk.kept.copy(), graph, lively)
            if now["work"] * SECONDS_PER_WORK > _SCOUTING_SECONDS:
                break
        self.regions = 2 + len(self.guide.lively) // _SEEDS_PER_REGION
        self.region_cost = float(now["work"] * SECONDS_PER_WORK / regions)

    def _affordable(self, sweeps: int, seconds: float) -> int:
        return max(1, min(sweeps * self.regions, int(seconds / self.region_cost)))

    def _walk_at(self, labeling: Ints) -> Walk:
        walk = self.space.walk_at(labeling, self.problem.has_scenarios)
        walk.now[0]["content"] = self.found.resumed >= _MOST_RESTARTS
        return walk

    def _whole(self, walk: Walk) -> Ints:
        return walk.kept[self.space.stand_ins]

    def _run(self, walk: Walk, regions: int, rng: Random) -> None:
        self.space.run(walk, self.guide, regions, rng)
        if walk.now[0]["score"] < self.score:
            better = resumed(self.problem, self.rules, self.found, self._whole(walk), rng)
            raise Improved(solutions_of(self.problem, self.rules, better, rng))

    def _errors(self, walk: Walk, edges: Ints, rng: Random) -> Floats:
        """For these edges, the logarithm of an unbiased estimate of the weight over the guess."""
        return np.zeros(len(edges))

    def start(self, number: int, rng: Random) -> State:
        """Where a search ended. Chains that have to share one are pushed away from it first."""
        turn, search = divmod(number, len(self.found.labelings))
        walk = self._walk_at(self.found.labelings[search])
        if turn:
            walk.now[0]["pull"] = 1
            self._run(walk, self._affordable(_SCATTERING_SWEEPS, _SCATTERING_SECONDS), rng)
            walk.now[0]["pull"] = 0
        return State(walk, self._errors(walk, np.arange(len(self.space.graph.ends)), rng))

    def advance(self, state: State, steps: int, rng: Random) -> State:
        self._run(state.walk, steps, rng)
        return state

    def observe(self, state: State) -> Array:
        return self._whole(state.walk)[list(self.problem.ancestors)]

    def collect(self, observations: Array, rng: Random) -> Draws:
        labelings = self.rules.genomes(observations)
        distance = self.problem.model.distance
        lengths = [[distance(*edge) for edge in edges_of(self.problem, each)] for each in labelings]
        return Draws(np.array(lengths, np.int32), Labelings.from_dense(labelings))

    def estimate(self, effort: int, rng: Random) -> float:
        walk, stages = self._walk_at(self.guide.partners), effort * self.stages
        now, total = walk.now[0], float(walk.measures.weights[KEPT].sum())
        now["cold"] = np.clip(1 - 8 / self.regions, now["cold"], _ANNEALING_COLD)
        turns = np.arange(1, stages + 1)
        pulls = 0.6 * np.log(turns / stages) + np.log1p(-np.exp(-turns / 8))
        # The first z is so small that the reference has all the weight, to the last digit.
        for pull in np.concatenate([pulls[0] - 4 * np.arange(6, 0, -1), pulls]):
            total += (pull - now["pull"]) * now["away"]
            now["pull"] = pull
            self._run(walk, 1, rng)
        return float(total + self._mean_error(walk, effort, rng))

    def _mean_error(self, walk: Walk, effort: int, rng: Random) -> float:
        return 0.0


class _Scenarios(_Labelings):
    """A step is a stretch of the chain on guessed weights, and a test on the true ones."""

    def __init__(self, problem: Problem, rules: Rules, found: Found, rng: Random) -> None:
        super().__init__(problem, rules, found, rng)
        self._log_counts: dict[bytes, float] = {}
        edges = [self._edge(self.guide.partners[ends]) for ends in self.space.graph.ends]
        if any(edge.estimate_cost is None and edge.count() is None for edge in edges):
            raise Declined("the scenarios on an edge can be neither counted nor estimated.")
        weighing = sum(_EDGE_SECONDS + (edge.estimate_cost or 0) for edge in edges)
        # A stretch is worth about as much work as the test that follows it.
        sweeps = int(np.clip(weighing / (self.regions * self.region_cost), 1, 4))
        self.stretch = self._affordable(sweeps, 0.3)
        self.cost, self.sweep = weighing + self.stretch * self.region_cost, 1
        self.estimate_cost = (self.estimate_cost or 0) + self.cost

    def _edge(self, rows: Ints) -> Solutions:
        with evolve(current(), effort=self.effort * _EDGE_EFFORT).in_force():
            return edge_solutions(self.problem, *map(Arrangement, self.rules.genomes(rows)))

    def _log_scenarios(self, rows: Ints, rng: Random) -> float:
        key = rows.tobytes()
        if key not in self._log_counts:
            current().check()
            solutions = self._edge(rows)
            if (count := solutions.count()) is None:
                return solutions.estimate(1, rng)
            if len(self._log_counts) * (len(key) + 100) > _REMEMBERED_BYTES:
                self._log_counts.clear()
            self._log_counts[key] = math.log(count)
        return self._log_counts[key]

    def _errors(self, walk: Walk, edges: Ints, rng: Random) -> Floats:
        logs = []
        for ends in self.space.graph.ends[edges]:
            logs.append(self._log_scenarios(walk.kept[ends], rng))
            if self.problem.tree.parents[ends[1]] != ends[0]:  # The root is somewhere on this edge.
                pair = map(Arrangement, self.rules.genomes(walk.kept[ends]))
                logs[-1] += math.log(self.problem.model.distance(*pair) + 1)
        errors: Floats = logs - walk.measures.weights[KEPT, edges]
        return errors

    def _mean_error(self, walk: Walk, effort: int, rng: Random) -> float:
        errors = []
        for _ in range(effort):
            errors.append(self._errors(walk, np.arange(len(self.space.graph.ends)), rng).sum())
            self._run(walk, self.stretch, rng)
        return float(np.logaddexp.reduce(errors)) - math.log(effort)

    def advance(self, state: State, steps: int, rng: Random) -> State:
        walk, errors = state
        for _ in range(steps):
            before = walk.mark()
            self._run(walk, 1 + int(3 * self.stretch * rng.random() ** 2), rng)
            moved = (walk.kept != before.kept).any(axis=1)
            changed = moved[self.space.graph.ends].any(axis=1)
            # An estimate that came out high would hold its edge still, unless it is redrawn.
            changed[int(rng.random() * len(changed))] = True
            edges = np.flatnonzero(changed)
            fresh = self._errors(walk, edges, rng)
            if (fresh - errors[edges]).sum() >= -rng.exponential():
                errors[edges] = fresh
            else:
                walk.rewind(before)
        return state

    def collect(self, observations: Array, rng: Random) -> Draws:
        labelings = Labelings.from_dense(self.rules.genomes(observations))
        with evolve(current(), effort=self.effort * _EDGE_EFFORT).in_force():
            draws = scenarios_on(self.problem, labelings, rng)
        return with_root(self.problem, draws, rng) if has_passing_root(self.problem) else draws
