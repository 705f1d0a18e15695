"""The events of a batch of draws.

An event is one operation, or the few in a row that the model counts as one thing, as the two DCJs
of a transposition. What only turns chromosomes into the scaffolds of a fragmented genome is none.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rearrange import costs
from rearrange.arrays import Bools, Ints
from rearrange.genomes.operations import CUT, JOIN
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.scenarios import kinds_backwards, operation_kinds
from rearrange.statistics.assembly_gaps import across_gaps
from rearrange.statistics.root import joined_branches, root_branch


class History(NamedTuple):
    """An entry for each event."""

    draw: Ints
    node: Ints
    """The node that its edge leads to."""
    kind: Ints
    first: Ints
    """The position of its first operation in `Draws.flat`."""
    steps: Ints
    """How many operations it takes."""

    def where(self, kept: Bools) -> "History":
        """Some of the events."""
        return History._make(part[kept] for part in self)


def kind_names(model: Model) -> tuple[str, ...]:
    """The kinds of event, of which there is at least one."""
    return model.kinds or ("operation",)


@lru_cache(maxsize=1)
def history(problem: Problem, draws: Draws) -> History:
    """The events, each with the kind that it has from parent to child."""
    draw, node = owners(draws)
    kinds = np.zeros(len(draw), np.int16)
    if len(problem.model.kinds) > 1:
        kinds = operation_kinds(problem, draws)
        kinds = across_gaps(problem, draws, kinds[kinds >= 0])
    steps = np.array([problem.model.kind_costs.get(each, 1) for each in kind_names(problem.model)])
    begins = ~scaffold_ends(problem, draws) | (steps[kinds] > 1)
    for kind in np.flatnonzero(steps > 1):
        own = np.flatnonzero(kinds == kind)
        begins[own] = np.arange(len(own)) % steps[kind] == 0
    return History(draw, node, kinds, np.arange(len(draw)), steps[kinds]).where(begins)


def history_cost(problem: Problem, draws: Draws) -> float:
    """The nominal seconds of `history` for one draw."""
    edges = len(problem.tree) * bool(problem.ancestors)
    return costs.classifying(float(draws.totals.mean()), edges, len(problem.blocks))


def owners(draws: Draws) -> tuple[Ints, Ints]:
    """For each operation: its draw, and the node that its edge leads to."""
    rows, edges = np.indices(draws.lengths.shape, np.int32).reshape(2, -1)
    return np.repeat(rows, draws.lengths.flat), np.repeat(edges + 1, draws.lengths.flat)


def across_the_root(problem: Problem, draws: Draws) -> tuple[History, Ints]:
    """The events and their operations, with the two branches of an undetermined root as one."""
    events, operations = history(problem, draws), _from_outgroup(problem, draws)
    if root := root_branch(problem):
        kinds, turned = events.kind.copy(), events.node == root.outgroup
        if len(problem.model.kinds) > 1:
            undone = across_gaps(problem, draws, kinds_backwards(problem, draws, root.outgroup))
            kinds[turned] = undone[events.first[turned]]
        events = events._replace(node=joined_branches(problem)[0][events.node], kind=kinds)
    return events, operations


def _from_outgroup(problem: Problem, draws: Draws) -> Ints:
    """`Draws.flat`, with each operation between an undetermined root and its outgroup undone."""
    assert draws.flat is not None
    if not (root := root_branch(problem)):
        return draws.flat
    operations, turned = draws.flat.copy(), owners(draws)[1] == root.outgroup
    operations[turned] = operations[turned, ::-1]
    return operations


def fragmented(problem: Problem) -> Bools:
    """By node: whether it has a genome whose sequences are plainly not whole chromosomes."""
    marked = np.zeros(len(problem.tree), bool)
    marked[[*problem.fragmented]] = True
    return marked


def scaffold_ends(problem: Problem, draws: Draws) -> Bools:
    """For each operation: whether it stands for a gap in the assembly of a fragmented genome."""
    return np.logical_or(*gaps_by_side(problem, draws))


@lru_cache(maxsize=1)
def gaps_by_side(problem: Problem, draws: Draws) -> tuple[Bools, Bools]:
    """`scaffold_ends` for the genome at the end of each operation's branch, and at its start.

    On the way to such a genome, that is a cut which joins nothing. Under a model that cuts and
    joins in separate steps, a cut that makes room for a join is a real one. On the way from such a
    genome, the same holds for joins.
    """
    assert draws.flat is not None
    found, marked = np.zeros((2, len(draws.flat)), bool), fragmented(problem)
    if marked.any():
        (draw, node), (named, parents) = owners(draws), joined_branches(problem)
        operations = _from_outgroup(problem, draws)
        branch = draw.astype(np.int64) * len(problem.tree) + named[node]
        ends = branch[:, None, None, None] * 2 * len(problem.blocks) + operations
        adjacent = np.broadcast_to((operations >= 0).all(axis=3, keepdims=True), ends.shape)
        has = np.asarray(adjacent.any(axis=(2, 3)))
        alone = has & ~has[:, ::-1]
        for side, other, genome in ((CUT, JOIN, named), (JOIN, CUT, parents)):
            needed = ends[:, other][alone[:, other, None, None] & adjacent[:, other]]
            makes_room = (np.isin(ends[:, side], needed) & adjacent[:, side]).any(axis=(1, 2))
            found[side] = alone[:, side] & marked[genome[node]] & ~makes_room
    return found[CUT], found[JOIN]
