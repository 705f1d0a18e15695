"""Compile every kernel now, by running each installed method once on a small simulated input.

numba compiles a kernel for the types that it is called with, so only running it can compile it.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product
from tempfile import TemporaryDirectory
from typing import Any, Unpack

from attrs import evolve

from rearrange.commands import api, bundled
from rearrange.commands.likelihood import likelihood
from rearrange.commands.posing import pose
from rearrange.commands.simulation import Simulation, simulate
from rearrange.commands.steps import steps
from rearrange.discovery.registry import registry
from rearrange.errors import RearrangeError
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import PROBLEMS, Problem
from rearrange.interfaces.sampler import Sampler
from rearrange.interfaces.target import TARGETS
from rearrange.statistics.focus import Focusing

_SHAPES = ((8, False), (1, False), (1, True))
"""Chromosomes, and whether they are circular."""

_BLOCKS, _OPERATIONS_PER_EDGE = 24, 5
_EFFORT, _SECONDS = 0.02, 4.0
"""For each job. Compiling does not count against the time."""


def precompile(model: str | Sequence[str] | None = None) -> None:
    """Fill the cache of compiled code for some models, by default all, so that no run compiles."""
    named = [model] if isinstance(model, str) else model or ()
    models = [*map(registry().model, named)] or [offer.part for offer in registry().models]
    log = logging.getLogger("rearrange")
    for each in models:
        log.info("Compiling %s.", each.name)
        level = log.level
        log.setLevel(logging.ERROR)  # Notes on the simulated inputs would mean nothing to users.
        try:
            for job in _jobs(each):
                with suppress(RearrangeError):  # Not every method takes every input.
                    job()
        finally:
            log.setLevel(level)


def _jobs(model: Model) -> Iterator[Callable[[], object]]:
    yield partial(_analyse, model, "butterflies", 3)
    yield partial(_analyse, model, "bacteria", 2, origin=1, terminus=10**6)
    for (chromosomes, circular), kind, target in product(_SHAPES, PROBLEMS, TARGETS):
        with suppress(RearrangeError):
            made = _simulated(model, kind, chromosomes, circular)
            tree = made.tree if kind in ("labeling", "tree-scenario") else None
            problem = pose(made.genomes, model, tree, kind, target=target)
            for sampler in registry().taking(problem):
                if sampler.models is not None or (kind == "pairwise" and chromosomes == 1):
                    yield partial(_run, problem, sampler)
            limits: dict[str, Any] = {"max_time": _SECONDS, "effort": _EFFORT}
            if not problem.is_parsimony and problem.has_scenarios:
                yield partial(likelihood, made.genomes, model, tree=tree, seed=0, **limits)
            elif kind == "pairwise":
                yield partial(steps, problem, **limits)
                yield partial(_list_moves, problem)
                yield partial(steps, problem, listing=False, **limits)


def _simulated(model: Model, kind: str, chromosomes: int, circular: bool) -> Simulation:
    leaves = 2 if kind == "pairwise" else 3 if kind.startswith("median") else 6
    return simulate(
        model,
        leaves=leaves,
        blocks=_BLOCKS,
        chromosomes=chromosomes,
        circular=circular,
        operations=_OPERATIONS_PER_EDGE * (2 * leaves - 1),
        seed=0,
    )


def _analyse(model: Model, example: str, size: int, **focusing: Unpack[Focusing]) -> None:
    """Write a run folder for genomes with coordinates, one of which is fragmented if it can be."""
    first, *others = islice(bundled.example(example).genomes.items(), size)
    genomes = {first[0]: evolve(first[1], fragmented=not first[1].circular.any()), **dict(others)}
    problem = pose(genomes, model, problem="pairwise" if size == 2 else "median-scenario")
    with TemporaryDirectory() as folder:
        api.sample(problem, n=8, thin=4, seed=0, out=folder, max_time=5 * _SECONDS, **focusing)


def _list_moves(problem: Problem) -> None:
    """As the models that plugins derive from this one do."""
    model, source = problem.model, problem.pair[0]
    model.classify_each(source.partners[None], model.operations(source)[None])


def _run(problem: Problem, sampler: Sampler) -> None:
    """Draw, write and measure; then count."""
    samples = api.sample(problem, sampler=sampler, n=8, thin=4, seed=0, max_time=_SECONDS)
    samples[0].as_json()
    samples.to_pandas()
    if problem.is_parsimony:
        api.count(
            problem, sampler=sampler, method="estimate", seed=0, max_time=_SECONDS, effort=_EFFORT
        )
