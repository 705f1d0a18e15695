"""The speed of the SCJ plugin. `--long` adds the largest inputs."""

import logging
import resource
import sys
import tempfile
import time

import numpy as np

import rearrange
from measure import SHARED, command, figure, seconds
from rearrange.plugin import Budget
from rearrange_scj import Exact, Gibbs

DATA = SHARED / "data"
VERTEBRATES = "amniotes/blocks.txt", "amniotes/vertebrates8.nwk"


def real(genomes, tree, problem=None):
    read = rearrange.read_genomes(DATA / genomes), "scj", rearrange.read_tree(DATA / tree)
    return rearrange.pose(*read, problem, shared_blocks=True)


def prepare(problem, sampler=None):
    return (sampler or Exact()).prepare(problem, Budget(), np.random.default_rng(1))


def timed(job):
    began = time.process_time()
    result = job()
    return result, time.process_time() - began


def main_job():
    genomes, tree = (DATA / name for name in VERTEBRATES)
    arguments = "sample", "--model", "scj", genomes, "--tree", tree, "-n", 1000
    with tempfile.TemporaryDirectory() as empty:
        first = command(*arguments, NUMBA_CACHE_DIR=empty)
    runs = [command(*arguments) for _ in range(3)]
    assert not any(run.status for run in (first, *runs))
    job = "Eight vertebrates, count and 1,000 draws, as a command"
    figure(job, min(runs).seconds, "s", "2 s")
    figure(f"{job}: memory", min(runs).megabytes, "MB", "300 MB")
    figure(f"{job}: nothing compiled yet", first.seconds, "s", "a few seconds")
    genomes, tree = DATA / "murphy/genomes.txt", DATA / "murphy/tree.nwk"
    run = min(
        command("sample", "--model", "scj", genomes, "--tree", tree, "-n", 10_000) for _ in range(3)
    )
    figure("murphy, 10,000 draws as a command", 10_000 / run.seconds, "draws/s", "2,400 draws/s")


def labelings():
    mammals = real("mammals15/blocks.txt", "mammals15/tree.nwk")
    figure("mammals15, exact count", seconds(lambda: rearrange.count(mammals)), "s", "0.5 s")
    murphy = real("murphy/genomes.txt", "murphy/tree.nwk")
    rate = 200_000 / seconds(lambda: rearrange.sample(murphy, n=200_000, seed=1))
    figure("murphy, draws in memory", rate, "draws/s", "100,000 draws/s")


def gibbs():
    problem, rng = real(*VERTEBRATES), np.random.default_rng(1)
    chain = prepare(problem, Gibbs())
    taken = seconds(lambda: chain.advance(chain.start(0, rng), 10**7, rng))
    figure("Eight vertebrates, 10^7 Gibbs steps", taken, "s", "2 s")

    # Both sides make the same Draws, with no pilot or diagnostics on the clock. The chain gets the
    # best of several thinnings, and is judged by its slowest edge length.
    from arviz_stats.base import array_stats

    exact, n = prepare(problem), 4000
    independent = n / seconds(lambda: [exact.draw(n // 8, rng) for _ in range(8)])
    state, best = chain.advance(chain.start(0, rng), 100 * chain.sweep, rng), 0.0

    def thinned(steps):
        looks = np.array([chain.observe(chain.advance(state, steps, rng)) for _ in range(n)])
        return np.concatenate([chain.collect(some, rng).lengths for some in np.split(looks, 8)])

    for sweeps in (0.5, 1, 2, 4, 8):
        lengths, taken = timed(lambda sweeps=sweeps: thinned(int(sweeps * chain.sweep)))
        moving = lengths[:, lengths.std(axis=0) > 0].T[:, None].astype(float)
        best = max(best, array_stats.ess(moving, method="mean").min() / taken)
    figure("Eight vertebrates, `exact`", independent, "effective draws/s")
    figure("Eight vertebrates, `gibbs`", best, "effective draws/s")
    figure("`exact` over `gibbs`", independent / best, "times", "10 times")


def scenarios():
    problem = real(*VERTEBRATES, "tree-scenario")
    rearrange.sample(problem, n=10, seed=0)
    drawn, taken = timed(lambda: rearrange.sample(problem, n=1500, seed=1))
    job = "Eight vertebrates, `tree-scenario`"
    assert drawn.diagnostics.converged
    figure(f"{job}, {drawn.diagnostics.ess:,.0f} effective draws", taken, "s", "1,000 in 60 s")
    figure(f"{job}, R-hat - 1", drawn.diagnostics.rhat - 1, "", "below 0.05")
    counted, taken = timed(lambda: rearrange.count(problem, seed=1))
    low, high = counted.log10_interval
    figure(f"{job}, log10 count {counted.log10:.2f} ± {(high - low) / 2:.2f}", taken, "s")
    murphy = real("murphy/genomes.txt", "murphy/tree.nwk", "tree-scenario")
    figure("murphy, `tree-scenario`, exact count", seconds(lambda: rearrange.count(murphy), 1), "s")


def simulated(leaves, blocks):
    """The count and 100 draws, for genomes that one DCJ per 200 blocks separates on each edge."""
    made = rearrange.simulate(
        "dcj",
        leaves=leaves,
        blocks=blocks,
        chromosomes=20,
        operations=leaves * blocks // 100,
        seed=7,
    )
    genomes, tree = made.genomes, made.tree
    del made

    def job():
        assert rearrange.count(genomes, "scj", tree=tree).exact
        rearrange.sample(genomes, "scj", tree=tree, n=100, seed=1)

    return seconds(job, 1)


def growth(long):
    small, large = simulated(30, 10_000), simulated(30, 100_000)
    figure("30 simulated genomes, 100,000 over 10,000 blocks", large / small, "times", "15 times")
    if long:
        small, large = simulated(1000, 1000), simulated(1000, 10_000)
        job = "1,000 simulated genomes of 10,000 blocks, count and 100 draws"
        figure(job, large, "s", "60 s")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        figure(f"{job}: memory, with the simulation's", peak, "MB", "2,000 MB")
        figure(
            "1,000 simulated genomes, 10,000 over 1,000 blocks", large / small, "times", "15 times"
        )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    if DATA.is_dir():
        main_job()
        labelings()
        gibbs()
        scenarios()
    growth("--long" in sys.argv)
