"""The result of a comparison: a row for each sampler of each model."""

import math
from collections.abc import Mapping
from typing import Any, Literal

from attrs import asdict, field, frozen

from rearrange.interfaces.sampler import Guarantee
from rearrange.results.counts import Count
from rearrange.testing.agreement import Mean

Status = Literal[
    "ok",
    "inconclusive",
    "flagged",
    "unconverged",
    "counted",
    "refused",
    "declined",
    "timed out",
    "crashed",
]

FALSE_ALARM = 1e-3
"""What the tests allow as the chance of any flag among a model's honest samplers."""


@frozen
class Row:
    """How one sampler did. What could not be measured is None, and `reason` says why."""

    model: str
    sampler: str | None
    """None if the model itself cannot run."""
    problem: str
    status: Status
    reason: str | None = None
    flags: tuple[str, ...] = ()
    """The signs that the sampler is wrong."""
    options: str = ""
    """Those that differ from their defaults."""
    guarantee: Guarantee | None = None
    score: int | None = None
    lower_bound: int | None = None
    count: Count | None = None
    setup_seconds: float | None = None
    """Preparing and burning in. The rates leave it out."""
    seconds: float | None = None
    draws: int | None = None
    ess: float | None = None
    speed_error: float | None = None
    """The relative standard error of `ess_per_second`."""
    rhat: float | None = None
    thin: int | None = None
    uniformity: float | None = None
    """The p-value for uniform draws, where the solutions are few enough to come up twice."""
    detectable_bias: float | None = None
    """The least bias that the tests could have seen, as a factor."""
    statistics: Mapping[str, Mean] = field(factory=dict)
    remarks: tuple[str, ...] = ()

    @property
    def method(self) -> str:
        """The sampler and its options."""
        return f"{self.sampler or ''}{f'({self.options})' if self.options else ''}"

    @property
    def title(self) -> str:
        """The model and the sampler."""
        return f"{self.model} {self.method}".strip()

    @property
    def optimal(self) -> bool | None:
        """Whether the sampler proved its score to be the optimum."""
        return None if self.score is None else self.score <= (self.lower_bound or 0)

    @property
    def draws_per_second(self) -> float | None:
        """For a chain, after thinning."""
        return self.draws / self.seconds if self.draws and self.seconds else None

    @property
    def ess_per_second(self) -> float | None:
        """How many independent draws a second of drawing is worth."""
        return self.ess / self.seconds if self.ess is not None and self.seconds else None

    @property
    def ess_per_second_interval(self) -> tuple[float, float] | None:
        """The 95% interval, from the spread of the batches' times and the error of the ESS."""
        if not self.ess_per_second or self.speed_error is None:
            return None
        factor = math.exp(2 * min(self.speed_error, 5))
        return self.ess_per_second / factor, self.ess_per_second * factor

    def as_json(self) -> dict[str, Any]:
        """The fields and the rates. The count's keys are those of `rearrange count --json`."""
        counted = self.count.as_json() if self.count else {}
        rates = ("draws_per_second", "ess_per_second", "ess_per_second_interval")
        return (
            asdict(self, recurse=False)
            | {name: getattr(self, name) for name in rates}
            | {name: counted.get(name) for name in ("exact", "count", "log10", "log10_interval")}
            | {
                "optimal": self.optimal,
                "rhat": self.rhat if self.rhat and math.isfinite(self.rhat) else None,
                "statistics": {name: each._asdict() for name, each in self.statistics.items()},
            }
        )
