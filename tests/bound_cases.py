"""Small trees with their best scores, by Sankoff's recurrence over all genomes."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

import rearrange
from rearrange.breakpoint_graph.bounds.proof import lower_bound
from rearrange.plugin import Budget
from rearrange_dcj.medians import Branch as DCJMedians
from rearrange_reversal.medians import Branch as ReversalMedians

MEDIANS = {"dcj": DCJMedians(), "reversal": ReversalMedians()}
SHAPES = {"linear": " $", "circular": " @"}


@cache
def move_graph(model, blocks, shape):
    """All genomes that moves reach from the identity, their numbers, and which are neighbours."""
    order = " ".join(map(str, range(1, blocks + 1))) + SHAPES[shape]
    pair = rearrange.pose(rearrange.parse_genomes(f">a\n{order}\n>b\n{order}\n"), model)
    genomes, numbers, links = [pair.pair[0]], {pair.pair[0]: 0}, []
    for number, genome in enumerate(genomes):
        for moved in pair.model.moves(genome):
            if numbers.setdefault(moved, len(genomes)) == len(genomes):
                genomes.append(moved)
            links.append((number, numbers[moved]))
    return pair, genomes, numbers, csr_array((np.ones(len(links), np.float32), np.array(links).T))


def best_score(problem, numbers, moves):
    """The least total distance of any labeling."""
    tree = problem.tree
    below = np.zeros((len(tree), len(numbers)))
    for node in reversed(range(len(tree))):
        if node in problem.known:
            below[node] = np.where(np.arange(len(numbers)) == numbers[problem.known[node]], 0, 999)
        if node:
            reach = below[node].copy()
            level = reach.min()
            while level < reach.max():
                reach[(moves @ (reach == level) > 0) & (reach > level)] = level + 1
                level += 1
            below[tree.parents[node]] += reach
    return int(below[0].min())


def random_tree(leaves, rng, binary):
    """Unless it is binary, it has polytomies and nodes with one child."""
    parts = [f"g{number}" for number in range(leaves)]
    while len(parts) > 1:
        size = 2 if binary else min(rng.choice([1, 2, 2, 3, 4]), len(parts))
        rng.shuffle(parts)
        parts[:size] = ["(" + ",".join(parts[:size]) + ")"]
    return rearrange.parse_tree(parts[0] + ";").named()


def random_case(model, blocks, shape, rng, binary=True):
    """A problem and its best score. Leaves evolve along the tree, or are unrelated.

    Under DCJ, `linear` leaves have any mix of chromosomes and `circular` ones only circles.
    """
    pair, genomes, numbers, moves = move_graph(model, blocks, shape)
    allowed = np.array([shape == "linear" or genome.partners.min() >= 0 for genome in genomes])
    tree, most = random_tree(rng.integers(3, 9), rng, binary), rng.choice([2, 3, 5, 20])
    at = [rng.choice(np.flatnonzero(allowed))]
    for parent in tree.parents[1:]:
        here = at[parent]
        for _ in range(rng.integers(most + 1)):
            near = moves.indices[moves.indptr[here] : moves.indptr[here + 1]]
            here = rng.choice(near[allowed[near]])
        at.append(here)
    problem = pair.on_tree(tree, {leaf: genomes[at[leaf]] for leaf in tree.leaves})
    return problem, best_score(problem, numbers, moves)


def transposed_case(model, blocks, rng):
    """Three genomes with many hurdles, each on two leaves, and the score of their median."""
    ending, texts = rng.choice([" $", " @"]), []
    for name in "abc":
        order = list(range(1, blocks + 1))
        for _ in range(rng.integers(1, 4)):
            i = rng.integers(blocks - 1)
            j, k = np.sort(i + rng.integers(1, rng.choice([4, blocks]), 2))
            if rng.random() < 0.6:
                order[i:k] = order[j:k] + order[i:j]
            else:
                order[i:j] = [-block for block in order[i:j][::-1]]
        texts += [f">{name}{copy}\n{' '.join(map(str, order))}{ending}\n" for copy in "12"]
    genomes = rearrange.parse_genomes("".join(texts))
    three = rearrange.pose({name: genomes[name] for name in ("a1", "b1", "c1")}, model)
    solver = MEDIANS[model].solver(list(three.known.values()), Budget())
    median = solver.best(20)
    assert median.score == median.lower_bound
    tree = rearrange.parse_tree("((a1,a2),(b1,b2),(c1,c2));")
    return rearrange.pose(genomes, model, tree), median.score


def bound_of(problem, goal, budget=None):
    name, rng = problem.model.name, np.random.default_rng(0)
    budget = budget or Budget()
    return lower_bound(problem, MEDIANS[name], goal, budget, rng, reversals=name == "reversal")
