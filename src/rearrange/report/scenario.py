"""One scenario, step by step."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rearrange.arrays import Ints
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.operations import CUT, JOIN, by_edge, replay
from rearrange.interfaces.budget import current
from rearrange.report.colours import GREY, INK
from rearrange.report.labels import label
from rearrange.report.listings import Listing
from rearrange.report.page import Menu, Plot, Section
from rearrange.report.paint import Paint
from rearrange.report.style import WIDTH, canvas, text_width
from rearrange.results.samples import Samples
from rearrange.results.solution import Operation
from rearrange.statistics.root import root_branch

_PER_FIGURE, _MOST_FIGURES, _MOST_LISTED = 20, 3, 1000
_ROW, _BREADTH, _GAP = 0.46, 0.26, 0.14


def scenario_section(samples: Samples, paint: Paint) -> Section:
    """The longest branch of the first draw, but not one of an undetermined root."""
    problem, draw = samples.problem, next(samples.batches())[:1]
    assert draw.operations is not None
    lengths = np.append(0, draw.lengths[0]).astype(float)
    lengths[[*(root_branch(problem) or ())]] /= 2 * lengths.sum() + 1  # Only if no other has any.
    node = int(lengths.argmax())
    parent = problem.tree.parents[node]
    source, target = problem.tree.names[parent], problem.tree.names[node]
    start = (problem.labelled(draw.labelings.dense()[0]) if draw.labelings else problem.known)[
        parent
    ]
    scenario = by_edge(draw.operations[0], draw.lengths[0])[node - 1]
    steps = samples[0].scenarios[target][:_MOST_LISTED]
    figures = 1 if current().expired or len(problem.blocks) > 10_000 else _MOST_FIGURES
    drawn = scenario[: _PER_FIGURE * figures]
    genomes = [start, *replay(start, drawn)]
    is_single = all(len(genome.chromosomes) == 1 for genome in genomes)
    names = [source, *(f"{n}. {step.kind or ''}" for n, step in enumerate(steps, 1))]
    if is_single and len(scenario) == len(drawn):
        names[-1] = f"{len(drawn)}. {target}"
    plots = {}
    for begin in range(0, len(drawn), _PER_FIGURE):
        end = min(begin + _PER_FIGURE, len(drawn))
        rows = _Rows(paint, genomes[begin : end + 1], drawn[begin:end], names[begin : end + 1])
        if is_single:
            figure = rows.whole()
            how = "Each row is the genome after a step. Triangles mark what the next step cuts."
        else:
            figure = rows.changed()
            how = "Each row has the chromosomes that a step changes. Triangles mark cuts and joins."
        how += " A ring follows a circular chromosome."
        caption = f"{how} {paint.meaning}"
        plots[f"{begin + 1} to {end}"] = Plot(f"steps-{begin + 1}-{end}", caption, figure)
    text = (
        f"The first draw, from {source} to {target}"
        f"{', a long branch' * (len(problem.tree) > 2)}. It is an example: other draws "
        "differ, and the statistics above say what they have in common."
    )
    return Section("One scenario", text, [Menu("Steps", plots), _listing(steps, len(scenario))])


def _listing(steps: Sequence[Operation], total: int) -> Listing:
    columns = {
        "step": [str(number + 1) for number in range(len(steps))],
        "kind": [step.kind or "" for step in steps],
        "positions": [f"{step.span[0]} to {step.span[1]}" if step.span else "" for step in steps],
        "cuts": [", ".join(map("-".join, step.cut)) for step in steps],
        "joins": [", ".join(map("-".join, step.join)) for step in steps],
    }
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    title = "Every step" if len(steps) == total else f"The first {len(steps):,} of {total:,} steps"
    title += " (t is where a block begins, and h where it ends)"
    return Listing(title, tuple(columns), list(zip(*columns.values(), strict=True)), len(columns))


class _Rows:
    """Some steps, the genomes before and after them, and a name for each genome."""

    def __init__(
        self, paint: Paint, genomes: list[Arrangement], steps: Ints, names: list[str]
    ) -> None:
        self._paint, self._steps = paint, steps
        self._genomes = [Genome.from_arrangement(g, paint.reference.genome.blocks) for g in genomes]
        self._names = [label(name, 24) for name in names]

    def whole(self) -> Figure:
        """A genome of one chromosome in each row."""
        names = self._names
        figure, axes = canvas(_ROW * len(names) + 0.15)
        left = text_width(names, 10) + 0.3
        for row, (name, genome) in enumerate(zip(names, self._genomes, strict=True)):
            top, step = 0.2 + _ROW * row, self._steps[row : row + 1]
            axes.text(0.1, top + _BREADTH / 2, name, size=10, va="center")
            self._draw(axes, genome, step, left, top, WIDTH - left - 0.2)
        return figure

    def changed(self) -> Figure:
        """In each row, the chromosomes that a step changes, before and after."""
        sides = [
            [_touched(genome, step) for genome in pair]
            for pair, step in zip(pairwise(self._genomes), self._steps, strict=True)
        ]
        figure, axes = canvas(_ROW * len(sides) + 0.45)
        left = text_width(self._names[1:], 10) + 0.3
        room = (WIDTH - left - 0.55) / 2
        scale = min(
            max(room - _GAP * (len(each.sequences) - 1), 0.1)
            / float(self._paint.lengths(each.order, each.bounds).sum())
            for pair in sides
            for each in pair
        )
        axes.text(left, 0.2, "Before", color=GREY, va="center")
        axes.text(left + room + 0.4, 0.2, "After", color=GREY, va="center")
        for row, ((before, after), step) in enumerate(zip(sides, self._steps, strict=True)):
            top = 0.5 + _ROW * row
            axes.text(0.1, top + _BREADTH / 2, self._names[row + 1], size=10, va="center")
            self._draw(axes, before, step[CUT], left, top, scale)
            self._draw(axes, after, step[JOIN], left + room + 0.4, top, scale)
        return figure

    def _draw(
        self, axes: Axes, genome: Genome, marked: Ints, left: float, top: float, scale: float
    ) -> None:
        paint, order, bounds = self._paint, genome.order, genome.bounds
        widths = paint.lengths(order, np.arange(len(order) + 1)) * scale
        rights = left + np.cumsum(widths) + _GAP * genome.sequence_of
        lefts = rights - widths
        origins = np.column_stack([lefts[bounds[:-1]], np.full(len(bounds) - 1, top)])
        paint.draw(axes, order, bounds, origins, scale, _BREADTH)
        entries = 2 * np.abs(order) - 2 + (order < 0)
        marks = np.unique(
            np.append(lefts[np.isin(entries, marked)], rights[np.isin(entries ^ 1, marked)]).round(
                4
            )
        )
        axes.plot(marks, np.full(len(marks), top - 0.05), "v", color=INK, markersize=5)
        if genome.circular.any():
            ends = rights[bounds[1:] - 1][genome.circular] + _GAP / 2
            middle = np.full(len(ends), top + _BREADTH / 2)
            axes.plot(ends, middle, "o", color=INK, markersize=5, fillstyle="none")


def _touched(genome: Genome, step: Ints) -> Genome:
    """The chromosomes that have an extremity of the step."""
    sequences = genome.sequence_of[np.isin(np.abs(genome.order) - 1, step[step >= 0] >> 1)]
    return genome.keeping(np.isin(genome.sequence_of, sequences))
