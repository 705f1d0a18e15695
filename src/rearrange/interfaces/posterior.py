"""What a sampler of the posterior adds to the interface of any sampler."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import along, between
from rearrange.interfaces.budget import current
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import PROBLEMS
from rearrange.interfaces.sampler import Sampler

SITES = "sites"
"""The name of the number of sites among the parameters of a draw."""


def rate_name(kind: str) -> str:
    """The name of a kind's rate among the parameters of a draw."""
    return f"rate of {kind}"


class PosteriorSampler(Sampler):
    """A method for the posterior target. The `estimate` of its solutions is of the likelihood."""

    problems = PROBLEMS
    targets = ("posterior",)
    known_ancestors = True

    hidden_sites: ClassVar[bool] = False
    """Whether it takes more sites than the blocks show."""

    def evolve(
        self, model: Model, start: Arrangement, steps: int, rates: Mapping[str, float], rng: Random
    ) -> Ints:
        """A scenario of `steps` operations, each in proportion to the rate of its kind. It goes on
        until the genome may be an ancestor."""
        genomes, by_kind = [start], np.array([rates.get(kind, 1.0) for kind in model.kinds or [""]])
        while len(genomes) <= steps or not model.may_be_ancestor(genomes[-1]):
            current().check()
            if not (moves := list(model.moves(genomes[-1]))):
                break
            weights = by_kind[move_kinds(model, genomes[-1], np.array([m.partners for m in moves]))]
            genomes.append(moves[rng.choice(len(moves), p=weights / weights.sum())])
        return along(genomes)


def move_kinds(model: Model, genome: Arrangement, moves: Ints) -> Ints:
    """The position in the model's `kinds` of each move, given as a row of partners."""
    return model.classify(genome, between(genome.partners[None], moves)[:, None])[:, 0]
