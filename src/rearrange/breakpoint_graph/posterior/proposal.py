"""Draw one operation from the guide, or say how likely a given one is.

An option comes first: two groups of components, or one component and the offset between two of its
sites. The sites follow, weighed by the kind of operation that they make. Each operation has one
option. The work is linear in the number of sites, except between two paths.
"""

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.posterior.components import CYCLE, Components, size_of
from rearrange.breakpoint_graph.posterior.guide import (
    MERGING,
    NEUTRAL,
    SORTING,
    Options,
    effect,
    exchanged,
    group_key,
    offsets,
    pairs_at,
    split_ratio,
)
from rearrange.breakpoint_graph.posterior.karyotype import (
    CODE_BITS,
    Karyotype,
    kind_between,
    site_code,
)
from rearrange.breakpoint_graph.posterior.kinds import (
    HALF_RECIPROCAL,
    IDLE_RECIPROCAL,
    RECIPROCAL,
    TERMINAL,
)
from rearrange.jit import internal, internal_inlined, wide

Sites = tuple[int, int, int]
"""An operation as two sites, and whether it joins the first end of each to the second end of the
other. All are -1 for an operation that is yet to be drawn."""

_NEAR = 5
"""Up to this offset, the kinds of a component's operations are looked up. The rest are alike."""
_COLOUR_BITS = 19
_COLOUR = (1 << _COLOUR_BITS) - 1


