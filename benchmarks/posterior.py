"""The time to 1,000 effective draws of the length: `python benchmarks/posterior.py [JOB ...]`.

Each job runs five chains with the default options and different seeds, from both sides, and drops
the first third of each. The effective sample size counts any disagreement between them. `--long`
makes the chains ten times as long.
"""

import logging
import sys
import time

import numpy as np

import rearrange
from measure import SHARED, figure
from rearrange.engine.mcmc.diagnostics import mixing
from rearrange.plugin import Budget, prepared

JOBS = {
    "yersinia-pair": ("yersinia", "reversal", {"pick": "genom2,genom3"}, 3, "5 s"),
    "human-mouse-equal": ("murphy", "dcj", {"pick": "human,mouse", "rates": "equal"}, 6, ""),
    "human-mouse": ("murphy", "dcj", {"pick": "human,mouse"}, 15, "10 s"),
    "yersinia": ("yersinia", "reversal", {}, 18, "60 s"),
    "campanulaceae": ("campanulaceae", "reversal", {}, 15, "60 s"),
    "murphy": ("murphy", "dcj", {}, 12, "600 s"),
}
"""The data, the model, its options, the steps from one draw to the next, and the goal."""
DRAWS, SEEDS = 300, 5


def measure(job):
    name, model, options, thin, goal = JOBS[job]
    genomes = rearrange.read_genomes(SHARED / "data" / name / "genomes.txt")
    tree = None if "pick" in options else rearrange.read_tree(SHARED / "data" / name / "tree.nwk")
    problem = rearrange.pose(genomes, model, tree, target="posterior", **options)
    chain, totals = prepared(problem, Budget(), np.random.default_rng(0)), np.zeros((SEEDS, DRAWS))
    began = time.process_time()
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        state = chain.start(seed, rng)
        for draw in range(DRAWS):
            state = chain.advance(state, thin * (10 if "--long" in sys.argv else 1), rng)
            totals[seed, draw] = state.history.lengths.sum()
    seconds, kept = (time.process_time() - began) * 2 / 3, totals[:, DRAWS // 3 :]
    judged, means = mixing(kept[..., None]), ", ".join(f"{mean:.1f}" for mean in kept.mean(axis=1))
    about = f"score {chain.score}, means {means}, ESS {judged.ess:.0f}, R-hat {judged.rhat:.2f}"
    figure(f"{job}: {about}", 1000 * seconds / judged.ess, "s", goal)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    if SHARED.is_dir():
        for job in [word for word in sys.argv[1:] if word != "--long"] or JOBS:
            measure(job)
