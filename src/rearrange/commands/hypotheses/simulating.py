"""Simulate data under a null hypothesis, and analyse it as the real data is analysed.

The number of operations that really happened is unknown, and parsimony undercounts it. So a null
history grows until the genomes that it leads to are as far apart as the real ones. Moves can be
undone, so it may as well begin at the reference genome and spread over the tree from there.
"""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from rearrange.arrays import Ints, Random
from rearrange.commands.hypotheses.fine_genome import FineGenome
from rearrange.commands.hypotheses.hypothesis import Hypothesis, Walk
from rearrange.engine.choosing import Choice, can_draw, choose, improving
from rearrange.engine.driver import unjudged_draws
from rearrange.engine.seeds import Purpose, stream
from rearrange.errors import Declined, OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler

_EFFORT = 0.004
"""The part of the usual budget that an analysis tries first, since there are hundreds."""

_DRAW_SECONDS = 0.2
_TRIES = 6


class Analysed(NamedTuple):
    """Some solutions of one problem."""

    draws: Draws
    score: int
    optimal: bool
    sampler: str


@frozen(eq=False)
class Analysis:
    """A short run with no convergence checks. A Monte Carlo test keeps its level with any
    statistic, if real and simulated data are treated alike; noise costs only power."""

    samplers: list[Sampler]
    n: int

    def __call__(self, problem: Problem, rng: Random) -> Analysed:
        try:
            with evolve(current(), effort=current().effort * _EFFORT).in_force():
                choice = choose(problem, self.samplers, current(), rng, can_draw)
        except OverBudget:
            choice = choose(problem, self.samplers, current(), rng, can_draw)
        (analysed,) = improving(choice, lambda best: [self._analysed(best, rng)])
        return analysed

    def _analysed(self, choice: Choice, rng: Random) -> Analysed:
        solutions, seconds = choice.solutions, current().effort * _DRAW_SECONDS
        draws = unjudged_draws(solutions, self.n, rng, burn_in=1, thin=1, seconds=seconds)
        optimal = solutions.lower_bound >= solutions.score
        return Analysed(draws, int(solutions.score), optimal, choice.sampler.name)


@frozen(eq=False)
class Null:
    """Everything that a worker needs to simulate and analyse data like the real data."""

    hypothesis: Hypothesis
    problem: Problem
    reference: int
    fine: FineGenome
    analysis: Analysis
    observed: Analysed

    def statistics(self, seed: int, numbers: range) -> list[float | str]:
        """The statistic of some simulations, or why one could not be completed."""
        found: list[float | str] = []
        for number in numbers:
            try:
                found.append(self.statistic(stream(seed, Purpose.SIMULATE, number)))
            except Declined as reason:
                found.append(str(reason))
        return found

    def statistic(self, rng: Random) -> float:
        """The statistic of one simulation whose score is the real one, or close to it."""
        row = int(rng.integers(len(self.observed.draws)))
        draw = self.observed.draws[row : row + 1]
        walks = self.hypothesis.walks(self.fine, self.problem, draw)
        lengths, extra, tried = draw.lengths[0], 0, []
        # On a tree, parsimony finds ancestors that are cheaper than the true ones.
        for _ in range(_TRIES):
            wanted = lengths + rng.multinomial(extra, lengths / lengths.sum())
            problem = self._simulated(walks, wanted, rng)
            found = self.analysis(problem, rng)
            missing = self.observed.score - found.score
            tried.append((abs(missing), problem, found.draws))
            if abs(missing) <= self.observed.score // 100:
                break
            extra = max(0, extra + missing)
        _, problem, draws = min(tried, key=lambda each: each[0])
        return float(self.hypothesis.measure(problem, draws).mean())

    def _simulated(self, walks: list[Walk], distances: Ints, rng: Random) -> Problem:
        at = {self.reference: self.problem.model.arrange(self.fine.genome)}
        for near, far in _outwards(self.problem.tree, self.reference):
            edge = max(near, far) - 1
            at[far] = self._walked(at[near], walks[edge], int(distances[edge]), rng)
        leaves = {node: at[node] for node in self.problem.genomes}
        genomes = self.fine.seen_beside_reference(leaves, self.reference)
        return evolve(self.problem, genomes=genomes)

    def _walked(self, start: Arrangement, walk: Walk, wanted: int, rng: Random) -> Arrangement:
        """The first genome of a walk that is seen at a distance. No operation adds more than 1."""
        model, now, done, missing = self.problem.model, start, 0, wanted
        while missing > 0:
            current().check()
            if done > 5 * wanted + 100:
                raise Declined(
                    f"Simulated genomes do not get {wanted:,} operations apart. If the blocks are "
                    "genes or markers, use --sites blocks."
                )
            now, done = walk(now, done, missing, rng), done + missing
            pair = map(model.arrange, self.fine.seen({0: start, 1: now}).values())
            missing = wanted - model.distance(*pair)
        return now


def _outwards(tree: Tree, origin: int) -> Iterator[tuple[int, int]]:
    """Each edge, from the end that is nearer to a node, after the edges that lead there."""
    climbed = set()
    while origin:
        yield origin, tree.parents[origin]
        climbed.add(origin)
        origin = tree.parents[origin]
    yield from ((parent, node) for parent, node in tree.edges if node not in climbed)
