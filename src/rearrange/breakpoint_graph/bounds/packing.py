"""Lower bounds from pairs and triples of leaves, in the model's own distance, on any tree.

The edges that connect two leaves are together at least as long as the distance of those leaves, and
the edges that connect three are at least as long as the score of their median. Give each such group
a weight, so that no edge carries more than 1 in all: the weighted sum of the groups' needs is then
a lower bound. A tour around the tree passes each edge twice, which gives the classical bound with
weights of a half. A linear program finds better weights. They are checked here, so the proof does
not rest on its solver.
"""

import math
from itertools import combinations

import numpy as np

from rearrange.arrays import Floats, Random
from rearrange.breakpoint_graph.medians.sampler import BranchAndBound
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import Problem

Group = tuple[int, ...]

_MOST_GROUPS, _TOURS = 2500, 8
_ROUNDS, _MEDIANS_PER_ROUND, _SECONDS_PER_MEDIAN = 6, 6, 0.05
_MOST_PAIR_BLOCKS, _MOST_MEDIAN_BLOCKS = 20_000_000, 20_000


def tour_bound(problem: Problem) -> int:
    """Half the length of the tour that visits the leaves in the order of the tree."""
    pairs = _in_a_row(list(problem.tree.leaves), 2)
    return (sum(_distance(problem, pair) for pair in pairs) + 1) // 2


def packing_bound(
    problem: Problem, medians: BranchAndBound, goal: int, budget: Budget, rng: Random
) -> int:
    """The bound from many pairs and some medians. It stops early if it reaches `goal`."""
    tree, blocks = problem.tree, len(problem.blocks)
    needs = {}
    for pair in _groups(tree, 2, min(_MOST_GROUPS, _MOST_PAIR_BLOCKS // blocks), rng):
        budget.check()
        needs[pair] = _distance(problem, pair)
    bound, lengths = _packed(tree, needs)
    if bound >= goal or blocks > _MOST_MEDIAN_BLOCKS:
        return bound
    # A median raises the bound only if the lengths that meet all needs so far fall short of it.
    untried = {
        triple: sum(needs.get(p) or _distance(problem, p) for p in combinations(triple, 2)) / 2
        for triple in _groups(tree, 3, _MOST_GROUPS, rng)
    }
    edges = {triple: _connecting(tree, triple) for triple in untried}
    for _ in range(_ROUNDS):
        if bound >= goal or not untried:
            break
        slack = {triple: lengths[edges[triple]].sum() - least for triple, least in untried.items()}
        for triple in sorted(slack, key=slack.__getitem__)[:_MEDIANS_PER_ROUND]:
            solver = medians.solver([problem.known[leaf] for leaf in triple], budget)
            needs[triple] = solver.best(budget.effort * _SECONDS_PER_MEDIAN).lower_bound
            del untried[triple]
        better, lengths = _packed(tree, needs)
        bound = max(bound, better)
    return bound


def _distance(problem: Problem, pair: Group) -> int:
    return problem.model.distance(problem.known[pair[0]], problem.known[pair[1]])


def _in_a_row(tour: list[int], size: int) -> list[Group]:
    """Each run of so many leaves on a closed tour."""
    around = tour + tour[:size]
    return [tuple(sorted(around[begin : begin + size])) for begin in range(len(tour))]


def _groups(tree: Tree, size: int, most: int, rng: Random) -> list[Group]:
    """All groups of leaves if they are few, and otherwise the runs on some random tours."""
    if math.comb(len(tree.leaves), size) <= most:
        return list(combinations(tree.leaves, size))
    groups = set()
    for _ in range(_TOURS):
        tour, waiting = [], [0]
        while waiting:
            node = waiting.pop()
            waiting += rng.permutation(tree.children[node]).tolist()
            tour += [node] * (not tree.children[node])
        groups.update(_in_a_row(tour, size))
    return sorted(groups)


def _connecting(tree: Tree, group: Group) -> list[int]:
    """The edges of the smallest subtree that holds these leaves."""
    top, nodes = tree.common_ancestor(group), set()
    for node in group:
        while node != top:
            nodes.add(node)
            node = tree.parents[node]
    return [node - 1 for node in nodes]


def _packed(tree: Tree, needs: dict[Group, int]) -> tuple[int, Floats]:
    """The bound from the best weights, and the least edge lengths that meet every need."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    rows = [_connecting(tree, group) for group in needs]
    starts = np.cumsum([0, *map(len, rows)])
    uses = csr_array(
        (np.ones(starts[-1]), np.concatenate(rows), starts), (len(rows), len(tree) - 1)
    )
    wanted = np.array(list(needs.values()))
    solved = linprog(np.ones(len(tree) - 1), A_ub=-uses, b_ub=-wanted)
    if not solved.success:
        return 0, np.zeros(len(tree) - 1)
    weights = np.maximum(-solved.ineqlin.marginals, 0)
    total = weights @ wanted / max(1, (weights @ uses).max())
    return math.ceil(total * (1 - 1e-9)), solved.x
