"""Distances for a model that only says what one operation can do.

Genomes are the vertices of a graph whose edges are the model's moves. Every move can be undone,
so a search may grow from both ends and stop where they meet (Pohl's bidirectional search). With
b moves per genome, a distance of d then costs about b^(d/2) moves, where one end alone costs b^d.
"""

import threading
from collections.abc import Collection, Iterable

import numpy as np
from attrs import evolve

from rearrange import costs
from rearrange.arrays import Ints
from rearrange.errors import InputError, OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import difference
from rearrange.interfaces.budget import Budget, current
from rearrange.interfaces.nearer import Moves, check_onward, checked_move, faulty, overrides

LISTABLE_BLOCKS = 6
"""All genomes of so many blocks may fit in a graph."""

_BYTES = 150e6, 600e6
_ENTRY_BYTES = 80
_KEPT_BYTES = 64e6


class MoveGraph:
    """The genomes met so far, numbered, with the moves between them and the work that they took."""

    def __init__(self, model: Moves, blocks: int, budget: Budget) -> None:
        self.model = model
        self.blocks = blocks
        self.genome_seconds = costs.genome(blocks)
        """The nominal cost of making one genome, or of one call of a fast distance."""
        self.listable = blocks <= LISTABLE_BLOCKS
        """Whether all genomes may fit in the graph, so that the work levels off as it goes."""
        self.bytes_held = 0
        self.partners: list[bytes] = []
        self._numbers: dict[bytes, int] = {}
        self._neighbours: dict[int, tuple[int, ...]] = {}
        self._origins: list[int | None] = []
        self.renew(budget)

    def renew(self, budget: Budget) -> None:
        """Start counting work afresh."""
        self.budget = budget
        self.seconds = 0.0
        self._next_check = 0.0
        # Without `steps`, the methods that follow are slow too.
        limits = (
            costs.SEARCH_BUDGET
            if overrides(self.model, "steps")
            else costs.SEARCH_BUDGET_WITHOUT_STEPS
        )
        limits = costs.SEARCH_BUDGET_IF_LISTABLE if self.listable else limits
        self._most_seconds = budget.allows(*(1e6 * limit for limit in limits)) / 1e6
        self._most_bytes = budget.allows(*_BYTES)

    def expect(self, seconds: float) -> None:
        """Refuse now if this much more work would pass the budget."""
        if self.seconds + seconds > self._most_seconds or self.bytes_held > self._most_bytes:
            remedy = "" if overrides(self.model, "distance") else ", as does a `distance` formula"
            raise OverBudget(
                f"Searching through the {self.model.name} operations on {self.blocks:,} blocks "
                f"is past the budget. A larger --effort reaches further{remedy}."
            )

    def spend(self, seconds: float, entries: int = 0) -> None:
        """Count some work, and the entries that it adds to tables or takes from them."""
        self.seconds += seconds
        self.bytes_held += _ENTRY_BYTES * entries
        if self.seconds >= self._next_check:
            self._next_check = self.seconds + 1e-3
            self.expect(0)
            self.budget.check()

    def number(self, genome: Arrangement, origin: int | None = None) -> int:
        """The number of a genome, which is given one if it is new. It is a move of `origin`."""
        self.spend(self.genome_seconds)
        key = genome.partners.tobytes()
        number = self._numbers.setdefault(key, len(self.partners))
        if number == len(self.partners):
            self.partners.append(key)
            self._origins.append(origin)
            self.bytes_held += len(key) + 2 * _ENTRY_BYTES
        return number

    def genome(self, number: int) -> Arrangement:
        """The genome with this number."""
        return Arrangement(np.frombuffer(self.partners[number], np.int32).copy())

    def table(self, numbers: Iterable[int]) -> Ints:
        """A row of partners for each of these genomes."""
        joined = b"".join(self.partners[number] for number in numbers)
        return np.frombuffer(joined, np.int32).reshape(-1, 2 * self.blocks)

    def is_listed(self, number: int) -> bool:
        """Whether a genome's moves have been made already."""
        return number in self._neighbours

    def neighbours(self, number: int) -> tuple[int, ...]:
        """The genomes that are one operation away."""
        if number not in self._neighbours:
            # Most models have a move for each pair of places, and may list them all at once.
            self.expect(self.blocks**2 / 2 * self.genome_seconds)
            moves = self.model.moves(self.genome(number))
            made = (self.number(checked_move(self.model, move), number) for move in moves)
            found = tuple(other for other in dict.fromkeys(made) if other != number)
            self._check_way_back(number, found)
            self._neighbours[number] = found
            self.bytes_held += 8 * len(found) + 2 * _ENTRY_BYTES
        found = self._neighbours[number]
        self.spend(costs.LOOKUP * (len(found) + 10))
        return found

    def _check_way_back(self, number: int, neighbours: Collection[int]) -> None:
        origin = self._origins[number]
        if origin is not None and origin not in neighbours:
            raise faulty(
                self.model,
                f"no move undoes this one: {difference(self.genome(origin), self.genome(number))}. "
                "Either a move is missing, or `moves` yields another form than `arrange`, or "
                "`check` lets in genomes that `moves` cannot take",
            )

    def around(self, layer: Collection[int]) -> set[int]:
        """The neighbours of all these genomes."""
        if unlisted := [number for number in layer if not self.is_listed(number)]:
            moves = len(self.neighbours(unlisted[0]))
            self.expect((len(unlisted) - 1) * moves * self.genome_seconds)
        found: set[int] = set()
        for number in layer:
            found.update(self.neighbours(number))
        return found


