"""A chain that leaves the best labelings, wanders among worse ones, and returns.

It picks a small region of sites and a heat, neither of which depends on its state. An *excursion*
is a Metropolis walk with pivots in the region, in which each extra operation or extra circle
multiplies a labeling's weight by the heat. It ends at the first labeling that has the best score
again, and is undone if it finds none in time. The same path read backwards is an excursion too,
and the chances of the two differ by a known factor, so a last Metropolis test makes the whole move
reversible. Only the region is hot, so the chance of returning does not fall as genomes grow.
docs/labelings.md has the proof.

The model's distance may exceed the one that cycles and paths give. So a model drives the chain:

    while next_candidate(walk, graph, guide, rng):
        (fill in row FRESH of walk.measures, for the stale edges)
        judge(walk, guide, rng)
"""

import math
from typing import Any

from rearrange.arrays import Random
from rearrange.breakpoint_graph.labelings.exchanges import (
    Exchange,
    change,
    fits,
    hastings,
    moved_to,
    proposed,
)
from rearrange.breakpoint_graph.labelings.regions import PROPOSAL_WORK, open_region
from rearrange.breakpoint_graph.labelings.walk import FRESH, KEPT, Graph, Guide, Walk
from rearrange.kernels import below, borrowing, borrowing_inlined

SPREAD = 0.5
"""The chance that an exchange passes on to a neighbour that could make it too."""

_STRAY = 0.001
"""The share of pivots from outside the region, which leave no labeling out of reach."""

_FOLLOW = 0.4
"""The share of a search's pivots that are taken from the sites it has touched."""


@borrowing_inlined
def _set(walk: Walk, now: Any, node: int, x: int, partner: int) -> None:
    if x >= 0:
        if not walk.noted[node, x]:
            walk.noted[node, x] = True
            walk.journal[now.touched, 0], walk.journal[now.touched, 1] = node, x
            now.touched += 1
        kept = walk.kept[node, x]
        now.differing += (partner != kept) - (walk.partners[node, x] != kept)
        walk.partners[node, x] = partner


@borrowing_inlined
def _apply(walk: Walk, now: Any, move: Exchange) -> None:
    _set(walk, now, move.node, move.x, move.new)
    _set(walk, now, move.node, move.new, move.x)
    _set(walk, now, move.node, move.old, move.spare)
    _set(walk, now, move.node, move.spare, move.old)


@borrowing_inlined
def _end_excursion(walk: Walk, now: Any) -> None:
    """Go back to the last labeling accepted."""
    for entry in range(now.touched):
        node, x = walk.journal[entry, 0], walk.journal[entry, 1]
        walk.partners[node, x] = walk.kept[node, x]
        walk.noted[node, x] = False
    now.touched = now.differing = now.steps = now.moves = now.rise = now.circles = 0
    now.tries -= 1


@borrowing_inlined
def _passes(heat: float, rise: int, rng: Random) -> bool:
    return rise <= 0 or rng.random() < heat**rise


@borrowing_inlined
def _gather(
    walk: Walk, now: Any, graph: Graph, move: Exchange, rng: Random
) -> tuple[int, int, float]:
    """Spread an exchange to neighbouring ancestors that have the same two pairs, each by chance.

    Returns the number of members, the change in the distances around them, and the chance that
    the reverse exchange spreads just as far, over the chance that this one did.
    """
    members, partners = walk.members, walk.partners
    members[0, 0] = members[0, 1] = move.node
    count, done, rise, odds = 1, 0, 0, 1.0
    while done < count:
        node, before = members[done, 0], members[done, 1]
        done += 1
        for slot in range(graph.first[node], graph.first[node + 1]):
            other = graph.neighbours[slot]
            if other == before:
                continue
            if graph.free[other] and fits(partners, moved_to(move, other)):
                if rng.random() < SPREAD:
                    members[count, 0], members[count, 1] = other, node
                    count += 1
                    continue
                odds /= 1 - SPREAD
            elif graph.free[other] and fits(
                partners, Exchange(other, move.x, move.new, move.old, move.spare)
            ):
                odds *= 1 - SPREAD
            more, walked = change(partners, moved_to(move, node), other)
            rise += more
            now.work += walked + 2
    return count, rise, odds


