"""Check a model on the user's own genomes, which are too large to list everything around them."""

from itertools import combinations, islice

import numpy as np

from rearrange.arrays import Random
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import difference, replay
from rearrange.interfaces.model import Model
from rearrange.interfaces.nearer import overrides
from rearrange.interfaces.problem import Problem
from rearrange.testing.validity import check_operations, check_scenario
from rearrange.testing.verdicts import CheckFailed, trying

_PAIRS, _MOVES = 6, 10


def check_genomes(problem: Problem, seed: int = 0) -> None:
    """Random moves from the genomes can be undone and change a distance by at most 1. A walk by
    `steps` arrives after as many operations as `distance` says."""
    model, rng = problem.model, np.random.default_rng(seed)
    for one, other in islice(combinations(problem.known, 2), _PAIRS):
        source, target = problem.known[one], problem.known[other]
        with trying({problem.tree.names[one]: source, problem.tree.names[other]: target}):
            scenario = model.wander(source, _MOVES, rng)
            genomes = source, *replay(source, scenario)
            check_scenario(model, genomes, scenario)
            check_scenario(model, genomes[::-1], scenario[::-1, ::-1])
            if overrides(model, "distance"):
                _check_distances(model, genomes, target)
                if overrides(model, "steps"):
                    _check_walk(model, source, target, rng)


def _check_distances(model: Model, walk: tuple[Arrangement, ...], target: Arrangement) -> None:
    distances = [model.distance(genome, target) for genome in walk]
    if (back := model.distance(target, walk[0])) != distances[0]:
        raise CheckFailed(
            f"`distance` gives {distances[0]} one way, and {back} the other.", "Correct `distance`."
        )
    for step, change in enumerate(np.diff(distances)):
        if abs(change) > 1:
            raise CheckFailed(
                f"One move changes `distance` by {change}: {difference(*walk[step : step + 2])}.",
                "Correct `distance`.",
            )


def _check_walk(model: Model, source: Arrangement, target: Arrangement, rng: Random) -> None:
    remedy = "Correct `steps` or `distance`."
    for left in range(model.distance(source, target), 0, -1):
        if not len(steps := model.steps(source, target)):
            raise CheckFailed(f"`steps` gives nothing at the distance {left}.", remedy)
        step = steps[rng.integers(len(steps))]
        after = source.rejoined(*step.tolist())
        check_operations((source, after), step[None])
        if (distance := model.distance(after, target)) != left - 1:
            raise CheckFailed(
                f"One of `steps` leads from the distance {left} to {distance}: "
                f"{difference(source, after)}.",
                remedy,
            )
        source = after
    if source != target:
        raise CheckFailed(
            f"`distance` is 0 with this undone: {difference(source, target)}.", remedy
        )
