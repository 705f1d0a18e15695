"""Colour blocks by where they lie on the reference genome."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from rearrange.arrays import Array, Floats, Ints
from rearrange.genomes.genome import Genome
from rearrange.interfaces.model import Model
from rearrange.interfaces.reference import Layout
from rearrange.report.colours import INK, PALE
from rearrange.report.labels import accession_numbers, label, sequence_labels
from rearrange.report.style import boxes, text_width
from rearrange.statistics.arranging import rearranged, written_out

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


def spaced_names(
    sequences: Sequence[str], middles: Floats, size: float = 9
) -> Iterator[tuple[int, str, int]]:
    """Names around `middles`, in inches. Each comes with its number and the first of two
    lines that has room for it. The others are left out."""
    free = [-np.inf, -np.inf]
    for number, name in enumerate(sequence_labels(sequences)):
        half = text_width([name], size) / 2 + 0.02
        line = next((line for line in (0, 1) if middles[number] - half > free[line]), None)
        if line is not None:
            free[line] = middles[number] + half
            yield number, name, line


class Paint:
    """A colour for each chromosome, or a gradient where one chromosome is most of the genome."""

    def __init__(self, reference: Layout, model: Model) -> None:
        self.reference, self._model = reference, model
        self.labels = sequence_labels(reference.genome.sequences)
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
            self.names = [*(self.labels[each] for each in largest), ""]

    @property
    def meaning(self) -> str:
        """What the colours say, in words."""
        if self.is_gradient:
            strands = "Blocks that run the other way there are drawn lower."
            return f"Colour is the position in {self.reference.name}. {strands}"
        key = " Accessions are numbered in their order; a table lists them."
        numbered = bool(accession_numbers(self.reference.genome.sequences))
        return f"Colours are the chromosomes of {self.reference.name}.{key * numbered}"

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
                axes, origins[:, 0], origins[:, 1], np.diff(edges[bounds]), breadth, facecolor=PALE
            )
        boxes(axes, *pieces, shades=shades, color=self.colours, linewidth=0.4 * self.is_gradient)
        roomy = np.flatnonzero((pieces[2] > 0.08) & (pieces[3] > 0.11) & named)
        for index in roomy.tolist():
            left, top, width, height = (float(part[index]) for part in pieces)
            name = self.names[shades[index]]
            if name and text_width([name], 7) < width - 0.01:
                is_dark = self.colours[shades[index], :3] @ (0.3, 0.59, 0.11) < 0.55
                look = {"size": 7, "ha": "center", "va": "center_baseline"}
                colour = "white" if is_dark else INK
                axes.text(left + width / 2, top + height / 2, name, look, color=colour)

    def row(
        self,
        axes: Axes,
        genome: Genome,
        left: float,
        top: float,
        width: float,
        breadth: float,
        named: bool = True,
    ) -> Floats:
        """Draw a genome's chromosomes side by side. Gives the two ends of each block."""
        count = len(genome.sequences)
        gap = min(0.05, 0.2 * width / count)
        scale = width - gap * (count - 1)
        widths = self._shares(genome.order) * scale
        rights = left + np.cumsum(widths) + gap * genome.sequence_of
        lefts = (rights - widths)[genome.bounds[:-1]]
        origins = np.column_stack([lefts, np.full(count, top)])
        self.draw(axes, genome.order, genome.bounds, origins, scale, breadth, named=named)
        if gap > 0.015:
            lengths = rights[genome.bounds[1:] - 1] - lefts
            boxes(
                axes, lefts, top, lengths, breadth, facecolor="none", edgecolor=INK, linewidth=0.4
            )
        return np.column_stack([rights - widths, rights])

    def key(self, axes: Axes, left: float, top: float, width: float) -> None:
        """Draw the reference as a thin row, with the names of its chromosomes above."""
        genome = self.reference.genome
        ends = self.row(axes, genome, left, top, width, 0.12, named=False)
        middles = (ends[genome.bounds[:-1], 0] + ends[genome.bounds[1:] - 1, 1]) / 2
        names = () if self.is_gradient else spaced_names(genome.sequences, middles, 7)
        for number, text, line in names:
            axes.text(middles[number], top - 0.04 - 0.12 * line, text, size=7, ha="center")

    def comparable(self, genome: Genome) -> Genome:
        """The genome with its chromosomes in the order of the reference. Circles begin with the
        block that comes first there."""
        if genome is self.reference.genome:
            return genome
        written = written_out(self._model.arrange(genome).partners, self.reference)
        places = self.reference.places[np.abs(written.order) - 1]
        ranking = np.argsort(self.medians(written, places), kind="stable")
        return rearranged(written, ranking, np.zeros(len(ranking), bool))

    def medians(self, genome: Genome, values: Array) -> Array:
        """For each chromosome, the median of a value over its length, given that of each block."""
        order = np.lexsort([values, genome.sequence_of])
        edges = np.append(0, np.cumsum(self._shares(genome.order[order])))
        halves = (edges[genome.bounds[:-1]] + edges[genome.bounds[1:]]) / 2
        medians: Array = values[order[np.searchsorted(edges, halves) - 1]]
        return medians

    def lengths(self, order: Ints, bounds: Ints) -> Floats:
        """The share of the genome in each run."""
        return np.add.reduceat(self._shares(order), bounds[:-1])

    def _shares(self, order: Ints) -> Floats:
        shares: Floats = self.weights[self.reference.places[np.abs(order) - 1]]
        return shares
