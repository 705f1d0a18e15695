"""Gaps of the reference that break more often than their width explains.

Under random breakage, the breaks in a gap are a Poisson number whose mean follows its width. Two
things are allowed for. The ends of blocks are known only roughly, so the median width is added to
each. And a gap is seen as a breakpoint only because it broke, so the first break is no evidence:
the rate is fitted, and each gap judged, given at least one.
"""

import numpy as np
from attrs import evolve

from rearrange.arrays import Floats
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.table import Column, Table
from rearrange.statistics.breakpoints import Breakpoints

FALSE_DISCOVERIES = 0.05
"""The q value up to which a gap is called a hot spot."""


class Hotspots(Breakpoints):
    """The gaps that are broken again, the most surprising first."""

    name = "hotspots"

    def finished(self, problem: Problem, table: Table) -> Table:
        table = table.taken(np.flatnonzero(self.reference.gaps[table.estimates.codes].min(1) >= 0))
        breaks, widths = table.estimates.mean, self.reference.gap_widths[table.estimates.codes]
        if not (breaks > 1).any():
            return table.taken(np.zeros(0, int))
        expected, p = judged(np.maximum(breaks, 1), widths)
        details = {"width": widths} if self.reference.has_coordinates else {}
        details |= {"expected": expected, "p": p, "q": _adjusted(p)}
        table = evolve(table, details={name: Column.of(each) for name, each in details.items()})
        ranking = np.argsort(p, kind="stable")
        return table.taken(ranking[breaks[ranking] > 1])


def judged(breaks: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """For gaps that each broke: the breaks to expect, and the chance of as many as were seen."""
    from scipy.special import gammainc

    sizes = widths + (np.median(widths[widths > 0]) if widths.any() else 1)
    low, high = 0.0, breaks.sum() / sizes.sum()
    for _ in range(50):  # The likelihood is greatest where the expected breaks add up to the seen.
        rate = (low + high) / 2
        means = rate * sizes
        expected = means / -np.expm1(-means)
        low, high = (low, rate) if expected.sum() > breaks.sum() else (rate, high)
    return expected, np.minimum(1, gammainc(breaks, means) / -np.expm1(-means))


def _adjusted(p: Floats) -> Floats:
    """Benjamini and Hochberg's q values. scipy.stats has them, and takes a second to load."""
    ranking, q = np.argsort(-p), np.empty(len(p))
    q[ranking] = np.minimum.accumulate(p[ranking] * len(p) / np.arange(len(p), 0, -1))
    return q
