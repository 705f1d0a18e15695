"""Steps that leave the operations as they are: on the rates, the sites, and the place of the root.

Each weighs the whole history, so it costs as much as many moves.
"""

import numpy as np
from attrs import evolve

from rearrange.arrays import Floats, Random
from rearrange.breakpoint_graph.posterior import kinds as dcj
from rearrange.breakpoint_graph.posterior.history import History, Ledger
from rearrange.breakpoint_graph.posterior.sites import resized, scaled
from rearrange.breakpoint_graph.posterior.weighing import State, Weighing
from rearrange.samplers.posterior.priors import MOST_SITES, RATE_SHAPE, updated_rates


def update_parameters(weighing: Weighing, state: State, blend: float, rng: Random) -> State:
    """Draw the sites and the rates anew, given the history."""
    if weighing.target.sites == "blocks" and not weighing.by_kind:
        return state
    ledger = weighing.ledger(state, blend)
    if weighing.fixed_sites != weighing.visible.blocks:
        state, ledger = _with_new_sites(weighing, state, ledger, blend, rng)
    if weighing.by_kind:
        # A blended weight is a sum of two, and only those who take the model's own tell of it.
        own = rng.random(len(ledger.weights)) * ledger.weights >= blend / (state.sites + 1) ** 2
        own &= ledger.irregular == 0
        members = weighing.process.members
        names = members.argmax(axis=1)[ledger.kinds[own]]
        state.rates = updated_rates(state.rates, names, ledger.moves[own] @ members, rng)
    return state


def site_chances(weighing: Weighing, state: State, ledger: Ledger, blend: float) -> Floats:
    """Nearly the posterior of the number of sites on its grid. It does not depend on the sizes."""
    degrees = np.where(ledger.irregular | weighing.by_kind, dcj.DEGREES[ledger.kinds], 2)
    power = (1 - blend) * degrees.sum() + blend * 2 * len(degrees)
    linear = np.count_nonzero(state.history.genomes[0] < 0) / 2
    return weighing.grid.chances(power, max(linear, weighing.visible.blocks == 1))


def _with_new_sites(
    weighing: Weighing, state: State, ledger: Ledger, blend: float, rng: Random
) -> tuple[State, Ledger]:
    old = sites = state.sites
    correction = 0.0
    if not weighing.fixed_sites and rng.random() < 0.8:
        grid, chances = weighing.grid, site_chances(weighing, state, ledger, blend)
        sites = grid.drawn(chances, rng)
        correction = grid.log_chance(chances, old) - grid.log_chance(chances, sites)
    elif not weighing.fixed_sites:
        correction = rng.normal() * 10 ** -rng.uniform(0, 1.5)
        sites = scaled(state.sizes, correction, rng)
        if sites > MOST_SITES:
            return state, ledger
    new = evolve(state, sizes=resized(state.sizes, sites, rng.random() ** 6, rng))
    if weighing.by_kind:  # Each kind keeps its share of the operations.
        rates = state.rates * (old / sites) ** weighing.process.degrees
        new.rates = rates / rates.sum()
        correction += RATE_SHAPE * float(np.log(new.rates / state.rates).sum())
    return _judged(weighing, state, ledger, new, correction, blend, rng)


def slide_root(weighing: Weighing, state: State, rng: Random) -> State:
    """Move a root with two children along the operations between them."""
    children = weighing.problem.tree.children[0]
    if len(children) != 2 or 0 in weighing.problem.known:
        return state
    one, other = rng.permutation(children) - 1
    lengths = state.history.lengths
    moved = 1 + int((lengths[one] + lengths[other]) * rng.random() ** 2)
    if moved > lengths[one]:
        return state
    state.make_room(int(lengths[one] + lengths[other]) // 2)
    genomes, steps, lengths = (array.copy() for array in state.history)
    passed, root = steps[one, :moved].copy(), np.append(genomes[0], 0)
    for a, b, c, d in passed.tolist():
        root[[a, c, b, d]] = c, a, d, b
    genomes[0] = root[:-1]
    steps[one, :-moved] = state.history.steps[one, moved:]
    steps[other] = np.concatenate([passed[::-1, [0, 2, 1, 3]], steps[other, :-moved]])
    lengths[[one, other]] += -moved, moved
    new = evolve(state, history=History(genomes, steps, lengths))
    return _judged(weighing, state, weighing.ledger(state, 0.0), new, 0.0, 0.0, rng)[0]


def _judged(
    weighing: Weighing,
    state: State,
    ledger: Ledger,
    new: State,
    correction: float,
    blend: float,
    rng: Random,
) -> tuple[State, Ledger]:
    """The Metropolis-Hastings choice between two states with equally many operations."""
    new_ledger = weighing.ledger(new, blend)
    if not new_ledger.weights.all():
        return state, ledger
    gain = np.log(new_ledger.weights / ledger.weights).sum()
    gain += weighing.log_start(new) - weighing.log_start(state)
    return (new, new_ledger) if -rng.standard_exponential() < gain + correction else (state, ledger)
