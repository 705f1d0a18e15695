"""The breakpoint graph of two genomes, as rows of sites, and the part of it that a move redraws."""

from typing import NamedTuple

import numpy as np

from rearrange.arrays import TELOMERE, Ints, Random
from rearrange.jit import internal, internal_inlined

CYCLE, OWN_PATH, ODD_PATH, GOAL_PATH = range(4)
"""A path has 0, 1 or 2 ends that are telomeres of the goal, and an odd path begins with the other.
The last component is always an empty chromosome: an own path of one site."""


class Components(NamedTuple):
    """The goal joins the second end of each site to the first end of the next."""

    ends: Ints
    """By site: its two ends."""
    site_of: Ints
    """By extremity."""
    bounds: Ints
    """By component: its first site. One more entry closes the last."""
    shapes: Ints

    @classmethod
    def empty(cls, extremities: int) -> "Components":
        """A workspace for `decompose`."""
        site_of, bounds, shapes = np.zeros((3, extremities + 2), np.int64)
        return cls(np.zeros((2 * extremities + 2, 2), np.int64), site_of, bounds, shapes)


@internal
def decompose(graph: Components, genome: Ints, goal: Ints, extremities: Ints) -> int:
    """List the components of these extremities. Gives their number, without the empty one."""
    ends, site_of, bounds, shapes = graph
    for x in extremities:
        site_of[x] = -1
    count = sites = 0
    for shape in (ODD_PATH, GOAL_PATH, CYCLE):
        telomeres = goal if shape == GOAL_PATH else genome
        for start in extremities:
            if site_of[start] >= 0 or (shape != CYCLE and telomeres[start] >= 0):
                continue
            bounds[count], shapes[count], x = sites, shape, start
            if shape == ODD_PATH:
                ends[sites, 0], ends[sites, 1], site_of[start] = TELOMERE, start, sites
                x, sites = goal[start], sites + 1
            while x >= 0 and site_of[x] < 0:
                y = genome[x]
                ends[sites, 0], ends[sites, 1], site_of[x] = x, y, sites
                if y >= 0:
                    site_of[y], x = sites, goal[y]
                else:
                    shapes[count] = OWN_PATH
                sites += 1
            count += 1
    ends[sites, 0] = ends[sites, 1] = TELOMERE
    bounds[count], bounds[count + 1], shapes[count] = sites, sites + 1, OWN_PATH
    return count


@internal_inlined
def size_of(graph: Components, component: int) -> int:
    """The number of its sites."""
    return int(graph.bounds[component + 1] - graph.bounds[component])


class Selection(NamedTuple):
    """The extremities whose operations are redrawn, and the workspace that finds them."""

    freed: Ints
    """By extremity: 1 or 0."""
    listed: Ints
    everything: Ints
    leaders: Ints
    """By site: a forest in which each tree holds the sites that operations link."""
    marked: Ints

    @classmethod
    def empty(cls, extremities: int) -> "Selection":
        """A workspace for `select`."""
        freed, listed = np.zeros((2, extremities), np.int64)
        leaders, marked = np.zeros((2, 2 * extremities + 2), np.int64)
        return cls(freed, listed, np.arange(extremities), leaders, marked)


@internal
def mark(
    marked: Ints, graph: Components, count: int, chromosomes: Ints, share: float, rng: Random
) -> None:
    """Mark each component by chance, at its first site. Given the `labels` of a karyotype, mark
    chromosomes by chance instead, and the components that touch them."""
    # Operations often link paths to each other, so paths are sometimes marked all together.
    path_share = 1.0 if rng.random() < share else share
    turn = rng.random()
    for component in range(count):
        first = graph.bounds[component]
        if not len(chromosomes):
            chance = share if graph.shapes[component] == CYCLE else path_share
            marked[first] = rng.random() < chance
            continue
        marked[first] = 0
        for site in range(first, graph.bounds[component + 1]):
            chromosome = chromosomes[max(graph.ends[site, 0], graph.ends[site, 1])] >> 1
            marked[first] |= turn * (chromosome + 1_000) ** 2 % 1 < share


@internal
def select(selection: Selection, graph: Components, count: int, steps: Ints) -> int:
    """Free the `marked` components that `steps` link to marked ones only.

    The marks do not depend on the steps, and new steps stay among the freed components, so the
    same marks would free the same extremities again. Extremities that are `freed` on entry must
    be: gives the number of freed extremities, or -1 if one of those is not among them.
    """
    freed, listed, _, leaders, marked = selection
    for component in range(count):
        for site in range(graph.bounds[component], graph.bounds[component + 1]):
            leaders[site] = graph.bounds[component]
    for x in range(len(freed)):
        marked[leaders[graph.site_of[x]]] |= freed[x]
    for step in range(len(steps)):
        one, other = max(steps[step, 0], steps[step, 1]), max(steps[step, 2], steps[step, 3])
        if min(one, other) >= 0:
            one, other = (
                _leader(leaders, graph.site_of[one]),
                _leader(leaders, graph.site_of[other]),
            )
            leaders[other] = one
            marked[one] &= marked[other]
    size = 0
    for x in range(len(freed)):
        if marked[_leader(leaders, graph.site_of[x])]:
            freed[x], listed[size] = 1, x
            size += 1
        elif freed[x]:
            return -1
    return size


@internal_inlined
def _leader(leaders: Ints, site: int) -> int:
    while leaders[site] != site:
        leaders[site] = leaders[leaders[site]]
        site = leaders[site]
    return site
