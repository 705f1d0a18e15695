"""The report on a run: the answer and its guarantee, and then what the solutions share."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from rearrange import clock
from rearrange.discovery.registry import registry
from rearrange.interfaces.budget import current
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import extremity_names
from rearrange.report import genomes, operations
from rearrange.report.chains import trace_plot
from rearrange.report.listings import (
    Listing,
    ancestor_listing,
    branch_listing,
    history_listing,
    table_listing,
)
from rearrange.report.page import Headline, Menu, Plot, Section, page
from rearrange.report.paint import Paint
from rearrange.report.scenario import scenario_section
from rearrange.report.style import styled
from rearrange.report.summary import about_samples, how_drawn
from rearrange.report.trees import tree_plot
from rearrange.results.counts import Count
from rearrange.results.samples import Samples
from rearrange.statistics.focus import lineages
from rearrange.statistics.regions import Ancestor

_MOST_ANCESTORS, _MOST_IN_DETAIL, _MOST_ROWS = 12, 8, 200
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
    problem = samples.problem
    what = f"scenarios from {' to '.join(problem.tree.names)}"
    if problem.ancestors:
        what = f"{_SOLUTIONS[problem.kind]} of {len(problem.genomes):,} genomes"
    title = f"{'Most parsimonious' if samples.optimal else 'Best found'} {what}"
    in_large_type = ("Score", "Best found", "Draws", "Shortfall")
    facts = [fact for fact in about_samples(samples) if fact[0] not in in_large_type]
    facts += [("Sampler", samples.sampler), ("Reference", samples.focus.reference)]
    facts += [("Note", note) for note in (*problem.notices, *samples.statistics.notes)]
    whole = True

    def in_time() -> Iterator[Section]:
        nonlocal whole
        for section in _sections(samples):
            if clock.now() > current().deadline + _GRACE_SECONDS:
                whole = False
                advice = "Run `rearrange report` on this folder for the remaining figures."
                yield Section("The time limit passed", advice, [])
                return
            yield section

    with styled():
        html = page(title, facts, in_time(), samples.shortfalls, _headlines(samples))
    return Report(html, whole)


def run_plots(samples: Samples) -> dict[str, Plot]:
    """The figures of the report, by name."""
    with styled():
        parts = [part for section in _sections(samples) for part in section.parts]
    menus = [plot for part in parts if isinstance(part, Menu) for plot in part.plots.values()]
    return {part.name: part for part in [*parts, *menus] if isinstance(part, Plot)}


def _headlines(samples: Samples) -> list[Headline]:
    proof = "proved to be the fewest"
    if not samples.optimal:
        proof = f"the best found; the optimum is at least {samples.lower_bound:,}"
    how = how_drawn(samples)
    if chains := samples.diagnostics:
        worth = f"worth about {chains.ess:,.0f} independent ones"
        how = f"{worth if chains.converged else 'not converged'}; from {how}"
    return [
        Headline(f"Operations under {samples.problem.model.name}", f"{samples.score:,}", proof),
        _count_headline(samples.count),
        Headline("Draws", f"{len(samples):,}", how),
    ]


def _count_headline(count: Count | None) -> Headline:
    title = "Solutions with that many"
    if count is None or (count.log10_interval and math.isinf(count.log10_interval[1])):
        return Headline(title, "unknown", "no count is in reach")
    how = "counted exactly" if count.exact else "an estimate, with its interval below"
    if not (count.exact or count.is_estimate):
        title, how = f"{title}: at least", "those that were found, counted exactly"
    if count.log10 < (12 if count.exact else 6):
        return Headline(title, f"{count.count or round(10**count.log10):,}", how)
    power = math.floor(count.log10 + 0.003)
    digits = max(1, 10 ** (count.log10 - power))
    return Headline(
        title, f"{digits:.{1 + count.exact}f} \N{MULTIPLICATION SIGN} 10", how, str(power)
    )


def _sections(samples: Samples) -> Iterator[Section]:
    problem = samples.problem
    paint = Paint(samples.focus.layout(problem))
    if problem.ancestors:
        shown = list(islice(samples.reconstructions(_MOST_ANCESTORS), _MOST_ROWS))
        lengths = samples.statistics["branches"].estimates
        tree = tree_plot(problem.tree, lengths, [each.node for each in shown])
        yield Section("Branch lengths", "", [tree, branch_listing(samples, 2 * _MOST_ROWS)])
        yield _ancestors(samples, paint, shown)
        yield _support(samples, shown)
    else:
        yield _pair(problem, paint)
    if problem.has_scenarios and samples.score:
        yield from _operations(samples, paint)
        yield scenario_section(samples, paint)
    if chains := samples.diagnostics:
        traces = trace_plot(chains)
        text = (
            "Chains that mix well overlap without a trend, and their autocorrelation falls to 0 "
            f"at once. One draw was kept in every {chains.thin:,} steps."
        )
        flat = "There is nothing to trace: the draws are too few, or all the same."
        yield Section("Chains", text if traces else flat, [traces] if traces else [])
    added = {offer.part.name for offer in registry().statistics if offer.plugin.name != "core"}
    if tables := [table for name, table in samples.statistics.items() if name in added]:
        listings = [table_listing(table, table.name, _MOST_ROWS) for table in tables]
        yield Section("Statistics from plugins", "", listings)


def _pair(problem: Problem, paint: Paint) -> Section:
    other = 0 if problem.tree.names[1] == paint.reference.name else 1
    name, genome = problem.tree.names[other], problem.genomes[other]
    figures = {"genomes": genomes.genome_rows(paint, [(name, genome, "sequence")])}
    if not paint.is_gradient:
        figures["chromosomes"] = genomes.genome_bars(paint, genome, name, "sequence")
    plots = [Plot(name, paint.meaning, figure) for name, figure in figures.items()]
    return Section("The two genomes", "", plots)


def _ancestors(samples: Samples, paint: Paint, shown: list[Ancestor]) -> Section:
    overview = genomes.genome_rows(paint, [(each.name, each.regions, "region") for each in shown])
    caption = f"Each ancestor's regions, the longest first. {paint.meaning}"
    if not samples.focus.ancestors and len(shown) < len(samples.problem.ancestors):
        caption += " These are the oldest ancestors that differ from their parents; --ancestor"
        caption += " selects others."
    parts: list[Listing | Plot | Menu] = [Plot("ancestors", caption, overview)]
    if not paint.is_gradient:
        of, plots = lineages(samples.problem), {}
        for number, each in enumerate(shown[:_MOST_IN_DETAIL], 1):
            title = each.name
            if samples.problem.rooted is not None:
                title += f", the common ancestor of {of[each.node]}"
            figure = genomes.genome_bars(paint, each.regions, title, "region")
            plots[title] = Plot(f"regions-{number}", paint.meaning, figure)
        parts.append(Menu("Ancestor", plots))
    text = (
        "A region is a run of blocks joined by adjacencies with a support of at least "
        f"{samples.focus.threshold:g}. Regions are pieces of chromosomes, not a karyotype: one "
        "ends wherever the solutions disagree, or the genomes hold no evidence."
    )
    return Section("Ancestral regions", text, [*parts, ancestor_listing(samples, _MOST_ANCESTORS)])


def _support(samples: Samples, shown: list[Ancestor]) -> Section:
    exact = samples.marginals is not None
    text = "The support of an adjacency is the share of solutions in which the ancestor has it. "
    text += "These values are exact." if exact else "It is estimated from the draws."
    table, reference = samples.statistics.get("adjacencies"), shown[0].reference
    supports = table.estimates.mean if table else np.zeros(0)
    parts: list[Listing | Plot] = [genomes.support_plot(shown, supports, exact)]
    names, rows = extremity_names(samples.problem.blocks), []
    for each in shown:
        below = np.flatnonzero(~each.kept)
        for row in below[np.argsort(-each.support[below], kind="stable")[:10]]:
            adjacency = "-".join(names[end] for end in each.pairs[row])
            where = " and ".join(reference.whereabouts(each.pairs[row]))
            rows.append((each.name, adjacency, where, f"{each.support[row]:.3f}"))
    if rows:
        title = "The best adjacencies below the threshold, up to 10 for each ancestor"
        header = (
            "ancestor",
            "adjacency",
            f"where the two lie in {reference.name} (sequence:position)",
            "support",
        )
        parts.append(Listing(title, header, rows, 3))
    return Section("Adjacency support", text, parts)


def _operations(samples: Samples, paint: Paint) -> Iterator[Section]:
    statistics, reference = samples.statistics, paint.reference
    kinds = [operations.kinds_plot(statistics["kinds"])] if "kinds" in statistics else []
    text = "The reuse rate is the number of breaks per broken block end. Without reuse, it is 1."
    yield Section("Operations", text, [*kinds, history_listing(samples)])
    if use := statistics.get("breakpoints"):
        plot = operations.breakpoint_plot(use, reference)
        yield Section(
            "Breakpoints", "", [plot, table_listing(use, "The most used breakpoints", 10)]
        )
    if sizes := statistics.get("reversal_sizes"):
        plots = [operations.size_plot(sizes, statistics.get("reversal_lengths"), reference)]
        if positions := statistics.get("reversal_positions"):
            plots.append(operations.position_plot(positions, reference))
        text = "A reversal, or inversion, turns one segment of a chromosome round."
        yield Section("Reversals", text, plots)
