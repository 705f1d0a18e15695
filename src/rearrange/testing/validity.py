"""Check that draws are solutions of their problem."""

from collections.abc import Sequence
from itertools import pairwise

from rearrange.arrays import START, Ints
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import by_edge, difference
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.model import Model
from rearrange.testing.tallies import distinct, history
from rearrange.testing.truth import Truth
from rearrange.testing.verdicts import FITTING, CheckFailed

_MOST_BLOCKS = 1_000_000
"""In all the genomes that are checked. Past that, the other draws are left out."""

_MOST_LISTED_BLOCKS = 6
"""Up to this size, a move is looked for among `moves`, which are the definition."""


def check_solutions(draws: Draws, n: int, score: int, truth: Truth) -> None:
    """The draws are `n` histories of the problem, each with `score` operations."""
    problem = truth.problem
    if not isinstance(draws, Draws):
        raise CheckFailed(
            f"The draws come as {type(draws).__name__}.",
            "Return Draws. `Draws.of_pair(scenarios)` makes those of a pair.",
        )
    edges, operations = problem.tree.edges, draws.operations
    if (
        draws.lengths.shape != (n, len(edges))
        or (draws.labelings is not None) != bool(problem.ancestors)
        or (operations is not None) != problem.has_scenarios
        or (draws.lengths.sum(axis=1) != score).any()
        or (operations is not None and operations.shape[:3] != (n, score, 2))
    ):
        raise CheckFailed(
            f"The draws are not {n} solutions with {score} operations each.",
            "Give Draws a row of `lengths` per draw, `labelings` if the problem has ancestors, "
            "and `operations` if it has scenarios.",
        )
    checked: set[object] = set()
    blocks = len(problem.blocks) * (len(edges) + score * problem.has_scenarios)
    for row in distinct(draws)[0][: 1 + _MOST_BLOCKS // blocks]:
        current().check()
        _check_draw(draws[row : row + 1], truth, checked)


def _check_draw(draw: Draws, truth: Truth, checked: set[object]) -> None:
    problem, (lengths,) = truth.problem, draw.lengths
    genomes = problem.labelled(draw.labelings.dense()[0]) if draw.labelings else problem.known
    for node in problem.ancestors:
        if not problem.model.may_be_ancestor(genomes[node]):
            raise CheckFailed(
                f"A draw has a genome at {problem.tree.names[node]} that may not be an ancestor.",
                "Choose ancestors among the genomes that `may_be_ancestor` accepts.",
            )
    for edge, way in enumerate(history(problem, draw, 0)):
        child, fault = genomes[edge + 1], ""
        if draw.operations is None:
            if (distance := truth.distance(way[0], child)) != lengths[edge]:
                fault = f"its length is {lengths[edge]}, and its ends are {distance:g} apart"
        else:
            scenario = by_edge(draw.operations[0], lengths)[edge]
            if (key := (way, scenario.tobytes())) not in checked:
                checked.add(key)
                check_scenario(problem.model, way, scenario)
            if way[-1] != child:
                fault = f"its operations leave this undone: {difference(way[-1], child)}"
        if fault:
            raise CheckFailed(
                f"A draw is no solution: on the edge to {problem.tree.names[edge + 1]}, {fault}.",
                "Let each edge run from parent to child, with their distance as its length.",
            )


def check_scenario(model: Model, genomes: Sequence[Arrangement], scenario: Ints) -> None:
    """Each operation is well written, and is one of the model's moves."""
    check_operations(genomes, scenario)
    for step, (before, after) in enumerate(pairwise(genomes), 1):
        is_small = before.size <= _MOST_LISTED_BLOCKS
        if not (after in model.moves(before) if is_small else model.is_move(before, after)):
            raise CheckFailed(
                f"Step {step} of a scenario is no move: {difference(before, after)}.",
                "Use only operations that the model's `moves` yields.",
            )


def check_operations(genomes: Sequence[Arrangement], scenario: Ints) -> None:
    """Each operation lists just the adjacencies that it removes and adds."""
    for (before, after), operation in zip(pairwise(genomes), scenario.tolist(), strict=True):
        listed = [sorted((min(p), max(p)) for p in side if min(p) >= 0) for side in operation]
        old, new = set(before.adjacencies), set(after.adjacencies)
        changed = [sorted(old - new), sorted(new - old)]
        if listed != changed or not is_proper(after.partners, before.size):
            raise CheckFailed(
                f"The operation {operation} does not fit the genome, in which it cuts "
                f"{changed[0]} and joins {changed[1]}.",
                FITTING,
            )


def is_proper(partners: Ints, blocks: int) -> bool:
    """Whether an array holds the partners of a genome with so many blocks."""
    if getattr(partners, "dtype", None) != "int32" or partners.shape != (2 * blocks,):
        return False
    table = partners.tolist()
    return all(
        START <= y < len(table) and y != x and (y < 0 or table[y] == x) for x, y in enumerate(table)
    )
