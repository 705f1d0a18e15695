"""The tables of a run, by name."""

from collections.abc import Callable, Collection, Iterator, Mapping

from attrs import define

from rearrange.errors import UnknownName, suggestion
from rearrange.interfaces.table import Table


@define(eq=False, repr=False)
class Statistics(Mapping[str, Table]):
    """The table of each statistic. Some are made only when they, or all, are asked for."""

    _tables: dict[str, Table]
    notes: tuple[str, ...] = ()
    """Which statistics saw fewer than all draws, or failed."""
    hurried: bool = False
    """Whether the time limit kept draws from being measured."""
    _deferred: Collection[str] = ()
    _make: "Callable[[], Statistics] | None" = None

    def with_deferred(
        self, names: Collection[str], make: "Callable[[], Statistics]"
    ) -> "Statistics":
        """These tables, and those with the `names` that `make` will give."""
        return Statistics(self._tables, self.notes, self.hurried, names, make)

    def complete(self) -> None:
        """Make the tables that were deferred."""
        if self._make:
            more, self._make = self._make(), None
            self._tables = self._tables | more._tables
            self.notes, self.hurried = self.notes + more.notes, self.hurried or more.hurried

    def __contains__(self, name: object) -> bool:
        if name in self._deferred:
            self.complete()
        return name in self._tables

    def __getitem__(self, name: str) -> Table:
        if name not in self:
            near = suggestion(str(name), [*self._tables, *self._deferred])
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
