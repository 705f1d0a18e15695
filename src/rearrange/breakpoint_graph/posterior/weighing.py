"""The posterior of one problem: its states, and what each weighs."""

import math
from functools import cached_property

import numpy as np
from attrs import define, frozen
from scipy.special import gammaln, logsumexp

from rearrange.arrays import Floats, Ints
from rearrange.breakpoint_graph.posterior import kinds as dcj
from rearrange.breakpoint_graph.posterior.guide import Guide
from rearrange.breakpoint_graph.posterior.history import History, Ledger, fill_ledger, log_root
from rearrange.breakpoint_graph.posterior.karyotype import Karyotype, Rates, move_counts
from rearrange.breakpoint_graph.posterior.process import Process, moves_of
from rearrange.breakpoint_graph.posterior.sites import SiteGrid, log_hidings, log_prior
from rearrange.breakpoint_graph.posterior.visible import Visible
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.target import Posterior


@define(eq=False)
class State:
    """A history with its parameters."""

    history: History
    sizes: Ints
    """By block: 1 plus its hidden sites."""
    rates: Floats
    """By the names of the process. They sum to 1."""

    @property
    def sites(self) -> int:
        """The number of sites."""
        return int(self.sizes.sum())

    def make_room(self, length: int = 0) -> None:
        """Leave each edge room for far more operations than a move will ever give it."""
        steps, longest = self.history.steps, max(length, int(self.history.lengths.max()))
        if steps.shape[1] < 3 * longest + 50:
            more = 4 * longest + 80 - steps.shape[1]
            self.history = self.history._replace(steps=np.pad(steps, [(0, 0), (0, more), (0, 0)]))


@frozen(eq=False)
class Weighing:
    """A problem on its visible blocks."""

    problem: Problem
    target: Posterior
    process: Process
    visible: Visible

    @cached_property
    def parents(self) -> Ints:
        """Each node's parent."""
        return np.array(self.problem.tree.parents)

    @property
    def decay(self) -> float:
        """The rate of the gaps between operations."""
        return 1 + 1 / self.target.prior_mean

    @property
    def by_kind(self) -> bool:
        """Whether there are rates to infer."""
        return self.target.rates == "by-kind" and len(self.process.names) > 1

    @property
    def stationary(self) -> bool:
        """Whether the root is drawn from where the process ends up."""
        return self.target.sites == "blocks" and not self.by_kind

    @property
    def leaps(self) -> bool:
        """Whether the history is one edge, and there are parameters that could change with it."""
        return len(self.parents) == 2 and (self.by_kind or not self.fixed_sites)

    @cached_property
    def fixed_sites(self) -> int | None:
        """The number of sites, unless it is inferred."""
        sites = self.target.sites
        if isinstance(sites, int):
            return sites + self.visible.framed
        return self.visible.blocks if sites == "blocks" else None

    @cached_property
    def grid(self) -> SiteGrid:
        """The possible numbers of sites."""
        return SiteGrid(self.visible.blocks)

    def rates(self, state: State, blend: float = 0.0) -> Rates:
        """What weighs the operations of a state."""
        return self.process.rates(state.rates, state.sites, blend)

    def typical_moves(self, state: State) -> Floats:
        """The moves of the first known genome, by kind of DCJ."""
        return moves_of(self.visible.genomes[0], state.sizes)

    def guide(self, state: State, rates: Rates) -> Guide:
        """What proposes operations. It must not depend on the history."""
        return self.process.guide(rates, self.typical_moves(state))

    def ledger(self, state: State, blend: float) -> Ledger:
        """A row for each operation."""
        total = int(state.history.lengths.sum())
        irregular, kinds = np.empty((2, total), np.int64)
        ledger = Ledger(np.empty(total), irregular, kinds, np.empty((total, dcj.NO_MOVE)))
        karyotype = Karyotype.empty(state.sizes)
        fill_ledger(ledger, state.history, self.parents, karyotype, self.rates(state, blend))
        return ledger

    def log_start(self, state: State) -> float:
        """The logarithm of the chance of the sites and the root, given how the sites are shared."""
        sites, blocks = state.sites, self.visible.blocks
        hiding = log_hidings(sites, blocks) + (0 if self.fixed_sites else log_prior(sites))
        # In a ring that never broke, any one of the sites could be the one that is kept visible.
        hiding -= math.log(math.prod(state.sizes[self.visible.whole_rings].tolist()))
        return hiding + self._log_root(state.history.genomes[0], state.sizes) - self._log_roots

    def _log_root(self, genome: Ints, sizes: Ints) -> float:
        sites, regular = int(sizes.sum()), self.process.regular
        rates = self.process.rates(np.ones(len(self.process.names)), sites, 0.0)
        # The prior's chance of such chromosomes, up to a constant where they are a pair's.
        given = regular == dcj.CIRCLE or self.problem.kind == "pairwise"
        allowed = (sites + 1) / (4 * sites) if given else 1 / 2 if regular == dcj.LINEAR else 1
        weight = log_root(Karyotype.empty(sizes), genome, rates, self.stationary)
        return weight - (0 if self.stationary else math.log(allowed))

    @cached_property
    def _log_roots(self) -> float:
        """What `_log_root` is divided by. A pair's source is given."""
        n = self.visible.blocks
        if self.problem.kind == "pairwise":
            return self._log_root(self.visible.genomes[0], np.ones(n, np.int64))
        orders = math.lgamma(n + 1) + n * math.log(2)
        if not self.stationary:
            return orders
        allowed = self.process.members.sum(axis=1)
        if self.process.regular == dcj.CIRCLE:
            moves = allowed @ move_counts(np.array([0.0, 0, 0, 1, n, n * n]))
            return orders + math.log(max(moves, 1) / (2 * n))
        linear = np.arange(self.process.regular == dcj.LINEAR, n + 1)
        adjacencies = n - linear
        if self.process.regular == dcj.LINEAR:
            genomes = orders + gammaln(n) - gammaln(linear) - gammaln(linear + 1)
            genomes -= linear * math.log(2)
        else:
            genomes = gammaln(2 * n + 1) - gammaln(2 * linear + 1) - adjacencies * math.log(2)
        moves = n * (2 * n - 1) - adjacencies * (adjacencies - 1)
        return float(logsumexp(genomes - gammaln(adjacencies + 1), b=moves))
