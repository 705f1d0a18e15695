"""Test whether two samples have the same distribution, where solutions are too many to recur.

Each statistic gets Student's test, with the level split by Bonferroni's rule. A difference is
judged by the larger of the two spreads, which keeps a rare event in a short run from looking like
a bias. Only a bias that moves one of the statistics can be seen.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from attrs import frozen

from rearrange.engine.mcmc.traces import trace_names, trace_statistics
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.statistics.accumulator import Accumulator
from rearrange.testing.uniformity import POWER, as_factor

_LABELS = {"branches": "length of {}", "kinds": "kind {}", "reuse": "{}", "reversals": "{}"}
_STATISTIC_SECONDS = 0.3

_CHAIN_MARGIN = 1.3
"""A chain's error rests on an estimate of its ESS, so it is widened by this factor."""


class Mean(NamedTuple):
    """A statistic over the draws of one sampler."""

    mean: float
    sd: float
    error: float | None
    """The Monte Carlo standard error of the mean, if the draws are enough to tell."""


class _Moment(NamedTuple):
    mean: float
    sd: float
    ess: float


@frozen(eq=False)
class Summary:
    """A sample, reduced to the means by which it is compared."""

    shown: Mapping[str, Mean]
    """The statistics that mean something to a reader."""
    _tested: Mapping[str, _Moment]
    """Those, the adjacencies' support, and hashes of the whole solution."""
    ess: float
    """That of the statistic that saw the fewest draws."""

    def moment(self, name: str) -> _Moment:
        """A statistic that no draw had is 0 in all of them."""
        return self._tested.get(name) or _Moment(0.0, 0.0, self.ess)

    @property
    def names(self) -> list[str]:
        """The statistics that are tested."""
        return list(self._tested)


def summarised(problem: Problem, draws: Draws, chains: int | None, efficiency: float) -> Summary:
    """Summarise draws, each of which is worth `efficiency` independent ones."""
    worth = efficiency / (_CHAIN_MARGIN**2 if chains else 1)
    names = [*_LABELS, "adjacencies"]
    accumulator = Accumulator(problem, chains, names=names, seconds=_STATISTIC_SECONDS)
    accumulator.add(draws)
    shown, tested = {}, {}
    for name, table in accumulator.statistics().items():
        for key, each in table.items():
            if name in _LABELS:
                label = _LABELS[name].format(key[0])
                error = each.mc_error if math.isfinite(each.mc_error) else None
                if name != "branches" or problem.ancestors or each.sd:
                    shown[label] = Mean(each.mean, each.sd, error)
            else:
                label = f"the support of {key[1]}-{key[2]} in {key[0]}"
            tested[label] = _Moment(each.mean, each.sd, worth * table.draws)
    for name, values in zip(
        [*trace_names(problem), *draws.parameters], trace_statistics(draws).T, strict=True
    ):
        tested.setdefault(name, _Moment(values.mean(), values.std(), worth * len(draws)))
    return Summary(shown, tested, min(each.ess for each in tested.values()))


class Agreement(NamedTuple):
    """The outcome of comparing two samples."""

    differing: str | None
    """The first statistic whose means differ."""
    detectable: float
    """The least bias that would show, if it acts on one of the statistics."""


def agreement(one: Summary, other: Summary, level: float) -> Agreement:
    """Compare two samples, with a false alarm in `level` of the cases."""
    from scipy.special import ndtri, stdtrit

    names = list(dict.fromkeys([*one.names, *other.names]))
    tail = level / len(names) / 2
    differing = (name for name in names if _tail(one.moment(name), other.moment(name)) < tail)
    critical = -stdtrit(max(1, min(one.ess, other.ess) - 1), tail)
    shift = (critical + ndtri(POWER)) * math.sqrt(1 / one.ess + 1 / other.ess)
    return Agreement(next(differing, "").split(", hash")[0] or None, as_factor(float(shift)))


def _tail(a: _Moment, b: _Moment) -> float:
    """The one-sided p-value of the difference of two means."""
    from scipy.special import stdtr

    if math.isclose(a.mean, b.mean) or min(a.ess, b.ess) < 2:
        return 0.5
    # Two values, each without spread, differ as much as two values can.
    spread = max(a.sd, b.sd) or abs(a.mean - b.mean) / 2
    error = spread * math.sqrt(1 / a.ess + 1 / b.ess)
    return float(stdtr(min(a.ess, b.ess) - 1, -abs(a.mean - b.mean) / error))
