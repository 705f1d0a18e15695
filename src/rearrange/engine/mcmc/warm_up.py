"""Find how long chains take to forget where they were.

The warm-up thins the chains more and more, until successive draws are nearly independent and the
chains agree. It serves as the burn-in, and its autocorrelation time sets the thinning.
"""

import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from rearrange import clock, costs
from rearrange.engine.mcmc.chains import Chains
from rearrange.engine.mcmc.diagnostics import MOST_RHAT, mixing
from rearrange.engine.mcmc.traces import slowest_choices
from rearrange.engine.progress import progress
from rearrange.engine.seeds import Purpose
from rearrange.errors import OutOfTime
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws

DRAWS_TO_JUDGE = 48
"""From each chain."""

_UNCONVERGED_SHARE = 0.375
"""What the draws of chains that have not converged may cost, beside their warm-up."""

_STAGE_BYTES = 2**26
_MOST_SWEEPS = 2**20


class WarmUp(NamedTuple):
    """What a warm-up found."""

    passed: bool
    hurried: bool
    """Whether the time limit cut it short."""
    steps: int
    """How far each chain has gone."""
    thin: int
    time: float
    """The longest autocorrelation time, in steps."""
    rhat: float
    unique: bool = False
    """Whether the chains stood still because there is one solution."""


def warm_up(chains: Chains, draws_each: int, is_unique: Callable[[], bool], shown: bool) -> WarmUp:
    """Move the chains until they have converged, or the budget is spent."""
    chain, budget, began = chains.chain, current(), clock.now()
    allowed = budget.effort * chain.warm_up_seconds / (chain.cost * chains.count)
    thin, found = max(1, chain.sweep // 4), WarmUp(False, False, 0, 1, math.inf, math.inf)
    try:
        with budget.share(0.6).in_force(), progress("Burning in", None, shown) as advance:
            for stage in count(1):
                rounds = int(
                    np.clip(
                        costs.WARM_UP_STAGE / (thin * chain.cost),
                        DRAWS_TO_JUDGE,
                        4 * DRAWS_TO_JUDGE,
                    )
                )
                fitting = _STAGE_BYTES // (chains.count * chains.draw_bytes)
                rounds = max(16, min(rounds, fitting, int(allowed / thin)))
                lag, rhat = _judged(chains, chains.advance(rounds, thin, Purpose.WARM_UP, stage))
                advance(1)
                if math.isinf(rhat) and stage == 2 and not np.ptp(chains.traces, axis=(0, 1)).any():
                    if is_unique():
                        return WarmUp(True, False, found.steps + rounds * thin, 1, 1.0, 1.0, True)
                    allowed /= 4  # There may well be one solution all the same.
                settled = rhat <= MOST_RHAT + 2 / rounds and lag <= max(2.5, rounds / 24)
                steps = found.steps + rounds * thin
                found = WarmUp(settled and stage > 1, False, steps, 1, lag * thin, rhat)
                thin *= 1 if settled else int(np.clip(lag / 3, 2, 4))
                spent = steps + min(rounds, DRAWS_TO_JUDGE) * thin > allowed
                if found.passed or (spent and not settled) or thin > _MOST_SWEEPS * chain.sweep:
                    break
    except OutOfTime:
        found = found._replace(hurried=True)
    # Where steps are cheap, a wide margin makes the draws as good as independent.
    wanted = found.time * float(np.clip(costs.CHEAP_DRAW / (found.time * chain.cost), 1.2, 4))
    if found.passed:
        return found._replace(thin=math.ceil(wanted))
    affordable = allowed * _UNCONVERGED_SHARE
    if found.hurried:
        affordable = (budget.deadline - clock.now()) * found.steps / (clock.now() - began) / 2
    return found._replace(thin=max(1, int(min(wanted, affordable / draws_each))))


def _judged(chains: Chains, draws: Draws) -> tuple[float, float]:
    """The longest autocorrelation time, in draws, and the greatest R-hat."""
    choices = slowest_choices(draws, chains.count)
    by_chain = choices.reshape(len(draws) // chains.count, chains.count, -1).swapaxes(0, 1)
    judged = mixing(np.concatenate([chains.traces, by_chain], axis=2))
    return len(draws) / judged.ess, judged.rhat
