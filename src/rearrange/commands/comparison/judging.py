"""Judge the samplers of one model: flagged, passed, or tested too weakly to tell.

Half of `FALSE_ALARM` goes to the tests of uniformity, and half to the comparisons of means, each
split among its tests by Bonferroni's rule.

When two samplers disagree, the one with less support is flagged. A sampler's support is the number
of exact samplers that agree with it, then the number of chains, then its priority for `auto`. If
these are all equal, both are flagged.
"""

import math
from collections.abc import Sequence
from itertools import combinations

from attrs import evolve

from rearrange.commands.comparison.evidence import Trial
from rearrange.commands.comparison.rows import FALSE_ALARM, Row
from rearrange.results.counts import UNSETTLED, UNSOUND, Count
from rearrange.testing.agreement import Agreement, agreement
from rearrange.testing.uniformity import detectable_bias, uniformity
from rearrange.testing.verdicts import TOLERANCE

_INTERVAL_MARGIN = 4
"""Counts disagree if they are this many times further apart than their 95% intervals allow."""

_FEW_SOLUTIONS = 1_000
"""Up to so many, only the test of uniformity can pass a sampler, since it sees any bias."""


def judged(trials: Sequence[Trial]) -> list[Row]:
    """The finished rows."""
    counts = _known_counts(trials)
    level = FALSE_ALARM / 2 / len(trials)
    rows = [_alone(trial, counts.get(trial.row.score), level) for trial in trials]
    ran = [number for number, row in enumerate(rows) if row.setup_seconds is not None]
    pairs, found = list(combinations(ran, 2)), {}
    for one, other in pairs:
        compared = _compared(trials[one], trials[other], FALSE_ALARM / 2 / len(pairs))
        found[one, other] = found[other, one] = compared
    sound = [number for number in ran if not rows[number].flags]
    rivals = {n: [k for k in sound if k != n and found[n, k].differing] for n in ran}
    support = {n: _support(trials[n], [rows[k] for k in sound if k not in rivals[n]]) for n in ran}
    for number in ran:
        row = rows[number]
        if stronger := [k for k in rivals[number] if support[k] >= support[number]]:
            rival = max(stronger, key=support.__getitem__)
            flag = f"disagrees with {rows[rival].method} on {found[number, rival].differing}"
            row = evolve(row, flags=(*row.flags, flag))
        agreeing = [found[number, k] for k in sound if k != number and k not in rivals[number]]
        is_few = counts.get(row.score, math.inf) <= _FEW_SOLUTIONS
        rows[number] = _verdict(row, [each.detectable for each in agreeing], is_few)
    return rows


def _known_counts(trials: Sequence[Trial]) -> dict[int | None, int]:
    """How many solutions have the optimal score, by the most trusted exact count."""
    counts = (trial.row.count for trial in sorted(trials, key=lambda trial: trial.rank))
    return {c.score: c.count for c in counts if c and c.count is not None and c.optimal}


def _alone(trial: Trial, solutions: int | None, level: float) -> Row:
    """A row with the findings that need no other sampler."""
    row, flags = trial.row, []
    if trial.still and solutions == 1:
        return evolve(row, status="ok", ess=row.draws, rhat=row.rhat and 1.0, detectable_bias=1.0)
    if trial.still and (solutions or row.status == "unconverged"):
        flags.append("stuck: a chain never moved" if row.rhat else "stuck: all draws are the same")
        row = evolve(row, ess=0.0)
    if trial.dependent:
        flags.append("its draws are not independent")
    # A chain's rare repeats would count for much among very many solutions.
    tested = sum(trial.frequencies)
    if solutions and tested and solutions <= (10 * tested if row.rhat else tested**2 / 2):
        p, bias = (
            uniformity(trial.frequencies, solutions),
            detectable_bias(tested, solutions, level),
        )
        row = evolve(row, uniformity=p, detectable_bias=bias)
        flags += ["its draws are not uniform"] * (p < level and not trial.still)
    return evolve(row, flags=tuple(flags))


def _verdict(row: Row, by_others: list[float], few_solutions: bool) -> Row:
    """`by_others` is the bias that each sampler that agrees with it could have shown."""
    if row.flags:
        return evolve(row, status="flagged", reason=None, detectable_bias=None)
    if row.status != "ok":
        return row
    bias = min([row.detectable_bias or math.inf, *(() if few_solutions else by_others)])
    row = evolve(row, detectable_bias=bias if math.isfinite(bias) else None)
    if bias <= TOLERANCE:
        return evolve(row, reason=None)
    reason = "It made too few draws to show a bias. A larger --seconds gives more."
    if not few_solutions and math.isinf(bias):
        reason = "Solutions do not recur, and no other sampler has enough sound draws to compare."
    return evolve(row, status="inconclusive", reason=reason)


def _support(trial: Trial, agreeing: Sequence[Row]) -> tuple[int, int, float]:
    exact = sum(row.guarantee == "exact" for row in agreeing)
    chains = sum(row.status == "ok" for row in agreeing) - exact
    return exact, chains, trial.rank


def _compared(one: Trial, other: Trial, level: float) -> Agreement:
    a, b = one.row, other.row
    if a.score is not None and b.score is not None:
        if min(a.score, b.score) < max(a.lower_bound or 0, b.lower_bound or 0):
            return Agreement("the score", math.inf)
        if a.score == b.score and a.count and b.count and _counts_differ(a.count, b.count):
            return Agreement("the count", math.inf)
        if not (a.optimal and b.optimal):
            return Agreement(None, math.inf)
    if one.summary and other.summary and a.status == b.status == "ok":
        return agreement(one.summary, other.summary, level)
    return Agreement(None, math.inf)


def _counts_differ(one: Count, other: Count) -> bool:
    if one.exact and other.exact:
        return one.count != other.count
    for a, b in ((one, other), (other, one)):
        if a.count is not None and a.optimal and (b.at_least or 0) > a.count:
            return True
    if not (one.optimal and other.optimal) or {UNSOUND, UNSETTLED} & {
        *one.shortfalls,
        *other.shortfalls,
    }:
        return False
    reaches = [(high - low) / 2 for low, high in (c.log10_interval or (0, 0) for c in (one, other))]
    return abs(one.log10 - other.log10) > _INTERVAL_MARGIN * math.hypot(*reaches) + 0.01
