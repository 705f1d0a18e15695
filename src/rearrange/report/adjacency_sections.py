"""The parts of the report that say what is settled of the order of blocks in each ancestor."""

from collections.abc import Iterator

import numpy as np

from rearrange.interfaces.reference import extremity_names
from rearrange.report.genomes import genome_bars, genome_rows, support_plot
from rearrange.report.listings import Listing, ancestor_listing
from rearrange.report.page import Menu, Part, Plot, Section
from rearrange.report.subject import MOST_ANCESTORS, MOST_IN_DETAIL, Subject
from rearrange.statistics.regions import Ancestor


def adjacency_sections(subject: Subject) -> Iterator[Section]:
    """Each is drawn when it is asked for."""
    if shown := [*subject.samples.reconstructions(subject.nodes)]:
        yield _regions(subject, shown)
        yield _support(subject, shown)


def _regions(subject: Subject, shown: list[Ancestor]) -> Section:
    samples, paint, plots = subject.samples, subject.paint, {}
    overview = genome_rows(paint, [(each.name, each.regions, "region") for each in shown])
    caption = f"Each ancestor's regions, the longest first. {paint.meaning}"
    if not samples.focus.ancestors and len(shown) == MOST_ANCESTORS:
        caption += " These are the oldest ancestors that differ from their parents; --ancestor"
        caption += " selects others."
    in_detail = subject.everything or not subject.problem.model.whole_chromosomes
    for number, each in enumerate(
        shown[: MOST_IN_DETAIL * (in_detail and not paint.is_gradient)], 1
    ):
        figure = genome_bars(paint, each.regions, subject.title(each.node), "region")
        plots[subject.title(each.node)] = Plot(f"regions-{number}", paint.meaning, figure)
    text = (
        "A region is a run of blocks joined by adjacencies with a support of at least "
        f"{samples.focus.threshold:g}. It ends wherever the solutions disagree about the order."
    )
    parts: list[Part] = [Plot("ancestors", caption, overview), Menu("Ancestor", plots)]
    return Section("Ancestral regions", text, [*parts, ancestor_listing(samples, MOST_ANCESTORS)])


def _support(subject: Subject, shown: list[Ancestor]) -> Section:
    table, reference = subject.samples.statistics.get("adjacencies"), subject.paint.reference
    is_exact = table and table.estimates.exact.all()
    text = "The support of an adjacency is the share of solutions in which the ancestor has it. "
    text += "These values are exact." if is_exact else "It is estimated from the draws."
    parts: list[Part] = [support_plot(shown, table)]
    names, rows = extremity_names(subject.problem.blocks), []
    for each in shown:
        below = np.flatnonzero(~each.kept)
        for row in below[np.argsort(-each.support[below], kind="stable")[:10]]:
            adjacency = "-".join(names[end] for end in each.pairs[row])
            where = " and ".join(reference.whereabouts(each.pairs[row]))
            rows.append((each.name, adjacency, where, f"{each.support[row]:.3f}"))
    if rows:
        title = "The best adjacencies below the threshold, up to 10 for each ancestor"
        where = f"where the two lie in {reference.name} (sequence:position)"
        parts.append(Listing(title, ("ancestor", "adjacency", where, "support"), rows, 3))
    return Section("Adjacency support", text, parts)
