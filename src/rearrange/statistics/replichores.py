"""Where inversions lie between the origin and the terminus of replication.

An inversion stays within one replichore, or has a breakpoint in each and so turns the origin or the
terminus. Darling, Miklós and Ragan call it symmetric if both are equally far from the origin. Here
symmetry is a number: twice the share of the segment that is on the shorter side of the point that
it turns. Were inversions to fall anywhere, it would be uniform between 0 and 1.

Distances are those in the genome as it stands when the inversion happens.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Array, Floats, Ints
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.table import Column
from rearrange.statistics.moments import counted
from rearrange.statistics.reversals import OfReversals, reversals
from rearrange.statistics.strips import edges

CENTRES = ("origin", "terminus", "neither")
SYMMETRY_BINS, DISTANCE_BINS = 10, 40


class Inversions(NamedTuple):
    """Arrays by draw and step."""

    centre: Ints
    """A position in `CENTRES`; -1 unless it is an inversion of a circle with both points."""
    nearer: Floats
    """The distance from the origin to one breakpoint, along its replichore."""
    farther: Floats
    symmetry: Floats
    """0 within a replichore."""


@lru_cache(maxsize=1)
def inversions(problem: Problem, draws: Draws, reference: Layout) -> Inversions:
    """Locate every inversion of a batch."""
    from rearrange.statistics.segments import Point, locate_inversions

    assert reference.replication is not None
    found, points = reversals(problem, draws, reference), []
    for place, offset in map(reference.carrier, reference.replication):
        strip = int(np.searchsorted(found.bounds, place, side="right")) - 1
        points.append(Point(strip, reference.weights[found.bounds[strip] : place].sum() + offset))
    positions = np.full((*found.blocks.shape, 4), np.nan)
    for edge in edges(problem, draws, reference, found.bounds):
        locate_inversions(edge, found.blocks, points[0], points[1], positions)
    first, second, terminus, length = np.moveaxis(positions, 2, 0)
    across = (first < terminus) & (terminus < second)
    turns_origin = second - first >= length / 2
    arms = np.where(turns_origin, [first, length - second], [terminus - first, second - terminus])
    with np.errstate(invalid="ignore", divide="ignore"):
        symmetry = np.where(across, 2 * arms.min(axis=0) / arms.sum(axis=0), 0)
    nearer, farther = np.sort([np.where(x <= terminus, x, length - x) for x in (first, second)], 0)
    centre = np.select([np.isnan(length + terminus), ~across, turns_origin], [-1, 2, 0], 1)
    return Inversions(centre, nearer, farther, symmetry)


def _bins(shares: Floats, count: int) -> Ints:
    return np.array(np.minimum(shares * count + 1e-9, count - 1), np.int64)


class _OfInversions(OfReversals):
    def applies(self, problem: Problem) -> bool:
        return problem.has_scenarios and self.reference.replication is not None

    def _located(self, problem: Problem, draws: Draws) -> tuple[Ints, Inversions]:
        """The draw of each inversion that has a place, and that place."""
        found = inversions(problem, draws, self.reference)
        where = np.nonzero(found.centre >= 0)
        return where[0], Inversions._make(part[where] for part in found)


class InversionSymmetry(_OfInversions):
    """How many inversions of a history turn each point, in each range of symmetry."""

    name = "inversion_symmetry"
    columns = ("around", "from_symmetry", "below_symmetry")

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        rows, found = self._located(problem, draws)
        codes = found.centre * SYMMETRY_BINS + _bins(found.symmetry, SYMMETRY_BINS)
        return counted(rows, codes, len(draws))

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        centres, bins = np.divmod(codes, SYMMETRY_BINS)
        return [
            Column(CENTRES, centres),
            *(Column.of((bins + up) / SYMMETRY_BINS) for up in (0, 1)),
        ]


class InversionDistances(_OfInversions):
    """How many inversions of a history have their two breakpoints at each distance from the origin.

    A distance is the middle of a fortieth of the reference.
    """

    name = "inversion_distances"
    columns = ("around", "nearer", "farther")

    def measure(self, problem: Problem, draws: Draws) -> tuple[Ints, Array]:
        rows, found = self._located(problem, draws)
        total = self.reference.weights.sum()
        nearer, farther = (_bins(each / total, DISTANCE_BINS) for each in found[1:3])
        codes = (found.centre * DISTANCE_BINS + nearer) * DISTANCE_BINS + farther
        return counted(rows, codes, len(draws))

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column]:
        centres, *bins = np.unravel_index(codes, (len(CENTRES), DISTANCE_BINS, DISTANCE_BINS))
        width = self.reference.weights.sum() / DISTANCE_BINS
        return [Column(CENTRES, centres), *(Column.of((each + 0.5) * width) for each in bins)]
