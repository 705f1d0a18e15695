"""Genomes in rows, with a ribbon for each run of blocks that two neighbouring rows share."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path

from rearrange.arrays import Floats
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.reference import Layout
from rearrange.report.colours import BLUE, INK
from rearrange.report.labels import genome_labels
from rearrange.report.paint import Paint
from rearrange.report.style import WIDTH, canvas, shapes, text_width
from rearrange.statistics.arranging import block_lengths, collinear_runs, rearranged

_BREADTH, _MOST_RIBBONS, _MOST_STEPS = 0.2, 700, 3

CAPTION = "A ribbon joins blocks that are in one order in both rows. A twist turns them round."


def lineage_rows(tree: Tree, node: int) -> list[int]:
    """A node between its first and its last leaf, with a few ancestors on the way to each."""
    ways = []
    for side in (0, -1):
        way = [tree.children[node][side]]
        while tree.children[way[-1]]:
            way.append(tree.children[way[-1]][side])
        ways.append(way[:-1][: _MOST_STEPS - 1] + way[-1:])
    return [*reversed(ways[0]), node, *ways[1]]


def ribbon_figure(paint: Paint, rows: Sequence[tuple[str, Genome, bool]], anchor: int) -> Figure:
    """Each row has a name, a genome, and whether that is known. The others follow the `anchor`."""
    names = genome_labels([name for name, _, _ in rows], 26)
    genomes = [genome for _, genome, _ in rows]
    genomes[anchor] = paint.comparable(genomes[anchor])
    for row in (*range(anchor + 1, len(rows)), *reversed(range(anchor))):
        genomes[row] = _following(paint, genomes[row], genomes[row + (1 if row < anchor else -1)])
    step = 1.9 if len(rows) == 2 else 1.05
    figure, axes = canvas(step * (len(rows) - 1) + _BREADTH + 0.45)
    left, tops, ends = text_width(names, 10) + 0.3, 0.2 + step * np.arange(len(rows)), []
    for name, genome, (_, _, is_known), top in zip(
        names, genomes, rows, tops.tolist(), strict=True
    ):
        ends.append(paint.row(axes, genome, left, top, WIDTH - left - 0.15, _BREADTH))
        look = {"size": 10, "ha": "right", "va": "center", "color": INK if is_known else BLUE}
        axes.text(left - 0.1, top + _BREADTH / 2, name, look)
    for top, pair, sides in zip(tops.tolist(), pairwise(genomes), pairwise(ends), strict=False):
        _draw_ribbons(axes, paint, pair, sides, top + _BREADTH + 0.02, top + step - 0.02)
    return figure


def _following(paint: Paint, genome: Genome, leader: Genome) -> Genome:
    """The genome with its chromosomes ordered and turned so that few ribbons cross."""
    genome = paint.comparable(genome)
    if genome.circular.tolist() == [False]:  # It may have a direction.
        return genome
    places = Layout("", leader).places[np.abs(genome.order) - 1]
    agreement = (
        np.sign(genome.order)
        * np.sign(leader.order[places])
        * block_lengths(genome, paint.reference)
    )
    turned = np.bincount(genome.sequence_of, agreement) < 0
    return rearranged(genome, np.argsort(paint.medians(genome, places), kind="stable"), turned)


def _draw_ribbons(
    axes: Axes,
    paint: Paint,
    pair: tuple[Genome, Genome],
    ends: tuple[Floats, Floats],
    top: float,
    bottom: float,
) -> None:
    by_block = paint.shades[paint.reference.places]
    upper, lower, signs = collinear_runs(pair[0], Layout("", pair[1]), by_block)
    above, below = ends[0][upper, [0, 1]], ends[1][lower, [0, 1]]
    below = np.where(signs[:, None] > 0, below, below[:, ::-1])
    widest = np.argsort(above[:, 0] - above[:, 1], kind="stable")[:_MOST_RIBBONS]
    xs = np.column_stack([above, below])[widest][:, [0, 0, 2, 2, 3, 3, 1, 1]]
    ys = np.array([top, (top + bottom) / 2, bottom])[[0, 1, 1, 2, 2, 1, 1, 0]]
    points = np.stack(np.broadcast_arrays(xs, ys), axis=2)
    shades = by_block[np.abs(pair[0].order[upper[widest, 0]]) - 1]
    codes = [*[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3]
    shapes(axes, points, codes, shades=shades, color=paint.colours, alpha=0.55)
