"""Flag the samplers of one model that are stuck, not uniform, or at odds with the others.

Half of `FALSE_ALARM` goes to the tests of uniformity, and half to the differences of means, each
split among its tests by Bonferroni's rule. A difference is judged by the larger of the two spreads,
which keeps a rare event in a short run from looking like a bias.

When two samplers disagree, the one with less support is flagged. A sampler's support is the number
of exact samplers that agree with it, then the number of chains, then its priority for `auto`. If
these are all equal, both are flagged.
"""

import math
from collections.abc import Sequence
from itertools import combinations

from attrs import evolve

from rearrange.commands.comparison.evidence import Moment, Trial
from rearrange.commands.comparison.rows import FALSE_ALARM, Row
from rearrange.results.counts import UNSOUND, Count
from rearrange.testing.uniformity import uniformity

_CHAIN_MARGIN = 1.3
"""A chain's error rests on an estimate of its ESS, so it is widened by this factor."""

_INTERVAL_MARGIN = 4
"""Counts disagree if they are this many times further apart than their 95% intervals allow."""


def judged(trials: Sequence[Trial], known: tuple[int, int] | None) -> list[Row]:
    """The finished rows. `known` is a score and the exact number of solutions that have it."""
    rows = [_alone(trial, known, FALSE_ALARM / 2 / len(trials)) for trial in trials]
    ran = [number for number, row in enumerate(rows) if row.score is not None]
    pairs = list(combinations(ran, 2))
    quarrels = {}
    for one, other in pairs:
        if about := _quarrel(trials[one], trials[other], FALSE_ALARM / 2 / len(pairs)):
            quarrels[one, other] = quarrels[other, one] = about
    sound = [number for number in ran if not rows[number].flags]
    support = {
        number: _support(trials[number], [rows[k] for k in sound if (number, k) not in quarrels])
        for number in ran
    }
    for number in ran:
        rivals = [k for k in sound if (number, k) in quarrels and support[k] >= support[number]]
        if rivals:
            rival = max(rivals, key=support.__getitem__)
            flag = f"disagrees with {rows[rival].sampler} on {quarrels[number, rival]}"
            rows[number] = evolve(rows[number], flags=(*rows[number].flags, flag))
    return [evolve(row, status="flagged", reason=None) if row.flags else row for row in rows]


def _alone(trial: Trial, known: tuple[int, int] | None, level: float) -> Row:
    """A row with the flags that need no other sampler."""
    row, flags = trial.row, []
    solutions = known[1] if known and known[0] == row.score else None
    if trial.still and solutions == 1:
        row = evolve(
            row, status="ok", reason=None, ess=float(row.draws or 0), rhat=row.rhat and 1.0
        )
    elif trial.still and (solutions or row.status == "unconverged"):
        flags.append("stuck: a chain never moved" if row.rhat else "stuck: all draws are the same")
        row = evolve(row, ess=0.0)
    if trial.dependent:
        flags.append("its draws are not independent")
    # A chain's rare repeats would count for much among very many solutions.
    tested = sum(trial.frequencies)
    if solutions and tested and solutions <= (10 * tested if row.rhat else tested**2 / 2):
        row = evolve(row, uniformity=uniformity(trial.frequencies, solutions))
        if row.uniformity is not None and row.uniformity < level and not trial.still:
            flags.append("its draws are not uniform")
    return evolve(row, flags=tuple(flags))


def _support(trial: Trial, agreeing: Sequence[Row]) -> tuple[int, int, float]:
    exact = sum(row.guarantee == "exact" for row in agreeing)
    chains = sum(row.status == "ok" for row in agreeing) - exact
    return exact, chains, trial.rank


def _quarrel(one: Trial, other: Trial, level: float) -> str | None:
    """What two samplers disagree on, if anything."""
    a, b = one.row, other.row
    assert a.score is not None and b.score is not None
    if min(a.score, b.score) < max(a.lower_bound or 0, b.lower_bound or 0):
        return "the score"
    if a.score != b.score:
        return None
    if a.count and b.count and _counts_differ(a.count, b.count):
        return "the count"
    if a.status != "ok" or b.status != "ok" or not (a.optimal and b.optimal):
        return None
    names = list(dict.fromkeys([*one.means, *other.means]))
    differing = [name for name in names if _p_value(one, other, name) < level / len(names)]
    return differing[0].split(", hash")[0] if differing else None


def _counts_differ(one: Count, other: Count) -> bool:
    if one.exact and other.exact:
        return one.count != other.count
    if not (one.optimal and other.optimal) or UNSOUND in one.shortfalls + other.shortfalls:
        return False
    reaches = [(high - low) / 2 for low, high in (c.log10_interval or (0, 0) for c in (one, other))]
    return abs(one.log10 - other.log10) > _INTERVAL_MARGIN * math.hypot(*reaches) + 0.01


def _moment(trial: Trial, name: str) -> Moment:
    """A statistic that no draw had is 0 in all of them."""
    found = trial.means.get(name) or Moment(0.0, 0.0, trial.least_worth)
    return found._replace(worth=found.worth / _CHAIN_MARGIN**2) if trial.row.rhat else found


def _p_value(one: Trial, other: Trial, name: str) -> float:
    """Student's test that a statistic has the same mean under two samplers."""
    from scipy.special import stdtr

    a, b = _moment(one, name), _moment(other, name)
    worths = a.worth, b.worth
    if math.isclose(a.mean, b.mean) or min(worths) < 2:
        return 1.0
    # Two values, each without spread, differ as much as two values can.
    spread = max(a.sd, b.sd) or abs(a.mean - b.mean) / 2
    error = spread * math.sqrt(1 / worths[0] + 1 / worths[1])
    return float(2 * stdtr(min(worths) - 1, -abs(a.mean - b.mean) / error))
