"""One sorting scenario, quickly.

Hurdles go first. After that, some reversal that makes an adjacency of the target always sorts
(Hannenhalli and Pevzner), and nearly all of them do. So such reversals are made at random, in
strides, and only the end of a stride is checked. A stride that fails is undone and the next is
shorter; one that succeeds is doubled. A reversal is then little more than one pass over the part.
"""

import numpy as np

from rearrange.kernels import below, internal, kernel
from rearrange.plugin import Ints, Random, current
from rearrange_reversal.distance import blank_records, examine, graph_distance
from rearrange_reversal.hurdles import blank_slots, link_cycles, list_clearing
from rearrange_reversal.layout import BreakpointGraph, pair_code, perform
from rearrange_reversal.pairwise.parts import parts_of

_POINTS_PER_CALL = 30_000_000


def sorting_moves(graph: BreakpointGraph, rng: Random) -> Ints:
    """The moves of some shortest scenario, part after part."""
    parts = parts_of(graph)
    moves, done = np.empty((parts.distances.sum(), 4), np.int32), 0
    for (points, mate), distance in zip(parts.graphs(), parts.distances.tolist(), strict=True):
        own, stretch = moves[done : done + distance], max(1, _POINTS_PER_CALL // len(mate))
        for begin in range(0, distance, stretch):
            current().check()
            _sort_further(points, mate, own[begin : begin + stretch], rng)
        done += distance
    return moves


@kernel
def _sort_further(points: Ints, mate: Ints, moves: Ints, rng: Random) -> None:
    """Make as many sorting reversals as `moves` has rows."""
    edges, codes = len(mate) // 2, np.empty(len(moves), np.int64)
    records, trial, slots = blank_records(edges), blank_records(edges), blank_slots(edges)
    distance, done, stride = graph_distance(mate, records), 0, 1
    while done < len(moves):
        _, penalty, runs = examine(mate, records)
        if not penalty:
            break
        link_cycles(records)
        list_clearing(records, runs, slots, trial, codes[:1])
        perform(points, mate, codes[0], moves[done])
        done += 1
    while done < len(moves):
        made = _stride(points, mate, codes, moves[done : done + stride], rng)
        if graph_distance(mate, records) == distance - done - made:
            done, stride = done + made, 2 * stride
        else:
            for step in range(made - 1, -1, -1):
                perform(points, mate, codes[step], moves[done])
            stride = max(1, stride // 4)


@internal
def _stride(points: Ints, mate: Ints, codes: Ints, moves: Ints, rng: Random) -> int:
    """Make adjacencies while some grey edge has both ends on the same side of their black edges."""
    for step in range(len(moves)):
        position, tried = below(len(mate), rng), 0
        while (position ^ mate[position]) & 1:
            position, tried = position + 1 if position + 1 < len(mate) else 0, tried + 1
            if tried == len(mate):
                return step
        one, other = position >> 1, mate[position] >> 1
        codes[step] = pair_code(min(one, other), max(one, other))
        perform(points, mate, codes[step], moves[step])
    return len(moves)
