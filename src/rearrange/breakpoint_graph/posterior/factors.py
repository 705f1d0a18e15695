"""The guide's factor for a component of each shape and size.

The operations still to come link the sites into the clusters of a random graph. A cluster that is
a tree gives one cycle, with its shortest scenarios. A cluster with a loop, the giant one, or one
with several telomeres gives components of any size. docs/methods/posterior.md has the derivation.
Factors may be scaled by any constant for each extremity, which keeps them in range.
"""

import math

from rearrange.arrays import Floats
from rearrange.breakpoint_graph.posterior.components import CYCLE, GOAL_PATH, ODD_PATH, OWN_PATH
from rearrange.jit import internal

_EXCHANGES = 3.0
"""How many times as many scenarios an own path and a goal path have together as apart."""


@internal
def fill_factors(
    factors: Floats,
    trees: Floats,
    largest: int,
    chance: float,
    sites: int,
    paths: tuple[int, int, int],
    rates: tuple[float, float],
) -> None:
    """`chance` is the expected number of times that one DCJ happens in the time left. `paths` are
    the numbers of own, odd and goal paths, and `rates` those of a fusion and of a cut."""
    own, odd, goal = paths
    breaks, telomeres = 2 * chance * sites, max(own + odd + goal, 1)
    decay, power = breaks * math.exp(1 - breaks), 1.0
    # For now, the odd row has the trees, and the goal row the chance that a cluster is larger.
    tree, tail = factors[ODD_PATH], factors[GOAL_PATH]
    tail[0] = 1.0
    for size in range(1, largest + 2):
        if breaks > 1:
            power = power * decay if power > 1e-30 else 0.0
            tree[size] = power * trees[size] / chance
            tail[size] = tail[size - 1] - power * trees[size] / breaks
            factors[CYCLE, size] = tree[size] + 1 - power / 2
        else:
            tree[size] = trees[size] / chance
            factors[CYCLE, size] = tree[size] + (1 + breaks) / 4 * (1 - 1 / size)
    if breaks <= 1:
        top = largest + 1
        tail[top] = trees[top] / breaks * decay / (1 - decay + 0.5 / top)
        for size in range(largest, 0, -1):
            tail[size] = decay * (trees[size + 1] / breaks + tail[size + 1])
    fixed, apart = factors[CYCLE, 1], (1 + _EXCHANGES * min(own, goal)) / factors[CYCLE, 1]
    shared = telomeres**2 * tail[1] * tail[2]
    shared /= shared + apart * tree[2] ** 2
    for size in range(2, largest + 2):
        even = apart * tree[size] ** 2 + telomeres**2 * tail[size - 1] * tail[size]
        factors[OWN_PATH, size] = math.sqrt(even)
    for size in range(1, largest + 1):
        factors[ODD_PATH, size] = tree[size] + telomeres * tail[size]
        factors[GOAL_PATH, size] = factors[OWN_PATH, size + 1]
    # The empty chromosome tilts fusions against cuts, so that the right number of paths remains.
    fusions, cuts = rates[0] * chance * telomeres**2 / 2 + 1e-9, rates[1] * chance * sites + 1e-9
    tilt = (own - goal + math.sqrt((own - goal) ** 2 + 4 * fusions * cuts)) / (2 * fusions)
    tilt = min(max(tilt, 1e-3), 1e3)
    factors[OWN_PATH, 1] = (telomeres * tilt) ** shared * fixed ** ((1 - shared) / 2)
