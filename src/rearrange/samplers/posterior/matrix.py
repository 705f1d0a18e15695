"""Every genome that a model can reach, with the matrix of its moves.

With P the matrix of one operation, an edge turns the chances v of what lies below it into
(1 - q)(v + qPv + q²P²v + ...). Felsenstein's pruning does that from the leaves up. A history is
then drawn from the root down: at each genome the edge ends or goes on, in proportion to the terms
of that sum.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rearrange.arrays import Bools, Floats, Ints, Random
from rearrange.errors import InputError, OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import Budget, current
from rearrange.interfaces.move_graph import MoveGraph
from rearrange.interfaces.posterior import move_kinds
from rearrange.interfaces.problem import Problem
from rearrange.samplers.posterior.root import log_root_prior

_TOLERANCE = 1e-10
"""What the sum for an edge leaves out, relative to each of its entries."""


class Pruned(NamedTuple):
    """The sums over all histories, for some rates."""

    log_likelihood: float
    chances: Floats
    """By genome and move."""
    roots: Floats
    """The posterior of the root."""
    ends: list[Floats]
    """By edge and genome: the weight of ending there."""
    onward: list[Floats]
    """By edge and genome: the weight of all ways on from there."""


class Walks(NamedTuple):
    """Histories, as genomes by their numbers."""

    nodes: Ints
    """By draw and node."""
    lengths: Ints
    sources: Ints
    """For each operation, draw after draw and edge after edge: the genome before it."""
    moves: Ints
    """Which of that genome's moves it is."""


class MoveMatrix:
    """The genomes of a small problem, numbered."""

    def __init__(self, problem: Problem, budget: Budget, most: int) -> None:
        """List the genomes, or refuse if there are more than `most`."""
        self.problem, graph = problem, MoveGraph(problem.model, len(problem.blocks), budget)
        graph.number(next(iter(problem.known.values())))
        listed: list[tuple[int, ...]] = []
        while len(listed) < len(graph.partners):
            listed.append(graph.neighbours(len(listed)))
            if len(graph.partners) > most:
                raise OverBudget(
                    f"It lists every genome, and {len(problem.blocks):,} blocks make too many."
                )
        self.known = {node: graph.number(genome) for node, genome in problem.known.items()}
        if len(graph.partners) > len(listed):
            raise InputError(
                f"No sequence of {problem.model.name} operations turns one of these genomes into "
                "another."
            )
        self.genomes = graph.table(range(len(listed)))
        self.degrees = np.array([len(moves) for moves in listed])
        self.real = np.arange(max(1, self.degrees.max())) < self.degrees[:, None]
        self.neighbours = np.zeros(self.real.shape, np.int32)
        """By genome and move, where `real`."""
        self.neighbours[self.real] = [move for moves in listed for move in moves]
        may_be_ancestor = problem.model.may_be_ancestor
        self._ancestral = np.array([may_be_ancestor(Arrangement(row)) for row in self.genomes])

    @cached_property
    def kinds(self) -> Ints:
        """By genome and move: its position in the model's kinds."""
        kinds = np.zeros(self.real.shape, np.int8)
        for at in np.flatnonzero(self.degrees):
            current().check()
            moves = self.genomes[self.neighbours[at, self.real[at]]]
            kinds[at, self.real[at]] = move_kinds(
                self.problem.model, Arrangement(self.genomes[at]), moves
            )
        return kinds

    @cached_property
    def score(self) -> int:
        """The fewest operations in a history."""
        fewest = [
            np.where(self._allowed(node), 0, np.inf) for node in range(len(self.problem.tree))
        ]
        for parent, node in reversed(self.problem.tree.edges):
            best, before = fewest[node], np.full(len(self.genomes), np.inf)
            while (best < before).any():
                nearest = np.where(self.real, best[self.neighbours], np.inf).min(axis=1)
                best, before = np.minimum(best, nearest + 1), best
            fewest[parent] += best
        return int(fewest[0].min())

    def pruned(self, prior_mean: float, rates: Floats | None) -> Pruned:
        """Sum over the histories, with a rate for each of the model's kinds or with equal rates."""
        weights = self.real * (1.0 if rates is None else rates[self.kinds])
        chances = weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
        q, tree, size = prior_mean / (prior_mean + 1), self.problem.tree, len(self.genomes)
        starts = np.append(0, self.degrees.cumsum())
        step = csr_array((q * chances[self.real], self.neighbours[self.real], starts), (size, size))
        below = [self._allowed(node).astype(float) for node in range(len(tree))]
        ends, onward, log_scale = [], [], 0.0
        for parent, node in reversed(tree.edges):
            ends.append((1 - q) * below[node])
            term, total = ends[-1], ends[-1].copy()
            while (term > _TOLERANCE * (1 - q) * total).any():
                current().check()
                for _ in range(4):
                    term = step @ term
                    total += term
            onward.append(total)
            below[parent] *= total
            log_scale += math.log(scale := below[parent].max())
            below[parent] /= scale
        roots = below[0]
        if self.problem.kind != "pairwise":
            prior = self._ancestral * (self.degrees.clip(1) if rates is None else self._root_prior)
            roots = roots * prior / prior.sum()
        log_likelihood = log_scale + math.log(roots.sum())
        return Pruned(log_likelihood, q * chances, roots / roots.sum(), ends[::-1], onward[::-1])

    def walks(self, pruned: Pruned, n: int, rng: Random) -> Walks:
        """Draw `n` histories."""
        edges = self.problem.tree.edges
        nodes, lengths = np.zeros((n, len(edges) + 1), int), np.zeros((n, len(edges)), np.int32)
        nodes[:, 0] = rng.choice(len(pruned.roots), n, p=pruned.roots)
        taken = [np.zeros((3, 0), int)]
        for edge, (parent, node) in enumerate(edges):
            going, nodes[:, node] = np.arange(n), nodes[:, parent]
            while len(going):
                at = nodes[going, node]
                onward = pruned.chances[at] * pruned.onward[edge][self.neighbours[at]]
                sums = np.column_stack([pruned.ends[edge][at], onward]).cumsum(axis=1)
                moves = (sums <= rng.random((len(at), 1)) * sums[:, -1:]).sum(axis=1) - 1
                going, at, moves = going[moves >= 0], at[moves >= 0], moves[moves >= 0]
                nodes[going, node] = self.neighbours[at, moves]
                lengths[going, edge] += 1
                taken.append(np.stack([going, at, moves]))
        draws, sources, moves = np.hstack(taken)
        order = np.argsort(draws, kind="stable")
        return Walks(nodes, lengths, sources[order], moves[order])

    def _allowed(self, node: int) -> Bools:
        is_known: Bools = np.arange(len(self.genomes)) == self.known.get(node)
        return is_known if node in self.known else self._ancestral

    @cached_property
    def _root_prior(self) -> Floats:
        logs, sites = [], float(len(self.problem.blocks))
        for row in self.genomes:
            chromosomes = Arrangement(row).chromosomes
            rings = [math.log(len(blocks)) for blocks, circular in chromosomes if circular]
            linear = float(len(chromosomes) - len(rings))
            logs.append(log_root_prior(linear, float(len(rings)), float(sum(rings)), sites))
        return np.exp(logs)