@borrowing_inlined
def _step(walk: Walk, now: Any, graph: Graph, rng: Random) -> bool:
    """Propose an exchange, and make it if it passes a Metropolis test on each of its factors."""
    partners, region = walk.partners, walk.region
    now.steps += 1
    now.work += PROPOSAL_WORK
    kind = rng.random()
    if kind < _STRAY:
        node, x = below(len(graph.free), rng), below(partners.shape[1], rng)
        if not graph.free[node]:
            return False
    elif now.searching and now.touched and kind < _FOLLOW:
        entry = below(now.touched, rng)
        node, x = walk.journal[entry, 0], walk.journal[entry, 1]
    else:
        entry = below(now.size, rng)
        node, x = region.nodes[entry], region.extremities[entry]
    move = proposed(partners, graph, region, now.size, node, x, rng)
    if move.new == move.old:
        return False
    count, rise, odds = _gather(walk, now, graph, move, rng)
    if now.steps == now.patience and now.rise + rise > now.excess:
        return False  # It would be undone at once.
    # The first step uphill is free, or most excursions would never set out.
    if not _passes(now.heat, rise - (now.moves == 0), rng):
        return False
    members = walk.members[:count, 0]
    if not now.searching:
        odds *= hastings(partners, graph, region, now.size, move, members)
        if rng.random() >= odds:
            return False
    circles = 0
    if not graph.linear:
        for member in members:
            merged, walked = change(partners, moved_to(move, member), len(partners) - 1)
            circles -= merged
            now.work += walked
        if not _passes(now.heat, circles, rng):
            return False
    for member in members:
        _apply(walk, now, moved_to(move, member))
    if now.moves == 0:
        now.left_uphill = rise > 0
    now.came_downhill = rise < 0
    now.moves += 1
    now.rise += rise
    now.circles += circles
    return True


@borrowing_inlined
def _list_stale(walk: Walk, now: Any, graph: Graph) -> None:
    """List the edges beside the ancestors that have changed."""
    stale, listed = walk.measures.stale, walk.measures.listed
    now.stale = 0
    for entry in range(now.touched):
        node, x = walk.journal[entry, 0], walk.journal[entry, 1]
        if walk.partners[node, x] != walk.kept[node, x]:
            for slot in range(graph.first[node], graph.first[node + 1]):
                if not listed[graph.edges[slot]]:
                    listed[graph.edges[slot]] = True
                    stale[now.stale] = graph.edges[slot]
                    now.stale += 1
    for index in range(now.stale):
        listed[stale[index]] = False


@borrowing
def next_candidate(walk: Walk, graph: Graph, guide: Guide, rng: Random) -> bool:
    """Walk on to a new labeling that may have the best score. False if it is time to stop."""
    now = walk.now[0]
    while now.work < now.pause:
        if now.tries <= 0:
            if now.regions <= 0:
                return False
            now.regions -= 1
            open_region(walk.region, now, graph, guide, rng)
        if now.steps < now.patience:
            moved = _step(walk, now, graph, rng)
            if now.differing:
                if moved and now.circles == 0 and now.rise <= now.excess:
                    _list_stale(walk, now, graph)
                    return True
                continue
        _end_excursion(walk, now)
    return False


@borrowing
def judge(walk: Walk, guide: Guide, rng: Random) -> None:
    """End the excursion if the measured candidate is as good as the best, and perhaps keep it.

    A better candidate is kept, unless the chain is content. If it is not searching, it then stops.
    """
    now, measures = walk.now[0], walk.measures
    excess, gain, away = 0, 0.0, 0
    for index in range(now.stale):
        edge = measures.stale[index]
        excess += measures.excess[FRESH, edge] - measures.excess[KEPT, edge]
        gain += measures.weights[FRESH, edge] - measures.weights[KEPT, edge]
    worse = now.rise + excess
    if worse > 0 or (worse < 0 and now.content):
        return
    for entry in range(now.touched):
        node, x = walk.journal[entry, 0], walk.journal[entry, 1]
        guiding = guide.partners[node, x]
        away += (walk.partners[node, x] != guiding) - (walk.kept[node, x] != guiding)
    odds = math.exp(gain + now.pull * away)
    if not now.searching:
        odds *= now.heat ** (now.left_uphill - now.came_downhill - now.rise)
    if worse < 0 or rng.random() < odds:
        for entry in range(now.touched):
            node, x = walk.journal[entry, 0], walk.journal[entry, 1]
            walk.kept[node, x] = walk.partners[node, x]
        for index in range(now.stale):
            edge = measures.stale[index]
            measures.excess[KEPT, edge] = measures.excess[FRESH, edge]
            measures.weights[KEPT, edge] = measures.weights[FRESH, edge]
        now.score += worse
        now.excess += excess
        now.away += away
    _end_excursion(walk, now)
    if worse < 0 and not now.searching:
        now.regions = now.tries = 0
