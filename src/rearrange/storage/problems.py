"""A problem as JSON, so that a run folder needs no other file."""

from typing import Any

import numpy as np
from attrs import evolve

from rearrange.discovery.registry import model_named
from rearrange.genomes.fragmentation import fragmented
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.target import target_as_json, target_from_json

_ARRAYS = {"order": np.int32, "bounds": int, "circular": bool, "spans": int, "sizes": int}


def problem_as_json(problem: Problem) -> dict[str, Any]:
    """Everything that determines the solutions, and the blocks' coordinates and markers."""
    tree, markers = problem.tree, next(iter(problem.genomes.values())).markers
    return {
        "model": problem.model.name,
        "problem": problem.kind,
        "tree": {"parents": tree.parents, "names": tree.names, "marked": tree.marked},
        "branch_lengths": tree.lengths,
        "target": target_as_json(problem.target),
        "blocks": problem.blocks,
        "markers": markers and [markers[block] for block in problem.blocks],
        "fragmented": [node for node, genome in problem.genomes.items() if genome.fragmented],
        "genomes": [
            {"node": node, "sequences": genome.sequences}
            | {name: a.tolist() for name in _ARRAYS if (a := getattr(genome, name)) is not None}
            for node, genome in problem.genomes.items()
        ],
    }


def problem_from_json(fields: dict[str, Any], model: Model, notices: tuple[str, ...]) -> Problem:
    """The inverse of `problem_as_json`."""
    blocks = tuple(fields["blocks"])
    markers = fields["markers"] and dict(zip(blocks, map(tuple, fields["markers"]), strict=True))
    genomes = {
        genome["node"]: Genome(
            blocks,
            markers=markers,
            sequences=tuple(genome["sequences"]),
            **{name: np.array(genome[name], of) for name, of in _ARRAYS.items() if name in genome},  # type: ignore[arg-type]
        )
        for genome in fields["genomes"]
    }
    marked = fragmented(genomes) if fields["fragmented"] is None else fields["fragmented"]
    genomes |= {node: evolve(genomes[node], fragmented=True) for node in marked}
    tree = Tree(*(tuple(fields["tree"][name]) for name in ("parents", "names", "marked")))
    tree = evolve(tree, lengths=fields["branch_lengths"] and tuple(fields["branch_lengths"]))
    target = target_from_json(fields["target"])
    return Problem(
        fields["problem"], model, tree, genomes, notices, target=target, model_named=model_named
    )
