"""One run of a sampler, from choosing it to the last draw."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from attrs import define, evolve, field

from rearrange.budget import current
from rearrange.choosing import Choice, can_draw, choose
from rearrange.counts import NOT_INDEPENDENT, OUT_OF_TIME, UNCONVERGED, UNPROVED, Count
from rearrange.draws import Draws
from rearrange.errors import Declined, OutOfTime
from rearrange.problem import Problem
from rearrange.running.chains import BATCH_BYTES, BATCH_SECONDS, Chains
from rearrange.running.counting import Counter, can_count
from rearrange.running.features import feature_names
from rearrange.running.outcome import Outcome
from rearrange.running.progress import progress
from rearrange.running.request import Request
from rearrange.running.seeds import Purpose, stream
from rearrange.running.stores import Store
from rearrange.running.workers import Workers
from rearrange.sampler import Chain, Improved, Independent, Sampler

Watcher = Callable[[Draws, tuple[str, ...]], None]

_ROUGH = 0.1
"""The relative standard error of the count that goes with a sample."""


@define
class Run:
    """Fills a store with draws, under the current budget."""

    problem: Problem
    request: Request
    store: Store
    workers: Workers
    shown: bool = False
    counted: bool = False
    """Whether to count the solutions too."""
    announce: Callable[[Outcome], None] | None = None
    """Called when the method is settled. It leaves in the store the batches that need no drawing."""
    watch: Watcher | None = None
    """Called with each batch once it is final, and the shortfalls so far. The last call has all."""
    choice: Choice = field(init=False)
    outcome: Outcome = field(init=False)

    def perform(self, samplers: list[Sampler]) -> None:
        """Draw with the first of the samplers that can take the problem."""
        rng = stream(self.request.seed, Purpose.PREPARE)
        self.choice = choose(self.problem, samplers, current(), rng, can_draw)
        if self.request.steers_a_chain and not isinstance(self.choice.solutions, Chain):
            logging.getLogger("rearrange").warning(
                "The sampler '%s' runs no chain, so chains, burn-in and thinning do not apply.",
                self.choice.sampler.name,
            )
        while True:
            try:
                return self._draw()
            except Improved as better:
                self.choice = evolve(self.choice, solutions=better.solutions)
                if not self.announce:
                    self.store.clear()

    def _draw(self) -> None:
        sampler, solutions = self.choice.sampler, self.choice.solutions
        optimal = solutions.lower_bound >= solutions.score
        count = None
        if self.counted:
            seed = self.request.seed
            count = count_beside(self.problem, seed, self.choice, self.workers, self.shown)
        chains = None
        if isinstance(solutions, Chain):
            chains = Chains(solutions, self.request, self.workers, self.shown)
        hurried = self.choice.hurried or bool(chains and chains.hurried)
        named = self.request.sampler != "auto"
        self.outcome = Outcome(
            sampler.name,
            "exact" if not chains else "particles" if sampler.guarantee == "particles" else "chain",
            int(solutions.score),
            int(solutions.lower_bound),
            solutions.remarks,
            (UNPROVED,) * (not optimal)
            + (NOT_INDEPENDENT,) * bool(chains and named and sampler.guarantee == "exact")
            + (UNCONVERGED,) * bool(chains and chains.doubtful)
            + (OUT_OF_TIME,) * hurried,
            repeatable=not hurried,
            count=count,
            marginals=solutions.marginals(),
        )
        if self.announce:
            self.announce(self.outcome)
        # A better score would void the draws so far, so without a proof none is final yet.
        watched = self._fill(chains, self.watch if optimal else None)
        self._conclude(chains)
        if self.watch:
            for number in range(watched, len(self.store.sizes)):
                self.watch(self.store.read(number), self.outcome.shortfalls)

    def _fill(self, chains: Chains | None, watch: Watcher | None) -> int:
        """Add the batches that the store lacks. Returns how many have been watched."""
        stored, watched = len(self.store.sizes), 0
        batches = islice(chains.batches(), stored, None) if chains else self._independent(stored)
        with progress("Drawing", self.request.n, self.shown) as advance, suppress(OutOfTime):
            advance(sum(self.store.sizes))
            for draws in batches:
                while watch and watched < len(self.store.sizes):
                    watch(self.store.read(watched), self.outcome.shortfalls)
                    watched += 1
                self.store.add(draws)
                advance(len(draws))
        if not self.store.sizes:
            raise OutOfTime("The time limit passed before the first draw.")
        return watched

    def _independent(self, stored: int) -> Iterator[Draws]:
        """The batches from number `stored` on. The first is small, and shows how large a draw is."""
        solutions, n, seed = self.choice.solutions, self.request.n, self.request.seed
        assert isinstance(solutions, Independent)
        by_time = max(1, int(BATCH_SECONDS / solutions.cost))
        first = _batch(solutions, min(n, by_time, 32), seed, 0)
        size = max(1, min(by_time, BATCH_BYTES * len(first) // first.nbytes))
        begins = range(len(first), n, size)
        tasks = (
            (min(size, n - begins[number - 1]), seed, number)
            for number in range(max(1, stored), len(begins) + 1)
        )
        yield from chain([first][stored:], self.workers.map(_batch, solutions, tasks))

    def _conclude(self, chains: Chains | None) -> None:
        drawn = sum(self.store.sizes)
        shortfalls = [*self.outcome.shortfalls, *[OUT_OF_TIME] * (drawn < self.request.n)]
        diagnostics = chains and chains.diagnostics(drawn, feature_names(self.problem))
        if diagnostics and not diagnostics.converged:
            shortfalls.append(UNCONVERGED)
        repeatable = self.outcome.repeatable and not (chains and chains.hurried)
        self.outcome = evolve(
            self.outcome,
            shortfalls=tuple(dict.fromkeys(shortfalls + [OUT_OF_TIME] * (not repeatable))),
            finished=drawn == self.request.n and repeatable,
            repeatable=repeatable,
            diagnostics=diagnostics,
        )


def _batch(solutions: Independent, n: int, seed: int, number: int) -> Draws:
    return solutions.draw(n, stream(seed, Purpose.DRAW, number))


def count_beside(
    problem: Problem, seed: int, choice: Choice, workers: Workers, shown: bool
) -> Count | None:
    """The count that goes with a sample: from its sampler, or else from another method."""
    counter = Counter(problem, seed, _ROUGH, workers, shown)
    with suppress(Declined, OutOfTime), current().share(0.3).in_force():
        if can_count(choice.solutions):
            return counter.of(choice)
        count = counter.count()
        return count if count.score == choice.solutions.score else None
    return None
