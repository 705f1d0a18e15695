"""The speed of the DCJ pair methods. `--long` adds 100,000 blocks in 10,000 scaffolds."""

import logging
import sys
import tempfile
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from attrs import evolve

import rearrange
from measure import SHARED, command, figure, seconds
from rearrange.formats.orders import format_orders
from rearrange.plugin import Budget, prepared
from rearrange_dcj.pairwise.exchanges import exact_gain
from rearrange_dcj.pairwise.total_weight import total_weight

RNG = np.random.default_rng(20)


def random_pair(blocks):
    """A uniform signed permutation against the identity."""
    order = RNG.permutation(np.arange(1, blocks + 1)) * RNG.choice([-1, 1], blocks)
    return rearrange.pose(rearrange.from_permutation(order.tolist()), "dcj")


def assemblies(blocks, scaffolds, operations):
    """Two simulated relatives, each read as linear and broken at random into scaffolds."""

    def broken(genome):
        inner = np.setdiff1d(np.arange(blocks), genome.bounds)
        cuts = RNG.choice(inner, scaffolds - len(genome.sequences), replace=False)
        bounds, names = np.union1d(genome.bounds, cuts), tuple(map(str, range(scaffolds)))
        return evolve(genome, bounds=bounds, circular=np.zeros(scaffolds, bool), sequences=names)

    made = rearrange.simulate("dcj", blocks=blocks, chromosomes=20, operations=operations, seed=1)
    return {name: broken(genome) for name, genome in made.genomes.items()}


def fragmented(blocks, scaffolds, operations, goals=("", "")):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "assemblies.txt"
        path.write_text(format_orders(assemblies(blocks, scaffolds, operations)))
        shared = path, "--model", "dcj", "--seed", 1
        runs = command("count", *shared), command("sample", *shared, "-n", 100)
    if any(run.status for run in runs):
        sys.exit(f"A command failed or fell short: {runs}")
    job = f"count and 100 draws, {blocks:,} blocks, {scaffolds:,} scaffolds, {operations:,} DCJs"
    figure(f"{job} (commands)", sum(run.seconds for run in runs), "s", goals[0])
    figure(f"{job} (memory)", max(run.megabytes for run in runs), "MB", goals[1])


def distances():
    for blocks, goal in (1000, "8.5 µs"), (100_000, "2,500 µs"):
        problems = [random_pair(blocks) for _ in range(200_000 // blocks + 3)]
        pairs, distance = [each.pair for each in problems] * 5, problems[0].model.distance
        taken = seconds(lambda pairs=pairs, distance=distance: [distance(*p) for p in pairs])
        figure(f"DCJ distance, {blocks:,} blocks", taken / len(pairs) * 1e6, "µs", goal)


def draws():
    for blocks, goal in (100, "50 µs"), (1000, ""), (100_000, ""):
        problem, n = random_pair(blocks), 500_000 // blocks
        taken = seconds(partial(rearrange.sample, problem, n=n, seed=1))
        figure(f"one uniform DCJ scenario, {blocks:,} blocks", taken / n * 1e6, "µs", goal)
        scenarios = prepared(problem, Budget(), RNG).draw(n, RNG).operations
        taken = seconds(partial(problem.model.classify, problem.pair[0], scenarios))
        figure(f"the kinds of its operations, {blocks:,} blocks", taken / n * 1e6, "µs")


def swaps():
    for blocks in 100, 10_000, 1_000_000:
        chain = prepared(random_pair(blocks), Budget(), RNG, "swap")
        taken = seconds(partial(chain.advance, chain.start(0, RNG), 5_000_000, RNG))
        figure(f"swap steps, {blocks:,} blocks", 5 / taken, "million/s", "10 million/s")


def count_afresh(problem):
    exact_gain.cache_clear()
    total_weight.cache_clear()
    if not rearrange.count(problem).exact:
        sys.exit(f"The count of {problem} is not exact.")


def real_counts():
    for name in "murphy/genomes", "amniotes/blocks", "mammals7/blocks", "mammals15/blocks":
        genomes = rearrange.read_genomes(SHARED / "data" / f"{name}.txt")
        pairs = combinations(genomes, 2)
        problems = [rearrange.pose(genomes, "dcj", pick=p, shared_blocks=True) for p in pairs]
        times = [seconds(partial(count_afresh, problem), 1) for problem in problems]
        job = f"exact DCJ count, slowest of {len(times)} pairs in {Path(name).parent}"
        figure(job, max(times), "s", "1 s")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    # Commands come first, as a child's peak memory starts from that of this process.
    for operations in 200, 5000, 50_000:
        fragmented(20_000, 2000, operations, ("60 s", "1,000 MB"))
    if "--long" in sys.argv:
        fragmented(100_000, 10_000, 20_000)
    distances()
    draws()
    swaps()
    if (SHARED / "data").is_dir():
        real_counts()
