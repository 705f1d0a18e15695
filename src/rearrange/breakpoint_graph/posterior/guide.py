"""How likely each operation is on the way to a goal, judged from the sizes of the components.

The chance to arrive in the time that is left is close to a product with a factor for each
component. An operation is proposed at its rate times the change in that product. Nothing here has
to be exact: a poor guide only lowers the acceptance.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from rearrange.arrays import Floats, Ints
from rearrange.breakpoint_graph.posterior.components import (
    CYCLE,
    GOAL_PATH,
    ODD_PATH,
    OWN_PATH,
    Components,
    size_of,
)
from rearrange.breakpoint_graph.posterior.factors import fill_factors
from rearrange.jit import internal, internal_inlined

SORTING, NEUTRAL, MERGING = range(3)
"""What an operation does to the distance: it falls, stays, or grows as two cycles become one."""


class Guide(NamedTuple):
    """What proposals assume of the model. Other rates are relative to the first."""

    rate: float
    """The mean rate of one DCJ on two sites."""
    preferences: Floats
    """By irregularity of the genome, by what an operation does, and by its kind."""
    merge: float
    """The mean preference for merging."""
    cut: float
    fusion: float
    mending: float
    """The chance that the next operation undoes a cut."""
    exchange: float
    """The preference for an operation between an own path and a goal path."""
    coloured: bool
    """Whether the preferences tell idle translocations from others."""


class Options(NamedTuple):
    """The first of two choices that make an operation: its components, roughly."""

    weights: Floats
    keys: Ints
    """Two groups and -1, or a component, the offset between two of its sites, and `flipped`."""
    groups: Ints
    """The size, shape and number of each group of like components."""
    group_of: Ints
    """By `group_key`. Entries of groups that do not exist are stale."""
    factors: Floats
    """By shape and size."""
    trees: Floats
    """By size k: the k^(k-2) shortest scenarios, over (k-1)! e^k."""

    @classmethod
    def empty(cls, extremities: int) -> "Options":
        """A workspace for `survey`."""
        most, sizes = 10 * extremities + 64, np.arange(2 * extremities + 8).clip(1)
        trees = np.exp((sizes - 2) * np.log(sizes) - gammaln(sizes) - sizes)
        keys, groups = np.zeros((2, most, 3), np.int64)
        factors = np.zeros((4, len(sizes)))
        return cls(np.zeros(most), keys, groups, np.zeros(most, np.int64), factors, trees)


@internal
def survey(
    options: Options, graph: Components, count: int, guide: Guide, left: float
) -> tuple[int, float, float]:
    """List the options between two components, with the time `left`.

    Gives their number, the total rate of the operations that sort, and that of the rest.
    """
    groups, factors, keys = options.groups, options.factors, options.keys
    found = largest = own = odd = goal = 0
    for component in range(count + 1):
        size, shape = size_of(graph, component), graph.shapes[component]
        group = options.group_of[group_key(graph, component)]
        if group >= found or groups[group, 0] != size or groups[group, 1] != shape:
            group = options.group_of[group_key(graph, component)] = found
            groups[group, 0], groups[group, 1], groups[group, 2] = size, shape, 0
            found += 1
        groups[group, 2] += 1
        largest, own = max(largest, size), own + (shape == OWN_PATH)
        odd, goal = odd + (shape == ODD_PATH), goal + (shape == GOAL_PATH)
    chance, sites, paths = guide.rate * left, graph.bounds[count], (own - 1, odd, goal)
    fill_factors(
        factors, options.trees, 2 * largest, chance, sites, paths, (guide.fusion, guide.cut)
    )
    listed, sorting, rest = 0, 0.0, 0.0
    for one in range(found):
        size, shape, members = groups[one, 0], groups[one, 1], groups[one, 2]
        for offset in range(1, offsets(size, shape) + 1):
            pairs = members * pairs_at(size, shape, offset)
            sorting += pairs * split_ratio(factors, size, shape, offset)
        rest += members * size * (size - 1) / 2
        for other in range(one, found):
            both = members * (members - 1) / 2 if one == other else members * groups[other, 2]
            if both == 0:
                continue
            weight = both * _between(
                factors, guide, size, shape, groups[other, 0], groups[other, 1]
            )
            if effect(shape, groups[other, 1]) == SORTING:
                sorting += weight
            else:
                rest += weight
            options.weights[listed] = weight
            keys[listed, 0], keys[listed, 1], keys[listed, 2] = one, other, -1
            listed += 1
    return listed, guide.rate * sorting, guide.rate * rest


@internal_inlined
def group_key(graph: Components, component: int) -> int:
    """The same for components of one size and shape."""
    return int(4 * size_of(graph, component) + graph.shapes[component])


@internal_inlined
def offsets(size: int, shape: int) -> int:
    """How far apart two sites of a component can be."""
    return size // 2 if shape == CYCLE else size - 1


@internal_inlined
def pairs_at(size: int, shape: int, offset: int) -> int:
    """How many pairs of sites are so far apart."""
    return size if shape == CYCLE and 2 * offset < size else size - offset


@internal_inlined
def split_ratio(factors: Floats, size: int, shape: int, offset: int) -> float:
    """The change in the product when a cycle is split off."""
    return float(factors[CYCLE, offset] * factors[shape, size - offset] / factors[shape, size])


@internal_inlined
def effect(shape: int, other: int) -> int:
    """What an operation between components of these shapes does."""
    if min(shape, other) == CYCLE:
        return MERGING
    return SORTING if abs(shape - other) == GOAL_PATH - OWN_PATH else NEUTRAL


@internal_inlined
def exchanged(
    factors: Floats, shape: int, other: int, flipped: int, sites: int, rest: int
) -> float:
    """The factors of what two paths become. The one that keeps the beginning of the first has
    `sites`, and the other the `rest`."""
    ends = (shape == GOAL_PATH) + (other >= ODD_PATH if flipped else other == GOAL_PATH)
    kept, left_over = OWN_PATH + ends, shape + other - OWN_PATH - ends
    return float(factors[kept, sites] * factors[left_over, rest])


@internal_inlined
def _between(
    factors: Floats, guide: Guide, size: int, shape: int, other_size: int, other: int
) -> float:
    """The weight of all operations between two components. The empty one comes second."""
    both, cuts = size + other_size, other == OWN_PATH and other_size == 1
    before = factors[shape, size] * factors[other, other_size]
    if min(shape, other) == CYCLE:
        ratio = float(factors[max(shape, other), both] / before)
        if cuts:
            return guide.cut * size * max(ratio, guide.mending)
        return 2 * guide.merge * size * other_size * ratio
    total = 0.0
    for sites in range(1, both):
        ways = min(min(sites, both - sites), min(size, other_size))
        for flipped in range(2):
            total += ways * exchanged(factors, shape, other, flipped, sites, both - sites)
    # Two telomeres that only swap their caps are no move.
    total = max(total / before - (GOAL_PATH - shape) * (GOAL_PATH - other), 0.0)
    sorts = effect(shape, other) == SORTING
    if cuts:
        return total / 2 if sorts else total / 2 * guide.cut
    return total * guide.exchange if sorts else total
