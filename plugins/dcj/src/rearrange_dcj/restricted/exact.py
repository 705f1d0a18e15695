"""The exact count of a pair's restricted scenarios, and independent uniform draws.

Each part is written on as few blocks as it needs, numbered along the source, so that equal parts
share their states. The pair's volume (see `table`) is the product of its parts'. A draw takes the
number of events e in proportion to its scenarios, and the whole time from the density t^e exp(-t).
From there each part goes its own way, and every choice is in proportion to the volume it leaves.

The table grows about threefold with each operation in the largest part.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from flint import fmpq_poly

from rearrange.breakpoint_graph import factorial, log_catalan
from rearrange.plugin import (
    TELOMERE,
    Arrangement,
    Budget,
    Draws,
    Floats,
    Independent,
    Ints,
    Problem,
    Random,
    Solutions,
    in_time_order,
)
from rearrange_dcj import costs
from rearrange_dcj.components import Components, components_of
from rearrange_dcj.restricted.parts import Parts, parts_of
from rearrange_dcj.restricted.table import VolumeTable, too_entangled

_FALLING_APART = 0.87
_MOST_DISTANCE = 40
"""Of a part. Its volume then stays within the range of a float."""


class ShortPair(NamedTuple):
    """A part as a pair of linear genomes of its own."""

    source: Ints
    target: Ints
    names: Ints
    """The real extremity behind each of theirs. That of a spare end is `TELOMERE`."""


class ExactRestricted(Independent):
    """The scenarios of a pair whose parts all fit in the table."""

    def __init__(self, source: Arrangement, target: Arrangement, budget: Budget) -> None:
        components = components_of(source, target)
        parts = parts_of(source, components)
        seconds = budget.effort * costs.TABLE_BUDGET[budget.insist]
        if forecast_seconds(components, parts) > seconds:
            raise too_entangled()
        self.score = components.distance
        self.cost = 3 * costs.DRAWN_OPERATION * (self.score + 1)
        table, pairs = VolumeTable(seconds, budget), list(short_pairs(components, parts, target))
        roots = [table.number(pair.source, pair.target) for pair in pairs]
        self.by_events = _by_events(table, roots)
        """The number of scenarios with each number of events."""
        self.seconds = costs.TABLED_PAIR + table.seconds
        """The nominal work that it took."""
        self._table = table.packed()
        names = [np.zeros(0, np.int32), *(pair.names for pair in pairs)]
        self._parts = np.array(roots, np.int64), np.cumsum([*map(len, names)]), np.hstack(names)

    def count(self) -> int:
        return sum(self.by_events.values())

    def draw(self, n: int, rng: Random) -> Draws:
        total = self.count()
        shares = [count / total for count in self.by_events.values()]
        spans = rng.gamma(rng.choice(list(self.by_events), n, p=shares) + 1)
        return Draws.of_pair(in_time_order(*self.timed(spans, rng)))

    def timed(self, spans: Floats, rng: Random) -> tuple[Ints, Floats]:
        """A scenario in each span of time, by its volume, with times from minus the span to 0."""
        from rearrange_dcj.restricted.table_draws import draw_events

        times = np.empty((len(spans), self.score))
        operations = np.empty((*times.shape, 2, 2, 2), np.int32)
        draw_events(self._table, *self._parts, spans, operations, times, rng)
        return operations, times


def _by_events(table: VolumeTable, roots: list[int]) -> dict[int, int]:
    """For some parts together: the number of scenarios with each number of events."""
    volume, lowest = fmpq_poly([1]), 0
    for root, copies in Counter(roots).items():
        own = table.states[root].volume.coeffs()
        fewest = next(events for events, share in enumerate(own) if share)
        volume, lowest = volume * fmpq_poly(own[fewest:]) ** copies, lowest + fewest * copies
    counts, orders = {}, factorial(lowest)
    for events, share in enumerate(volume.numer().coeffs(), lowest):
        counts[events], orders = int(share * orders // volume.denom()), orders * (events + 1)
    return counts


def forecast_seconds(components: Components, parts: Parts) -> float:
    """Roughly the work of the table. A cycle of L slots passes through Catalan(L) genomes, and a
    part through fewer than the product over its cycles, since it falls apart."""
    if parts.distances(components).max(initial=0) > _MOST_DISTANCE:
        return math.inf
    logs = log_catalan(components.distances + 1)
    logs[components.cutting] += math.log1p(len(components.joining)) / 2
    largest = np.bincount(parts.of_components, logs).max(initial=0)
    return costs.TABLED_PAIR + costs.TABLED_STATE * math.exp(_FALLING_APART * largest)


def short_pairs(components: Components, parts: Parts, target: Arrangement) -> Iterator[ShortPair]:
    """Each part, with a block for each stretch between its slots, or beyond the outermost."""
    owners = parts.of_components[parts.owners[parts.order]]
    order = parts.order[np.argsort(owners, kind="stable")]
    backward = parts.positions[order] & 1
    lefts, rights = components.slots[order, backward], components.slots[order, 1 - backward]
    rows = np.column_stack([lefts, rights, parts.chromosomes[order]])
    bounds = np.flatnonzero(np.diff(np.sort(owners))) + 1
    for own in np.split(rows, bounds) if len(rows) else ():
        names: list[int] = []
        joins, latest = [], -1
        for left, right, chromosome in own.tolist():
            if chromosome != latest:
                names += [TELOMERE] * (len(names) % 2 + (left >= 0))
            if min(left, right) >= 0:
                joins.append(len(names))
            names, latest = names + [end for end in (left, right) if end >= 0], chromosome
        names += [TELOMERE] * (len(names) % 2)
        source, place = [TELOMERE] * len(names), {name: at for at, name in enumerate(names)}
        for at in joins:
            source[at], source[at + 1] = at + 1, at
        mates = zip(names, target.partners[names].tolist(), strict=True)
        goal = [place[mate] if min(name, mate) >= 0 else TELOMERE for name, mate in mates]
        yield ShortPair(*np.array([source, goal, names], np.int32))


class Counted(Solutions):
    """A count without draws."""

    def __init__(self, score: int, count: int) -> None:
        self.score, self._count = score, count

    def count(self) -> int:
        return self._count


def counted_from_ring(problem: Problem, budget: Budget) -> Solutions:
    """The count halfway through a transposition, which `steps --shares` asks for."""
    source, target = problem.pair
    after = (source.rejoined(*step) for step in problem.model.steps(source, target).tolist())
    count = sum(ExactRestricted(genome, target, budget).count() for genome in after)
    return Counted(problem.model.distance(source, target), count)
