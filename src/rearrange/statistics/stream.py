"""One statistic on one run: its sums so far, the work that it has left, and at last its table."""

from typing import NamedTuple, Self

import numpy as np
from attrs import define, field

from rearrange import costs
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Marginals
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import NOT_CONVERGED, Column, Estimates, Key, Table
from rearrange.statistics.moments import Moments
from rearrange.statistics.root import with_root_noted

MOST_UNCONVERGED_SUPPORT = 0.99


class Measured(NamedTuple):
    """What one statistic found in one batch."""

    moments: Moments
    keys: list[Key]
    stopped: bool
    failure: str
    hurried: bool


@define
class Stream:
    """One statistic on one run."""

    statistic: Statistic
    moments: Moments
    work_left: float
    keys: dict[Key, int] = field(factory=dict)
    spent: float = 0.0
    stopped: bool = False
    failure: str = ""

    def add(self, problem: Problem, draws: Draws) -> None:
        """Measure as many of these draws as the work that is left allows."""
        cost = self.statistic.cost(problem, draws)
        if self.stopped or cost > min(self.work_left, costs.LONGEST_MEASUREMENT * current().effort):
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
        """Take what a `blank` of this stream found."""
        if not self.stopped:
            codes = np.array(list(map(self._code, other.keys))) if other.keys else None
            self.moments.merge(other.moments, codes)
            self.stopped, self.failure = other.stopped, other.failure

    def _code(self, key: Key) -> int:
        if not isinstance(key, tuple) or len(key) != len(self.statistic.columns):
            raise ValueError(f"the key {key!r} is not a tuple with a part for each column")
        return self.keys.setdefault(key, len(self.keys))

    def table(self, problem: Problem, marginals: Marginals | None, status: str) -> Table:
        """What the draws so far say."""
        statistic, moments = self.statistic, self.moments
        estimates = statistic.completed(problem, moments.estimates(), marginals)
        if status == NOT_CONVERGED and (marginals or not estimates.exact.all()):
            estimates = _doubted(estimates, statistic.is_support)
        columns = [Column(words, estimates.codes) for words in zip(*self.keys, strict=True)]
        described = columns or statistic.describe(problem, estimates.codes)
        named = zip(statistic.columns, described, strict=bool(len(estimates.codes)))
        known = {heading: column for heading, column in named if column is not None}
        table = Table(statistic.name, known, estimates, moments.draws, moments.degrees, status)
        return with_root_noted(problem, statistic.finished(problem, table))


def _doubted(estimates: Estimates, is_support: bool) -> Estimates:
    """Draws that have not converged may all miss the same thing, so agreement proves nothing."""
    return estimates._replace(
        mean=np.minimum(estimates.mean, MOST_UNCONVERGED_SUPPORT if is_support else np.inf),
        error=np.where(estimates.error > 0, estimates.error, np.nan),
        exact=np.zeros_like(estimates.exact),
    )
