"""Small inputs for any model, from the smallest up."""

from collections.abc import Iterator, Sequence

import numpy as np

from rearrange.arrays import Random
from rearrange.discovery.registry import model_named, registry
from rearrange.errors import InputError, OverBudget
from rearrange.formats.trees import parse_tree
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.markers.reading import parse_genomes
from rearrange.testing.definitions import Exhaustive, Space, space_of
from rearrange.testing.verdicts import CheckFailed, trying

_MOST_MOVES = 100_000
_MOST_BLOCKS = 8
_TRIES = 5
_TREES = (
    "(A,B);",
    "((A,B),C);",
    "((A,B),C,D);",
    "((A,B),(C,D));",
    "((A,B,C),D,E);",
    "(((A,B),C),(D,E));",
)


def starts(model: Model, blocks: int) -> list[tuple[Model, Arrangement]]:
    """The blocks in order, as a line, a circle and two chromosomes, where the model takes that.
    Each comes with the form of the model that it calls for."""
    rest = " ".join(map(str, range(2, blocks + 1)))
    shapes = [f"1 {rest} $", f"1 {rest} @"]
    if blocks > 1:
        shapes += [f"1 $ {rest} $", f"1 @ {rest} @", f"1 @ {rest} $"]
    accepted = []
    for shape in shapes:
        genomes = parse_genomes(f">A\n{shape}\n>B\n{shape}\n")
        with trying({"A": genomes["A"].undirected}):
            try:
                model.check(genomes)
            except InputError:
                continue
            form = model.variant_for(genomes.values())
            accepted.append((form, form.arrange(genomes["A"])))
    return accepted


def small_spaces(model: Model) -> Iterator[Space]:
    """The spaces around those genomes, for one block, two, and so on while they can be listed."""
    sizes = [0, 0]
    for blocks in range(1, _MOST_BLOCKS + 1):
        spaces: list[Space] = []
        for form, start in starts(model, blocks):
            try:
                with trying({"genome": start}):
                    space = space_of(form, start, most_moves=_MOST_MOVES)
            except OverBudget:
                continue
            if space not in spaces:
                spaces.append(space)
                yield space
        sizes.append(min((len(space.heads) for space in spaces), default=0))
        if sizes[-2] and (not spaces or sizes[-1] ** 2 / sizes[-2] > _MOST_MOVES):
            return
    if not any(sizes):
        raise CheckFailed(
            f"No genome of up to {_MOST_BLOCKS} blocks is accepted and has a move.",
            "Let `check` accept `1 2 3 $` or `1 2 3 @`, and let `moves` yield its neighbours.",
        )


def walked(model: Model, genome: Arrangement, steps: int, rng: Random) -> Arrangement:
    """The genome after some random moves, and after more until it may be an ancestor."""
    while (steps := steps - 1) >= 0 or not model.may_be_ancestor(genome):
        moves = sorted(model.moves(genome), key=lambda move: move.partners.tobytes()) or [genome]
        genome = moves[rng.integers(len(moves))]
    return genome


def named(genome: Arrangement) -> Genome:
    """The genome as a file would give it, with numbers for names."""
    return Genome.from_arrangement(genome, tuple(str(block + 1) for block in range(genome.size)))


def small_problems(model: str | Model, kind: str, n: int = 24, seed: int = 0) -> list[Problem]:
    """`n` random problems that `Exhaustive` can solve, the smallest first.

    They include one block, identical genomes, polytomies, and roots with two children.
    """
    model, rng = registry().model(model), np.random.default_rng(seed)
    spaces = list(small_spaces(model))
    large = [space for space in spaces if len(space.genomes) ** 2 > len(spaces[-1].genomes)]
    trees = _trees(kind)
    smallest = [*spaces[: n // 4], spaces[-1]]
    problems = []
    for number, space in zip(range(n), (*smallest, *large[::-1] * n), strict=False):
        tree = trees[number % len(trees)]
        known = (0, 1) if kind == "pairwise" else tree.leaves
        identical = number == len(smallest) - 1
        # Most random inputs have one solution, which tests little.
        for _ in range(1 if identical else _TRIES):
            genomes = _evolved(space, tree, 0 if identical else (2, 3, 6)[rng.integers(3)], rng)
            given = {node: named(genomes[node]) for node in known}
            problem = Problem(kind, space.model, tree, given, model_named=model_named)
            if Exhaustive(problem).count > 2:
                break
        problems.append(problem)
    return sorted(problems, key=lambda problem: (len(problem.blocks), len(problem.tree)))


def _trees(kind: str) -> Sequence[Tree]:
    if kind == "pairwise":
        return [Tree.star("A", ["B"])]
    if kind.startswith("median"):
        return [Tree.star("median", leaves) for leaves in ("ABC", "ABCD", "ABC", "ABCDE")]
    return [parse_tree(newick).named() for newick in _TREES]


def _evolved(space: Space, tree: Tree, most_steps: int, rng: Random) -> list[Arrangement]:
    genomes = [walked(space.model, space.genomes[0], 8 + int(rng.integers(2)), rng)]
    for parent, node in tree.edges:
        # Now and then a genome comes from its neighbour, so that siblings share changes.
        source = genomes[parent if rng.random() < 0.6 else node - 1]
        steps = rng.integers(most_steps + 1) + (most_steps if len(tree) == 2 else 0)
        genomes.append(walked(space.model, source, int(steps), rng))
    return genomes
