"""The one driver: it turns a prepared method into batches of draws, and judges them.

Nothing else tells independent draws from chains, warms chains up or decides that they have
converged. Callers iterate over `Driver.batches`, or let `Driver.pour` feed sinks.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from attrs import define, evolve, frozen

from rearrange import costs
from rearrange.arrays import Random
from rearrange.engine.choosing import Choice, can_draw, choose, improving
from rearrange.engine.counting import ROUGH, Counter
from rearrange.engine.independent import IndependentSource
from rearrange.engine.mcmc.source import ChainSource
from rearrange.engine.progress import progress
from rearrange.engine.request import Request
from rearrange.engine.seeds import Purpose, stream
from rearrange.engine.source import Batch, Digester, Digesters, Source
from rearrange.engine.workers import Workers
from rearrange.errors import InputError, OutOfTime
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Independent, Sampler, Solutions, thinned_draws
from rearrange.results.counts import NOT_INDEPENDENT, OUT_OF_TIME, UNCONVERGED, UNPROVED, UNSETTLED
from rearrange.results.outcome import Outcome
from rearrange.results.stores import InMemory, Store


@define
class Attempt:
    """A run at one score. A better score voids its batches, and another attempt follows."""

    choice: Choice
    source: Source
    outcome: Outcome
    """What is known before the first draw."""
    wanted: int
    resumed: bool
    """Whether it goes on from stored batches, which come first."""
    drawn: int = 0

    def judged(self) -> Outcome:
        """The outcome if the draws so far are all there will be."""
        diagnostics, repeatable = self.source.diagnostics(self.drawn), self.outcome.repeatable
        repeatable &= not self.source.hurried
        finished = self.drawn == self.wanted and repeatable
        shortfalls = [*self.outcome.shortfalls, *[OUT_OF_TIME] * (not finished)]
        shortfalls += [UNCONVERGED] * bool(diagnostics and not diagnostics.converged)
        return evolve(
            self.outcome,
            shortfalls=tuple(dict.fromkeys(shortfalls)),
            finished=finished,
            repeatable=repeatable,
            diagnostics=diagnostics,
        )


class Sink:
    """Where batches go."""

    def begin(self, attempt: Attempt) -> None:
        """An attempt has its first batch. Those of any earlier attempt are void."""

    def add(self, draws: Draws) -> None:
        """Take the next batch."""

    def digester(self) -> Digester:
        """What reduces a later batch to what this sink needs, so that a worker can do it."""
        return _whole

    def merge(self, digest: object, size: int) -> None:
        """Take the digest of the next batch."""
        assert isinstance(digest, Draws)
        self.add(digest)

    def end(self, outcome: Outcome) -> None:
        """The run is over."""


def _whole(draws: Draws, first: int) -> Draws:
    return draws


@frozen
class Driver:
    """Draws for one request, under the current budget."""

    problem: Problem
    request: Request
    workers: Workers
    shown: bool = False
    """Whether progress bars are drawn."""
    batch_seconds: float = costs.BATCH
    """The nominal work in a batch."""

    def chosen(self, samplers: Sequence[Sampler]) -> Choice:
        """The first of the samplers that can take the problem, prepared."""
        rng = stream(self.request.seed, Purpose.PREPARE)
        choice = choose(self.problem, samplers, current(), rng, can_draw)
        if self.request.steers_a_chain and not isinstance(choice.solutions, Chain):
            logging.getLogger("rearrange").warning(
                "The sampler '%s' runs no chain, so chains, burn-in and thinning do not apply.",
                choice.sampler.name,
            )
        return choice

    def batches(
        self,
        choice: Choice,
        counted: bool = False,
        stored: Store | None = None,
        digesters: Digesters | None = None,
    ) -> Iterator[tuple[Attempt, Batch]]:
        """Each batch with its attempt, until the request is met or the time limit passes.

        With `counted`, the outcome has a count. `stored` holds the beginning of this very run.
        """
        return improving(choice, partial(self._attempted, counted, stored, digesters))

    def pour(
        self, choice: Choice, sinks: Sequence[Sink], counted: bool, stored: Store | None = None
    ) -> tuple[Choice, Outcome]:
        """Feed every batch to the sinks. Gives the method as it ended, and the outcome."""
        batches = self.batches(choice, counted, stored, lambda: [s.digester() for s in sinks])
        for attempt, batch in batches:
            for position, sink in enumerate(sinks):
                if attempt.drawn == batch.size:
                    sink.begin(attempt)
                if batch.draws is None:
                    sink.merge(batch.digests[position], batch.size)
                else:
                    sink.add(batch.draws)
        outcome = attempt.judged()
        for sink in sinks:
            sink.end(outcome)
        return attempt.choice, outcome

    def _attempted(
        self, counted: bool, stored: Store | None, digesters: Digesters | None, choice: Choice
    ) -> Iterator[tuple[Attempt, Batch]]:
        stored = InMemory() if stored is None or choice.restarts else stored
        counter = Counter(self.problem, self.request.seed, ROUGH, self.workers, self.shown)
        count = counter.beside(choice) if counted else None
        source = self._source(choice.solutions, stored.checkpoint)
        outcome = evolve(self._promised(choice, source), count=count)
        attempt = Attempt(choice, source, outcome, self.request.n, resumed=bool(stored.sizes))
        if attempt.resumed and not outcome.repeatable:
            raise InputError("The time limit is too short to prepare this run as it was prepared.")
        with progress("Drawing", self.request.n, self.shown) as advance, suppress(OutOfTime):
            for batch in source.batches(stored, digesters):
                attempt.drawn += batch.size
                advance(batch.size)
                yield attempt, batch
        if not attempt.drawn:
            raise OutOfTime("The time limit passed before the first draw.")

    def _source(self, solutions: Solutions, checkpoint: bytes) -> Source:
        if isinstance(solutions, Independent):
            return IndependentSource(solutions, self.request, self.workers, self.batch_seconds)
        assert isinstance(solutions, Chain)
        source = ChainSource(
            self.problem, solutions, self.request, self.workers, self.batch_seconds
        )
        source.start(checkpoint, self.shown)
        return source

    def _promised(self, choice: Choice, source: Source) -> Outcome:
        sampler, solutions, is_chain = choice.sampler, choice.solutions, source.chains is not None
        hurried, named = choice.hurried or source.hurried, self.request.sampler != "auto"
        lacking = {
            UNPROVED: self.problem.is_parsimony and solutions.lower_bound < solutions.score,
            NOT_INDEPENDENT: is_chain and named and sampler.guarantee == "exact",
            UNSETTLED: bool(solutions.doubts),
            UNCONVERGED: source.doubtful,
            OUT_OF_TIME: hurried,
        }
        return Outcome(
            sampler.name,
            "exact"
            if not is_chain
            else "particles"
            if sampler.guarantee == "particles"
            else "chain",
            int(solutions.score),
            int(solutions.lower_bound),
            (*solutions.remarks, *solutions.doubts),
            tuple(shortfall for shortfall, applies in lacking.items() if applies),
            repeatable=not hurried,
            restarts=choice.restarts,
            marginals=solutions.marginals(),
        )


def unjudged_draws(
    solutions: Solutions, n: int, rng: Random, burn_in: int, thin: int, seconds: float = math.inf
) -> Draws:
    """Draws without warm-up or diagnostics, for the many small runs inside another method.

    One chain makes them, with `burn_in` and `thin` in sweeps. They are fewer than `n`, though at
    least one, if the nominal `seconds` do not pay for all.
    """
    if isinstance(solutions, Independent):
        return solutions.draw(int(max(1, min(n, seconds / solutions.cost))), rng)
    assert isinstance(solutions, Chain)
    n = int(max(1, min(n, seconds / (solutions.cost * solutions.sweep * thin))))
    steps = [sweeps * solutions.sweep for sweeps in (burn_in, *[thin] * (n - 1))]
    return thinned_draws(solutions, solutions.start(0, rng), steps, rng)[1]
