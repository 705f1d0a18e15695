"""Stream batches of draws into the tables of all statistics."""

import copy
import logging
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np
from attrs import define, evolve, field, frozen

from rearrange import clock
from rearrange.discovery.registry import registry
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Marginals
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Column, Key, Table
from rearrange.statistics.focus import Focus
from rearrange.statistics.moments import Moments

_WORK_SECONDS = 60.0
_DRAW_SECONDS = 0.5
"""The most for one draw, since Ctrl-C and the time limit wait for it."""
_SLICE_SECONDS, _SLICE_CELLS, _SLICE_DRAWS = 0.2, 2**19, 4096
_GRACE_SECONDS = 0.5
"""The last batch arrives just as the time limit passes, and should still be measured."""


@frozen(eq=False, repr=False)
class Statistics(Mapping[str, Table]):
    """The table of each statistic, by name."""

    _tables: dict[str, Table]
    notes: tuple[str, ...] = ()
    """Which statistics saw fewer than all draws, or failed."""
    hurried: bool = False
    """Whether the time limit kept draws from being measured."""

    def __getitem__(self, name: str) -> Table:
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<Statistics: {', '.join(self)}>"


class Measured(NamedTuple):
    """What one statistic found in one batch."""

    moments: Moments
    keys: list[Key]
    stopped: bool
    failure: str
    hurried: bool


Measurer = Callable[[Draws, int], list[Measured]]


@define
class _Stream:
    """One statistic on one run."""

    statistic: Statistic
    moments: Moments
    work_left: float
    keys: dict[Key, int] = field(factory=dict)
    spent: float = 0.0
    stopped: bool = False
    failure: str = ""

    def add(self, problem: Problem, draws: Draws) -> None:
        cost = self.statistic.cost(problem, draws)
        if self.stopped or cost > min(self.work_left, _DRAW_SECONDS * current().effort):
            self.stopped = True
            return
        if cost * len(draws) > self.work_left:
            draws, self.stopped = draws[: int(self.work_left / cost)], True
        self.work_left -= cost * len(draws)
        self.spent += cost * len(draws)
        keys, values = self.statistic.measure(problem, draws)
        if not isinstance(keys, np.ndarray):
            keys = np.array([self._code(key) for key in keys], np.int64)
        if (values := np.asarray(values)).shape != (len(draws), len(keys)):
            raise ValueError(f"{len(draws)} draws and {len(keys)} keys have {values.shape} values")
        self.moments.add(keys, values)

    def blank(self, skipped: int) -> Self:
        """A stream for the draws that come `skipped` after these, if each costs as these did."""
        left = self.work_left - skipped * self.spent / max(1, self.moments.draws)
        return type(self)(self.statistic, Moments(), left, stopped=self.stopped)

    def merge(self, other: Measured) -> None:
        if not self.stopped:
            codes = np.array(list(map(self._code, other.keys))) if other.keys else None
            self.moments.merge(other.moments, codes)
            self.stopped, self.failure = other.stopped, other.failure

    def _code(self, key: Key) -> int:
        if not isinstance(key, tuple) or len(key) != len(self.statistic.columns):
            raise ValueError(f"the key {key!r} is not a tuple with a part for each column")
        return self.keys.setdefault(key, len(self.keys))

    def table(self, problem: Problem, marginals: Marginals | None) -> Table:
        statistic, moments = self.statistic, self.moments
        estimates = statistic.completed(problem, moments.estimates(), marginals)
        columns = [Column(words, estimates.codes) for words in zip(*self.keys, strict=True)]
        described = columns or statistic.describe(problem, estimates.codes)
        named = zip(statistic.columns, described, strict=bool(len(estimates.codes)))
        known = {heading: column for heading, column in named if column is not None}
        return Table(statistic.name, known, estimates, moments.draws, moments.degrees)


class Accumulator:
    """Measures draws as they come, and keeps none.

    With `chains`, draw `i` comes from chain `i % chains`. `names` limits the statistics. Each may
    spend the nominal `seconds`, times the effort, and sees no further draws after that.
    """

    def __init__(
        self,
        problem: Problem,
        chains: int | None = None,
        *,
        focus: Focus | None = None,
        names: Collection[str] | None = None,
        seconds: float = _WORK_SECONDS,
    ) -> None:
        self._problem, self.draws, self._hurried = problem, 0, False
        self._streams: dict[str, _Stream] = {}
        reference = (focus or Focus.usual(problem)).layout(problem)
        for offer in sorted(registry().statistics, key=lambda offer: offer.plugin.name != "core"):
            statistic = copy.copy(offer.part)
            statistic.reference = reference
            if statistic.name in self._streams:
                _warn(f"A second statistic '{statistic.name}', of {offer.plugin}, is left out.")
            elif (names is None or statistic.name in names) and statistic.applies(problem):
                stream = _Stream(statistic, Moments(chains), seconds * current().effort)
                self._streams[statistic.name] = stream

    def add(self, draws: Draws) -> None:
        """Measure one more batch. Once the time limit is well past, draws are only counted."""
        size = self._slice_size(draws)
        for begin in range(0, len(draws), size):
            part = draws[begin : begin + size]
            late = self.draws + begin > 0 and clock.now() > current().deadline + _GRACE_SECONDS
            self._hurried |= late
            for name, stream in self._streams.items():
                stream.stopped |= late
                try:
                    stream.add(self._problem, part)
                except Exception as error:  # A plugin's statistic must not cost the user the run.
                    stream.stopped = True
                    stream.failure = f"The statistic '{name}' failed and is left out: {error!r}."
                    _warn(stream.failure)
        self.draws += len(draws)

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
        part.draws = first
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

    def _slice_size(self, draws: Draws) -> int:
        problem = self._problem
        cells = draws.nbytes // (4 * len(draws)) + problem.has_scenarios * len(problem.blocks)
        going = [stream for stream in self._streams.values() if not stream.stopped]
        cost = sum(stream.statistic.cost(problem, draws) for stream in going)
        by_time = _SLICE_SECONDS / cost if cost else math.inf
        return max(1, int(min(_SLICE_DRAWS, _SLICE_CELLS / max(cells, 1), by_time)))

    def statistics(self, marginals: Marginals | None = None) -> Statistics:
        """The tables that have a row. `marginals` replace the estimates that they know."""
        tables, notes = {}, []
        partial: dict[int, list[str]] = {}
        for name, stream in self._streams.items():
            seen = stream.moments.draws
            if stream.failure:
                notes.append(stream.failure)
            elif not seen:
                partial.setdefault(0, []).append(name)
            elif table := stream.table(self._problem, marginals):
                tables[name] = table
                if seen < self.draws and not (marginals and table.estimates.exact.all()):
                    partial.setdefault(seen, []).append(name)
        for seen, names in partial.items():
            how = (
                f"Measured on the first {seen:,} draws"
                if seen
                else "Too costly without more --effort"
            )
            notes.append(f"{how}: {', '.join(name.replace('_', ' ') for name in names)}.")
        return Statistics(tables, tuple(notes) if self.draws else (), self._hurried)


def _warn(text: str) -> None:
    logging.getLogger("rearrange").warning("%s", text)
