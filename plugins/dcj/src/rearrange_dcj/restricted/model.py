"""Restricted DCJ: a ring that is cut out goes back in at once.

A genome is *regular* if it is of the input's sort: all linear, or one circle. No two consecutive
genomes of a scenario are both irregular. The target joins some extremity of a ring to one outside
it, or ends a chromosome there, so a sorting DCJ can always return the ring. The distance to a
regular genome is therefore the DCJ distance.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

import numpy as np
from attrs import frozen

from rearrange.plugin import Arrangement, Genome, InputError, Ints, Model, Random, a_few, along
from rearrange_dcj.model import DCJ, RING_KINDS

_TRANSPOSITION = DCJ.kinds.index(RING_KINDS[0])
"""The kinds of DCJ from this one on make or remove a ring."""


@frozen
class RestrictedDCJ(DCJ):
    """DCJ without lasting rings: inversions, translocations, fusions, fissions, transpositions."""

    name = "restricted-dcj"
    kinds = (*DCJ.kinds[:_TRANSPOSITION], "transposition")
    kind_costs: ClassVar[Mapping[str, int]] = {"transposition": 2}
    tree_problem = "tree-scenario"

    circular: bool | None = None
    """Whether a regular genome is one circle. If None, each call decides: it is, unless the
    genome or the target has a telomere. A problem always sets it."""

    def check(self, genomes: Mapping[str, Genome]) -> None:
        linear = [name for name, genome in genomes.items() if not genome.circular.any()]
        circles = [name for name, genome in genomes.items() if genome.circular.tolist() == [True]]
        takes = f"The model '{self.name}' takes genomes that are all linear, or each one circle"
        regular = {*linear, *circles}
        if mixed := [name for name in genomes if name not in regular]:
            raise InputError(
                f"{takes}, but there is a circle beside other chromosomes in {a_few(mixed)}. "
                "--exclude drops sequences, such as plasmids and organelles, and the model 'dcj' "
                "takes any mix."
            )
        if linear and circles:
            raise InputError(
                f"{takes}, and cannot mix linear ones ({a_few(linear)}) with circles "
                f"({a_few(circles)}). --circular reads all as circles, and the model 'dcj' takes "
                "any mix."
            )
        if self.circular is not None and (other := linear if self.circular else circles):
            sort = "circles" if self.circular else "linear genomes"
            raise InputError(f"This form of '{self.name}' is for {sort}, unlike {a_few(other)}.")

    def variant_for(self, genomes: Iterable[Genome]) -> Model:
        if self.circular is not None:
            return self
        return type(self)(all(genome.circular.all() for genome in genomes))

    def may_be_ancestor(self, genome: Arrangement) -> bool:
        return self._is_regular(genome, genome)

    def moves(self, genome: Arrangement) -> Iterator[Arrangement]:
        moves = super().moves(genome)
        if self.may_be_ancestor(genome):
            return moves
        return (move for move in moves if self._is_regular(move, genome))

    def distance(self, source: Arrangement, target: Arrangement) -> int:
        unrestricted = super().distance
        if source == target or self.may_be_ancestor(target) or self._is_regular(source, target):
            return unrestricted(source, target)
        if len(self._returning(source, target)):
            return unrestricted(source, target)
        return 1 + min(unrestricted(move, target) for move in self.moves(source))

    def steps(self, source: Arrangement, target: Arrangement) -> Ints:
        if source == target:
            return super().steps(source, target)
        if not self._is_regular(source, target):
            steps = self._returning(source, target)
            return steps if len(steps) else Model.steps(self, source, target)
        steps = super().steps(source, target)
        if self.may_be_ancestor(target):
            return steps
        distance = self.distance(source, target)
        after = (source.rejoined(*step) for step in steps.tolist())
        return steps[[self.distance(move, target) < distance for move in after]]

    def count_steps(self, source: Arrangement, target: Arrangement) -> int:
        if self.may_be_ancestor(target) and self._is_regular(source, target):
            return super().count_steps(source, target)
        return len(self.steps(source, target))

    def wander(self, start: Arrangement, steps: int, rng: Random) -> Ints:
        """The walk ends on a regular genome. On a single block, that may leave it a step short."""
        from rearrange_dcj.restricted.rings import wander

        circular, returned = self._is_circular(start), np.empty((0, 2, 2, 2), np.int32)
        if steps and not self.may_be_ancestor(start):
            moves = list(self.moves(start))
            after = moves[rng.integers(len(moves))]
            first = along([start, after])
            returned = np.full((1, 2, 2, 2), -1, np.int32)
            returned[:, :, : first.shape[2]] = first
            start, steps = after, steps - 1
        operations = np.empty((steps - steps % 2 * (start.size == 1), 2, 2, 2), np.int32)
        wander(start.partners.copy(), circular, operations, rng)
        return np.concatenate([returned, operations])

    def classify(self, start: Arrangement, scenarios: Ints) -> Ints:
        kinds: Ints = np.minimum(super().classify(start, scenarios), _TRANSPOSITION)
        return kinds

    def _returning(self, source: Arrangement, target: Arrangement) -> Ints:
        """The sorting DCJs that lead to a regular genome."""
        steps = super().steps(source, target)
        return steps[[self._is_regular(source.rejoined(*step), target) for step in steps.tolist()]]

    def _is_circular(self, genome: Arrangement) -> bool:
        return bool(genome.partners.min() >= 0) if self.circular is None else self.circular

    def _is_regular(self, genome: Arrangement, like: Arrangement) -> bool:
        from rearrange_dcj.restricted.rings import is_regular

        return is_regular(genome.partners, self._is_circular(like))
