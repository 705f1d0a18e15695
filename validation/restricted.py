"""Hold the particles for restricted DCJ to the exact table, to rejection, and to themselves.

    python validation/restricted.py [RUNS]

Prints the figures, and exits with 1 if one is off. A correct program does so about once in 1,000.
"""

import logging
import math
import sys
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

import rearrange
from rearrange.plugin import Budget, prepared

DATA = Path(__file__).resolve().parents[2] / "shared/data"
MODEL = "restricted-dcj"
MOST_ERRORS = 4.2
REJECTION_DRAWS = 200_000


def kinds(problem, scenarios):
    """How many events of each kind each scenario has."""
    model = problem.model
    labels = model.classify(problem.pair[0], scenarios)
    counts = (labels[..., None] == np.arange(len(model.kinds))).sum(axis=1)
    return counts / [model.kind_costs.get(kind, 1) for kind in model.kinds]


def drawn(problem, n):
    """The kinds of the particles' draws, and how many draws they are worth."""
    samples = rearrange.sample(problem, sampler="particles", n=n, seed=1)
    scenarios = np.concatenate([batch.operations for batch in samples.batches()])
    return kinds(problem, scenarios), min(n, samples.diagnostics.ess)


def agree(title, names, one, other):
    """Each side is the kinds of some draws, and their worth."""
    spread = np.vstack([one[0], other[0]]).std(axis=0)
    errors = np.maximum(spread * math.sqrt(1 / one[1] + 1 / other[1]), 2 / min(one[1], other[1]))
    means = one[0].mean(axis=0), other[0].mean(axis=0)
    worst = np.abs((means[0] - means[1]) / errors).max()
    cells = (f"{name} {a:.2f} and {b:.2f}" for name, a, b in zip(names, *means, strict=True))
    print(f"{title}: {', '.join(cells)}; at most {worst:.1f} standard errors", flush=True)
    return worst <= MOST_ERRORS


def estimated(problem, seed=1):
    """log10 of the count, and its standard error."""
    count = rearrange.count(problem, sampler="particles", seed=seed)
    return count.log10, np.ptp(count.log10_interval) / 4


def counts_agree(title, one, other):
    apart = abs(one[0] - other[0]) / math.hypot(one[1], other[1])
    print(
        f"{title}: log10 {one[0]:.3f} and {other[0]:.3f}, {apart:.1f} standard errors", flush=True
    )
    return apart <= MOST_ERRORS


def directions_agree(title, problem, n):
    backward, names = problem.edge(*problem.pair[::-1]), problem.model.kinds
    counts, worth = drawn(backward, n)
    undone = {"fusion": "fission", "fission": "fusion"}
    mirrored = counts[:, [names.index(undone.get(name, name)) for name in names]]
    title += ", forward and backward"
    return counts_agree(title, estimated(problem), estimated(backward)) & agree(
        title, names, drawn(problem, n), (mirrored, worth)
    )


def rejected(problem):
    """From exact DCJ draws: the count as in `estimated`, and the kinds of those that pass."""
    plain, rng, kept = problem.under("dcj"), np.random.default_rng(1), []
    solutions, names = prepared(plain, Budget(), rng, "exact"), np.array(plain.model.kinds)
    rise = np.isin(names, ["excision", "circularisation"]).astype(int)
    rise -= np.isin(names, ["integration", "linearisation"])
    for _ in range(REJECTION_DRAWS // 10_000):
        scenarios = solutions.draw(10_000, rng).operations
        rings = rise[plain.model.classify(plain.pair[0], scenarios)].cumsum(axis=1) > 0
        kept.append(kinds(problem, scenarios[~(rings[:, 1:] & rings[:, :-1]).any(axis=1)]))
    kept = np.vstack(kept)
    share = len(kept) / REJECTION_DRAWS
    error = math.sqrt((1 - share) / len(kept)) / math.log(10)
    return (math.log10(solutions.count()) + math.log10(share), error), kept


def rejection_agrees(title, problem, n):
    count, kept = rejected(problem)
    title += f", particles and {len(kept):,} draws by rejection"
    return counts_agree(title, estimated(problem), count) & agree(
        title, problem.model.kinds, drawn(problem, n), (kept, len(kept))
    )


def intervals_cover(runs):
    """On fresh pairs, half of them circles, as large as the exact table takes."""
    covered = 0
    for seed in range(runs):
        circular = seed % 2 == 0
        shape = {"chromosomes": 1 if circular else 4, "circular": circular}
        made = rearrange.simulate(MODEL, blocks=40, operations=11, seed=seed, **shape)
        problem = rearrange.pose(made.genomes, MODEL)
        truth = rearrange.count(problem, method="exact").log10
        low, high = rearrange.count(problem, sampler="particles", seed=seed).log10_interval
        covered += low <= truth <= high
    print(f"{covered} of {runs} intervals cover the exact count", flush=True)
    return binomtest(covered, runs, 0.95, alternative="less").pvalue > 1e-4


def main():
    logging.disable(logging.WARNING)
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    made = rearrange.simulate(MODEL, blocks=300, chromosomes=20, operations=60, seed=1)
    simulated = rearrange.pose(made.genomes, MODEL)
    passed = [intervals_cover(runs), rejection_agrees("simulated", simulated, 20 * runs)]
    if DATA.is_dir():
        murphy = rearrange.read_genomes(DATA / "murphy/genomes.txt")
        for pick in ("human,cat", "human,mouse"):
            problem = rearrange.pose(murphy, MODEL, pick=pick)
            passed.append(directions_agree(pick, problem, 20 * runs))
        amniotes = rearrange.read_genomes(DATA / "amniotes/blocks.txt")
        rodents = rearrange.pose(amniotes, MODEL, pick="Mus_musculus,Rattus_norvegicus")
        passed.append(rejection_agrees("mouse and rat", rodents, 20 * runs))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
