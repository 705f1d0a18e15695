"""The speed of restricted DCJ on real genomes. `--long` adds the largest pair and the trees."""

import logging
import sys
import time

import rearrange
from measure import SHARED, figure

MODEL = "restricted-dcj"
PAIRS = [
    ("murphy/genomes.txt", "human,cat"),
    ("murphy/genomes.txt", "human,mouse"),
    ("mammals7/blocks.txt", "hg18,rn4"),
]
TREES = [
    ("brenthis/markers", "brenthis/tree.nwk"),
    ("lepidoptera/busco", "lepidoptera/tree.nwk"),
    ("murphy/genomes.txt", "murphy/tree.nwk"),
    ("mammals7/blocks.txt", "mammals7/tree.nwk"),
    ("amniotes/blocks.txt", "amniotes/vertebrates8.nwk"),
]


def timed(job):
    began = time.process_time()
    return job(), time.process_time() - began


def pair(file, pick):
    problem = rearrange.pose(rearrange.read_genomes(SHARED / "data" / file), MODEL, pick=pick)
    count, taken = timed(lambda: rearrange.count(problem, seed=1, precision=0.05))
    low, high = count.log10_interval
    error = (10 ** ((high - low) / 4) - 1) * 100
    figure(f"{pick}, distance {count.score}: the count, standard error {error:.1f}%", taken, "s")
    samples, taken = timed(lambda: rearrange.sample(problem, seed=1))
    figure(f"{pick}: 1,000 draws, worth {samples.diagnostics.ess:,.0f}", taken, "s")


def tree(file, newick):
    genomes = rearrange.read_genomes(SHARED / "data" / file)
    problem = rearrange.pose(genomes, MODEL, tree=rearrange.read_tree(SHARED / "data" / newick))
    samples, taken = timed(lambda: rearrange.sample(problem, seed=1))
    worth = f"worth {samples.diagnostics.ess:,.0f}" if samples.diagnostics else "independent"
    state = "converged" if samples.converged else "not converged"
    figure(f"{newick}: score {samples.score}, 1,000 draws, {worth}, {state}", taken, "s")


def main():
    logging.disable(logging.WARNING)
    if not SHARED.is_dir():
        sys.exit("The real genomes are absent.")
    warm = rearrange.simulate(MODEL, blocks=80, chromosomes=6, operations=40, seed=1)
    rearrange.sample(warm.genomes, MODEL, n=10, seed=1)
    for row in PAIRS if "--long" in sys.argv else PAIRS[:2]:
        pair(*row)
    for row in TREES if "--long" in sys.argv else ():
        tree(*row)


if __name__ == "__main__":
    main()