class Ball:
    """Distances to one genome, from a ball around it that grows as the questions demand."""

    def __init__(self, graph: MoveGraph, centre: int) -> None:
        self.graph = graph
        self.centre = centre
        self._distances = {centre: 0}
        self._rim = {centre}
        self._radius = 0
        self._spent_outside = 0

    def distance(self, source: int) -> int:
        """The least number of operations from a genome to the centre."""
        if source not in self._distances:
            self._search_from(source)
        return self._distances[source]

    def nearer(self, source: int) -> Collection[int]:
        """The neighbours of a genome that are one step closer to the centre."""
        wanted = self.distance(source) - 1
        found = [n for n in self.graph.neighbours(source) if self._distances.get(n) == wanted]
        if not found:
            check_onward(self.graph.model, self.graph.genome(source), wanted + 1, ())
        return found

    def _search_from(self, source: int) -> None:
        """Record the distance of every genome on a shortest way from `source` to the ball."""
        layers, seen = [{source}], {source}
        while not (met := layers[-1] & self._rim):
            if not layers[-1] or not self._rim:
                raise InputError(
                    f"No sequence of {self.graph.model.name} operations turns one of these "
                    "genomes into another."
                )
            # The ball serves later questions too, so it grows once they have cost as much.
            if len(self._rim) <= self._spent_outside + len(layers[-1]):
                self._grow()
            else:
                self._spent_outside += len(layers[-1])
                layers.append(self.graph.around(layers[-1]) - seen)
                seen |= layers[-1]
        found = {}
        for distance, layer in enumerate(reversed(layers[:-1]), self._radius + 1):
            met = {n for n in layer if not met.isdisjoint(self.graph.neighbours(n))}
            found.update(dict.fromkeys(met, distance))
        self._distances.update(found)
        self.graph.spend(20 * costs.LOOKUP, len(found))

    def _grow(self) -> None:
        radius, known = self._radius + 1, self._distances
        rim = {n for n in self.graph.around(self._rim) if known.get(n, radius) == radius}
        known.update(dict.fromkeys(rim, radius))
        self._rim, self._radius, self._spent_outside = rim, radius, 0
        self.graph.spend(costs.LOOKUP * len(rim), len(rim))


_recent = threading.local()


def searched_distance(model: Moves, source: Arrangement, target: Arrangement) -> int:
    """The distance by search. Raises `OverBudget` if the genomes are too far apart for that.

    A small search is kept for the next call, since callers ask about many genomes in one region.
    """
    budget = evolve(current(), insist=True)
    ball: Ball | None = vars(_recent).pop("ball", None)
    if ball and ball.graph.model is model and ball.graph.blocks == target.size:
        graph = ball.graph
        graph.renew(budget)
    else:
        ball, graph = None, MoveGraph(model, target.size, budget)
    centre = graph.number(target)
    if ball is None or ball.centre != centre:
        ball = Ball(graph, centre)
    distance = ball.distance(graph.number(source))
    if graph.bytes_held < _KEPT_BYTES:
        _recent.ball = ball
    return distance
