"""Checks of a model: from every genome of a few blocks, and on some random larger ones."""

import pickle
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import cloudpickle
import numpy as np

from rearrange.discovery.registry import registry
from rearrange.errors import InputError
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import difference, replay
from rearrange.interfaces.model import Model
from rearrange.interfaces.nearer import overrides
from rearrange.testing.cases import named, small_spaces, starts, walked
from rearrange.testing.definitions import Space
from rearrange.testing.validity import check_operations, check_scenario, is_proper
from rearrange.testing.verdicts import CheckFailed, trying, written

Part = TypeVar("Part")


def check_moves(model: str | Model) -> None:
    """Moves give proper genomes, each once, and each move can be undone."""
    model = registry().model(model)
    for blocks in range(1, 5):  # Improper genomes could make a space endless.
        for form, start in starts(model, blocks):
            _check_genomes(form, start)
    for space in small_spaces(model):
        neighbours = [set(moves) for moves in space.after]
        for number, genome in enumerate(space.genomes):
            with trying({"genome": genome}):
                for move, times in Counter(space.after[number]).items():
                    _check_move(genome, space.genomes[move], times, number in neighbours[move])
        for genome in space.genomes[:: 1 + len(space.genomes) // 15]:
            _check_genomes(space.model, genome)
            _check_is_move(space, genome)
            _check_arrays(space.model, genome)
    with trying({"genome": genome}):
        if set(sent(space.model).moves(genome)) != set(space.model.moves(genome)):
            raise CheckFailed(
                "A copy of the model, as a worker process gets it, has other moves.",
                "Let `moves` depend only on the genome and on the model's attributes.",
            )


def _check_move(genome: Arrangement, move: Arrangement, times: int, undone: bool) -> None:
    if move == genome:
        raise CheckFailed(
            "`moves` yields the genome itself.", "Leave out operations that change nothing."
        )
    if times > 1:
        raise CheckFailed(
            f"`moves` yields {written(move)} {times} times.",
            "Operations with the same result are one move. Yield it once, or return a set.",
        )
    if not undone:
        raise CheckFailed(
            f"The move to {written(move)} cannot be undone: no move leads back.",
            "Add the missing move to `moves`. The inverse of every operation is an operation.",
        )


def _check_is_move(space: Space, genome: Arrangement) -> None:
    moves = set(space.model.moves(genome))
    for other in [*moves, *space.genomes[:200]] if overrides(space.model, "is_move") else ():
        with trying({"before": genome, "after": other}):
            if space.model.is_move(genome, other) != (other in moves):
                raise CheckFailed(
                    f"`is_move` and `moves` disagree on this: {difference(genome, other)}.",
                    "Correct `is_move`, or remove it: the default follows from `moves`.",
                )


def _check_arrays(model: Model, genome: Arrangement) -> None:
    with trying({"genome": genome}):
        operations = model.operations(genome)
        moves = [genome.rejoined(*operation) for operation in operations.tolist()]
        if Counter(moves) != Counter(model.moves(genome)):
            raise CheckFailed("`operations` and `moves` disagree.", "Define only one of them.")
        for move, operation in zip(moves, operations, strict=True):
            check_operations((genome, move), operation[None])
        if model.kinds and moves:
            kinds = model.classify_each(genome.partners[None], operations[None])[0]
            if not np.array_equal(kinds, model.classify(genome, operations[:, None])[:, 0]):
                raise CheckFailed("`classify_each` and `classify` disagree.", "Correct either.")


def _check_genomes(model: Model, genome: Arrangement) -> None:
    with trying({"genome": genome}):
        for move in model.moves(genome):
            if not isinstance(move, Arrangement) or not is_proper(move.partners, genome.size):
                raise CheckFailed(
                    f"`moves` yields {getattr(move, 'partners', move)!r}, which is not a genome "
                    "on the same blocks.",
                    "Yield Arrangements made by `rejoined` or `Arrangement.from_permutation`, and "
                    "cut an extremity's adjacency before joining it anew.",
                )
            try:
                if model.may_be_ancestor(genome) and model.may_be_ancestor(move):
                    model.check({"genome": named(genome), "move": named(move)})
            except InputError as refusal:
                raise CheckFailed(
                    f"`moves` yields {written(move)}, which `check` refuses: {refusal}",
                    "Make `moves` and `check` agree on which genomes there are. A SingleChromosome "
                    "that has no moves for circles sets `linear_only = True`.",
                ) from None
            if model.arrange(named(move)) != move:
                raise CheckFailed(
                    f"`moves` yields {written(move)} in another form than `arrange` gives it.",
                    "If `moves` uses `Arrangement.from_permutation`, subclass SingleChromosome, "
                    "or let `arrange` return `genome.directed`.",
                )


def sent(part: Part) -> Part:
    """The copy that a worker process would get."""
    try:
        copy: Part = pickle.loads(cloudpickle.dumps(part))
    except Exception as error:
        raise CheckFailed(
            f"{type(part).__name__} cannot be sent to a worker process: {error}",
            "Keep open files, locks and generators out of its attributes.",
        ) from error
    return copy


class _Pair(NamedTuple):
    model: Model
    source: Arrangement
    target: Arrangement


def _small_pairs(model: Model) -> Iterator[tuple[_Pair, int, set[Arrangement]]]:
    """A pair, its distance and the moves that shorten it; the smallest first."""
    for space in small_spaces(model):
        size = len(space.genomes)
        for target in range(0, size, 1 if size <= 100 else size // 2 - 1):
            distances = space.distances(target).tolist()
            stride = 1 + size // 500 if target else 1
            for source in sorted(range(0, size, stride), key=distances.__getitem__):
                nearer = (n for n in space.after[source] if distances[n] < distances[source])
                pair = _Pair(space.model, space.genomes[source], space.genomes[target])
                yield pair, int(distances[source]), {space.genomes[number] for number in nearer}


def _larger_pairs(model: Model) -> Iterator[_Pair]:
    """Random pairs that only a model with a distance of its own can take."""
    rng = np.random.default_rng(0)
    for blocks in (7, 9, 12) if overrides(model, "distance") else ():
        for form, start in starts(model, blocks):
            with trying({"genome": start}):
                genomes = [walked(form, start, blocks, rng)]
                for _ in range(2 * blocks):
                    genomes.append(walked(form, genomes[-1], 1, rng))
            yield from (_Pair(form, genome, genomes[0]) for genome in genomes)


def check_distance(model: str | Model) -> None:
    """`distance` is the length of a shortest sequence of moves."""
    model = registry().model(model)
    remedy = "Correct `distance`, or add to `moves` the operations that it counts on."
    for (form, source, target), distance, _ in _small_pairs(model):
        with trying({"source": source, "target": target}):
            given = form.distance(source, target)
            if not isinstance(given, int | np.integer):
                raise CheckFailed(
                    f"`distance` gives {given!r}, which is a {type(given).__name__}.",
                    "Return an int. Divide with `//`, not with `/`.",
                )
            if given != distance:
                finding = (
                    f"`distance` gives {given!r}, and a shortest scenario has {distance} moves."
                )
                raise CheckFailed(finding, remedy)
    for form, source, target in _larger_pairs(model):
        with trying({"source": source, "target": target}):
            given = form.distance(source, target)
            onward = (form.distance(move, target) + 1 for move in form.moves(source))
            distance = 0 if source == target else min(onward)
            if given != distance:
                finding = f"`distance` gives {given}, and {distance} by way of the best first move."
                raise CheckFailed(finding, remedy)


def check_bound(model: str | Model) -> None:
    """`lower_bound` is never above the distance, and `descents` are the moves that lower it."""
    for (form, source, target), distance, _ in _small_pairs(registry().model(model)):
        with trying({"source": source, "target": target}):
            if not 0 <= (bound := form.lower_bound(source, target)) <= distance:
                raise CheckFailed(
                    f"`lower_bound` gives {bound}, and a shortest scenario has {distance} moves.",
                    "Correct `lower_bound`.",
                )
            if overrides(form, "descents") and source.size < 5:
                given = (source.rejoined(*each) for each in form.descents(source, target).tolist())
                true = (m for m in form.moves(source) if form.lower_bound(m, target) < bound)
                if Counter(given) != Counter(true):
                    raise CheckFailed(
                        "`descents` are not the moves that lower `lower_bound`.",
                        "Correct `descents`, or remove it: the default follows from the bound.",
                    )


def check_steps(model: str | Model) -> None:
    """`steps` gives each move that shortens the distance, once, and no other."""
    model = registry().model(model)
    for pair, _, nearer in _small_pairs(model):
        _check_steps(*pair, nearer)
    for form, source, target in _larger_pairs(model):
        distance = form.distance(source, target)
        nearer = {move for move in form.moves(source) if form.distance(move, target) < distance}
        _check_steps(form, source, target, nearer)


def _check_steps(
    model: Model, source: Arrangement, target: Arrangement, nearer: set[Arrangement]
) -> None:
    with trying({"source": source, "target": target}):
        steps = model.steps(source, target)
        found = [source.rejoined(*step) for step in steps.tolist()]
        for move, step in zip(found, steps, strict=True):
            check_operations((source, move), step[None])
        for moves, fault in (
            (Counter(nearer) - Counter(found), "misses the optimal move"),
            (Counter(found) - Counter(nearer), "repeats, or wrongly lists, the move"),
        ):
            if moves:
                raise CheckFailed(
                    f"`steps` {fault} to {min(map(written, moves))}.",
                    "Correct `steps`, or remove it: the default follows from `distance`.",
                )
        counted = model.count_steps(source, target) if overrides(model, "count_steps") else None
        if counted not in (None, len(nearer)):
            raise CheckFailed(
                f"`count_steps` gives {counted}, and {len(nearer)} moves shorten the distance.",
                "Correct `count_steps`, or remove it: the default follows from `steps`.",
            )


def check_wander(model: str | Model) -> None:
    """`wander` makes moves and follows its seed, and `classify` and `spans` can read them."""
    for space in small_spaces(registry().model(model)):
        model = space.model
        start = next(filter(model.may_be_ancestor, reversed(space.genomes)))
        with trying({"start": start}):
            scenario, again = (model.wander(start, 20, np.random.default_rng(0)) for _ in range(2))
            check_scenario(model, (start, *replay(start, scenario)), scenario)
            # One operation fewer may be needed to end at a genome that can be an ancestor.
            lengths = (20, 20 - bool(space.as_ancestor.any())) if space.after[-1] else (0,)
            if len(scenario) not in lengths or not np.array_equal(scenario, again):
                raise CheckFailed(
                    "`wander` gives the wrong number of operations, or two results for one seed.",
                    "Make `steps` operations, with randomness from `rng` alone.",
                )
            kinds = model.classify(start, scenario[None])
            allowed = range(max(1, len(model.kinds)))
            if kinds.shape != (1, len(scenario)) or not np.isin(kinds, allowed).all():
                raise CheckFailed(
                    f"`classify` gives {kinds.tolist()} for one scenario of {len(scenario)} moves.",
                    "Give a row per scenario, with a position in `kinds` for each operation.",
                )
            spans = model.spans(start, scenario[None])
            if spans is not None and (
                spans.shape != (1, len(scenario), 2) or ((spans < 1) | (spans > start.size)).any()
            ):
                raise CheckFailed(
                    f"`spans` gives {spans.tolist()} for one scenario of {len(scenario)} moves.",
                    "Give a row per scenario, with two positions from 1 for each operation.",
                )
