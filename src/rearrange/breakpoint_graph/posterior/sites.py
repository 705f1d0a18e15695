"""The number of sites, and the blocks that hide them.

N sites in all are shared among the n visible blocks, and each of the C(N - 1, n - 1) ways is as
likely. Adding sites by Pólya's urn, or taking some away at random, keeps that so.
"""

import math
from functools import cached_property

import numpy as np
from attrs import frozen
from scipy.special import gammaln

from rearrange.arrays import Floats, Ints, Random
from rearrange.samplers.posterior.priors import MOST_SITES

_CELLS = 800


def resized(sizes: Ints, sites: int, renewed: float, rng: Random) -> Ints:
    """Sizes that sum to `sites`. The share `renewed` of the hidden sites that could stay do not."""
    hidden = int(sizes.sum()) - len(sizes)
    kept = int(min(hidden, sites - len(sizes)) * (1 - renewed))
    if kept < hidden:
        sizes = 1 + (rng.multivariate_hypergeometric(sizes - 1, kept) if kept else 0 * sizes)
    if added := sites - len(sizes) - kept:
        shares = rng.standard_gamma(sizes)
        sizes = sizes + rng.multinomial(added, shares / shares.sum())
    return sizes


def scaled(sizes: Ints, stride: float, rng: Random) -> int:
    """A number of sites with e^`stride` times as many hidden. That factor is the Hastings ratio."""
    return len(sizes) + int((sizes.sum() - len(sizes) + rng.random()) * math.exp(stride))


def log_hidings(sites: int, blocks: int) -> float:
    """The logarithm of the number of ways to share the sites among the blocks."""
    return math.lgamma(sites) - math.lgamma(blocks) - math.lgamma(sites - blocks + 1)


def log_prior(sites: int) -> float:
    """The logarithm of the prior of a number of sites."""
    return -math.log(sites * (math.log(MOST_SITES + 0.5) + np.euler_gamma))


@frozen(eq=False)
class SiteGrid:
    """Cells that cover every possible number of sites, for proposing one."""

    blocks: int

    @cached_property
    def bounds(self) -> Ints:
        """The first number in each cell, and one past the last."""
        hidden = np.geomspace(1, MOST_SITES - self.blocks + 2, _CELLS).round().astype(np.int64)
        return np.unique(hidden) - 1 + self.blocks

    @cached_property
    def _middles(self) -> Floats:
        return (self.bounds[:-1] + self.bounds[1:] - 1) / 2

    @cached_property
    def _log_masses(self) -> Floats:
        hidings = gammaln(self._middles) - gammaln(self._middles - self.blocks + 1)
        masses: Floats = hidings + np.log(np.diff(self.bounds) / self._middles)
        return masses

    def chances(self, power: float, linear: float) -> Floats:
        """By cell: nearly the posterior, if the weight of the history falls with this `power` of
        the sites, and the root has so many `linear` chromosomes, or else is one circle."""
        sites = self._middles
        logs = self._log_masses - power * np.log(sites + linear)
        logs += (1 - linear) * np.log(sites - max(linear - 1, 0) / 2)
        weights = np.exp(np.maximum(logs - logs.max(), -50))
        chances: Floats = weights / weights.sum()
        return chances

    def drawn(self, chances: Floats, rng: Random) -> int:
        """A number of sites."""
        cell = min(int(chances.cumsum().searchsorted(rng.random())), len(chances) - 1)
        low, high = self.bounds[cell : cell + 2].tolist()
        return int(low + rng.random() * (high - low))

    def log_chance(self, chances: Floats, sites: int) -> float:
        """How likely `drawn` gives this number."""
        cell = self.bounds.searchsorted(sites, "right") - 1
        return math.log(chances[cell] / (self.bounds[cell + 1] - self.bounds[cell]))
