"""Distances for a model that has only a lower bound.

This is Korf's iterative deepening: look for a scenario as long as the bound, and if there is none,
for one that is a step longer. No genome is entered whose bound exceeds the steps that are left. A
wrong turn may show only many steps later, so the search goes in random order, and starts again
whenever it has entered twice as many genomes as the last time. Dead ends are remembered.

If most descents arrive, the cost is that of a few scenarios. To prove that none does takes time
exponential in the distance.
"""

from collections import OrderedDict
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from rearrange import costs
from rearrange.arrays import Ints
from rearrange.errors import OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import current
from rearrange.interfaces.nearer import Moves, faulty, overrides

_REMEMBERED_BYTES = 100e6
_MOST_DETOURS = 3
"""How many lengths are tried without proof that the shorter ones fail."""


class Bounded(Moves, Protocol):
    """What a descent needs of a model."""

    def operations(self, genome: Arrangement) -> Ints: ...
    def lower_bound(self, source: Arrangement, target: Arrangement) -> int: ...
    def descents(self, source: Arrangement, target: Arrangement) -> Ints: ...


def lowering(model: Bounded, source: Arrangement, target: Arrangement, most: int) -> Ints:
    """The operations after which the bound is at most `most`, found by trying each."""
    operations = model.operations(source)
    kept = np.zeros(len(operations), bool)
    for number, operation in enumerate(operations):
        if not number % 64:
            current().check()
        kept[number] = model.lower_bound(source.rejoined(*operation.tolist()), target) <= most
    found: Ints = operations[kept]
    return found


class Descent:
    """Ways to one target, with the lists of operations met so far and the work that they took."""

    def __init__(self, model: Bounded, target: Arrangement) -> None:
        self.model, self.target = model, target
        self.seconds = self._most_seconds = 0.0
        self._lists: OrderedDict[tuple[Arrangement, int | None], Ints] = OrderedDict()
        self._held = 0
        self._dead: set[tuple[Arrangement, int]] = set()
        self._moves: int | None = None
        self._rng = np.random.default_rng(0)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lists": OrderedDict(), "_held": 0, "_dead": set()}

    def bound(self, genome: Arrangement) -> int:
        """The model's bound on the way from a genome."""
        bound = int(self.model.lower_bound(genome, self.target))
        if genome == self.target and bound:
            raise faulty(self.model, f"`lower_bound` gives {bound} for equal genomes")
        return bound

    def onward(self, genome: Arrangement, left: int | None = None) -> Ints:
        """The operations that lower the bound, or all after which `left - 1` may be enough."""
        if (found := self._lists.get((genome, left))) is None:
            if left is None:
                found = self.model.descents(genome, self.target)
            else:
                found = lowering(self.model, genome, self.target, left - 1)
            # A model may give its moves as a set, whose order differs between processes.
            found = found[np.lexsort(found.reshape(len(found), 4 * found.shape[2]).T)]
            self._lists[genome, left] = found
            self._held += found.nbytes + 8 * genome.size + 500
            while self._held > _REMEMBERED_BYTES:
                self._held -= self._lists.popitem(last=False)[1].nbytes + 8 * genome.size + 500
        return found

    def listing_seconds(self, genome: Arrangement, left: int, detours: bool) -> float:
        """The nominal cost of `onward`."""
        if not detours and any(overrides(self.model, name) for name in ("steps", "descents")):
            return float(costs.listing_steps(genome.size, np.array(left)))
        if self._moves is None:
            if genome.size**2 / 2 * costs.genome(genome.size) > costs.DESCENT_BUDGET:
                return np.inf
            self._moves = len(self.model.operations(genome))
        return self._moves * costs.trial(genome.size)

    def length(self, source: Arrangement) -> tuple[int, int]:
        """A proved bound on the distance, and the length of the shortest scenario found."""
        proved = length = self.bound(source)
        while length - proved < _MOST_DETOURS:
            try:
                if self.reaches(source, length):
                    return proved, length
                proved = length + 1
            except OverBudget:
                pass
            length += 1
        raise self.refusal(proved)

    def refusal(self, proved: int) -> OverBudget:
        """The error for a distance that is not settled."""
        return OverBudget(
            f"The {self.model.name} distance is at least {proved:,}, and no scenario so short was "
            "found within the budget. A larger --effort reaches further, as does a better "
            "`lower_bound`."
        )

    def reaches(self, source: Arrangement, length: int) -> bool:
        """Whether at most so many operations are enough. Raises `OverBudget` if that is open."""
        each = current().effort * costs.DESCENT_BUDGET
        self._most_seconds = min(self.seconds + each, (1 + _MOST_DETOURS) * each)
        self._spend(costs.trial(source.size))
        entries = 2 * length + 2
        while (found := self._tried(source, length, entries)) is None:
            entries *= 2
        return found

    def _tried(self, source: Arrangement, length: int, entries: int) -> bool | None:
        """A depth-first search, which gives None after entering so many genomes."""
        way = [(source, length, self._after(source, length))]
        while way and way[-1][0] != self.target:
            genome, left, following = way[-1]
            if (after := next(following, None)) is None:
                self._dead.add((genome, left))
                way.pop()
            elif (after, left - 1) not in self._dead:
                if (entries := entries - 1) < 0:
                    return None
                way.append((after, left - 1, self._after(after, left - 1)))
        return bool(way)

    def _after(self, genome: Arrangement, left: int) -> Iterator[Arrangement]:
        """The next genomes in random order, with the detours last."""
        for detours in (False, True)[: bool(left) * (1 + (self.bound(genome) < left))]:
            self._spend(self.listing_seconds(genome, left, detours))
            operations = self.onward(genome, left if detours else None)
            for number in self._rng.permutation(len(operations)):
                self._spend(2 * costs.genome(genome.size))
                yield genome.rejoined(*operations[number].tolist())

    def _spend(self, seconds: float) -> None:
        current().check()
        if self.seconds + seconds > self._most_seconds:
            raise OverBudget("The search for a scenario is past the budget.")
        self.seconds += seconds


def descended_distance(model: Bounded, source: Arrangement, target: Arrangement) -> int:
    """The distance, if it can be proved."""
    descent = Descent(model, target)
    length = descent.bound(source)
    try:
        while not descent.reaches(source, length):
            length += 1
    except OverBudget:
        raise descent.refusal(length) from None
    return length


def descended_steps(model: Bounded, source: Arrangement, target: Arrangement) -> Ints:
    """The operations after which the rest is a step shorter."""
    descent, left = Descent(model, target), descended_distance(model, source, target)
    operations = descent.onward(source, None if left == descent.bound(source) else left)
    after = (source.rejoined(*operation) for operation in operations.tolist())
    found: Ints = operations[np.fromiter((descent.reaches(g, left - 1) for g in after), bool)]
    return found
