"""The support for the ancestors' numbers of chromosomes, and for their associations."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rearrange.arrays import Floats
from rearrange.report.colours import BLUE, PALE
from rearrange.report.findings import Karyotype
from rearrange.report.labels import genome_labels
from rearrange.report.page import Plot
from rearrange.report.style import WIDTH, boxes, panel, text_width

_MOST_COLUMNS, _LEAST_SHOWN = 50, 0.1


def number_plot(ancestors: Mapping[str, Karyotype], word: str) -> Plot:
    """A histogram for each ancestor, by name."""
    figure, axes = _in_rows([*ancestors], 0.55)
    for row, each in enumerate(ancestors.values()):
        supports = np.array([*each.numbers.values()])
        boxes(
            axes,
            np.array([*each.numbers]) - 0.42,
            row + 0.42,
            0.84,
            -0.84 * supports / supports.max(),
            color=BLUE,
        )
    numbers = [number for each in ancestors.values() for number in each.numbers]
    axes.set(xlim=(max(0.3, min(numbers) - 2.5), max(numbers) + 2.5), xlabel=word.capitalize())
    axes.locator_params(axis="x", integer=True)
    rows = np.arange(len(ancestors))
    boxes(axes, min(numbers) - 3, rows - 0.42, np.ptp(numbers) + 6, 0.84, color=PALE, zorder=0)
    caption = f"The support of each number of {word}. Each row is scaled to its tallest bar."
    return Plot("chromosome-numbers", caption, figure)


def association_plot(
    ancestors: Mapping[str, Karyotype], labels: Sequence[str], reference: str
) -> Plot | None:
    """A cell for each ancestor and association. None if there are hardly any."""
    ranks: dict[tuple[int, int], int] = {}
    for each in ancestors.values():
        likely = (pair for pair, support in each.associations.items() if support >= _LEAST_SHOWN)
        ranks |= {pair: min(rank, ranks.get(pair, rank)) for rank, pair in enumerate(likely)}
    if not ranks:
        return None
    pairs = sorted(sorted(ranks, key=ranks.__getitem__)[:_MOST_COLUMNS])
    names = [f"{labels[first]}/{labels[second]}" for first, second in pairs]
    figure, axes = _in_rows([*ancestors], text_width(names, 9) + 0.4)
    supports: Floats = np.array(
        [[each.associations.get(pair, 0) for pair in pairs] for each in ancestors.values()]
    )
    rows, columns = np.indices(supports.shape).reshape(2, -1)
    boxes(axes, columns - 0.42, rows + 0.42, 0.84, -0.84, color=PALE)
    boxes(axes, columns - 0.42, rows + 0.42, 0.84, -0.84 * supports.ravel(), color=BLUE)
    axes.set_xticks(range(len(pairs)), names, size=9, rotation=90)
    axes.set(xlim=(-0.6, max(len(pairs), 24) - 0.4))
    axes.set_xlabel(f"Chromosomes of {genome_labels([reference])[0]}", loc="left")
    axes.spines["bottom"].set_visible(False)
    caption = "The support of each association. A full cell is 1."
    caption += f" These are the longest of {len(ranks):,}." * (len(pairs) < len(ranks))
    return Plot("associations", caption, figure)


def _in_rows(names: list[str], bottom: float) -> tuple[Figure, Axes]:
    names = genome_labels(names, 24)
    figure = Figure((WIDTH, 0.3 * len(names) + bottom + 0.2))
    axes = panel(figure, text_width(names, 10) + 0.3, bottom, 0.2, 0.2)
    axes.set_yticks(range(len(names)), names, size=10)
    axes.set(ylim=(len(names) - 0.5, -0.5))
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    return figure, axes
