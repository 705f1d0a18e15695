"""Stream batches of draws into the tables of all statistics."""

import copy
import logging
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from attrs import evolve

from rearrange import clock, costs
from rearrange.discovery.registry import registry
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws, concatenated
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Marginals
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import status_of
from rearrange.statistics.focus import Focus
from rearrange.statistics.karyotypes import OfChromosomes
from rearrange.statistics.moments import Moments
from rearrange.statistics.stream import Measured, Stream
from rearrange.statistics.tables import SURVEYED, Statistics

_SLICE_CELLS, _SLICE_DRAWS, _ENOUGH_DRAWS = 2**21, 4096, 200
_GRACE_SECONDS = 0.5
"""The last batch arrives just as the time limit passes, and should still be measured."""

Measurer = Callable[[Draws, int], list[Measured]]


def installed(from_the_core: bool = True) -> list[Statistic]:
    """The statistics of the core, unless they are not wanted, and then those of the plugins."""
    found, taken = [], set(SURVEYED)
    for offer in sorted(registry().statistics, key=lambda offer: offer.plugin.name != "core"):
        if offer.part.name in taken:
            _warn(f"A second statistic '{offer.part.name}', of {offer.plugin}, is left out.")
        elif from_the_core or offer.plugin.name != "core":
            found.append(offer.part)
        taken.add(offer.part.name)
    return found


def is_late() -> bool:
    """Whether the time limit is so far past that nothing more is measured."""
    return clock.now() > current().deadline + _GRACE_SECONDS


def for_a_summary(problem: Problem, focus: Focus, draws: int, chains: int | None) -> "Accumulator":
    """What measures no more than a summary shows, and quickly."""
    left_out = () if problem.model.whole_chromosomes else OfChromosomes
    offered = [each for each in installed() if each.in_summary and not isinstance(each, left_out)]
    seconds = costs.SUMMARY_BUDGET * max(1, draws / 1000)
    return Accumulator(problem, chains, focus=focus, offered=offered, seconds=seconds)


def slice_size(problem: Problem, draws: Draws, seconds: float) -> int:
    """How many such draws take little memory and time together, given the `seconds` for one."""
    cells = draws.nbytes // (4 * len(draws) or 1) + problem.has_scenarios * len(problem.blocks)
    by_time = costs.SLICE / seconds if seconds else math.inf
    return max(1, int(min(_SLICE_DRAWS, _SLICE_CELLS / max(cells, 1), by_time)))


class Accumulator:
    """Measures draws as they come, and keeps no more than a slice of them.

    With `chains`, draw `i` comes from chain `i % chains`. The statistics are those `offered`, or
    else the installed ones, and `names` limits them. Each may spend the nominal `seconds`, times
    the effort, and sees no further draws after that.
    """

    def __init__(
        self,
        problem: Problem,
        chains: int | None = None,
        *,
        focus: Focus | None = None,
        names: Collection[str] | None = None,
        offered: Iterable[Statistic] | None = None,
        seconds: float = costs.STATISTIC_BUDGET,
    ) -> None:
        self._problem, self.draws, self._hurried = problem, 0, False
        self._streams: dict[str, Stream] = {}
        self._from_chains = bool(chains)
        self._waiting: list[Draws] = []
        reference = (focus or Focus.usual(problem)).layout(problem)
        for statistic in map(copy.copy, installed() if offered is None else offered):
            statistic.reference = reference
            if (names is None or statistic.name in names) and statistic.applies(problem):
                stream = Stream(statistic, Moments(chains), seconds * current().effort)
                self._streams[statistic.name] = stream

    def add(self, draws: Draws) -> None:
        """Take one more batch. The tiny ones of a slow chain wait until they fill a slice."""
        going = [each.statistic for each in self._streams.values() if not each.stopped]
        seconds = sum(each.cost(self._problem, draws) for each in going)
        size = slice_size(self._problem, draws, seconds)
        self._waiting.append(draws)
        if not self._from_chains or 2 * sum(map(len, self._waiting)) >= min(size, _ENOUGH_DRAWS):
            self._measure_waiting(size)

    def _measure_waiting(self, size: int = _SLICE_DRAWS) -> None:
        """Once the time limit is well past, draws are only counted."""
        draws, self._waiting = concatenated(self._waiting), []
        for begin in range(0, len(draws), size):
            part = draws[begin : begin + size]
            late = self.draws > 0 and is_late()
            self._hurried |= late
            for stream in self._streams.values():
                stream.stopped |= late
                with _guarded(stream):
                    stream.add(self._problem, part)
            self.draws += len(part)

    def measurer(self) -> Measurer:
        """What measures a later batch of independent draws, given the number of its first draw.

        It has no state that changes, so any worker can use it. `merge` takes its results.
        """
        fixed = copy.copy(self)
        fixed._streams = {
            name: evolve(each, moments=copy.copy(each.moments), keys={})
            for name, each in self._streams.items()
        }
        return fixed._measured

    def _measured(self, draws: Draws, first: int) -> list[Measured]:
        part = copy.copy(self)
        skipped = first - self.draws
        part._streams = {name: each.blank(skipped) for name, each in self._streams.items()}
        part.draws, part._waiting = first, []
        part.add(draws)
        streams = part._streams.values()
        return [
            Measured(each.moments, [*each.keys], each.stopped, each.failure, part._hurried)
            for each in streams
        ]

    def merge(self, measured: list[Measured], draws: int) -> None:
        """Take what the measurer gave for the next `draws` draws."""
        for stream, part in zip(self._streams.values(), measured, strict=True):
            stream.merge(part)
            self._hurried |= part.hurried
        self.draws += draws

    def statistics(self, marginals: Marginals | None = None, converged: bool = True) -> Statistics:
        """The tables that have a row. `marginals` replace the estimates that they know."""
        if self._waiting:
            self._measure_waiting()
        tables, partial, status = {}, defaultdict(list), status_of(self._from_chains, converged)
        for name, stream in self._streams.items():
            seen = stream.moments.draws
            if seen and not stream.failure:
                with _guarded(stream):
                    table = stream.table(self._problem, marginals, status)
                    if table or stream.statistic.may_be_empty:
                        tables[name] = table
                    is_exact = marginals and table.estimates.exact.all()
                    if table and seen < self.draws and not is_exact:
                        partial[f"Measured on the first {seen:,} draws"].append(name)
            elif self.draws and not stream.failure:
                partial["Too costly without more --effort"].append(name)
        notes = [stream.failure for stream in self._streams.values() if stream.failure]
        notes += [f"{how}: {', '.join(names).replace('_', ' ')}." for how, names in partial.items()]
        return Statistics(tables, tuple(notes), self._hurried)


@contextmanager
def _guarded(stream: Stream) -> Iterator[None]:
    """A plugin's statistic must not cost the user the run."""
    try:
        yield
    except Exception as error:
        stream.stopped = True
        stream.failure = (
            f"The statistic '{stream.statistic.name}' failed and is left out: {error!r}."
        )
        _warn(stream.failure)


def _warn(text: str) -> None:
    logging.getLogger("rearrange").warning("%s", text)
