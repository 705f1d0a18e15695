"""What the operations are, how large, and where on the reference genome they fall."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rearrange.arrays import Floats
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.table import Table
from rearrange.report.colours import BLUE, GREY, INK, ORANGE, PALE, kind_colours
from rearrange.report.findings import ACROSS
from rearrange.report.labels import genome_labels, label
from rearrange.report.page import Plot
from rearrange.report.paint import spaced_names
from rearrange.report.style import MOST_SHAPES, WIDTH, boxes, panel, text_width
from rearrange.report.words import base_pairs, number
from rearrange.statistics.hotspots import FALSE_DISCOVERIES
from rearrange.statistics.rates import ALL, WHOLE_TREE
from rearrange.statistics.reversals import BASE_PAIR_BINS

_MOST_BARS, _MOST_BRANCHES = 60, 30


def kinds_plot(kinds: Table, known: Sequence[str]) -> Plot:
    """The number of events of each kind, of the `known` ones."""
    ranking = np.argsort(-kinds.estimates.mean, kind="stable")
    names = [label(name) for name in kinds.columns["kind"].values()[ranking]]
    colours = [*map(kind_colours(known).get, kinds.columns["kind"].values()[ranking])]
    means, sds = kinds.estimates.mean[ranking], kinds.estimates.sd[ranking]
    figure = Figure((WIDTH, 0.32 * len(names) + 0.8))
    axes = panel(figure, text_width(names) + 0.3, 0.6, 1.5, 0.1)
    axes.barh(range(len(names)), means, 0.7, xerr=sds, color=colours, ecolor=INK, tick_label=names)
    for row, (mean, sd) in enumerate(zip(means, sds, strict=True)):
        text = number(mean) + f" ± {number(sd)}" * bool(sd)
        axes.annotate(text, (mean + sd, row), (6, 0), textcoords="offset points", va="center")
    axes.set(xlabel="Events in one history", xlim=(0, None), ylim=(len(names) - 0.4, -0.6))
    return Plot("kinds", "Kinds of event: mean ± standard deviation between solutions.", figure)


def rate_plot(rates: Table, known: Sequence[str]) -> Plot:
    """The rate of each kind in the whole tree, and on the fastest branches."""
    totals = {str(branch): each.mean for (branch, kind), each in rates.items() if kind == ALL}
    shown = sorted(totals, key=lambda branch: (branch != WHOLE_TREE, -totals[branch]))[
        :_MOST_BRANCHES
    ]
    seen = set(rates.columns["kind"].values())
    colours = {kind: colour for kind, colour in kind_colours(known).items() if kind in seen}
    noted = rates.note and dict(
        zip(rates.columns["branch"].values(), rates.note.values(), strict=True)
    )
    names = [
        name + ACROSS * bool(noted and noted[branch])
        for name, branch in zip(genome_labels(shown, 28), shown, strict=True)
    ]
    figure = Figure((WIDTH, max(0.26 * len(shown), 0.24 * len(colours)) + 0.8))
    axes = panel(figure, text_width(names, 10) + 0.3, 0.6, text_width(colours, 10) + 0.7, 0.1)
    rows, left = np.arange(len(shown)), np.zeros(len(shown))
    for kind, colour in (colours or {ALL: BLUE}).items():
        means = np.array(
            [rates[branch, kind].mean if (branch, kind) in rates else 0 for branch in shown]
        )
        boxes(axes, left, rows - 0.35, means, 0.7, color=colour)
        left = left + means
    axes.set_yticks(rows, names, size=10)
    axes.set(
        xlim=(0, 1.02 * left.max() or 1),
        ylim=(len(shown) - 0.4, -0.6),
        xlabel="Per unit of branch length",
    )
    if colours:
        handles = [Patch(color=colour, label=label(kind)) for kind, colour in colours.items()]
        axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
    return Plot("rates", "Rates, with each branch named after the node that it leads to.", figure)


def _along(reference: Layout, title: str, top: float) -> tuple[Figure, Axes, Floats]:
    """Axes along the reference genome, and where on them each sequence begins."""
    figure = Figure((WIDTH, 3.1))
    axes = panel(figure, 0.85, 0.65, 0.35, 0.15)
    edges = np.append(0, np.cumsum(reference.sizes)).astype(np.float64)
    name, length = label(reference.name), edges[-1]
    axes.set(xlim=(-0.004 * length, 1.004 * length), ylim=(0, 1.06 * top), ylabel=title)
    axes.locator_params(axis="y", nbins=6, integer=bool(top > 2))
    if len(edges) == 2 and reference.has_coordinates:
        axes.xaxis.set_major_formatter(lambda x, _: base_pairs(x) if x else "0")
        axes.set_xlabel(f"Position in {name}")
    elif len(edges) == 2:
        axes.locator_params(axis="x", integer=True)
        axes.set_xlabel(f"Position in {name}, in blocks")
    else:
        boxes(axes, edges[1:-1:2], 0, reference.sizes[1::2], 2 * top, facecolor=PALE, zorder=0)
        middles, where = (edges[:-1] + edges[1:]) / 2, axes.get_xaxis_transform()
        inches = middles / length * (WIDTH - 1.1)
        for sequence, text, line in spaced_names(reference.genome.sequences, inches):
            at = middles[sequence], -0.025 - 0.06 * line
            axes.text(*at, text, size=9, ha="center", va="top", transform=where)
        axes.set_xticks([])
        unit = "base pairs" if reference.has_coordinates else "blocks"
        axes.set_xlabel(f"Chromosomes of {name}, to scale in {unit}", labelpad=26)
    return figure, axes, edges


def breakpoint_plot(use: Table, hotspots: Table | None, reference: Layout) -> Plot:
    """How often each gap of the reference is broken."""
    gaps, mean, sd = use.estimates[:3]
    figure, axes, edges = _along(reference, "Breaks in one history", float((mean + sd).max()))
    sequences = reference.gap_sequences[gaps]
    x = edges[sequences] + reference.gap_spans[gaps].mean(axis=1)
    few, many = len(x) <= 100, len(x) > MOST_SHAPES // 4
    if few:
        axes.vlines(x, 0, mean, color="#b9c2cb", linewidth=0.8)
    low, look = np.maximum(0, mean - sd), {"color": BLUE, "alpha": 0.3, "rasterized": many}
    axes.vlines(x, low, mean + sd, linewidth=4 if few else 1.2, **look)  # type: ignore[arg-type]
    axes.plot(x, mean, "o", color=BLUE, markersize=6 if few else 3, clip_on=False, rasterized=many)
    if hotspots:
        hot = np.isin(
            gaps, hotspots.estimates.codes[hotspots.details["q"].values() <= FALSE_DISCOVERIES]
        )
        axes.plot(x[hot], mean[hot], "o", color=ORANGE, markersize=6, clip_on=False)
    caption = (
        "Each dot is a gap between blocks that some history breaks: the mean number of breaks, "
        "with the standard deviation between solutions. Above 1, the breakpoint is reused. "
        "Hot spots are orange. A telomere can be broken once it has been joined to something."
    )
    axes.axhline(1, color=GREY, linewidth=0.8, linestyle=":")
    return Plot("breakpoints", caption, figure)


def position_plot(positions: Table, reference: Layout) -> Plot:
    """How many reversals hold each block."""
    held = np.zeros(len(reference.entries))
    held[positions.estimates.codes] = positions.estimates.mean
    figure, axes, edges = _along(reference, "Reversals over the block", float(held.max()))
    genome = reference.genome
    spans = reference.spans + edges[genome.sequence_of, None]
    first = np.union1d(np.flatnonzero(np.diff(held)) + 1, genome.bounds[:-1])
    first, last = (each[held[first] > 0] for each in (first, np.append(first[1:], len(held)) - 1))
    boxes(
        axes,
        spans[first, 0],
        0,
        spans[last, 1] - spans[first, 0],
        held[first],
        color=BLUE,
        linewidth=0.4,
    )
    caption = "Where the reversals lie: the mean number of them that turn each block."
    return Plot("reversal-positions", caption, figure)


def size_plot(sizes: Table, lengths: Table | None, reference: Layout) -> Plot:
    """The sizes of the reversals in blocks, and in base pairs if those are known."""
    figure = Figure((WIDTH, 3.1))
    axes = panel(figure, 0.85, 0.6, WIDTH / 2 + 0.2 if lengths else 0.25, 0.15)
    blocks, mean = sizes.estimates[:2]
    axes.set(ylabel="Reversals in one history", xlabel="Size in blocks")
    if blocks[-1] <= _MOST_BARS:
        boxes(axes, blocks - 0.42, 0, 0.84, mean, color=BLUE)
        axes.set(xlim=(0.3, max(5, blocks[-1]) + 0.7), ylim=(0, 1.06 * mean.max()))
        axes.locator_params(axis="x", integer=True)
    else:
        heights = np.bincount(np.log2(blocks).astype(int), mean)
        ticks = np.arange(0, len(heights) + 1, len(heights) // 10 + 1)
        boxes(axes, np.arange(len(heights)) + 0.04, 0, 0.92, heights, color=BLUE)
        axes.set_xticks(ticks, [f"{2**tick:,}" for tick in ticks])
        axes.set(xlim=(0, len(heights)), ylim=(0, 1.06 * heights.max()))
    if lengths:
        axes = panel(figure, WIDTH / 2 + 0.55, 0.6, 0.4, 0.15)
        bins, mean = lengths.estimates[:2]
        boxes(axes, bins + 0.05, 0, 0.9, mean, color=BLUE)
        powers = np.arange((bins[0] - 1) // 5, (bins[-1] + 4) // 5 + 1).clip(0) * 5 + 1
        ticks = powers[:: len(powers) // 6 + 1]
        axes.set_xticks(ticks, [base_pairs(BASE_PAIR_BINS[tick]) for tick in ticks])
        axes.set(xlim=(min(bins[0], powers[0]), max(bins[-1] + 1, powers[-1])))
        axes.set(ylim=(0, 1.06 * mean.max()), xlabel=f"Size in {label(reference.name, 28)}")
    caption = "The mean number of reversals of each size. On a circle, the shorter arc counts."
    return Plot("reversal-sizes", caption, figure)
