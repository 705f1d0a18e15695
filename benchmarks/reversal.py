"""The speed of the reversal pair methods, on uniform signed permutations against the identity.

`--long` adds the largest exact count in a minute, and the published chains at greater distances.
"""

import logging
import math
import sys
import time
from contextlib import suppress
from functools import partial
from itertools import count

import numpy as np

import rearrange
from measure import figure, seconds
from rearrange.engine.mcmc.diagnostics import mixing
from rearrange.engine.mcmc.traces import slowest_choices, trace_statistics
from rearrange.plugin import Budget, prepared
from rearrange_reversal import sorting_scenario
from rearrange_reversal.pairwise import Exact, FastWindow

RNG = np.random.default_rng(40)
SIXTEEN = "-12 11 -10 -1 16 -4 -3 15 -14 9 -8 -7 -2 -13 5 -6"
CHAINS = 4


def random_pair(blocks):
    order = RNG.permutation(np.arange(1, blocks + 1)) * RNG.choice([-1, 1], blocks)
    return rearrange.pose(rearrange.from_permutation(order.tolist()), "reversal")


def at_distance(distance):
    while True:
        problem = random_pair(distance + 1)
        if problem.model.distance(*problem.pair) == distance:
            return problem


def timed(job):
    began = time.process_time()
    return job(), time.process_time() - began


def basics():
    for blocks, goal in ((1000, "22 µs"), (100_000, "4,000 µs")):
        pairs = [list(random_pair(blocks).genomes.values()) for _ in range(100_000 // blocks + 2)]
        spent = seconds(lambda pairs=pairs: [rearrange.distance(*p, "reversal") for p in pairs])
        figure(f"distance, {blocks:,} blocks", 1e6 * spent / len(pairs), "µs", goal)
    for blocks, goal in ((1000, "27 ms"), (10_000, "1,450 ms")):
        spent = seconds(partial(sorting_scenario, *random_pair(blocks).genomes.values()))
        figure(f"one scenario, {blocks:,} blocks", 1e3 * spent, "ms", goal)
    for blocks, goal in ((100, "0.35 ms"), (1000, "67 ms")):
        problems = [random_pair(blocks) for _ in range(9)]
        spent = seconds(lambda problems=problems: [p.model.steps(*p.pair) for p in problems])
        figure(f"all sorting reversals, {blocks:,} blocks", 1e3 * spent / len(problems), "ms", goal)
    counting = partial(rearrange.count, rearrange.from_permutation(SIXTEEN), "reversal")
    assert counting().count == 505_634_256
    figure("the count 505,634,256", seconds(counting), "s", "0.08 s")


def giving_up():
    def attempt(problem):
        with suppress(rearrange.OverBudget):
            Exact().prepare(problem, Budget(), RNG)

    for blocks in (20, 24, 30, 100):
        spent = [timed(partial(attempt, random_pair(blocks)))[1] for _ in range(5)]
        figure(
            f"`exact` finishes or gives up under `auto`, {blocks} blocks, median",
            np.median(spent),
            "s",
        )


def particles():
    rearrange.sample(at_distance(30), n=50, seed=1)
    for distance, precision, goal in ((100, 0.04, "5% in 1 s"), (300, 0.06, "10% in 10 s")):
        problem = at_distance(distance)
        runs = [
            timed(partial(rearrange.count, problem, precision=precision, seed=seed))
            for seed in range(16 if distance == 100 else 8)
        ]
        error = np.std([found.log10 for found, _ in runs], ddof=1) * math.log(10)
        job = f"count at distance {distance}, spread between runs {error:.1%}"
        figure(job, np.mean([spent for _, spent in runs]), "s", goal)
    runs = [timed(partial(rearrange.sample, at_distance(100), n=1300, seed=1)) for _ in range(3)]
    job = "1,000 effective draws at distance 100, all in"
    figure(job, np.mean([1000 * spent / samples.ess for samples, spent in runs]), "s", "5 s")


def effective_rate(problem, sampler, allowed):
    """Effective draws per second, by the slowest statistic. The burn-in is not charged.

    A chain that has not mixed is credited with the few draws that the estimate gives it.
    """
    chain = prepared(problem, Budget(), RNG, sampler)
    states = [chain.start(number, RNG) for number in range(CHAINS)]
    steps = max(1, int(allowed / chain.cost / CHAINS / 4))
    states, burn_in = timed(lambda: [chain.walk(state, steps, RNG) for state in states])
    steps = max(8, int(steps * allowed / burn_in))
    gap, looks = steps // 4000 + 1, []
    began = time.process_time()
    for _ in range(steps // gap):
        states = [chain.walk(state, gap, RNG) for state in states]
        looks += map(chain.observe, states)
    spent = time.process_time() - began
    draws = chain.collect(np.stack(looks), RNG)
    traces = np.hstack([trace_statistics(draws), slowest_choices(draws, CHAINS)])
    judged = mixing(traces.reshape(-1, CHAINS, traces.shape[1]).swapaxes(0, 1))
    return judged.ess / spent, "" if judged.rhat < 1.1 else ", not converged"


def race(distance, allowed):
    problem, unit = at_distance(distance), "effective draws/s"
    ours, _ = effective_rate(problem, None, allowed)
    figure(f"the default, distance {distance}", ours, unit)
    widths = [None, 3, 4, 6, 8, 12, 16, 24, distance]
    rates = {width: effective_rate(problem, FastWindow(width), allowed) for width in widths}
    best = max(rates, key=rates.get)
    rate, doubt = rates[best]
    figure(f"`window` at its best width, {best or 'varying'}{doubt}", rate, unit)
    figure(f"the default over `window`, distance {distance}", ours / rate, "times", "10 times")
    for sampler in ("prefix", "tempering"):
        rate, doubt = effective_rate(problem, sampler, allowed)
        figure(f"`{sampler}`, distance {distance}{doubt}", rate, unit)


def largest_exact():
    """The most blocks at which two of three random permutations are counted in a minute."""
    for blocks in count(15):
        times = []
        while len(times) < 2 or (len(times) == 2 and min(times) < 60 <= max(times)):
            counting = partial(rearrange.count, random_pair(blocks), method="exact")
            found, spent = timed(partial(counting, max_time=180))
            times.append(spent if found.exact else math.inf)
        if np.median(times) >= 60:
            return figure("largest random permutation counted in a minute", blocks - 1, "blocks")
        figure(f"exact count, {blocks} blocks, median", np.median(times), "s")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    basics()
    giving_up()
    particles()
    race(50, allowed=2)
    if "--long" in sys.argv:
        race(100, allowed=10)
        race(200, allowed=20)
        largest_exact()
