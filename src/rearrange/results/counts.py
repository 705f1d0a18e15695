"""The result of counting."""

import math
from html import escape
from typing import Any

from attrs import asdict, fields_dict, frozen

UNPROVED = "the optimum is not proved"
UNCONVERGED = "the chains have not converged"
UNSETTLED = "the search for solutions has not converged"
CUT_SHORT = "time ran out before the tables and the report were complete"
OUT_OF_TIME = "time ran out"
UNFINISHED = "the run is unfinished"
NOT_INDEPENDENT = "exact draws are past the budget"
NOT_EXACT = "the exact count is past the budget"
NOT_LISTED = "the steps are too many to list"
NO_SHARES = "the exact counts for the shares are past the budget"
UNSOUND = "the estimates vary too much for a sound interval"

_INTEGERS = ("count", "at_least")
"""The fields that may have more digits than JSON readers take."""


@frozen(repr=False)
class Count:
    """How many solutions have the best score."""

    model: str
    problem: str
    score: int
    optimal: bool
    """Whether `score` is proved to be the optimum."""
    lower_bound: int
    exact: bool
    count: int | None
    """None for an estimate."""
    log10: float
    log10_interval: tuple[float, float] | None
    """The 95% interval of an estimate."""
    method: str
    seed: int | None
    """None where chance played no part."""
    rooted: bool | None = None
    """For a tree: whether its root has two children, and so is an ancestor of its own."""
    shortfalls: tuple[str, ...] = ()
    """The guarantees that were asked for and not met."""
    notices: tuple[str, ...] = ()
    at_least: int | None = None
    """How many solutions have been found, where they are not proved to be all."""

    @property
    def is_estimate(self) -> bool:
        """Whether `log10` is an estimate, and not the logarithm of `count` or `at_least`."""
        return not self.exact and self.log10 > math.log10(self.at_least or 0.1)

    def as_json(self) -> dict[str, Any]:
        """The fields, with the count as a decimal string of any length."""
        from flint import fmpz

        fields = asdict(self)
        fields |= {name: str(fmpz(fields[name])) for name in _INTEGERS if fields[name] is not None}
        if self.log10_interval and math.isinf(self.log10_interval[1]):
            fields["log10_interval"] = None
        return fields

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Count":
        """The inverse of `as_json`."""
        from flint import fmpz

        fields = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
        fields |= {name: int(fmpz(fields[name])) for name in _INTEGERS if fields.get(name)}
        if not fields["exact"] and not fields["log10_interval"]:
            fields["log10_interval"] = math.log10(fields.get("at_least") or 1), math.inf
        return cls(**fields)

    def __str__(self) -> str:
        if self.count is not None:
            return f"exactly {_digits(self.count)}"
        assert self.log10_interval is not None
        low, high = self.log10_interval
        found = f"at least {_digits(self.at_least)}" if self.at_least else ""
        if math.isinf(high) or not self.is_estimate:
            return found or "unknown"
        about = f"about {_power(self.log10)} (95% interval {_power(low)} to {_power(high)})"
        return f"{about}, and {found}" if found else about

    def _repr_html_(self) -> str:
        """The fields that are set, as notebooks show any record."""
        fields = asdict(self, filter=lambda _, value: value not in (None, ())) | {"count": self}
        fields.pop("at_least", None)
        rows = (f"<tr><th>{name}</th><td>{escape(str(v))}</td></tr>" for name, v in fields.items())
        return f"<table>{''.join(rows)}</table>"

    def __repr__(self) -> str:
        score = "score" if self.optimal else "best score found"
        return f"<Count {self.model} {self.problem}: {score} {self.score}, {self}>"


def _digits(number: int) -> str:
    if number < 10**15:
        return str(number)
    dropped = int(math.log10(number)) - 6
    digits = str(number // 10**dropped)
    return f"{digits[0]}.{digits[1:5]}...e{dropped + len(digits) - 1}"


def _power(log10: float) -> str:
    if log10 < 6:
        return f"{10**log10:,.{0 if log10 >= 2 else 1}f}"
    return scientific(log10)


def scientific(log10: float) -> str:
    """A number of any size to three digits, as `2.73e147`."""
    exponent = math.floor(log10 + 1e-3)
    return f"{max(1.0, 10 ** (log10 - exponent)):.2f}e{exponent}"


def no_count(model: str, problem: str) -> dict[str, Any]:
    """The JSON for a count that had no result when time ran out."""
    known = {"model": model, "problem": problem, "optimal": False, "exact": False}
    return dict.fromkeys(fields_dict(Count)) | known | {"shortfalls": [OUT_OF_TIME], "notices": []}
