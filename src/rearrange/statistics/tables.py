"""The tables of a run, by name."""

from collections.abc import Callable, Iterator, Mapping

from attrs import define

from rearrange.errors import UnknownName, suggestion
from rearrange.interfaces.table import Table

SURVEYED = ("linkage_groups", "events")
"""The tables that need a survey of the draws, and so are made only when they are asked for."""


@define(eq=False, repr=False)
class Statistics(Mapping[str, Table]):
    """The table of each statistic."""

    _tables: dict[str, Table]
    notes: tuple[str, ...] = ()
    """Which statistics saw fewer than all draws, or failed."""
    hurried: bool = False
    """Whether the time limit kept draws from being measured."""
    _make: "Callable[[], Statistics] | None" = None

    def with_surveyed(self, make: "Callable[[], Statistics]") -> "Statistics":
        """These tables, and the `SURVEYED` ones that `make` will give."""
        return Statistics(self._tables, self.notes, self.hurried, make)

    def complete(self) -> None:
        """Make the `SURVEYED` tables now."""
        if self._make:
            more, self._make = self._make(), None
            self._tables = self._tables | more._tables
            self.notes, self.hurried = self.notes + more.notes, self.hurried or more.hurried

    def __contains__(self, name: object) -> bool:
        if name in SURVEYED:
            self.complete()
        return name in self._tables

    def __getitem__(self, name: str) -> Table:
        if name not in self:
            near = suggestion(str(name), [*self._tables, *SURVEYED * bool(self._make)])
            raise UnknownName(f"These draws have no table {name!r}. {near}")
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        self.complete()
        return iter(self._tables)

    def __len__(self) -> int:
        self.complete()
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<Statistics: {', '.join(self)}>"
