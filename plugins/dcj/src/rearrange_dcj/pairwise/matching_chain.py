"""Miklós and Tannier's chain on the matchings of joining with cutting paths.

A step picks a path from each side. If they are matched to each other it proposes to part them.
Otherwise it proposes to match them, and to match the paths that they leave, if there are two. The
Metropolis rule makes a matching as likely as its weight, so a uniform scenario inside the matching
is uniform overall. A step takes constant time, and the chain is known to mix rapidly.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rearrange.breakpoint_graph import log_interleaved_scenarios
from rearrange.kernels import below, kernel
from rearrange.plugin import Chain, Draws, Floats, Ints, Random, log_mean
from rearrange_dcj import costs
from rearrange_dcj.pairwise.even_paths import UNMATCHED, MatchingProblem
from rearrange_dcj.pairwise.scenarios import draw_scenarios
from rearrange_dcj.pairwise.weight_estimate import MeanField, mean_field, weigh_matchings

_LEAST_OFFERS = 20_000
"""Small problems average several matchings in one estimate, as a call costs more than they do."""


class _Weights(NamedTuple):
    gains: Floats
    row_classes: Ints
    column_classes: Ints


def dispersed_matching(pair: MatchingProblem, number: int, rng: Random) -> Ints:
    """A start for chain `number`: no path matched, or as many as can be, or half of that."""
    rows, columns = len(pair.rows), len(pair.columns)
    size = min(rows, columns) * (0, 2, 1, 2)[number % 4] // 2
    matching = np.full(rows, UNMATCHED, np.int32)
    matching[rng.permutation(rows)[:size]] = rng.permutation(columns)[:size]
    return matching


class MatchingChain(Chain[Ints]):
    """The state is a matching. Its scenario is drawn when the state is collected."""

    cost = costs.CHAIN_STEP

    def __init__(self, pair: MatchingProblem) -> None:
        self._pair = pair
        rows, columns = pair.paths.rows, pair.paths.columns
        fewer = min(rows.size, columns.size)
        self.score = pair.components.distance
        self.unique = self.score <= 1
        # A path is offered its own mate, and so can part from it, once in `fewer` offers. The
        # number of unmatched paths, about the root of that, is therefore the slowest to change.
        self.sweep = max(1, (rows.size + columns.size) * math.isqrt(fewer))
        offers = (fewer + 1) * (max(len(rows.counts), len(columns.counts)) + 8)
        self._repeats = math.ceil(_LEAST_OFFERS / offers)
        self.estimate_cost = costs.OFFER * offers * self._repeats

    def start(self, number: int, rng: Random) -> Ints:
        return dispersed_matching(self._pair, number, rng)

    def advance(self, state: Ints, steps: int, rng: Random) -> Ints:
        if len(self._pair.columns):
            _advance(self._weights, state, steps, rng)
        return state

    def observe(self, state: Ints) -> Ints:
        return state.copy()

    def collect(self, observations: Ints, rng: Random) -> Draws:
        return Draws.of_pair(draw_scenarios(self._pair, observations, rng))

    def estimate(self, effort: int, rng: Random) -> float:
        logs = np.zeros(effort * self._repeats)
        if len(self._pair.columns):
            taken = np.empty((len(logs), len(self._fit.choosers)), np.int32)
            weigh_matchings(self._fit, logs, taken, rng)
        return self._log_separate + log_mean(logs)

    @cached_property
    def _weights(self) -> _Weights:
        paths = self._pair.paths
        return _Weights(paths.gains, paths.rows.classes, paths.columns.classes)

    @cached_property
    def _fit(self) -> MeanField:
        return mean_field(self._pair.paths)

    @cached_property
    def _log_separate(self) -> float:
        return log_interleaved_scenarios(self._pair.components.distances)


@kernel
def _advance(weights: _Weights, column_of: Ints, steps: int, rng: Random) -> None:
    gains, row_classes, column_classes = weights
    row_of = np.full(len(column_classes), UNMATCHED, np.int32)
    for row, column in enumerate(column_of):
        if column != UNMATCHED:
            row_of[column] = row
    for _ in range(steps):
        row, column = below(len(column_of), rng), below(len(row_of), rng)
        left_column, left_row = column_of[row], row_of[column]
        old, new = 1.0, gains[row_classes[row], column_classes[column]]
        if left_column == column:
            if rng.random() * new < 1:
                column_of[row] = row_of[column] = UNMATCHED
            continue
        if left_column != UNMATCHED:
            old *= gains[row_classes[row], column_classes[left_column]]
        if left_row != UNMATCHED:
            old *= gains[row_classes[left_row], column_classes[column]]
            if left_column != UNMATCHED:
                new *= gains[row_classes[left_row], column_classes[left_column]]
        if rng.random() * old < new:
            column_of[row], row_of[column] = column, row
            if left_row != UNMATCHED:
                column_of[left_row] = left_column
            if left_column != UNMATCHED:
                row_of[left_column] = left_row
