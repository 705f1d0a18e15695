"""The failures that users see. Each message names its cause and, where it can, the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class RearrangeError(Exception):
    """A failure with a message for the user."""


class InputError(RearrangeError, ValueError):
    """The input or the options cannot be used as given."""


class UnknownName(InputError, KeyError):
    """A table is asked for by a name that none has."""

    __str__ = InputError.__str__


class Declined(RearrangeError):
    """A sampler cannot serve this instance. `auto` then tries the next one."""


class OverBudget(Declined):
    """The work or the memory that a method needs is past the budget."""


class OutOfTime(RearrangeError):
    """The time limit has passed."""


def a_few(names: Iterable[str], most: int = 5) -> str:
    """List the first few names, and say how many are left out."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to a mistyped one."""
    folded = {other.casefold().replace("_", " "): other for other in known}
    near = [folded[each] for each in get_close_matches(name.casefold().replace("_", " "), folded)]
    if near:
        return f"Did you mean {' or '.join(near)}?"
    return f"Known: {a_few(folded.values(), 8) or 'none'}."
