"""Means, spreads and Monte Carlo errors of a stream, in memory that does not grow with its length.

Sums of squares are merged by the update of Chan, Golub and LeVeque. For chains, the error comes
from batch means: each chain is cut into 8 to 16 stretches, which are joined in pairs whenever they
run out, and the means of long stretches are nearly independent.
"""

from typing import Self

import numpy as np

from rearrange.arrays import Array, Bools, Floats, Ints
from rearrange.interfaces.table import Estimates, spread

_CELLS, _MOST_LANES = 64, 4
_DISAGREEMENT = 4
"""Chains that agree exceed this ratio between two estimates of the variance 0.7% of the time."""


def merged(first: Ints, second: Ints) -> Ints:
    """The ascending union of two arrays. It is quick if they are nearly sorted."""
    both: Ints = np.sort(np.concatenate([first, second]), kind="stable")
    is_new: Bools = np.diff(both, prepend=both[:1] - 1) != 0
    return both[is_new]


class Moments:
    """Takes draws in order. With `chains`, draw `i` comes from chain `i % chains`."""

    def __init__(self, chains: int | None = None) -> None:
        self.draws = 0
        self._codes: Ints = np.zeros(0, np.int64)
        self._state: Floats = np.zeros((4, 0))
        self._stretches = _Stretches(chains) if chains else None

    def add(self, codes: Ints, values: Array) -> None:
        """Take a row for each further draw, with a column for each of the distinct `codes`."""
        places = self._places(codes)
        floats: Array = values.astype(np.float32 if values.itemsize == 1 else np.float64)
        sums = floats.sum(axis=0, dtype=np.float64)
        if values.itemsize == 1:  # Small whole numbers lose nothing by the short formula.
            within = np.einsum("dk,dk->k", floats, floats) - sums**2 / len(values)
        else:
            centred = floats - sums / len(values)
            within = np.einsum("dk,dk->k", centred, centred)
        parts = np.array([sums, within, values.min(axis=0), values.max(axis=0)], np.float64)
        if self._stretches:
            self._stretches.add(self.draws, places, floats)
        self._include(places, parts, len(values))

    def merge(self, other: Self, codes: Ints | None = None) -> None:
        """Take further independent draws. `codes` translates the other's codes into these."""
        if other.draws:
            places = self._places(other._codes if codes is None else codes[other._codes])
            self._include(places, other._state, other.draws)

    def _include(self, places: Ints, parts: Floats, draws: int) -> None:
        new = spread(parts, places, len(self._codes))
        if self.draws:
            total, squares, low, high = self._state
            weight = self.draws * draws / (self.draws + draws)
            between = weight * (total / self.draws - new[0] / draws) ** 2
            new[:2] += total, squares + between
            new[2:] = np.minimum(low, new[2]), np.maximum(high, new[3])
        self._state = new
        self.draws += draws

    def _places(self, codes: Ints) -> Ints:
        if len(known := merged(self._codes, codes)) > len(self._codes):
            old = np.searchsorted(known, self._codes)
            self._codes, self._state = known, spread(self._state, old, len(known))
            if self._stretches:
                self._stretches.sums = spread(self._stretches.sums, old, len(known))
        return np.searchsorted(self._codes, codes)

    @property
    def degrees(self) -> int:
        """The degrees of freedom of the errors, for Student's t."""
        cells = np.count_nonzero(self._stretches.sizes) if self._stretches else self.draws
        return int(cells) - 1

    def estimates(self) -> Estimates:
        """What the draws so far say. One draw has no error."""
        total, squares, low, high = self._state
        varies = low < high
        mean = np.where(varies, total / self.draws, low)
        squares = np.where(varies, squares, 0)
        variance = squares / (self.draws * (self.draws - 1) or np.nan)
        if self._stretches and self.degrees:
            variance = np.maximum(variance, varies * self._stretches.variance(mean))
        sd, exact = np.sqrt(squares / self.draws), np.zeros(len(mean), bool)
        return Estimates(self._codes, mean, sd, np.sqrt(variance), low, high, exact)


class _Stretches:
    """Sums by stretch and lane. A lane is a chain, or several where the chains are many."""

    def __init__(self, chains: int) -> None:
        self._chains, self._lanes, self._length = chains, min(chains, _MOST_LANES), 1
        self.sizes = np.zeros((16 if self._lanes > 2 else _CELLS // 2, self._lanes))
        self.sums: Floats = np.zeros((*self.sizes.shape, 0), np.float32)

    def add(self, first: int, places: Ints, values: Floats) -> None:
        self.sums = self.sums.astype(np.result_type(self.sums, values), copy=False)
        rounds, chain = np.divmod(first + np.arange(len(values)), self._chains)
        while rounds[-1] >= self._length * len(self.sizes):
            self._length *= 2
            for array in (self.sums, self.sizes):
                array[: len(array) // 2] = array[::2] + array[1::2]
                array[len(array) // 2 :] = 0
        cells = rounds // self._length * self._lanes + chain % self._lanes
        for cell in np.flatnonzero(np.bincount(cells)):
            stretch, lane = divmod(cell, self._lanes)
            self.sums[stretch, lane, places] += values[cells == cell].sum(axis=0)
            self.sizes[stretch, lane] += np.count_nonzero(cells == cell)

    def variance(self, mean: Floats) -> Floats:
        """The variance of the mean. Where whole chains disagree, it comes from them."""
        sums = self.sums.reshape(self.sizes.size, len(mean))
        by_stretch = _variance_of_mean(sums, self.sizes.ravel(), mean)
        if np.count_nonzero(self.sizes[0]) < 2:
            return by_stretch
        by_lane = _variance_of_mean(self.sums.sum(axis=0), self.sizes.sum(axis=0), mean)
        return np.where(by_lane > _DISAGREEMENT * by_stretch, by_lane, by_stretch)


def _variance_of_mean(sums: Floats, sizes: Floats, mean: Floats) -> Floats:
    used = np.flatnonzero(sizes)
    squares = np.zeros(len(mean))
    for cell in used:
        squares += (sums[cell] - sizes[cell] * mean) ** 2 / sizes[cell]
    return squares / ((len(used) - 1) * float(sizes.sum()))


def counted(rows: Ints, codes: Ints, draws: int) -> tuple[Ints, Ints]:
    """The codes that occur, and how often in each draw. Codes are small and not negative."""
    seen = np.bincount(codes.ravel()) > 0
    width = int(seen.sum())
    cells = rows * width + (np.cumsum(seen) - 1)[codes]
    return np.flatnonzero(seen), np.bincount(cells.ravel(), None, draws * width).reshape(draws, -1)
