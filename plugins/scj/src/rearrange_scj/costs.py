"""Nominal costs and budgets. They size batches and choose methods, so that the clock never does.

Times are in seconds of one core. `--effort` multiplies the budgets. A pair of budgets is for a
method that others follow, and for the last one.
"""

# Draws.
ENTRY = 1e-8
"""Writing one variable, one place of an ancestor, or one edge's length."""
PAIR_OPERATION, TREE_OPERATION = 1e-7, 2e-7
"""Ordering one operation of a pair, and one that a tree can have."""
SUMMED_CLUSTER = 5e-6

# Exact counts.
TABLE_ENTRIES = 2**23, 2**24
TABLE_ENTRIES_PER_VARIABLE = 64
"""What variable elimination may fill: so many in all, and some more for each variable."""
LISTED_BITS = 20_000_000, 150_000_000
"""The labelings of all clusters, in a sum over scenarios."""
PRODUCTS = 3_000_000, 12_000_000
"""The products of two terms in that sum."""

# Chains.
GIBBS_VARIABLE = 3e-8
FLIP, WALKED_OPERATION = 2e-7, 4e-9
"""Trying one flip, and each operation on the paths that it changes."""
SWEEP_BUDGET = 1
"""The longest sweep of flips that is worth running."""
TILTED_DRAW = 6e-5
"""The overhead of drawing from the tilts of one group of components."""

# Preparing to anneal.
CLIMB_BUDGET, TILT_BUDGET, TUNING_BUDGET = 4, 10, 4


def flip_call(operations: int) -> float:
    """The overhead of one call of the kernel that flips variables."""
    return 2e-5 + 3e-8 * operations


def tilt(variables: int, entries: int) -> float:
    """Weighted variable elimination that fills so many entries."""
    return 4e-5 * variables + 3e-7 * entries


def wide_estimate(adjacencies: int, sizes: list[int]) -> float:
    """Sequential Monte Carlo on wide components with so many variables each."""
    return 1e-5 * adjacencies + 2.5e-8 * sum(size * (size + 128) for size in sizes)
