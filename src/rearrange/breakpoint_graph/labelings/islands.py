"""Islands that differ at so many sites that a switch between them would hardly ever apply.

Each is weighed by annealed importance sampling, and those of no weight are dropped. If several are
left, a chain jumps now and then to a stored draw from an island, which it picks by those weights.
That is as right as the weights are, so their error is reported.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Floats, Ints, Random, log_mean
from rearrange.breakpoint_graph.labelings.library import Moves, codes_of
from rearrange.breakpoint_graph.labelings.space import LabelingSpace
from rearrange.interfaces.budget import current

_FAR = 16
"""The sites at which an island always differs from all draws of the others."""
_HOME_DRAWS, _AWAY_DRAWS, _STORED_DRAWS, _SWEEPS = 100, 12, 400, 5
_MOST_ISLANDS = 6
_NEGLIGIBLE, _ESTIMATES, _MOST_ERROR = 0.002, 6, 0.05


class Island(NamedTuple):
    """A labeling on it, and the sites that tell it from the islands before it."""

    labeling: Ints
    sites: Ints


class Islands:
    """Those that hold the candidates, which all have the best score."""

    def __init__(
        self, space: LabelingSpace, moves: Moves, candidates: list[Ints], rng: Random
    ) -> None:
        self._space, self._moves = space, moves
        self._sites = np.unique(moves.rows[:, 0].astype(np.int64) * space.width + moves.rows[:, 1])
        self.islands = [Island(candidates[0], self._sites)]
        self.starts = [candidates[0]]
        """Labelings that short walks do not lead between, for chains to start from."""
        self.shares: Floats = np.ones(1)
        self._stored: list[Ints] = []
        self.doubts: tuple[str, ...] = ()
        reached = np.unique(self._codes(candidates[0], _HOME_DRAWS, rng))
        for candidate in candidates[1:]:
            if np.isin(codes_of(self._sites, candidate.ravel()[self._sites]), reached).all():
                continue
            codes, counts = np.unique(self._codes(candidate, _AWAY_DRAWS, rng), return_counts=True)
            foreign = np.setdiff1d(codes[counts == _AWAY_DRAWS], reached) >> 32
            if len(foreign) >= _FAR and len(self.islands) < _MOST_ISLANDS:
                self.islands.append(Island(candidate, foreign))
                reached = np.union1d(reached, self._codes(candidate, _HOME_DRAWS, rng))
            elif len(foreign) and len(self.islands) == 1:
                self.starts.append(candidate)

    def _walked(self, labeling: Ints, draws: int, weighed: bool, rng: Random) -> Ints:
        """The partners at the sites that vary, in some draws of a walk."""
        labeling, rows = labeling.copy(), []
        for _ in range(draws):
            self._space.walk(
                labeling, self._moves, _SWEEPS, rng, weighed=weighed, stops_if_better=False
            )
            rows.append(labeling.ravel()[self._sites])
        return np.array(rows)

    def _codes(self, labeling: Ints, draws: int, rng: Random) -> Ints:
        return codes_of(self._sites, self._walked(labeling, draws, False, rng))

    def weigh(self, log_estimate: Callable[[Ints, int], float], rng: Random) -> None:
        """Keep those that matter, given an estimator for a labeling's island at some effort."""
        if len(self.islands) == 1:
            return
        others = [island.sites for island in self.islands[1:]]
        are_alternatives = all(np.isin(sites, others[0]).any() for sites in others)
        until, effort, took = self._space.seconds + current().effort * costs.ISLANDS_BUDGET, 1, 0.0
        while effort == 1 or (len(self.islands) > 1 and self._space.seconds + 2 * took < until):
            began, turns = self._space.seconds, range(_ESTIMATES)
            logs = np.array(
                [[log_estimate(i.labeling, effort) for _ in turns] for i in self.islands]
            )
            effort, took = 2 * effort, self._space.seconds - began
            kept = logs.max(axis=1) >= np.median(logs, axis=1).max() + math.log(_NEGLIGIBLE)
            logs, self.islands = logs[kept], [self.islands[i] for i in np.flatnonzero(kept)]
        self.shares, error = _shares(logs)
        self.starts = [island.labeling for island in self.islands]
        if len(self.islands) > 1:
            self._stored = [self._walked(each, _STORED_DRAWS, True, rng) for each in self.starts]
        if error > _MOST_ERROR:
            self.doubts += (
                f"The solutions form {len(self.islands)} groups far apart, whose shares are known "
                f"only to within {2 * error:.2f}. Try --effort 5.",
            )
        if not are_alternatives:
            self.doubts += (
                "The solutions form groups far apart in several parts of the genome, and not all "
                "their combinations were weighed. Try the tree without its longest branches.",
            )

    def jump(self, labeling: Ints, rng: Random) -> None:
        """Replace the labeling by a stored draw."""
        stored = self._stored[rng.choice(len(self.shares), p=self.shares)]
        labeling.ravel()[self._sites] = stored[rng.integers(len(stored))]


def _shares(logs: Floats) -> tuple[Floats, float]:
    """From a row of estimates for each island: their shares, and the greatest standard error."""
    means = np.array([log_mean(row) for row in logs])
    shares: Floats = np.exp(means - np.logaddexp.reduce(means))
    variances = np.exp(logs - means[:, None]).var(axis=1, ddof=1) / logs.shape[1]
    slopes = np.diag(shares) - np.outer(shares, shares)
    return shares, float(np.sqrt(slopes**2 @ variances).max())
