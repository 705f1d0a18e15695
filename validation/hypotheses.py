"""Measure how often each hypothesis test rejects at the 5% level: on null data, and on data with
fragile sites or with selection for balance.

The data come from the plain simulator below, which shares no code with the tests' own null. Prints
the figures, and exits with 1 if a test rejects null data too often or has too little power.
"""

import argparse
import logging
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

import rearrange

SIMULATIONS, DRAWS, LENGTH = 39, 8, 3_000_000
LEAST_POWER = 0.5


class Circle:
    """A circular genome as stretches (start, end) of the first genome. A flipped one runs down."""

    def __init__(self, stretches=((0, LENGTH),)):
        self.stretches = list(stretches)

    def reversed(self, begin, end):
        """The genome with the base pairs from `begin` to `end` flipped."""
        parts, at = ([], [], []), 0
        for start, stop in self.stretches:
            size, sign = abs(stop - start), 1 if stop > start else -1
            for part, low, high in zip(parts, (0, begin, end), (begin, end, LENGTH), strict=True):
                low, high = max(low - at, 0), min(high - at, size)
                if low < high:
                    part.append((start + sign * low, start + sign * high))
            at += size
        return Circle([*parts[0], *((stop, start) for start, stop in parts[1][::-1]), *parts[2]])

    def position(self, point):
        """Where a point of the first genome is now."""
        at = 0
        for start, stop in self.stretches:
            if min(start, stop) <= point <= max(start, stop):
                return at + abs(point - start)
            at += abs(stop - start)

    def imbalance(self):
        return abs(2 * abs(self.position(ORIGIN) - self.position(TERMINUS)) / LENGTH - 1)


ORIGIN, TERMINUS = 700_001, 700_001 + LENGTH // 2


def anywhere(genome, rng):
    return sorted(rng.integers(LENGTH, size=2).tolist())


def short(genome, rng):
    begin = int(rng.integers(LENGTH))
    return sorted([begin, (begin + 1000 + int(rng.exponential(LENGTH / 30))) % LENGTH])


def at_sites(sites, weights, genome, rng):
    chosen = rng.choice(sites, 2, replace=False, p=weights / weights.sum())
    return sorted(genome.position(int(site)) for site in chosen)


def balanced(place, tolerance, genome, rng):
    """A reversal is kept with a chance that falls with the imbalance that it leaves."""
    while True:
        span = place(genome, rng)
        if rng.random() < np.exp(-genome.reversed(*span).imbalance() / tolerance):
            return span


def evolved(genome, place, steps, rng):
    for _ in range(steps):
        genome = genome.reversed(*place(genome, rng))
    return genome


def as_blocks(genomes, cuts=(), shortest=1):
    """Cut wherever some genome is broken, and at `cuts`. Blocks under `shortest` are lost."""
    ends = np.unique([*cuts, *(x for g in genomes.values() for pair in g.stretches for x in pair)])
    lines = ["genome,chromosome,block,start,end,strand"]
    for name, genome in genomes.items():
        at = 0
        for start, stop in genome.stretches:
            low, high = np.searchsorted(ends, sorted([start, stop]))
            for block in range(low, high) if stop > start else range(high - 1, low - 1, -1):
                size = ends[block + 1] - ends[block]
                if size >= shortest:
                    lines.append(f"{name},c,{block + 1},{at},{at + size},{'-+'[int(stop > start)]}")
                at += size
    return rearrange.parse_genomes("\n".join(lines), circular=True)


def pair(place, steps, rng, **blocks):
    return as_blocks({"a": Circle(), "b": evolved(Circle(), place, steps, rng)}, **blocks)


