"""Hold the sampler `tempered` to exact answers, with more draws and runs than the tests have.

Run `python validation/labelings.py`. It prints its figures and exits with 1 on a failure.
"""

import logging
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.stats import binom, chisquare

import rearrange
from rearrange.plugin import Budget, prepared
from rearrange.testing import Exhaustive

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from tempered_cases import CASES, SLOW, posed

FALSE_ALARM = 1e-4
SEEDS = 2


def uniform(name):
    problem, rng = posed(*CASES[name]), np.random.default_rng(0)
    chain = prepared(problem, Budget(), rng, "tempered")
    state = chain.start(0, rng)
    looks, gap = (200, 2000) if name == SLOW else (2000, 60)
    seen = Counter(chain.observe(chain.advance(state, gap, rng)).tobytes() for _ in range(looks))
    count = Exhaustive(problem).count
    p = chisquare([*seen.values(), *[0] * (count - len(seen))]).pvalue
    print(f"{name}: {len(seen)} of {count} labelings in {looks:,} draws, p = {p:.2f}", flush=True)
    return p > FALSE_ALARM


def countable():
    """The listable trees, and simulated medians that `branch` counts."""
    for case in CASES.values():
        yield from (posed(*case, scenarios) for scenarios in (False, True))
    for model, shape in (("dcj", {"chromosomes": 3}), ("reversal", {})):
        for seed in range(3):
            star = rearrange.parse_tree("(A,B,C);")
            made = rearrange.simulate(
                model, tree=star, blocks=20, operations=18, seed=seed, **shape
            )
            for kind in ("median", "median-scenario"):
                yield rearrange.pose(made.genomes, model, problem=kind)


def covered():
    hits = runs = right = 0
    for problem in countable():
        truth = rearrange.count(problem, method="exact")
        for seed in range(SEEDS):
            found = rearrange.count(problem, sampler="tempered", seed=seed, precision=0.1)
            low, high = found.log10_interval
            runs += 1
            hits += (hit := low <= truth.log10 <= high)
            if not hit:
                print(f"{problem}: log10 {truth.log10:.3f} is outside {low:.3f} to {high:.3f}.")
            right += found.lower_bound <= truth.score == found.score
    print(f"The score is the optimum in {right} of {runs} runs.")
    print(f"The 95% interval holds the exact count in {hits} of {runs} runs.")
    return right == runs and binom.cdf(hits, runs, 0.95) > FALSE_ALARM


def below_the_truth():
    results = []
    for model, shape in (("dcj", {"chromosomes": 8}), ("reversal", {"circular": True})):
        for seed in range(5):
            made = rearrange.simulate(
                model, leaves=8, blocks=60, operations=120, seed=seed, **shape
            )
            problem = rearrange.pose(made.genomes, model, made.tree)
            found = prepared(problem, Budget(0.1), np.random.default_rng(seed), "tempered")
            results.append(found.score <= made.history.score)
    print(f"The score is at most the true history's in {sum(results)} of {len(results)} trees.")
    return all(results)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    sys.exit(not all([*map(uniform, CASES), covered(), below_the_truth()]))
