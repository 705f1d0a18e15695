"""Count the false alarms of `compare` on the bundled samplers, and the biases that it catches.

Prints the figures, and exits with 1 if honest samplers are flagged in more than one comparison, or
if a bias is missed in more than a fifth of them.
"""

import logging
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from attrs import frozen

import rearrange
from rearrange.plugin import Independent, Sampler, prepared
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
ROUNDS, BIASED_RUNS, TILT = 8, 10, 0.3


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


def false_alarms(executor):
    alarms = tested = 0
    for seed, (model, kind, size) in enumerate(INPUTS * ROUNDS):
        made = rearrange.simulate(model, seed=seed, **size)
        posing = {"problem": kind, "tree": made.tree if kind == "labeling" else None}
        rows = rearrange.compare(
            made.genomes, model, seconds=SECONDS, seed=seed, executor=executor, **posing
        )
        wrong = [row for row in rows if row.status in ("flagged", "crashed")]
        for row in wrong:
            print(f"seed {seed}, {kind}, {row.title}: {row.flags or row.reason}", flush=True)
        alarms += bool(wrong)
        tested += sum(row.status in ("ok", "flagged") for row in rows)
    print(f"false alarms: {alarms} in {len(INPUTS) * ROUNDS} comparisons, of {tested} samplers")
    return alarms <= 1


def caught(executor):
    genomes, found = rearrange.example("mammals").genomes, 0
    for seed in range(BIASED_RUNS):
        rows = rearrange.compare(genomes, "dcj", [Biased(), "exact"], seed=seed, executor=executor)
        found += [row.status for row in rows] == ["flagged", "ok"]
    print(f"a bias in {TILT:.0%} of the draws: caught in {found} of {BIASED_RUNS} comparisons")
    return found >= 0.8 * BIASED_RUNS


def main():
    logging.disable(logging.WARNING)
    with ThreadPoolExecutor(1) as executor:  # One process loads each kernel once.
        return 0 if all([false_alarms(executor), caught(executor)]) else 1


if __name__ == "__main__":
    sys.exit(main())
