"""The best scores of `tempered` from several seeds: `python benchmarks/labelings.py [--long]`.

With `--long`, the real trees get five seeds instead of one, and whole commands are timed.
"""

import logging
import sys
import time

import numpy as np

import rearrange
from measure import SHARED, command, figure
from rearrange.plugin import Budget, prepared

LONG = "--long" in sys.argv
REAL = {
    "murphy": ("murphy/genomes.txt", "murphy/tree.nwk"),
    "eight vertebrates": ("amniotes/blocks.txt", "amniotes/vertebrates8.nwk"),
}


def search(name, problem, seeds, truth=None):
    scores, bounds, times = [], [], []
    for seed in range(seeds):
        began = time.process_time()
        found = prepared(problem, Budget(), np.random.default_rng(seed), "tempered")
        times.append(time.process_time() - began)
        scores.append(found.score)
        bounds.append(found.lower_bound)
    goal = "" if truth is None else f"at most the true history's {truth}"
    figure(f"{name}: best score", min(scores), "operations", goal)
    figure(f"{name}: lower bound", max(bounds), "operations")
    figure(f"{name}: seeds that reach that score", scores.count(min(scores)), f"of {seeds}", "all")
    figure(f"{name}: slowest search", max(times), "s", "60 s")


def main():
    logging.disable(logging.WARNING)
    for model in ("dcj", "reversal"):  # Compiles, or loads what was compiled.
        made = rearrange.simulate(model, leaves=5, blocks=10, operations=30, seed=0)
        problem = rearrange.pose(made.genomes, model, made.tree)
        prepared(problem, Budget(0.01), np.random.default_rng(0), "tempered")
    for operations in (160, 640) if LONG else (160,):
        made = rearrange.simulate(
            "reversal", leaves=12, blocks=170, circular=True, operations=operations, seed=2015
        )
        problem = rearrange.pose(made.genomes, "reversal", made.tree)
        search(f"12 simulated circles, {operations} reversals", problem, 5, made.history.score)
    for name, files in REAL.items() if SHARED.exists() else ():
        genomes, tree = (SHARED / "data" / file for file in files)
        problem = rearrange.pose(rearrange.read_genomes(genomes), "dcj", rearrange.read_tree(tree))
        search(f"DCJ, {name}", problem, 5 if LONG else 1)
        for verb in ("sample", "count") if LONG else ():
            used = command(verb, genomes, "--tree", tree, "--model", "dcj", "--seed", 1)
            figure(f"DCJ, {name}: the command `{verb}`", used.seconds, "s", "about 60 s")


if __name__ == "__main__":
    main()
