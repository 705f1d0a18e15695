"""One step of the chain: a run of moves on the history, and then one on the parameters."""

import numpy as np

from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.posterior.ancestors import Surroundings
from rearrange.breakpoint_graph.posterior.bridge import Workspace
from rearrange.breakpoint_graph.posterior.components import Selection
from rearrange.breakpoint_graph.posterior.draft import Draft, Setting
from rearrange.breakpoint_graph.posterior.moves import Scratch, run
from rearrange.breakpoint_graph.posterior.schedule import Plan
from rearrange.breakpoint_graph.posterior.updates import slide_root, update_parameters
from rearrange.breakpoint_graph.posterior.weighing import State, Weighing
from rearrange.breakpoint_graph.posterior.whole_edge import leap


class Stepper:
    """Holds the workspace of one chain while it runs."""

    def __init__(self, weighing: Weighing, reference: Ints) -> None:
        self._weighing, (nodes, ends) = weighing, reference.shape
        self._setting = Setting(
            weighing.parents, weighing.decay, weighing.stationary, reference, 0.0
        )
        self._scratch = Scratch(
            Workspace.empty(np.ones(ends // 2, np.int64)),
            Selection.empty(ends),
            Surroundings.empty(nodes, ends),
            np.zeros((2, ends), np.int64),
        )

    def step(
        self,
        state: State,
        plan: Plan,
        rng: Random,
        blend: float = 0.0,
        tilt: float = 0.0,
    ) -> State:
        """The next state. `blend` and `tilt` are those of `Rates` and `Setting`."""
        weighing, scratch = self._weighing, self._scratch
        state.make_room()
        scratch.bridge.karyotype.sizes[:] = state.sizes
        rates, setting = weighing.rates(state, blend), self._setting._replace(tilt=tilt)
        guide, draft = weighing.guide(state, rates), Draft.empty(state.history)
        run(state.history, draft, scratch, setting, rates, guide, plan.moves, plan.tries, rng)
        for leaps, particles in plan.leaps:
            for _ in range(int(leaps + rng.random())):
                state = leap(weighing, state, particles, rng)
        if not blend and not tilt:
            state = slide_root(weighing, state, rng)
        return update_parameters(weighing, state, blend, rng)
