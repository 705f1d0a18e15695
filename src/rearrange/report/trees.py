"""The tree, with branches as long as their mean number of operations."""

from collections.abc import Mapping

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from rearrange.arrays import Floats
from rearrange.genomes.tree import Tree
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.table import Estimate
from rearrange.report.colours import BLUE, GREY, INK, ORANGE
from rearrange.report.findings import Branch
from rearrange.report.labels import genome_labels, label
from rearrange.report.page import Plot
from rearrange.report.style import WIDTH, panel, text_width
from rearrange.statistics.root import root_branch

_MOST_IN_ROWS, _MOST_NAMED, _MOST_STRESSED = 30, 320, 12


def tree_plot(problem: Problem, branches: Mapping[int, Branch], shown: list[int]) -> Plot:
    """A small tree in rows, or a large one in a circle with the ancestors in `shown` named."""
    tree, lengths = problem.tree, {node: each.operations for node, each in branches.items()}
    means = np.array([lengths[node].mean if node in lengths else 0 for node in range(len(tree))])
    caption = (
        "exact means" if all(each.exact for each in lengths.values()) else "means over the draws"
    )
    caption = f"Branch lengths are numbers of operations: {caption}. "
    if root := root_branch(problem):
        lengths[0] = lengths.pop(root.ingroup)
        means[[*root]] = lengths[0].mean / 2
        caption += "The root is drawn midway, and its number is that of both its branches. "
    depths = np.zeros(len(tree))
    for parent, node in tree.edges:
        depths[node] = depths[parent] + means[node]
    if len(tree.leaves) <= _MOST_IN_ROWS:
        caption += (
            "After ± is the standard deviation between solutions. Inferred ancestors are blue."
        )
        return Plot("tree", caption, _in_rows(problem, lengths, depths))
    caption += "The longest are orange. The inner circle is the root; arcs have no length."
    means[[*(root or ())]] = 0
    return Plot("tree", caption, _in_a_circle(tree, means[1:].round(6), depths, shown))


def node_rows(tree: Tree) -> Floats:
    """A row for every node, between those of its children, so that no labels can collide."""
    sizes = np.ones(len(tree))
    for parent, node in reversed(tree.edges):
        sizes[parent] += sizes[node]
    tops, rows = np.zeros(len(tree)), np.zeros(len(tree))
    for node, children in enumerate(tree.children):
        rows[node] = at = tops[node]
        for position, child in enumerate(children):
            if position == len(children) // 2:
                rows[node], at = at, at + 1
            tops[child], at = at, at + sizes[child]
    return rows


def _length(length: Estimate) -> str:
    mean, sd = length[:2]
    return f"{mean:,.1f} ± {sd:.1f}" if sd or mean % 1 else f"{mean:,.0f}"


def _in_rows(problem: Problem, lengths: Mapping[int, Estimate], depths: Floats) -> Figure:
    tree = problem.tree
    rows, names = node_rows(tree), genome_labels(tree.names)
    figure = Figure((WIDTH, 0.29 * len(tree) + 0.9))
    axes = panel(figure, 0.2, 0.65, text_width(names, 12) + 1.7, 0.1)
    corners = [
        [(depths[parent], rows[parent]), (depths[parent], rows[node]), (depths[node], rows[node])]
        for parent, node in tree.edges
    ]
    axes.add_collection(LineCollection(corners, colors=INK, linewidths=1.6, capstyle="round"))
    inner = [*problem.ancestors]
    axes.plot(depths[inner], rows[inner], "o", color=BLUE, markersize=7, clip_on=False)
    for node, name in enumerate(names):
        beside = {"textcoords": "offset points", "va": "center", "annotation_clip": False}
        colour = INK if node in problem.genomes else BLUE
        at = depths[node], rows[node]
        text = axes.annotate(name, at, (7, 0), color=colour, size=12, **beside)  # type: ignore[arg-type]
        if node in lengths:
            axes.annotate(_length(lengths[node]), (1, 0.5), (9, 0), text, color=GREY, **beside)  # type: ignore[arg-type]
    span = max(depths.max(), 1)
    axes.set(xlim=(-0.01 * span, span), ylim=(len(tree), -0.7), yticks=[])
    axes.set_xlabel(f"Operations from {names[0]}")
    axes.locator_params(axis="x", integer=True)
    axes.spines["left"].set_visible(False)
    return figure


