"""The chain `window`, and an estimate of the count, from a model's optimal steps alone.

Without a `steps` of its own, a model must try every move to list a genome's steps, so the aim is
to list few genomes. A step towards a genome on a shortest way is also a step towards the far end
of that way, so one remembered list serves every window. A stretch grows from its two ends in
turn, since the genomes near the ends of the pair are few and come again and again.

The estimate is Knuth's product of step counts, with a population in place of one path. Each round
multiplies it by the mean number of steps, and goes on with a systematic sample of all those steps.
Every step has the same chance to be followed, so the product is unbiased at any population size.
"""

import math
from collections import OrderedDict
from itertools import islice, pairwise
from typing import Any

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Floats, Ints, Random
from rearrange.errors import OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import difference, through
from rearrange.interfaces.budget import Budget, current
from rearrange.interfaces.model import Model
from rearrange.interfaces.move_graph import LISTABLE_BLOCKS
from rearrange.interfaces.nearer import (
    checked_distance,
    faulty,
    nearer_moves,
    overrides,
)
from rearrange.samplers.window.chain import Stretches, WindowChain

_REMEMBERED_BYTES = 200e6


class FromSteps(Stretches):
    """Stretches for any model. A row is the genome after the step."""

    def __init__(
        self, model: Model, source: Arrangement, target: Arrangement, budget: Budget
    ) -> None:
        self.model, self.source, self.target = model, source, target
        is_bounded = overrides(model, "lower_bound") and not overrides(model, "distance")
        if is_bounded and source.size > LISTABLE_BLOCKS:
            raise OverBudget("past a few blocks it needs a `distance`, and not only a bound.")
        self.distance = checked_distance(model, source, target)
        self._has_steps = overrides(model, "steps")
        self._lists: OrderedDict[tuple[Arrangement, Arrangement], list[Arrangement]] = OrderedDict()
        self._room = _REMEMBERED_BYTES / (1000 + 30 * source.size)
        most = budget.allows(1e6 * costs.WINDOW_SCENARIO_BUDGET) / 1e6
        # The first list from each end is made once, and the second is soon remembered.
        lists = self.distance + 1 if self._has_steps else max(0.3, self.distance - 4)
        each = self._list_seconds(most / max(1, lists))
        self.scenario_seconds = costs.WINDOW_STEP * self.distance + lists * each
        if self.scenario_seconds > most:
            remedy = "`steps`" if overrides(model, "distance") else "`distance`"
            raise OverBudget(
                "listing the optimal steps along one scenario takes too long. The model needs a "
                f"faster {remedy}, or --effort raises the limit."
            )

    def _list_seconds(self, most: float) -> float:
        """The cost of listing one genome's steps. Counting stops once it passes `most`."""
        size = self.source.size
        if self._has_steps or self.distance < 2:
            return float(costs.listing_steps(self.source.size, np.array(self.distance)))
        each = costs.trial(size) * (1 if overrides(self.model, "distance") else 5)
        moves = 0
        for _ in islice(self.model.moves(self.source), int(most / each) + 1):
            current().check()
            moves += 1
        return moves * each if moves * each <= most else math.inf

    def __getstate__(self) -> dict[str, Any]:
        held = sum(len(moves) + 1 for moves in self._lists.values())
        return vars(self) | {"_lists": OrderedDict(), "_room": self._room + held}

    def _steps(self, near: Arrangement, far: Arrangement, gap: int, forward: bool) -> Any:
        """The steps from `near` towards `far`, which is `gap` operations away."""
        current().check()
        if self._has_steps:
            if not len(steps := self.model.steps(near, far)):
                raise faulty(
                    self.model, f"`steps` finds none with this left to do: {difference(near, far)}"
                )
            return steps
        if (found := self._lists.get((near, far))) is not None:
            self._lists.move_to_end((near, far))
            return found
        end = self.target if forward else self.source
        if far == end:
            # A model may give its moves as a set, whose order differs between processes.
            found = sorted(nearer_moves(self.model, near, end), key=lambda m: m.partners.tobytes())
        else:
            moves = self._steps(near, end, 0, forward)
            found = [move for move in moves if self.model.distance(move, far) < gap]
            if not found:
                raise faulty(
                    self.model, f"no move gets nearer with this to do: {difference(near, far)}"
                )
        self._lists[near, far] = found
        self._room -= len(found) + 1
        while self._room < 0:
            self._room += len(self._lists.popitem(last=False)[1]) + 1
        return found

    def _taken(self, near: Arrangement, step: Any) -> Arrangement:
        """The genome after one of its `_steps`."""
        genome: Arrangement = near.rejoined(*step.tolist()) if self._has_steps else step
        return genome

    def seconds(self, widths: Ints) -> Floats:
        if self._has_steps:
            seconds: Floats = (
                2 * self.distance * (1 - 1 / widths) * costs.listing_steps(self.source.size, widths)
            )
            return seconds
        return np.full(len(widths), self.scenario_seconds)

    def first(self, rng: Random) -> Array:
        way = [self.source, *[self.target] * self.distance]
        self._follow(way, rng)
        for before, after in pairwise(way):
            if (apart := checked_distance(self.model, before, after)) != 1:
                raise faulty(
                    self.model, f"`distance` gives {apart} for {difference(before, after)}"
                )
        return np.array([genome.partners for genome in way])[1:]

    def redraw(self, scenario: Array, bounds: Ints, rng: Random) -> tuple[Array, Floats]:
        genomes = [self.source, *map(Arrangement, scenario.copy())]
        proposal, gains = [], []
        for begin, end in pairwise(bounds.tolist()):
            way = genomes[begin : end + 1]
            old = self._follow(way, None)
            gains.append(self._follow(way, rng) - old)
            proposal += [genome.partners for genome in way[1:]]
        return np.array(proposal), np.array(gains)

    def _follow(self, way: list[Arrangement], rng: Random | None) -> float:
        """The logarithm of the product of the step counts along a stretch. Given `rng`, its inner
        genomes are drawn anew first."""
        near, far, total = 0, len(way) - 1, 0.0
        while (gap := abs(far - near)) > 1:
            steps = self._steps(way[near], way[far], gap, near < far)
            total += math.log(len(steps))
            following = near + (1 if near < far else -1)
            if rng:
                way[following] = self._taken(way[near], steps[int(rng.random() * len(steps))])
            near, far = far, following
        return total

    def estimate(self, population: int, rng: Random) -> float:
        """The logarithm of an unbiased estimate of the number of scenarios."""
        ends, total = [(self.source, self.target)], 0.0
        for done, gap in enumerate(range(self.distance, 1, -1)):
            steps = [self._steps(near, far, gap, not done % 2) for near, far in ends]
            firsts = np.cumsum([0, *map(len, steps)])
            total += math.log(firsts[-1] / len(ends))
            size = min(population, int(firsts[-1]))
            chosen = (rng.integers(firsts[-1]) + firsts[-1] * np.arange(size)) // size
            parents = np.searchsorted(firsts, chosen, side="right") - 1
            ends = [
                (ends[parent][1], self._taken(ends[parent][0], steps[parent][step]))
                for parent, step in zip(parents, chosen - firsts[parents], strict=True)
            ]
        return total

    def operations(self, scenarios: Array) -> Ints:
        return through(self.source, scenarios)


class EstimatingChain(WindowChain):
    stretches: FromSteps

    def __init__(self, stretches: FromSteps, width: int | None) -> None:
        # Whole windows change the most, and are accepted often while the scenario is short.
        super().__init__(stretches, width, min(0.9, 6 / (1 + stretches.distance)))
        self.estimate_cost = costs.WINDOW_STEP * (1 + self.score) + stretches.scenario_seconds
        # Each draw is at least a step from the last. Resting in most steps leaves it to the
        # thinning how much work a draw gets, and the diagnostics say if that was too little.
        self._pace = math.ceil(self.cost / costs.LONGEST_WINDOW_STEP)
        self.cost, self.sweep = self.cost / self._pace, self.sweep * self._pace

    def advance(self, state: Array, steps: int, rng: Random) -> Array:
        return super().advance(state, int(rng.binomial(steps, 1 / self._pace)), rng)

    def estimate(self, effort: int, rng: Random) -> float:
        return self.stretches.estimate(effort, rng)
