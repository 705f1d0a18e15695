"""Hold the posterior to reference cases and to simulated truths.

    python validation/posterior.py cases | pairs | circles | trees | topologies [REPLICATES]

`cases` runs `bridges` on the reference rows. `pairs`, `circles` and `trees` simulate at real size,
and rank the true length among the draws. `topologies` weighs a true tree against its neighbours.
Prints the figures, and exits with 1 if one is off by more than chance explains.
"""

import json
import logging
import math
import sys
from pathlib import Path

import numpy as np
from scipy.stats import binomtest, kstest

import rearrange
from rearrange.plugin import Budget, prepared

CASES = Path(__file__).resolve().parents[1] / "tests/cases/posterior.jsonl"
MODELS = "reversal", "dcj", "restricted-dcj"
FALSE_ALARM, MOST_ERRORS = 1e-3, 4
QUARTETS = "((A,B),C,D);", "((A,C),B,D);", "((A,D),B,C);"


def cases(replicates):
    """Lengths within their Monte Carlo error, and log likelihoods within 0.1."""
    fine = True
    for row in map(json.loads, CASES.open()):
        if row["model"] == "scj":
            continue
        genomes = rearrange.parse_genomes(row["genomes"])
        options = {"tree": row["tree"] and rearrange.parse_tree(row["tree"]), "seed": 1}
        options |= {"prior_mean": row["prior_mean"], "sites": "blocks", "rates": "equal"}
        options["sampler"] = "bridges"
        samples = rearrange.sample(
            genomes, row["model"], target="posterior", n=replicates, **options
        )
        totals = sum(samples.lengths.values())
        error = totals.std() / math.sqrt(samples.ess)
        line = f"{row['model']:9}{row['problem']:14}"
        line += f"{totals.mean():6.2f} ± {error:.2f} for {row['mean_total']:6.2f}"
        fine &= (
            abs(totals.mean() - row["mean_total"])
            < MOST_ERRORS * error + row.get("tolerance", 0) / 4
        )
        if "log_likelihood" in row:
            (found,) = rearrange.likelihood(genomes, row["model"], **options)
            line += f"; log likelihood {found.log_likelihood:.2f} for {row['log_likelihood']:.2f}"
            fine &= (
                abs(found.log_likelihood - row["log_likelihood"])
                < found.interval[1] - found.interval[0]
            )
        print(line, flush=True)
    return fine


def simulated(model, rng, newick, most_per_site, **options):
    """100 to 300 sites in one circle or, half the time under DCJ, in ten chromosomes."""
    sites, linear = int(100 * 3 ** rng.random()), model != "reversal" and rng.random() < 0.5
    if "prior_mean" not in options:
        options["operations"] = int(sites * rng.uniform(0.1, most_per_site))
    shape = {"blocks": sites, "chromosomes": 10 if linear else 1, "circular": not linear}
    tree, seed = rearrange.parse_tree(newick), int(rng.integers(2**31))
    return sites, rearrange.simulate(model, tree=tree, seed=seed, **shape, **options)


