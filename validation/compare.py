"""Count the false alarms of `compare` on the bundled samplers, and the biases that it catches.

Prints the figures, and exits with 1 if honest samplers are flagged in more than one comparison, or
if a bias is missed in more than a fifth of them, or if a chain without its Hastings ratio passes.
"""

import argparse
import logging
import math
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from attrs import frozen

import rearrange
from rearrange.plugin import Independent, Sampler, Window, prepared
from rearrange.samplers.window.steps import FromSteps
from rearrange.statistics.breakpoints import reuse

SECONDS = 0.2
INPUTS = [
    ("dcj", "pairwise", {"blocks": 6, "chromosomes": 2, "operations": 4}),
    ("dcj", "pairwise", {"blocks": 40, "chromosomes": 6, "operations": 8}),
    ("reversal", "pairwise", {"blocks": 6, "operations": 4}),
    ("reversal", "pairwise", {"blocks": 20, "operations": 6}),
    ("scj", "labeling", {"leaves": 6, "blocks": 8, "operations": 24}),
    ("scj", "median-scenario", {"leaves": 4, "blocks": 5, "operations": 8}),
    ("dcj", "labeling", {"leaves": 4, "blocks": 5, "operations": 6}),
    ("reversal", "median", {"leaves": 3, "blocks": 6, "operations": 8}),
]
BIASED_RUNS, TILT = 10, 0.3


class Tilted(Independent):
    """Some of the time, takes the one with more reuse of two uniform draws."""

    def __init__(self, exact):
        self.exact, self.score, self.cost = exact, exact.score, 2 * exact.cost

    def draw(self, n, rng):
        draws = self.exact.draw(2 * n, rng)
        better = reuse(draws).reshape(n, 2).argmax(axis=1)
        return draws[2 * np.arange(n) + better * (rng.random(n) < TILT)]


@frozen
class Biased(Sampler):
    name, problems, guarantee = "biased", ("pairwise",), "exact"

    def prepare(self, problem, budget, rng):
        return Tilted(prepared(problem, budget, rng))


class Accepted(FromSteps):
    def redraw(self, scenario, bounds, rng):
        proposal, gains = super().redraw(scenario, bounds, rng)
        return proposal, 0 * gains


class Uncorrected(Window):
    name = "uncorrected"

    def stretches(self, problem, budget):
        return Accepted(problem.model, *problem.pair, budget)


def uncorrected(executor):
    statuses = Counter()
    for seed in range(BIASED_RUNS):
        genomes = rearrange.simulate("reversal", blocks=5 + seed, operations=5, seed=seed).genomes
        found = rearrange.count(genomes, "reversal")
        if found.count == math.factorial(found.score):  # Steps that commute leave no bias.
            continue
        (row,) = rearrange.compare(
            genomes, "reversal", Uncorrected(), seconds=SECONDS, seed=seed, executor=executor
        )
        statuses[row.status] += 1
    print(f"a chain that accepts every proposal: {dict(statuses)}")
    return not statuses["ok"]


def false_alarms(executor, rounds):
    alarms = tested = 0
    for seed, (model, kind, size) in enumerate(INPUTS * rounds):
        made = rearrange.simulate(model, seed=seed, **size)
        posing = {"problem": kind, "tree": made.tree if kind == "labeling" else None}
        rows = rearrange.compare(
            made.genomes, model, seconds=SECONDS, seed=seed, executor=executor, **posing
        )
        wrong = [row for row in rows if row.status in ("flagged", "crashed")]
        for row in wrong:
            print(f"seed {seed}, {kind}, {row.title}: {row.flags or row.reason}", flush=True)
        alarms += bool(wrong)
        tested += sum(row.status in ("ok", "inconclusive", "flagged") for row in rows)
    print(f"false alarms: {alarms} in {len(INPUTS) * rounds} comparisons, of {tested} samplers")
    return alarms <= 1


def caught(executor):
    genomes, found = rearrange.example("mammals").genomes, 0
    for seed in range(BIASED_RUNS):
        rows = rearrange.compare(genomes, "dcj", [Biased(), "exact"], seed=seed, executor=executor)
        found += [bool(row.flags) for row in rows] == [True, False]
    print(f"a bias in {TILT:.0%} of the draws: caught in {found} of {BIASED_RUNS} comparisons")
    return found >= 0.8 * BIASED_RUNS


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=8, help="comparisons of each kind of input")
    rounds = parser.parse_args().rounds
    logging.disable(logging.WARNING)
    with ThreadPoolExecutor(1) as executor:  # One process loads each kernel once.
        return (
            0
            if all([uncorrected(executor), caught(executor), false_alarms(executor, rounds)])
            else 1
        )


if __name__ == "__main__":
    sys.exit(main())
