"""The named numbers that a sampler draws with each solution, such as rates."""

from collections.abc import Sequence

import numpy as np

from rearrange.arrays import Array
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Key


class Parameters(Statistic):
    """Each of `Draws.parameters`."""

    name = "parameters"
    columns = ("parameter",)
    in_summary = True

    def applies(self, problem: Problem) -> bool:
        return not problem.is_parsimony

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        values = np.array([*draws.parameters.values()], float).reshape(-1, len(draws))
        return [(name,) for name in draws.parameters], values.T
