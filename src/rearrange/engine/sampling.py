"""One run of a sampler, from choosing it to the last draw."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from attrs import define, evolve, field

from rearrange.engine.batches import ChainBatches, fill_independently
from rearrange.engine.choosing import Choice, can_draw, choose
from rearrange.engine.counting import Counter, can_count, has_one_solution
from rearrange.engine.mcmc.traces import feature_names
from rearrange.engine.progress import progress
from rearrange.engine.request import Request
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.workers import Workers
from rearrange.errors import Declined, OutOfTime
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Improved, Independent, Sampler
from rearrange.results.counts import NOT_INDEPENDENT, OUT_OF_TIME, UNCONVERGED, UNPROVED, Count
from rearrange.results.outcome import Outcome
from rearrange.results.stores import Store
from rearrange.statistics.accumulator import Accumulator

Watcher = Callable[[Draws, tuple[str, ...]], None]

_ROUGH, _SIDE_EFFORT = 0.1, 0.2
"""The relative standard error of the count that goes with a sample, and its share of effort."""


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
    resuming: bool = False
    """Whether what the store holds is the beginning of this run."""
    announce: Callable[[Outcome], None] | None = None
    """Called when the method is settled. It leaves only finished batches in the store."""
    watch: Watcher | None = None
    """Called with each batch once it is final, and the shortfalls so far. The last call has all."""
    measuring: Callable[[int | None], Accumulator] | None = None
    """Makes what measures the draws as they come, given the number of chains if there are any."""
    accumulator: Accumulator | None = field(init=False, default=None)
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
                self.resuming = False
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
            checkpoint = self.store.checkpoint if self.resuming and optimal else b""
            chains = ChainBatches(solutions, self.request, self.workers)
            chains.get_ready(checkpoint, partial(has_one_solution, self.problem), self.shown)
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

    def _fill(self, chains: ChainBatches | None, watch: Watcher | None) -> int:
        """Add the batches that the store lacks. Returns how many have been watched."""
        store, solutions, watched = self.store, self.choice.solutions, 0
        if self.measuring:
            self.accumulator = self.measuring(self.request.chains if chains else None)
        if chains:
            sizes = chains.fill(store, self.accumulator)
        else:
            assert isinstance(solutions, Independent)
            sizes = fill_independently(
                solutions, self.request, self.workers, store, self.accumulator
            )
        with progress("Drawing", self.request.n, self.shown) as advance, suppress(OutOfTime):
            advance(sum(store.sizes))
            for size in sizes:
                advance(size)
                while watch and watched < len(store.sizes) - 1:
                    watch(store.read(watched), self.outcome.shortfalls)
                    store.watched(watched)
                    watched += 1
        if not self.store.sizes:
            raise OutOfTime("The time limit passed before the first draw.")
        return watched

    def _conclude(self, chains: ChainBatches | None) -> None:
        drawn = sum(self.store.sizes)
        shortfalls = [*self.outcome.shortfalls, *[OUT_OF_TIME] * (drawn < self.request.n)]
        diagnostics = chains.diagnostics(drawn, feature_names(self.problem)) if chains else None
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


def count_beside(
    problem: Problem, seed: int, choice: Choice, workers: Workers, shown: bool
) -> Count | None:
    """The count that goes with a sample: from its sampler, or else from another method."""
    counter = Counter(problem, seed, _ROUGH, workers, shown)
    with suppress(Declined, OutOfTime), current().share(0.3).in_force():
        if can_count(choice.solutions):
            with evolve(current(), effort=current().effort * _SIDE_EFFORT).in_force():
                return counter.of(choice)
        count = counter.count()
        return count if count.score == choice.solutions.score else None
    return None
