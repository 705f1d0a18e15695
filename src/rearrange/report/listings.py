"""The main statistics in a few small tables, for the terminal, the notebook and the report."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rearrange.interfaces.table import Estimate, Table
from rearrange.results.samples import Samples
from rearrange.statistics.focus import lineages

MAIN = ("branches", "adjacencies", "kinds", "reuse", "reversals")
"""The statistics that a summary needs."""

MAIN_SECONDS = 0.25
"""The nominal work for each of them per thousand draws, when nothing but a summary is asked for."""

_MOST_BRANCHES, _MOST_ANCESTORS = 60, 16


class Listing(NamedTuple):
    """A small table of text."""

    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    left: int = 1
    """How many columns hold words. The rest hold numbers."""


def number(value: float) -> str:
    """A mean or a spread, with the digits that a reader wants."""
    if not math.isfinite(value):
        return "unknown"
    if abs(value - round(value)) < 1e-9 or abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def base_pairs(value: float) -> str:
    """A length with its unit."""
    power = min(3, int(math.log10(max(float(f"{value:.3g}"), 1)) // 3))
    return f"{float(f'{value / 1000**power:.3g}'):g} {('bp', 'kb', 'Mb', 'Gb')[power]}"


def _cells(estimate: Estimate) -> tuple[str, str, str]:
    error = "exact" if estimate.exact else number(estimate.mc_error)
    return number(estimate.mean), number(estimate.sd), error


def table_listing(table: Table, title: str, most: int) -> Listing:
    """Any table. Of more than `most` rows, those with the greatest means."""
    rows = np.arange(len(table))
    if len(table) > most:
        rows = np.argsort(-table.estimates.mean, kind="stable")[:most]
        title += f" ({most} of {len(table):,})"
    keys = [[column.words[word] for word in column.rows[rows]] for column in table.columns.values()]
    cells = [
        (
            *(f"{part:,}" if isinstance(part, int) else str(part) for part in key),
            *_cells(table.at(row)),
        )
        for row, *key in zip(rows.tolist(), *keys, strict=True)
    ]
    return Listing(title, (*table.columns, "mean", "sd", "MC error"), cells, len(keys))


def branch_listing(samples: Samples, most: int = _MOST_BRANCHES) -> Listing:
    """Each branch's length. Of more than `most` branches, only the longest are listed."""
    table, title = samples.statistics["branches"], "Operations on each branch"
    keys = list(table)
    if len(keys) > most:
        longest = np.argsort(-table.estimates.mean, kind="stable")[: most // 2]
        title = f"Operations on the {len(longest)} longest of {len(keys):,} branches"
        keys = [keys[row] for row in longest]
    rows = [(str(key[0]), str(key[1]), *_cells(table[key])) for key in keys]
    return Listing(title, ("branch to", "from", "mean", "sd", "MC error"), rows, 2)


def ancestor_listing(samples: Samples, most: int = _MOST_ANCESTORS) -> Listing:
    """How much of each ancestor is settled."""
    threshold, of = f"{samples.focus.threshold:g}", lineages(samples.problem)
    table = samples.statistics.get("adjacencies")
    certain = "in all draws" if table and not table.estimates.exact.all() else "certain"
    rows = [
        (
            each.name,
            of[each.node] if samples.problem.rooted is not None else "all genomes",
            f"{each.certain.sum():,}",
            f"{len(each.support) - each.certain.sum():,}",
            f"{len(each.regions.sequences):,}",
        )
        for each in samples.reconstructions(most)
    ]
    total = len(samples.problem.ancestors)
    which = f" ({len(rows)} of {total:,} ancestors)" if len(rows) < total else ""
    title = f"Ancestral adjacencies, and regions at a support of {threshold}{which}"
    return Listing(title, ("ancestor", "of", certain, "uncertain", "regions"), rows, 2)


def history_listing(samples: Samples) -> Listing:
    """What the operations of one history add up to."""
    statistics = samples.statistics
    rows: list[tuple[str, ...]] = []
    for name in ("kinds", "reuse"):
        rows += [(str(key[0]), *_cells(each)) for key, each in statistics.get(name, {}).items()]
    if totals := statistics.get("reversals"):
        count = totals["reversals"]
        for unit, written in (("blocks", number), ("base pairs", base_pairs)):
            if total := totals.get((f"{unit} reversed",)):
                # Where the number of reversals varies, the mean size is a ratio of two means.
                parts = total[:1] if count.sd or math.isnan(total.mc_error) else total[:3]
                cells = [written(part / count.mean) for part in parts]
                rows.append((f"reversal size in {unit}", *[*cells, "", ""][:3]))
    return Listing("In one history", ("", "mean", "sd", "MC error"), rows)


def listings(samples: Samples) -> Iterator[Listing]:
    """The tables that apply to these draws."""
    if samples.problem.ancestors:
        yield branch_listing(samples)
        yield ancestor_listing(samples)
    if samples.score and (history := history_listing(samples)).rows:
        yield history
