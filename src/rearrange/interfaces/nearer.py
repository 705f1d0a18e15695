"""The moves that shorten a distance, for a model that gives only `moves` and `distance`.

Exact methods rest on the model being right. The faults that show on the way cost nothing to see,
so they stop the run here.
"""

from collections.abc import Callable, Iterable
from typing import ClassVar, Protocol, TypeVar

from rearrange.arrays import Ints
from rearrange.errors import InputError
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import difference
from rearrange.interfaces.budget import current

Method = TypeVar("Method", bound=Callable[..., object])


class Moves(Protocol):
    """What a search needs of a model. `Model` builds its defaults on these searches."""

    name: ClassVar[str]

    def moves(self, genome: Arrangement) -> Iterable[Arrangement]: ...
    def distance(self, source: Arrangement, target: Arrangement) -> int: ...
    def steps(self, source: Arrangement, target: Arrangement) -> Ints: ...


def default(method: Method) -> Method:
    """Mark a method of `Model` as one that is right for any `moves`."""
    vars(method)["is_default"] = True
    return method


def overrides(model: Moves, method: str) -> bool:
    """Whether a model has its own version of a method, in place of the default."""
    return not hasattr(getattr(type(model), method), "is_default")


def faulty(model: Moves, finding: str) -> InputError:
    """The error for a model that breaks its interface."""
    return InputError(
        f"The model '{model.name}' is faulty: {finding}. Run `rearrange check {model.name}`, or "
        "`rearrange.testing.checks` on a model object, to find the cause."
    )


def checked_move(model: Moves, move: object) -> Arrangement:
    """Something that `moves` yielded, if it is a genome."""
    if not isinstance(move, Arrangement):
        raise faulty(model, f"`moves` yields {move!r}, which is no Arrangement")
    return move


def checked_distance(model: Moves, source: Arrangement, target: Arrangement) -> int:
    """The model's distance, if it is 0 just for equal genomes."""
    distance = model.distance(source, target)
    if distance < 0 or (distance == 0) != (source == target):
        raise faulty(model, f"`distance` gives {distance} for this: {difference(source, target)}")
    return int(distance)


def check_onward(model: Moves, source: Arrangement, distance: int, onward: Iterable[int]) -> None:
    """The distances after a genome's moves are within one of its own, and some is less."""
    changes = {after - distance for after in onward}
    if wrong := changes - {-1, 0, 1}:
        raise faulty(model, f"one move from {source} changes `distance` by {min(wrong)}")
    if distance and -1 not in changes:
        raise faulty(model, f"{source} is at distance {distance}, and no move brings it nearer")


def nearer_moves(model: Moves, source: Arrangement, target: Arrangement) -> list[Arrangement]:
    """Each move that shortens the distance, once."""
    distance, budget = checked_distance(model, source, target), current()
    found, onward = {}, set()
    for made, move in enumerate(model.moves(source)):
        if not made % 64:
            budget.check()
            checked_move(model, move)
        onward.add(after := model.distance(move, target))
        if after < distance:
            found[move.partners.tobytes()] = move
    check_onward(model, source, distance, onward)
    if distance == 1:
        for move in found.values():
            checked_distance(model, move, target)
    return list(found.values())
