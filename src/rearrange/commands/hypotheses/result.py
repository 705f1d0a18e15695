"""The result of a hypothesis test."""

from typing import Any

import numpy as np
from attrs import asdict, field, filters, frozen

from rearrange.interfaces.problem import Problem
from rearrange.report.summary import Facts, about_problem
from rearrange.report.words import plural

LEVEL = 0.05


@frozen(repr=False)
class Significance:
    """An observed statistic beside its values under a null hypothesis."""

    hypothesis: str
    model: str
    problem: str
    score: int
    optimal: bool
    sampler: str
    reference: str
    null: str
    """How the null data were simulated, in words."""
    statistic: str
    observed: float
    p_value: float
    """The share of all data sets, the real one included, that are at least as extreme as it."""
    finding: str
    """What a rejection means."""
    simulated: tuple[float, ...]
    """The statistic of each null simulation that was completed."""
    failed: int
    """How many could not be completed. They count as extreme."""
    seed: int
    posed: Problem = field(eq=False)
    notices: tuple[str, ...] = ()
    shortfalls: tuple[str, ...] = ()

    @property
    def rejected(self) -> bool:
        """Whether the null is rejected at the 5% level."""
        return self.p_value <= LEVEL

    @property
    def null_mean(self) -> float:
        """The mean of the statistic under the null."""
        return float(np.mean(self.simulated))

    @property
    def null_interval(self) -> tuple[float, float]:
        """The range of the middle 95% of the simulations."""
        low, high = np.quantile(self.simulated, [0.025, 0.975]).tolist()
        return low, high

    @property
    def simulations(self) -> int:
        """How many simulations the p-value rests on."""
        return len(self.simulated) + self.failed

    def as_json(self) -> dict[str, Any]:
        """The fields and the properties."""
        derived = ("rejected", "null_mean", "null_interval", "simulations")
        fields = asdict(self, filter=filters.exclude("posed"))
        return {name: getattr(self, name) for name in derived} | fields

    def facts(self) -> Facts:
        """The result in words."""
        low, high = self.null_interval
        spread = f"{self.null_mean:.3f}, with 95% from {low:.3f} to {high:.3f}"
        floor = ", the least possible" * (self.p_value == 1 / (self.simulations + 1))
        verdict = f"rejected at the 5% level: {self.finding}"
        return [
            *about_problem(self.posed),
            ("Score" if self.optimal else "Best found", f"{self.score} (sampler {self.sampler})"),
            ("Null", self.null),
            ("Statistic", self.statistic),
            ("Observed", f"{self.observed:.3f}"),
            ("Expected", f"{spread}, in {plural(len(self.simulated), 'simulation')}"),
            ("p-value", f"{self.p_value:.3g}{floor} (one-sided)"),
            ("Verdict", verdict if self.rejected else "not rejected at the 5% level"),
            ("Seed", str(self.seed)),
            *(("Note", each) for each in self.notices if each not in self.posed.notices),
            *(("Shortfall", each) for each in self.shortfalls),
        ]

    def __repr__(self) -> str:
        values = f"observed {self.observed:.3f}, expected {self.null_mean:.3f}"
        return f"<Significance of {self.hypothesis}: {values}, p = {self.p_value:.3g}>"
