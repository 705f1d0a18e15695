"""The result of counting."""

import math
from typing import Any

from attrs import asdict, fields_dict, frozen

UNPROVED = "the optimum is not proved"
UNCONVERGED = "the chains have not converged"
OUT_OF_TIME = "time ran out"
UNFINISHED = "the run is unfinished"
NOT_INDEPENDENT = "exact draws are past the budget"
NOT_EXACT = "the exact count is past the budget"
NOT_LISTED = "the steps are too many to list"
NO_SHARES = "the exact counts for the shares are past the budget"
UNSOUND = "the estimates vary too much for a sound interval"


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

    def as_json(self) -> dict[str, Any]:
        """The fields, with the count as a decimal string of any length."""
        from flint import fmpz

        fields = asdict(self)
        if self.count is not None:
            fields["count"] = str(fmpz(self.count))
        if self.log10_interval and math.isinf(self.log10_interval[1]):
            fields["log10_interval"] = None
        return fields

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Count":
        """The inverse of `as_json`."""
        from flint import fmpz

        fields = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
        count = int(fmpz(fields["count"])) if fields["exact"] else None
        interval = None if fields["exact"] else fields["log10_interval"] or (0.0, math.inf)
        fields.update(count=count, log10_interval=interval)
        return cls(**fields)

    def __str__(self) -> str:
        if self.count is not None and self.count < 10**15:
            return f"exactly {self.count}"
        if self.count is not None:
            digits = self.as_json()["count"]
            return f"exactly {digits[0]}.{digits[1:5]}...e{len(digits) - 1}"
        assert self.log10_interval is not None
        low, high = self.log10_interval
        if math.isinf(high):
            return "unknown"
        return f"about {_power(self.log10)} (95% interval {_power(low)} to {_power(high)})"

    def _repr_html_(self) -> str:
        from rearrange.report.page import fragment
        from rearrange.report.summary import count_facts

        return fragment([("Problem", f"{self.model} {self.problem}"), *count_facts(self)])

    def __repr__(self) -> str:
        score = "score" if self.optimal else "best score found"
        return f"<Count {self.model} {self.problem}: {score} {self.score}, {self}>"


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
