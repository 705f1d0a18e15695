"""Hold the reversal methods to published tables, exact counts and the uniform distribution.

Prints the figures, and exits with 1 if one is off. A correct program does so about once in 1,000.
"""

import logging
import sys
from collections import Counter
from itertools import permutations

import numpy as np
from scipy.stats import binomtest

import rearrange
from rearrange.kernels import kernel
from rearrange.plugin import START, TELOMERE, Arrangement
from rearrange.testing import uniformity
from rearrange_reversal.distance import distance, workspace

GRIMM = {
    7: [1, 28, 448, 5586, 35612, 138229, 262688, 202464, 64],
    8: [1, 36, 756, 12600, 115254, 684525, 2295786, 4198049, 3006846, 8067],
}
COUNTED = {
    "no hurdle": "-12 11 -10 6 -5 13 2 7 8 -9 14 -15 3 4 -16 1",
    "one hurdle": "7 11 3 9 1 5 12 2 8 10 4 6",
    "two hurdles": "-3 1 2 4 6 5 7 -15 -13 -14 -12 -10 -11 -9 8",
    "five hurdles": "2 1 3 5 4 6 8 7 9 11 10 12 14 13",
    "a fortress": "2 4 3 5 1 6 8 10 9 11 7 12 14 16 15 17 13",
}
LISTED = {"5 7 6 8 1 3 2 4": 4632, "2 -7 1 -5 8 4 6 3": 2012}
RUNS = 100
FALSE_ALARM = 5e-5


@kernel
def tally_distances(unsigned, identity, found):
    """Count the distances of these orders of blocks, from 0, under every choice of signs."""
    blocks = unsigned.shape[1]
    work, partners = workspace(blocks), np.empty(2 * blocks, np.int32)
    for order in unsigned:
        for signs in range(1 << blocks):
            before = START
            for place in range(blocks):
                entry = 2 * order[place] + (signs >> place & 1)
                partners[entry], partners[entry ^ 1] = before, TELOMERE
                if before >= 0:
                    partners[before] = entry
                before = entry ^ 1
            found[distance(partners, identity, work)] += 1


def table_matches(blocks):
    found = np.zeros(blocks + 2, np.int64)
    identity = Arrangement.from_permutation(range(1, blocks + 1)).partners
    tally_distances(np.array(list(permutations(range(blocks)))), identity, found)
    print(f"Permutations of {blocks} blocks, by distance: {found.tolist()}", flush=True)
    return found.tolist() == GRIMM[blocks]


def posed(order):
    return rearrange.pose(rearrange.from_permutation(order), "reversal")


def intervals_cover(title, problem):
    exact = rearrange.count(problem, method="exact")
    runs = [rearrange.count(problem, method="estimate", seed=seed) for seed in range(RUNS)]
    covered = sum(run.log10_interval[0] <= exact.log10 <= run.log10_interval[1] for run in runs)
    bias = np.mean([10 ** (run.log10 - exact.log10) for run in runs]) - 1
    print(f"{title}: {covered} of {RUNS} intervals cover {exact.count:,}; mean error {bias:+.2%}")
    return exact.exact and binomtest(covered, RUNS, 0.95).pvalue > FALSE_ALARM


def reaches_all_uniformly(order, sampler):
    """With the core's own choice of burn-in and thinning."""
    count = LISTED[order]
    samples = rearrange.sample(posed(order), sampler=sampler, n=17 * count, seed=1)
    found = Counter(bytes(row) for batch in samples.batches() for row in batch.operations)
    p_value = uniformity(found.values(), count)
    print(f"{sampler:10} reaches {len(found):,} of {count:,} for {order}; p = {p_value:.2g}")
    return len(found) == count and p_value > FALSE_ALARM and not samples.shortfalls


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    sys.stdout.reconfigure(line_buffering=True)
    passed = [table_matches(blocks) for blocks in GRIMM]
    passed += [intervals_cover(title, posed(order)) for title, order in COUNTED.items()]
    for order, count in LISTED.items():
        samplers = ["exact", "particles", "window", "prefix"] + ["tempering"] * (count < 4632)
        passed += [reaches_all_uniformly(order, sampler) for sampler in samplers]
    sys.exit(not all(passed))
