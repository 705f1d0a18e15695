"""A tilted distribution for each mode of each group, and the mixture that they make together."""

from typing import NamedTuple

import numpy as np

from rearrange.plugin import Bools, Budget, Floats, Ints, Random
from rearrange_scj import costs
from rearrange_scj.connectivity import grouped
from rearrange_scj.labelings.components import DrawOrder, EliminationPlan
from rearrange_scj.labelings.flip_chain import Tilt
from rearrange_scj.labelings.mixture import Mixture
from rearrange_scj.labelings.modes import Climbs, Mode

_FEWEST_MODES, _MOST_MODES = 2, 32


class ModeGroup(NamedTuple):
    """Some components that have several modes."""

    modes: list[Mode]
    orders: list[DrawOrder]
    entropies: Floats
    """For each mode, roughly the logarithm of its number of labelings."""


class Tilts:
    """Each tilt is scaled to a total of 1. The groups with one mode share one tilt."""

    def __init__(
        self, climbs: Climbs, plan: EliminationPlan, narrow: Bools, budget: Budget
    ) -> None:
        found = []
        for members in grouped(np.where(narrow, climbs.groups(plan.labels), -1)).values():
            among = np.isin(np.arange(plan.size), members)
            if narrow[members[0]] and len(modes := climbs.modes(among)) > 1:
                found.append((among, modes))
        mixed = sum(int(among.sum()) for among, _ in found)
        each = costs.tilt(plan.size, plan.work) * max(mixed, 1) / plan.size
        most = max(budget.allows(min(costs.TILT_BUDGET / each, _MOST_MODES)), _FEWEST_MODES)
        self.complete = all(len(modes) <= most for _, modes in found)
        """Whether every mode that was found has a tilt."""

        counts = np.array([min(len(modes), most) for _, modes in found], np.int64)
        group, widest = np.full(plan.size, -1), counts.max(initial=0)
        offsets, fields = np.full((len(found), widest), -np.inf), np.zeros((plan.size, widest))
        self.groups: list[ModeGroup] = []
        for number, (among, modes) in enumerate(found):
            group[among], modes = number, modes[:most]
            orders, entropies = [], []
            for index, mode in enumerate(modes):
                field = climbs.field(mode) * among
                log_total, order = plan.tilted(among, field, budget)
                offsets[number, index], fields[among, index] = -log_total, field[among]
                orders.append(order)
                entropies.append(log_total - field @ climbs.presence[mode.climbs].mean(axis=0))
            self.groups.append(ModeGroup(modes, orders, np.array(entropies)))
        self._mixture = Mixture(group, counts, offsets, fields)

        plain = narrow & (group < 0)
        self._field = climbs.field(Mode(list(range(climbs.count)), np.zeros(0))) * plain
        self.log_plain, self._order = plan.tilted(plain, self._field, budget)
        """The total of the shared tilt, which the mixture does not divide by."""

    def at(self, modes: Ints) -> Tilt:
        """The tilt for one mode of each group."""
        mixture, field = self._mixture, self._field.copy()
        mixed = np.flatnonzero(mixture.group >= 0)
        field[mixed] = mixture.fields[mixed, modes[mixture.group[mixed]]]
        orders = (group.orders[mode] for group, mode in zip(self.groups, modes, strict=True))
        return Tilt(field, mixture, [self._order, *orders])

    def modes_of(self, bits: Bools, rng: Random) -> Ints:
        """A mode for each group, in proportion to the chance that its tilt gives these bits."""
        if not self.groups:
            return np.zeros(0, np.int64)
        terms = self._mixture.terms(bits)
        modes: Ints = (terms + rng.gumbel(size=terms.shape)).argmax(axis=1)
        return modes
