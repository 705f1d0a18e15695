"""The marginal likelihood of trees, and the Bayes factors between them."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Unpack

from attrs import evolve

from rearrange.commands.posing import pose
from rearrange.commands.targets import PosteriorOptions
from rearrange.engine.choosing import candidates, choose
from rearrange.engine.estimates import estimate_count
from rearrange.engine.seeds import Purpose, settled, stream
from rearrange.engine.workers import Workers, running
from rearrange.errors import InputError, a_few
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import current
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Independent, Sampler
from rearrange.results.counts import OUT_OF_TIME
from rearrange.results.likelihoods import UNSTEADY, Likelihood


def likelihood(
    genomes: Mapping[str, Genome],
    model: str | Model,
    *,
    tree: Tree | Sequence[Tree] | None = None,
    pick: str | Sequence[str] | None = None,
    shared_blocks: bool = False,
    sampler: str | Sampler | None = None,
    precision: float = 0.05,
    seed: int | None = None,
    max_time: float | None = None,
    effort: float = 1.0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: bool = False,
    **options: Unpack[PosteriorOptions],
) -> list[Likelihood]:
    """The probability of the genomes on each tree, summed over all histories.

    Without a tree, two genomes are a pair and more are a star. An estimate aims at the standard
    error `precision` in its logarithm. The other arguments are those of `sample`.
    """
    if not 0 < precision < 1:
        raise InputError(f"--precision is an error between 0 and 1, not {precision}.")
    trees: list[Tree | None] = [*tree] if isinstance(tree, Sequence) else [tree]
    if not trees:
        raise InputError("The list of trees is empty.")
    seed, found = settled(seed), []
    with running(max_time, effort, jobs, executor) as workers:
        problems = [
            pose(genomes, model, each, None, pick, shared_blocks, target="posterior", **options)
            for each in trees
        ]
        _check_comparable(problems)
        for done, problem in enumerate(problems):
            with current().share(1 / (len(problems) - done)).in_force():
                found.append(_of_one(problem, sampler, precision, seed, workers, progress))
    best = max(found, key=lambda each: each.log_likelihood)
    return [each if each is best else _against(each, best) for each in found]


def _check_comparable(problems: list[Problem]) -> None:
    first, *others = ({each.tree.names[node] for node in each.genomes} for each in problems)
    for number, names in enumerate(others, 2):
        if names != first:
            raise InputError(
                f"Likelihoods compare only on the same genomes, but trees 1 and {number} differ in "
                f"{a_few(sorted(names ^ first))}. --pick chooses those that all have."
            )


def _of_one(
    problem: Problem,
    sampler: str | Sampler | None,
    precision: float,
    seed: int,
    workers: Workers,
    shown: bool,
) -> Likelihood:
    samplers, rng = candidates(problem, sampler), stream(seed, Purpose.PREPARE)
    choice = choose(problem, samplers, current(), rng, lambda each: each.estimate_cost is not None)
    solutions = choice.solutions
    found = estimate_count(solutions, precision, seed, workers, shown)
    exact = isinstance(solutions, Independent) and found.high - found.low < 1e-4
    lacking = {OUT_OF_TIME: choice.hurried or not found.finished, UNSTEADY: not found.sound}
    return Likelihood(
        problem,
        found.value,
        (found.value, found.value) if exact else (found.low, found.high),
        exact,
        int(solutions.score),
        int(solutions.lower_bound),
        choice.sampler.name,
        seed,
        tuple(shortfall for shortfall, applies in lacking.items() if applies),
    )


def _against(one: Likelihood, best: Likelihood) -> Likelihood:
    """The two errors are taken as independent."""
    factor = one.log_likelihood - best.log_likelihood
    (low, high), (best_low, best_high) = one.interval, best.interval
    down = math.hypot(one.log_likelihood - low, best_high - best.log_likelihood)
    up = math.hypot(high - one.log_likelihood, best.log_likelihood - best_low)
    return evolve(one, log_bayes_factor=factor, bayes_factor_interval=(factor - down, factor + up))
