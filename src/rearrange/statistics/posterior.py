"""The whole distributions of the lengths and the parameters of posterior draws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Array, Floats
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Key, Table
from rearrange.statistics.root import joined_branches

TOTAL = "operations"


def branch_name(node: str) -> str:
    """The quantity for the branch that leads to a node."""
    return f"operations to {node}"


class Distributions(Statistic):
    """The share of the draws at each value of the total length, of each branch's length, and of
    each parameter. The two branches of an undetermined root are one. Parameters are rounded."""

    name = "distributions"
    columns = ("quantity", "value")
    in_summary = True

    def applies(self, problem: Problem) -> bool:
        return not problem.is_parsimony

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        quantities: dict[str, Array] = {TOTAL: draws.totals}
        named = joined_branches(problem)[0][1:]
        for node in np.unique(named) if len(named) > 1 else ():
            lengths = draws.lengths[:, named == node].sum(axis=1)
            quantities[branch_name(problem.tree.names[node])] = lengths
        for name, values in draws.parameters.items():
            digits = 2 if (values % 1).any() else 3
            quantities[name] = np.array([float(f"{value:.{digits}g}") for value in values.tolist()])
        seen = {name: np.unique(values) for name, values in quantities.items()}
        keys = [(name, float(value)) for name in seen for value in seen[name].tolist()]
        return keys, np.hstack([quantities[name][:, None] == seen[name] for name in seen])

    def finished(self, problem: Problem, table: Table) -> Table:
        names, values = (column.values() for column in table.columns.values())
        return table.taken(np.lexsort([values.astype(float), names.astype(str)]))


class Distribution(NamedTuple):
    """One quantity of that table."""

    values: Floats
    shares: Floats

    @property
    def mean(self) -> float:
        """The posterior mean."""
        return float(self.shares @ self.values)

    @property
    def variance(self) -> float:
        """The posterior variance."""
        return float(self.shares @ (self.values - self.mean) ** 2)

    def quantile(self, share: float) -> float:
        """The least value with at least this share of the draws at or below it."""
        return float(self.values[self.shares.cumsum().searchsorted(share - 1e-9)])

    @property
    def interval(self) -> tuple[float, float]:
        """The central interval that holds at least 95%."""
        return self.quantile(0.025), self.quantile(0.975)


def distributions(table: Table) -> dict[str, Distribution]:
    """The table of `Distributions`, by quantity."""
    names, values = (column.values() for column in table.columns.values())
    shares = table.estimates.mean
    return {
        name: Distribution(values[names == name].astype(float), shares[names == name])
        for name in dict.fromkeys(names)
    }
