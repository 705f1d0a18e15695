"""Where the inversions lie between the origin and the terminus, and how symmetric they are."""

import numpy as np
from matplotlib.figure import Figure

from rearrange.interfaces.reference import Layout
from rearrange.interfaces.table import Table
from rearrange.report.colours import BLUE, GREY, INK, ORANGE
from rearrange.report.page import Plot
from rearrange.report.style import WIDTH, panel
from rearrange.report.words import base_pairs, number
from rearrange.statistics.replichores import CENTRES, SYMMETRY_BINS

_COLOURS = BLUE, ORANGE, GREY
_NAMES = "around the origin", "around the terminus", "within a replichore"


def symmetry_plot(distances: Table, symmetry: Table, reference: Layout) -> Plot:
    """The distances of the two breakpoints from the origin, beside a histogram of symmetry."""
    figure = Figure((WIDTH, 4.4))
    axes = panel(figure, 1.0, 0.65, WIDTH - 4.5, 0.25)
    centres, mean = distances.columns["around"].rows, distances.estimates.mean
    nearer, farther = (
        distances.columns[name].values().astype(float) for name in ("nearer", "farther")
    )
    for centre in reversed(range(len(CENTRES))):
        own = centres == centre
        areas = 150 * mean[own] / mean.max()
        axes.scatter(
            farther[own],
            nearer[own],
            areas,
            _COLOURS[centre],
            alpha=0.7,
            linewidths=0,
            clip_on=False,
        )
    most = 1.05 * farther.max()
    axes.plot([0, most], [0, most], color=INK, linewidth=0.7, linestyle=":")
    unit = "" if reference.has_coordinates else ", in blocks"
    axes.set(xlim=(0, most), ylim=(0, most))
    axes.set(
        xlabel=f"Origin to the farther breakpoint{unit}", ylabel=f"Origin to the nearer one{unit}"
    )
    for axis in (axes.xaxis, axes.yaxis) if reference.has_coordinates else ():
        axis.set_major_formatter(lambda x, _: base_pairs(x) if x else "0")
    axes.locator_params(nbins=5)

    axes = panel(figure, 5.5, 0.65, 0.3, 1.0)
    counts = np.zeros((len(CENTRES), SYMMETRY_BINS))
    counts.flat[symmetry.estimates.codes] = symmetry.estimates.mean
    lefts = np.arange(SYMMETRY_BINS) / SYMMETRY_BINS
    for centre, (name, colour) in enumerate(zip(_NAMES, _COLOURS, strict=True)):
        heights, below = counts[centre] * (centre < 2), counts[:centre].sum(axis=0)
        look = {
            "align": "edge",
            "color": colour,
            "label": f"{name}: {number(counts[centre].sum())}",
        }
        axes.bar(lefts + 0.005, heights, 0.09, below, **look)  # type: ignore[arg-type]
    axes.axhline(counts[:2].sum() / SYMMETRY_BINS, color=INK, linewidth=0.7, linestyle=":")
    axes.set(xlim=(0, 1), ylim=(0, 1.08 * counts[:2].sum(axis=0).max() or 1))
    axes.set(xlabel="Symmetry", ylabel="Inversions in one history")
    axes.legend(loc="lower left", bbox_to_anchor=(-0.02, 1.02), handlelength=1)
    caption = (
        "Left: the area of a dot is the mean number of inversions there. One that spans both "
        "replichores is symmetric if it lies on the line. Right: the symmetry of those, which is 1 "
        "if the origin or the terminus is in the middle of the segment. Inversions at random "
        "places would follow the line."
    )
    return Plot("inversion-symmetry", caption, figure)
