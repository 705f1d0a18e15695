"""Ancestors and known genomes, painted by the reference, and the support for their adjacencies."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from rearrange.genomes.genome import Genome
from rearrange.interfaces.table import Table
from rearrange.report.colours import BLUE, GREY, INK, ORANGE
from rearrange.report.labels import genome_labels, label, sequence_labels
from rearrange.report.page import Plot
from rearrange.report.paint import Paint
from rearrange.report.style import WIDTH, boxes, canvas, panel, text_width
from rearrange.report.words import base_pairs, plural, top_support
from rearrange.statistics.regions import Ancestor

_MOST_BARS = 36


def genome_rows(paint: Paint, genomes: Sequence[tuple[str, Genome, str]]) -> Figure:
    """The reference, and below it each named genome with the word for its pieces."""
    reference = paint.reference
    rows = [(reference.name, reference.genome, "sequence"), *genomes]
    names = genome_labels([name for name, _, _ in rows], 28)
    head = 0.1 if paint.is_gradient else 0.4
    figure, axes = canvas(0.5 * len(rows) + 0.15 + head)
    left = text_width(names) + 0.25
    room = WIDTH - left - 1.25
    for row, (name, (_, genome, piece)) in enumerate(zip(names, rows, strict=True)):
        top, count = head + 0.5 * row + 0.15 * (row > 0), len(genome.sequences)
        if row or paint.is_gradient:
            paint.row(axes, genome, left, top, room, 0.36)
        else:
            paint.key(axes, left, top + 0.12, room)
        pieces = plural(count, "circle" if genome.circular.all() else piece)
        axes.text(left - 0.1, top + 0.18, name, ha="right", va="center")
        axes.text(left + room + 0.1, top + 0.18, pieces, va="center", size=9.5, color=GREY)
    return figure


def genome_bars(paint: Paint, genome: Genome, title: str, piece: str) -> Figure:
    """The longest pieces of one genome, side by side in its own order."""
    reference, total = paint.reference, len(genome.sequences)
    longest = np.argsort(-paint.lengths(genome.order, genome.bounds), kind="stable")[:_MOST_BARS]
    genome = genome.keeping(np.isin(genome.sequence_of, longest))
    lengths, count = paint.lengths(genome.order, genome.bounds), len(genome.sequences)
    step, base = min(0.6, (WIDTH - 0.3) / count), 3.45
    names = [
        name + "°" * bool(circular)
        for name, circular in zip(sequence_labels(genome.sequences), genome.circular, strict=True)
    ]
    overhang = text_width(names, 9) * (text_width(names, 9) > step)
    figure, axes = canvas(4.0 + overhang)
    lefts, scale = 0.15 + step * np.arange(count), 2.9 / lengths.max()
    origins = np.column_stack([lefts, np.full(count, base)])
    paint.draw(axes, genome.order, genome.bounds, origins, scale, 0.8 * step, upright=True)
    outline = {"facecolor": "none", "edgecolor": INK, "linewidth": 0.5}
    boxes(axes, lefts, base, 0.8 * step, -lengths * scale, **outline)
    under = {"size": 9, "ha": "center", "va": "top", "rotation": 90 if overhang else 0}
    for x, name in zip(lefts.tolist(), names, strict=True):
        axes.text(x + 0.4 * step, base + 0.06, name, under)
    axes.text(0.15, 0.25, label(title, 100), size=12, va="center")
    size = lengths.max() * reference.weights.sum()
    what = f"{plural(count, piece)}."
    if count < total:
        what = f"The {count} longest of {total:,} {piece}s, with {lengths.sum():.0%} of the genome."
    written = base_pairs(size) if reference.has_coordinates else plural(round(size), "block")
    what += f" The longest has {written}."
    what += f" Colours and sizes: {label(reference.name, 24)}." + " ° is a circle." * bool(
        genome.circular.any()
    )
    axes.text(0.15, 3.84 + overhang, what, size=9.5, va="center", color=GREY)
    return figure


def support_plot(ancestors: Sequence[Ancestor], table: Table | None) -> Plot:
    """How many adjacencies each ancestor has at each level of support, beside a histogram
    of the supports in all ancestors."""
    top, word = top_support(table)
    supports = table.estimates.mean if table else np.zeros(0)
    threshold = f"{ancestors[0].threshold:g}"
    names = [label(each.name, 24) for each in ancestors]
    levels = {
        word: ([each.support >= top for each in ancestors], BLUE),
        f"{threshold} or more": (
            [each.kept & (each.support < top) for each in ancestors],
            "#8fbbe0",
        ),
        f"below {threshold}": ([~each.kept & (each.support < top) for each in ancestors], ORANGE),
    }
    figure = Figure((WIDTH, max(2.6, 0.3 * len(names) + 1.2)))
    axes = panel(figure, text_width(names) + 0.3, 0.6, 4.2, 0.45)
    rows, left = np.arange(len(names)), np.zeros(len(names))
    for name, (members, colour) in levels.items():
        counts = np.array([each.sum() for each in members])
        axes.barh(rows, counts, 0.7, left, color=colour, label=name)
        left = left + counts
    axes.set_yticks(rows, names)
    axes.set(xlabel="Adjacencies", ylim=(len(names) - 0.4, -0.6), xlim=(0, max(left.max(), 1)))
    axes.locator_params(axis="x", integer=True, nbins=6)
    axes.legend(
        loc="lower left", bbox_to_anchor=(-0.03, 1), ncols=3, columnspacing=1, handlelength=1
    )
    doubtful = supports[supports < top]
    axes = panel(figure, WIDTH - 3.25, 0.6, 0.2, 0.45)
    counts, edges = np.histogram(doubtful.round(9), np.linspace(0, 1, 21).round(9))
    axes.stairs(counts, edges, fill=True, color=GREY)
    axes.axvline(ancestors[0].threshold, color=INK, linestyle="--", linewidth=1)
    axes.set(title="Uncertain ones, in all ancestors", xlabel="Support", ylabel="Adjacencies")
    axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(0, 1.05 * max(1, counts.max())))
    axes.locator_params(axis="y", integer=True, nbins=5)
    caption = "Adjacencies by their support. The dashed line is the threshold for regions."
    return Plot("support", caption, figure)
