"""The priors of the rates and of the number of sites, and how draws name them."""

from collections.abc import Sequence

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.interfaces.posterior import rate_name
from rearrange.limits import LIMITS

RATE_SHAPE = 0.5
"""The rates of the kinds are independent gamma variables of this shape. Only their ratios count."""

MOST_SITES = LIMITS["sites"]
"""The number of sites N has a prior in proportion to 1 / N, up to this."""


def named_rates(kinds: Sequence[str], rates: Floats, moves: Floats) -> dict[str, float]:
    """Each rate over the mean rate of the `moves` of one genome, which are counted by kind."""
    mean = rates @ moves / moves.sum() if moves.any() else rates.mean()
    return {rate_name(kind): rate / mean for kind, rate in zip(kinds, rates.tolist(), strict=True)}


def prior_rates(kinds: int, rng: Random) -> Floats:
    """Rates from their prior, with a sum of 1."""
    return _scaled(rng.gamma(RATE_SHAPE, size=kinds))


def updated_rates(rates: Floats, kinds: Ints, moves: Floats, rng: Random) -> Floats:
    """One Gibbs step, given each operation's kind and the moves of each kind that it beat.

    With an exponential waiting time before each operation, the gamma prior is conjugate.
    """
    rates = rates * rng.gamma(RATE_SHAPE * len(rates))
    waits = rng.standard_exponential(len(kinds)) / (moves @ rates)
    seen = np.bincount(kinds, minlength=len(rates))
    return _scaled(rng.standard_gamma(RATE_SHAPE + seen) / (1 + waits @ moves))


def _scaled(rates: Floats) -> Floats:
    scaled: Floats = rates / rates.sum()
    return scaled
