"""The Random Breakpoint Model (Nadeau and Taylor), tested by breakpoint reuse (Pevzner and Tesler).

Under the null, each operation is uniform among the model's moves on the sites, so no place is
more fragile than another. Fragile places break again and again, which raises the reuse.
"""

from functools import partial

from attrs import frozen

from rearrange.arrays import Floats, Random
from rearrange.commands.hypotheses.fine_genome import FineGenome
from rearrange.commands.hypotheses.hypothesis import Hypothesis, Walk
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import applied
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.statistics.breakpoints import reuse


@frozen
class RandomBreakpoints(Hypothesis):
    """No place in the genome breaks more readily than another."""

    name = "breakpoints"
    statistic = "breakpoint reuse: breaks per block end that is broken at all"
    against = 1
    finding = "breakpoints are reused more often than random breaks explain"

    def describe(self, fine: FineGenome) -> str:
        return f"Random Breakpoint Model: breaks fall uniformly at {fine.about}"

    def measure(self, problem: Problem, draws: Draws) -> Floats:
        return reuse(draws)

    def walks(self, fine: FineGenome, problem: Problem, draw: Draws) -> list[Walk]:
        return [partial(_wander, problem.model)] * len(problem.tree.edges)


def _wander(model: Model, start: Arrangement, done: int, steps: int, rng: Random) -> Arrangement:
    return applied(start, model.wander(start, steps, rng))
