"""The example of a derived model at real size, through the Python API."""

import argparse
import logging
import runpy
import time
from pathlib import Path

import rearrange
from measure import figure

EXAMPLE = Path(__file__).parents[1] / "examples/translocations/rearrange_translocations.py"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chromosomes", nargs="*", type=int, default=[20, 10, 5])
    logging.disable(logging.WARNING)
    model = runpy.run_path(str(EXAMPLE))["Translocations"]()
    warm = rearrange.simulate(model, blocks=300, chromosomes=10, operations=15, seed=1).genomes
    rearrange.sample(warm, model, n=10, seed=1)
    for chromosomes in parser.parse_args().chromosomes:
        size = {"blocks": 300, "chromosomes": chromosomes, "operations": 152}
        began = time.process_time()
        genomes = rearrange.simulate(model, seed=100 + chromosomes, **size).genomes
        simulated = time.process_time()
        count = rearrange.count(genomes, model, seed=1)
        counted = time.process_time()
        samples = rearrange.sample(genomes, model, seed=1)
        sampled = time.process_time()
        job = f"{chromosomes} chromosomes, distance {count.score}"
        figure(f"{job}: simulate", simulated - began, "s")
        figure(f"{job}: count, {count}", counted - simulated, "s")
        figure(f"{job}: sample, ESS {samples.diagnostics.ess:.0f}", sampled - counted, "s")


if __name__ == "__main__":
    main()
