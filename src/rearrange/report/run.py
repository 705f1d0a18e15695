"""The report on a run: the genomes and their events first, and then how sure that is."""

import copy
import logging
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from rearrange import clock
from rearrange.discovery.registry import registry
from rearrange.interfaces.budget import current
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import NOT_CONVERGED, Table
from rearrange.report.ancestor_sections import GenomeSections
from rearrange.report.colours import ORANGE
from rearrange.report.event_sections import event_sections
from rearrange.report.listings import table_listing
from rearrange.report.page import Part, Plot, Section, page
from rearrange.report.paint import Paint
from rearrange.report.posterior_plots import posterior_section
from rearrange.report.reliability import RELIABILITY, chain_sections, reliability
from rearrange.report.scenario import scenario_section
from rearrange.report.style import WIDTH, styled
from rearrange.results.samples import Samples

_MOST_ROWS = 200
_GRACE_SECONDS = 0.5

_SOLUTIONS = {
    "median": "medians",
    "median-scenario": "medians with scenarios",
    "labeling": "ancestors",
    "tree-scenario": "histories",
}


class Report(NamedTuple):
    """The page of a run."""

    html: str
    whole: bool
    """False if the time limit passed before every section was drawn."""


def run_page(samples: Samples) -> Report:
    """The whole report."""
    samples.statistics.complete()
    whole = True

    def in_time() -> Iterator[Section]:
        nonlocal whole
        for section in _sections(samples, everything=False):
            if clock.now() > current().deadline + _GRACE_SECONDS and section.title != RELIABILITY:
                whole = False
                advice = "Run `rearrange report` on this folder for the remaining figures."
                yield from (Section("The time limit passed", advice, []), reliability(samples))
                return
            yield section

    with styled():
        html = page(_title(samples), [], in_time(), samples.shortfalls)
    return Report(html, whole)


def run_plots(samples: Samples) -> dict[str, Plot]:
    """The figures of the report, and a few that it leaves out, by name."""
    with styled():
        return {
            plot.name: plot for each in _sections(samples, everything=True) for plot in each.plots
        }


def _title(samples: Samples) -> str:
    problem = samples.problem
    what = f"scenarios from {' to '.join(problem.tree.names)}"
    if len(problem.tree) > 2:
        what = f"{_SOLUTIONS[problem.kind]} of {len(problem.genomes):,} genomes"
    which = "Most parsimonious" if samples.optimal else "Best found"
    return f"{which if problem.is_parsimony else 'Posterior'} {what}, under {problem.model.name}"


def _sections(samples: Samples, everything: bool) -> Iterator[Section]:
    """Each is drawn when it is asked for. A figure may be saved alone, so each has any warning."""
    for section in _unmarked(samples, everything):
        for plot in () if samples.converged else section.plots:
            corner = 1 - 0.04 / WIDTH, 0.04 / plot.figure.get_figheight()
            plot.figure.text(
                *corner, NOT_CONVERGED, size=8, color=ORANGE, ha="right", weight="bold"
            )
        yield section


def _unmarked(samples: Samples, everything: bool) -> Iterator[Section]:
    paint = Paint(samples.survey.reference)
    genomes, has_events = (
        GenomeSections(samples, paint, everything),
        samples.statistics["branches"].estimates.mean.any(),
    )
    yield from genomes.opening()
    if has_events:
        yield from event_sections(samples, paint.reference)
    if not samples.problem.is_parsimony:
        yield posterior_section(samples)
    yield from genomes.details()
    if samples.problem.has_scenarios and next(samples.batches()).totals[0]:
        yield scenario_section(samples, paint)
    for offer in registry().statistics:
        if offer.plugin.name != "core" and (table := samples.statistics.get(offer.part.name)):
            statistic = copy.copy(offer.part)
            statistic.reference = paint.reference
            yield _from_a_plugin(statistic, table)
    yield reliability(samples)
    yield from chain_sections(samples)


def _from_a_plugin(statistic: Statistic, table: Table) -> Section:
    parts: list[Part] = [table_listing(table, table.name, _MOST_ROWS)]
    if type(statistic).plot is not Statistic.plot:
        figure = Figure((WIDTH, 3.5), layout="constrained")
        try:
            statistic.plot(table, figure.add_subplot())
            figure.draw_without_rendering()
            parts.insert(0, Plot(table.name, "", figure))
        except Exception as error:  # A plugin's figure must not cost the user the report.
            parts.append(
                failure := f"The plot of '{table.name}' failed and is left out: {error!r}."
            )
            logging.getLogger("rearrange").warning("%s", failure)
    return Section(table.name, statistic.description, parts)