@internal
def encode(codes: Ints, graph: Components, count: int, karyotype: Karyotype, colours: Ints) -> None:
    """Write each site's code, and above it the chromosomes of the goal on which its ends lie."""
    for site in range(graph.bounds[count] + 1):
        first, second = graph.ends[site, 0], graph.ends[site, 1]
        both = (colours[first] // 2 + 1) << _COLOUR_BITS | colours[second] // 2 + 1
        codes[site] = both << CODE_BITS | site_code(karyotype, first, second)


@internal_inlined
def _kind(one: int, other: int, flipped: int) -> int:
    """`kind_between`, with idle translocations told apart."""
    kind = kind_between(one, other, flipped)
    if kind != RECIPROCAL and kind != TERMINAL:
        return kind
    a, b = one >> CODE_BITS + _COLOUR_BITS, one >> CODE_BITS & _COLOUR
    c, d = other >> CODE_BITS + _COLOUR_BITS, other >> CODE_BITS & _COLOUR
    c, d = (d, c) if flipped else (c, d)
    after = _clash(a, c) + _clash(b, d)
    if after >= _clash(a, b) + _clash(c, d):
        return IDLE_RECIPROCAL + kind - RECIPROCAL
    return HALF_RECIPROCAL if after else kind


@internal_inlined
def _clash(colour: int, other: int) -> int:
    return 1 if (colour != other) & (colour > 0) & (other > 0) else 0


@internal
def list_within(
    options: Options, listed: int, graph: Components, count: int, codes: Ints, preferences: Floats
) -> int:
    """Add the options within one component to those `listed`. Gives the new number."""
    keys = options.keys
    for component in range(count):
        first, size, shape = (
            graph.bounds[component],
            size_of(graph, component),
            graph.shapes[component],
        )
        seen, seen_splits, seen_twists = 2, 2.0, 2.0
        for offset in range(1, offsets(size, shape) + 1):
            pairs = pairs_at(size, shape, offset)
            splits, twists = pairs * seen_splits / seen, pairs * seen_twists / seen
            if min(offset, pairs) <= _NEAR:
                splits = twists = 0.0
                for i in range(pairs):
                    j = i + offset - size * (i + offset >= size)
                    one, other = codes[np.uint64(first + i)], codes[np.uint64(first + j)]
                    splits += preferences[SORTING, _kind(one, other, wide(1))]
                    twists += preferences[NEUTRAL, kind_between(one, other, wide(0))]
                seen += pairs
                seen_splits, seen_twists = seen_splits + splits, seen_twists + twists
            splits *= split_ratio(options.factors, size, shape, offset)
            for flipped in range(2):
                options.weights[listed] = splits if flipped else twists
                keys[listed, 0], keys[listed, 1], keys[listed, 2] = component, offset, flipped
                listed += 1
    return listed


@internal
def locate(graph: Components, count: int, a: int, b: int, c: int, d: int) -> Sites:
    """The sites of an operation."""
    if max(a, b) < 0 or max(c, d) < 0:
        return graph.site_of[max(a, b, c, d)], graph.bounds[count], 1
    one, other = graph.site_of[max(a, b)], graph.site_of[max(c, d)]
    return one, other, 0 if (graph.ends[one, 0] == a) == (graph.ends[other, 0] == c) else 1


@internal
def choose_option(
    options: Options, listed: int, graph: Components, count: int, given: Sites, rng: Random
) -> tuple[int, float]:
    """An option and its chance."""
    total = 0.0
    for option in range(listed):
        total += options.weights[option]
    wanted = given
    if given[0] >= 0:
        one, other = _component_of(graph, given[0]), _component_of(graph, given[1])
        if one == other:
            offset = abs(given[0] - given[1])
            around = size_of(graph, one) - offset if graph.shapes[one] == CYCLE else offset
            wanted = one, min(offset, around), given[2]
        else:
            one = options.group_of[group_key(graph, one)]
            other = options.group_of[group_key(graph, other)]
            wanted = min(one, other), max(one, other), -1
    left, keys = rng.random() * total, options.keys
    for option in range(listed):
        left -= options.weights[option]
        found = (keys[option, 0], keys[option, 1], keys[option, 2]) == wanted
        if found if given[0] >= 0 else left < 0:
            return option, options.weights[option] / total
    return 0, 0.0


@internal
def choose_within(
    graph: Components, key: Sites, codes: Ints, preferences: Floats, given: Sites, rng: Random
) -> tuple[Sites, float]:
    """The sites for an option within a component, and their chance."""
    component, offset, flipped = key
    first, size = graph.bounds[component], size_of(graph, component)
    total = left = 0.0
    for picking in range(2):
        for i in range(first, first + pairs_at(size, graph.shapes[component], offset)):
            j = i + offset - size * (i + offset >= first + size)
            weight = preferences[
                SORTING if flipped else NEUTRAL, _kind(codes[i], codes[j], flipped)
            ]
            left -= weight
            if not picking:
                total += weight
            elif _is(given, i, j, flipped) if given[0] >= 0 else left < 0:
                return (i, j, flipped), weight / total if weight else 0.0
        left = rng.random() * total
    return given, 0.0


@internal
def choose_between(
    options: Options,
    key: Sites,
    graph: Components,
    count: int,
    codes: Ints,
    preferences: Floats,
    given: Sites,
    rng: Random,
) -> tuple[Sites, float]:
    """The sites for an option between two groups, and their chance.

    A uniform site of the group with fewer sites leads. Its partner may be any in the other group.
    """
    groups, group, other = options.groups, key[0], key[1]
    if groups[group, 0] * groups[group, 2] > groups[other, 0] * groups[other, 2]:
        group, other = other, group
    size, own, wanted = (
        groups[group, 0],
        4 * groups[group, 0] + groups[group, 1],
        4 * groups[other, 0] + groups[other, 1],
    )
    rank, component = int(rng.random() * groups[group, 2]), -1
    while rank >= 0:
        component += 1
        rank -= group_key(graph, component) == own
    lead, chance = graph.bounds[component] + int(rng.random() * size), 0.0
    if given[0] >= 0:
        lead = given[0] if group_key(graph, _component_of(graph, given[0])) == own else given[1]
    for _ in range(1 + (group == other)):  # Within one group, either site may have led.
        given, share = _partner(
            options.factors, graph, count, codes, preferences, lead, wanted, given, rng
        )
        if given[0] < 0:
            break
        chance, lead = chance + share, given[1]
    return given, chance / groups[group, 2]


@internal
def _partner(
    factors: Floats,
    graph: Components,
    count: int,
    codes: Ints,
    preferences: Floats,
    lead: int,
    wanted: int,
    given: Sites,
    rng: Random,
) -> tuple[Sites, float]:
    """An operation between the component of `lead` and another with the `wanted` key, and its
    chance given that component. Between paths, the leading site is weighed too."""
    own = _component_of(graph, lead)
    shape, other, other_size = graph.shapes[own], wanted & 3, wanted >> 2
    first, size, does = graph.bounds[own], size_of(graph, own), effect(shape, other)
    leads = range(lead, lead + 1) if does == MERGING else range(first, first + size)
    total = left = 0.0
    for picking in range(2):
        for component in range(count + 1):
            if component == own or group_key(graph, component) != wanted:
                continue
            for i in leads:
                for place in range(2 * other_size):
                    j, flipped = graph.bounds[component] + (place >> 1), place & 1
                    weight = preferences[does, _kind(codes[i], codes[j], flipped)]
                    if does != MERGING:
                        sites = (
                            i - first + (other_size - (place >> 1) if flipped else (place >> 1) + 1)
                        )
                        weight *= exchanged(
                            factors, shape, other, flipped, sites, size + other_size - sites
                        )
                    left -= weight
                    if not picking:
                        total += weight
                    elif _is(given, i, j, flipped) if given[0] >= 0 else left < 0:
                        return (i, j, flipped), weight / total * len(
                            leads
                        ) / size if weight else 0.0
        left = rng.random() * total
    return given, 0.0


@internal_inlined
def _is(given: Sites, i: int, j: int, flipped: int) -> bool:
    same = (given[0] == i and given[1] == j) or (given[0] == j and given[1] == i)
    return same and given[2] == flipped


@internal
def _component_of(graph: Components, site: int) -> int:
    component = 0
    while graph.bounds[component + 1] <= site:
        component += 1
    return component
