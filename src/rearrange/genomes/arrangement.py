"""A genome as models see it: numbered blocks, and the partner of each extremity.

Blocks are numbered from 1. Block `b` has the tail `2b - 2` and the head `2b - 1`, so `x ^ 1` is
the other end of the block of extremity `x`.
"""

import reprlib
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from attrs import frozen

from rearrange.arrays import START, TELOMERE, Bools, Ints
from rearrange.errors import InputError

Pair = tuple[int, int]


@frozen(eq=False, repr=False, init=False, slots=False)
class Arrangement:
    """An immutable, hashable genome in which each block occurs once.

    It is made from its partners or from its block order, and works out the other when asked.
    Most moves are only measured and dropped, and never need both.
    """

    def __init__(self, partners: Ints) -> None:
        self.__dict__["partners"] = partners

    @classmethod
    def from_order(cls, order: Ints, bounds: Ints, circular: Bools, directed: bool) -> Self:
        """Chromosome `c` holds the signed blocks `order[bounds[c] : bounds[c + 1]]`."""
        entry = 2 * np.abs(order) - 2 + (order < 0)
        leave = entry ^ 1
        partners = np.empty(2 * len(order), np.int32)
        partners[leave[:-1]], partners[entry[1:]] = entry[1:], leave[:-1]
        first, last = entry[bounds[:-1]], leave[bounds[1:] - 1]
        partners[first] = np.where(circular, last, START if directed else TELOMERE)
        partners[last] = np.where(circular, first, TELOMERE)
        return cls(partners)

    @classmethod
    def from_permutation(cls, permutation: Sequence[int], circular: bool = False) -> Self:
        """One chromosome of signed blocks. A linear one is read as written."""
        blocks = tuple(permutation.tolist() if isinstance(permutation, np.ndarray) else permutation)
        size = len(blocks)
        if not size or set(map(abs, blocks)) != _block_numbers(size):
            raise InputError(
                "A permutation has each of the blocks 1 to n once, with or without a minus sign, "
                f"unlike {reprlib.repr(blocks)}."
            )
        if circular:
            blocks = blocks if 1 in blocks else tuple(-block for block in reversed(blocks))
            first = blocks.index(1)
            blocks = blocks[first:] + blocks[:first]
        genome = cls.__new__(cls)
        known = genome.__dict__
        known["permutation"], known["size"] = blocks, size
        known["chromosomes"] = ((blocks, bool(circular)),)
        return genome

    @cached_property
    def partners(self) -> Ints:
        """For each extremity: the adjacent extremity, `TELOMERE` or `START` (int32)."""
        ((blocks, circular),) = self.chromosomes
        partners = [TELOMERE] * (2 * len(blocks))
        entries = [2 * block - 2 if block > 0 else -2 * block - 1 for block in blocks]
        before = entries[-1] ^ 1 if circular else START
        for entry in entries:
            partners[entry] = before
            if before >= 0:
                partners[before] = entry
            before = entry ^ 1
        return np.array(partners, np.int32)

    @cached_property
    def size(self) -> int:
        """The number of blocks."""
        return len(self.partners) // 2

    @property
    def adjacencies(self) -> list[Pair]:
        """Each pair of adjacent extremities, the smaller first."""
        return [(x, y) for x, y in enumerate(self.partners.tolist()) if x < y]

    @property
    def telomeres(self) -> list[int]:
        """The extremities that end linear chromosomes."""
        return [x for x, y in enumerate(self.partners.tolist()) if y < 0]

    @cached_property
    def chromosomes(self) -> tuple[tuple[tuple[int, ...], bool], ...]:
        """Each chromosome's signed blocks, and whether it is circular."""
        from rearrange.genomes.block_order import CIRCULAR_END, read_out

        order, ends = (rows[0].tolist() for rows in read_out(self.partners[None]))
        stops = [at for at, end in enumerate(ends, 1) if end]
        return tuple(
            (tuple(order[begin:stop]), ends[stop - 1] == CIRCULAR_END)
            for begin, stop in pairwise([0, *stops])
        )

    @cached_property
    def permutation(self) -> tuple[int, ...]:
        """The signed blocks of a genome with one chromosome."""
        ((blocks, _),) = self.chromosomes
        return blocks

    def rejoined(self, cut: Iterable[Pair] = (), join: Iterable[Pair] = ()) -> Self:
        """The genome after cutting some adjacencies and then joining others."""
        partners = self.partners.copy()
        for x, y in _pairs(cut, "cut"):
            if x >= 0 and y >= 0 and partners[x] != y:
                raise InputError(f"The extremities {x} and {y} cannot be cut: they are not joined.")
            if x >= 0:
                partners[x] = TELOMERE
            if y >= 0:
                partners[y] = TELOMERE
        for x, y in _pairs(join, "join"):
            if x >= 0 and y >= 0 and (x == y or partners[x] >= 0 or partners[y] >= 0):
                raise InputError(
                    f"The extremities {x} and {y} cannot be joined: they are not two free ends. "
                    "Name the adjacencies that they leave in `cut`."
                )
            if x >= 0:
                partners[x] = y
            if y >= 0:
                partners[y] = x
        return type(self)(partners)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Arrangement) and self.partners.tobytes() == other.partners.tobytes()
        )

    def __hash__(self) -> int:
        return hash(self.partners.tobytes())

    def __repr__(self) -> str:
        written = (
            " ".join([*map(str, blocks), "@" if circular else "$"])
            for blocks, circular in self.chromosomes
        )
        return f"<Arrangement {' '.join(written)}>"


@lru_cache(maxsize=2)
def _block_numbers(size: int) -> frozenset[int]:
    return frozenset(range(1, size + 1))


def _pairs(given: Iterable[Pair], name: str) -> list[Pair]:
    try:
        return [(x, y) for x, y in given]
    except (TypeError, ValueError):
        raise InputError(
            f"`{name}` takes a list of pairs of extremities, such as [(1, 2)], not {given!r}."
        ) from None