def lengths(problem, steps, rng):
    """The totals of two chains of so many steps, one from each side, and the parsimony score."""
    chain, totals = prepared(problem, Budget(effort=0.1), rng), []
    for number in range(2):
        state = chain.advance(chain.start(number, rng), steps // 3, rng)
        for _ in range(100):
            state = chain.advance(state, max(1, steps // 150), rng)
            totals.append(state.history.lengths.sum())
    return np.array(totals), chain.score


def calibrated(title, results, rng):
    """Results are the sites, the true length, the draws and the parsimony score."""
    ranks = [
        ((draws < true).sum() + rng.random() * (1 + (draws == true).sum())) / (len(draws) + 1)
        for _, true, draws, _ in results
    ]
    inside = sum(
        np.quantile(draws, 0.025) <= true <= np.quantile(draws, 0.975)
        for _, true, draws, _ in results
    )
    errors = np.array(
        [
            (abs(draws.mean() - true), true - score, true > sites)
            for sites, true, draws, score in results
        ]
    )
    uniform, past = kstest(ranks, "uniform").pvalue, errors[errors[:, 2] > 0]
    line = f"{title}: {inside} of {len(results)} intervals hold the truth"
    line += f"; ranks uniform with p = {uniform:.2f}"
    line += "; mean error {:.1f}, parsimony's {:.1f}".format(*errors.mean(axis=0))
    if len(past):
        line += "; for the {} past one operation a site, {:.1f} and {:.1f}".format(
            len(past), *past.mean(axis=0)
        )
    print(line, flush=True)
    return min(uniform, binomtest(inside, len(results), 0.92, "less").pvalue) > FALSE_ALARM


def pairs(replicates):
    """Up to 1.3 operations a site, at equal rates. The analysis has the default options."""
    fine = True
    for model in MODELS:
        rng, results = np.random.default_rng(1), []
        for _ in range(replicates):
            sites, truth = simulated(model, rng, "(A:0,B:1);", 1.3)
            true, problem = (
                truth.history.score,
                rearrange.pose(truth.genomes, model, target="posterior"),
            )
            results.append(
                (sites, true, *lengths(problem, 150 + int(900 * (true / sites) ** 2), rng))
            )
        fine &= calibrated(f"{model} pairs", results, rng)
    return fine


def circles(replicates):
    """The same for DCJ on circles of 100 to 150 sites with `--rates equal`. There the chains are
    fast enough that their own error does not narrow the intervals."""
    rng, results = np.random.default_rng(1), []
    for seed in range(replicates):
        sites = int(rng.integers(100, 151))
        true, tree = int(sites * rng.uniform(0.1, 1.3)), rearrange.parse_tree("(A:0,B:1);")
        truth = rearrange.simulate(
            "dcj", tree=tree, blocks=sites, circular=True, operations=true, seed=seed
        )
        problem = rearrange.pose(truth.genomes, "dcj", target="posterior", rates="equal")
        results.append((sites, true, *lengths(problem, 150 + int(600 * (true / sites) ** 2), rng)))
    return calibrated("dcj circles", results, rng)


def trees(replicates):
    """Lengths and rates from the prior that the analysis has, with a mean of 15 on five edges."""
    fine, options = True, {"target": "posterior", "prior_mean": 15}
    for model in MODELS:
        rng, results = np.random.default_rng(1), []
        for _ in range(replicates):
            sites, truth = simulated(model, rng, QUARTETS[0], None, **options)
            true, problem = (
                truth.history.score,
                rearrange.pose(truth.genomes, model, truth.tree, **options),
            )
            results.append((sites, true, *lengths(problem, 150 + int(500 * true / sites), rng)))
        fine &= calibrated(f"{model} trees", results, rng)
    return fine


def topologies(replicates):
    """The true quartet is the best of the three, or within the stated error of the best."""
    rng, best, within = np.random.default_rng(1), 0, 0
    quartets = [rearrange.parse_tree(each) for each in QUARTETS]
    for replicate in range(replicates):
        model = MODELS[replicate % len(MODELS)]
        _, truth = simulated(model, rng, "((A:4,B:4):1,C:4,D:4);", 0.4)
        rows = rearrange.likelihood(
            truth.genomes, model, tree=quartets, seed=1, precision=0.5, effort=0.1
        )
        best += rows[0].log_bayes_factor == 0
        within += rows[0].bayes_factor_interval[1] >= 0
        print(
            model,
            *(
                f"{row.score}: {row.log_bayes_factor:.1f} ± {np.ptp(row.interval) / 2:.1f}"
                for row in rows
            ),
            sep="   ",
            flush=True,
        )
    print(f"The true tree is the best in {best} of {replicates}, and within the error in {within}.")
    return within == replicates


PARTS = {
    "cases": (cases, 1000),
    "pairs": (pairs, 50),
    "circles": (circles, 200),
    "trees": (trees, 50),
    "topologies": (topologies, 12),
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    chosen = [PARTS[sys.argv[1]]] if len(sys.argv) > 1 else PARTS.values()
    results = [part(int(sys.argv[2]) if len(sys.argv) > 2 else usual) for part, usual in chosen]
    sys.exit(not all(results))
