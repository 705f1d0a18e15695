"""The rows of a comparison as small tables, for the terminal, the notebook and the report."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from rearrange.commands.comparison.rows import Mean, Row
from rearrange.report.listings import Listing, number
from rearrange.report.summary import Facts
from rearrange.results.counts import Count, scientific

_HEADER = ("model", "sampler", "verdict", "guarantee", "score", "count", "setup")
_MEASURES = ("draws/s", "ESS/s", "R-hat", "uniformity")


def overview(rows: Sequence[Row]) -> Listing:
    """What each sampler found, and how fast it is."""
    cells = [
        (
            row.model,
            row.sampler or "-",
            "FLAGGED" if row.flags else row.status,
            row.guarantee or "",
            "" if row.score is None else f"{'' if row.optimal else '<= '}{row.score}",
            _count(row.count),
            "" if row.setup_seconds is None else f"{row.setup_seconds:.1f} s",
            rate(row.draws_per_second),
            rate(row.ess_per_second),
            "" if row.rhat is None else f"{row.rhat:.2f}" if row.rhat < 10 else "> 10",
            "" if row.uniformity is None else f"p = {row.uniformity:.2g}",
        )
        for row in rows
    ]
    return Listing("Results and speeds", (*_HEADER, *_MEASURES), cells, 4)


def notes(rows: Sequence[Row]) -> Facts:
    """Why each row that is not in order is not."""
    return [
        (row.status.capitalize(), f"{row.title}: {'; '.join(row.flags) or row.reason}")
        for row in rows
        if row.flags or (row.reason and row.status != "unconverged")
    ]


def by_model(rows: Sequence[Row]) -> Iterator[tuple[str, list[Row]]]:
    """The rows that have statistics, for each model that has any."""
    measured = (row for row in rows if row.statistics)
    return ((model, list(own)) for model, own in groupby(measured, lambda row: row.model))


def varying(rows: Sequence[Row]) -> list[str]:
    """The statistics that differ between solutions, and so say something about a sampler."""
    names = dict.fromkeys(name for row in rows for name in row.statistics)
    return [name for name in names if any(mean_of(row, name).sd > 1e-9 for row in rows)]


def mean_of(row: Row, name: str) -> Mean:
    """A statistic that no draw had is 0."""
    return row.statistics.get(name, Mean(0.0, 0.0, None))


def statistics(rows: Sequence[Row], most: int) -> Iterator[Listing]:
    """For each model, the mean of up to `most` statistics under each sampler."""
    for model, own in by_model(rows):
        if names := varying(own):
            which = f" ({most} of {len(names):,})" if len(names) > most else ""
            cells = [(name, *(_mean(mean_of(row, name)) for row in own)) for name in names[:most]]
            header = ("", *(marked(row, row.sampler or "") for row in own))
            yield Listing(f"Means under {model}, with Monte Carlo errors{which}", header, cells)


def marked(row: Row, name: str) -> str:
    """A row's name, with a warning if its numbers are in doubt."""
    return name if row.status == "ok" else f"{name} ({row.status})"


def rate(value: float | None) -> str:
    """A rate to three digits."""
    if value is None:
        return ""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def _count(count: Count | None) -> str:
    if count is None:
        return ""
    if count.count is not None and count.count < 10**9:
        return f"{count.count:,}"
    power = scientific(count.log10)
    is_large = count.log10 + 1e-3 >= 6
    return power if count.exact else f"~{power if is_large else rate(10**count.log10)}"


def _mean(value: Mean) -> str:
    if not value.error:
        return number(value.mean)
    digits = max(0, 1 - math.floor(math.log10(value.error)))
    return f"{value.mean:,.{digits}f} ± {value.error:,.{digits}f}"
