"""The report on a run: the genomes and their events first, and then how sure that is."""

import copy
import logging
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import NOT_CONVERGED, Table
from rearrange.report.adjacency_sections import adjacency_sections
from rearrange.report.colours import ORANGE
from rearrange.report.event_sections import event_sections
from rearrange.report.findings import branches
from rearrange.report.karyotype_sections import karyotype_sections
from rearrange.report.listings import branch_listing, table_listing
from rearrange.report.page import Part, Plot, Section, page
from rearrange.report.posterior_plots import posterior_section
from rearrange.report.reliability import RELIABILITY, chain_sections, reliability
from rearrange.report.scenario import scenario_section
from rearrange.report.style import WIDTH, styled
from rearrange.report.subject import MOST_ROWS, Subject
from rearrange.report.trees import tree_plot
from rearrange.results.samples import Samples
from rearrange.statistics.accumulator import installed, is_late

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
            if is_late() and section.title != RELIABILITY:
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
    for section in _unmarked(Subject(samples, everything)):
        for plot in () if samples.converged else section.plots:
            corner = 1 - 0.04 / WIDTH, 0.04 / plot.figure.get_figheight()
            plot.figure.text(
                *corner, NOT_CONVERGED, size=8, color=ORANGE, ha="right", weight="bold"
            )
        yield section


def _unmarked(subject: Subject) -> Iterator[Section]:
    samples, problem = subject.samples, subject.problem
    yield from karyotype_sections(subject)
    if samples.statistics["branches"].estimates.mean.any():
        yield from event_sections(samples, subject.paint.reference)
    if not problem.is_parsimony:
        yield posterior_section(samples)
    if len(problem.tree) > 2:
        tree = tree_plot(problem, branches(samples), subject.nodes)
        yield Section("Branch lengths", "", [tree, branch_listing(samples, 2 * MOST_ROWS)])
    yield from adjacency_sections(subject)
    if problem.has_scenarios and next(samples.batches()).totals[0]:
        yield scenario_section(samples, subject.paint)
    for statistic in map(copy.copy, installed(from_the_core=False)):
        if table := samples.statistics.get(statistic.name):
            statistic.reference = subject.paint.reference
            yield _from_a_plugin(statistic, table)
    yield reliability(samples)
    yield from chain_sections(samples)


def _from_a_plugin(statistic: Statistic, table: Table) -> Section:
    parts: list[Part] = [table_listing(table, table.name, MOST_ROWS)]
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
