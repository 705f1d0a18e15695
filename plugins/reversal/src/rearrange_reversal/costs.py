"""Nominal costs, in seconds. They size batches and choose methods, so that the clock never does."""

from rearrange.plugin import Floats

CALL = 2e-6
"""One step of a chain, apart from its work."""
LONGEST_CALL = 1.0
"""The longest that a kernel may keep Python waiting, at an effort of 1."""

TABLE_WORK = 3e-8
"""In `exact`: one black edge of one reversal that is tried."""
TABLE_BUDGET = 3, 150
"""For `exact` when other methods follow it, and when none does."""

WINDOW_EDGE = 3e-9
"""In `window`: one black edge, for each reversal of the scenario."""
SCATTERING = 0.5
"""The most that `window` spends on a random start."""

PREFIX_EDGE, PREFIX_ENTRY = 2e-8, 2e-7
"""In `prefix`: one black edge at each level, and one reversal of its quadratic state."""

WARM_UP_STAGE = 0.4
"""One round of spacing the temperatures of `tempering`."""


def listing(edges: Floats | int, pairs: Floats) -> Floats:
    """Listing the sorting reversals among so many black edges, and pairs of them."""
    return 2e-7 + 3e-8 * edges + 5e-9 * pairs


def particle(distance: int, edges: int, penalty: int, clearing: int) -> float:
    """Growing one scenario, with so many cuts and merges to choose from while it has hurdles."""
    return distance * (1.5e-7 + 1.5e-9 * edges) + penalty * (5e-9 * clearing + 5e-8 * edges)


def tempering_step(operations: int, edges: int) -> float:
    """A step of `tempering`, whose replicas have so many operations in all."""
    return CALL + operations * (1.5e-7 + 5e-9 * edges)


def sifting(edges: int) -> float:
    """Drawing and testing one genome between two that have so many black edges."""
    return 3e-7 + 4e-8 * edges
