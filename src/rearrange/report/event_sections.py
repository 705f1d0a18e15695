"""The parts of the report that are about events: what happened, how fast, and where."""

from collections.abc import Iterator

import numpy as np

from rearrange.interfaces.reference import Layout
from rearrange.interfaces.table import Table
from rearrange.report import operations
from rearrange.report.findings import ACROSS
from rearrange.report.listings import Listing, event_listing, history_listing, scaffold_listings
from rearrange.report.page import Part, Section
from rearrange.report.replichores import symmetry_plot
from rearrange.report.words import base_pairs, number, plural, share
from rearrange.results.samples import Samples
from rearrange.statistics.hotspots import FALSE_DISCOVERIES
from rearrange.statistics.rates import WHOLE_TREE

_MOST_EVENTS, _MOST_HOTSPOTS, _MOST_BRANCHES = 200, 20, 200


def event_sections(samples: Samples, reference: Layout) -> Iterator[Section]:
    """Each section that has a table to show."""
    statistics = samples.statistics
    if samples.problem.has_scenarios:
        yield _events(samples, reference)
    if rates := statistics.get("rates"):
        what = "events" if samples.problem.has_scenarios else "operations"
        text = f"The mean number of {what} in one unit of the given tree's branch lengths."
        plot = operations.rate_plot(rates, samples.problem.model.kinds)
        yield Section("Rates", text, [plot, _rate_listing(rates)])
    if use := statistics.get("breakpoints"):
        yield _breakpoints(use, statistics.get("hotspots"), reference)
    if sizes := statistics.get("reversal_sizes"):
        plots = [operations.size_plot(sizes, statistics.get("reversal_lengths"), reference)]
        if positions := statistics.get("reversal_positions"):
            plots.append(operations.position_plot(positions, reference))
        distances, symmetry = map(statistics.get, ("inversion_distances", "inversion_symmetry"))
        if distances and symmetry:
            plots.insert(0, symmetry_plot(distances, symmetry, reference))
        text = "A reversal, or inversion, turns one segment of a chromosome round."
        yield Section("Reversals", text, plots)


def _events(samples: Samples, reference: Layout) -> Section:
    statistics, parts = samples.statistics, list[Part]()
    if kinds := statistics.get("kinds"):
        parts.append(operations.kinds_plot(kinds, samples.problem.model.kinds))
    listings = [event_listing(samples, _MOST_BRANCHES), *scaffold_listings(samples)]
    if events := statistics.get("events"):
        listings.append(_event_listing(events, reference))
    parts += [each for each in (*listings, history_listing(samples)) if each.rows]
    text = (
        "An event has a high support if most histories cut and join the same places on the same "
        "branch. Where events overlap, their order is open, and so each version has a low one. The "
        "reuse rate is the number of breaks per broken block end. Without reuse, it is 1."
    )
    return Section("Events", text, parts)


def _length(value: float, reference: Layout) -> str:
    return base_pairs(value) if reference.has_coordinates else plural(int(value), "block")


def _event_listing(events: Table, reference: Layout) -> Listing:
    """The best supported, and of equals the longest."""
    lengths = events.details["length"].values().astype(float)
    best = events.taken(np.lexsort([-lengths, -events.estimates.mean.round(2)])[:_MOST_EVENTS])
    columns = {heading: column.values() for heading, column in best.all_columns().items()}
    notes = columns.get("note", [None] * len(best))
    cells = (
        [name + ACROSS * bool(note) for name, note in zip(columns["branch"], notes, strict=True)],
        columns["kind"],
        [each.replace(";", ", ") for each in columns["breakpoints"]],
        [_length(each, reference) for each in columns["length"]],
        map(share, columns["support"]),
    )
    title = f"The {len(best)} best supported of {len(events):,} events"
    title = "The events that recur" if len(best) == len(events) else title
    header = "branch to", "kind", f"breakpoints in {reference.name}", "length", "support"
    return Listing(title, header, [*zip(*cells, strict=True)], 3)


def _rate_listing(rates: Table) -> Listing:
    rows = [
        (str(kind), *(f"{value:.3g}" for value in each[:2]))
        for (branch, kind), each in rates.items()
        if branch == WHOLE_TREE
    ]
    return Listing("In the whole tree", ("kind", "rate", "sd"), rows)


def _breakpoints(use: Table, hotspots: Table | None, reference: Layout) -> Section:
    how = "its width explains" if reference.has_coordinates else "chance explains"
    text = f"A hot spot is a gap between blocks that breaks more often than {how}. "
    parts: list[Part] = [operations.breakpoint_plot(use, hotspots, reference)]
    if not hotspots:
        return Section("Breakpoints", text + "No gap is broken more than once.", parts)
    count = int((hotspots.details["q"].values() <= FALSE_DISCOVERIES).sum())
    found = f"{count:,} stand out" if count > 1 else ("none stands out", "one stands out")[count]
    text += f"At a false discovery rate of {FALSE_DISCOVERIES:.0%}, {found}."
    best = hotspots.taken(np.arange(min(len(hotspots), _MOST_HOTSPOTS)))
    cells = {
        heading: [*map(str, best.columns[heading].values())]
        for heading in ("sequence", "left", "right")
    }
    if reference.has_coordinates:
        cells["start"] = [f"{start:,}" for start in best.columns["start"].values()]
        cells["width"] = [*map(base_pairs, best.details["width"].values())]
    cells["breaks"] = [*map(number, best.estimates.mean)]
    cells["expected"] = [*map(number, best.details["expected"].values())]
    cells["q"] = [f"{q:.2g}" for q in best.details["q"].values()]
    rows = [*zip(*cells.values(), strict=True)]
    listing = Listing("The most surprising gaps", tuple(cells), rows, 3)
    return Section("Breakpoints", text, [*parts, listing])
