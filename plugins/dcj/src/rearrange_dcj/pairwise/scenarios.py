"""Draw a uniform scenario among those with a given matching, in linear time.

An unmatched component is a ring, and gets a uniform scenario of that ring. A matched pair of paths
is laid end to end, in a random direction, as one ring; its scenario is drawn again if the two caps
meet, since the paths then never exchange ends (see `exchanges`). That happens at most one time in
three. The components' scenarios are then interleaved uniformly.
"""

import numpy as np

from rearrange.breakpoint_graph import draw_splits
from rearrange.kernels import below, internal_inlined, kernel
from rearrange.plugin import Ints, Random
from rearrange_dcj.components import CUTTING, Components, write_operation
from rearrange_dcj.pairwise.even_paths import UNMATCHED, MatchingProblem


def draw_scenarios(pair: MatchingProblem, matchings: Ints, rng: Random) -> Ints:
    """One scenario for each matching."""
    scenarios = np.empty((len(matchings), pair.components.distance, 2, 2, 2), np.int32)
    _draw(pair.components, pair.rows, pair.columns, matchings, scenarios, rng)
    return scenarios


@kernel
def _draw(
    components: Components, rows: Ints, columns: Ints, matchings: Ints, scenarios: Ints, rng: Random
) -> None:
    steps = scenarios.shape[1]
    mates, cursors = np.empty_like(components.starts), np.empty_like(components.starts)
    planned, owners = np.empty((steps, 4), np.int32), np.empty(steps, np.int32)
    work = np.empty((3, steps + 1, 2), np.int32)
    for draw in range(len(matchings)):
        mates[:] = UNMATCHED
        for row in range(matchings.shape[1]):
            if matchings[draw, row] != UNMATCHED:
                a, b = rows[row], columns[matchings[draw, row]]
                mates[a], mates[b] = b, a
        _plan(components, mates, work, planned, owners, cursors, rng)
        _interleave(planned, owners, cursors, scenarios[draw], rng)


@internal_inlined
def _plan(
    components: Components,
    mates: Ints,
    work: Ints,
    planned: Ints,
    owners: Ints,
    cursors: Ints,
    rng: Random,
) -> None:
    """List the operations ring by ring, with the ring that owns each and where each ring begins."""
    slots, starts, distances, shapes, _, _ = components
    ring, splits, scratch = work[0], work[1], work[2]
    done = 0
    for own in range(len(starts)):
        mate = mates[own]
        if mate != UNMATCHED and shapes[own] == CUTTING:
            continue
        size = distances[own] + 1 + (0 if mate == UNMATCHED else distances[mate])
        while True:
            _lay(slots, starts[own], distances[own] + 1, False, ring, 0)
            if mate != UNMATCHED:
                backward = rng.random() < 0.5
                _lay(slots, starts[mate], distances[mate], backward, ring, distances[own] + 1)
            draw_splits(size, splits, scratch, rng)
            caps_meet = _play(ring, splits, size - 1, planned, done)
            if mate == UNMATCHED or not caps_meet:
                break
        cursors[own] = done
        for _ in range(size - 1):
            owners[done] = own
            done += 1


@internal_inlined
def _lay(slots: Ints, start: int, count: int, backward: bool, ring: Ints, at: int) -> None:
    for k in range(count):
        if backward:
            ring[at + count - 1 - k, 1] = slots[start + k, 0]
            ring[at + count - 1 - k, 0] = slots[start + k, 1]
        else:
            ring[at + k, 0], ring[at + k, 1] = slots[start + k, 0], slots[start + k, 1]


@internal_inlined
def _play(ring: Ints, splits: Ints, steps: int, planned: Ints, at: int) -> bool:
    """Apply the splits, and record the two slots that each finds. True if two caps meet."""
    caps_meet = False
    for step in range(steps):
        a, b = splits[step, 0], splits[step, 1]
        xa, ya, xb, yb = ring[a, 0], ring[a, 1], ring[b, 0], ring[b, 1]
        planned[at + step, 0], planned[at + step, 1] = xa, ya
        planned[at + step, 2], planned[at + step, 3] = xb, yb
        ring[a, 1], ring[b, 1] = yb, ya
        caps_meet |= min(max(xa, yb), max(xb, ya)) < 0
    return caps_meet


@internal_inlined
def _interleave(planned: Ints, owners: Ints, cursors: Ints, scenario: Ints, rng: Random) -> None:
    """Give each step to a ring drawn without replacement from `owners`."""
    for step in range(len(owners)):
        drawn = step + below(len(owners) - step, rng)
        own, owners[drawn] = owners[drawn], owners[step]
        k = cursors[own]
        cursors[own] += 1
        write_operation(scenario, step, planned[k, 0], planned[k, 1], planned[k, 2], planned[k, 3])
