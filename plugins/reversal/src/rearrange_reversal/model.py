"""The reversal model."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from rearrange.plugin import (
    Arrangement,
    Ints,
    OverBudget,
    Random,
    SingleChromosome,
    current,
)

_MOST_STEPS = 30_000_000
_MOST_LISTING_WORK = 15_000**2
_POINTS_PER_CALL = 200_000_000


class Reversal(SingleChromosome):
    """Reversals of signed blocks on one linear or circular chromosome."""

    name = "reversal"
    kinds = ("reversal",)
    instead = "The model 'dcj' takes any mix of linear and circular chromosomes."

    def moves(self, genome: Arrangement) -> Iterator[Arrangement]:
        """Flip each segment. On a circle, the first block stays, which names each reversal once."""
        ((blocks, circular),) = genome.chromosomes
        for begin, end in combinations(range(int(circular), len(blocks) + 1), 2):
            flipped = [-block for block in reversed(blocks[begin:end])]
            yield Arrangement.from_permutation([*blocks[:begin], *flipped, *blocks[end:]], circular)

    def distance(self, source: Arrangement, target: Arrangement) -> int:
        """The Hannenhalli-Pevzner distance, in linear time."""
        from rearrange_reversal.distance import one_distance

        return one_distance(source.partners, target.partners)

    def steps(self, source: Arrangement, target: Arrangement) -> Ints:
        """All sorting reversals, ordered by their spans, in about quadratic time."""
        from rearrange_reversal.layout import graph_of, operations_of
        from rearrange_reversal.steps import moves_of

        points, mate = graph_of(source, target)
        codes = _sorting_codes(mate)
        codes.sort()
        return operations_of(moves_of(points, codes))

    def count_steps(self, source: Arrangement, target: Arrangement) -> int:
        """The number of sorting reversals."""
        from rearrange_reversal.layout import graph_of

        return len(_sorting_codes(graph_of(source, target).mate))

    def wander(self, start: Arrangement, steps: int, rng: Random) -> Ints:
        """A scenario of uniform reversals."""
        from rearrange_reversal.layout import operations_of
        from rearrange_reversal.replaying import laid_out, random_moves

        points, _ = laid_out(start.partners)
        stretch = max(1, _POINTS_PER_CALL // len(points))
        moves = [np.empty((0, 4), np.int32)]
        for done in range(0, steps if len(points) > 2 else 0, stretch):
            current().check()
            moves.append(random_moves(points, min(stretch, steps - done), rng))
        return operations_of(np.concatenate(moves))

    def spans(self, start: Arrangement, scenarios: Ints) -> Ints:
        """The first and last position flipped. A circle is read forward from its first block."""
        from rearrange_reversal.replaying import edges_cut, laid_out

        _, where = laid_out(start.partners)
        spans = np.empty((*scenarios.shape[:2], 2), np.int32)
        batch = max(1, _POINTS_PER_CALL // (1 + scenarios.shape[1] ** 2))
        for done in range(0, len(scenarios), batch):
            rows = slice(done, done + batch)
            spans[rows] = edges_cut(where, np.ascontiguousarray(scenarios[rows], np.int32))
        spans += np.array([2, 1] if _is_circular(start) else [1, 0], np.int32)
        return spans


def _sorting_codes(mate: Ints) -> Ints:
    from rearrange_reversal.steps import outlook_of, sorting_codes

    outlook = outlook_of(mate)
    most = current().allows(_MOST_STEPS)
    if outlook.splits < most and outlook.work <= current().allows(_MOST_LISTING_WORK):
        capacity = min(outlook.most_steps + 1 if outlook.penalty else outlook.splits + 1, most)
        if len(codes := sorting_codes(mate, capacity)) < capacity:
            return codes
    raise OverBudget(
        f"At a distance of {outlook.distance:,}, there are too many reversals to go through. "
        "--effort raises the limit."
    )


def _is_circular(genome: Arrangement) -> bool:
    return bool(genome.partners.min() >= 0)
