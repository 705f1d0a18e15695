"""The sampler that a plugin subclasses, to say which DCJs its model has."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Literal

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.errors import InputError, OverBudget
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.model import Model
from rearrange.interfaces.posterior import PosteriorSampler
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Solutions
from rearrange.interfaces.target import Posterior

_MOST_BLOCKS = 20_000


class Bridges(PosteriorSampler):
    """The posterior at real size, by redrawing parts of a history with guided proposals."""

    name = "bridges"
    guarantee = "chain"
    hidden_sites = True
    priority = 50

    @abstractmethod
    def regular(self, genome: Arrangement) -> Literal["any", "linear", "circle"]:
        """Which genomes may be ancestors, given one that may. From any other, the moves are the
        DCJs that lead to one of those. A chromosome that is read as written counts as a circle."""

    @abstractmethod
    def kinds(self) -> Mapping[str, str]:
        """The model's name for each kind of DCJ that is a move from a regular genome."""

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        """Find good labelings, and tune the moves."""
        from rearrange.breakpoint_graph.posterior.chain import Histories
        from rearrange.breakpoint_graph.posterior.process import Process
        from rearrange.breakpoint_graph.posterior.visible import Visible
        from rearrange.breakpoint_graph.posterior.weighing import Weighing

        target, known = problem.target, [*problem.known.values()]
        assert isinstance(target, Posterior)
        visible = Visible.of(np.array([each.partners for each in known]), target.sites != "blocks")
        seen = visible.blocks - visible.framed
        if isinstance(target.sites, int) and target.sites < seen:
            raise InputError(
                f"--sites {target.sites:,} is too few: the genomes have {seen:,} blocks even where "
                "those that always go together are merged."
            )
        if seen > _MOST_BLOCKS:
            raise OverBudget(f"It takes up to {_MOST_BLOCKS:,} blocks, and there are {seen:,}.")
        process = Process.of(self.regular(known[0]), self.kinds())
        return Histories(Weighing(problem, target, process, visible), budget, rng)

    def evolve(
        self, model: Model, start: Arrangement, steps: int, rates: Mapping[str, float], rng: Random
    ) -> Ints:
        """The same as for any model, without listing the moves."""
        from rearrange.breakpoint_graph.posterior.process import Process
        from rearrange.breakpoint_graph.posterior.visible import Visible

        process = Process.of(self.regular(start), self.kinds())
        by_name = np.array([rates.get(name, 1.0) for name in process.names])
        visible = Visible.of(start.partners[None], merged=False)
        return visible.operations(process.evolved(visible.genomes[0], steps, by_name, rng)[0])
