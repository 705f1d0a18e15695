"""The result of one statistic."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from attrs import evolve, field, frozen

from rearrange.arrays import Array, Bools, Floats, Ints

if TYPE_CHECKING:
    import pandas

Key = tuple[str | float, ...]

_HEADINGS = ("mean", "sd", "mc_error", "min", "max", "exact")

INDEPENDENT, CONVERGED, NOT_CONVERGED = "independent", "converged", "not converged"
"""The status of the draws behind a table."""


class Column(NamedTuple):
    """A column with many repeats: row `i` holds `words[rows[i]]`."""

    words: Sequence[Any]
    rows: Ints

    @classmethod
    def of(cls, values: Array) -> Self:
        """A column of numbers."""
        words, rows = np.unique(values, return_inverse=True)
        return cls(words.tolist(), rows)

    @classmethod
    def each(cls, words: Sequence[Any]) -> Self:
        """A column with a word of its own in each row."""
        return cls(words, np.arange(len(words)))

    def taken(self, rows: Ints) -> Self:
        """The column in some of its rows."""
        return self._replace(rows=self.rows[rows])

    def values(self) -> Array:
        """The entry of each row."""
        return np.array(self.words, object)[self.rows]


def status_of(from_chains: bool, converged: bool) -> str:
    """The word for some draws."""
    return (CONVERGED if from_chains else INDEPENDENT) if converged else NOT_CONVERGED


def with_status(columns: dict[str, Column], status: str) -> dict[str, Column]:
    """The columns of a table, and a last one that says whether its draws have converged."""
    rows = len(next(iter(columns.values())).rows)
    return columns | {"status": Column([status], np.zeros(rows, np.intp))}


def data_frame(columns: Mapping[str, Column]) -> "pandas.DataFrame":
    """The columns as pandas has them."""
    import pandas

    return pandas.DataFrame({name: each.values() for name, each in columns.items()}).infer_objects()


class Estimates(NamedTuple):
    """An entry for each key."""

    codes: Ints
    mean: Floats
    sd: Floats
    error: Floats
    low: Floats
    high: Floats
    exact: Bools

    def spread_over(self, codes: Ints) -> Self:
        """The same with ascending `codes`, which include these. The new keys were always 0."""
        places = np.searchsorted(codes, self.codes)
        return type(self)(codes, *(spread(part, places, len(codes)) for part in self[1:]))

    def with_exact(self, mean: Floats) -> Self:
        """The same with means that are known."""
        return self._replace(mean=mean, error=np.zeros(len(mean)), exact=np.ones(len(mean), bool))


def spread(values: Array, places: Ints, size: int) -> Array:
    """The values at these places along a last axis of zeros."""
    wider = np.zeros((*values.shape[:-1], size), values.dtype)
    wider[..., places] = values
    return wider


class Estimate(NamedTuple):
    """One number of a statistic, over all solutions."""

    mean: float
    sd: float
    """The standard deviation between solutions."""
    mc_error: float
    """The standard error of `mean` that comes from having only some draws."""
    min: float
    max: float
    exact: bool
    """Whether `mean` is computed from all solutions, so that it has no error."""


@frozen(eq=False, repr=False)
class Table(Mapping[Key, Estimate]):
    """An estimate for each key. A key of one part can be given bare."""

    name: str
    columns: dict[str, Column]
    estimates: Estimates
    """The same numbers as arrays."""
    draws: int
    """How many draws were measured."""
    degrees: int
    """The degrees of freedom of the errors, for Student's t."""
    status: str
    """`INDEPENDENT`, `CONVERGED` or `NOT_CONVERGED`."""
    details: dict[str, Column] = field(factory=dict)
    """Further columns that describe each key."""
    note: Column | None = None
    """What a reader must know about some rows."""

    def __len__(self) -> int:
        return len(self.estimates.codes)

    def __iter__(self) -> Iterator[Key]:
        return zip(*(column.values() for column in self.columns.values()), strict=True)

    def __getitem__(self, key: Key | str | float) -> Estimate:
        return self.at(self._rows[key if isinstance(key, tuple) else (key,)])

    def at(self, row: int) -> Estimate:
        """The estimate in a row, counted from 0."""
        return Estimate(*(part[row].item() for part in self.estimates[1:]))

    def taken(self, rows: Ints) -> Self:
        """A table of some of the rows, in their given order."""
        return evolve(
            self,
            columns={heading: column.taken(rows) for heading, column in self.columns.items()},
            estimates=Estimates._make(part[rows] for part in self.estimates),
            details={heading: column.taken(rows) for heading, column in self.details.items()},
            note=self.note and self.note.taken(rows),
        )

    @cached_property
    def _rows(self) -> dict[Key, int]:
        return {key: row for row, key in enumerate(self)}

    def all_columns(self) -> dict[str, Column]:
        """The key, its details, the estimate, the status and any note."""
        numbers = dict(zip(_HEADINGS, map(Column.of, self.estimates[1:]), strict=True))
        columns = with_status(self.columns | self.details | numbers, self.status)
        return columns | ({"note": self.note} if self.note else {})

    def to_pandas(self) -> "pandas.DataFrame":
        """The table as a data frame, with the columns of its file."""
        return data_frame(self.all_columns())

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows by {', '.join(self.columns)}>"

    def _repr_html_(self) -> str:
        return str(self.to_pandas().to_html(index=False, max_rows=30, float_format="{:.4g}".format))
