"""Evolve genomes along a tree under any model, and keep the true history."""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from attrs import frozen

from rearrange.arrays import Ints, Random
from rearrange.commands.evolution import Evolution
from rearrange.commands.targets import Targeting, wants_posterior
from rearrange.discovery.registry import model_named, registry
from rearrange.engine.request import whole
from rearrange.engine.seeds import Purpose, settled, stream
from rearrange.errors import InputError
from rearrange.formats.jsonlines import JsonLines
from rearrange.formats.source import StrPath
from rearrange.formats.trees import parse_tree
from rearrange.genomes.genome import Genome
from rearrange.genomes.operations import applied, widened
from rearrange.genomes.tree import Tree
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.limits import check_limit
from rearrange.results.solution import Group, Solution
from rearrange.storage.files import replacing

_HISTORY = "history.json"
_USUAL = 5
"""Operations per edge."""


@frozen(eq=False)
class Simulation:
    """Simulated genomes, and how they came to be."""

    genomes: dict[str, Genome]
    """The leaves."""
    tree: Tree
    history: Solution
    """The true ancestors and operations. They need not be most parsimonious."""
    model: str
    seed: int

    def text(self) -> str:
        """The leaves as block orders, under a comment that says how they were made."""
        return _genomes_text(self.as_json())

    def write(self, folder: StrPath, overwrite: bool = False) -> None:
        """Write the genomes, the tree with its true lengths, the ancestors and the history.

        `overwrite` replaces only what an earlier simulation wrote, and has not changed since.
        """
        folder, texts = Path(folder), _texts(self.as_json())
        taken = [name for name in texts if os.path.lexists(folder / name)]
        earlier = _simulated_files(folder)
        if foreign := [name for name in taken if name not in earlier]:
            raise InputError(
                f"{folder / foreign[0]} exists, and is not as a simulation wrote it. Move it, or "
                "choose another folder."
            )
        if taken and not overwrite:
            raise InputError(f"{folder / taken[0]} exists. Replace it with --overwrite.")
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:  # No file takes its name until all are on the disk.
            for name, text in texts.items():
                file = stack.enter_context(replacing(folder / name))
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())

    def as_json(self) -> dict[str, object]:
        """The history as `sample --json` prints a draw, with the genomes and the tree."""
        genomes = {name: list(map(str, g.chromosomes)) for name, g in self.genomes.items()}
        about = {"simulated": True, "model": self.model, "seed": self.seed}
        found = {"score": self.history.score, "tree": self.tree.newick(), "genomes": genomes}
        return about | found | self.history.as_json()


def _orders_text(genomes: Mapping[str, list[str]]) -> str:
    return "".join("\n".join([f">{name}", *lines, ""]) for name, lines in genomes.items())


def _genomes_text(history: Mapping[str, Any]) -> str:
    made = f"{history['score']} {history['model']} operations, seed {history['seed']}"
    return f"# Simulated by rearrange: {made}.\n" + _orders_text(history["genomes"])


def _texts(history: Mapping[str, Any]) -> dict[str, str]:
    """Each file of a simulation. All follow from the last, which so tells what an earlier wrote."""
    tree = parse_tree(history["tree"])
    lengths = [len(history["scenarios"][name]) for name in tree.names[1:]]
    return {
        "genomes.txt": _genomes_text(history),
        "tree.nwk": tree.newick(lengths) + "\n",
        "ancestors.txt": "# Simulated ancestors.\n" + _orders_text(history["ancestors"]),
        _HISTORY: json.dumps(history) + "\n",
    }


