"""The single cut or join model of Feijão and Meidanis."""

from collections.abc import Iterator
from itertools import combinations
from typing import TypeVar

import numpy as np

from rearrange.plugin import CUT, JOIN, TELOMERE, Arrangement, Bools, Ints, Model, Random

Item = TypeVar("Item")


class SCJ(Model):
    """Single cut or join: an operation cuts one adjacency, or joins two telomeres."""

    name = "scj"
    kinds = ("cut", "join")
    whole_chromosomes = False

    def moves(self, genome: Arrangement) -> Iterator[Arrangement]:
        for adjacency in genome.adjacencies:
            yield genome.rejoined(cut=[adjacency])
        for telomeres in combinations(genome.telomeres, 2):
            yield genome.rejoined(join=[telomeres])

    def distance(self, source: Arrangement, target: Arrangement) -> int:
        """The number of adjacencies that just one of the genomes has."""
        differs = source.partners != target.partners
        cut = np.count_nonzero(differs & (source.partners >= 0))
        joined = np.count_nonzero(differs & (target.partners >= 0))
        return int(cut + joined) // 2

    def steps(self, source: Arrangement, target: Arrangement) -> Ints:
        """Cut what the target lacks, or join what it has between two telomeres."""
        sides, pairs = differences(source, target)
        ready = (sides == CUT) | (source.partners[pairs] < 0).all(axis=1)
        return operations(sides[ready], pairs[ready])

    def wander(self, start: Arrangement, steps: int, rng: Random) -> Ints:
        adjacencies, telomeres = start.adjacencies, start.telomeres
        sides, pairs = np.empty(steps, np.int8), np.empty((steps, 2), np.int32)

        for step, (kind, first, second) in enumerate(rng.random((steps, 3)).tolist()):
            joins = len(telomeres) * (len(telomeres) - 1) // 2
            if kind * (len(adjacencies) + joins) < len(adjacencies):
                sides[step], pair = CUT, _take(adjacencies, first)
                telomeres += pair
            else:
                sides[step], pair = JOIN, (_take(telomeres, first), _take(telomeres, second))
                adjacencies.append(pair)
            pairs[step] = sorted(pair)
        return operations(sides, pairs)

    def classify(self, start: Arrangement, scenarios: Ints) -> Ints:
        joins: Bools = scenarios[:, :, JOIN, 0, 0] >= 0
        return joins.astype(np.int8)


def _take(items: list[Item], where: float) -> Item:
    """Remove the item at a fraction of the way along, in constant time."""
    index = int(where * len(items))
    items[index], items[-1] = items[-1], items[index]
    return items.pop()


def differences(source: Arrangement, target: Arrangement) -> tuple[Ints, Ints]:
    """Each adjacency of just one genome: whether it is to be `CUT` or joined, and its ends."""
    partners = np.stack([source.partners, target.partners])
    named_here = partners > np.arange(partners.shape[1])
    sides, lower = np.nonzero(named_here & (source.partners != target.partners))
    return sides, np.column_stack([lower, partners[sides, lower]])


def operations(sides: Ints, pairs: Ints) -> Ints:
    """The operations that each `CUT` or `JOIN` one pair of extremities."""
    result = np.full((len(sides), 2, 1, 2), TELOMERE, np.int32)
    result[np.arange(len(sides)), sides, 0] = pairs
    return result
