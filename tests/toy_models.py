"""Models that say no more than a newcomer's would."""

from itertools import combinations

from rearrange.plugin import Arrangement, Model, SingleChromosome


class Pancakes(SingleChromosome):
    """Prefix reversals of signed blocks. No formula for the distance is known."""

    name = "pancakes"
    linear_only = True

    def moves(self, genome):
        stack = genome.permutation
        for end in range(1, len(stack) + 1):
            yield Arrangement.from_permutation([*(-b for b in stack[end - 1 :: -1]), *stack[end:]])


class CutsAndJoins(Model):
    """SCJ from its moves alone."""

    name = "cuts-and-joins"

    def moves(self, genome):
        for adjacency in genome.adjacencies:
            yield genome.rejoined(cut=[adjacency])
        for telomeres in combinations(genome.telomeres, 2):
            yield genome.rejoined(join=[telomeres])


class MeasuredCutsAndJoins(CutsAndJoins):
    """The same with a distance."""

    def distance(self, source, target):
        return len(set(source.adjacencies) ^ set(target.adjacencies))