def _in_a_circle(tree: Tree, means: Floats, depths: Floats, shown: list[int]) -> Figure:
    leaves = np.array(tree.leaves)
    angles = np.zeros(len(tree))
    angles[leaves] = np.linspace(0, 2 * np.pi, len(leaves), endpoint=False)
    for node in reversed(range(len(tree))):
        if children := tree.children[node]:
            angles[node] = (angles[children[0]] + angles[children[-1]]) / 2
    names = genome_labels([tree.names[leaf] for leaf in leaves if len(leaves) <= _MOST_NAMED], 28)
    size = min(10, 1300 / len(leaves))
    radius, span = WIDTH / 2 - 0.2 - text_width(names, size), max(depths.max(), 1)
    scale = (0.7 * radius - 0.05) / span
    radii = 0.3 * radius + depths * scale

    def points(distance: Floats | float, angle: Floats) -> Floats:
        return np.stack([distance * np.cos(angle), -distance * np.sin(angle)], axis=-1)

    figure = Figure((WIDTH, WIDTH))
    axes = panel(figure, 0, 0, 0, 0)
    axes.set(xlim=(-WIDTH / 2, WIDTH / 2), ylim=(-WIDTH / 2, WIDTH / 2))
    axes.set_axis_off()
    ends, lines = points(radii, angles), []
    for parent, node in tree.edges:
        turn = np.linspace(
            angles[parent], angles[node], 2 + int(25 * abs(angles[node] - angles[parent]))
        )
        lines.append(np.vstack([points(radii[parent], turn), ends[node], [np.nan, np.nan]]))
    rim = points(radius, angles[leaves])
    if names:
        leaders = list(np.stack([ends[leaves], rim], axis=1))
        axes.add_collection(LineCollection(leaders, colors="#dde2e7", linewidths=0.4))
    axes.plot(*np.vstack(lines).T, color=INK, linewidth=0.8 if names else 0.4)
    for name, (x, y) in zip(names, rim.tolist(), strict=False):
        side, degrees = "left" if x >= 0 else "right", np.degrees(np.arctan(y / (x or 1e-9)))
        turned = {"rotation": degrees, "rotation_mode": "anchor"}
        axes.text(1.01 * x, 1.01 * y, name, size=size, ha=side, va="center", **turned)
    marks = [(ends[node] * (node > 0), label(tree.names[node], 20), BLUE) for node in shown]
    for node in (np.flatnonzero(means > np.sort(means)[-_MOST_STRESSED - 1]) + 1).tolist():
        branch = points(radii[[tree.parents[node], node]], angles[[node, node]])
        axes.plot(*branch.T, color=ORANGE, linewidth=2.2)
        marks.append((branch.mean(axis=0), f"{means[node - 1]:,.0f}", ORANGE))
    taken: list[Floats] = []
    for point, text, colour in marks:
        if all((np.abs(point - other) > (0.42, 0.19)).any() for other in taken):
            taken.append(point)
            box = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": colour, "lw": 0.6}
            axes.text(
                point[0], point[1], text, color=colour, size=8, ha="center", va="center", bbox=box
            )
    unit = max(1, int(float(f"{span / 4:.0e}")))
    axes.plot([-4.7, -4.7 + unit * scale], [-4.75, -4.75], color=INK, linewidth=2)
    axes.text(-4.7, -4.65, f"{unit:,} operation{'s' * (unit > 1)}")
    return figure
