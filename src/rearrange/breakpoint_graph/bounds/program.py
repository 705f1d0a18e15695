"""A sparse linear program, and a lower bound on its minimum that does not rest on the solver.

For any multipliers of the rows with the right signs, the minimum is at least their sum with the
limits, plus the least that each variable can add at its reduced cost. HiGHS only finds good ones.
"""

import highspy
import numpy as np
from scipy.sparse import coo_array

from rearrange.arrays import Array, Floats, Ints
from rearrange.interfaces.budget import Budget

_OPTIONS: dict[str, bool | str] = {"output_flag": False, "solver": "ipx", "run_crossover": "off"}


class LinearProgram:
    """Minimise the cost of some variables, each between 0 and a limit of its own."""

    def __init__(self) -> None:
        self._costs: list[float] = []
        self._most: list[float] = []
        self._limits: list[float] = []
        self._exact: list[bool] = []
        self._entries: list[Floats] = []

    def columns(self, count: int, cost: float = 0, most: float = 1) -> Ints:
        """The numbers of some new variables."""
        self._costs += [cost] * count
        self._most += [most] * count
        return np.arange(len(self._costs) - count, len(self._costs))

    def rows(self, count: int, limit: float, exact: bool = False) -> Ints:
        """The numbers of some new sums, each at most the limit or exactly that."""
        self._limits += [limit] * count
        self._exact += [exact] * count
        return np.arange(len(self._limits) - count, len(self._limits))

    def put(self, rows: Ints, columns: Ints, factors: float | Array) -> None:
        """Add terms to sums. The arguments are broadcast together."""
        self._entries.append(np.array(np.broadcast_arrays(rows, columns, factors), np.float64))

    def least(self, budget: Budget) -> float:
        """A lower bound on the minimum. It is the minimum if the solver succeeds."""
        rows, columns, factors = np.concatenate(self._entries, axis=1)
        costs, most, limits = map(np.array, (self._costs, self._most, self._limits))
        shape = len(limits), len(costs)
        matrix = coo_array((factors, (rows.astype(int), columns.astype(int))), shape).tocsr()

        solver = highspy.Highs()
        for name, value in _OPTIONS.items():
            solver.setOptionValue(name, value)
        solver.addVars(len(costs), np.zeros(len(costs)), most)
        solver.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs)
        lows = np.where(self._exact, limits, -np.inf)
        solver.addRows(
            len(limits), lows, limits, matrix.nnz, matrix.indptr, matrix.indices, matrix.data
        )
        _solve(solver, budget)

        solution = solver.getSolution()
        duals = np.nan_to_num(solution.row_dual) if solution.dual_valid else np.zeros(len(limits))
        duals = np.where(self._exact, duals, np.minimum(duals, 0))
        return float(duals @ limits + np.minimum(costs - duals @ matrix, 0) @ most)


def _solve(solver: highspy.Highs, budget: Budget) -> None:
    """Solve in a thread, so that Ctrl-C and the time limit take effect."""
    solver.HandleUserInterrupt = True
    thread = solver.startSolve()
    try:
        while not solver.wait(0.1)[0]:
            budget.check()
    finally:
        solver.cancelSolve()
        thread.join()
