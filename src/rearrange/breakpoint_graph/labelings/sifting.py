"""The genomes between two under a model that allows only some of those that another model allows.

Rejection leaves the draws uniform. If the r-th genome to pass is the n-th drawn, (r - 1) / (n - 1)
is an unbiased estimate of the share that pass, and it is never 0.
"""

import math
from collections.abc import Callable

import numpy as np

from rearrange.arrays import Bools, Ints, Random
from rearrange.breakpoint_graph.labelings.rules import Between
from rearrange.errors import Declined
from rearrange.interfaces.budget import current

_PASSES, _TRIAL, _FEWEST_IN_TRIAL = 48, 2000, 5
_BATCH_ENTRIES = 1_000_000


class Sifted(Between):
    """Those of a wider set that pass a test, which takes a stack of rows."""

    def __init__(self, wider: Between, passes: Callable[[Ints], Bools], seconds: float) -> None:
        """Drawing and testing one row takes so many nominal `seconds`."""
        self._wider, self._passes, self.score = wider, passes, wider.score
        # A fixed seed makes the costs, and what is declined, a function of the two genomes.
        self._share = 0.05
        _, drawn = self._sifted(_FEWEST_IN_TRIAL, np.random.default_rng(0), _TRIAL)
        self._share = _FEWEST_IN_TRIAL / drawn
        self.estimate_cost = (wider.estimate_cost or 0) + seconds * _PASSES / self._share

    def estimate(self, effort: int, rng: Random) -> float:
        _, drawn = self._sifted(effort * _PASSES, rng)
        return self._wider.estimate(effort, rng) + math.log((effort * _PASSES - 1) / (drawn - 1))

    def rows(self, n: int, rng: Random) -> Ints:
        return self._sifted(n, rng)[0]

    def _sifted(self, n: int, rng: Random, most: float = math.inf) -> tuple[Ints, int]:
        """The first `n` rows to pass, and how many were drawn up to the last of them."""
        kept, drawn, batch = [], 0, 32
        while True:
            current().check()
            rows = self._wider.rows(batch, rng)
            passed = np.flatnonzero(self._passes(rows))[:n]
            kept.append(rows[passed])
            if len(passed) == n:
                return np.concatenate(kept), drawn + int(passed[-1]) + 1
            n, drawn = n - len(passed), drawn + batch
            if drawn > most:
                raise Declined("too few of the genomes between two are allowed.")
            batch = int(min(32 + 1.2 * n / self._share, _BATCH_ENTRIES // rows.shape[1] + 1))
