"""The time to one proved median and to all of them: `python benchmarks/medians.py [--long]`.

The peers' times were measured separately, on the same kind of machine, for one median each.
"""

import json
import logging
import sys
import time
from itertools import combinations
from statistics import median

import numpy as np

import rearrange
from measure import SHARED, figure, seconds
from rearrange.plugin import Budget, OverBudget
from rearrange_dcj.medians import Branch as DCJBranch
from rearrange_reversal.medians import Branch as ReversalBranch

BRANCH = {"dcj": DCJBranch(), "reversal": ReversalBranch()}
PEERS = {"dcj": "half of DCJStream's 150 to 400 ms", "reversal": "half of GRAPPA's 0.6 to 14 ms"}
LONG = "--long" in sys.argv


def one_optimum(problem):
    solver = BRANCH[problem.model.name].solver(list(problem.known.values()), Budget())
    return solver.best(60)


def all_optima(problem):
    """The solutions, or None past the default budget, and the time either way."""
    began = time.process_time()
    try:
        solutions = BRANCH[problem.model.name].prepare(problem, Budget(), np.random.default_rng(0))
    except OverBudget:
        solutions = None
    return solutions, time.process_time() - began


def reference_triples():
    rows = [json.loads(line) for line in (SHARED / "cases/medians.jsonl").read_text().splitlines()]
    listed = 0
    for number, row in enumerate(rows, 1):
        genomes, model = rearrange.parse_genomes(row["genomes"]), row["model"]
        problem = rearrange.pose(genomes, model)
        best = one_optimum(problem)
        if not best.lower_bound == best.score <= row["peer_score"]:
            sys.exit(f"Triple {number} has {best}, and the peer has {row['peer_score']}.")
        name = f"{model} triple {number}, {len(problem.blocks)} blocks"
        taken = seconds(lambda problem=problem: one_optimum(problem), 9)
        figure(f"{name}: score {best.score} proved", 1e3 * taken, "ms", PEERS[model])
        all_optima(problem)
        solutions, taken = all_optima(problem)
        listed += solutions is not None and taken < 60
        figure(
            f"{name}: all medians ({solutions and solutions.count()})", 1e3 * taken, "ms", "60 s"
        )
        if LONG or model == "dcj":
            solutions, taken = all_optima(rearrange.pose(genomes, model, problem="median-scenario"))
            outcome = "counted" if solutions and solutions.count() else "not counted exactly"
            figure(f"{name}: their scenarios {outcome}", taken, "s")
    figure("triples with all optima listed within 60 s", listed, f"of {len(rows)}", "all")


def real_triples(path, model, most, **reading):
    genomes = rearrange.read_genomes(SHARED / "data" / path, **reading)
    triples = list(combinations(list(genomes)[:50], 3))
    chosen = np.random.default_rng(2).permutation(len(triples))[:most]
    proved, times = 0, []
    for index in chosen:
        problem = rearrange.pose(genomes, model, pick=triples[index], shared_blocks=True)
        solutions, taken = all_optima(problem)
        best = BRANCH[model].best_median(problem, Budget())
        proved += best.score == best.lower_bound
        times += [taken] * (solutions is not None)
    name = f"{model}, {path.split('/')[0]}"
    figure(f"{name}: triples proved", proved, f"of {len(chosen)}")
    figure(f"{name}: triples with all optima", len(times), f"of {len(chosen)}")
    if times:
        figure(f"{name}: median time to all optima", 1e3 * median(times), "ms")
        figure(f"{name}: longest time to all optima", max(times), "s")


def simulated(model, genomes, blocks, operations):
    tree = rearrange.parse_tree(f"({','.join(f'G{i}' for i in range(genomes))});")
    made = rearrange.simulate(model, tree=tree, blocks=blocks, operations=operations, seed=7)
    solutions, taken = all_optima(rearrange.pose(made.genomes, model))
    outcome = f"all medians ({solutions.count()})" if solutions else "declined"
    size = f"{genomes} simulated genomes, {blocks:,} blocks, {operations:,} operations"
    figure(f"{model}, {size}: {outcome}", taken, "s")


def main():
    logging.disable(logging.WARNING)
    if SHARED.is_dir():
        reference_triples()
        for model in BRANCH:
            real_triples("campanulaceae/genomes.txt", model, 286, circular=True)
            real_triples("streptococcus/genomes_permutations.txt", model, 100, circular=True)
        if LONG:
            for path in ("murphy/genomes.txt", "mammals7/blocks.txt", "amniotes/blocks.txt"):
                real_triples(path, "dcj", 10)
    for model in BRANCH:
        for size in ((3, 1000, 750), (3, 100_000, 30_000), (5, 100, 125), (50, 100, 500)):
            simulated(model, *size)


if __name__ == "__main__":
    main()
