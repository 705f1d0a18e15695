"""The core's nominal costs and budgets, in seconds of one core.

Methods count their steps and multiply by these, and never read the clock. They were fitted by hand,
and need only be right within a factor of two or so. Changing one can change which method `auto`
takes and the draws of a seed, but never their distribution. `--effort` multiplies the budgets. A
pair of budgets is for a method that others follow, and for the last one.
"""

from rearrange.arrays import Floats, Ints

# The driver.
BATCH = 0.25
"""One batch of draws."""
OBSERVATION = 2e-5
"""Taking one draw from a chain."""
CHEAP_DRAW = 1e-3
"""A chain whose draws cost less is thinned more than it needs."""
WARM_UP_STAGE = 0.25
"""One chain's share of a stage of the warm-up, if that gives enough draws to judge."""

# Estimates of counts.
ESTIMATE_TASK = 0.1
"""What one worker is given at a time, and the least that a stage spends."""
PRECISION_BUDGET = 20
TAMING_BUDGET = 60
"""For raising the effort until single estimates vary little."""

# Searching through a model's moves.
LOOKUP = 1e-7
"""Following a move that is already listed."""
SEARCH_BUDGET = 2, 30
SEARCH_BUDGET_WITHOUT_STEPS = 10, 30
SEARCH_BUDGET_IF_LISTABLE = 8, 60


def genome(blocks: int) -> float:
    """Making one genome, or one call of a compiled distance."""
    return 5e-6 + 5e-8 * blocks


def trial(blocks: int) -> float:
    """Making one move and measuring its distance, in plain Python."""
    return 4e-6 + 5e-7 * blocks


def searched_draw(choices: int) -> float:
    """One draw from the tables of a finished search."""
    return 1e-6 + 2e-7 * choices


DESCENT_BUDGET = 4
"""For finding a scenario of one length by a lower bound, or proving that there is none."""

# Particles.
POPULATION_BUDGET = 3.0
"""The most for one population."""
POPULATION_WARM_UP = 0.1
"""The populations of one size, from which a better size is chosen."""
POPULATION_CALL = 1e-4
"""The overhead of one population."""
GROWTH_STRETCH = 0.1
"""Growing a population, between two looks at the time limit."""
LISTED_STEP = 1.5e-5
"""One step of one particle, from a list that is remembered."""


def proposed_step(blocks: int) -> float:
    """One step of one particle, from a compiled `propose`."""
    return 1.5e-6 + 1e-8 * blocks


# Windows.
WINDOW_STEP = 3e-5
"""The overhead of one step of the chain, or of one operation of a scenario."""
WINDOW_SCENARIO_BUDGET = 2.5
LONGEST_WINDOW_STEP = 0.02


def listing_steps(blocks: int, distances: Ints) -> Floats:
    """A model's own `steps`, between genomes this far apart."""
    seconds: Floats = 1e-4 + 1e-6 * blocks + 1e-7 * distances.astype(float) ** 2
    return seconds


# Statistics.
STATISTIC_BUDGET = 60
SUMMARY_BUDGET = 0.25
"""For each statistic and each thousand draws, when nothing but a summary is asked for."""
SURVEY_BUDGET = 20
LONGEST_MEASUREMENT = 0.5
"""Of one draw, since Ctrl-C and the time limit wait for it."""
SLICE = 0.2
"""The draws that are measured at once."""
VARYING_END = 1e-8
"""An extremity whose partner differs between the draws, for the support of adjacencies."""
CONTIG = 5e-8
"""The same, for the chromosomes of a draw."""
TABLE_ROW = 5e-9
"""Adding one draw's value to the sums."""
COUNTED_CUT = 1e-7


def classifying(operations: float, edges: int, blocks: int) -> float:
    """The kinds of one draw's operations, with this many edges that start from an ancestor."""
    return 1.5e-7 * operations + edges * (2e-5 + 1e-8 * blocks)


def replaying(operations: float, longest: int, blocks: int) -> float:
    """Walking the segments of one draw, given the longest chromosome and all nodes' blocks."""
    return operations * (1e-7 + 3e-9 * min(2 * operations, longest)) + 5e-9 * blocks


# Lower bounds on DCJ and reversal labelings.
BOUND_STEP = 4.5e-9
"""One visit to a vertex of the tree's breakpoint graph."""
BOUND_NODE = 4e-5
"""The overhead of one node of the search for a proof."""
PROOF_BUDGET = 1, 8
"""For raising the bound by 1 with that search, and for the step that proves a reversal score."""
TURNED_VERTICES = 200_000_000
TRACED_VERTICES = 10_000_000
"""The most ancestors times vertices: in all for choosing a tour, and undecided for the program."""
DETOUR_ENTRIES = 1_100_000
"""The size of the linear program on detours, which then takes about ten seconds."""


def detour_entries(vertices: Ints) -> Floats:
    """What ancestors with so many undecided vertices add to that size, for each path."""
    entries: Floats = 0.8 * vertices.astype(float) ** 2 + 10 * vertices
    return entries


# The posterior.
BRIDGE_UNIT = 7e-9
"""One unit of the work that the kernels of `bridges` count: about a visit to one site."""
POSTERIOR_MOVES_SHARE = 0.8
"""The share of a step that goes to the history, beside the parameters."""
POSTERIOR_LEAP = 5e-4
"""Proposing parameters and a scenario together, beside the scenario itself."""
POSTERIOR_WARM_UP_STEPS, POSTERIOR_WARM_UP_BUDGET = 120_000, 400
"""The warm-up ends at the lesser of the two."""
POSTERIOR_LABELINGS_BUDGET = 2
"""For drawing the parsimonious labelings that chains start from and jump between."""


def posterior_step(blocks: int, nodes: int, score: int) -> float:
    """One step of the chain on histories: enough moves to outweigh the step on the parameters."""
    return 1.5e-3 + 1e-7 * blocks * nodes + 3e-8 * blocks * score


def pruning(moves: int, prior_mean: float) -> float:
    """Summing over the histories of one edge, with a matrix of so many moves."""
    return 2e-4 + (10 + 25 * prior_mean) * (1e-5 + 1e-9 * moves)


# DCJ and reversal labelings.
LABELING_WORK = 2e-9
"""One unit of the work that the kernels of `tempered` count: about a step along a cycle."""
SEARCHING_BUDGET, SEARCHING_PER_OPERATION = 70, 0.05
"""The most for all searches together, and the least for each operation of a hard score."""
EVIDENCE_BUDGET = 0.3
"""For the rough supports by which searches are compared."""
POOL_WEIGHING_BUDGET, ISLANDS_BUDGET, LABELING_WARM_UP = 10, 20, 60
WEIGHED_EDGE, QUICKLY_WEIGHED_EDGE = 5e-4, 6e-5
"""The overhead of weighing an edge by its pairwise sampler, and by a model's shortcut."""
POOLED_EDGE = 1e-5
MEDIAN_LISTING_BUDGET = 0.7
"""For the medians at one ancestor."""
CLOSURE_BUDGET = 15
"""For following up the genomes of the pools."""


def probing(score: int) -> float:
    """For how long probes must find nothing new before the pools count as closed."""
    return 0.03 + 0.005 * min(score, 200)


def pooled_draw(edges: int, score: int, weighed_pairs: int) -> float:
    """One draw from the pools. The draws of a batch share the work on each pair of genomes."""
    return POOLED_EDGE * edges + 2e-6 * score + WEIGHED_EDGE * min(weighed_pairs, 1000) / 100
