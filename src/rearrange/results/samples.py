"""The result of sampling: a sequence of solutions, and what is known about them."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self, overload

import numpy as np
from attrs import evolve

from rearrange.arrays import Floats, Ints
from rearrange.formats.jsonlines import JsonLines
from rearrange.genomes.genome import Genome
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Guarantee, Marginals
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import data_frame, status_of, with_status
from rearrange.results.counts import UNCONVERGED, UNSETTLED, Count
from rearrange.results.outcome import Diagnostics, Outcome
from rearrange.results.solution import Group, Solution
from rearrange.results.stores import Store, Unkept
from rearrange.statistics.accumulator import Accumulator
from rearrange.statistics.focus import Focus
from rearrange.statistics.regions import Ancestor, ancestors
from rearrange.statistics.sheets import Sheet, sheets
from rearrange.statistics.survey import Survey
from rearrange.statistics.tables import Statistics

if TYPE_CHECKING:
    import pandas

_READ_AHEAD = 64


class Samples(Sequence[Solution]):
    """Equally weighted draws from the solutions of one problem."""

    def __init__(
        self,
        problem: Problem,
        seed: int,
        outcome: Outcome,
        store: Store,
        counter: Callable[[], Count | None] | None = None,
        focus: Focus | None = None,
        measured: Accumulator | None = None,
    ) -> None:
        self.focus = focus or Focus.usual(problem)
        self.problem = problem
        self.seed = seed
        self.sampler: str = outcome.sampler
        self.guarantee: Guarantee = outcome.guarantee
        self.score: int = outcome.score
        self.lower_bound: int = outcome.lower_bound
        self.optimal: bool = outcome.optimal
        self.shortfalls: tuple[str, ...] = outcome.shortfalls
        """The guarantees that were asked for and not met."""
        self.remarks: tuple[str, ...] = outcome.remarks
        self.finished: bool = outcome.finished
        self.diagnostics: Diagnostics | None = outcome.diagnostics
        """How the chains went. None for independent draws."""
        self.marginals: Marginals | None = outcome.marginals
        self._count, self._counter = outcome.count, counter
        self._store, self._writer = store, JsonLines(problem)
        self._ends = np.cumsum([0, *store.sizes])
        self._open: tuple[int, Draws] | None = None
        self._statistics = measured.statistics(self.marginals, self.converged) if measured else None
        self._surveyed: Statistics | None = None

    @property
    def count(self) -> Count | None:  # type: ignore[override]
        """How many solutions there are, if some method can say. An estimate is made on request."""
        if self._count is None and self._counter:
            self._count, self._counter = self._counter(), None
        return self._count

    @property
    def converged(self) -> bool:
        """False if the chains or the search for solutions have not converged, or if the run was
        stopped before its chains were judged."""
        judged = self.guarantee == "exact" or self.diagnostics is not None
        return judged and not {UNCONVERGED, UNSETTLED} & {*self.shortfalls}

    @property
    def status(self) -> str:
        """How far the draws can be trusted, in the word that every table has."""
        return status_of(self.guarantee != "exact", self.converged)

    @property
    def ess(self) -> float:
        """How many independent draws these are worth."""
        return self.diagnostics.ess if self.diagnostics else float(len(self))

    @cached_property
    def lengths(self) -> dict[str, Ints]:
        """For each edge, its number of operations in each draw."""
        edges = self.problem.tree.names[1:]
        rows = [np.zeros((0, len(edges)), np.int32), *(draws.lengths for draws in self.batches())]
        return dict(zip(edges, np.concatenate(rows).T, strict=True))

    @cached_property
    def parameters(self) -> dict[str, Floats]:
        """For each parameter of the target, its value in each draw."""
        batches = [draws.parameters for draws in self.batches()]
        names = batches[0] if batches else ()
        return {name: np.concatenate([each[name] for each in batches]) for name in names}

    @property
    def statistics(self) -> Statistics:
        """A table for each statistic, with means, spreads and Monte Carlo errors."""
        if self._statistics is None:
            self._statistics = self._measure(None, self._store)
        if self._surveyed is None and not isinstance(self._store, Unkept) and self:
            self._surveyed = self._statistics.with_surveyed(self._measure_surveyed)
        return self._statistics if self._surveyed is None else self._surveyed

    def _measure(self, offered: Iterable[Statistic] | None, batches: Iterable[Draws]) -> Statistics:
        chains = self.diagnostics.chains if self.diagnostics else None
        accumulator = Accumulator(self.problem, chains, focus=self.focus, offered=offered)
        for draws in batches:
            accumulator.add(draws)
        return accumulator.statistics(self.marginals, self.converged)

    def _measure_surveyed(self) -> Statistics:
        return self._measure(self.survey.statistics(), self.survey.all_draws())

    @cached_property
    def survey(self) -> Survey:
        """The linkage groups, and the draws that stand for the ancestors."""
        reference = self.focus.layout(self.problem)
        return Survey(self.problem, reference, self.focus.threshold, self._store, len(self))

    def sheet(self, name: str) -> Sheet:
        """The columns of a table of blocks, markers or links."""
        return with_status(sheets(self.problem)[name](self.survey, self.featured()), self.status)

    def to_pandas(self, name: str = "branches") -> "pandas.DataFrame":
        """A table of a run folder, by the name of its file, as a data frame."""
        if name in sheets(self.problem):
            return data_frame(self.sheet(name))
        return self.statistics[name].to_pandas()

    def focused(
        self,
        ancestor: str | Sequence[str] | None = None,
        reference: str | None = None,
        threshold: float | None = None,
        origin: int | None = None,
        terminus: int | None = None,
    ) -> Self:
        """The same draws, analysed with other options. They are those of `sample`."""
        other = copy.copy(self)
        other.focus = self.focus.changed(
            self.problem, ancestor, reference, threshold, origin, terminus
        )
        measuring = evolve(other.focus, ancestors=self.focus.ancestors)
        if measuring != self.focus:
            other._surveyed = None
            vars(other).pop("survey", None)
        if evolve(measuring, threshold=self.focus.threshold) != self.focus:
            other._statistics = None
        return other

    def kept_in(self, store: Store, outcome: Outcome) -> Self:
        """The same draws, once their folder has been completed or moved."""
        other = copy.copy(self)
        other._store, other.finished, other.shortfalls = store, outcome.finished, outcome.shortfalls
        if store is not self._store:
            vars(other).pop("survey", None)
        return other

    def featured(self, most: int | None = None) -> list[int]:
        """The ancestors to show, as nodes: the selected ones, or else the `most` oldest."""
        return self.focus.featured(self.problem, self.statistics["branches"].estimates.mean, most)

    def reconstructions(self, nodes: list[int] | None = None) -> Iterator[Ancestor]:
        """The adjacencies and regions of some ancestors, by default the selected ones."""
        problem, focus, table = self.problem, self.focus, self.statistics.get("adjacencies")
        nodes = focus.selected(problem) if nodes is None else nodes
        return ancestors(problem, table, nodes, focus.threshold, focus.layout(problem))

    @property
    def regions(self) -> dict[str, Genome]:
        """For each selected ancestor, its contiguous regions at the support threshold."""
        return {each.name: each.regions for each in self.reconstructions()}

    @property
    def representatives(self) -> dict[str, Genome]:
        """For each selected ancestor, the whole genome from the draws that stands for it best."""
        return {
            self.problem.tree.names[node]: self.survey.genomes[node] for node in self.featured()
        }

    def batches(self) -> Iterator[Draws]:
        """The draws as arrays, a batch at a time."""
        return iter(self._store)

    def __len__(self) -> int:
        return int(self._ends[-1])

    @overload
    def __getitem__(self, index: int) -> Solution: ...
    @overload
    def __getitem__(self, index: slice) -> list[Solution]: ...
    def __getitem__(self, index: int | slice) -> Solution | list[Solution]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        number = int(np.searchsorted(self._ends, index, side="right")) - 1
        if self._open is None or self._open[0] != number:
            self._open = number, self._store.read(number)
        row = index - self._ends[number]
        return Solution(Group(self._writer, self._open[1][row : row + 1]), 0)

    def __iter__(self) -> Iterator[Solution]:
        for draws in self.batches():
            for begin in range(0, len(draws), _READ_AHEAD):
                group = Group(self._writer, draws[begin : begin + _READ_AHEAD])
                yield from (Solution(group, row) for row in range(len(group.draws)))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_count": self.count, "_counter": None}

    def __copy__(self) -> Self:
        """Unlike pickling, copying does not start a count."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __repr__(self) -> str:
        what = f"{self.problem.model.name} {self.problem.kind}"
        flaws = "".join(f"; {shortfall}" for shortfall in self.shortfalls)
        return f"<Samples: {len(self):,} draws of {what}, score {self.score}{flaws}>"
