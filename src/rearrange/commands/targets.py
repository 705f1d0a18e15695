"""Turn the options of a target into a target, and fill in the defaults that depend on the input."""

import logging
import math
from typing import Literal, TypedDict, Unpack

import numpy as np
from attrs import evolve

from rearrange.discovery.posterior import posterior_sampler
from rearrange.engine.request import whole
from rearrange.errors import InputError, suggestion
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.target import TARGETS, Parsimony, Posterior, Target
from rearrange.limits import check_limit

_BLOCKS_PER_OPERATION = 4
"""By default, the prior mean is the number of merged blocks over this."""


class PosteriorOptions(TypedDict, total=False):
    """The keywords that shape the posterior. None stands for the default."""

    prior_mean: float | None
    sites: int | str | None
    rates: str | None


class Targeting(PosteriorOptions, total=False):
    """The keywords that choose a target."""

    target: str | None


def wants_posterior(**options: Unpack[Targeting]) -> bool:
    """Whether the options ask for the posterior. Without it, they may not shape it."""
    asked = options.get("target")
    name = Parsimony.name if asked is None else str(asked).strip().casefold()
    if name not in TARGETS:
        raise InputError(f"There is no target '{asked}'. {suggestion(name, TARGETS)}")
    given = [key for key, value in options.items() if value is not None and key != "target"]
    if given and name != Posterior.name:
        raise InputError(f"--{given[0].replace('_', '-')} needs --target posterior.")
    return name == Posterior.name


def posterior_of(options: PosteriorOptions, usual: Posterior) -> Posterior:
    """The target with these options, checked, and with the `usual` ones for the rest."""
    mean, sites, rates = options.get("prior_mean"), options.get("sites"), options.get("rates")
    if mean is not None:
        if isinstance(mean, bool | str) or not 1e-6 <= mean < math.inf:
            raise InputError(f"--prior-mean is a number of operations above 0, not {mean!r}.")
        check_limit("operations expected on an edge", math.ceil(mean))
        usual = evolve(usual, prior_mean=float(mean))
    if rates is not None:
        word = str(rates).strip().casefold().replace("_", "-")
        if word not in ("by-kind", "equal"):
            raise InputError(f"--rates is by-kind or equal, not '{rates}'.")
        usual = evolve(usual, rates="equal" if word == "equal" else "by-kind")
    return usual if sites is None else evolve(usual, sites=_sites(sites))


def with_target(problem: Problem, **options: Unpack[Targeting]) -> Problem:
    """The problem under the target that the options name."""
    if not wants_posterior(**options):
        return problem
    partners = np.array([genome.undirected.partners for genome in problem.genomes.values()])
    shared = np.count_nonzero((partners == partners[0]).all(axis=0) & (partners[0] >= 0)) // 2
    mean = max(1.0, round((len(problem.blocks) - shared) / _BLOCKS_PER_OPERATION, 1))
    problem = evolve(problem, target=(target := posterior_of(options, Posterior(mean))))
    if problem.model.is_weighted:
        raise InputError(f"'{problem.model.name}' weighs its operations, and so has no posterior.")
    if target.sites == "blocks" or posterior_sampler(problem.model).hidden_sites:
        return problem
    cause = f"No method for '{problem.model.name}' knows of sites that the blocks hide"
    if options.get("sites") is not None:
        raise InputError(f"{cause}. Give --sites blocks.")
    notice = f"{cause}, so the blocks' own are the only sites (--sites blocks)."
    logging.getLogger("rearrange").warning("%s", notice)
    return evolve(
        problem, target=evolve(target, sites="blocks"), notices=(*problem.notices, notice)
    )


def agrees(stored: Target, **options: Unpack[Targeting]) -> bool:
    """Whether those options that are given are the ones of a stored run."""
    options["target"] = options.get("target") or stored.name
    if not wants_posterior(**options):
        return isinstance(stored, Parsimony)
    return isinstance(stored, Posterior) and posterior_of(options, stored) == stored


def _sites(given: int | str) -> int | Literal["inferred", "blocks"]:
    if isinstance(given, str):
        word = given.strip().casefold()
        if word in ("inferred", "blocks"):
            return "blocks" if word == "blocks" else "inferred"
        if not word.isdecimal() or len(word) > 20:
            raise InputError(f"--sites is inferred, blocks or a whole number, not '{given}'.")
        given = int(word)
    check_limit("sites", sites := whole("--sites", given, 1) or 1)
    return sites
