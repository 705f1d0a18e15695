"""Ancestors and known genomes, painted by the reference, and the support for their adjacencies."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from rearrange.analysis.regions import Ancestor
from rearrange.analysis.summary import base_pairs
from rearrange.genome import Genome
from rearrange.headline import plural
from rearrange.report.page import Plot
from rearrange.report.paint import Paint
from rearrange.report.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    WIDTH,
    boxes,
    canvas,
    label,
    panel,
    text_width,
)

_MOST_BARS = 36


def genome_rows(paint: Paint, genomes: Sequence[tuple[str, Genome, str]]) -> Figure:
    """The reference, and below it each named genome with the word for its pieces."""
    reference = paint.reference
    rows = [(reference.name, reference.genome, "sequence"), *genomes]
    names = [label(name, 28) for name, _, _ in rows]
    figure, axes = canvas(0.5 * len(rows) + 0.25)
    left = text_width(names) + 0.25
    room = WIDTH - left - 1.25
    for row, (name, (_, genome, piece)) in enumerate(zip(names, rows, strict=True)):
        top, count = 0.1 + 0.5 * row + 0.15 * (row > 0), len(genome.sequences)
        gap = min(0.035, 0.25 * room / count)
        scale = room - gap * (count - 1)
        lengths = paint.lengths(genome.order, genome.bounds) * scale + gap
        origins = np.column_stack([left + np.cumsum(lengths) - lengths, np.full(count, top)])
        paint.draw(
            axes, genome.order, genome.bounds, origins, scale, 0.36, False, paint.is_gradient
        )
        axes.text(left - 0.1, top + 0.18, name, ha="right", va="center")
        axes.text(
            left + room + 0.1, top + 0.18, plural(count, piece), va="center", size=9.5, c=GREY
        )
    return figure


def region_bars(paint: Paint, ancestor: Ancestor, title: str) -> Figure:
    """The longest regions of one ancestor, side by side."""
    regions, reference = ancestor.regions, paint.reference
    bounds = regions.bounds[: _MOST_BARS + 1]
    order, count = regions.order[: bounds[-1]], len(bounds) - 1
    lengths = paint.lengths(order, bounds)
    figure, axes = canvas(4.0)
    scale, step, base = 2.9 / lengths.max(), min(0.6, (WIDTH - 0.3) / count), 3.45
    lefts = 0.15 + step * np.arange(count)
    origins = np.column_stack([lefts, np.full(count, base)])
    paint.draw(axes, order, bounds, origins, scale, 0.8 * step, upright=True)
    outline = {"facecolors": "none", "edgecolors": INK, "linewidths": 0.5}
    boxes(axes, lefts, base, 0.8 * step, -lengths * scale, **outline)
    for number, x in enumerate(lefts.tolist()):
        name = f"{number + 1}{'°' * bool(regions.circular[number])}"
        axes.text(x + 0.4 * step, base + 0.06, name, size=8, ha="center", va="top", color=GREY)
    axes.text(0.15, 0.25, title, size=12, va="center")
    total = reference.weights.sum()
    longest = base_pairs(lengths[0] * total) if reference.has_coordinates else ""
    longest = longest or plural(int(bounds[1]), "block")
    what = f"All {plural(count, 'region')}"
    if count < len(regions.sequences):
        what = f"The {count} longest of {len(regions.sequences):,} regions"
        what += f", with {lengths.sum():.0%} of the genome"
    axes.text(0.15, 3.82, f"{what}. The longest has {longest}.", size=10, va="center", color=GREY)
    return figure


def support_plot(ancestors: Sequence[Ancestor], exact: bool) -> Plot:
    """How many adjacencies each ancestor has at each level of support."""
    threshold = f"{ancestors[0].threshold:g}"
    names = [label(each.name, 24) for each in ancestors]
    levels = {
        "certain" if exact else "in all draws": ([each.certain for each in ancestors], BLUE),
        f"{threshold} or more": ([each.kept & ~each.certain for each in ancestors], "#8fbbe0"),
        f"below {threshold}": ([~each.kept for each in ancestors], ORANGE),
    }
    figure = Figure((WIDTH, max(2.6, 0.3 * len(names) + 1.2)))
    axes = panel(figure, text_width(names) + 0.3, 0.6, 4.2, 0.45)
    rows, left = np.arange(len(names)), np.zeros(len(names))
    for name, (members, colour) in levels.items():
        counts = [each.sum() for each in members]
        axes.barh(rows, counts, 0.7, left, color=colour, label=name)
        left = left + counts
    axes.set_yticks(rows, names)
    axes.set(xlabel="Adjacencies", ylim=(len(names) - 0.4, -0.6), xlim=(0, max(left.max(), 1)))
    axes.locator_params(axis="x", integer=True, nbins=6)
    axes.legend(
        loc="lower left", bbox_to_anchor=(-0.03, 1), ncols=3, columnspacing=1, handlelength=1
    )
    doubtful = np.concatenate([each.support[~each.certain] for each in ancestors])
    axes = panel(figure, WIDTH - 3.25, 0.6, 0.2, 0.45)
    counts, edges = np.histogram(doubtful.round(9), np.linspace(0, 1, 21).round(9))
    axes.stairs(counts, edges, fill=True, color=GREY)
    axes.axvline(ancestors[0].threshold, color=INK, linestyle="--", linewidth=1)
    axes.set(title="Those that some solutions lack", xlabel="Support", ylabel="Adjacencies")
    axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(0, 1.05 * max(1, counts.max())))
    axes.locator_params(axis="y", integer=True, nbins=5)
    caption = "Adjacencies by their support. The dashed line is the threshold for regions."
    return Plot("support", caption, figure)
