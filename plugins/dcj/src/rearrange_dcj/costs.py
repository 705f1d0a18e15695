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
TABLED_PAIR = 5e-4
"""The rest of the work for one pair."""
TABLE_BUDGET = 2, 60
"""For that table when other methods follow it, and when none does."""
EDGE_TABLES_BUDGET = 2
"""For the tables of all the edges that a tree may have."""
EDGE_BYTES = 50e6
"""The memory for the population of one edge."""


def modular_sum(states: int, classes: int) -> float:
    """The total weight of the matchings, for one class of rows and one prime."""
    return 4e-10 * states * (classes + 6) + 3e-6 * classes


def restricted_particle(distances: Ints) -> float:
    """Growing one restricted scenario, whose parts have these distances."""
    return float(1.5e-7 * (1 + distances.sum()) + 6e-10 * (distances @ distances))


def root_particle(extremities: int, varying: int) -> float:
    """Growing one regular genome between two, which differ in so many of their extremities."""
    return 2e-7 + 2e-9 * extremities + 4e-8 * varying
