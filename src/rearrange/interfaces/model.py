"""The interface of a rearrangement model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.operations import along, between


class Model(ABC):
    """Which genomes there are, when two are the same, and what one operation can do.

    `name` and `moves` are enough for small inputs. The other methods have defaults that follow
    from `moves`; override them for speed.
    """

    name: ClassVar[str]

    kinds: ClassVar[tuple[str, ...]] = ()
    """The kinds of operation that `classify` tells apart."""

    @abstractmethod
    def moves(self, genome: Arrangement) -> Iterable[Arrangement]:
        """Each genome that is one operation away, once. Every move can be undone by a move."""

    def check(self, genomes: Mapping[str, Genome]) -> None:  # noqa: B027
        """Raise `InputError` if the model cannot take these genomes. By default it takes all."""

    def arrange(self, genome: Genome) -> Arrangement:
        """The form in which the same genomes are equal. By default, the set of adjacencies."""
        return genome.undirected

    def notices(self, genomes: Mapping[str, Genome]) -> Iterable[str]:
        """Anything that the user should hear about these genomes."""
        return ()

    def distance(self, source: Arrangement, target: Arrangement) -> int:
        """The least number of operations from one genome to the other."""
        from rearrange.interfaces.move_graph import searched_distance

        return searched_distance(self, source, target)

    def steps(self, source: Arrangement, target: Arrangement) -> Ints:
        """The operations that bring `source` one step closer to `target`."""
        from rearrange.interfaces.nearer import nearer_moves

        found = [move.partners for move in nearer_moves(self, source, target)]
        after = np.array(found, np.int32).reshape(len(found), len(source.partners))
        return between(source.partners[None], after)

    def count_steps(self, source: Arrangement, target: Arrangement) -> int:
        """How many `steps` there are. Override it if that is faster than listing them."""
        return len(self.steps(source, target))

    def wander(self, start: Arrangement, steps: int, rng: Random) -> Ints:
        """A scenario of `steps` operations, each uniform among the moves of its moment."""
        genomes = [start]
        while len(genomes) <= steps and (moves := list(self.moves(genomes[-1]))):
            genomes.append(moves[rng.integers(len(moves))])
        return along(genomes)

    def classify(self, start: Arrangement, scenarios: Ints) -> Ints:
        """For a batch of scenarios from `start`: each operation's position in `kinds`."""
        return np.zeros(scenarios.shape[:2], np.int8)

    def spans(self, start: Arrangement, scenarios: Ints) -> Ints | None:
        """For a batch of scenarios from `start`: the first and last position, from 1, that each
        operation changes. None if operations have no such span."""
        return None