def genes(rng, steps, hot=1.0, tolerance=None):
    """100 genes, with breaks between them. A tenth of the gaps are `hot` times as fragile."""
    sites = np.arange(100) * (LENGTH // 100)
    place = partial(at_sites, sites, np.where(rng.permutation(100) < 10, hot, 1.0))
    place = partial(balanced, place, tolerance) if tolerance else place
    return pair(place, steps, rng, cuts=sites)


def uneven_genes(rng, steps, by_length=False, hot=1.0):
    """250 genes and gaps of log-normal lengths. Breaks fall in the gaps: in each equally, or at any
    of their base pairs. A tenth of the gaps are `hot` times as fragile."""
    lengths = rng.lognormal([8, 6], 1, (250, 2)).ravel()
    ends = (np.cumsum(lengths) * (LENGTH - 1) / lengths.sum()).astype(int).reshape(250, 2)
    weights = np.where(rng.permutation(250) < 25, hot, 1.0) * np.diff(ends).ravel() ** by_length

    def place(genome, rng):
        gaps = ends[rng.choice(250, 2, p=weights / weights.sum())]
        return sorted(genome.position(int(site)) for site in rng.integers(*gaps.T))

    genes = list(zip([0, *ends[:-1, 1].tolist()], ends[:, 0].tolist(), strict=True))
    lines = ["genome,chromosome,block,start,end,strand"]
    for name, genome in (("a", Circle()), ("b", evolved(Circle(), place, steps, rng))):
        for block, (start, end) in enumerate(genes, 1):
            first, last = genome.position(start + 1), genome.position(end - 1)
            span = f"{min(first, last) - 1},{max(first, last) + 1}"
            lines.append(f"{name},c,{block},{span},{'-+'[first < last]}")
    return rearrange.parse_genomes("\n".join(lines), circular=True)


def merged_orders(rng, steps, hot=1.0):
    """Block orders without coordinates, merged from 1,000 genes. A tenth of the gaps are `hot`."""
    weights = np.where(rng.permutation(1000) < 100, hot, 1.0)
    genomes = pair(partial(at_sites, np.arange(1000) * (LENGTH // 1000), weights), steps, rng)
    return rearrange.parse_genomes("".join(f">{name}\n{each}\n" for name, each in genomes.items()))


def synteny(rng, steps, place=anywhere, fragile=0.0):
    """Blocks of 3 kb or more. A `fragile` share of the reversals end at two of 20 sites."""
    hot = partial(at_sites, rng.integers(LENGTH, size=20), np.ones(20))
    return pair(
        lambda genome, rng: (hot if rng.random() < fragile else place)(genome, rng),
        steps,
        rng,
        shortest=3000,
    )


def simulated(model, rng, **keywords):
    return rearrange.simulate(model, seed=int(rng.integers(10**9)), **keywords).genomes


def star(rng, steps, place):
    """Three genomes, of which the first is the one with the origin and the terminus."""
    centre = evolved(Circle(), place, steps, rng)
    others = {name: evolved(centre, place, steps, rng) for name in "bc"}
    return as_blocks({"a": Circle(), **others}, shortest=3000)


class Case(NamedTuple):
    test: str
    model: str
    data: str
    is_null: bool
    make: object
    runs: int = 300
    sites: int | None = None


SELECTED = partial(balanced, anywhere, 0.05)
BREAKS, BALANCE = "breakpoints", "replichores"
CASES = [
    Case(
        BREAKS,
        "dcj",
        "300 markers on 10 chromosomes, 150 DCJs",
        True,
        partial(simulated, "dcj", blocks=300, chromosomes=10, operations=150),
    ),
    Case(BREAKS, "reversal", "100 genes, 30 reversals", True, partial(genes, steps=30), 200),
    Case(BREAKS, "dcj", "synteny blocks, 60 reversals", True, partial(synteny, steps=60)),
    Case(
        BREAKS,
        "dcj",
        "3 genomes of 60 markers, 24 DCJs",
        True,
        partial(simulated, "dcj", leaves=3, blocks=60, operations=24),
    ),
    Case(
        BREAKS,
        "reversal",
        "100 genes, 30 reversals, a tenth of the gaps 10 times as fragile",
        False,
        partial(genes, steps=30, hot=10.0),
        100,
    ),
    Case(
        BREAKS,
        "dcj",
        "synteny blocks, 60 reversals, a quarter of them at 20 fragile sites",
        False,
        partial(synteny, steps=60, fragile=0.25),
        100,
    ),
    *(
        Case(BREAKS, "dcj", f"{data}, 55 reversals{fragile}", not fragile, make, runs, sites)
        for hot, fragile, runs in ((1.0, "", 200), (20.0, ", a tenth 20 times as fragile", 60))
        for data, sites, make in (
            ("250 uneven genes", None, partial(uneven_genes, steps=55, hot=hot)),
            (
                "250 genes, by gap length",
                None,
                partial(uneven_genes, steps=55, by_length=True, hot=hot),
            ),
            ("merged block orders", 1000, partial(merged_orders, steps=55, hot=hot)),
        )
    ),
    Case(BALANCE, "reversal", "100 genes, 15 reversals", True, partial(genes, steps=15), 120),
    Case(BALANCE, "reversal", "synteny blocks, 15 reversals", True, partial(synteny, steps=15)),
    Case(
        BALANCE,
        "reversal",
        "synteny blocks, 15 short reversals",
        True,
        partial(synteny, steps=15, place=short),
        200,
    ),
    Case(
        BALANCE,
        "reversal",
        "3 genomes, 12 reversals",
        True,
        partial(star, steps=4, place=anywhere),
        200,
    ),
    Case(
        BALANCE,
        "reversal",
        "100 genes, 15 reversals, selected",
        False,
        partial(genes, steps=15, tolerance=0.05),
        100,
    ),
    Case(
        BALANCE,
        "reversal",
        "synteny blocks, 15 reversals, selected",
        False,
        partial(synteny, steps=15, place=SELECTED),
        100,
    ),
    Case(
        BALANCE,
        "reversal",
        "3 genomes, 12 reversals, selected",
        False,
        partial(star, steps=4, place=SELECTED),
        100,
    ),
]


def p_value(number, run):
    logging.disable(logging.WARNING)
    case = CASES[number]
    genomes = case.make(np.random.default_rng([number, run]))
    asked = {"simulations": SIMULATIONS, "n": DRAWS, "seed": run, "sites": case.sites}
    if case.test == BREAKS:
        return rearrange.breakpoint_test(genomes, case.model, **asked).p_value
    where = {"origin": ORIGIN, "terminus": TERMINUS, "reference": "a"}
    return rearrange.replichore_test(genomes, case.model, **where, **asked).p_value


def holds(number, pool, share):
    case = CASES[number]
    runs = max(1, round(share * case.runs))
    p_values = np.array(list(pool.map(partial(p_value, number), range(runs), chunksize=5)))
    rejected = binomtest(int((p_values <= 0.05).sum()), runs, 0.05, alternative="greater")
    passed = rejected.pvalue > 1e-3 if case.is_null else rejected.statistic >= LEAST_POWER
    print(
        f"{case.test}, {case.model}, {case.data}: {'size' if case.is_null else 'power'} "
        f"{rejected.statistic:.1%} of {runs}, mean p {p_values.mean():.2f}"
        + " FAILED"
        * (not passed),
        flush=True,
    )
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", type=int, help="their numbers, from 0; by default all")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--share", type=float, default=1.0, help="a part of the usual runs")
    asked = parser.parse_args()
    with ProcessPoolExecutor(asked.jobs) as pool:
        passed = [holds(number, pool, asked.share) for number in asked.cases or range(len(CASES))]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
