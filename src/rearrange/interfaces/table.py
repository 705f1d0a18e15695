"""The result of one statistic."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from attrs import frozen

from rearrange.arrays import Array, Bools, Floats, Ints

if TYPE_CHECKING:
    import pandas

Key = tuple[str | int, ...]

_HEADINGS = ("mean", "sd", "mc_error", "min", "max", "exact")


class Column(NamedTuple):
    """A column with many repeats: row `i` holds `words[rows[i]]`."""

    words: Sequence[Any]
    rows: Ints

    @classmethod
    def of(cls, values: Array) -> Self:
        """A column of numbers."""
        words, rows = np.unique(values, return_inverse=True)
        return cls(words.tolist(), rows)

    def values(self) -> Array:
        """The entry of each row."""
        return np.array(self.words, object)[self.rows]


class Estimates(NamedTuple):
    """An entry for each key, in ascending order of `codes`."""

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

    def __len__(self) -> int:
        return len(self.estimates.codes)

    def __iter__(self) -> Iterator[Key]:
        return zip(*(column.values() for column in self.columns.values()), strict=True)

    def __getitem__(self, key: Key | str | int) -> Estimate:
        return self.at(self._rows[key if isinstance(key, tuple) else (key,)])

    def at(self, row: int) -> Estimate:
        """The estimate in a row, counted from 0."""
        return Estimate(*(part[row].item() for part in self.estimates[1:]))

    @cached_property
    def _rows(self) -> dict[Key, int]:
        return {key: row for row, key in enumerate(self)}

    def all_columns(self) -> dict[str, Column]:
        """The columns of the key, and then those of the estimate."""
        return self.columns | dict(zip(_HEADINGS, map(Column.of, self.estimates[1:]), strict=True))

    def to_pandas(self) -> "pandas.DataFrame":
        """The table as a data frame, with the columns of its file."""
        import pandas

        keys = {heading: column.values() for heading, column in self.columns.items()}
        numbers = dict(zip(_HEADINGS, self.estimates[1:], strict=True))
        return pandas.DataFrame(keys | numbers).infer_objects()

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows by {', '.join(self.columns)}>"

    def _repr_html_(self) -> str:
        return str(self.to_pandas().to_html(index=False, max_rows=30, float_format="{:.4g}".format))
