"""The interface of a statistic."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from rearrange.arrays import Array
from rearrange.draws import Draws
from rearrange.problem import Problem

Key = tuple[str | int, ...]


class Statistic(ABC):
    """Numbers measured on each draw. The core streams them into means, spreads and errors."""

    name: ClassVar[str]
    """The name of its table."""

    columns: ClassVar[tuple[str, ...]]
    """The headings of the parts of a key."""

    def applies(self, problem: Problem) -> bool:
        """Whether there is something to measure in this problem."""
        return True

    @abstractmethod
    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        """Keys, and values with a row per draw and a column per key. A key left out counts as 0."""
