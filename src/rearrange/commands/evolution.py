"""Draw scenarios from the prior of the posterior target, for `simulate`."""

from typing import Self

import numpy as np
from attrs import frozen

from rearrange.arrays import Floats, Ints, Random
from rearrange.commands.targets import PosteriorOptions, posterior_of
from rearrange.discovery.posterior import posterior_sampler
from rearrange.errors import InputError
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.interfaces.model import Model
from rearrange.interfaces.posterior import rate_name
from rearrange.interfaces.target import Posterior
from rearrange.limits import check_limit
from rearrange.samplers.posterior.priors import prior_rates


@frozen
class Evolution:
    """A model with rates from their prior."""

    model: Model
    rates: dict[str, float]
    """By kind, with a sum of 1. Empty for equal rates."""
    prior_mean: float | None
    """None if the lengths are given."""

    @classmethod
    def of(
        cls,
        model: Model,
        root: Genome,
        options: PosteriorOptions,
        free_lengths: bool,
        usual_mean: float,
        rng: Random,
    ) -> Self:
        """Check the options, and draw the rates."""
        target = posterior_of(options, Posterior(usual_mean))
        if isinstance(target.sites, int) and target.sites != len(root.blocks):
            raise InputError("The simulated blocks are the sites. Give --blocks, not --sites.")
        if not free_lengths and options.get("prior_mean") is not None:
            raise InputError("Give --prior-mean or --operations, not both.")
        kinds = model.kinds if target.rates == "by-kind" and len(model.kinds) > 1 else ()
        rates = dict(zip(kinds, prior_rates(len(kinds), rng).tolist(), strict=True))
        return cls(model.variant_for([root]), rates, target.prior_mean if free_lengths else None)

    @property
    def parameters(self) -> dict[str, Floats]:
        """The rates, as those of one draw."""
        return {rate_name(kind): np.array([rate]) for kind, rate in self.rates.items()}

    def wander(self, start: Arrangement, steps: int, rng: Random) -> Ints:
        """The scenario of one edge, with these `steps` or a number from the prior.

        Such a number is drawn again if the genome at its end may not be an ancestor.
        """
        while True:
            if self.prior_mean is not None:
                steps = int(rng.geometric(1 / (1 + self.prior_mean))) - 1
                check_limit("simulated operations", steps)
            scenario = posterior_sampler(self.model).evolve(
                self.model, start, steps, self.rates, rng
            )
            if self.prior_mean is None or len(scenario) <= steps:
                return scenario
