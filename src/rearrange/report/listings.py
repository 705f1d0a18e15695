"""The main statistics in a few small tables, for the terminal, the notebook and the report."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rearrange.interfaces.table import Estimate, Table
from rearrange.report import posterior
from rearrange.report.findings import (
    ACROSS,
    Branch,
    Karyotype,
    branches,
    has_karyotypes,
    karyotypes,
    kinds_on,
)
from rearrange.report.labels import without_prefixes
from rearrange.report.words import base_pairs, number, share, top_support
from rearrange.results.samples import Samples
from rearrange.statistics.focus import lineages
from rearrange.statistics.root import root_branch

_MOST_BRANCHES, _MOST_ANCESTORS = 60, 16


class Listing(NamedTuple):
    """A small table of text."""

    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    left: int = 1
    """How many columns hold words. The rest hold numbers."""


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


def _across(samples: Samples, branch: Branch) -> str:
    return ACROSS * (branch.parent != samples.problem.tree.parents[branch.node])


def _longest(samples: Samples, most: int) -> tuple[list[Branch], str]:
    """All branches or, of more than `most`, the longest; and which they are."""
    found = [*branches(samples).values()]
    if len(found) <= most:
        return found, "each branch"
    longest = sorted(found, key=lambda each: -each.operations.mean)[: most // 2]
    return longest, f"the {len(longest)} longest of {len(found):,} branches"


def branch_listing(samples: Samples, most: int = _MOST_BRANCHES) -> Listing:
    """Each branch's length."""
    names = samples.problem.tree.names
    found, which = _longest(samples, most)
    rows = [
        (names[each.node], names[each.parent] + _across(samples, each), *_cells(each.operations))
        for each in found
    ]
    return Listing(
        f"Operations on {which}", ("branch to", "from", "mean", "sd", "MC error"), rows, 2
    )


def event_listing(samples: Samples, most: int = _MOST_BRANCHES) -> Listing:
    """The mean number of events of each kind, on each branch that has any."""
    found, which = _longest(samples, most)
    kinds, names = kinds_on(samples, found, least=0.05), samples.problem.tree.names
    rows = [
        (
            names[each.node] + _across(samples, each),
            *(f"{each.kinds.get(kind, 0):,.1f}".removesuffix(".0") for kind in kinds),
        )
        for each in found
        if each.kinds
    ]
    return Listing(f"Events on {which}", ("branch to", *kinds), rows)


def _lineage(samples: Samples) -> dict[int, str]:
    of = lineages(samples.problem)
    return dict.fromkeys(of, "all genomes") if samples.problem.rooted is None else of


def _some(shown: int, samples: Samples) -> str:
    total = len(samples.problem.ancestors)
    is_all = shown >= total - bool(root_branch(samples.problem))
    return "" if is_all else f" ({shown} of {total:,} ancestors)"


def karyotype_listing(
    samples: Samples, labels: Sequence[str], most: int = _MOST_ANCESTORS, width: int = 40
) -> Listing:
    """Each ancestor's likeliest number of chromosomes, and the associations that fit a `width`."""
    found, of, rows = karyotypes(samples), _lineage(samples), []
    threshold, names = samples.focus.threshold, samples.problem.tree.names
    for node in samples.featured(most) if has_karyotypes(samples) else ():
        each = found[node]
        number, support = each.likeliest, share(each.numbers[each.likeliest])
        interval = " to ".join(f"{end:,}" for end in dict.fromkeys(each.interval))
        pairs = _associations(each, labels, threshold, width)
        rows.append((names[node], of[node], f"{number:,}", support, interval, pairs))
    word = "chromosomes" if samples.problem.model.whole_chromosomes else "pieces"
    title = f"Ancestral {word}{_some(len(rows), samples)}"
    header = ("ancestor", "of", word, "support", "95%")
    if not any(row[-1] for row in rows):
        return Listing(title, header, [row[:-1] for row in rows], len(header))
    title += f", with associations in {samples.focus.reference}"
    title += f" (? is a support below {threshold:g})" * any("?" in row[-1] for row in rows)
    return Listing(title, (*header, "associations"), rows, len(header) + 1)


def _associations(karyotype: Karyotype, labels: Sequence[str], threshold: float, width: int) -> str:
    """The longest of those that most solutions have, in the order of the reference."""
    written = {
        (first, second): f"{labels[first]}/{labels[second]}{'?' * (support < threshold)}"
        for (first, second), support in karyotype.associations.items()
        if support > 0.5
    }
    ends = np.cumsum([len(each) + 1 for each in written.values()])
    fitting = sorted([*written][: max(1, int(np.sum(ends <= width)))])
    left = len(written) - len(fitting)
    return " ".join(written[pair] for pair in fitting) + f" and {left:,} shorter" * bool(left)


def ancestor_listing(samples: Samples, most: int = _MOST_ANCESTORS) -> Listing:
    """How much of each ancestor is settled."""
    of, (top, word) = _lineage(samples), top_support(samples.statistics.get("adjacencies"))
    rows = [
        (
            each.name,
            of[each.node],
            f"{np.sum(each.support >= top):,}",
            f"{np.sum(each.support < top):,}",
            f"{len(each.regions.sequences):,}",
        )
        for each in samples.reconstructions(samples.featured(most))
    ]
    title = f"Ancestral adjacencies, and regions at a support of {samples.focus.threshold:g}"
    header = "ancestor", "of", word, "uncertain" if top == 1 else "below", "regions"
    return Listing(title + _some(len(rows), samples), header, rows, 2)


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


def scaffold_listings(samples: Samples) -> list[Listing]:
    """The operations that only stand for gaps in assemblies, if there are any."""
    title = "Scaffold ends, which are not counted as events"
    table = samples.statistics.get("scaffold_ends")
    return [table_listing(table, title, _MOST_BRANCHES)] if table else []


def listings(samples: Samples) -> list[Listing]:
    """The tables that have something to say about these draws."""
    problem, found = samples.problem, []
    if problem.ancestors and problem.model.whole_chromosomes:
        sequences = samples.focus.layout(problem).genome.sequences
        found.append(karyotype_listing(samples, without_prefixes(sequences)))
    if len(problem.tree) > 2:
        found += [event_listing(samples), branch_listing(samples), ancestor_listing(samples)]
    if samples.statistics["branches"].estimates.mean.any():
        found.append(history_listing(samples))
    if not problem.is_parsimony:
        found += [Listing(*each) for each in posterior.listings(samples)]
    return [each for each in (*found, *scaffold_listings(samples)) if each.rows]
