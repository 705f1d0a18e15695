"""Nominal costs, in seconds. They size batches and choose methods, so that the clock never does."""

from rearrange.plugin import Ints

DRAWN_OPERATION = 1e-7
"""One operation of an exact draw."""

CHAIN_STEP = 3e-8
"""A step of `matching` or of `swap`."""

OFFER = 5e-9
"""Offering one class of paths to one path, in an estimate of the matchings."""

TABLED_STATE, TABLED_STEP = 3e-5, 1e-6
"""In the table of restricted scenarios: a new genome, and each of its sorting operations."""


def modular_sum(states: int, classes: int) -> float:
    """The total weight of the matchings, for one class of rows and one prime."""
    return 4e-10 * states * (classes + 6) + 3e-6 * classes


def restricted_particle(distances: Ints) -> float:
    """Growing one restricted scenario, whose parts have these distances."""
    return float(1.5e-7 * (1 + distances.sum()) + 6e-10 * (distances @ distances))
