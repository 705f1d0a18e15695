"""The optimal next operations of a pair, and the share of all scenarios that begins with each."""

import json
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from functools import cached_property
from typing import Unpack

from attrs import evolve, frozen

from rearrange.arrays import Ints
from rearrange.commands.api import Posing, posed
from rearrange.engine.counting import exact_count
from rearrange.engine.workers import Workers, running
from rearrange.errors import Declined, InputError, OutOfTime
from rearrange.formats.jsonlines import JsonLines
from rearrange.genomes.genome import Genome
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.results.counts import NO_SHARES, NOT_LISTED, OUT_OF_TIME
from rearrange.results.solution import Operation

_CHUNK = 2**14


@frozen(eq=False, repr=False)
class Steps:
    """The operations that bring the first genome one step closer to the second."""

    problem: Problem
    distance: int
    steps: int
    """How many there are."""
    _listed: Ints | None
    scenarios: Sequence[int] | None = None
    """How many optimal scenarios begin with each operation, if that was asked for."""
    shortfalls: tuple[str, ...] = ()

    @cached_property
    def shares(self) -> list[Fraction] | None:
        """The share of all optimal scenarios that begins with each operation."""
        total = sum(self.scenarios or ())
        return None if self.scenarios is None else [Fraction(n, total) for n in self.scenarios]

    @cached_property
    def operations(self) -> list[Operation]:
        """The operations, if they were listed."""
        return list(self)

    def texts(self) -> Iterator[bytes]:
        """The JSON of each operation."""
        writer = JsonLines(self.problem)
        for begin in range(0, self.steps if self._listed is not None else 0, _CHUNK):
            assert self._listed is not None
            yield from writer.operations(Draws.of_pair(self._listed[begin : begin + _CHUNK, None]))

    def __iter__(self) -> Iterator[Operation]:
        kinds = self.problem.model.kinds
        return (Operation.from_json(json.loads(text), kinds) for text in self.texts())

    def __len__(self) -> int:
        return self.steps

    def __repr__(self) -> str:
        return f"<Steps: {self.steps:,} of {self.problem.model.name} at distance {self.distance}>"


def steps(
    genomes: Mapping[str, Genome] | Problem,
    model: str | Model | None = None,
    *,
    listing: bool = True,
    shares: bool = False,
    max_time: float | None = None,
    effort: float = 1.0,
    jobs: int = 1,
    executor: Executor | None = None,
    **posing: Unpack[Posing],
) -> Steps:
    """Count the optimal next operations of a pair, and list them unless `listing` is false.

    With `shares`, also count exactly the scenarios that begin with each.
    """
    with running(max_time, effort, jobs, executor) as workers:
        if not isinstance(genomes, Problem):
            posing.setdefault("problem", "pairwise")
        problem = posed(genomes, model, posing)
        if problem.kind != "pairwise":
            raise InputError("Steps are those of a pair of genomes.")
        rules, distance = problem.model, int(problem.model.distance(*problem.pair))
        if not (listing or shares):
            return Steps(problem, distance, int(rules.count_steps(*problem.pair)), None)
        try:
            listed = rules.steps(*problem.pair)
        except Declined:
            number = int(rules.count_steps(*problem.pair))
            return Steps(problem, distance, number, None, None, (NOT_LISTED,))
        result = Steps(problem, distance, len(listed), listed)
        return _with_shares(result, listed, workers) if shares else result


def _with_shares(result: Steps, listed: Ints, workers: Workers) -> Steps:
    try:
        counts = list(workers.map(_after, result.problem, ((step,) for step in listed)))
    except Declined:
        return evolve(result, shortfalls=(NO_SHARES,))
    except OutOfTime:
        return evolve(result, shortfalls=(OUT_OF_TIME,))
    return evolve(result, scenarios=counts)


def _after(problem: Problem, step: Ints) -> int:
    source, target = problem.pair
    return exact_count(problem.edge(source.rejoined(*step.tolist()), target))
