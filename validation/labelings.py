"""Hold the sampler `tempered`, with default options, to known answers and to longer runs.

    python validation/labelings.py islands [--seeds 10]
    python validation/labelings.py simulated [--trees 200] [--first 0]

Each prints its figures, and exits with 1 on a failure.
"""

import argparse
import json
import logging
import sys
import time
from pathlib import Path

import numpy as np

import rearrange

ISLANDS = Path(__file__).parents[1] / "tests" / "cases" / "islands.jsonl"


def supports(samples):
    table = samples.to_pandas("adjacencies")
    return table.set_index(["ancestor", "first", "second"])["mean"]


def interval(count):
    return count.log10_interval or (count.log10, count.log10)


def islands(options):
    """Trees whose best labelings lie far apart, with known counts and supports."""
    passed = True
    for row in map(json.loads, ISLANDS.read_text().splitlines()):
        if row["model"] == "scj":
            continue
        genomes, tree = rearrange.parse_genomes(row["genomes"]), rearrange.parse_tree(row["tree"])
        problem = rearrange.pose(genomes, row["model"], tree, row["problem"])
        *adjacency, support = row["support"].values()
        counts, errors = [], []
        for seed in range(options.seeds):
            samples = rearrange.sample(problem, n=2000, seed=seed)
            counts.append(abs(samples.count.log10 - row["log10"]))
            errors.append(abs(supports(samples).get(tuple(adjacency), 0) - support))
        print(f"{row['name']}: worst log10 {max(counts):.3f}, worst support {max(errors):.3f}")
        passed &= max(counts) <= 0.1 and max(errors) <= 0.05
    return passed


def simulated_tree(number):
    """6 to 12 leaves, 60 to 200 blocks, and from 0.3 to 1.2 operations for each block."""
    rng = np.random.default_rng(number)
    model, blocks = ("dcj", "reversal")[number % 2], int(rng.integers(60, 201))
    shape = {"chromosomes": int(rng.integers(1, 9))} if model == "dcj" else {}
    leaves, operations = int(rng.integers(6, 13)), int(blocks * rng.uniform(0.3, 1.2))
    made = rearrange.simulate(
        model, leaves=leaves, blocks=blocks, operations=operations, seed=number, **shape
    )
    return made.genomes, model, made.tree


def compared(problem, seed):
    """A default run against one that pools eight other searches, with more work."""
    began = time.process_time()
    run = rearrange.sample(problem, n=1000, seed=seed)
    seconds = time.process_time() - began
    pooled = {"sampler": "tempered", "options": {"searches": 8}, "effort": 2}
    truth = rearrange.sample(problem, n=2000, seed=10_000 + seed, **pooled)
    low, high = interval(run.count)
    # Where the truth is itself an estimate, one standard error of it is allowed for.
    slack = (truth.count.log10 - interval(truth.count)[0]) / 2 + 1e-9
    return {
        "converged": run.converged,
        "proved": run.optimal,
        "same score": run.score == truth.score,
        "covers": low - slack <= truth.count.log10 <= high + slack,
        "error": supports(run).sub(supports(truth), fill_value=0).abs().max(),
        "seconds": seconds,
    }


def simulated(options):
    """Fresh simulated trees, under both models and for both problems."""
    import pandas

    rows = []
    for number in range(options.first, options.first + options.trees):
        for kind in ("labeling", "tree-scenario"):
            problem = rearrange.pose(*simulated_tree(number), kind)
            rows.append({"kind": kind} | compared(problem, number))
            print(
                number,
                problem,
                *(f"{k} {v:.3g}," for k, v in list(rows[-1].items())[1:]),
                flush=True,
            )
    passed = True
    for kind, runs in pandas.DataFrame(rows).groupby("kind"):
        clean = runs[runs["converged"] & runs["proved"]]
        print(
            f"{kind}: of {len(runs)} runs, {runs['converged'].sum()} converged, {len(clean)} of "
            f"them proved; {runs['covers'].sum()} intervals cover; the worst support of a "
            f"converged run is wrong by {runs[runs['converged']]['error'].max():.3f}; median "
            f"{runs['seconds'].median():.1f} s, most {runs['seconds'].max():.1f} s."
        )
        passed &= runs["converged"].mean() >= 0.9 and runs["covers"].mean() >= 0.93
        passed &= not (clean["error"] > 0.1).any()
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["islands", "simulated"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--trees", type=int, default=200)
    parser.add_argument("--first", type=int, default=0)
    chosen = parser.parse_args()
    logging.disable(logging.WARNING)
    sys.exit(not {"islands": islands, "simulated": simulated}[chosen.part](chosen))
