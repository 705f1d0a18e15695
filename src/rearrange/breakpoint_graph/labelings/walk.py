"""The arrays of a chain on labelings. A *site* is one extremity at one ancestor."""

from typing import NamedTuple

import numpy as np

from rearrange.arrays import Array, Bools, Floats, Ints
from rearrange.breakpoint_graph.labelings.survey import Survey


class Graph(NamedTuple):
    """The tree without its direction, and the genomes that its ancestors may have."""

    ends: Ints
    """The two nodes of each edge."""
    first: Ints
    """Node `v` has the slots from `first[v]` to `first[v + 1]`."""
    neighbours: Ints
    """The node at the far end of each slot."""
    edges: Ints
    """The edge of each slot."""
    free: Bools
    """Whether each node is an ancestor whose genome can change."""
    linear: bool
    """True if any chromosomes are allowed, and False if each genome is one circle."""

    @classmethod
    def of(cls, ends: Ints, free: Bools, linear: bool) -> "Graph":
        """The graph with these edges."""
        order = np.argsort(ends.ravel(), kind="stable")
        first = np.searchsorted(ends.ravel()[order], np.arange(len(free) + 1))
        return cls(ends, first, ends.ravel()[order ^ 1], order // 2, free, linear)


class Region(NamedTuple):
    """The sites at which the chain now works. A site may be listed several times."""

    nodes: Ints
    extremities: Ints
    copies: Ints
    """How often each extremity is listed."""


class Guide(NamedTuple):
    """The labeling from which regions are grown."""

    partners: Ints
    seeds: Ints
    """The flat positions of the sites at which an ancestor differs from a neighbour."""
    tips: Ints
    """Those of them at which one of the two has a telomere, ascending."""
    ancestors: Ints
    lively: Ints
    """The flat positions of the sites that have been seen to change."""

    @classmethod
    def of(cls, partners: Ints, graph: Graph, lively: Bools) -> "Guide":
        """The guide that this labeling gives."""
        differs, ends = np.zeros((2, *partners.shape), np.bool_)
        for u, v in graph.ends.tolist():
            unequal = partners[u] != partners[v]
            open_ended = unequal & (np.minimum(partners[u], partners[v]) < 0)
            for node in (u, v):
                if graph.free[node]:
                    differs[node] |= unequal
                    ends[node] |= open_ended
        return cls(partners, *map(np.flatnonzero, (differs, ends, graph.free, lively)))


class Measures(NamedTuple):
    """What only the model knows about each edge: in row `KEPT` for the last labeling accepted,
    and in row `FRESH` for a candidate."""

    excess: Ints
    """The model's distance, less the distance that cycles and paths account for."""
    weights: Floats
    """The logarithm of a guess at the number of scenarios."""
    distances: Ints
    """The model's distance when the edge was last measured."""
    stale: Ints
    """The edges that the model is asked to measure."""
    listed: Bools
    """Whether each edge is among those."""


KEPT, FRESH = 0, 1
LARGEST_REGION = 48

NOW = np.dtype(
    [
        # Set by the caller.
        ("regions", np.int64),  # how many more regions to visit
        ("pause", np.int64),  # the work at which to return to the caller, even in an excursion
        ("searching", np.bool_),  # whether to seek low scores, at the cost of uniformity
        ("content", np.bool_),  # whether to pass over better labelings
        ("weighted", np.bool_),  # whether the target includes the guessed weights
        ("cold", np.float64),  # the share of regions in which excursions have one step
        ("pull", np.float64),  # the log weight of each site that differs from the guide
        # The last labeling accepted.
        ("score", np.int64),
        ("excess", np.int64),
        ("away", np.int64),  # sites that differ from the guide
        ("work", np.int64),  # steps taken along strands, and the like
        # The region.
        ("size", np.int64),
        ("heat", np.float64),  # the weight of one more operation
        ("patience", np.int64),  # the most proposals in one excursion
        ("tries", np.int64),  # how many more excursions to make
        # The excursion.
        ("steps", np.int64),
        ("moves", np.int64),
        ("rise", np.int64),  # the change in the distances that cycles and paths account for
        ("circles", np.int64),  # circles beyond the one that a genome may have
        ("differing", np.int64),  # sites that differ from the last labeling accepted
        ("touched", np.int64),  # entries in the journal
        ("stale", np.int64),
        ("left_uphill", np.bool_),
        ("came_downhill", np.bool_),
    ],
    align=True,
)


class Mark(NamedTuple):
    """What it takes to put a chain back where it stood between two regions."""

    kept: Ints
    excess: Ints
    weights: Floats


class Walk(NamedTuple):
    """The state of a chain."""

    kept: Ints
    """The partners at each node in the last labeling accepted."""
    partners: Ints
    """The same during an excursion. One more row pairs the two ends of each block."""
    journal: Ints
    """The node and the extremity of each site that the excursion has touched."""
    noted: Bools
    """Whether each site is in the journal."""
    members: Ints
    """The ancestors that share one exchange, each with the neighbour that passed it on."""
    region: Region
    measures: Measures
    survey: Survey
    now: Array
    """One record of type `NOW`."""

    @classmethod
    def at(cls, labeling: Ints, graph: Graph) -> "Walk":
        """A chain at this labeling, whose edges are all still to be measured."""
        width, edges, free = labeling.shape[1], len(graph.ends), int(graph.free.sum())
        now = np.zeros(1, NOW)
        now["stale"] = edges
        sites = np.zeros((2, min(LARGEST_REGION, free * width)), np.int64)
        return cls(
            labeling.copy(),
            np.vstack([labeling, np.arange(width, dtype=np.int32) ^ 1]),
            np.zeros((free * width, 2), np.int32),
            np.zeros(labeling.shape, np.bool_),
            np.zeros((len(labeling), 2), np.int64),
            Region(sites[0], sites[1], np.zeros(width, np.int32)),
            Measures(
                np.zeros((2, edges), np.int64),
                np.zeros((2, edges)),
                np.zeros(edges, np.int32),
                np.arange(edges),
                np.zeros(edges, np.bool_),
            ),
            Survey.for_width(width),
            now,
        )

    def mark(self) -> Mark:
        """Remember the last labeling accepted."""
        return Mark(self.kept.copy(), self.measures.excess.copy(), self.measures.weights.copy())

    def rewind(self, mark: Mark) -> None:
        """Go back to a labeling with the same score."""
        self.kept[:] = self.partners[:-1] = mark.kept
        self.measures.excess[:], self.measures.weights[:] = mark.excess, mark.weights
        self.now[0]["excess"] = mark.excess[KEPT].sum()
