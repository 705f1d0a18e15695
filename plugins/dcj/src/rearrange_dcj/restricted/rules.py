"""What the method for trees needs to know about restricted DCJ."""

from contextlib import suppress

from rearrange.breakpoint_graph import Grown, Karyotype
from rearrange.plugin import Arrangement, Ints, OverBudget, Problem, Solutions, current
from rearrange_dcj import costs
from rearrange_dcj.labelings.between import GenomesBetween
from rearrange_dcj.labelings.rules import DCJRules
from rearrange_dcj.restricted.between import GrownRoots
from rearrange_dcj.restricted.edges import GrownScenarios
from rearrange_dcj.restricted.exact import Counted, ExactRestricted
from rearrange_dcj.restricted.shares import log_share


class LabelingRules(DCJRules):
    """Ancestors are regular. Only the edge of a root with two children has a weight."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._circular = all(genome.circular.all() for genome in problem.genomes.values())
        self.karyotype = Karyotype.ONE_CIRCLE if self._circular else Karyotype.LINEAR

    def between(self, first: Ints, second: Ints) -> Grown:
        every = super().between(first, second)
        assert isinstance(every, GenomesBetween)
        return GrownRoots(first, second, self._circular, every)

    def log_weight(self, first: Ints, second: Ints, has_root: bool) -> None:
        return None

    def grown(self, first: Ints, second: Ints, has_root: bool) -> Grown:
        return self.between(first, second)


class ScenarioRules(LabelingRules):
    """Each edge weighs its restricted scenarios."""

    log_share = staticmethod(log_share)

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._seconds_to_count = current().effort * costs.EDGE_TABLES_BUDGET

    def scenarios(self, first: Ints, second: Ints) -> Solutions:
        return self._exact(first, second) or self.grown(first, second, False)

    def rooted_scenarios(self, first: Ints, second: Ints) -> Solutions:
        if (exact := self._exact(first, second)) is None:
            return self.grown(first, second, True)
        return Counted(exact.score, sum((e + 1) * count for e, count in exact.by_events.items()))

    def grown(self, first: Ints, second: Ints, has_root: bool) -> Grown:
        return GrownScenarios(first, second, has_root)

    def _exact(self, first: Ints, second: Ints) -> ExactRestricted | None:
        """One edge that cannot be counted makes it idle to count the others."""
        if self._seconds_to_count > 0:
            with suppress(OverBudget):
                exact = ExactRestricted(Arrangement(first), Arrangement(second), current())
                self._seconds_to_count -= exact.seconds
                return exact
        self._seconds_to_count = 0
        return None
