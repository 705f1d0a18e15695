"""Real trees under `tempered`: how long 1,000 draws take, and whether seeds agree.

    python benchmarks/labelings.py [TREE ...] [--seeds 5] [--problem labeling|tree-scenario]

By default: the two small trees, both problems, two seeds. Times are processor time, on one core.
"""

import argparse
import logging
import time

import pandas

import rearrange
from measure import SHARED, figure
from rearrange.plugin import Problem

REAL = {
    "campanulaceae": ("campanulaceae/genomes.txt", "campanulaceae/tree.nwk", "reversal", 15),
    "yersinia": ("yersinia/genomes.txt", "yersinia/tree.nwk", "reversal", 15),
    "murphy": ("murphy/genomes.txt", "murphy/tree.nwk", "dcj", 120),
    "mammals7": ("mammals7/blocks.txt", "mammals7/tree.nwk", "dcj", 120),
    "vertebrates8": ("amniotes/blocks.txt", "amniotes/vertebrates8.nwk", "dcj", 120),
}
KINDS = ["labeling", "tree-scenario"]


def posed(name: str, kind: str, model: str | None = None) -> Problem:
    genomes, tree = (SHARED / "data" / file for file in REAL[name][:2])
    model = model or REAL[name][2]
    return rearrange.pose(rearrange.read_genomes(genomes), model, rearrange.read_tree(tree), kind)


def agreement(name: str, kind: str, seeds: int) -> None:
    problem, supports, job = posed(name, kind), [], f"{name}, {kind}"
    made = rearrange.simulate(problem.model.name, leaves=5, blocks=20, operations=25, seed=0)
    rearrange.sample(made.genomes, problem.model.name, tree=made.tree, problem=kind, n=10, seed=0)
    for seed in range(1, seeds + 1):
        began = time.process_time()
        run = rearrange.sample(problem, n=1000, seed=seed, jobs=1)
        seconds = time.process_time() - began
        state = "converged" if run.converged else "not converged"
        outcome = f"score {run.score}, bound {run.lower_bound}, ESS {run.ess:.0f}, {state}"
        figure(f"{job}, seed {seed} ({outcome})", seconds, "s", f"{REAL[name][3]} s")
        table = run.to_pandas("adjacencies")
        supports.append(table.set_index(["ancestor", "first", "second"])["mean"])
        table = pandas.concat(supports, axis=1).fillna(0)
        if seed > 1:
            spread = (table.max(axis=1) - table.min(axis=1)).max()
            figure(f"{job}: the widest range of a support, {seed} seeds", spread, "", "0.15")


def first_score() -> None:
    problem = posed("campanulaceae", "labeling", "dcj")
    rearrange.count(problem, seed=0)
    scores = [rearrange.count(problem, seed=seed, max_time=0.25).score for seed in range(1, 6)]
    figure("campanulaceae, DCJ: the worst score of 5 seeds within 0.25 s", max(scores), "", "59")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="*", default=["campanulaceae", "yersinia"])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--problem", choices=KINDS)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    for tree in options.trees if SHARED.exists() else ():
        if tree == "campanulaceae":
            first_score()
        for problem in [options.problem] if options.problem else KINDS:
            agreement(tree, problem, options.seeds)
