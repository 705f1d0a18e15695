"""The posterior's section of the report."""

from matplotlib.figure import Figure

from rearrange.report.colours import ORANGE
from rearrange.report.listings import Listing
from rearrange.report.page import Part, Plot, Section
from rearrange.report.posterior import found_in, listings
from rearrange.report.style import WIDTH
from rearrange.results.samples import Samples
from rearrange.statistics.posterior import TOTAL


def posterior_section(samples: Samples) -> Section:
    """How long the history was, beside the parsimony score."""
    total, figure = found_in(samples)[TOTAL], Figure((WIDTH, 2.6), layout="constrained")
    axes = figure.add_subplot(xlabel="operations in the history", ylabel="probability")
    axes.bar(total.values, total.shares, width=0.9)
    axes.axvline(samples.score, color=ORANGE, label="parsimony")
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.legend()
    parts: list[Part] = [Plot("total_length", "", figure)]
    parts += [Listing(*each) for each in listings(samples) if each[2]]
    about = (
        "Where sites broke more than once, the history was longer than the shortest one. The check "
        "evolves new genomes as the draws say: a share near 0 or 1 means that the model fits badly."
    )
    return Section("How many operations there were", about, parts)