def _simulated_files(folder: Path) -> list[str]:
    """The files in a folder that are just as a simulation wrote them."""
    try:
        texts = _texts(json.loads((folder / _HISTORY).read_bytes()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []
    return [
        name
        for name, text in texts.items()
        if (folder / name).is_file() and (folder / name).read_bytes() == text.encode()
    ]


def simulate(
    model: str | Model,
    *,
    tree: Tree | None = None,
    leaves: int | None = None,
    blocks: int = 100,
    chromosomes: int = 1,
    circular: bool = False,
    operations: int | None = None,
    seed: int | None = None,
    **targeting: Unpack[Targeting],
) -> Simulation:
    """Evolve `blocks` blocks in order, by operations that are uniform among the model's moves.

    The tree is `tree`, or a random one with `leaves` leaves (by default two). The `operations`,
    by default five per edge, fall on the edges in proportion to their lengths, if they have any.
    With `target="posterior"`, the rates of the kinds come from their prior, and so do the lengths
    of the edges unless `operations` is given. The blocks are the sites.
    """
    model, seed = registry().model(model), settled(seed)
    rng = stream(seed, Purpose.SIMULATE)
    if tree is not None and leaves is not None:
        raise InputError("Give --tree or --leaves, not both.")
    if tree is None:
        check_limit("genomes", leaves := whole("--leaves", leaves, 2) or 2)
        tree = _random_tree(leaves, rng)
    tree = tree.named()
    root = _root(blocks, chromosomes, circular)
    check_limit("blocks times tree nodes", blocks * len(tree))
    model.check({"the root": root})
    operations = whole("--operations", operations, 0)
    lengths = _spread(_USUAL * (len(tree) - 1) if operations is None else operations, tree, rng)
    at, scenarios = [model.arrange(root)], []
    evolution = None
    if wants_posterior(**targeting):
        evolution = Evolution.of(model, root, targeting, operations is None, _USUAL, rng)
    for (parent, _), length in zip(tree.edges, lengths.tolist(), strict=True):
        scenarios.append((evolution or model).wander(at[parent], length, rng))
        at.append(applied(at[parent], scenarios[-1]))
    genomes = {leaf: Genome.from_arrangement(at[leaf], root.blocks) for leaf in tree.leaves}
    problem = Problem("tree-scenario", model, tree, genomes, model_named=model_named)
    truth = Draws(
        np.array([[len(scenario) for scenario in scenarios]], np.int32),
        Labelings.from_dense(np.array([[at[node].partners for node in problem.ancestors]])),
        np.concatenate(widened(scenarios))[None],
        evolution.parameters if evolution else None,
    )
    named = {tree.names[leaf]: genome for leaf, genome in genomes.items()}
    return Simulation(named, tree, Solution(Group(JsonLines(problem), truth), 0), model.name, seed)


def _root(blocks: int, chromosomes: int, circular: bool) -> Genome:
    whole("--blocks", blocks, 1)
    whole("--chromosomes", chromosomes, 1)
    check_limit("blocks", blocks)
    if chromosomes > blocks:
        raise InputError(f"{chromosomes:,} chromosomes need at least as many blocks.")
    order = np.arange(1, blocks + 1, dtype=np.int32)
    bounds = np.arange(chromosomes + 1) * blocks // chromosomes
    return Genome(tuple(map(str, order.tolist())), order, bounds, np.full(chromosomes, circular))


def _spread(operations: int, tree: Tree, rng: Random) -> Ints:
    check_limit("simulated operations", operations)
    weights = np.array(tree.lengths or [1.0] * (len(tree) - 1), float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.sum() > 0):
        raise InputError("The tree's branch lengths must not be negative, nor all zero.")
    return rng.multinomial(operations, weights / weights.sum())


def _random_tree(leaves: int, rng: Random) -> Tree:
    """A Yule tree: the leaves below each node split at a uniform place."""
    parents: list[int] = []
    names: list[str] = []
    waiting = [(-1, 0, leaves)]
    while waiting:
        parent, first, size = waiting.pop()
        parents.append(parent)
        names.append(f"g{first + 1}" if size == 1 else "")
        if size > 1:
            left, node = int(rng.integers(1, size)), len(parents) - 1
            waiting += [(node, first + left, size - left), (node, first, left)]
    return Tree(tuple(parents), tuple(names))
