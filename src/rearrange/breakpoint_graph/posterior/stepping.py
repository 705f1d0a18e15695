"""One step of the chain: a run of moves on the history, and then one on the parameters."""

import numpy as np
from scipy.special import gammaln

from rearrange.arrays import Ints, Random
from rearrange.breakpoint_graph.posterior.bridge import Workspace
from rearrange.breakpoint_graph.posterior.components import Selection
from rearrange.breakpoint_graph.posterior.history import History
from rearrange.breakpoint_graph.posterior.moves import Draft, Moves, Setting, run
from rearrange.breakpoint_graph.posterior.updates import slide_root, update_parameters
from rearrange.breakpoint_graph.posterior.weighing import State, Weighing


class Stepper:
    """Holds the workspace of one chain while it runs."""

    def __init__(self, weighing: Weighing, reference: Ints) -> None:
        self._weighing = weighing
        self._setting = Setting(
            weighing.parents, weighing.decay, weighing.stationary, reference, 0.0
        )
        nodes, extremities = reference.shape
        self._work = Workspace.empty(np.ones(extremities // 2, np.int64))
        sizes = np.arange(extremities + 2).clip(1)
        self._draft = Draft(
            History(
                reference.copy(), np.zeros((nodes, 0, 4), np.int64), np.zeros(nodes - 1, np.int64)
            ),
            moved=np.zeros(nodes, np.int64),
            times=np.zeros((nodes - 1, 1)),
            ends=np.zeros((3, extremities), np.int64),
            selection=Selection.empty(extremities),
            neighbours=np.zeros(nodes, np.int64),
            log_chances=np.zeros(nodes),
            log_trees=(sizes - 2) * np.log(sizes) - gammaln(sizes),
            lists=np.zeros((4, extremities), np.int64),
        )

    def step(
        self,
        state: State,
        moves: Moves,
        count: int,
        rng: Random,
        blend: float = 0.0,
        tilt: float = 0.0,
    ) -> State:
        """The next state. `blend` and `tilt` are those of `Rates` and `Setting`."""
        weighing, draft = self._weighing, self._draft
        state.make_room()
        edges, room, _ = state.history.steps.shape
        if draft.history.steps.shape[1] != room:
            history = draft.history._replace(steps=np.zeros((edges + 1, room, 4), np.int64))
            draft = self._draft = draft._replace(history=history, times=np.zeros((edges, room + 1)))
        draft.history.genomes[:], self._work.karyotype.sizes[:] = state.history.genomes, state.sizes
        rates, setting = weighing.rates(state, blend), self._setting._replace(tilt=tilt)
        guide = weighing.guide(state, rates)
        run(state.history, draft, self._work, setting, rates, guide, moves, count, rng)
        if not blend and not tilt:
            state = slide_root(weighing, state, rng)
        return update_parameters(weighing, state, blend, rng)
