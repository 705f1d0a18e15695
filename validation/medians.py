"""Hold the sampler `branch` to exhaustive search, and to its own symmetries past that size.

Run `python validation/medians.py`. It prints its figures and exits with 1 on a disagreement.
"""

import logging
import sys
from itertools import permutations, product

import numpy as np

import rearrange
from rearrange.kernels import kernel
from rearrange.plugin import TELOMERE, Arrangement, Budget, prepared
from rearrange_dcj.distance import distance as dcj_distance
from rearrange_reversal.distance import one_distance as reversal_distance


@kernel
def totals(candidates, genomes, reversals):
    sums = np.zeros(len(candidates), np.int64)
    for row, candidate in enumerate(candidates):
        for genome in genomes:
            if reversals:
                sums[row] += reversal_distance(candidate, genome)
            else:
                sums[row] += dcj_distance(candidate, genome)
    return sums


def every_dcj_genome(blocks):
    rows = np.full((1, 2 * blocks), TELOMERE, np.int32)
    for extremity in range(2 * blocks):
        parts = [rows]
        for partner in range(extremity):
            parts.append(rows[rows[:, partner] == TELOMERE])
            parts[-1][:, [partner, extremity]] = extremity, partner
        rows = np.concatenate(parts)
    return rows


def every_chromosome(blocks, circular):
    free = blocks - circular
    return np.array(
        [
            Arrangement.from_permutation(
                [*np.multiply(order, signs), *[blocks] * circular], circular
            ).partners
            for order in permutations(range(1, free + 1))
            for signs in product([1, -1], repeat=free)
        ]
    )


def text_of(chromosome_lists):
    return "".join(
        f">G{number}\n"
        + "".join(f"{' '.join(map(str, order))} {'$@'[circular]}\n" for order, circular in listed)
        for number, listed in enumerate(chromosome_lists)
    )


def solved(model, chromosome_lists):
    genomes = rearrange.parse_genomes(text_of(chromosome_lists))
    problem = rearrange.pose(genomes, model, problem="median")
    solutions = prepared(problem, Budget(), np.random.default_rng(0), "branch")
    return problem, (solutions.score, solutions.count())


def against_every_genome(name, model, candidates, pool, cases, rng):
    wrong = 0
    for _ in range(cases):
        given = rng.choice(pool, rng.choice([2, 3, 3, 3, 3, 4, 5]))
        problem, found = solved(model, [Arrangement(row).chromosomes for row in given])
        known = np.array([genome.partners for genome in problem.known.values()])
        sums = totals(candidates, known, model == "reversal")
        wrong += found != (sums.min(), (sums == sums.min()).sum())
    print(f"{name}: {wrong} of {cases} wrong, against all {len(candidates):,} genomes", flush=True)
    return wrong


def against_renaming(model, blocks, operations, cases, rng, **shape):
    """New names, strands and a new order of the genomes change every choice of the search."""
    wrong, tree = 0, rearrange.parse_tree("(A,B,C);")
    for seed in range(cases):
        made = rearrange.simulate(
            model, tree=tree, blocks=blocks, operations=operations, seed=seed, **shape
        )
        given = [
            genome.chromosomes for genome in rearrange.pose(made.genomes, model).known.values()
        ]
        names = (rng.permutation(blocks) + 1) * rng.choice([1, -1], blocks)
        renamed = [
            [(np.sign(order) * names[np.abs(order) - 1], circular) for order, circular in listed]
            for listed in reversed(given)
        ]
        wrong += solved(model, given)[1] != solved(model, renamed)[1]
    print(f"{model}, {blocks} blocks, {shape}: {wrong} of {cases} change on renaming", flush=True)
    return wrong


def main():
    logging.disable(logging.WARNING)
    rng = np.random.default_rng(0)
    genomes = every_dcj_genome(6)
    fragmented = genomes[(genomes == TELOMERE).sum(axis=1) >= 6]
    wrong = against_every_genome("DCJ", "dcj", genomes, genomes, 300, rng)
    wrong += against_every_genome("DCJ, many telomeres", "dcj", genomes, fragmented, 300, rng)
    for circular in (False, True):
        chromosomes = every_chromosome(6 + circular, circular)
        unsigned = chromosomes[:: 2**6]
        for name, pool in (("signed", chromosomes), ("unsigned", unsigned)):
            label = f"reversal, {'circular' if circular else 'linear'}, {name}"
            wrong += against_every_genome(label, "reversal", chromosomes, pool, 150, rng)
    wrong += against_renaming("dcj", 40, 42, 100, rng, chromosomes=8)
    wrong += against_renaming("dcj", 30, 39, 100, rng, circular=True)
    wrong += against_renaming("reversal", 30, 33, 100, rng, circular=False)
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
