"""Hold the SCJ estimates and chains to exact answers: `python validation/scj.py [RUNS]`.

Each 95% interval should hold the exact count about 95% of the time, and each chain's mean edge
lengths should be the exact ones to within sampling error.
"""

import logging
import sys
from pathlib import Path

import numpy as np
from scipy.stats import binom

import rearrange
from rearrange.plugin import OverBudget
from rearrange_scj import Annealing, Exact, Gibbs

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from scj_modes import stars, three_ways

RUNS, DRAWS = int(sys.argv[1]) if len(sys.argv) > 1 else 100, 1000


def posed(orders, tree, kind):
    text = "".join(f">{name}\n{order}\n" for name, order in zip("abcdefg", orders, strict=False))
    return rearrange.pose(rearrange.parse_genomes(text), "scj", tree, kind)


def tangled(seed):
    """Three unrelated genomes, so placed that their adjacencies conflict in one large component."""
    rng = np.random.default_rng(seed)
    orders = ((rng.permutation(24) + 1) * rng.choice([-1, 1], 24) for _ in range(3))
    a, b, c = (" ".join(map(str, order)) + " @" for order in orders)
    return posed([a, c, a, c, c, b, b], rearrange.parse_tree("(((((a,b),c),d),e),(f,g));"), None)


def evolved(seed):
    made = rearrange.simulate("dcj", leaves=8, blocks=30, operations=60, seed=seed)
    return rearrange.pose(made.genomes, "scj", made.tree, "tree-scenario")


def multimodal(seed):
    """Four genomes that pair up in all three ways, so that a mode lies near each."""
    rng = np.random.default_rng(seed)
    holders = rng.choice(
        ["ab", "cd", "ac", "bd", "ad", "bc", *"abcd"], 50, p=[0.16] * 6 + [0.01] * 4
    )
    orders = (
        " ".join(f"{block} {'@' if name in has else '$'}" for block, has in enumerate(holders, 1))
        for name in "abcd"
    )
    return posed(orders, None, "median-scenario")


def many_modes(seed):
    """Trees of 5 to 16 clades with two or three modes each, alone or coupled."""
    rng = np.random.default_rng(seed)
    kinds = [
        {"clades": 16},
        {"clades": 8, "nested": True},
        {"clades": 6, "coupled": rng.integers(2, 15)},
        {"clades": 5, "nested": True, "coupled": 2},
        {"clades": 8, "inversions": True},
    ]
    return stars(rng, **kinds[seed % 6]) if seed % 6 < len(kinds) else three_ways(rng)


def solvable(make, wanted):
    """Some problems of one family with their exact counts."""
    found, seed = [], 0
    while len(found) < wanted:
        problem = make(seed := seed + 1)
        try:
            found.append((problem, rearrange.count(problem, sampler="exact").log10))
        except OverBudget:
            continue
    return found


def covers(title, cases, sampler):
    hits, doubted, worst = 0, 0, 0.0
    for seed in range(RUNS):
        problem, log10 = cases[seed % len(cases)]
        found = rearrange.count(problem, sampler=sampler, seed=seed, precision=0.06)
        hits += found.log10_interval[0] <= log10 <= found.log10_interval[1]
        doubted += bool(found.shortfalls)
        worst = max(worst, abs(found.log10 - log10))
    print(f"{title}: {hits} of {RUNS} intervals hold the exact count", end="; ")
    print(f"worst error {worst:.3f} in log10; {doubted} marked as unsure", flush=True)
    return binom.cdf(hits, RUNS, 0.95) > 1e-3


def agrees(title, cases, sampler):
    errors = []
    for seed, (problem, _) in enumerate(cases):
        exact, chain = (
            np.array([*rearrange.sample(problem, sampler=each, n=n, seed=seed).lengths.values()])
            for each, n in ((Exact(), 10 * DRAWS), (sampler, DRAWS))
        )
        spread = exact.std(axis=1) * np.sqrt(1.1 / DRAWS)
        errors += list((chain.mean(axis=1) - exact.mean(axis=1))[spread > 0] / spread[spread > 0])
    worst, usual = np.abs(errors).max(), np.sqrt(np.mean(np.square(errors)))
    print(f"{title}: errors of {len(errors)} mean lengths: {usual:.2f} s.e., worst {worst:.1f}")
    return worst < 5.5 and usual < 1.5


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    tangles, trees, modes = (solvable(make, 10) for make in (tangled, evolved, multimodal))
    trials = [
        ("Wide components", tangles, Exact(max_width=1)),
        ("Annealing on trees", trees, Annealing()),
        ("Annealing with wide components", trees, Annealing(max_width=0)),
        ("Annealing on medians with several modes", modes, Annealing()),
        ("Annealing on trees with many modes", solvable(many_modes, 12), Annealing()),
    ]
    passed = [check(*trial) for trial in trials for check in (covers, agrees)]
    passed.append(agrees("Gibbs", tangles, Gibbs()))
    sys.exit(not all(passed))
