"""What derived models and general particles ask of DCJ, for many genomes or operations at once.

A proposal is a sorting operation, drawn about as often as a uniform scenario begins with it. The
guess at the number of scenarios is the product of u over the components (see `cycles`), times the
total weight of the matchings of the even paths if all pairs had one gain (see `exchanges`).
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from rearrange.breakpoint_graph import log_u
from rearrange.kernels import below, borrowing, inlined, kernel, weighted
from rearrange.plugin import TELOMERE, Candidates, Floats, Ints, Random
from rearrange_dcj.components import CUTTING, JOINING, Components, rings, write_operation
from rearrange_dcj.kinds import kind_of
from rearrange_dcj.moves import is_name

_TRIES = 6
_GAIN = 5.0
_PATHS = 255
"""More even paths of one side are guessed to be as good as these."""


@kernel
def all_operations(partners: Ints) -> Ints:
    """Each operation that a genome allows."""
    size, row = len(partners), 0
    operations = np.empty((size * (size - 1) // 2, 2, 2, 2), np.int32)
    for x in range(size):
        for y in range(x + 1, size):
            if is_name(partners, x, y):
                if partners[x] == y:
                    write_operation(operations, row, x, y, TELOMERE, TELOMERE)
                else:
                    write_operation(operations, row, x, partners[x], partners[y], y)
                row += 1
    return operations[:row]


def classify_each(genomes: Ints, operations: Ints) -> Ints:
    """The kind of each operation on its genome, from where its extremities lie."""
    kinds, size = np.empty(operations.shape[:2], np.int8), genomes.shape[1]
    flat = operations.reshape(*kinds.shape, 4 * operations.shape[3])
    places, reach = np.empty(size, np.int64), np.empty(size, np.int32)
    _classify_each(genomes, operations, flat, places, reach, kinds)
    return kinds


@borrowing
def _classify_each(
    genomes: Ints, operations: Ints, flat: Ints, places: Ints, reach: Ints, kinds: Ints
) -> None:
    for row, partners in enumerate(genomes):
        _locate(partners, places)
        own, named = operations[row], flat[row]
        for number in range(len(own)):
            for near in range(named.shape[1]):
                if named[number, near] >= 0:
                    reach[named[number, near]] = _next(named, number, named[number, near], places)
            kinds[row, number] = kind_of(own, number, reach)


@inlined
def _locate(partners: Ints, places: Ints) -> None:
    """Give each extremity a rank in the lower half of its place, even where its block is entered.
    The upper half names its chromosome: the first rank on it, plus one if it is a circle."""
    rank = 0
    for x in range(len(places)):
        places[x] = -1
    for circles in range(2):
        for first in range(len(partners)):
            if (circles or partners[first] < 0) and rank < len(places) and places[first] < 0:
                x, chromosome = first, (rank + circles) << 32
                while True:
                    places[np.uint32(x)] = chromosome + rank
                    places[np.uint32(x ^ 1)] = chromosome + rank + 1
                    x, rank = partners[np.uint32(x ^ 1)], rank + 2
                    if x < 0 or x == first:
                        break
        if rank == len(places):
            return


@inlined
def _next(named: Ints, number: int, near: int, places: Ints) -> int:
    """The first extremity of an operation to which the chromosome leads through a block."""
    found, least, place = TELOMERE, 2 * len(places), places[near]
    for index in range(named.shape[1]):
        far = named[number, index]
        if far >= 0 and places[far] >> 32 == place >> 32:
            ahead = place - places[far] if place & 1 else places[far] - place
            if ahead <= 0:
                ahead += len(places) if place >> 32 & 1 else 3 * len(places)
            if ahead < least:
                found, least = far, ahead
    return found


class _Guide(NamedTuple):
    u: Floats
    """u(d) / e^d, by distance."""
    log_u: Floats
    log_matchings: Floats
    masses: Floats
    """Workspace."""


def propose(genomes: Ints, target: Ints, rng: Random) -> Candidates:
    """A few sorting operations for each genome. None may be at the target."""
    shape = len(genomes), _TRIES
    found = Candidates(np.empty((*shape, 2, 2, 2), np.int32), np.empty(shape), np.empty(shape))
    logs = _log_scaled_u(len(target) // 2)
    guide = _Guide(np.exp(logs), logs, _log_matchings(), np.empty(len(logs)))
    _propose(genomes, target, guide, found, rng)
    return found


@lru_cache(maxsize=4)
def _log_scaled_u(blocks: int) -> Floats:
    distances = np.arange(2 * blocks + 2)
    logs: Floats = log_u(distances) - distances
    return logs


@cache
def _log_matchings() -> Floats:
    """By the numbers of paths. A path is unmatched, or matched to one of the other side, so
    W(p, q) = W(p - 1, q) + q g W(p - 1, q - 1)."""
    table, gains = np.zeros((_PATHS + 1, _PATHS + 1)), np.log(_GAIN * np.arange(1, _PATHS + 1))
    for p in range(1, _PATHS + 1):
        table[p, 1:] = np.logaddexp(table[p - 1, 1:], table[p - 1, :-1] + gains)
    return table


@kernel
def _propose(genomes: Ints, target: Ints, guide: _Guide, found: Candidates, rng: Random) -> None:
    for row, partners in enumerate(genomes):
        slots, starts, distances, shapes = rings(partners, target)
        joining, cutting = np.flatnonzero(shapes == JOINING), np.flatnonzero(shapes == CUTTING)
        _draw(
            Components(slots, starts, distances, shapes, joining, cutting), guide, found, row, rng
        )


@borrowing
def _draw(components: Components, guide: _Guide, found: Candidates, row: int, rng: Random) -> None:
    """Fill in the candidates of one genome."""
    slots, starts, distances, shapes, joining, cutting = components
    u, log_us, matchings, masses = guide
    p, q = min(len(joining), _PATHS), min(len(cutting), _PATHS)
    distance, log_count = len(slots) - len(starts), 0.0
    for each in distances:
        log_count += log_us[each]
    # The odds of an exchange, where those of a split are the distance.
    odds = 2 * _GAIN * p * q * math.exp(matchings[p - 1, q - 1] - matchings[p, q]) if p * q else 0.0
    for number in range(_TRIES):
        if odds and rng.random() * (distance + odds) < odds:
            one, other = joining[below(len(joining), rng)], cutting[below(len(cutting), rng)]
            i, j, factor, chance = _exchange(distances[one], distances[other], u, masses, rng)
            a, flip = starts[one] + i, below(2, rng)
            b = starts[other] + (j if flip else distances[other] - 1 - j)
            chance *= odds / (2 * len(joining) * len(cutting))
            closes = opens = True
        else:
            ring, place = 0, below(distance, rng)
            while place >= distances[ring]:
                ring, place = ring + 1, place - distances[ring]
            i, j, factor = _split(distances[ring], u, rng)
            a, b, flip, chance = starts[ring] + i, starts[ring] + j, 0, factor / math.e
            closes = shapes[ring] == JOINING and j - i == distances[ring]
            opens = shapes[ring] == CUTTING and j == distances[ring]
        x, y = slots[b, flip], slots[b, 1 - flip]
        write_operation(found.operations[row], number, slots[a, 0], slots[a, 1], x, y)
        found.log_chances[row, number] = math.log(chance / (distance + odds))
        paths = matchings[p - closes, q - opens]
        found.log_counts[row, number] = log_count + math.log(factor) + paths


@inlined
def _split(distance: int, u: Floats, rng: Random) -> tuple[int, int, float]:
    """Two slots of a ring, drawn in proportion to the factor by which their split changes the
    product of u. Returns that too. Over all splits, it sums to e times the distance."""
    slots = distance + 1
    share, lag = rng.random() * distance / slots * u[distance] * math.e, 1
    while 2 * (lag + 1) <= slots and (share := share - u[lag - 1] * u[distance - lag]) >= 0:
        lag += 1
    a = below(slots, rng)
    b = (a + lag) % slots
    return min(a, b), max(a, b), u[lag - 1] * u[distance - lag] / u[distance]


@inlined
def _exchange(
    a: int, b: int, u: Floats, masses: Floats, rng: Random
) -> tuple[int, int, float, float]:
    """A slot i of a joining path at the distance `a`, and an adjacency j of a cutting path at `b`.
    They leave odd paths at i + j and a + b - 1 - i - j. Returns the factor and the chance too."""
    total = 0.0
    for first in range(a + b):
        masses[first] = (
            (min(a, first) - max(0, first - b + 1) + 1) * u[first] * u[a + b - 1 - first]
        )
        total += masses[first]
    first = weighted(masses, a + b, total, rng)
    least = max(0, first - b + 1)
    i, left = least + below(min(a, first) - least + 1, rng), u[first] * u[a + b - 1 - first]
    return i, first - i, left / (u[a] * u[b]), left / total
