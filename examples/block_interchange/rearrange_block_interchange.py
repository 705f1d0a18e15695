"""Block interchanges: two stretches of a linear chromosome trade places. Strands are ignored.

Close a genome of n blocks into a circle with an extra block. Step to the next block in one genome
and back to the previous one in the other, and so on; this falls into c cycles. An interchange adds
at most two cycles, and one always can, so the distance is (n + 1 - c) / 2 (Christie, 1996).
"""

from collections.abc import Iterator
from itertools import combinations, pairwise

from rearrange.plugin import Arrangement, Genome, Model, SingleChromosome, hookimpl

REARRANGE_INTERFACE = 1


class BlockInterchange(SingleChromosome):
    """Two stretches of a linear chromosome trade places."""

    name = "block-interchange"
    linear_only = True

    def arrange(self, genome: Genome) -> Arrangement:
        return Arrangement.from_permutation(abs(genome.order).tolist())

    def moves(self, genome: Arrangement) -> Iterator[Arrangement]:
        p = genome.permutation
        for i, j in combinations(range(len(p)), 2):
            for k, m in combinations(range(j, len(p) + 1), 2):
                yield Arrangement.from_permutation(p[:i] + p[k:m] + p[j:k] + p[i:j] + p[m:])

    def distance(self, source: Arrangement, target: Arrangement) -> int:
        following = dict(pairwise((0, *source.permutation, 0)))
        preceding = {b: a for a, b in pairwise((0, *target.permutation, 0))}
        cycles = 0
        while following:
            cycles += 1
            block = next(iter(following))
            while block in following:
                block = preceding[following.pop(block)]
        return (source.size + 1 - cycles) // 2


@hookimpl
def rearrange_models() -> list[Model]:
    return [BlockInterchange()]
