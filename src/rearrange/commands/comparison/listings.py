"""The rows of a comparison as small tables, for the terminal, the notebook and the report."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from rearrange.commands.comparison.rows import Row
from rearrange.report.listings import Listing
from rearrange.report.summary import Facts
from rearrange.report.words import number
from rearrange.results.counts import Count, scientific
from rearrange.testing.agreement import Mean

_HEADER = ("model", "sampler", "verdict", "guarantee", "score", "count", "setup")
_MEASURES = ("draws/s", "ESS/s", "R-hat", "uniformity", "sees bias")


def overview(rows: Sequence[Row]) -> Listing:
    """What each sampler that ran found, and how fast it is."""
    cells: list[tuple[str, ...]] = [
        (
            row.model,
            row.method,
            "FLAGGED" if row.flags else row.status,
            row.guarantee or "",
            _score(row),
            _count(row.count),
            f"{row.setup_seconds:.1f} s",
            rate(row.draws_per_second),
            rate(row.ess_per_second) + _margin(row.ess_per_second_interval),
            "" if row.rhat is None else f"{row.rhat:.2f}" if row.rhat < 10 else "> 10",
            "" if row.uniformity is None else f"p = {row.uniformity:.2g}",
            "" if row.detectable_bias is None else _factor(row.detectable_bias),
        )
        for row in rows
        if row.setup_seconds is not None
    ]
    header: tuple[str, ...] = (*_HEADER, *_MEASURES)
    used = [k for k in range(len(header)) if k < 4 or any(row[k] for row in cells)]
    header, *cells = (tuple(row[k] for k in used) for row in (header, *cells))
    return Listing("Samplers, with 95% intervals", header, cells, 4)


def notes(rows: Sequence[Row]) -> Facts:
    """Why each row that is not in order is not. Rows with one reason share a note."""
    titles = defaultdict(list)
    for row in rows:
        if row.flags or (row.reason and row.status not in ("unconverged", "counted")):
            titles[row.status, "; ".join(row.flags) or row.reason].append(row.title)
    return [
        (
            "Unclear" if status == "inconclusive" else status.capitalize(),
            f"{', '.join(names)}: {why}",
        )
        for (status, why), names in titles.items()
    ]


def by_model(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The rows that have statistics, for each model that has any."""
    measured = (row for row in rows if row.statistics)
    return {model: list(own) for model, own in groupby(measured, lambda row: row.model)}


def means(rows: Sequence[Row], most: int) -> Listing | None:
    """One table with up to `most` statistics: a column for each model, from its best sampler, or
    for each sampler if there is one model."""
    models = by_model(rows)
    if len(models) > 1:
        columns = [max(own, key=_trust) for own in models.values()]
        names = list(dict.fromkeys(name for row in columns for name in row.statistics))
        counted = [min(own, key=_width).count for own in models.values()]
        cells = [("score", *map(_score, columns)), ("count", *map(_count, counted))]
        title, cells = "Models side by side", [row for row in cells if any(row[1:])]
    else:
        columns = next(iter(models.values()), [])
        title, names, cells = "Samplers side by side", varying(columns), []
    if not names:
        return None
    for name in names[:most]:
        known = [
            row.statistics.get(name) if len(models) > 1 else mean_of(row, name) for row in columns
        ]
        cells.append((name, *("" if mean is None else _mean(mean) for mean in known)))
    which = f" ({most} of {len(names):,})" if len(names) > most else ""
    header = ("", *(marked(row, row.title) for row in columns))
    return Listing(f"{title}: means with Monte Carlo errors{which}", header, cells)


def _trust(row: Row) -> tuple[bool, bool, float]:
    return not row.flags, row.status != "unconverged", row.ess or 0


def _width(row: Row) -> float:
    if row.count is None or row.flags:
        return math.inf
    low, high = row.count.log10_interval or (0, 0)
    return min(high - low, 1e9)


def varying(rows: Sequence[Row]) -> list[str]:
    """The statistics that differ between solutions, and so say something about a sampler."""
    names = dict.fromkeys(name for row in rows for name in row.statistics)
    return [name for name in names if any(mean_of(row, name).sd > 1e-9 for row in rows)]


def mean_of(row: Row, name: str) -> Mean:
    """A statistic that no draw had is 0."""
    return row.statistics.get(name, Mean(0.0, 0.0, None))


def marked(row: Row, name: str) -> str:
    """A row's name, with a warning if its numbers are in doubt."""
    return f"{name} ({row.status})" if row.status in ("flagged", "unconverged") else name


def rate(value: float | None) -> str:
    """A rate to three digits."""
    if value is None:
        return ""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def _score(row: Row) -> str:
    return "" if row.score is None else f"{'' if row.optimal else '<= '}{row.score}"


def _factor(bias: float) -> str:
    return "any" if bias == 1 else f"x{bias:.3g}"


def _margin(interval: tuple[float, float] | None) -> str:
    """An interval about a value: as a share if it is narrow, and else as a factor."""
    if interval is None:
        return ""
    factor = math.sqrt(interval[1] / interval[0])
    if factor >= 100:
        return " (rough)"
    return f" ±{max(0.01, factor - 1):.0%}" if factor < 1.3 else f" x/÷{factor:.2g}"


def _count(count: Count | None) -> str:
    if count is None:
        return ""
    if count.count is not None:
        return f"{count.count:,}" if count.count < 10**9 else scientific(count.log10)
    value = scientific(count.log10) if count.log10 + 1e-3 >= 6 else rate(10**count.log10)
    low, high = count.log10_interval or (0, math.inf)
    if high - low > 300:
        return f">= {value}" if count.at_least else "unknown"
    return f"~{value}{_margin((1, 10 ** (high - low)))}"


def _mean(value: Mean) -> str:
    if not value.error or value.sd < 1e-9:
        return number(value.mean)
    digits = max(0, 1 - math.floor(math.log10(value.error)))
    return f"{value.mean:,.{digits}f} ± {value.error:,.{digits}f}"
