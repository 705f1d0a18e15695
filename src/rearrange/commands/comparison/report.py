"""A comparison as one HTML page."""

import math
from collections.abc import Sequence

from matplotlib.figure import Figure

from rearrange.commands.comparison import listings
from rearrange.commands.comparison.rows import FALSE_ALARM, Row
from rearrange.report.colours import BLUE, GREY, ORANGE
from rearrange.report.labels import label
from rearrange.report.page import Plot, Section, page
from rearrange.report.style import WIDTH, styled
from rearrange.report.summary import Facts
from rearrange.testing.verdicts import TOLERANCE

_COLOURS = {"ok": BLUE, "inconclusive": BLUE, "unconverged": GREY, "flagged": ORANGE}
_MOST_LISTED, _MOST_DRAWN, _COLUMNS = 60, 6, 3


def report(rows: Sequence[Row], facts: Facts, shortfalls: tuple[str, ...]) -> str:
    """The table, the speeds, and each model's statistics."""
    verdicts = (
        "A sampler is flagged if it is stuck, if its draws are not uniform, or if it disagrees "
        "with better supported samplers of its model. The tests allow a false alarm in 1 "
        f"of {1 / FALSE_ALARM:,.0f} comparisons of a model. Unconverged chains are not tested. "
        f"A sampler is ok only if a bias by a factor of {TOLERANCE} would have shown."
    )
    sections = [Section("Samplers", verdicts, [listings.overview(rows)])]
    if len(listings.by_model(rows)) > 1 and (models := listings.means(rows, _MOST_LISTED)):
        sections.append(Section("Models", "", [models]))
    with styled():
        if timed := [row for row in rows if row.ess_per_second]:
            caption = "Effective samples per second after the set-up, with 95% intervals."
            sections.append(Section("Speed", "", [Plot("speed", caption, _speeds(timed))]))
        for number, (model, own) in enumerate(listings.by_model(rows).items(), 1):
            if names := listings.varying(own)[:_MOST_DRAWN]:
                caption = "Means over the draws, with two Monte Carlo errors to each side."
                plot = Plot(f"means-{number}", caption, _means(own, names))
                tables = filter(None, [listings.means(own, _MOST_LISTED)])
                sections.append(Section(f"Statistics under {model}", "", [plot, *tables]))
    return page("Samplers compared", [*facts, *listings.notes(rows)], sections, shortfalls)


def _speeds(rows: Sequence[Row]) -> Figure:
    figure = Figure((WIDTH, 0.8 + 0.3 * len(rows)), layout="constrained")
    axes, rates = figure.subplots(), [row.ess_per_second or 0 for row in rows]
    bars = axes.barh(range(len(rows)), rates, 0.6, color=[_COLOURS[row.status] for row in rows])
    axes.bar_label(bars, list(map(listings.rate, rates)), padding=4)
    for place, row in enumerate(rows):
        if interval := row.ess_per_second_interval:
            axes.hlines(place + 0.38, *interval, color="black", linewidth=1)
    axes.set(xscale="log", xlim=(min(1, min(rates) / 2), 8 * max(rates)))
    axes.set(xlabel="effective samples per second", ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(range(len(rows)), [listings.marked(row, label(row.title)) for row in rows])
    axes.xaxis.set_major_formatter(lambda value, _: listings.rate(value))
    axes.minorticks_off()
    return figure


def _means(rows: Sequence[Row], names: Sequence[str]) -> Figure:
    columns, lines = min(_COLUMNS, len(names)), math.ceil(len(names) / _COLUMNS)
    figure = Figure((WIDTH, lines * (0.8 + 0.25 * len(rows))), layout="constrained")
    panels = figure.subplots(lines, columns, sharey=True, squeeze=False).ravel()
    for axes, name in zip(panels, names, strict=False):
        for place, row in enumerate(rows):
            mean, _, error = listings.mean_of(row, name)
            axes.errorbar(mean, place, xerr=2 * (error or 0), fmt="o", color=_COLOURS[row.status])
        axes.set(title=label(name, 30), ylim=(len(rows) - 0.5, -0.5))
        axes.set_yticks(range(len(rows)), [listings.marked(row, label(row.method)) for row in rows])
        axes.locator_params(axis="x", nbins=3)
        axes.ticklabel_format(axis="x", useOffset=False)
    for axes in panels[len(names) :]:
        axes.remove()
    return figure
