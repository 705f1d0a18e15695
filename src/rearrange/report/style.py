"""The look that all figures share. They are laid out in inches, which is quick and repeatable."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from numpy.typing import ArrayLike

from rearrange.arrays import Floats
from rearrange.report.colours import GREY, INK

WIDTH = 10.0

MOST_SHAPES = 2000
"""More shapes than this go into the SVG as one picture, to keep it small."""

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rearrange",
    "savefig.dpi": 200,
    "font.size": 11,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.fontsize": 10,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
}


@contextmanager
def styled() -> Iterator[None]:
    """Make and save figures inside this. The user's own settings do not apply, nor change."""
    defaults = {key: each for key, each in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | _SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser has the font.
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


def text_width(texts: Iterable[str], size: float = 11) -> float:
    """About the inches that the widest of these texts takes."""
    widths = (sum(1.1 if c > "\u2e7f" else 0.72 if c.isupper() else 0.6 for c in t) for t in texts)
    return max(widths, default=0) * size / 72


def panel(figure: Figure, left: float, bottom: float, right: float, top: float) -> Axes:
    """Axes with these margins, in inches."""
    width, height = figure.get_size_inches()
    inner = 1 - (left + right) / width, 1 - (bottom + top) / height
    return figure.add_axes((left / width, bottom / height, *inner))


def canvas(height: float) -> tuple[Figure, Axes]:
    """A figure to draw on in inches, from its top left corner."""
    figure = Figure((WIDTH, height))
    axes = panel(figure, 0, 0, 0, 0)
    axes.set(xlim=(0, WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    return figure, axes


def boxes(
    axes: Axes, x: ArrayLike, y: ArrayLike, dx: ArrayLike, dy: ArrayLike, **look: Any
) -> None:
    """Draw many rectangles at once."""
    x, y, dx, dy = np.broadcast_arrays(*map(np.atleast_1d, (x, y, dx, dy)))
    corners = np.array([[x, y], [x + dx, y], [x + dx, y + dy], [x, y + dy]]).transpose(2, 0, 1)
    shapes(axes, corners, [Path.LINETO] * 3, **look)


def shapes(axes: Axes, points: Floats, codes: list[Any], **look: Any) -> None:
    """Draw many closed shapes. `codes` lead from a shape's first point to its others.

    With `shades`, a number for each shape, `color` is a row for each shade. The shapes of one shade
    make one path, which keeps the drawing quick and its file small.
    """
    shades = look.pop("shades", None)
    closed, steps = np.hstack([points, points[:, :1]]), [Path.MOVETO, *codes, Path.CLOSEPOLY]
    groups = [closed]
    if shades is not None:
        groups = [closed[shades == shade] for shade in np.unique(shades)]
        look["color"] = look["color"][np.unique(shades)]
    paths = [Path(each.reshape(-1, 2), np.array(steps * len(each), np.uint8)) for each in groups]
    look = {"linewidth": 0, "rasterized": len(points) > MOST_SHAPES, "snap": False} | look
    axes.add_collection(PathCollection(paths, **look), autolim=False)
