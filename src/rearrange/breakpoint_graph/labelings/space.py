"""The labelings of one tree under one model, and the kernels that move among them."""

from collections.abc import Collection
from functools import cache

import numpy as np

from rearrange import costs
from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.cycles import log_u
from rearrange.breakpoint_graph.labelings.annealing import anneal
from rearrange.breakpoint_graph.labelings.contraction import Contraction
from rearrange.breakpoint_graph.labelings.library import Moves
from rearrange.breakpoint_graph.labelings.metropolis import walk
from rearrange.breakpoint_graph.labelings.relinking import approach
from rearrange.breakpoint_graph.labelings.rewriting import (
    KEPT,
    LOG_WEIGHT,
    WORK,
    Distance,
    Workspace,
)
from rearrange.breakpoint_graph.labelings.rules import Rules
from rearrange.breakpoint_graph.labelings.scanning import scan
from rearrange.breakpoint_graph.labelings.topology import Karyotype, Topology, unrooted
from rearrange.breakpoint_graph.labelings.weights import LONGEST, Weights
from rearrange.breakpoint_graph.noncrossing import log_catalan
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import current

_CALL_WORK = 40_000
_SITES_PER_CALL = 3_000_000
_UNTILTED = np.zeros(2)


class LabelingSpace:
    """Ancestors that are left out copy a child. A root that is left out weighs on an edge."""

    def __init__(self, rules: Rules, left_out: Collection[int]) -> None:
        problem, tree = rules.problem, rules.problem.tree
        self.rules = rules
        self.topology, self.numbers = unrooted(tree, left_out, rules.karyotype, rules.hurdles)
        self.leaves = rules.rows(np.array([problem.known[leaf].partners for leaf in tree.leaves]))
        self.ancestors, self.width = self.topology.ancestors, self.leaves.shape[1]
        self.root_edge: int | None = None
        if 0 in left_out and len(tree.children[0]) == 2:
            self.root_edge = int(self.numbers[list(tree.children[0])].max()) - 1
        self.weights = self._weights()
        self._unweighed = self.weights._replace(weighed=np.zeros_like(self.weights.weighed))
        self._workspace = Workspace.of(self.topology, self.width)
        # An ancestor with under three neighbours may as well copy one, so annealing leaves it out.
        degrees = [len(below) for below in tree.children]
        top = next(node for node, degree in enumerate(degrees) if degree > 1)
        passing = [node for node, degree in enumerate(degrees) if 0 < degree <= 1 + (node == top)]
        self._reduced = LabelingSpace(rules, passing) if len(passing) > len(left_out) else None

    def _weights(self) -> Weights:
        has_scenarios, distances = self.rules.problem.has_scenarios, np.arange(self.width // 2 + 1)
        is_root = np.arange(len(self.topology.ends)) == self.root_edge
        return Weights(
            is_root | has_scenarios,
            (1 + is_root) * has_scenarios,
            log_u(distances) if has_scenarios else log_catalan(distances + 1),
            np.ascontiguousarray(self.rules.gains(np.arange(LONGEST + 1).clip(1))),
        )

    @property
    def seconds(self) -> float:
        """The nominal work done so far."""
        own = float(self._workspace.tally[WORK]) * costs.LABELING_WORK
        return own + (self._reduced.seconds if self._reduced else 0)

    def _context(self, weighed: bool = False) -> tuple[Topology, Weights, Distance, Workspace]:
        current().check()
        self._workspace.tally[WORK] += _CALL_WORK
        weights = self.weights if weighed else self._unweighed
        return self.topology, weights, self.rules.distance, self._workspace

    def copied_leaves(self, rng: Random) -> Ints:
        """A labeling in which each ancestor copies a random node below it."""
        origins = np.arange(-self.ancestors, len(self.leaves))
        ends = self.topology.ends[rng.permutation(len(self.topology.ends))]
        for upper, lower in ends[np.argsort(-ends[:, 0], kind="stable")].tolist():
            if upper < self.ancestors:
                origins[upper] = origins[lower]
        return self.leaves[origins]

    def from_scratch(self, temperatures: Floats, rng: Random) -> Ints:
        """An annealed labeling that depends on no other."""
        reduced = self._reduced or self
        labeling = reduced.copied_leaves(rng)
        reduced.anneal(labeling, temperatures, rng)
        if self._reduced:
            labeling = self.taken_from(reduced, labeling)
            self.anneal(labeling, np.zeros(len(temperatures) // 4), rng)
        return labeling

    def taken_from(self, other: "LabelingSpace", labeling: Ints) -> Ints:
        """A labeling of a space that leaves out more, as one of this space."""
        origins = np.empty(self.ancestors + len(self.leaves), np.int64)
        origins[self.numbers] = other.numbers
        return labeling[origins]

    def neighbours(self, node: int) -> Ints:
        """The nodes beside one."""
        return self.topology.neighbours[self.topology.first[node] : self.topology.first[node + 1]]

    @property
    def log_weights(self) -> Floats:
        """The logarithm of each edge's approximate weight, at the end of the last walk."""
        return self._workspace.logs[KEPT, :, LOG_WEIGHT].copy()

    def score(self, labeling: Ints) -> int:
        """The sum of the edges' lengths."""
        return sum(self.rules.distance(labeling[u], labeling[v]) for u, v in self.topology.ends)

    def anneal(self, labelings: Ints, temperatures: Floats, rng: Random) -> Ints:
        """See `annealing`. It takes a labeling or a stack."""
        return self._anneal(labelings, np.arange(self.ancestors), temperatures, self.topology, rng)

    def _anneal(
        self, labelings: Ints, nodes: Ints, temperatures: Floats, topology: Topology, rng: Random
    ) -> Ints:
        stack = labelings.reshape(-1, *labelings.shape[-2:])
        sweeps = _SITES_PER_CALL // (1 + len(stack) * len(nodes) * stack.shape[2]) + 1
        for first in range(0, len(temperatures) or 1, sweeps):
            some = temperatures[first : first + sweeps]
            scores = anneal(stack, nodes, some, topology, *self._context()[1:], rng)
        return scores

    def redrawn(self, labeling: Ints, node: int, temperatures: Floats, rng: Random) -> Ints:
        """The labeling with one ancestor annealed afresh, from a copy of a neighbour."""
        labeling, neighbours = labeling.copy(), self.neighbours(node)
        origin = int(rng.integers(len(neighbours)))
        if self.topology.karyotype != Karyotype.ANY:
            labeling[node] = labeling[neighbours[origin]]
            self._anneal(labeling, np.array([node]), temperatures, self.topology, rng)
            return labeling
        contraction = Contraction(labeling[node], labeling[neighbours])
        rows, star = (
            np.ascontiguousarray(contraction.rows[[origin, *range(len(neighbours))]]),
            _star(len(neighbours)),
        )
        if rows.size:
            self._anneal(rows, np.array([0]), temperatures, star, rng)
        labeling[node] = contraction.expanded(rows[0])
        return labeling

    def stray(self, labeling: Ints, sweeps: int, rng: Random) -> None:
        """Anneal at 0 under plain DCJ, whatever chromosomes that makes."""
        plain = self.topology._replace(karyotype=int(Karyotype.ANY), hurdles=False)
        self._anneal(labeling, np.arange(self.ancestors), np.zeros(sweeps), plain, rng)

    def approach(self, labeling: Ints, target: Ints, kind: int) -> Ints:
        """See `relinking`."""
        return approach(labeling, target, kind, *self._context())

    def scan(self, labeling: Ints, spreads: bool, rng: Random) -> Ints:
        """See `scanning`."""
        return scan(labeling, spreads, *self._context(), rng)

    def walk(
        self,
        labeling: Ints,
        moves: Moves,
        sweeps: int,
        rng: Random,
        *,
        weighed: bool = True,
        stops_if_better: bool = True,
    ) -> int:
        """So many sweeps of `metropolis`. Returns the score."""
        steps, context = (
            sweeps * len(moves.schedule),
            (self.rules.log_share, *self._context(weighed)),
        )
        return walk(labeling, labeling, _UNTILTED, steps, moves, stops_if_better, *context, rng)[0]

    def log_importance(
        self, labeling: Ints, reference: Ints, moves: Moves, tilts: Floats, steps: int, rng: Random
    ) -> float:
        """Walk as the tilt rises, and return the logarithm of the importance weight."""
        context = self.rules.log_share, *self._context(weighed=True)
        return walk(labeling, reference, tilts, steps, moves, False, *context, rng)[1]


@cache
def _star(leaves: int) -> Topology:
    return unrooted(Tree.star("", [""] * leaves), (), Karyotype.ANY, hurdles=False)[0]
