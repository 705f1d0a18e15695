"""A genome as the user gave it: named blocks on named sequences, perhaps with coordinates."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from attrs import evolve, field, frozen

from rearrange.arrays import Bools, Ints
from rearrange.genomes.arrangement import Arrangement

_NUMBER = re.compile(r"\d+")


def natural(name: str) -> str:
    """A sort key that puts numbers in numeric order: `2` before `10`, `chr2` before `chr10`."""
    return _NUMBER.sub(_with_length, name)


def _with_length(number: re.Match[str]) -> str:
    return "\0" + chr(min(len(number[0]), 0xFFFF)) + number[0]


@frozen
class Chromosome:
    """One sequence of a genome."""

    name: str
    blocks: tuple[str, ...]
    """Block names in order, with `-` before a reversed one."""
    circular: bool

    def __str__(self) -> str:
        return " ".join([*self.blocks, "@" if self.circular else "$"])


@frozen(eq=False, repr=False)
class Genome:
    """Signed blocks on linear and circular sequences. Blocks may be missing or repeated.

    Two genomes are equal when they are written alike; a model decides what else is the same.
    """

    blocks: tuple[str, ...]
    """The names that `order` refers to, in natural order. Genomes read together share them."""
    order: Ints
    """The blocks of all sequences in a row, as signed positions in `blocks`, from 1."""
    bounds: Ints
    """Where each sequence begins in `order`, and where the last one ends."""
    circular: Bools
    sequences: tuple[str, ...] = field()
    spans: Ints | None = None
    """The start and end of each block in `order`, in base pairs from 0, as in BED."""
    sizes: Ints | None = None
    """The length of each sequence in base pairs."""
    origin: str = ""
    """The file and line that it came from, for messages."""
    markers: Mapping[str, tuple[str, ...]] | None = None
    """For blocks that were built from markers: each block's markers, from its tail to its head.
    Genomes read together share them."""
    aligned: bool = False
    """Whether its blocks are the segments of an alignment, of which only the shared ones count."""
    fragmented: bool = False
    """Whether most ends of its sequences are gaps in the assembly. `rearrange.pose` decides."""

    @sequences.default
    def _numbered(self) -> tuple[str, ...]:
        return tuple(str(number + 1) for number in range(len(self.circular)))

    @classmethod
    def from_arrangement(cls, arrangement: Arrangement, blocks: tuple[str, ...]) -> Self:
        """Give names to the blocks of an arrangement."""
        orders, circular = zip(*arrangement.chromosomes, strict=True)
        bounds = np.cumsum([0, *map(len, orders)])
        return cls(blocks, np.concatenate(orders, dtype=np.int32), bounds, np.array(circular))

    @property
    def chromosomes(self) -> tuple[Chromosome, ...]:
        """Each sequence with the names of its blocks."""
        signed = ["-" * (block < 0) + self.blocks[abs(block) - 1] for block in self.order.tolist()]
        return tuple(
            Chromosome(name, tuple(signed[begin:end]), bool(circular))
            for name, begin, end, circular in zip(
                self.sequences, self.bounds[:-1], self.bounds[1:], self.circular, strict=True
            )
        )

    @property
    def copies(self) -> Ints:
        """How often each of `blocks` occurs."""
        return np.bincount(np.abs(self.order) - 1, minlength=len(self.blocks))

    @cached_property
    def is_complete(self) -> bool:
        """Whether each of `blocks` occurs exactly once."""
        return 0 < len(self.order) == len(self.blocks) and bool(self.copies.all())

    @property
    def sequence_of(self) -> Ints:
        """The number of the sequence that holds each block of `order`."""
        return np.repeat(np.arange(len(self.sequences)), np.diff(self.bounds))

    @cached_property
    def undirected(self) -> Arrangement:
        """The set of adjacencies of a complete genome."""
        return Arrangement.from_order(self.order, self.bounds, self.circular, directed=False)

    @cached_property
    def directed(self) -> Arrangement:
        """The adjacencies of a complete genome, and where each linear chromosome starts."""
        return Arrangement.from_order(self.order, self.bounds, self.circular, directed=True)

    def keeping(self, kept: Bools) -> Self:
        """Keep the marked entries of `order`, and the sequences that still have a block."""
        lengths = np.bincount(self.sequence_of[kept], minlength=len(self.sequences))
        alive = lengths > 0
        return evolve(
            self,
            order=self.order[kept],
            bounds=np.concatenate([[0], np.cumsum(lengths[alive])]),
            circular=self.circular[alive],
            sequences=tuple(name for name, on in zip(self.sequences, alive, strict=True) if on),
            spans=None if self.spans is None else self.spans[kept],
            sizes=None if self.sizes is None else self.sizes[alive],
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Genome) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return " ".join(map(str, self.chromosomes))

    def __repr__(self) -> str:
        if len(self.order) <= 30:
            return f"<Genome {self}>"
        return f"<Genome of {len(self.order):,} blocks on {len(self.sequences):,} sequences>"


def in_natural_order(names: Iterable[str]) -> tuple[str, ...]:
    """Names sorted by `natural`."""
    listed = list(names)
    if "".join(listed).isdigit():  # The same order, without making a key for each.
        return tuple(sorted(sorted(listed), key=len))
    return tuple(sorted(listed, key=natural))


def on_blocks(genomes: Iterable[Genome], blocks: tuple[str, ...]) -> list[Genome]:
    """The genomes renumbered to refer to `blocks`. Other blocks are dropped."""
    position = {name: number for number, name in enumerate(blocks, 1)}
    tables: dict[int, Ints] = {}
    renumbered = []
    for genome in genomes:
        if genome.blocks is not blocks:
            if id(genome.blocks) not in tables:
                numbers = [0, *(position.get(name, 0) for name in genome.blocks)]
                tables[id(genome.blocks)] = np.array(numbers, np.int32)
            order = tables[id(genome.blocks)][np.abs(genome.order)] * np.sign(genome.order)
            genome = evolve(genome, blocks=blocks, order=order)
            genome = genome if order.all() else genome.keeping(order != 0)
        renumbered.append(genome)
    return renumbered


def joined(parts: Sequence[Genome]) -> Genome:
    """One genome with the sequences of several that were read together."""
    spans = [part.spans for part in parts if part.spans is not None]
    sizes = [part.sizes for part in parts if part.sizes is not None]
    return evolve(
        parts[0],
        order=np.concatenate([part.order for part in parts]),
        bounds=np.cumsum(np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])),
        circular=np.concatenate([part.circular for part in parts]),
        sequences=tuple(name for part in parts for name in part.sequences),
        spans=np.concatenate(spans) if len(spans) == len(parts) else None,
        sizes=np.concatenate(sizes) if len(sizes) == len(parts) else None,
    )
