"""Reduce a sampler's draws to the numbers by which it is measured and judged."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import evolve, field, frozen

from rearrange.arrays import Floats
from rearrange.commands.comparison.rows import Mean, Row
from rearrange.commands.comparison.timing import Timed
from rearrange.engine.mcmc.diagnostics import FEWEST_DRAWS, MOST_RHAT, mixing
from rearrange.engine.mcmc.traces import feature_names, features
from rearrange.engine.mcmc.warm_up import USUAL_LOOKS, Pilot
from rearrange.engine.request import DEFAULT_CHAINS
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.statistics.accumulator import Accumulator
from rearrange.testing.uniformity import distinct, tally

_MOST_TALLIED_GENOMES = 100_000
_STILL_LOOKS = 32

_STRIDE = 5
"""Thinned draws are only nearly independent. The test of uniformity takes every fifth."""


_SHOWN = {"branches": "length of {}", "kinds": "kind {}", "reuse": "{}", "reversals": "{}"}
_STATISTIC_SECONDS = 0.3


class Moment(NamedTuple):
    """A mean and a spread, and how many independent draws they are worth."""

    mean: float
    sd: float
    worth: float


@frozen(eq=False)
class Trial:
    """A row before it is judged against the others."""

    row: Row
    means: Mapping[str, Moment] = field(factory=dict)
    """The statistics, the adjacencies' support, and hashes that show any other bias."""
    frequencies: tuple[int, ...] = ()
    """How often each solution came up, among draws that should be independent."""
    still: bool = False
    """Whether a chain, or all the independent draws, kept to one solution."""
    dependent: bool = False
    """Whether draws that should be independent are plainly not."""
    rank: float = -math.inf
    """The sampler's priority for `auto`."""

    @cached_property
    def least_worth(self) -> float:
        """What the statistic that saw the fewest draws is worth."""
        return min(each.worth for each in self.means.values())


def examined(problem: Problem, row: Row, drawn: Timed, pilot: Pilot | None) -> Trial:
    """Complete a row from its draws. Independent draws are dealt to four chains, to be checked."""
    looks = len(drawn.kept) // DEFAULT_CHAINS
    kept = drawn.kept[: looks * DEFAULT_CHAINS or None]
    hashes = features(kept)
    traces = hashes[: looks * DEFAULT_CHAINS].reshape(-1, DEFAULT_CHAINS, hashes.shape[1])
    if pilot:
        traces = traces.swapaxes(0, 1)
        share, rhat, converged = _mixed(traces, pilot)
        watched = pilot.steps > 0 or looks >= _STILL_LOOKS
        still = (pilot.unique or (watched and math.isinf(pilot.rhat))) and _any_still(traces)
        row = evolve(row, rhat=rhat, thin=pilot.thin)
    else:
        share, converged = _independence(traces.reshape(DEFAULT_CHAINS, -1, hashes.shape[1])), True
        still = len(kept) >= DEFAULT_CHAINS * _STILL_LOOKS and _any_still(hashes[None])
    statistics, means = _statistics(problem, kept, DEFAULT_CHAINS if pilot else None, share)
    for name, values in zip(feature_names(problem), hashes.T, strict=True):
        means.setdefault(name, Moment(values.mean(), values.std(), share * len(kept)))
    row = evolve(
        row,
        status="ok" if converged else "unconverged",
        reason=None if converged else "Its chains did not converge in the time allowed.",
        seconds=drawn.seconds,
        draws=drawn.draws,
        ess=max(1.0, share * drawn.draws),
        statistics=statistics,
    )
    spaced = kept[np.flatnonzero(np.arange(len(kept)) // DEFAULT_CHAINS % _STRIDE == 0)]
    return Trial(
        row,
        means,
        _frequencies(problem, spaced if pilot else kept) if converged else (),
        still,
        dependent=not pilot and share < 1,
    )


def _mixed(traces: Floats, pilot: Pilot) -> tuple[float, float, bool]:
    """What a draw is worth, R-hat, and whether the chains converged."""
    if pilot.unique:
        return 1.0, 1.0, True
    looks, piloted = traces.shape[1], math.isfinite(pilot.time)
    share = min(1.0, pilot.thin / pilot.time)
    if looks < (USUAL_LOOKS if piloted else FEWEST_DRAWS):
        return share, pilot.rhat, pilot.passed
    judged = mixing(traces)
    own = judged.ess / (len(traces) * looks)
    agreed = judged.rhat <= MOST_RHAT + 4 / looks
    if pilot.passed or not piloted:
        return own, judged.rhat, pilot.passed and agreed and own >= 0.25
    return min(own, share), max(judged.rhat, pilot.rhat), False


def _independence(traces: Floats) -> float:
    """What a draw is worth: 1, unless many draws show that it is far less."""
    if traces.shape[1] < 4 * USUAL_LOOKS or (judged := mixing(traces)).stuck:
        return 1.0
    share = judged.ess / (traces.shape[0] * traces.shape[1])
    return share if share < 0.25 else 1.0


def _any_still(traces: Floats) -> bool:
    return bool((traces == traces[:, :1]).all(axis=(1, 2)).any())


def _statistics(
    problem: Problem, draws: Draws, chains: int | None, share: float
) -> tuple[dict[str, Mean], dict[str, Moment]]:
    """The statistics that a row shows, and those that are tested."""
    names = [*_SHOWN, "adjacencies"]
    accumulator = Accumulator(problem, chains, names=names, seconds=_STATISTIC_SECONDS)
    accumulator.add(draws)
    shown, tested = {}, {}
    for name, table in accumulator.statistics().items():
        for key, each in table.items() if name != "branches" or problem.ancestors else ():
            if name in _SHOWN:
                label = _SHOWN[name].format(key[0])
                error = each.mc_error if math.isfinite(each.mc_error) else None
                shown[label] = Mean(each.mean, each.sd, error)
            else:
                label = f"the support of {key[1]}-{key[2]} in {key[0]}"
            tested[label] = Moment(each.mean, each.sd, share * table.draws)
    return shown, tested


def _frequencies(problem: Problem, draws: Draws) -> tuple[int, ...]:
    """Tallying builds every genome of each distinct draw, so it takes as many as is affordable."""
    affordable = max(1, _MOST_TALLIED_GENOMES // _genomes_in(draws))
    firsts, _ = distinct(draws)
    if len(firsts) == len(draws):
        return (1,) * len(draws)
    return tuple(tally(problem, draws[:affordable] if len(firsts) > affordable else draws).values())


def _genomes_in(draws: Draws) -> int:
    steps = 0 if draws.operations is None else draws.operations.shape[1]
    return int(draws.lengths.shape[1] + steps)
