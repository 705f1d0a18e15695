"""What was read: the genomes, their sequences and blocks, and how they match a tree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rearrange.commands.notices import assessed
from rearrange.commands.posing import select
from rearrange.errors import InputError, a_few
from rearrange.genomes.genome import Genome
from rearrange.genomes.shared_blocks import occurrence, on_one_list
from rearrange.genomes.tree import Tree


def inspect(
    genomes: Mapping[str, Genome], tree: Tree | None = None, pick: str | Sequence[str] | None = None
) -> dict[str, Any]:
    """The facts that `rearrange inspect` prints. What would stop a run is under `obstacles`."""
    obstacles = []
    try:
        selection = select(genomes, tree, pick)
    except InputError as error:
        selection = select(genomes, None, pick)
        obstacles.append(str(error))
    used = on_one_list(selection.genomes)
    if not used:
        raise InputError("--pick names no genome.")
    somewhere, shared = occurrence(used)
    rows = [
        {
            "name": name,
            "blocks": len(genome.order),
            "sequences": len(genome.sequences),
            "circular": int(genome.circular.sum()),
            "missing": int((somewhere & (genome.copies == 0)).sum()),
            "repeated": int((genome.copies > 1).sum()),
            "base_pairs": None if genome.spans is None else int(np.diff(genome.spans).sum()),
            "sequence_names": list(genome.sequences),
        }
        for name, genome in used.items()
    ]
    unequal = [str(row["name"]) for row in rows if row["missing"] or row["repeated"]]
    if unequal and not all(genome.aligned for genome in used.values()):
        obstacles.append(
            f"Blocks are missing or repeated in {a_few(unequal)}. "
            f"--shared-blocks would keep {shared.sum():,} of {somewhere.sum():,}."
        )
    return {
        "genomes": rows,
        "blocks": int(somewhere.sum()),
        "shared_blocks": int(shared.sum()),
        "tree": selection.tree and selection.tree.newick(),
        "rooted": selection.tree and selection.tree.rooted,
        "notices": [*selection.notices, *assessed(used)[1]],
        "obstacles": obstacles,
    }
