"""The tree with the chromosomes of each node, and the events on each branch."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from rearrange.arrays import Floats
from rearrange.genomes.tree import Tree
from rearrange.report.colours import BLUE, GREY, INK, kind_colours
from rearrange.report.findings import (
    Branch,
    Karyotype,
    branches,
    has_karyotypes,
    karyotypes,
    kinds_on,
)
from rearrange.report.labels import genome_labels, label
from rearrange.report.page import Plot
from rearrange.report.paint import Paint
from rearrange.report.style import WIDTH, boxes, canvas, text_width
from rearrange.report.trees import node_rows
from rearrange.report.words import share
from rearrange.results.samples import Samples
from rearrange.statistics.root import root_branch

_MOST_LEAVES, _CHOSEN_LEAVES, _MOST_NAMED_ROWS, _MOST_NUMBERS = 30, 20, 25, 6
_LEFT, _DEPTH, _ROW, _BREADTH, _THICKNESS = 0.2, 1.7, 0.38, 0.24, 0.07


class _Stem(NamedTuple):
    """What happened between a node that is drawn and the one above it."""

    operations: float
    kinds: Counter[str]
    is_half: bool = False
    """Whether it is just one side of an undetermined root, and so has no numbers of its own."""


def painted_tree(samples: Samples, paint: Paint) -> Plot:
    """A row for each node. Of a large tree, those between the genomes that differ most."""
    problem, found = samples.problem, branches(samples)
    tree, nodes, stems = _drawn_part(samples, found)
    every_colour = kind_colours(problem.model.kinds)
    colours = {kind: every_colour[kind] for kind in kinds_on(samples, found.values())}
    depths = np.zeros(len(tree))
    for parent, node in tree.edges:
        depths[node] = depths[parent] + stems[node].operations
    xs, ys = _LEFT + _DEPTH * depths / max(depths.max(), 1), 0.85 + _ROW * node_rows(tree)
    figure, axes = canvas(ys.max() + 0.45 + 0.35 * bool(colours))
    _draw_branches(axes, tree, stems, np.column_stack([xs, ys]), colours)
    _draw_legend(axes, colours, ys.max() + 0.5)
    names, left = genome_labels([problem.tree.names[node] for node in nodes], 26), 0.0
    for node, name, stem, x, y in zip(nodes, names, stems, xs.tolist(), ys.tolist(), strict=True):
        colour = INK if node in problem.genomes else BLUE
        axes.text(x + 0.08, y + 0.02, name, size=9.5, va="center", color=colour)
        end = _draw_events(axes, stem, colours, x + 0.08, y - 0.08)
        left = max(left, end + 0.05, x + text_width([name], 9.5) + 0.25)
    _draw_genomes(axes, samples, paint, dict(zip(nodes, ys.tolist(), strict=True)), left)
    return Plot("karyotypes", _caption(samples, paint, len(tree.leaves), bool(colours)), figure)


def _draw_genomes(
    axes: Axes, samples: Samples, paint: Paint, ys: dict[int, float], left: float
) -> None:
    problem, supports = samples.problem, karyotypes(samples)
    is_counted = has_karyotypes(samples) or not paint.is_gradient
    width = WIDTH - left - (0.95 if is_counted else 0.15)
    heading = {"size": 8, "color": GREY, "ha": "right", "va": "center"}
    paint.key(axes, left, 0.35, width)
    axes.text(left - 0.1, 0.41, f"Colours: {genome_labels([paint.reference.name], 22)[0]}", heading)
    if is_counted:
        word = "Chromosomes" if problem.model.whole_chromosomes else "Pieces"
        axes.text(WIDTH - 0.05, 0.41, f"{word}\n(support)", heading)
    for node, y in ys.items():
        if node == 0 and root_branch(problem):
            words = "Not determined. Its numbers are those of its two branches together."
            axes.text(left, y, words, size=8.5, va="center", color=GREY, style="italic")
            continue
        genome = paint.comparable(samples.survey.genomes[node])
        paint.row(
            axes, genome, left, y - _BREADTH / 2, width, _BREADTH, len(ys) <= _MOST_NAMED_ROWS
        )
        if is_counted:
            _draw_number(axes, len(genome.sequences), supports.get(node), left + width + 0.1, y)


def _drawn_part(
    samples: Samples, found: Mapping[int, Branch]
) -> tuple[Tree, list[int], list[_Stem]]:
    """The tree to draw, the node of the problem that each of its nodes is, and the stem of each.

    An undetermined root has the whole branch across it as its stem, and each child has half.
    """
    whole = samples.problem.tree
    stems = [_Stem(0, Counter())] * len(whole)
    for node, each in found.items():
        stems[node] = _Stem(each.operations.mean, Counter(each.kinds))
    if root := root_branch(samples.problem):
        stems[0] = operations, kinds, _ = stems[root.ingroup]
        halves = Counter({kind: mean / 2 for kind, mean in kinds.items()})
        stems[root.ingroup] = stems[root.outgroup] = _Stem(operations / 2, halves, is_half=True)
    leaves = whole.leaves
    if len(leaves) > _MOST_LEAVES:
        selected = map(whole.names.index, samples.focus.ancestors)
        wanted = [*selected, *samples.problem.known_ancestors][: _CHOSEN_LEAVES // 4]
        kept = 0, *(root or ()), *wanted
        leaves = _most_diverse(whole, [each.operations for each in stems], kept)
    numbered = Tree(whole.parents, tuple(map(str, range(len(whole)))))
    tree = numbered if leaves == whole.leaves else numbered.pruned(leaves)
    nodes, own = [*map(int, tree.names)], stems[:1]
    for parent, child in tree.edges:
        node, stem = nodes[child], stems[nodes[child]]
        while (node := whole.parents[node]) != nodes[parent]:
            stem = _Stem(stem.operations + stems[node].operations, stem.kinds + stems[node].kinds)
        own.append(stem)
    return tree, nodes, own


def _most_diverse(tree: Tree, lengths: list[float], kept: Iterable[int]) -> tuple[int, ...]:
    """Leaves whose lineages hold the most operations, and that part at each node to be `kept`."""
    left, chosen, bonus = [length + 1e-9 for length in lengths], list[int](), sum(lengths) + 1
    for node in kept:
        for child in tree.children[node][:2]:
            left[child] += bonus
    while len(chosen) < _CHOSEN_LEAVES:
        depths = [0.0] * len(tree)
        for parent, node in tree.edges:
            depths[node] = depths[parent] + left[node]
        chosen.append(node := max(tree.leaves, key=depths.__getitem__))
        while node:
            left[node], node = 0, tree.parents[node]
    return tuple(chosen)


def _draw_branches(
    axes: Axes, tree: Tree, stems: list[_Stem], points: Floats, colours: dict[str, str]
) -> None:
    xs, ys = points.T
    parents = np.array(tree.parents[1:])
    corners = [
        [points[parent], (xs[parent], ys[node]), points[node]] for parent, node in tree.edges
    ]
    axes.add_collection(LineCollection(corners, colors=INK, linewidths=1, zorder=0), autolim=False)
    means = np.array([[stem.kinds[kind] for kind in colours] for stem in stems[1:]])
    widths = means / np.maximum(means.sum(axis=1), 1e-9)[:, None] * (xs[1:] - xs[parents])[:, None]
    lefts = xs[parents, None] + np.cumsum(widths, axis=1) - widths
    for column, colour in enumerate(colours.values()):
        boxes(
            axes,
            lefts[:, column],
            ys[1:] - _THICKNESS / 2,
            widths[:, column],
            _THICKNESS,
            color=colour,
        )


def _draw_events(axes: Axes, stem: _Stem, colours: dict[str, str], x: float, y: float) -> float:
    """Write the numbers of the most frequent kinds, and give where they end."""
    frequent = dict(stem.kinds.most_common(_MOST_NUMBERS))
    numbers: list[tuple[float, str]] = [
        (frequent.get(kind, 0), colour) for kind, colour in colours.items()
    ]
    for mean, colour in () if stem.is_half else numbers or [(stem.operations, GREY)]:
        if mean >= 0.25:
            text = f"{mean:,.0f}" if mean >= 9.95 else f"{mean:.1f}".removesuffix(".0")
            axes.text(x, y, text, size=7.5, weight="bold", color=colour)
            x += text_width([text], 8.5) + 0.06
    return x


def _draw_legend(axes: Axes, colours: dict[str, str], y: float) -> None:
    entries = {label(kind, 26): colour for kind, colour in colours.items()}
    size = min(
        9.0, 9 * (WIDTH - 0.4 - 0.3 * len(entries)) / max(1, text_width(["".join(entries)], 9))
    )
    x = _LEFT
    for kind, colour in entries.items():
        boxes(axes, x, y - 0.05, 0.1, 0.1, color=colour)
        axes.text(x + 0.14, y, kind, size=size, va="center")
        x += text_width([kind], size) + 0.3


def _draw_number(axes: Axes, number: int, supports: Karyotype | None, x: float, y: float) -> None:
    axes.text(x + 0.3, y, f"{number:,}", size=9.5, weight="bold", ha="right", va="center")
    if supports:
        axes.text(
            x + 0.35,
            y,
            f"({share(supports.numbers.get(number, 0))})",
            size=8,
            color=GREY,
            va="center",
        )


def _caption(samples: Samples, paint: Paint, leaves: int, has_kinds: bool) -> str:
    total = len(samples.problem.tree.leaves)
    what = "events of each kind" if has_kinds else "operations"
    chosen = (
        f"These are the {leaves} of {total:,} genomes whose lineages hold the most operations. "
    )
    drawn = "Each ancestor (blue) is the draw that stands for it best. "
    return (
        f"{chosen * (leaves < total)}{drawn * bool(samples.problem.ancestors)}{paint.meaning} "
        f"Branches are as long as their operations. Above each name are the mean {what} on its "
        "branch."
    )
