"""The interface of a rearrangement model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.operations import along, between
from rearrange.interfaces.candidates import Candidates
from rearrange.interfaces.descent import descended_distance, descended_steps, lowering
from rearrange.interfaces.move_graph import LISTABLE_BLOCKS, searched_distance
from rearrange.interfaces.nearer import default, nearer_moves, overrides

_FROM_MOVES = (
    "operations",
    "is_move",
    "lower_bound",
    "descents",
    "propose",
    "classify_each",
    "distance",
    "steps",
    "count_steps",
    "wander",
    "kinds",
    "kind_costs",
    "classify",
    "spans",
)


class Model(ABC):
    """Which genomes there are, when two are the same, and what one operation can do.

    `name`, and `moves` or `operations`, are enough for small inputs.
    The other methods have defaults that follow
    from `moves`; override them for speed.
    """

    name: ClassVar[str]

    kinds: ClassVar[tuple[str, ...]] = ()
    """The kinds of operation that `classify` tells apart."""

    kind_costs: ClassVar[Mapping[str, int]] = {}
    """For a kind whose one event takes several consecutive operations: how many."""

    whole_chromosomes: ClassVar[bool] = True
    """False if ancestors come in pieces wherever the genomes hold no evidence, as under SCJ."""

    tree_problem: ClassVar[str] = "labeling"
    """The problem that a tree poses if the user names none."""

    def __init_subclass__(cls) -> None:
        """What was written for other moves is not inherited. To keep it, name it in the subclass,
        as in `distance = DCJ.distance`."""
        if "operations" in vars(cls) and "moves" not in vars(cls):

            def moves(self: Model, genome: Arrangement) -> Iterable[Arrangement]:
                return (genome.rejoined(*each.tolist()) for each in self.operations(genome))

            cls.moves = moves  # type: ignore[method-assign]
        for name in _FROM_MOVES:
            author = next(base for base in cls.__mro__ if name in vars(base))
            if getattr(author, "moves", cls.moves) not in (Model.moves, cls.moves):
                setattr(cls, name, getattr(Model, name))

    @abstractmethod
    def moves(self, genome: Arrangement) -> Iterable[Arrangement]:
        """Each genome that is one operation away, once. Every move can be undone by a move."""

    @default
    def operations(self, genome: Arrangement) -> Ints:
        """The operation of each move, in one array."""
        return _leading_to(genome, self.moves(genome))

    @property
    def is_weighted(self) -> bool:
        """Whether some shortest scenarios are to be drawn more often than others."""
        return False

    def check(self, genomes: Mapping[str, Genome]) -> None:  # noqa: B027
        """Raise `InputError` if the model cannot take these genomes. By default it takes all."""

    def variant_for(self, genomes: Iterable[Genome]) -> "Model":
        """The form of the model that such genomes call for, where one genome alone cannot tell."""
        return self

    def arrange(self, genome: Genome) -> Arrangement:
        """The form in which the same genomes are equal. By default, the set of adjacencies."""
        return genome.undirected

    @default
    def may_be_ancestor(self, genome: Arrangement) -> bool:
        """Whether an inner node may have this genome. Scenarios can pass through the others."""
        return True

    def notices(self, genomes: Mapping[str, Genome]) -> Iterable[str]:
        """Anything that the user should hear about these genomes."""
        return ()

    def caveats(
        self, genomes: Mapping[str, Genome], kinds: Mapping[str, float], rings: Mapping[str, float]
    ) -> Iterable[str]:
        """Anything that the user should hear about the results. `kinds` has the mean number of
        events of each kind in a history, if it has scenarios, and `rings` the share of the draws in
        which each ancestor has a circular chromosome."""
        return ()

    @default
    def is_move(self, before: Arrangement, after: Arrangement) -> bool:
        """Whether one operation turns one genome into the other."""
        if overrides(self, "distance"):
            return self.distance(before, after) == 1
        return after in self.moves(before)

    @default
    def distance(self, source: Arrangement, target: Arrangement) -> int:
        """The least number of operations from one genome to the other."""
        if self._descends(source):
            return descended_distance(self, source, target)
        return searched_distance(self, source, target)

    def _descends(self, genome: Arrangement) -> bool:
        """Whether a search is better led by `lower_bound` than spread over all genomes."""
        has_bound = overrides(self, "lower_bound") and not overrides(self, "distance")
        return has_bound and genome.size > LISTABLE_BLOCKS

    @default
    def lower_bound(self, source: Arrangement, target: Arrangement) -> int:
        """A number that is never above the distance. It stands in where that has no formula."""
        return self.distance(source, target)

    @default
    def descents(self, source: Arrangement, target: Arrangement) -> Ints:
        """The operations that lower `lower_bound`. There may be none."""
        if overrides(self, "lower_bound"):
            return lowering(self, source, target, self.lower_bound(source, target) - 1)
        return self.steps(source, target)

    @default
    def propose(self, genomes: Ints, target: Arrangement, rng: Random) -> Candidates | None:
        """For each row of partners, a few random `descents`. None leaves it to lists of them."""
        return None

    @default
    def steps(self, source: Arrangement, target: Arrangement) -> Ints:
        """The operations that bring `source` one step closer to `target`."""
        if self._descends(source):
            return descended_steps(self, source, target)
        return _leading_to(source, nearer_moves(self, source, target))

    @default
    def count_steps(self, source: Arrangement, target: Arrangement) -> int:
        """How many `steps` there are. Override it if that is faster than listing them."""
        return len(self.steps(source, target))

    @default
    def wander(self, start: Arrangement, steps: int, rng: Random) -> Ints:
        """A scenario of `steps` operations, each uniform among the moves of its moment."""
        genomes = [start]
        while len(genomes) <= steps and (move := self._any_move(genomes[-1], rng)):
            genomes.append(move)
        return along(genomes)

    def _any_move(self, genome: Arrangement, rng: Random) -> Arrangement | None:
        if overrides(self, "operations"):
            listed = self.operations(genome)
            return genome.rejoined(*rng.choice(listed).tolist()) if len(listed) else None
        moves = list(self.moves(genome))
        return moves[rng.integers(len(moves))] if moves else None

    @default
    def classify(self, start: Arrangement, scenarios: Ints) -> Ints:
        """For a batch of scenarios from `start`: each operation's position in `kinds`."""
        return np.zeros(scenarios.shape[:2], np.int8)

    @default
    def classify_each(self, genomes: Ints, operations: Ints) -> Ints:
        """For each row of partners: the kinds of some operations that could each come next."""
        pairs = zip(map(Arrangement, genomes), operations, strict=True)
        return np.array([self.classify(genome, own[:, None])[:, 0] for genome, own in pairs])

    @default
    def spans(self, start: Arrangement, scenarios: Ints) -> Ints | None:
        """For a batch of scenarios from `start`: the first and last position, from 1, that each
        operation changes. None if operations have no such span."""
        return None


def _leading_to(genome: Arrangement, moves: Iterable[Arrangement]) -> Ints:
    found = [move.partners for move in moves]
    after = np.array(found, np.int32).reshape(len(found), len(genome.partners))
    return between(genome.partners[None], after)
