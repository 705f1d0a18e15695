"""The lower bounds on real trees, method by method: `python benchmarks/bounds.py`."""

import logging
import time

import numpy as np

import rearrange
from measure import SHARED, figure
from rearrange.breakpoint_graph.bounds.packing import tour_bound
from rearrange.breakpoint_graph.bounds.proof import bounds
from rearrange.plugin import Budget
from rearrange_dcj.medians import Branch as DCJMedians
from rearrange_reversal.medians import Branch as ReversalMedians

REAL = {
    "campanulaceae": ("campanulaceae/genomes.txt", "campanulaceae/tree.nwk", "reversal", 64),
    "yersinia": ("yersinia/genomes.txt", "yersinia/tree.nwk", "reversal", 79),
    "murphy": ("murphy/genomes.txt", "murphy/tree.nwk", "dcj", 478),
    "mammals7": ("mammals7/blocks.txt", "mammals7/tree.nwk", "dcj", 1502),
    "eight vertebrates": ("amniotes/blocks.txt", "amniotes/vertebrates8.nwk", "dcj", 1041),
}


def by_method(problem, goal):
    reversals, found = problem.model.name == "reversal", {"tour": tour_bound(problem)}
    medians = ReversalMedians() if reversals else DCJMedians()
    for method, bound in bounds(
        problem, medians, goal, Budget(), np.random.default_rng(0), reversals
    ):
        found[method] = bound
        if bound >= goal:
            break
    return found


def main():
    logging.disable(logging.WARNING)
    for model in ("dcj", "reversal"):  # Compiles, or loads what was compiled.
        made = rearrange.simulate(model, leaves=5, blocks=8, operations=30, seed=0)
        by_method(rearrange.pose(made.genomes, model, made.tree), 30)
    for name, (genomes, tree, model, score) in REAL.items() if SHARED.exists() else ():
        genomes, tree = SHARED / "data" / genomes, SHARED / "data" / tree
        problem = rearrange.pose(rearrange.read_genomes(genomes), model, rearrange.read_tree(tree))
        began = time.process_time()
        for method, bound in by_method(problem, score).items():
            figure(f"{name}: bound from {method}", bound, f"of {score}")
        figure(f"{name}: CPU time", time.process_time() - began, "s")


if __name__ == "__main__":
    main()
