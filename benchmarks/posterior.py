"""The time to 1,000 effective draws of the posterior: `python benchmarks/posterior.py [JOB ...]`.

Each job runs `sample` with its default options on five seeds, or on `SEEDS` from the environment.
It gives the median processor time, and the mean total length of each seed.
"""

import logging
import os
import sys
import time
from statistics import median

import rearrange
from measure import SHARED, figure

JOBS = {
    "yersinia-pair": ("yersinia", "reversal", {"pick": "genom2,genom3"}, "5 s"),
    "human-mouse-equal": ("murphy", "dcj", {"pick": "human,mouse", "rates": "equal"}, ""),
    "human-mouse": ("murphy", "dcj", {"pick": "human,mouse"}, "10 s"),
    "yersinia": ("yersinia", "reversal", {}, "60 s"),
    "campanulaceae": ("campanulaceae", "reversal", {}, "60 s"),
    "murphy": ("murphy", "dcj", {}, "600 s"),
}


def measure(job):
    name, model, options, goal = JOBS[job]
    folder = SHARED / "data" / name
    genomes = rearrange.read_genomes(folder / "genomes.txt")
    tree = None if "pick" in options else rearrange.read_tree(folder / "tree.nwk")
    seconds, means = [], []
    for seed in range(1, 1 + int(os.environ.get("SEEDS", 5))):
        began = time.process_time()
        samples = rearrange.sample(
            genomes, model, tree=tree, target="posterior", seed=seed, **options
        )
        seconds.append(time.process_time() - began)
        mean, doubt = (
            sum(samples.lengths.values()).mean(),
            "" if samples.converged else ", not converged",
        )
        means.append(f"{mean:.1f} (ESS {samples.ess:,.0f}{doubt})")
    figure(f"{job}, {model}, score {samples.score}: {', '.join(means)}", median(seconds), "s", goal)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    if SHARED.is_dir():
        for job in sys.argv[1:] or JOBS:
            measure(job)
