"""Cut a tree at its known ancestors, and join the draws of the parts.

Given its genome, what lies on one side of an ancestor says nothing about the other sides. So each
connected set of unknown ancestors, with the known genomes around it as leaves, is a problem of its
own, and so is each edge between two known genomes. A known parent becomes a leaf, so the scenario
on that edge is read backwards.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from rearrange.arrays import Ints
from rearrange.errors import Declined
from rearrange.genomes.operations import widened
from rearrange.genomes.tree import Tree
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.problem import Problem


class Part(NamedTuple):
    """One independent part of a problem."""

    forms: tuple[Problem, ...]
    """The problems that it can be posed as, the most special first."""
    edges: Ints
    """For each of its edges, that of the whole tree."""
    ancestors: Ints
    """For each of its ancestors, the position among those of the whole tree."""
    last_is_reversed: bool = False


def parts_of(problem: Problem) -> list[Part]:
    """The parts, the smallest first."""
    tree, known = problem.tree, problem.known
    parts = []
    top_of: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    for node, parent in enumerate(tree.parents):
        if parent in top_of:
            members[top_of[parent]].append(node)
        if node not in known:
            top_of[node] = top_of.get(parent, node)
            members.setdefault(top_of[node], [node])
        elif parent in known:
            pair = problem.edge(known[parent], known[node])
            parts.append(Part((pair,), np.array([node - 1]), np.zeros(0, np.int64)))
    parts += [_around(problem, nodes) for nodes in members.values()]
    return sorted(parts, key=lambda part: len(part.edges))


def _around(problem: Problem, nodes: list[int]) -> Part:
    """The part with these nodes, in preorder, and the parent of the first if it has one."""
    whole, top = problem.tree, nodes[0]
    number = {node: index for index, node in enumerate(nodes)}
    parents = [-1, *(number[whole.parents[node]] for node in nodes[1:])]
    edges = [node - 1 for node in nodes[1:]]
    if top:
        if problem.model.is_weighted:
            raise Declined("A model with weights takes a known ancestor only above known genomes.")
        nodes, parents, edges = [*nodes, whole.parents[top]], [*parents, 0], [*edges, top - 1]
    tree = Tree(tuple(parents), tuple(whole.names[node] for node in nodes))
    forms = [problem.on_tree(tree, {leaf: problem.known[nodes[leaf]] for leaf in tree.leaves})]
    if len(tree.leaves) == len(tree) - 1 > 2:
        kind = "median-scenario" if problem.has_scenarios else "median"
        forms.insert(0, evolve(forms[0], kind=kind))
    ancestors = np.searchsorted(problem.ancestors, [nodes[node] for node in forms[0].ancestors])
    return Part(tuple(forms), np.array(edges), ancestors, top > 0)


def joined(problem: Problem, parts: Sequence[Part], draws: Sequence[Draws]) -> Draws:
    """Draws for the whole problem, from equally many for each part."""
    lengths = np.empty((len(draws[0]), len(problem.tree) - 1), np.int32)
    for part, own in zip(parts, draws, strict=True):
        lengths[:, part.edges] = own.lengths
    return Draws(
        lengths,
        _labelings(problem, parts, draws) if problem.ancestors else None,
        _operations(lengths, parts, draws) if problem.has_scenarios else None,
    )


def _labelings(problem: Problem, parts: Sequence[Part], draws: Sequence[Draws]) -> Labelings:
    width = 2 * len(problem.blocks)
    base = np.empty((len(problem.ancestors), width), np.int32)
    sites, values = [], []
    for part, own in zip(parts, draws, strict=True):
        if own.labelings is not None:
            base[part.ancestors] = own.labelings.base
            position, extremity = np.divmod(own.labelings.sites, width)
            sites.append(part.ancestors[position] * width + extremity)
            values.append(own.labelings.values)
    order = np.argsort(np.concatenate(sites))
    return Labelings(base, np.concatenate(sites)[order], np.hstack(values)[:, order])


def _operations(lengths: Ints, parts: Sequence[Part], draws: Sequence[Draws]) -> Ints:
    begins = (np.cumsum(lengths, dtype=np.int64) - lengths.ravel()).reshape(lengths.shape)
    flats = widened([own.flat for own in draws if own.flat is not None])
    operations = np.empty((lengths.sum(dtype=np.int64), *flats[0].shape[1:]), np.int32)
    for part, own, flat in zip(parts, draws, flats, strict=True):
        sizes = own.lengths.ravel()
        scenario = np.repeat(np.arange(len(sizes)), sizes)
        step = np.arange(len(flat)) - (np.cumsum(sizes) - sizes)[scenario]
        if part.last_is_reversed:
            backwards = scenario % len(part.edges) == len(part.edges) - 1
            step = np.where(backwards, sizes[scenario] - 1 - step, step)
            flat = np.where(backwards[:, None, None, None], flat[:, ::-1], flat)
        operations[begins[:, part.edges].ravel()[scenario] + step] = flat
    return operations
