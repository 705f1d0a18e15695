"""The interface of a statistic."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from rearrange.arrays import Array, Ints
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.sampler import Marginals
from rearrange.interfaces.table import Column, Estimates, Key, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Statistic(ABC):
    """Numbers measured on each draw. The core streams them into means, spreads and errors.

    `name`, `columns` and `measure` are enough. Each run measures with a copy of its own.
    """

    name: ClassVar[str]
    """The name of its table."""

    columns: ClassVar[tuple[str, ...]]
    """The headings of the parts of a key."""

    description: ClassVar[str] = ""
    """What it measures and how to read it, for the report."""

    is_support: ClassVar[bool] = False
    """Whether each value is 0 or 1, so that its mean is a share of the solutions."""

    in_summary: ClassVar[bool] = False
    """Whether to measure it even if nothing but a summary is asked for."""

    may_be_empty: ClassVar[bool] = False
    """Whether its table is a result even if it has no row."""

    reference: Layout
    """The reference genome of the run. The core sets it."""

    def applies(self, problem: Problem) -> bool:
        """Whether there is something to measure in this problem."""
        return True

    @abstractmethod
    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key] | Ints, Array]:
        """Keys, and values with a row per draw and a column per key. A key left out counts as 0.

        Where keys are many, give an array of distinct numbers for them, and write `describe`.
        """

    def describe(self, problem: Problem, codes: Ints) -> Sequence[Column | None]:
        """The `columns` for keys that are numbers. None stands for a column that is unknown."""
        return [Column.of(codes)]

    def cost(self, problem: Problem, draws: Draws) -> float:
        """Rough seconds to measure one such draw. A costly statistic sees only the first draws."""
        return 0.0

    def completed(
        self, problem: Problem, estimates: Estimates, marginals: Marginals | None
    ) -> Estimates:
        """The estimates with exact values put in, where there are any."""
        return estimates

    def finished(self, problem: Problem, table: Table) -> Table:
        """The table with its rows chosen and ordered, and with any `details`."""
        return table

    def plot(self, table: Table, axes: "Axes") -> None:  # noqa: B027
        """Draw the table for the report, on matplotlib axes. By default there is no figure."""
