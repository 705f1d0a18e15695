"""Repeat the experiment of Miklós and Smith (2015) on any genomes and tree, and draw its Figure 2.

One Gibbs chain on the SCJ labelings takes 10^7 steps with no burn-in, and a draw is kept every
10,000. The figure has the trace and the autocorrelation of each branch length. The dashed lines are
the exact expectations, which the paper did not have.

    python examples/gibbs_experiment.py blocks.txt tree.nwk --out figure2.png

Without files, it runs on the simulated vertebrates that come with rearrange.
"""

import argparse
import sys

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

import rearrange
from rearrange.report.chains import autocorrelations
from rearrange.report.colours import INK
from rearrange.report.labels import label
from rearrange.report.style import styled

MOST_BRANCHES, MOST_LAGS = 20, 30


def arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("genomes", nargs="?")
    parser.add_argument("tree", nargs="?")
    parser.add_argument("--steps", type=int, default=10**7)
    parser.add_argument("--thin", type=int, default=10**4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--circular", action="store_true")
    parser.add_argument("--shared-blocks", action="store_true")
    parser.add_argument("--out", default="figure2.png", help="a PNG, SVG or PDF file")
    given = parser.parse_args()
    if given.genomes and not given.tree:
        parser.error("the genomes need a tree")
    return given


def posed(given):
    if given.genomes is None:
        print("No files given, so the simulated vertebrates are used.", file=sys.stderr)
        example = rearrange.example("vertebrates")
        return rearrange.pose(example.genomes, "scj", example.tree)
    genomes = rearrange.read_genomes(given.genomes, circular=given.circular)
    tree = rearrange.read_tree(given.tree)
    return rearrange.pose(genomes, "scj", tree, shared_blocks=given.shared_blocks)


def figure_2(lengths, expectations, thin):
    """As in the paper, each trace is shifted to a level of its own."""
    widest = sorted(lengths, key=lambda branch: -lengths[branch].std())[:MOST_BRANCHES]
    branches = [branch for branch in lengths if branch in widest]
    figure = Figure((13, 8), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    top, levels, names = 0.0, [], []
    padding = max(2, sum(np.ptp(lengths[branch]) for branch in branches) / 40)
    for number, branch in enumerate(branches):
        trace, colour = lengths[branch], colormaps["tab20"](2 * number % 20 + number // 10)
        shift = top - trace.min()
        top += np.ptp(trace) + padding
        left.plot(trace + shift, color=colour, linewidth=0.6)
        levels.append(trace.mean() + shift)
        names.append(f"{label(branch)}  {trace.mean():.1f}")
        if branch in expectations:
            left.axhline(expectations[branch] + shift, color=INK, linestyle="--", linewidth=0.9)
            names[-1] += f" (exact {expectations[branch]:.1f})"
        if np.ptp(trace):
            lags = min(MOST_LAGS + 1, len(trace))
            right.plot(autocorrelations(trace[None, :, None], lags), color=colour)
    left.set_yticks(levels, names)
    left.set(title="Operations on each branch, shifted apart", xlabel="Draw", xmargin=0)
    right.axhline(0, color=INK, linestyle="--", linewidth=0.9)
    right.set(title="Autocorrelation", xlabel=f"Lag, in units of {thin:,} steps", xmargin=0)
    return figure


def main():
    given = arguments()
    problem = posed(given)
    as_in_the_paper = {"chains": 1, "burn_in": 0, "steps": given.steps, "thin": given.thin}
    chain = rearrange.sample(problem, sampler="gibbs", seed=given.seed, **as_in_the_paper)
    known = rearrange.sample(problem, n=1, seed=given.seed).statistics["branches"]
    expectations = {branch: each.mean for (branch, _), each in known.items() if each.exact}
    if not expectations:
        print("The exact expectations are past the budget on this input.", file=sys.stderr)
    table = chain.to_pandas("branches")[["branch", "mean", "sd", "mc_error"]]
    table = table.assign(expectation=table["branch"].map(expectations))
    print(table.to_string(index=False, float_format="{:.2f}".format))
    print(f"{len(chain):,} draws, worth about {chain.ess:,.0f} independent ones")
    with styled():
        figure_2(chain.lengths, expectations, given.thin).savefig(given.out)


if __name__ == "__main__":
    try:
        main()
    except rearrange.RearrangeError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
