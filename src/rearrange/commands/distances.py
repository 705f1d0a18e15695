"""Distances between genomes."""

import logging
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from itertools import count

import numpy as np
from attrs import frozen

from rearrange.arrays import Ints
from rearrange.commands.posing import comparable, select
from rearrange.discovery.registry import registry
from rearrange.engine.workers import running
from rearrange.errors import InputError
from rearrange.formats.tsv import format_tsv
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.shared_blocks import on_equal_blocks
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import current
from rearrange.interfaces.model import Model

_NAME_BYTES = 10


def distance(
    source: Genome, target: Genome, model: str | Model, *, shared_blocks: bool = False
) -> int:
    """The least number of operations that turn one genome into the other."""
    model = registry().model(model)
    return int(model.distance(*arranged_pair(source, target, model, shared_blocks)))


def arranged_pair(
    source: Genome, target: Genome, model: Model, shared_blocks: bool = False
) -> tuple[Arrangement, Arrangement]:
    """Two genomes, checked, as a model sees them."""
    if not (isinstance(source, Genome) and isinstance(target, Genome)):
        raise InputError("Give two Genome values, as in genomes['human'], genomes['mouse'].")
    pair = {"source": source, "target": target}
    if not (source.blocks is target.blocks and source.is_complete and target.is_complete):
        pair, _ = on_equal_blocks(pair, shared_blocks)
    model.check(pair)
    return model.arrange(pair["source"]), model.arrange(pair["target"])


@frozen(eq=False)
class Distances:
    """The distance between every two genomes."""

    model: str
    names: tuple[str, ...]
    matrix: Ints
    notices: tuple[str, ...]

    def __getitem__(self, pair: tuple[str, str]) -> int:
        return int(self.matrix[self.names.index(pair[0]), self.names.index(pair[1])])

    def as_json(self) -> dict[str, object]:
        """The object that `distance --json` prints."""
        fields = {"model": self.model, "genomes": self.names, "distances": self.matrix.tolist()}
        return fields | {"notices": self.notices}

    def tsv(self) -> str:
        """A square table, with the names in the first row and column."""
        rows = zip(self.names, self.matrix.tolist(), strict=True)
        return format_tsv(["genome", *self.names], ([name, *row] for name, row in rows))

    def phylip(self, relaxed: bool = False) -> str:
        """A square PHYLIP matrix, with `_` for spaces and Newick's marks in the names.

        PHYLIP's own programs need names of ten bytes at most, so longer ones are shortened, with a
        notice of how. `relaxed` keeps them whole, as FastME and others allow.
        """
        whole = [re.sub(r"[\s()\[\]:;,']", "_", name) for name in self.names]
        if len(set(whole)) < len(whole):
            raise InputError("Some names would be the same in PHYLIP format. Use --names.")
        names = whole if relaxed else _shortened(whole)
        if names != whole:
            pairs = zip(names, whole, self.names, strict=True)
            logging.getLogger("rearrange").warning(
                "PHYLIP takes names of ten characters; --relaxed-phylip keeps them whole. %s.",
                ", ".join(f"{short} is {name}" for short, long, name in pairs if short != long),
            )
        lines = (
            f"{name}{' ' * (_NAME_BYTES - len(name.encode()))} {' '.join(map(str, row))}\n"
            for name, row in zip(names, self.matrix.tolist(), strict=True)
        )
        return f"{len(names)}\n" + "".join(lines)


def _shortened(names: list[str]) -> list[str]:
    """Distinct names of ten bytes: the start of each, with as little of its end as tells them
    apart, or else with a number."""

    def cut(name: str, ending: bytes) -> str:
        if len(name.encode()) <= _NAME_BYTES:
            return name
        return (name.encode()[: _NAME_BYTES - len(ending)] + ending).decode(errors="ignore")

    for tail in (0, 5, 7, 10):
        short = [cut(name, name.encode()[-tail:] if tail else b"") for name in names]
        if len(set(short)) == len(short):
            return short
    taken = set(names)
    numbered = (f"~{number}".encode() for number in count(1))
    return [
        name
        if len(name.encode()) <= _NAME_BYTES
        else next(new for ending in numbered if (new := cut(name, ending)) not in taken)
        for name in names
    ]


def distances(
    genomes: Mapping[str, Genome],
    model: str | Model,
    *,
    tree: Tree | None = None,
    pick: str | Sequence[str] | None = None,
    shared_blocks: bool = False,
    max_time: float | None = None,
    effort: float = 1.0,
    jobs: int = 1,
    executor: Executor | None = None,
) -> Distances:
    """The distances of all pairs, on the blocks that all the genomes in use have."""
    model = registry().model(model)
    with running(max_time, effort, jobs, executor) as workers:
        used, notices = comparable(select(genomes, tree, pick), model, shared_blocks)
        arranged = [model.arrange(genome) for genome in used.values()]
        matrix = np.zeros((len(used), len(used)), np.int64)
        rows = workers.map(_row, (model, arranged), ((row,) for row in range(len(used))))
        for row, found in enumerate(rows):
            matrix[row, :row] = matrix[:row, row] = found
    return Distances(model.name, tuple(used), matrix, notices)


def _row(shared: tuple[Model, list[Arrangement]], row: int) -> list[int]:
    model, genomes = shared
    found = []
    for other in genomes[:row]:
        current().check()
        found.append(model.distance(other, genomes[row]))
    return found
