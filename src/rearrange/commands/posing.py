"""Turn genomes, a tree and options into a problem, or say what stands in the way."""

import logging
from collections.abc import Mapping, Sequence
from typing import Unpack

from attrs import evolve, frozen

from rearrange.commands.notices import assessed, other_readings
from rearrange.commands.targets import Targeting, with_target
from rearrange.discovery.registry import model_named, registry
from rearrange.errors import InputError, a_few, suggestion
from rearrange.genomes.genome import Genome
from rearrange.genomes.names import Names
from rearrange.genomes.shared_blocks import on_equal_blocks
from rearrange.genomes.tree import Tree
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import PROBLEMS, Problem
from rearrange.limits import check_limit


@frozen
class Selection:
    """The genomes in use, the tree on them, and what was left out."""

    genomes: dict[str, Genome]
    tree: Tree | None
    notices: tuple[str, ...]


def select(
    genomes: Mapping[str, Genome], tree: Tree | None = None, pick: str | Sequence[str] | None = None
) -> Selection:
    """Apply `pick`, and match the tree's leaves and named inner nodes to genomes."""
    if not isinstance(genomes, Mapping) or not all(isinstance(g, Genome) for g in genomes.values()):
        raise InputError("Genomes are a mapping from names to Genome, as read_genomes returns.")
    if tree is not None and not isinstance(tree, Tree):
        raise InputError("A tree is a Tree, as read_tree and parse_tree return.")
    names = Names(genomes)
    used = list(genomes)
    if pick is not None:
        wanted = (
            [n.strip() for n in pick.split(",") if n.strip()] if isinstance(pick, str) else pick
        )
        used = [names.find(name, f"There is no genome '{name}' to pick.") for name in wanted]
        if len(set(used)) < len(used):
            raise InputError(f"--pick names {max(used, key=used.count)} twice.")
    if tree is None:
        return Selection({name: genomes[name] for name in used}, None, ())
    tree = _with_genome_names(tree, names, None if pick is None else used)
    nodes = set(tree.names)
    notices = []
    if absent := [name for name in used if name not in nodes]:
        notices.append(f"Left out, as the tree has no such leaf: {a_few(absent, 8)}.")
    kept = {name: genomes[name] for name in used if name in nodes}
    return Selection(kept, tree.named(taken=genomes), tuple(notices))


def _with_genome_names(tree: Tree, names: Names, picked: Sequence[str] | None) -> Tree:
    """The tree, pruned to the picked genomes, with each name spelt as its genome is."""
    leaf_of: dict[str, int] = {}
    for leaf in tree.leaves:
        label = tree.names[leaf]
        complaint = f"The tree's leaf '{label}' has no genome (--names renames genomes)."
        name = names.find(label, complaint) if picked is None else names.get(label)
        if name is not None and leaf_of.setdefault(name, leaf) != leaf:
            raise InputError(f"Two leaves of the tree both mean the genome '{name}'.")
    inner_of = {
        name: node
        for node, label in enumerate(tree.names)
        if label and tree.children[node] and (name := names.get(label)) and name not in leaf_of
    }
    spelt = {node: name for name, node in (leaf_of | inner_of).items()}
    tree = evolve(tree, names=tuple(spelt.get(v, name) for v, name in enumerate(tree.names)))
    if picked is None:
        return tree
    if absent := [name for name in picked if name not in spelt.values()]:
        raise InputError(f"--pick names genomes that the tree lacks: {a_few(absent)}.")
    leaves = {leaf_of[name] for name in picked if name in leaf_of}
    if len(leaves) < 2:
        raise InputError("--pick needs at least two genomes at leaves.")
    tree = tree.pruned(leaves)
    if lost := [name for name in picked if name not in tree.names]:
        raise InputError(f"--pick needs a genome below each of two children of {a_few(lost)}.")
    return tree


def comparable(
    selection: Selection, model: Model, shared_blocks: bool
) -> tuple[dict[str, Genome], tuple[str, ...]]:
    """The selected genomes on equal blocks, accepted by the model, and all notices so far."""
    if len(selection.genomes) < 2:
        only = f"only {a_few(selection.genomes)}" if selection.genomes else "none"
        raise InputError(f"At least two genomes are needed, and there is {only}.")
    genomes, losses = on_equal_blocks(selection.genomes, shared_blocks)
    model.check(genomes)
    genomes, pieces = assessed(genomes)
    notices = (*selection.notices, *losses, *pieces)
    notices += (*other_readings(genomes, model), *model.notices(genomes))
    for notice in notices:
        logging.getLogger("rearrange").warning("%s", notice)
    return genomes, notices


def pose(
    genomes: Mapping[str, Genome],
    model: str | Model,
    tree: Tree | None = None,
    problem: str | None = None,
    pick: str | Sequence[str] | None = None,
    shared_blocks: bool = False,
    **targeting: Unpack[Targeting],
) -> Problem:
    """Check the input and state the problem. The arguments are those of `rearrange.sample`."""
    model = registry().model(model)
    if unknown := sorted(targeting.keys() - Targeting.__annotations__.keys()):
        raise TypeError(f"pose() got an unexpected keyword argument {unknown[0]!r}")
    selection = select(genomes, tree, pick)
    kind = _kind(
        problem or (model.tree_problem if tree else None), len(selection.genomes), tree is not None
    )
    used, notices = comparable(selection, model, shared_blocks)
    names = list(used)
    if kind == "pairwise":
        tree = Tree.star(names[0], names[1:])
    else:
        tree = selection.tree or Tree.star("median", names)
        check_limit("blocks times tree nodes", len(used[names[0]].blocks) * len(tree))
    nodes = tree.leaves if kind.startswith("median") else range(len(tree))
    node_of = {tree.names[node]: node for node in nodes} | {tree.names[v]: v for v in tree.leaves}
    known = {node_of[name]: used[name] for name in names}
    posed = Problem(kind, model, tree, known, notices, model_named=model_named)
    for node in posed.known_ancestors:
        if not model.may_be_ancestor(posed.known[node]):
            raise InputError(f"Under '{model.name}', {tree.names[node]} cannot be an ancestor.")
    return with_target(posed, **targeting)


def problem_named(asked: str) -> str:
    """The one of `PROBLEMS` that the user means."""
    kind = asked.casefold().replace("_", "-").replace("labelling", "labeling")
    if kind not in PROBLEMS:
        raise InputError(f"There is no problem '{asked}'. {suggestion(kind, PROBLEMS)}")
    return kind


def _kind(asked: str | None, genomes: int, has_tree: bool) -> str:
    if asked is None:
        return "pairwise" if genomes <= 2 else "median"
    kind = problem_named(asked)
    if has_tree != (kind in ("labeling", "tree-scenario")):
        need = "takes no tree; drop --tree" if has_tree else "needs --tree"
        raise InputError(f"The problem '{kind}' {need}.")
    if kind == "pairwise" and genomes > 2:
        raise InputError(f"A pair is two genomes, and there are {genomes}. Choose with --pick A,B.")
    return kind
