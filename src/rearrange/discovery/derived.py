"""A model made from an installed one, by forbidding some operations or weighing them."""

from collections.abc import Collection, Mapping
from typing import ClassVar

import numpy as np

from rearrange.arrays import Bools, Floats, Ints, Random
from rearrange.discovery.registry import model_named
from rearrange.errors import InputError, suggestion
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.operations import along, between, widened
from rearrange.interfaces.candidates import Candidates
from rearrange.interfaces.model import Model
from rearrange.interfaces.nearer import overrides

_TRIES = 100
"""So many of the base's random operations are tried before all are listed."""


class Derived(Model):
    """The operations of the model `base`, less those that are forbidden.

    It runs on the base's compiled code. It inherits neither its distance, which becomes a lower
    bound, nor its samplers. In `allows` and `weigh`, `genomes` has a row of partners for each
    genome, `operations` has the axes genome and operation in front, and the result has those two.
    """

    base: ClassVar[str]

    without: ClassVar[Collection[str]] = ()
    """The kinds of operation that are forbidden. Forbid each together with its inverse."""

    weights: ClassVar[Mapping[str, float]] = {}
    """The weight of a kind of operation, if it is not 1."""

    def allows(self, genomes: Ints, operations: Ints) -> Bools:
        """Which operations of the base are moves. By default, those of no forbidden kind."""
        return self._by_kind(dict.fromkeys(self.without, 0.0), genomes, operations) > 0

    def weigh(self, genomes: Ints, operations: Ints) -> Floats:
        """The weight of each move, above 0 and at most 1. By default, `weights` scaled to that."""
        return self._by_kind(self.weights, genomes, operations) / max([1, *self.weights.values()])

    def _by_kind(self, values: Mapping[str, float], genomes: Ints, operations: Ints) -> Floats:
        if not values or not operations.size:
            return np.ones(operations.shape[:2])
        table: Floats = np.array([values.get(kind, 1.0) for kind in self.kinds], float)
        return table[self.classify_each(genomes, operations)]

    @property
    def original(self) -> Model:
        """The base model."""
        return model_named(self.base)

    @property
    def kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.original.kinds

    @property
    def whole_chromosomes(self) -> bool:  # type: ignore[override]
        return self.original.whole_chromosomes

    @property
    def is_weighted(self) -> bool:
        return bool(self.weights) or type(self).weigh is not Derived.weigh

    def check(self, genomes: Mapping[str, Genome]) -> None:
        """Refuse what the base refuses, and a declaration that makes no sense."""
        for kind in (*self.without, *self.weights):
            if kind not in self.kinds:
                known = suggestion(kind, self.kinds)
                raise InputError(f"The model '{self.base}' has no kind '{kind}'. {known}")
        if not all(0 < weight < np.inf for weight in self.weights.values()):
            raise InputError("Weights are positive numbers. `without` forbids a kind.")
        if overrides(self.original, "may_be_ancestor"):
            raise InputError(f"'{self.base}' restricts its ancestors, so it cannot be a base.")
        self.original.check(genomes)

    def arrange(self, genome: Genome) -> Arrangement:
        return self.original.arrange(genome)

    def _allowed(self, genome: Arrangement, operations: Ints) -> Ints:
        allowed: Ints = operations[self.allows(genome.partners[None], operations[None])[0]]
        return allowed

    def operations(self, genome: Arrangement) -> Ints:
        return self._allowed(genome, self.original.operations(genome))

    def is_move(self, before: Arrangement, after: Arrangement) -> bool:
        operation = between(before.partners[None], after.partners[None])
        return self.original.is_move(before, after) and len(self._allowed(before, operation)) > 0

    def lower_bound(self, source: Arrangement, target: Arrangement) -> int:
        return self.original.lower_bound(source, target)

    def descents(self, source: Arrangement, target: Arrangement) -> Ints:
        return self._allowed(source, self.original.descents(source, target))

    def propose(self, genomes: Ints, target: Arrangement, rng: Random) -> Candidates | None:
        if (found := self.original.propose(genomes, target, rng)) is None:
            return None
        allowed = self.allows(genomes, found.operations)
        return found._replace(log_counts=np.where(allowed, found.log_counts, -np.inf))

    def wander(self, start: Arrangement, steps: int, rng: Random) -> Ints:
        """Each operation has a chance in proportion to its weight."""
        scenario = [along([start])]
        while len(scenario) <= steps and len(operation := self._random_move(start, rng)):
            scenario.append(operation)
            start = start.rejoined(*operation[0].tolist())
        return np.concatenate(widened(scenario))

    def _random_move(self, genome: Arrangement, rng: Random) -> Ints:
        """A scenario of one operation, or of none if there is no move."""
        for _ in range(_TRIES):
            tried = self._allowed(genome, self.original.wander(genome, 1, rng))
            if len(tried) and rng.random() < self.weigh(genome.partners[None], tried[None])[0, 0]:
                return tried
        if not len(listed := self.operations(genome)):
            return listed
        weights = self.weigh(genome.partners[None], listed[None])[0]
        return listed[rng.choice(len(listed), 1, p=weights / weights.sum())]

    def classify(self, start: Arrangement, scenarios: Ints) -> Ints:
        return self.original.classify(start, scenarios)

    def classify_each(self, genomes: Ints, operations: Ints) -> Ints:
        return self.original.classify_each(genomes, operations)

    def spans(self, start: Arrangement, scenarios: Ints) -> Ints | None:
        return self.original.spans(start, scenarios)
