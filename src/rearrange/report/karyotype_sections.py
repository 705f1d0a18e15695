"""The opening of the report: what the genomes and their ancestors look like."""

from collections.abc import Iterator

import numpy as np

from rearrange.interfaces.table import Table
from rearrange.report.findings import ROOT_EXPLAINED, has_karyotypes, karyotypes
from rearrange.report.genomes import genome_bars, genome_rows
from rearrange.report.karyotypes import association_plot, number_plot
from rearrange.report.labels import accession_numbers
from rearrange.report.listings import Listing, karyotype_listing
from rearrange.report.page import Folded, Menu, Part, Plot, Section
from rearrange.report.paint import Paint
from rearrange.report.painted_tree import painted_tree
from rearrange.report.ribbons import CAPTION, lineage_rows, ribbon_figure
from rearrange.report.subject import MOST_ANCESTORS, MOST_IN_DETAIL, MOST_ROWS, Subject
from rearrange.report.summary import caveats
from rearrange.report.words import share
from rearrange.statistics.root import root_branch

_MOST_RIBBON_PLOTS = 3


def karyotype_sections(subject: Subject) -> Iterator[Section]:
    """Each is drawn when it is asked for."""
    if len(subject.problem.tree) == 2:
        yield _pair(subject)
        return
    yield _tree(subject)
    if plots := _ribbons(subject):
        yield Section("From an ancestor to its descendants", "", [Menu("Ancestor", plots)])
    if has_karyotypes(subject.samples) and subject.nodes:
        yield _karyotypes(subject)


def _pair(subject: Subject) -> Section:
    problem, paint = subject.problem, subject.paint
    rows = [(problem.tree.names[node], problem.genomes[node], True) for node in (0, 1)]
    other = int(rows[0][0] == paint.reference.name)
    name, genome, _ = rows[other]
    plots = [Plot("ribbons", f"{CAPTION} {paint.meaning}", ribbon_figure(paint, rows, 1 - other))]
    if subject.everything:
        figure = genome_rows(paint, [(name, paint.comparable(genome), "sequence")])
        plots.append(Plot("genomes", paint.meaning, figure))
    if not paint.is_gradient:
        figure = genome_bars(paint, genome, name, "sequence")
        plots.append(Plot("chromosomes", paint.meaning, figure))
    return Section("The two genomes", "", [*plots, *_accessions(paint), *caveats(subject.samples)])


def _accessions(paint: Paint) -> list[Part]:
    numbers = {} if paint.is_gradient else accession_numbers(paint.reference.genome.sequences)
    rows = [(number, name) for name, number in numbers.items()][:MOST_ROWS]
    table = Listing("", ("in the figures", "accession"), rows, 2)
    return [Folded(f"The sequences of {paint.reference.name}", table)] if rows else []


def _tree(subject: Subject) -> Section:
    problem, paint = subject.problem, subject.paint
    parts: list[Part] = [painted_tree(subject.samples, paint), *_accessions(paint)]
    parts += caveats(subject.samples)
    if root_branch(problem):
        parts.append(ROOT_EXPLAINED)
    if not problem.model.whole_chromosomes:
        parts.append(
            f"The model {problem.model.name} leaves a gap wherever the genomes hold no evidence, "
            "so its ancestors are pieces of chromosomes, and not karyotypes."
        )
    if not problem.has_scenarios:
        kind = "median-scenario" if problem.kind == "median" else "tree-scenario"
        parts.append(f"These draws are ancestors only. With --problem {kind}, they have events.")
    return Section("Chromosomes along the tree", "", parts)


def _ribbons(subject: Subject) -> dict[str, Plot]:
    problem, genomes, plots = subject.problem, subject.samples.survey.genomes, {}
    names, tops = problem.tree.names, subject.nodes
    if not subject.samples.focus.ancestors:
        tops = sorted([*tops, *problem.known_ancestors])
    tops = [node for node in tops if node or not root_branch(problem)]
    for number, top in enumerate(tops[:_MOST_RIBBON_PLOTS], 1):
        nodes = lineage_rows(problem.tree, top)
        rows = [(names[node], genomes[node], node in problem.genomes) for node in nodes]
        figure = ribbon_figure(subject.paint, rows, nodes.index(top))
        caption = f"Time runs upwards and downwards from {names[top]}. {CAPTION}"
        plots[subject.title(top)] = Plot(f"ribbons-{number}", caption, figure)
    return plots


def _karyotypes(subject: Subject) -> Section:
    samples, paint, problem = subject.samples, subject.paint, subject.problem
    is_whole, found, plots = problem.model.whole_chromosomes, karyotypes(samples), {}
    word = "chromosome" if is_whole else "piece"
    in_detail = subject.nodes[:MOST_IN_DETAIL] if is_whole or subject.everything else []
    for number, node in enumerate(() if paint.is_gradient else in_detail, 1):
        figure = genome_bars(paint, samples.survey.genomes[node], subject.title(node), word)
        caption = f"The draw that stands for this ancestor best. {paint.meaning}"
        plots[subject.title(node)] = Plot(f"karyotype-{number}", caption, figure)
    text = (
        "A support is the share of the solutions in which something holds. An association is two "
        "chromosomes of the reference that have blocks on one chromosome of the ancestor."
    )
    shown = {problem.tree.names[node]: found[node] for node in subject.nodes}
    groups = samples.statistics.get("linkage_groups")
    parts: list[Part | None] = [
        karyotype_listing(samples, paint.labels, MOST_ANCESTORS, 120),
        Menu("Ancestor", plots),
        number_plot(shown, f"{word}s"),
        association_plot(shown, paint.labels, paint.reference.name),
        _linkage(groups, [*shown]) if groups else None,
    ]
    title = "Ancestral karyotypes" if is_whole else "Pieces of ancestral chromosomes"
    return Section(title, text, [part for part in parts if part])


def _linkage(groups: Table, names: list[str]) -> Listing:
    lengths, rows = groups.details["length"].values().astype(float), []
    for name in names:
        own = groups.columns["ancestor"].values() == name
        main = int(np.searchsorted(np.cumsum(lengths[own]), 0.95 * lengths[own].sum())) + 1
        rows.append((name, f"{own.sum():,}", f"{main:,}", share(groups.estimates.mean[own].min())))
    title = "Linkage groups: blocks that lie on one chromosome, in whatever order"
    return Listing(title, ("ancestor", "groups", "groups that hold 95%", "least support"), rows)
