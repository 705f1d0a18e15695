"""How often events and associations with a given support are true, on simulated trees.

Run `python validation/supports.py [TREES]`, by default with 25 trees for each row. The true history
need not be parsimonious, so this measures parsimony as much as the tables. It exits with 1 if what
has a support near 1 is false more than one time in ten on the trees with few operations.
"""

import logging
import sys
from collections import defaultdict

import numpy as np
from attrs import evolve

import rearrange
from rearrange.results.outcome import Outcome
from rearrange.results.samples import Samples
from rearrange.results.stores import InMemory

BINS = {"0.4 to 0.6": (0.4, 0.6), "0.85 to 0.95": (0.85, 0.95), "0.99 to 1": (0.99, 1)}
SHAPE = {"leaves": 6, "blocks": 60, "chromosomes": 12}
FEW, MANY = 30, 90


def true_tables(made, samples):
    """The tables of the one true history."""
    store = InMemory()
    store.add(made.history._draw)
    outcome = Outcome("truth", "exact", made.history.score, 0)
    problem = evolve(samples.problem, tree=made.tree)
    return Samples(problem, 0, outcome, store, focus=samples.focus).statistics


def calibrated(model, operations, trees):
    found, used = defaultdict(list), 0
    for seed in range(trees):
        made = rearrange.simulate(model, operations=operations, seed=seed, **SHAPE)
        posing = {"tree": made.tree, "problem": "tree-scenario"}
        samples = rearrange.sample(made.genomes, model, n=400, seed=seed, **posing)
        if samples.converged:
            used, truth = used + 1, true_tables(made, samples)
            for name in ("events", "associations"):
                for key, each in samples.statistics[name].items():
                    if key[0] != made.tree.names[0]:
                        found[name].append((each.mean, key in truth[name]))
    surest = []
    for name, pairs in found.items():
        supports, true = np.array(pairs).T
        chosen = [true[(low <= supports) & (supports <= high)] for low, high in BINS.values()]
        cells = [f"{each.mean():.0%} of {len(each):,}" if len(each) else "none" for each in chosen]
        print(
            f"| {model}, {operations} operations, {used} trees | {name} | {' | '.join(cells)} |",
            flush=True,
        )
        surest.append(chosen[-1].mean())
    return min(surest) >= 0.9 or operations > FEW


if __name__ == "__main__":
    logging.disable()
    trees = int(sys.argv[1]) if sys.argv[1:] else 25
    print(f"| simulated | table | {' | '.join(BINS)} |")
    passed = [
        calibrated(model, each, trees)
        for model in ("restricted-dcj", "dcj")
        for each in (FEW, MANY)
    ]
    sys.exit(not all(passed))
