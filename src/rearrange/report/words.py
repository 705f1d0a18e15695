"""Numbers as a reader wants them."""

import math

from rearrange.interfaces.table import NOT_CONVERGED, Table
from rearrange.statistics.stream import MOST_UNCONVERGED_SUPPORT


def plural(number: int, noun: str) -> str:
    """A number with its noun."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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


def share(support: float) -> str:
    """A support to two digits. Only 1 is written as 1.00."""
    return f"{min(support, 0.99) if support < 1 else 1:.2f}"


def top_support(table: Table | None) -> tuple[float, str]:
    """The highest support that a table can show, and what that means."""
    if table and table.status == NOT_CONVERGED:
        return MOST_UNCONVERGED_SUPPORT, f"{MOST_UNCONVERGED_SUPPORT} or more"
    return 1, "in all draws" if table and not table.estimates.exact.all() else "certain"
