"""Hold the DCJ chains and the estimate to the exact method, through the public API.

Prints the figures, and exits with 1 if one is off. A correct program does so about once in 1,000.
"""

import logging
import math
import sys
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

import rearrange

MURPHY = Path(__file__).resolve().parents[2] / "shared/data/murphy/genomes.txt"
DRAWS = {"exact": 100_000, "matching": 20_000, "swap": 400}
RUNS = 200
MOST_ERRORS = 4.2


def kinds(problem, sampler, n):
    """How many operations of each kind each draw has, and how many draws they are worth."""
    samples = rearrange.sample(problem, sampler=sampler, n=n, seed=1, effort=4)
    model, diagnostics = problem.model, samples.diagnostics
    labels = np.concatenate(
        [model.classify(problem.pair[0], batch.operations) for batch in samples.batches()]
    )
    counts = np.stack([(labels == kind).sum(axis=1) for kind in range(len(model.kinds))], axis=1)
    return counts, min(n, diagnostics.ess) if diagnostics else n


def samplers_agree(title, problem, draws):
    found = {sampler: kinds(problem, sampler, n) for sampler, n in draws.items()}
    exact, _ = found["exact"]
    print(f"Mean number of operations, {title}\n{'':16}" + "".join(f"{s:>20}" for s in found))
    worst = 0.0
    for kind, name in enumerate(problem.model.kinds):
        cells, spread = [], exact[:, kind].std()
        for counts, worth in found.values():
            mean = counts[:, kind].mean()
            cells.append(f"{mean:11.3f} ± {spread / math.sqrt(worth):6.3f}")
            error = max(spread * math.sqrt(1 / worth + 1 / len(exact)), 1 / worth)
            worst = max(worst, abs(mean - exact[:, kind].mean()) / error)
        print(f"{name:16}" + "".join(cells))
    print(f"The largest difference is {worst:.1f} standard errors.\n", flush=True)
    return worst <= MOST_ERRORS


def interval_covers(title, problem):
    truth = rearrange.count(problem, method="exact")
    runs = [rearrange.count(problem, method="estimate", seed=seed) for seed in range(RUNS)]
    low, high = np.transpose([run.log10_interval for run in runs])
    covered = int(((low <= truth.log10) & (truth.log10 <= high)).sum())
    print(
        f"{title}: {covered} of {RUNS} intervals cover the count, {truth}; "
        f"mean width {np.mean(high - low):.2g} in log10",
        flush=True,
    )
    return truth.exact and binomtest(covered, RUNS, 0.95).pvalue > 1e-4


def lone_joins_and_cuts(each):
    """Two assemblies of one chromosome, broken at different places."""
    texts = (
        " ".join(f"{block} $" if block % 2 == side else str(block) for block in range(2 * each + 1))
        for side in range(2)
    )
    return rearrange.pose(rearrange.parse_genomes(">a\n{}\n>b\n{}".format(*texts)), "dcj")


def main():
    logging.disable(logging.WARNING)
    relatives = rearrange.simulate("dcj", blocks=150, chromosomes=30, operations=200, seed=2)
    pairs = {
        "simulated, 30 chromosomes": rearrange.pose(relatives.genomes, "dcj"),
        "simulated, 1,000 scaffolds": lone_joins_and_cuts(1000),
    }
    fragments = pairs["simulated, 1,000 scaffolds"]
    passed = [samplers_agree("1,000 scaffolds", fragments, {"exact": 4000, "matching": 1000})]
    if MURPHY.is_file():
        real = rearrange.pose(rearrange.read_genomes(MURPHY), "dcj", pick="human,mouse")
        passed.append(samplers_agree("human against mouse", real, DRAWS))
        pairs["human against mouse"] = real
    passed += [interval_covers(title, problem) for title, problem in pairs.items()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
