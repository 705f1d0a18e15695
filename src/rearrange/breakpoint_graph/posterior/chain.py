"""The chain on histories, as the driver sees it."""

from functools import cached_property

import numpy as np

from rearrange import costs
from rearrange.arrays import Array, Random
from rearrange.breakpoint_graph.posterior.annealing import Annealing
from rearrange.breakpoint_graph.posterior.schedule import Schedule
from rearrange.breakpoint_graph.posterior.starts import best_labelings, first_state, jumps_between
from rearrange.breakpoint_graph.posterior.stepping import Stepper
from rearrange.breakpoint_graph.posterior.updates import update_parameters
from rearrange.breakpoint_graph.posterior.weighing import State, Weighing
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.posterior import SITES
from rearrange.interfaces.sampler import Chain
from rearrange.samplers.posterior.priors import named_rates

_TUNING_STEPS = 20, 40, 100


class Histories(Chain[State]):
    """Histories of any length, with their sites and rates. `estimate` gives the likelihood."""

    def __init__(self, weighing: Weighing, budget: Budget, rng: Random) -> None:
        self.weighing = weighing
        self.labelings, self.score, self._bound = best_labelings(weighing, budget, rng)
        problem, blocks = weighing.problem, weighing.visible.blocks
        self.cost = costs.posterior_step(blocks, len(problem.tree), self.score)
        self.warm_up_seconds = min(
            costs.POSTERIOR_WARM_UP_STEPS * self.cost, costs.POSTERIOR_WARM_UP_BUDGET
        )
        self.estimate_cost = Annealing.STEPS * self.cost
        self._seed = int(rng.integers(2**63))
        self._lengths = np.zeros(len(problem.tree) - 1, np.int64)
        self._rates = np.full(len(weighing.process.names), 1 / len(weighing.process.names))
        self.schedule = self._tuned(budget, rng)
        self._plan = self.schedule.plan(costs.POSTERIOR_MOVES_SHARE * self.cost, weighing.leaps)

    @property
    def lower_bound(self) -> int:
        """A proved bound on the parsimony score."""
        return self._bound

    def start(self, number: int, rng: Random) -> State:
        """Even chains start from a short history, and odd ones from one that is far longer."""
        genomes = self.labelings[rng.integers(len(self.labelings))]
        detours = number % 2 * (self._lengths // 3 + 2)
        state = first_state(self.weighing, genomes, self._rates, detours, rng)
        for _ in range(5):
            state = update_parameters(self.weighing, state, 0.0, rng)
        return state

    def advance(self, state: State, steps: int, rng: Random) -> State:
        """The state after some steps, each of many moves."""
        stepper = Stepper(self.weighing, self.labelings[0])
        for _ in range(steps):
            state = stepper.step(state, self._plan, rng)
        return state

    def observe(self, state: State) -> Array:
        """One object: the lengths, the ancestors, the operations and the parameters."""
        weighing, (genomes, steps, lengths) = self.weighing, state.history
        parameters = {}
        if not weighing.fixed_sites:
            parameters[SITES] = float(state.sites - weighing.visible.framed)
        if weighing.by_kind:
            moves = weighing.typical_moves(state) @ weighing.process.members
            parameters |= named_rates(weighing.process.names, state.rates, moves)
        used = steps[np.arange(steps.shape[1]) < lengths[:, None]]
        observed = np.empty(4, object)
        observed[:] = lengths.copy(), genomes[list(weighing.problem.ancestors)], used, parameters
        return observed

    def collect(self, observations: Array, rng: Random) -> Draws:
        """Draws on the problem's own blocks."""
        problem, visible = self.weighing.problem, self.weighing.visible
        lengths, ancestors, steps, parameters = observations.T.tolist()
        return Draws(
            np.array(lengths, np.int32),
            Labelings.from_dense(visible.restored(np.array(ancestors)))
            if problem.ancestors
            else None,
            visible.operations(np.concatenate(steps)) if problem.has_scenarios else None,
            {name: np.array([each[name] for each in parameters]) for name in parameters[0]},
        )

    def estimate(self, effort: int, rng: Random) -> float:
        """The logarithm of an unbiased estimate of the likelihood."""
        return self._annealing.estimate(effort, rng)

    @cached_property
    def _annealing(self) -> Annealing:
        rng = np.random.default_rng(self._seed)
        return Annealing(self.weighing, self.start(0, rng), self.schedule, self.cost, rng)

    def _tuned(self, budget: Budget, rng: Random) -> Schedule:
        weighing, state = self.weighing, self.start(0, rng)
        jumps = jumps_between(self.labelings, weighing.parents)
        linear = bool(self.labelings.min() < 0)
        schedule = Schedule.of(weighing.problem, state.history.lengths, linear, jumps)
        stepper, tallies = Stepper(weighing, self.labelings[0]), np.zeros((len(schedule.table), 3))
        for steps in _TUNING_STEPS:
            plan = schedule.plan(costs.POSTERIOR_MOVES_SHARE * self.cost)
            for _ in range(steps):
                budget.check()
                state = stepper.step(state, plan, rng)
            tallies = tallies / 2 + plan.moves.tallies
            schedule = schedule.tuned(tallies)
        self._lengths, self._rates = state.history.lengths, state.rates
        return schedule
