"""Colour blocks by where they lie on the reference genome."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from rearrange.arrays import Floats, Ints
from rearrange.interfaces.reference import Layout
from rearrange.report.style import INK, PALE, boxes, label, text_width

_COLOURS = np.vstack(
    [
        colormaps["tab20"](
            [tone for tone in (*range(0, 20, 2), *range(1, 20, 2)) if tone // 2 != 7]
        ),
        colormaps["tab20b"]([0, 4, 12, 8, 17, 10, 2, 6, 14, 19, 1, 5, 9, 13, 16, 3, 7, 11, 15, 18]),
        to_rgba_array("#b8b8b8"),
    ]
)
"""Grey is kept for the smallest sequences, if the colours run out."""

_SHADES, _MOST_NAMED = 48, 20


def short_names(sequences: Sequence[str]) -> list[str]:
    """Names of chromosomes without the `chr`, for where there is little room."""
    return [label(re.sub(r"(?i)^chr(omosome)?_?(?=.)", "", name), 14) for name in sequences]


def spaced_names(sequences: Sequence[str], middles: Floats) -> Iterator[tuple[int, str, int]]:
    """Names in size 9 around `middles`, in inches. Each comes with its number and the first of two
    lines that has room for it. The others are left out."""
    free = [-np.inf, -np.inf]
    for number, name in enumerate(short_names(sequences)):
        half = text_width([name], 9) / 2 + 0.02
        line = next((line for line in (0, 1) if middles[number] - half > free[line]), None)
        if line is not None:
            free[line] = middles[number] + half
            yield number, name, line


class Paint:
    """A colour for each chromosome, or a gradient where one chromosome is most of the genome."""

    def __init__(self, reference: Layout) -> None:
        self.reference = reference
        genome, weights = reference.genome, np.maximum(reference.weights, 1)
        self.weights: Floats = weights / weights.sum()
        """At each place: its share of the genome."""
        shares = np.bincount(genome.sequence_of, self.weights)
        self.is_gradient = bool(shares.max() > 0.7)
        if self.is_gradient and len(weights) <= _MOST_NAMED:
            self.shades = np.arange(len(weights))
            self.colours = colormaps["turbo"](np.linspace(0.1, 0.9, len(weights)))
            self.names = [label(genome.blocks[abs(block) - 1], 14) for block in genome.order]
        elif self.is_gradient:
            self.shades = ((np.cumsum(self.weights) - self.weights / 2) * _SHADES).astype(int)
            self.colours = colormaps["turbo"](np.linspace(0.04, 0.96, _SHADES))
            self.names = [""] * _SHADES
        else:
            largest = np.sort(np.argsort(-shares, kind="stable")[: len(_COLOURS) - 1])
            shade = np.full(len(shares), len(largest))
            shade[largest] = np.arange(len(largest))
            self.shades, self.colours = shade[genome.sequence_of], _COLOURS
            self.names = [*short_names([genome.sequences[each] for each in largest]), ""]

    @property
    def meaning(self) -> str:
        """What the colours say, in words."""
        if self.is_gradient:
            strands = "Blocks that run the other way there are drawn lower."
            return f"Colour is the position in {self.reference.name}. {strands}"
        return f"Colours and the numbers on them are the chromosomes of {self.reference.name}."

    def draw(
        self,
        axes: Axes,
        order: Ints,
        bounds: Ints,
        origins: Floats,
        scale: float,
        breadth: float,
        upright: bool = False,
        named: bool = True,
    ) -> None:
        """Draw each run `order[bounds[i] : bounds[i + 1]]` as a bar from the point `origins[i]`.

        The whole genome is `scale` inches long. Under a gradient, a level bar has the blocks that
        run against the reference in its lower half, and the others in the upper.
        """
        places = self.reference.places[np.abs(order) - 1]
        edges = np.append(0, np.cumsum(self.weights[places])) * scale
        stranded = self.is_gradient and not upright
        against = stranded & (order * np.sign(self.reference.genome.order[places]) < 0)
        changes = np.flatnonzero(np.diff(2 * self.shades[places] + against)) + 1
        cuts = np.union1d(bounds, changes)
        bar = np.searchsorted(bounds, cuts[:-1], side="right") - 1
        shades, lengths = self.shades[places[cuts[:-1]]], np.diff(edges[cuts])
        x, y = origins[bar].T
        along = edges[cuts[:-1]] - edges[bounds[bar]]
        if upright:
            pieces = np.broadcast_arrays(x, y - along - lengths, breadth, lengths)
        else:
            down = against[cuts[:-1]] * breadth / 2
            pieces = np.broadcast_arrays(x + along, y + down, lengths, breadth / (1 + stranded))
        if stranded:
            boxes(
                axes, origins[:, 0], origins[:, 1], np.diff(edges[bounds]), breadth, facecolors=PALE
            )
        seamless: dict[str, Any] = (
            {"edgecolors": "face", "linewidths": 0.4} if self.is_gradient else {}
        )
        boxes(axes, *pieces, facecolors=self.colours[shades], **seamless)
        roomy = np.flatnonzero((pieces[2] > 0.1) & (pieces[3] > 0.125) & named)
        for index in roomy.tolist():
            left, top, width, height = (float(part[index]) for part in pieces)
            name = self.names[shades[index]]
            if name and text_width([name], 8) < width - 0.02:
                is_dark = self.colours[shades[index], :3] @ (0.3, 0.59, 0.11) < 0.55
                look = {"size": 8, "ha": "center", "va": "center_baseline"}
                colour = "white" if is_dark else INK
                axes.text(left + width / 2, top + height / 2, name, look, color=colour)

    def lengths(self, order: Ints, bounds: Ints) -> Floats:
        """The share of the genome in each run."""
        return np.add.reduceat(self.weights[self.reference.places[np.abs(order) - 1]], bounds[:-1])
