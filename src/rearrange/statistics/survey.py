"""What cannot be measured as the draws come, since the draws must first say what to look for.

The first draws are surveyed for the linkage groups, for the events that recur, and for a draw that
stands for each ancestor. The groups and the events are then measured on all draws.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from attrs import frozen

from rearrange import costs
from rearrange.arrays import Ints
from rearrange.genomes.genome import Genome
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws, Labelings, concatenated
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.statistic import Statistic
from rearrange.statistics.accumulator import is_late, slice_size
from rearrange.statistics.arranging import written_out
from rearrange.statistics.chromosomes import chromosomes
from rearrange.statistics.events import Events
from rearrange.statistics.history import history_cost
from rearrange.statistics.linkage import LinkageGroups, linkage_groups
from rearrange.statistics.recurrence import Recurring
from rearrange.statistics.representative import representative
from rearrange.statistics.strips import replay_cost

_MOST_DRAWS, _MOST_BYTES = 1000, 2**27


@frozen(eq=False, slots=False)
class Survey:
    """A look at the first draws. Each answer is worked out when it is asked for."""

    problem: Problem
    reference: Layout
    threshold: float
    batches: Iterable[Draws]
    """All draws. They are read more than once."""
    total: int

    def statistics(self) -> Iterator[Statistic]:
        """The statistics that know what to look for."""
        if self.problem.ancestors:
            yield LinkageGroups(self.groups)
        if self.problem.has_scenarios:
            yield Events(
                lambda: Recurring(self.problem, self.reference, self._slices(), self.total)
            )

    def all_draws(self) -> Iterable[Draws]:
        """The batches, which need not be read again if they have all been surveyed."""
        return [self._first_draws] if len(self._first_draws) == self.total else self.batches

    @property
    def groups(self) -> Ints:
        """The linkage group of each block, with a row for each ancestor."""
        return self._karyotypes[0]

    @cached_property
    def genomes(self) -> dict[int, Genome]:
        """By node: the known genome, or the draw that stands for the ancestor."""
        drawn = self._karyotypes[1] if self.problem.ancestors else ()
        written = (written_out(partners, self.reference) for partners in drawn)
        return {**self.problem.genomes, **dict(zip(self.problem.ancestors, written, strict=True))}

    @cached_property
    def _karyotypes(self) -> tuple[Ints, Ints]:
        labelings, groups, partners = self._first_draws.labelings, [], []
        assert labelings is not None
        for ancestor in _one_by_one(labelings):
            groups.append(linkage_groups(chromosomes(ancestor), self.reference, self.threshold))
            partners.append(representative(ancestor, self.reference))
        return np.array(groups), np.array(partners)

    @cached_property
    def _first_draws(self) -> Draws:
        """As many as the limits on number, memory and work allow, and at least two."""
        taken: list[Draws] = []
        for batch in self.batches:
            by_memory = _MOST_BYTES * len(batch) / batch.nbytes
            most = min(_MOST_DRAWS, by_memory, costs.SURVEY_BUDGET / self._cost(batch))
            wanted = max(2, int(most * max(1, current().effort)))
            taken.append(batch)
            if sum(map(len, taken)) >= wanted:
                break
        return concatenated(taken)[:wanted]

    def _slices(self) -> Iterator[Draws]:
        draws = self._first_draws
        size = slice_size(self.problem, draws, self._cost(draws))
        for begin in range(0, len(draws), size):
            yield draws[begin : begin + size]
            if is_late():
                return

    def _cost(self, draws: Draws) -> float:
        problem = self.problem
        seconds = costs.CONTIG * len(problem.tree)
        if problem.has_scenarios:
            seconds += history_cost(problem, draws) + replay_cost(problem, draws, self.reference)
        return seconds


def _one_by_one(labelings: Labelings) -> Iterator[Labelings]:
    """The draws of each ancestor alone. One draw stands for all where they are the same."""
    ancestors, width = labelings.base.shape
    bounds = np.searchsorted(labelings.sites, width * np.arange(ancestors + 1))
    for position in range(ancestors):
        own = slice(bounds[position], bounds[position + 1])
        values = labelings.values[: None if own.start < own.stop else 1, own]
        yield Labelings(labelings.base[position, None], labelings.sites[own] % width, values)
